// The front end: check a matrix or a stencil, hand it to the driver, and call.
import { compile } from '../../driver/plan.js';
import type { SparseMatrix } from '../../emit/arrays/sparse.js';
import { checkWhole } from '../../src/whole.js';
import { type Solution, type SolveOptions, systemOf } from './cg/solve.js';
import { powersOnce, solveOnce } from './once.js';
import type { SolverOptions, SparseOptions } from './options.js';
import type { Powers, PowersOptions } from './powers.js';
import { type CompiledPowers, type CompiledSolver, powersOf, solverOf } from './specializer.js';
import type { Stencil } from './stencil.js';
import { taskOn } from './task.js';
import { checkVector } from './vector.js';

/** Whoever compiles means to call many times. */
const MANY_CALLS = { products: 10_000 };
const MOST_POWERS = 2 ** 20;

/** Prepares A x, ..., A^count x for any x. */
export async function compilePowers(
  matrix: SparseMatrix | Stencil,
  count: number,
  options: SparseOptions = {},
): Promise<CompiledPowers> {
  checkWhole('the number of powers', count, 1, MOST_POWERS);
  const { perform } = taskOn(matrix, { powers: count, isLent: false }, options);
  return perform((task) => compile(powersOf(task, MANY_CALLS), task.options));
}

/** A x, ..., A^count x, with only as much set-up as this one call repays. */
export async function matrixPowers(
  matrix: SparseMatrix | Stencil,
  x: Float64Array,
  count: number,
  options: Omit<SparseOptions, 'inspect'> & PowersOptions = {},
): Promise<Powers> {
  checkWhole('the number of powers', count, 1, MOST_POWERS);
  const { rows, perform } = taskOn(matrix, { powers: count, isLent: true }, options);
  checkVector('x', x, rows);
  return perform((task) => powersOnce(task, x, options));
}

/** Prepares to solve A x = b for any b, where A is symmetric and positive definite. */
export async function compileSolver(
  matrix: SparseMatrix | Stencil,
  options: SolverOptions = {},
): Promise<CompiledSolver> {
  const { perform } = taskOn(matrix, { isLent: false }, options);
  return perform((task) => compile(solverOf(task, MANY_CALLS), task.options));
}

/** Solves A x = b, with only as much set-up as the steps that it foresees will repay. */
export async function conjugateGradients(
  matrix: SparseMatrix | Stencil,
  b: Float64Array,
  options: Omit<SolverOptions, 'inspect'> & SolveOptions = {},
): Promise<Solution> {
  const { rows, perform } = taskOn(matrix, { isLent: true }, options);
  const system = systemOf(rows, b, options);
  return perform((task) => solveOnce(task, system));
}
