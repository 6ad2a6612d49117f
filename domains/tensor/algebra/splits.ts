// The products of a sum as a graph. A vertex is a part of a product, and an edge joins the two parts
// of one product. All the edges between two sets of vertices are then one product of two brackets.
import { upTo } from '../distribution.js';
import type { Index } from '../equations.js';
import { append, memo } from '../memo.js';
import { groupOf, type Symmetry } from '../symmetry.js';
import { canonicalKey, permutations } from './canonical.js';
import { type Addend, type Factor, neededIndices, reframe } from './forms.js';
import { leastSpelling } from './spelling.js';

/** One product of the sum. */
export interface Term {
  readonly addend: Addend;
  /** Equal for terms that differ by a transposition and a scalar, and so are computed once. */
  readonly kind: string;
  /** For each transposition of the sum's modes, the term that is `ratio` times this one's image. */
  readonly images: ({ readonly term: Term; readonly ratio: number } | undefined)[];
}

/** Its modes are those that it has of the sum, and then the indices that it shares with the other part. */
export interface Part {
  readonly addend: Addend;
  readonly edges: Map<Part, Edge>;
}

/** The term is `coefficient` times the two parts. `indices` are the term's, for the modes of each. */
export interface Edge {
  readonly term: Term;
  readonly coefficient: number;
  readonly indices: readonly [readonly Index[], readonly Index[]];
}

const MOST_TRANSPOSITIONS = 48;
/** So many shared indices are matched in every order. */
const MOST_LINKS = 4;

/** The terms, and the transpositions that turn some into others, with the identity first. */
export function termsOf(
  addends: readonly Addend[],
  checkTime: () => void,
): { terms: Term[]; transpositions: (readonly number[])[] } {
  const identity = upTo(addends[0].order);
  const firsts = new Map<string, readonly number[]>();
  const generators = new Map<string, Symmetry>();
  const terms = addends.map((addend): Term => {
    const { key, labels, symmetries } = canonicalKey([addend], checkTime);
    const first = memo(firsts, key, () => labels);
    const toFirst = labels.map((label) => first.indexOf(label));
    for (const permutation of [toFirst, ...symmetries.map((each) => each.permutation)])
      generators.set(String(permutation), { permutation, sign: 1 });
    return { addend, kind: key, images: [] };
  });
  const others = groupOf([...generators.values()].slice(0, MOST_TRANSPOSITIONS)).map(
    ({ permutation }) => permutation,
  );
  const transpositions = [identity, ...others].slice(0, MOST_TRANSPOSITIONS);
  const spelled = new Map(
    terms.map((term) => {
      const { text, sign } = leastSpelling(term.addend, identity);
      return [text, { term, weight: sign * term.addend.coefficient }];
    }),
  );
  for (const { addend, images } of terms) {
    checkTime();
    for (const labels of transpositions) {
      const { text, sign } = leastSpelling(addend, labels);
      const found = spelled.get(text);
      images.push(found && { term: found.term, ratio: (sign * found.weight) / addend.coefficient });
    }
  }
  return { terms, transpositions };
}

/** Each way to cut a product in two. */
const cutsOf = ({ factors }: Addend): Factor[][][] =>
  upTo(2 ** (factors.length - 1) - 1).map((set) =>
    [0, 1].map((side) => factors.filter((_, at) => (((set + 1) >> at) & 1) === side)),
  );

/** The parts that have more than one edge. */
export function partsOf(terms: readonly Term[], checkTime: () => void): Part[] {
  // A cut is of use only if another term has a part with the same tensors and modes.
  const outlineOf = ({ order }: Addend, factors: readonly Factor[]): string =>
    `${String(factors.map(({ tensor }) => tensor.id).sort())} ${String(
      factors.flatMap(({ indices }) => indices.filter((index) => index < order)).sort(),
    )}`;
  const holders = new Map<string, Term[]>();
  const cuts = terms.flatMap((term) => {
    checkTime();
    return cutsOf(term.addend).map((sides) => {
      const outlines = sides.map((side) => outlineOf(term.addend, side));
      for (const outline of outlines) append(holders, outline, term);
      return { term, sides, outlines };
    });
  });

  const parts = new Map<string, Part>();
  for (const { term, sides, outlines } of cuts) {
    if (!outlines.some((outline) => holders.get(outline)?.some((other) => other !== term)))
      continue;
    checkTime();
    const { addend } = term;
    const needed = sides.map((side) => neededIndices(addend, side).sort((a, b) => a - b));
    const modes = needed.map((indices) => indices.filter((index) => index < addend.order));
    const extentOf = (index: Index): number => addend.axes[index].extent;
    const shared = needed[0].slice(modes[0].length).sort((a, b) => extentOf(a) - extentOf(b));
    for (const links of shared.length > MOST_LINKS ? [shared] : permutations(shared)) {
      if (links.some((index, at) => extentOf(index) !== extentOf(shared[at]))) continue;
      const [left, right] = sides.map((side, at) => {
        const indices = [...modes[at], ...links];
        const own = reframe(addend, indices, side);
        const { text, sign } = leastSpelling(own, upTo(indices.length));
        const key = `${String(modes[at])} ${String(modes[1 - at])} ${links.length} ${text}`;
        const make = (): Part => ({ addend: { ...own, coefficient: sign }, edges: new Map() });
        return { indices, sign, part: memo(parts, key, make) };
      });
      const coefficient = addend.coefficient * left.sign * right.sign;
      left.part.edges.set(right.part, {
        term,
        coefficient,
        indices: [left.indices, right.indices],
      });
      right.part.edges.set(left.part, {
        term,
        coefficient,
        indices: [right.indices, left.indices],
      });
    }
  }
  return [...parts.values()].filter(({ edges }) => edges.size > 1);
}
