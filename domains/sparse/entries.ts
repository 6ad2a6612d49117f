// The front end: check a matrix, hand it to the driver, and call.
import { fromNow } from '../../driver/options.js';
import { compile } from '../../driver/plan.js';
import type { SparseMatrix } from '../../emit/arrays/sparse.js';
import { checkWhole } from '../../src/whole.js';
import { checkSystem, type Solution, type SolveOptions } from './cg/solve.js';
import { checkVector, ownMatrix } from './matrix.js';
import type { SparseOptions } from './options.js';
import type { Powers, PowersOptions } from './powers.js';
import { type CompiledPowers, type CompiledSolver, powersOf, solverOf } from './specializer.js';

/** Whoever compiles means to call many times. */
const MANY_PRODUCTS = 10_000;
const MOST_POWERS = 2 ** 20;

/** Prepares A x, ..., A^count x for any x. */
export async function compilePowers(
  matrix: SparseMatrix,
  count: number,
  options: SparseOptions = {},
): Promise<CompiledPowers> {
  checkWhole('the number of powers', count, 1, MOST_POWERS);
  const timed = fromNow(options);
  return compile(powersOf(ownMatrix(matrix), count, MANY_PRODUCTS, options), timed);
}

/** A x, ..., A^count x, with only as much set-up as this one call repays. */
export async function matrixPowers(
  matrix: SparseMatrix,
  x: Float64Array,
  count: number,
  options: Omit<SparseOptions, 'inspect'> & PowersOptions = {},
): Promise<Powers> {
  checkWhole('the number of powers', count, 1, MOST_POWERS);
  const [timed, own] = [fromNow(options), ownMatrix(matrix)];
  checkVector('x', x, own.rows);
  return (await compile(powersOf(own, count, count, options), timed)).run(x, options);
}

/** Prepares to solve A x = b for any b, where A is symmetric and positive definite. */
export async function compileSolver(
  matrix: SparseMatrix,
  options: SparseOptions = {},
): Promise<CompiledSolver> {
  const timed = fromNow(options);
  return compile(solverOf(ownMatrix(matrix), MANY_PRODUCTS, options), timed);
}

/** Solves A x = b, with only as much set-up as one solve is likely to repay. */
export async function conjugateGradients(
  matrix: SparseMatrix,
  b: Float64Array,
  options: Omit<SparseOptions, 'inspect'> & SolveOptions = {},
): Promise<Solution> {
  const [timed, own] = [fromNow(options), ownMatrix(matrix)];
  checkSystem(own.rows, b, options);
  // About what a Laplacian in two dimensions takes.
  const products = 1 + Math.min(options.iterationLimit ?? Infinity, 2 * Math.sqrt(own.rows));
  return (await compile(solverOf(own, products, options), timed)).solve(b, options);
}
