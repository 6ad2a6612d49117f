// One solve: its options, the checks of the true residual, and when it stops.
import { InputError } from '../../../src/errors.js';
import { checkVector } from '../matrix.js';
import { checkWhole, type SparseTarget } from '../options.js';
import type { Space } from '../space.js';
import type { SparseVariant } from '../variant.js';
import { Iteration, overflow, SOLUTION } from './iteration.js';

export interface SolveOptions {
  /** It stops once |b - A x| is at most this share of |b|. The default is 1e-8. */
  readonly tolerance?: number;
  /** The default is ten times the number of rows. */
  readonly iterationLimit?: number;
  /** The default is zero. */
  readonly start?: Float64Array;
  readonly signal?: AbortSignal;
}

export interface Solution {
  readonly x: Float64Array;
  /** |b - A x| / |b|, from a product with the x that is returned. It is 0 if b is. */
  readonly residual: number;
  /** Whether `residual` is within the tolerance. */
  readonly converged: boolean;
  /** `stagnated`: rounding keeps the residual above the tolerance. */
  readonly stopReason: 'converged' | 'iteration-limit' | 'stagnated';
  readonly iterations: number;
  /** Those of the iterations that were taken in rounds of several. */
  readonly avoidingIterations: number;
  /** All products with the matrix: those for true residuals, and those computed in vain, too. */
  readonly products: number;
  readonly variant: SparseVariant;
  readonly target: SparseTarget;
}

/** The recurrence goes on falling below this share of where it started, but the true residual cannot. */
const FLOOR = Number.EPSILON / 2;
/** A restart that leaves more than this share of the true residual has met the limit of rounding. */
const PROGRESS = 0.9;

/** @returns The largest magnitude in b. */
export function checkSystem(rows: number, b: Float64Array, options: SolveOptions): number {
  const { tolerance = 0, iterationLimit = 0, start } = options;
  if (typeof tolerance !== 'number' || !(tolerance >= 0))
    throw new InputError(`tolerance must be a number from 0 up, but is ${tolerance}`);
  if (iterationLimit !== Infinity) checkWhole('iterationLimit', iterationLimit, 0);
  if (start !== undefined) checkVector('the start', start, rows);
  return checkVector('the right-hand side', b, rows);
}

export async function solve(space: Space, b: Float64Array, options: SolveOptions = {}): Promise<Solution> {
  const { rows, variant, target } = space;
  const { tolerance = 1e-8, iterationLimit = 10 * rows, start, signal } = options;
  const largest = checkSystem(rows, b, options);
  return space.exclusively(signal, async () => {
    // A power of two rounds nothing, and keeps squares from overflowing or vanishing.
    const weight = 2 ** -Math.max(-1000, Math.min(Math.floor(Math.log2(largest)), 1000));
    const iteration = new Iteration(space, b, weight);
    await iteration.startAtZero();
    const initial = iteration.rho;
    if (!Number.isFinite(initial)) throw overflow();
    if (start && initial > 0) {
      await space.load(SOLUTION, start, weight);
      await iteration.restart();
    }
    const goal = initial > 0 ? tolerance ** 2 * initial : 0;
    const stopReason = await iterate(iteration, goal, iterationLimit);
    const x = new Float64Array(rows);
    if (!(await space.store(SOLUTION, x, 1 / weight))) throw overflow();
    return {
      ...{ x, residual: initial > 0 ? Math.sqrt(iteration.rho / initial) : 0 },
      ...{ converged: stopReason === 'converged', stopReason, iterations: iteration.steps },
      ...{ avoidingIterations: iteration.avoidingSteps, products: space.products, variant, target },
    };
  });
}

/** Between the passes of its outer loop, the residual is the true one. */
async function iterate(iteration: Iteration, goal: number, limit: number): Promise<Solution['stopReason']> {
  for (let before = Infinity; iteration.rho > goal; ) {
    if (iteration.steps >= limit) return 'iteration-limit';
    if (iteration.rho > PROGRESS ** 2 * before) return 'stagnated';
    // After a miss, it aims lower, to leave room for the gap between the two residuals.
    const aim = Math.max(before < Infinity ? goal / 4 : goal, FLOOR ** 2 * iteration.rho, 1e-280);
    before = iteration.rho;
    while (iteration.rho > aim && iteration.steps < limit)
      await iteration.advance(aim, limit - iteration.steps);
    await iteration.restart();
  }
  return 'converged';
}
