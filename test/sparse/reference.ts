// Plain products and textbook conjugate gradients, and matrices that are hard for them.
import { sparseFromEntries, type SparseMatrix } from 'eggwright/emit';
import {
  coupled,
  grid,
  hash,
  type Matrix,
  scaled,
  shuffled,
  triangles,
  varying,
} from '../../bench/sparse/matrices.js';

export function times({ rows, rowStarts, columnIndices, values }: SparseMatrix, x: Float64Array) {
  const y = new Float64Array(rows);
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row]; at < rowStarts[row + 1]; at++)
      y[row] += (values?.[at] ?? 1) * x[columnIndices[at]];
  return y;
}

export const norm = (x: Float64Array) => Math.sqrt(x.reduce((sum, value) => sum + value ** 2, 0));

export const distance = (x: Float64Array, y: Float64Array) =>
  norm(x.map((value, at) => value - y[at]));

export const residualOf = (matrix: SparseMatrix, x: Float64Array, b: Float64Array) =>
  distance(times(matrix, x), b) / norm(b);

export function fromEntries(rows: number, entries: readonly (readonly number[])[], columns = rows) {
  const [i, j, values] = [0, 1, 2].map((field) => entries.map((entry) => entry[field]));
  return sparseFromEntries(rows, columns, i, j, values, { duplicates: 'sum' }) as Matrix;
}

export const diagonal = (rows: number, entry: (row: number) => number) =>
  fromEntries(
    rows,
    Array.from({ length: rows }, (_, row) => [row, row, entry(row)]),
  );

/** The square of a second difference, as for a beam. */
const beam = (rows: number) =>
  fromEntries(
    rows,
    Array.from({ length: rows }, (_, row) =>
      [1, -4, 6, -4, 1].map((value, at) => [row, row + at - 2, value]),
    )
      .flat()
      .filter(([, column]) => column >= 0 && column < rows),
  );

/** On these, rounds should take nearly all steps. */
export const SMOOTH: Record<string, () => Matrix> = {
  '5-point grid': () => grid([70, 70], false),
  '27-point grid': () => grid([18, 18, 18], true, varying),
  'shuffled triangles': () => shuffled(triangles(60)),
  'three unknowns at a point': () => coupled(triangles(30), 3),
  'line, condition 4e5': () => grid([1000], false, varying),
};

export const HARD: Record<string, () => Matrix> = {
  'coefficients over six decades': () => grid([30, 30], false, (a, b) => 1e6 ** hash(a, b)),
  'anisotropy of 1e4': () => grid([50, 50], false, (a, b) => (b - a === 1 ? 1e4 : 1)),
  'rows scaled over four decades': () =>
    scaled(grid([30, 30], false), (row) => 100 ** hash(row, 0)),
  'beam, condition 5e7': () => beam(200),
  "Strakos's spectrum": () => diagonal(100, (i) => 1e-3 + (i / 99) * 100 * 0.9 ** (99 - i)),
  'geometric spectrum, condition 1e6': () => diagonal(500, (i) => 1e6 ** (i / 499)),
  'five outliers': () => diagonal(2000, (i) => (i < 5 ? 1e4 * 5 ** i : 1 + i / 2)),
  'two clusters': () => diagonal(2000, (i) => (i % 2 ? 1e5 : 1) * (1 + hash(i, 0) * 9)),
  'condition 3': () => diagonal(2000, (i) => 1 + i / 1000),
};

export const dot = (x: Float64Array, y: Float64Array) =>
  x.reduce((sum, value, at) => sum + value * y[at], 0);

/** The iterate after so many steps from zero. */
export function textbook(
  matrix: SparseMatrix,
  b: Float64Array,
  steps: number,
  precondition = (r: Float64Array) => r,
): Float64Array {
  const plus = (x: Float64Array, weight: number, y: Float64Array) =>
    x.map((value, at) => value + weight * y[at]);
  let [x, r, p, last]: [Float64Array, Float64Array, Float64Array, number] = [
    b.map(() => 0),
    b,
    b,
    Infinity,
  ];
  for (let step = 0; step < steps; step++) {
    const z = precondition(r);
    const gamma = dot(r, z);
    p = plus(z, gamma / last, p);
    const q = times(matrix, p);
    const alpha = gamma / dot(p, q);
    [x, r, last] = [plus(x, alpha, p), plus(r, -alpha, q), gamma];
  }
  return x;
}
