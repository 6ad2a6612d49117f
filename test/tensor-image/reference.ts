// Mixed specifications as text, each line with a plain evaluation that shares no code with the product.
import type { DenseArray } from 'eggwright/emit';

export type Boundary = 'clamp' | 'zero' | 'wrap' | 'mirror';
export const BOUNDARIES: readonly Boundary[] = ['clamp', 'zero', 'wrap', 'mirror'];

export type Weights = number | Weights[];
export type Arrays = Record<string, DenseArray>;

export function tabulate(shape: readonly number[], at: (...point: number[]) => number): DenseArray {
  const data: number[] = [];
  const visit = (point: number[]): void => {
    if (point.length === shape.length) data.push(at(...point));
    else for (let n = 0; n < shape[point.length]; n++) visit([...point, n]);
  };
  visit([]);
  return { shape: [...shape], data: Float64Array.from(data) };
}

export const read = ({ shape, data }: DenseArray, ...point: number[]): number =>
  data[point.reduce((at, n, mode) => at * shape[mode] + n, 0)];

export function sum(count: number, term: (n: number) => number): number {
  let total = 0;
  for (let n = 0; n < count; n++) total += term(n);
  return total;
}

function within(at: number, extent: number, boundary: Boundary): number | undefined {
  if (at >= 0 && at < extent) return at;
  if (boundary === 'zero') return undefined;
  if (boundary === 'clamp' || extent === 1) return at < 0 ? 0 : extent - 1;
  if (boundary === 'wrap') return within(at < 0 ? at + extent : at - extent, extent, boundary);
  return within(at < 0 ? -at : 2 * (extent - 1) - at, extent, boundary);
}

export function convolve(array: DenseArray, mask: Weights, boundary: Boundary): DenseArray {
  const gather = (part: Weights, point: number[], source: number[]): number => {
    if (typeof part === 'number') return part === 0 ? 0 : part * read(array, ...source);
    const mode = source.length;
    return sum(part.length, (n) => {
      const at = within(point[mode] + n - (part.length - 1) / 2, array.shape[mode], boundary);
      return at === undefined ? 0 : gather(part[n], point, [...source, at]);
    });
  };
  return tabulate(array.shape, (...point) => gather(mask, point, []));
}

export const multiply = (a: DenseArray, b: DenseArray): DenseArray =>
  tabulate([a.shape[0], b.shape[1]], (i, j) =>
    sum(a.shape[1], (k) => read(a, i, k) * read(b, k, j)),
  );

export const waves = (shape: readonly number[], phase = 0): DenseArray => {
  let count = phase;
  return tabulate(shape, () => Math.sin(++count * count));
};

export const shapesOf = (arrays: Arrays): Record<string, readonly number[]> =>
  Object.fromEntries(Object.entries(arrays).map(([name, { shape }]) => [name, shape]));

/** As a share of the largest finite magnitude. It is infinite where only one of the two is finite. */
export function distance(
  found: { shape: readonly number[]; data: ArrayLike<number> },
  expected: DenseArray,
): number {
  if (String(found.shape) !== String(expected.shape)) return Infinity;
  let [error, largest] = [0, 1];
  expected.data.forEach((value, at) => {
    if (Number.isFinite(value) !== Number.isFinite(found.data[at])) error = Infinity;
    if (!Number.isFinite(value)) return;
    error = Math.max(error, Math.abs(found.data[at] - value) || 0);
    largest = Math.max(largest, Math.abs(value));
  });
  return error / largest;
}
