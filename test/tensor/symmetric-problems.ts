// Seeded contractions of arrays with random symmetries, and their answers from plain loops over the
// whole arrays. It shares no code with the product.
import type { DenseArray } from 'eggwright/emit';
import { Random } from './random.js';

export interface SymmetricProblem {
  readonly text: string;
  readonly grid: number[];
  /** The inputs that are handed over packed. */
  readonly packed: string[];
  readonly inputs: Record<string, DenseArray>;
  readonly expected: Record<string, DenseArray>;
}

type Arrays = Record<string, DenseArray>;
type Point = Record<string, number>;
/** Exchanges each of some pairs of indices. */
type Exchange = { pairs: string[][]; sign: number };
type Tensor = { indices: string[]; at(point: Point): number };

const GRIDS = [[1], [1], [2], [3], [2, 2], [2, 3]];

export function symmetricProblem(
  seed: number,
  { equations = 1, sides = [2, 3, 4], packs = true } = {},
): SymmetricProblem {
  const random = new Random(seed);
  const extents: Point = {};
  const lines: string[] = [];
  const problem = { packed: [] as string[], inputs: {} as Arrays, expected: {} as Arrays };
  const points = (indices: string[]): Point[] =>
    indices.reduce<Point[]>(
      (all, index) =>
        all.flatMap((point) =>
          Array.from({ length: extents[index] }, (_, n) => ({ ...point, [index]: n })),
        ),
      [{}],
    );
  const arrayOf = ({ indices, at }: Tensor): DenseArray => ({
    shape: indices.map((index) => extents[index]),
    data: Float64Array.from(points(indices), at),
  });

  /** One index, or two of one extent. */
  function bundle(size: number): string[] {
    const extent = random.pick(sides);
    const names = Array.from({ length: size }, (_, n) => `i${Object.keys(extents).length + n}`);
    for (const name of names) extents[name] = extent;
    lines.push(`range r${names[0]} = ${extent} : ${names.join(' ')}`);
    return names;
  }

  function input(name: string, bundles: string[][]): Tensor {
    const indices = random.shuffle(bundles.flat());
    const pairs = random.shuffle(bundles.filter((it) => it.length === 2));
    // Each exchange has a pair that no later one has, so they never contradict each other.
    const exchanges = pairs.flatMap((pair, at): Exchange | [] => {
      const others = pairs.slice(at + 1).filter(() => random.chance(0.4));
      return random.chance(0.6) ? { pairs: [pair, ...others], sign: random.pick([1, -1]) } : [];
    });
    const image = (index: string, { pairs }: Exchange): string =>
      pairs.find((pair) => pair.includes(index))?.find((other) => other !== index) ?? index;
    const elements = new Map<string, number>();
    const key = (point: Point): string => String(indices.map((index) => point[index]));
    for (const point of points(indices)) elements.set(key(point), random.below(33) / 16 - 1);
    for (const exchange of exchanges) {
      const before = new Map(elements);
      for (const point of points(indices)) {
        const other = before.get(String(indices.map((it) => point[image(it, exchange)])))!;
        elements.set(key(point), before.get(key(point))! + exchange.sign * other);
      }
      const right = `${exchange.sign < 0 ? '-' : ''}${name}[${indices.map((it) => image(it, exchange))}]`;
      lines.push(`symmetry ${name}[${indices}] = ${right}`);
    }
    const tensor = { indices, at: (point: Point) => elements.get(key(point))! };
    problem.inputs[name] = arrayOf(tensor);
    if (random.chance(0.3)) lines.push(`constant ${name}`);
    if (
      packs &&
      exchanges.length > 0 &&
      exchanges.every((it) => it.pairs.length === 1) &&
      random.chance(0.4)
    )
      handOverPacked(name, tensor, exchanges);
    return tensor;
  }

  function handOverPacked(name: string, { indices, at }: Tensor, exchanges: Exchange[]): void {
    const modes = indices.flatMap((index): Point[][] => {
      const exchange = exchanges.find(({ pairs }) => pairs[0].includes(index));
      if (!exchange) return [points([index])];
      const [x, y] = indices.filter((it) => exchange.pairs[0].includes(it));
      const isStored = (it: Point) => it[y] < it[x] || (exchange.sign > 0 && it[y] === it[x]);
      return index === x ? [points([x, y]).filter(isStored)] : [];
    });
    const stored = modes.reduce((all, mode) =>
      all.flatMap((a) => mode.map((b) => ({ ...a, ...b }))),
    );
    const shape = modes.map(({ length }) => length);
    problem.inputs[name] = { shape, data: Float64Array.from(stored, at) };
    problem.packed.push(name);
  }

  for (let n = 0; n < equations; n++) {
    const side = (): string[][] => random.pick([[2], [2], [2], [1], [2, 1], []]).map(bundle);
    const [rows, summed] = [side(), random.pick([[2], [2], [1], [2, 1], [2, 2]]).map(bundle)];
    const batch = summed.length === 1 && random.chance(0.2) ? [bundle(1)] : [];
    const isGram = random.chance(0.25);
    const columns = isGram ? rows.map((it) => it.map((index) => `${index}t`)) : side();
    const left = input(`A${n}`, [...rows, ...summed, ...batch]);
    let right: Tensor;
    if (isGram) {
      const twin = (index: string): string => (rows.flat().includes(index) ? `${index}t` : index);
      for (const index of rows.flat()) extents[twin(index)] = extents[index];
      right = {
        indices: left.indices.map(twin),
        at: (point) => left.at(Object.fromEntries(left.indices.map((it) => [it, point[twin(it)]]))),
      };
    } else right = input(`B${n}`, [...summed, ...columns, ...batch]);
    const indices = random.shuffle([...rows, ...columns, ...batch].flat());
    const added =
      indices.length > 0 && random.chance(0.5)
        ? [
            input(
              `X${n}`,
              indices.map((it) => [it]),
            ),
          ]
        : [];
    const coefficient = random.pick([1, 0.5, 3]);
    const written = (name: string, own: string[]) => (own.length > 0 ? `${name}[${own}]` : name);
    const terms = [
      ...added.map((it) => written(`X${n}`, it.indices)),
      `${coefficient} * ${written(`A${n}`, left.indices)} * ${written(`${isGram ? 'A' : 'B'}${n}`, right.indices)}`,
    ];
    lines.push(`${written(`C${n}`, indices)} = ${terms.join(' + ')}`);
    const inner = points(summed.flat());
    problem.expected[`C${n}`] = arrayOf({
      indices,
      at: (point) =>
        inner.reduce(
          (sum, rest) => {
            const both = { ...point, ...rest };
            return sum + coefficient * left.at(both) * right.at(both);
          },
          added[0]?.at(point) ?? 0,
        ),
    });
  }
  return { ...problem, text: lines.join('\n'), grid: random.pick(GRIDS) };
}
