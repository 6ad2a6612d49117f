// Finds the intermediates of a long sum of products, as a derivation leaves it: the terms that are
// one product of two brackets, together with the terms that are transpositions of that product.
import { product } from '../../../emit/distributed/layout.js';
import { isPowerOfTwo } from '../equations.js';
import { append, memo } from '../memo.js';
import { canonicalKey } from './canonical.js';
import {
  type Addend,
  distinct,
  isConstant,
  isModerate,
  isView,
  renamed,
  shapeOf,
  substitute,
  type Tensor,
  withFactors,
} from './forms.js';
import { workOf } from './ordering.js';
import type { Scope } from './scope.js';
import { type Edge, type Part, partsOf, type Term, termsOf } from './splits.js';
import { factorOf, type Table } from './table.js';

const TERMS = { least: 4, most: 400 };
const MOST_FACTORS = 6;
/** The sets of neighbours that are tried for one part. */
const MOST_COLUMNS = 12;

/** Every row has an edge to every column. */
interface Block {
  readonly rows: readonly Part[];
  readonly columns: readonly Part[];
}

/** The terms that are `ratio` times a transposition of a block, in the order of its edges. */
interface Image {
  readonly transposition: number;
  readonly ratio: number;
  readonly terms: readonly Term[];
}

/** A block whose images add up to some terms exactly. */
interface Cover extends Block {
  readonly images: readonly Image[];
  /** The share of its term that each edge has, row after row. */
  readonly shares: readonly number[];
  readonly gain: number;
}

const edgeOf = (row: Part, column: Part): Edge => row.edges.get(column) as Edge;

/** The sum with its intermediates taken out, unless `factor` alone would find as much. */
export function withIntermediates(
  table: Table,
  sum: Tensor,
  name: string,
  scope: Scope,
): Addend[] | undefined {
  if (sum.addends.length < 2 || sum.loop) return undefined;
  const flat = opened(table, sum.addends);
  const all = flat === sum.addends ? flat : table.collect(flat);
  const products = all.filter(
    (addend) =>
      addend.factors.length > 1 &&
      addend.factors.length <= MOST_FACTORS &&
      isModerate(addend) &&
      !addend.factors.some(({ divides }) => divides),
  );
  if (products.length > TERMS.most) scope.drop('factors');
  if (products.length < TERMS.least || products.length > TERMS.most) return undefined;

  const { terms, transpositions } = termsOf(products, scope.checkTime);
  const covers = new Covering(terms, scope).greedily(partsOf(terms, scope.checkTime));
  const isPlain = ({ rows, columns, images }: Cover): boolean =>
    images.length === 1 &&
    Math.min(rows.length, columns.length) === 1 &&
    images[0].terms.every(({ addend }) => sum.addends.includes(addend));
  if (covers.every(isPlain)) return undefined;
  scope.drop('factors');
  const covered = new Set(covers.flatMap(termsIn).map(({ addend }) => addend));
  return [
    ...all.filter((addend) => !covered.has(addend)),
    ...covers.flatMap((cover) => addendsOf(table, cover, transpositions, name)),
  ];
}

/** Puts named products, and what antisymmetrizers make of them, in the place of their names. */
function opened(table: Table, addends: readonly Addend[]): readonly Addend[] {
  const flat = addends.flatMap((addend) => {
    if (!isView(addend)) return [addend];
    const [{ tensor }] = addend.factors;
    const isProduct = tensor.role === 'written' && tensor.addends.length === 1;
    const opens = isProduct || (table.exchanges.has(tensor) && isPowerOfTwo(addend.coefficient));
    const inner = opens ? tensor.addends.map((each) => substitute(addend, 0, each)) : [];
    return opens && inner.every(isModerate) ? inner : [addend];
  });
  const isSame = flat.every((addend, at) => addend === addends[at]);
  return isSame || flat.length > TERMS.most ? addends : opened(table, flat);
}

const termsIn = ({ images }: Pick<Cover, 'images'>): Term[] =>
  distinct(images.flatMap(({ terms }) => terms));

class Covering {
  private readonly left: Set<Term>;
  private readonly kinds = new Map<string, Term[]>();
  private readonly works = new Map<Addend, number>();
  private readonly keys = new Map<Part, string>();

  constructor(
    terms: readonly Term[],
    private readonly scope: Scope,
  ) {
    this.left = new Set(terms);
    for (const term of terms) append(this.kinds, term.kind, term);
  }

  /** Takes the cover that gains most, again and again. A gain seldom rises, so only the best is renewed. */
  greedily(parts: readonly Part[]): Cover[] {
    const taken: Cover[] = [];
    const offer = (part: Part): { part: Part; cover: Cover; age: number }[] =>
      this.bestAround(part).map((cover) => ({ part, cover, age: taken.length }));
    for (let offers = parts.flatMap(offer); offers.length > 0;) {
      const best = offers.reduce((a, b) => (b.cover.gain > a.cover.gain ? b : a));
      if (best.age === taken.length) {
        taken.push(best.cover);
        for (const term of termsIn(best.cover)) this.left.delete(term);
      }
      offers = [...offers.filter((each) => each !== best), ...offer(best.part)];
    }
    return taken;
  }

  private work({ addend }: Term | Part): number {
    return memo(this.works, addend, () => workOf(addend, this.scope));
  }

  private alike({ kind }: Term): Term[] {
    return (this.kinds.get(kind) ?? []).filter((term) => this.left.has(term));
  }

  /** The best cover that has this part as a row, if any gains. */
  private bestAround(centre: Part): Cover[] {
    this.scope.checkTime();
    const termOf = (column: Part): Term => edgeOf(centre, column).term;
    const near = [...centre.edges.keys()].filter(
      (column) => this.left.has(termOf(column)) && this.work(column) <= this.work(termOf(column)),
    );
    if (distinct(near.map(termOf)).length < 2) return [];
    const imagesOf = (column: Part): string =>
      termOf(column)
        .images.map((image) => (image && this.left.has(image.term) ? image.ratio : 0))
        .join();
    const ratioOf = (row: Part, column: Part): number => {
      const edge = row.edges.get(column);
      if (!edge || !this.left.has(edge.term)) return NaN;
      return edge.coefficient / edgeOf(centre, column).coefficient;
    };
    const others = distinct(near.flatMap((column) => [...column.edges.keys()])).filter(
      (row) => row !== centre,
    );

    // All the neighbours; those with the same images; and those that another row has in proportion.
    const groups = new Map<string, Part[]>([['', near]]);
    for (const column of near) append(groups, imagesOf(column), column);
    others.forEach((row, at) => {
      for (const column of near) {
        const ratio = ratioOf(row, column);
        if (isPowerOfTwo(ratio)) append(groups, `${at} ${ratio}`, column);
      }
    });
    const choices = new Map(
      [...groups.values()]
        .flatMap((all) => [all, [...new Map(all.map((it) => [termOf(it), it])).values()]])
        .filter((columns) => columns.length > 1)
        .map((columns) => [String(columns.map((column) => near.indexOf(column))), columns]),
    );
    const covers = [...choices.values()].slice(0, MOST_COLUMNS).flatMap((columns) => {
      const rows = others.filter((row) => {
        const ratio = ratioOf(row, columns[0]);
        if (!isPowerOfTwo(ratio) || columns.some((it) => ratioOf(row, it) !== ratio)) return false;
        return (
          this.work(row) <= columns.reduce((all, it) => all + this.work(edgeOf(row, it).term), 0)
        );
      });
      const blocks = rows.length > 0 ? [[centre], [centre, ...rows]] : [[centre]];
      return blocks.flatMap((each) => this.cover({ rows: each, columns }) ?? []);
    });
    return covers
      .filter(({ gain }) => gain > 0)
      .sort((a, b) => b.gain - a.gain)
      .slice(0, 1);
  }

  /** A term that several edges or images have is split evenly among them, if that rounds nothing. */
  private cover(block: Block): Cover | undefined {
    const { rows, columns } = block;
    const own = rows.flatMap((row) => columns.map((column) => edgeOf(row, column).term));
    const found = own[0].images.flatMap((first, transposition) => {
      const images = own.map((term) => term.images[transposition]);
      const terms = images.flatMap((it) =>
        it && it.ratio === first?.ratio && this.left.has(it.term) ? it.term : [],
      );
      const isWhole = first && isPowerOfTwo(first.ratio) && terms.length === own.length;
      return isWhole ? [{ transposition, ratio: first.ratio, terms }] : [];
    });
    for (const overlap of ['every', 'some'] as const) {
      const images: Image[] = [];
      for (const image of found) {
        const repeats = ({ terms }: Image): boolean =>
          image.terms[overlap]((term) => terms.includes(term));
        if (!images.some(repeats)) images.push(image);
      }
      const shares = sharesOf(own, images, columns.length);
      if (shares) return { ...block, images, shares, gain: this.gainOf(block, images) };
    }
    return undefined;
  }

  /** In multiplications. The work of a term is saved only if all its transpositions go too. */
  private gainOf({ rows, columns }: Block, images: readonly Image[]): number {
    const { traffic, latency, setUp } = this.scope;
    const terms = termsIn({ images });
    const gone = terms.filter((term) => {
      const alike = this.alike(term);
      return alike[0] === term && alike.every((other) => terms.includes(other));
    });
    const saved = gone.reduce((all, term) => all + this.work(term) + latency, 0);

    const parts = [...rows, ...columns].filter((part) => this.work(part) > 0);
    const keyOf = (part: Part): string =>
      memo(this.keys, part, () => canonicalKey([part.addend]).key);
    const formed = [...new Map(parts.map((part) => [keyOf(part), part])).values()];
    const { term, indices } = edgeOf(rows[0], columns[0]);
    const factors = [rows, columns].map((side, at) => ({
      indices: indices[at],
      tensor: { constant: side.every(({ addend }) => isConstant(addend)) },
    }));
    const stored = [rows, columns].reduce((all, side, at) => {
      const share = factors[at].tensor.constant ? setUp : 1;
      return side.length > 1 ? all + share * side.length * product(shapeOf(side[0].addend)) : all;
    }, 0);
    const added = (terms.length - images.length) * product(shapeOf(term.addend));
    const spent = formed.reduce(
      (all, part) => all + this.work(part) + latency,
      workOf({ ...term.addend, factors }, this.scope) + latency,
    );
    return saved - spent + traffic * (added - stored);
  }
}

/** Nothing, unless the shares are those of a row times those of a column, and make each term whole. */
function sharesOf(
  own: readonly Term[],
  images: readonly Image[],
  width: number,
): number[] | undefined {
  const totalsOf = (weights: readonly number[]): Map<Term, number> => {
    const totals = new Map<Term, number>();
    for (const { terms } of images)
      terms.forEach((term, at) => totals.set(term, (totals.get(term) ?? 0) + weights[at]));
    return totals;
  };
  const counts = totalsOf(own.map(() => 1));
  const shares = own.map((term) => 1 / (counts.get(term) ?? 0));
  const fits = (share: number, at: number): boolean =>
    isPowerOfTwo(share) && share * shares[0] === shares[at % width] * shares[at - (at % width)];
  const isWhole = [...totalsOf(shares).values()].every((total) => total === 1);
  return isWhole && shares.every(fits) ? shares : undefined;
}

/** The product of the two brackets, once for each image. */
function addendsOf(
  table: Table,
  { rows, columns, images, shares }: Cover,
  transpositions: readonly (readonly number[])[],
  name: string,
): Addend[] {
  const weightOf = (row: number, column: number): number =>
    edgeOf(rows[row], columns[column]).coefficient * shares[row * columns.length + column];
  const bracket = (parts: readonly Part[], weight: (at: number) => number): Addend[] =>
    parts.map(({ addend }, at) => ({ ...addend, coefficient: addend.coefficient * weight(at) }));
  const views = [
    bracket(rows, (row) => weightOf(row, 0) / weightOf(0, 0)),
    bracket(columns, (column) => weightOf(0, column)),
  ].map((addends) => table.view(addends, `${name}_${addends.length > 1 ? 'sum' : 'product'}`));
  const { term, indices } = edgeOf(rows[0], columns[0]);
  const { addend } = term;
  const factors = views.map((view, at) => factorOf(view, indices[at]));
  const whole = withFactors(addend, factors, views[0].scale * views[1].scale);
  const once = images.length > 1 ? table.grouped(whole, [whole.factors], `${name}_product`) : whole;
  return images.map(({ transposition, ratio, terms }) => {
    const moved = (index: number): number => transpositions[transposition][index] ?? index;
    return {
      ...once,
      coefficient: ratio * once.coefficient,
      factors: once.factors.map((factor) => renamed(factor, moved)),
      lineage: { ...terms[0].addend.lineage, isFactored: true },
    };
  });
}
