// The front end: check a matrix, search, lay it out and compile, and then call.
import type { SparseMatrix } from '../../emit/arrays/sparse.js';
import type { Deadline } from '../../src/extract/deadline.js';
import { deadlineOf } from '../../src/result/plain.js';
import { checkWhole } from '../../src/whole.js';
import { slotsFor } from './cg/iteration.js';
import { checkSystem, type Solution, solve, type SolveOptions } from './cg/solve.js';
import { checkSymmetricPositive, checkVector, type Matrix, ownMatrix } from './matrix.js';
import {
  checkOptions,
  machineFor,
  pinnedChoices,
  type SparseOptions,
  type SparseTarget,
} from './options.js';
import { type Powers, type PowersOptions, takePowers } from './powers.js';
import { cheapestPlans, type SparsePlan } from './search.js';
import { compileVectors, Space } from './space.js';
import { Structure } from './structure.js';

/** Both hold their own copy of the matrix. Calls take turns. */
export interface CompiledPowers extends SparsePlan {
  readonly target: SparseTarget;
  run(x: Float64Array, options?: PowersOptions): Promise<Powers>;
}

export interface CompiledSolver extends SparsePlan {
  readonly target: SparseTarget;
  solve(b: Float64Array, options?: SolveOptions): Promise<Solution>;
}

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
  const { plan, space } = await prepare(
    deadlineOf(options),
    ownMatrix(matrix),
    count,
    MANY_PRODUCTS,
    options,
  );
  return { ...plan, target: space.target, run: (x, given) => takePowers(space, x, count, given) };
}

/** A x, ..., A^count x, with only as much set-up as this one call repays. */
export async function matrixPowers(
  matrix: SparseMatrix,
  x: Float64Array,
  count: number,
  options: Omit<SparseOptions, 'inspect'> & PowersOptions = {},
): Promise<Powers> {
  checkWhole('the number of powers', count, 1, MOST_POWERS);
  const [deadline, own] = [deadlineOf(options), ownMatrix(matrix)];
  checkVector('x', x, own.rows);
  const { space } = await prepare(deadline, own, count, count, options);
  return takePowers(space, x, count, options);
}

/** Prepares to solve A x = b for any b, where A is symmetric and positive definite. */
export async function compileSolver(
  matrix: SparseMatrix,
  options: SparseOptions = {},
): Promise<CompiledSolver> {
  const { plan, space } = await prepare(
    deadlineOf(options),
    ownMatrix(matrix),
    undefined,
    MANY_PRODUCTS,
    options,
  );
  return { ...plan, target: space.target, solve: (b, given) => solve(space, b, given) };
}

/** Solves A x = b, with only as much set-up as one solve is likely to repay. */
export async function conjugateGradients(
  matrix: SparseMatrix,
  b: Float64Array,
  options: Omit<SparseOptions, 'inspect'> & SolveOptions = {},
): Promise<Solution> {
  const [deadline, own] = [deadlineOf(options), ownMatrix(matrix)];
  checkSystem(own.rows, b, options);
  // About what a Laplacian in two dimensions takes.
  const products = 1 + Math.min(options.iterationLimit ?? Infinity, 2 * Math.sqrt(own.rows));
  const { space } = await prepare(deadline, own, undefined, products, options);
  return solve(space, b, options);
}

/** @param powers Absent for a solver. */
async function prepare(
  deadline: Deadline,
  matrix: Matrix,
  powers: number | undefined,
  usualProducts: number,
  options: SparseOptions,
): Promise<{ plan: SparsePlan; space: Space }> {
  checkOptions(options);
  const { tune = 1, expectedProducts: products = usualProducts, signal } = options;
  if (powers === undefined) checkSymmetricPositive(matrix);
  const structure = new Structure(matrix);
  const pinned = pinnedChoices(options, structure);
  const kernels = await deadline.without(() => compileVectors(options.target, signal));
  const target = kernels.loops.target as SparseTarget;
  const problem = { structure, powers, products, ...(await machineFor(options, target !== 'js')) };
  const found = await cheapestPlans(problem, pinned, tune, deadline, options.inspect);
  const plans = found.map((plan) => ({ ...plan, seconds: deadline.elapsed }));
  const build = ({ variant }: SparsePlan): Promise<Space> => {
    const slots = powers === undefined ? slotsFor(variant.depth) : variant.depth + 1;
    return Space.create(structure, variant, slots, kernels, signal);
  };
  if (plans.length === 1) return { plan: plans[0], space: await build(plans[0]) };
  const { fastestPlan } = await import('./tune.js');
  return fastestPlan(problem, plans, build, { target, signal });
}
