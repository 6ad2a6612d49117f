// Seeded random specifications with `symmetry` and `P`, and their answers from plain loops over whole
// arrays. It shares no code with the product.
import type { DenseArray } from 'eggwright/emit';
import { Random } from '../random.js';

type Point = Readonly<Record<string, number>>;
type Access = { readonly name: string; readonly indices: readonly string[] };
type Expression = { readonly text: string; at(point: Point): number };

/** A mode is occupied or virtual. */
const INDICES: Record<string, string[]> = { o: [...'ijklm'], v: [...'abcde'] };
const KINDS = ['ov', 'oo', 'vv', 'oov', 'ovv', 'ooo', 'oovv', 'oovv', 'ovov', 'vvvv', 'o'];
const COEFFICIENTS = [1, 1, 1, -1, -1, 0.5, 2, 3];
const kindOf = (index: string): string => (INDICES.o.includes(index) ? 'o' : 'v');
const written = ({ name, indices }: Access): string =>
  indices.length > 0 ? `${name}[${indices}]` : name;

/** Every tuple of indices, in C order. */
export const tuplesOf = (shape: readonly number[]): number[][] =>
  shape.reduce<number[][]>(
    (heads, extent) =>
      heads.flatMap((head) => [...Array(extent).keys()].map((at) => [...head, at])),
    [[]],
  );
export const elementOf = ({ shape, data }: DenseArray, indices: readonly number[]): number =>
  data[indices.reduce((at, index, mode) => at * shape[mode] + index, 0)];

export function randomSymmetricProblem(seed: number) {
  const random = new Random(seed);
  const extents: Record<string, number> = { o: random.pick([2, 3, 3]), v: random.pick([2, 3, 4]) };
  const shapeOf = (indices: readonly string[]) => indices.map((index) => extents[kindOf(index)]);
  const pointsOf = (indices: readonly string[]): Point[] =>
    tuplesOf(shapeOf(indices)).map((it) => Object.fromEntries(indices.map((i, n) => [i, it[n]])));
  const lettersOf = (kinds: string): string[] =>
    [...kinds].map((kind, mode) => INDICES[kind][kinds.slice(0, mode).split(kind).length - 1]);
  const arrays: Record<string, DenseArray> = {};
  const kinds: Record<string, string> = {};
  const declarations: Record<string, string> = {};

  function addInput(name: string): void {
    const indices = lettersOf((kinds[name] = random.pick(KINDS)));
    const shape = shapeOf(indices);
    const tuples = tuplesOf(shape);
    const sides = Array.from({ length: random.below(3) }, () => {
      const [o, v] = ['o', 'v'].map((kind) =>
        random.shuffle(indices.filter((it) => kindOf(it) === kind)),
      );
      const image = indices.map((index) => (kindOf(index) === 'o' ? o : v).pop()!);
      return { image, sign: random.pick([1, -1]) };
    }).filter(({ image }) => String(image) !== String(indices));
    // The group as a set of signed words, over which a random array is added up.
    const group = new Map([[`1 ${indices}`, { image: indices, sign: 1 }]]);
    for (const known of group.values()) {
      for (const side of sides) {
        const image = side.image.map((index) => known.image[indices.indexOf(index)]);
        const sign = known.sign * side.sign;
        if (!group.has(`${sign} ${image}`)) group.set(`${sign} ${image}`, { image, sign });
      }
    }
    if (group.has(`-1 ${indices}`)) return addInput(name);
    const plain = { shape, data: Float64Array.from(tuples, () => 2 * random.next() - 1) };
    const data = Float64Array.from(tuples, (tuple) =>
      [...group.values()].reduce((sum, { image, sign }) => {
        const moved = image.map((index) => tuple[indices.indexOf(index)]);
        return sum + (sign * elementOf(plain, moved)) / group.size;
      }, 0),
    );
    arrays[name] = { shape, data };
    const images = sides.map(({ image, sign }) => `${sign < 0 ? '-' : ''}${name}[${image}]`);
    if (sides.length > 0)
      declarations[name] = `symmetry ${name}[${indices}] = ${images.join(' = ')}`;
  }

  /** Takes the free indices first, and then pairs of summed ones. */
  function randomFactors(free: readonly string[]): Access[] {
    const names = Array.from({ length: random.pick([1, 2, 2, 2, 3]) }, () =>
      random.pick(Object.keys(arrays)),
    );
    const [o, v] = ['o', 'v'].map((kind) => {
      const count = names.flatMap((name) => [...kinds[name]]).filter((it) => it === kind).length;
      const own = random.shuffle(free.filter((index) => kindOf(index) === kind));
      const summed = INDICES[kind].filter((index) => !free.includes(index)).slice(0, 2);
      const all = [...Array(count).keys()].map(
        (n) => own[n] ?? summed[((n - own.length) >> 1) % summed.length],
      );
      return random.shuffle(all);
    });
    return names.map((name) => ({
      name,
      indices: [...kinds[name]].map((it) => (it === 'o' ? o : v).pop()!),
    }));
  }

  const used = new Set<string>();
  function productOf(factors: readonly Access[], free: readonly string[]): Expression {
    for (const { name } of factors) used.add(name);
    const summed = pointsOf(
      [...new Set(factors.flatMap((it) => it.indices))].filter((it) => !free.includes(it)),
    );
    const at = (point: Point) =>
      summed.reduce((sum, inner) => {
        const read = ({ name, indices }: Access) =>
          elementOf(
            arrays[name],
            indices.map((it) => inner[it] ?? point[it]),
          );
        return sum + factors.reduce((all, factor) => all * read(factor), 1);
      }, 0);
    return {
      text: random
        .shuffle([...factors])
        .map(written)
        .join(' * '),
      at,
    };
  }

  const antisymmetrized = (inner: Expression, [first, ...others]: string[]): Expression => ({
    text: `P(${first}${others.length > 1 ? '/' : ','}${others}) * ${inner.text}`,
    at: (point) =>
      others.reduce(
        (sum, other) => sum - inner.at({ ...point, [first]: point[other], [other]: point[first] }),
        inner.at(point),
      ),
  });
  const scaled = (inner: Expression, by: number): Expression => ({
    text: `${by} * ${inner.text}`,
    at: (point) => by * inner.at(point),
  });
  const sumOf = (addends: readonly Expression[]): Expression => ({
    text: addends.map(({ text }) => text).join('\n  + '),
    at: (point) => addends.reduce((sum, addend) => sum + addend.at(point), 0),
  });

  /** A product, others that differ from it in one factor or two, and images of all of them. */
  function randomAddends(free: readonly string[], sets: readonly string[][]): Expression[] {
    let products = [{ factors: randomFactors(free), by: random.pick(COEFFICIENTS) }];
    for (const at of products[0].factors.keys()) {
      if (at > 1 || random.chance(0.5)) continue;
      const { name: old, indices } = products[0].factors[at];
      const name = random.pick(Object.keys(arrays).filter((it) => kinds[it] === kinds[old]));
      const turned =
        indices.length > 1 && kindOf(indices[0]) === kindOf(indices[1]) && random.chance(0.5);
      const other = {
        name,
        indices: turned ? [indices[1], indices[0], ...indices.slice(2)] : indices,
      };
      const ratio = random.pick(COEFFICIENTS);
      products.push(
        ...products.map(({ factors, by }) => ({
          factors: factors.with(at, other),
          by: by * ratio,
        })),
      );
    }
    const isWrittenOut = random.chance(0.5);
    const exchanges = sets.filter(() => random.chance(0.8));
    for (const [x, y] of isWrittenOut ? exchanges : []) {
      const swapped = (it: Access) => ({
        ...it,
        indices: it.indices.map((i) => (i === x ? y : i === y ? x : i)),
      });
      const sign = random.pick([1, -1, -1]);
      products = products.flatMap((it) => [
        it,
        { factors: it.factors.map(swapped), by: sign * it.by },
      ]);
    }
    const applied = (inner: Expression) =>
      (isWrittenOut ? [] : exchanges).reduce(antisymmetrized, inner);
    const terms = products.map(({ factors, by }) => ({ term: productOf(factors, free), by }));
    if (random.chance(0.8)) return terms.map(({ term, by }) => scaled(applied(term), by));
    const bracket = sumOf(terms.map(({ term, by }) => scaled(term, by)));
    return [applied({ ...bracket, text: `(${bracket.text})` })];
  }

  const names = [...'ABCD'].slice(0, 2 + random.below(3));
  names.forEach(addInput);
  const results = ['X', 'Y'].slice(random.below(2));
  const equations = results.map((name) => {
    const kind = random.chance(0.1) ? '' : random.pick(KINDS.filter((it) => it !== 'vvvv'));
    const indices = lettersOf(kind);
    const sets = ['o', 'v']
      .map((it) => random.shuffle(indices.filter((index) => kindOf(index) === it)))
      .filter((set) => set.length > 1);
    const sum = sumOf(
      Array.from({ length: 1 + random.below(2) }, () => randomAddends(indices, sets)).flat(),
    );
    arrays[name] = { shape: shapeOf(indices), data: Float64Array.from(pointsOf(indices), sum.at) };
    kinds[name] = kind;
    return `${written({ name, indices })} = ${sum.text}`;
  });
  const inputs = names.filter((name) => used.has(name));
  const outputs = results.filter((name) => !used.has(name) || random.chance(0.3));
  const text = [
    ...['o', 'v'].map((kind) => `range ${kind} = ${extents[kind]} : ${INDICES[kind].join(' ')}`),
    ...inputs.flatMap((name) => declarations[name] ?? []),
    ...equations,
    ...inputs.filter(() => random.chance(0.2)).map((name) => `constant ${name}`),
    `output ${outputs}`,
  ].join('\n');
  const pick = (wanted: string[]) => Object.fromEntries(wanted.map((name) => [name, arrays[name]]));
  return { text, inputs: pick(inputs), expected: pick(outputs) };
}
