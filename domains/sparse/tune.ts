// How the tuner runs and checks a variant: on the matrix itself.
import type { Referee } from '../../driver/specializer.js';
import type { Matrix } from './matrix.js';
import type { CompiledPowers, CompiledSolver, SparsePlan } from './specializer.js';

/** Enough for the plain steps at the start to count for little. */
const ITERATIONS = 48;
const TOLERANCE = 1e-9;

/** Of the pattern. The values decide only whether they are narrow, and the variants say that. */
function fingerprint({ rowStarts, columnIndices }: Matrix): number[] {
  return [rowStarts, columnIndices].flatMap((list) => {
    let hash = 0x811c9dc5;
    for (let at = 0; at < list.length; at++) hash = Math.imul(hash ^ list[at], 0x01000193);
    return [list.length, hash];
  });
}

const keyOf = (matrix: Matrix, plans: readonly SparsePlan[]): unknown => [
  fingerprint(matrix),
  plans.map(({ variant }) => variant),
];

const norm = (vector: Float64Array): number => {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  return largest * Math.sqrt(vector.reduce((sum, value) => sum + (value / largest) ** 2, 0));
};

const sampleFor = ({ rows }: Matrix): Float64Array =>
  Float64Array.from({ length: rows }, (_, row) => Math.sin(row * row + 1));

function multiply(
  { rows, rowStarts, columnIndices, values }: Matrix,
  x: Float64Array,
): Float64Array {
  const y = new Float64Array(rows);
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row]; at < rowStarts[row + 1]; at++)
      y[row] += values[at] * x[columnIndices[at]];
  return y;
}

/** Says so unless A x lies this far from y, but for rounding. */
function compare(
  matrix: Matrix,
  x: Float64Array,
  y: Float64Array,
  distance: number,
): string | undefined {
  const found = norm(multiply(matrix, x).map((value, row) => value - y[row]));
  const magnitudes = { ...matrix, values: matrix.values.map(Math.abs) };
  const allowed = TOLERANCE * norm(multiply(magnitudes, x.map(Math.abs)));
  return Math.abs(found - distance) <= allowed ? undefined : 'it differs from the plain product';
}

/** @param task JSON for what else a step does. */
export const solverReferee = (
  matrix: Matrix,
  task: unknown,
  plans: readonly SparsePlan[],
): Referee<CompiledSolver, unknown> => ({
  key: [task, keyOf(matrix, plans)],
  enter({ solve }) {
    const b = sampleFor(matrix);
    const call = (): ReturnType<typeof solve> =>
      solve(b, { tolerance: 0, iterationLimit: ITERATIONS });
    return {
      call,
      check: () => call().then(({ x, residual }) => compare(matrix, x, b, residual * norm(b))),
    };
  },
});

export const powersReferee = (
  matrix: Matrix,
  count: number,
  plans: readonly SparsePlan[],
): Referee<CompiledPowers, unknown> => ({
  key: [count, keyOf(matrix, plans)],
  enter({ run }) {
    const x = sampleFor(matrix);
    const into = Array.from({ length: count }, () => new Float64Array(matrix.rows));
    return {
      call: () => run(x, { into }),
      check: () => compare(matrix, into.at(-2) ?? x, into[count - 1], 0),
    };
  },
});
