// One solve: its options, the checks of the true residual, and when it stops.
import { checkWhole } from '../../../src/whole.js';
import type { CpuTarget } from '../../../emit/targets/index.js';
import { InputError } from '../../../src/errors.js';
import { checkVector } from '../matrix.js';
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
  readonly target: CpuTarget;
}

/** The recurrence goes on falling below this share of where it started, but the true residual cannot. */
const FLOOR = Number.EPSILON / 2;
/** A restart that leaves more than this share of the true residual has met the limit of rounding. */
const PROGRESS = 0.9;
/** After a miss, the recurrence aims this much lower than seems necessary. */
const ROOM = 0.8;
/** Smaller squares come too near to underflow. */
const LEAST_SQUARE = 1e-200;

/** @returns The largest magnitude in b. */
export function checkSystem(rows: number, b: Float64Array, options: SolveOptions): number {
  const { tolerance = 0, iterationLimit = 0, start } = options;
  if (typeof tolerance !== 'number' || !(tolerance >= 0))
    throw new InputError(`tolerance must be a number from 0 up, but is ${tolerance}`);
  if (iterationLimit !== Infinity) checkWhole('iterationLimit', iterationLimit, 0);
  if (start !== undefined) checkVector('the start', start, rows);
  return checkVector('the right-hand side', b, rows);
}

export async function solve(
  space: Space,
  b: Float64Array,
  options: SolveOptions = {},
): Promise<Solution> {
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
      iteration.restartFrom((await iteration.measure()).truth);
    }
    const goal = initial > 0 ? tolerance ** 2 * initial : 0;
    const { truth, stopReason } = await iterate(iteration, goal, iterationLimit);
    const x = new Float64Array(rows);
    if (!(await space.store(SOLUTION, x, 1 / weight))) throw overflow();
    return {
      x,
      residual: initial > 0 ? Math.sqrt(truth / initial) : 0,
      converged: stopReason === 'converged',
      stopReason,
      iterations: iteration.steps,
      avoidingIterations: iteration.avoidingSteps,
      products: space.products,
      variant,
      target,
    };
  });
}

/** Runs the recurrence until the true residual is small enough. It starts from a true one. */
async function iterate(
  iteration: Iteration,
  goal: number,
  limit: number,
): Promise<Pick<Solution, 'stopReason'> & { truth: number }> {
  let [truth, aim, atRestart] = [iteration.rho, goal, iteration.rho];
  while (truth > goal && iteration.steps < limit) {
    aim = Math.max(aim, FLOOR ** 2 * atRestart, LEAST_SQUARE);
    while (iteration.rho > aim && iteration.steps < limit)
      await iteration.advance(aim, limit - iteration.steps);
    const measured = await iteration.measure();
    truth = measured.truth;
    if (truth <= goal || iteration.steps >= limit) break;
    if (
      measured.gap < ROOM * goal &&
      iteration.rho > LEAST_SQUARE &&
      aim > FLOOR ** 2 * atRestart
    ) {
      // A restart would forget the directions, and there is room to go on beside the gap.
      aim = ROOM * Math.min(goal - measured.gap, iteration.rho);
    } else if (truth < PROGRESS ** 2 * atRestart) {
      iteration.restartFrom(truth);
      [aim, atRestart] = [ROOM * goal, truth];
    } else return { truth, stopReason: 'stagnated' };
  }
  return { truth, stopReason: truth <= goal ? 'converged' : 'iteration-limit' };
}
