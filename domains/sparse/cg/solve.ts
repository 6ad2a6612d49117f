// One solve: its options, the checks of the true residual, and when it stops.
import { checkWhole } from '../../../src/whole.js';
import type { CpuTarget } from '../../../emit/targets/index.js';
import { InputError } from '../../../src/errors.js';
import { SLOTS } from '../lower/steps.js';
import type { ChebyshevPolynomial } from '../preconditioner.js';
import type { Space } from '../space.js';
import { hasRounds, type SparseVariant } from '../variant.js';
import { checkVector } from '../vector.js';
import { Forecast } from './forecast.js';
import { type Iteration, NO_PROGRESS, overflow, type Progress } from './iteration.js';
import { Rounds } from './rounds.js';
import { type Preconditioning, productsFor, Steps } from './steps.js';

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
  /** With the preconditioner `chebyshev`. */
  readonly polynomial?: ChebyshevPolynomial;
  /** That of the last step. */
  readonly variant: SparseVariant;
  readonly target: CpuTarget;
}

/** The recurrence goes on falling below this share of where it started, but the true residual cannot. */
const FLOOR = Number.EPSILON / 2;
/** A restart that leaves more than this share of the true residual has met the limit of rounding. */
const PROGRESS = 0.9;
/** After a miss, the recurrence aims this much lower than seems necessary. */
const ROOM = 0.8;
/** A right-hand side within so many powers of two of 1 is not scaled. */
const ORDINARY = 32;
/** Smaller squares come too near to underflow. */
const LEAST_SQUARE = 1e-200;

/** A right-hand side and options that have been checked. */
export interface System extends SolveOptions {
  readonly b: Float64Array;
  /** A power of two rounds nothing, and keeps squares from overflowing or vanishing. */
  readonly weight: number;
}

export function systemOf(rows: number, b: Float64Array, options: SolveOptions = {}): System {
  const { tolerance, iterationLimit, start, signal } = options;
  if (tolerance !== undefined && (typeof tolerance !== 'number' || !(tolerance >= 0)))
    throw new InputError(`tolerance must be a number from 0 up, but is ${tolerance}`);
  if (iterationLimit !== undefined && iterationLimit !== Infinity)
    checkWhole('iterationLimit', iterationLimit, 0);
  if (start !== undefined) checkVector('the start', start, rows);
  const largest = checkVector('the right-hand side', b, rows);
  const exponent = Math.max(-1000, Math.min(Math.floor(Math.log2(largest)), 1000));
  const weight = Math.abs(exponent) <= ORDINARY ? 1 : 2 ** -exponent;
  return { b, weight, tolerance, iterationLimit, start, signal };
}

export interface Improver {
  /** It need not be asked about fewer products. */
  least: number;
  /** Gives a space in which so many more take less time, with its set-up, if there is one. */
  improve(current: Space, products: number): Promise<Space | undefined>;
}

/** An iteration that moves to a better layout whenever the steps that it foresees repay that. */
class Course {
  iteration: Iteration;
  private readonly forecast: Forecast;

  /** @param buffer As long as a vector. */
  constructor(
    space: Space,
    private readonly system: System,
    private readonly preconditioning: Preconditioning,
    rho: number,
    private readonly buffer: Float64Array,
    private readonly improver?: Improver,
  ) {
    this.forecast = new Forecast((improver?.least ?? 0) / productsFor(preconditioning));
    this.iteration = this.begin(space, { ...NO_PROGRESS, rho });
  }

  async advance(goal: number, limit: number): Promise<void> {
    const { iteration, forecast, improver, preconditioning } = this;
    const { space, steps, rho } = iteration;
    if (!improver || !(iteration instanceof Steps)) return iteration.advance(goal, limit - steps);
    if (steps < forecast.due) return iteration.advance(goal, Math.min(limit, forecast.due) - steps);
    const left = Math.min(forecast.stepsLeft(steps, rho, goal), limit - steps);
    const products = left * productsFor(preconditioning);
    const better = products > improver.least && (await improver.improve(space, products));
    if (!better) return;
    const progress = await iteration.settle();
    const slots = [SLOTS.x, SLOTS.p, SLOTS.r, ...(preconditioning.scales ? [SLOTS.scales] : [])];
    await better.takeOver(space, slots, this.buffer);
    this.iteration = this.begin(better, progress);
  }

  private begin(space: Space, progress: Progress): Iteration {
    return hasRounds(space.variant)
      ? new Rounds(space, this.system, progress)
      : new Steps(space, this.system, this.preconditioning, progress);
  }
}

export function solve(
  first: Space,
  preconditioning: Preconditioning,
  system: System,
  improver?: Improver,
): Promise<Solution> {
  const { b, weight, tolerance = 1e-8, iterationLimit = 10 * first.rows, start, signal } = system;
  const { scales, polynomial } = preconditioning;
  return first.exclusively(signal, async () => {
    if (scales && !(await first.load(SLOTS.scales, scales))) throw overflow();
    await first.load(SLOTS.r, b, weight);
    const initial = await first.combine([SLOTS.x, [0, SLOTS.r]], [SLOTS.r, [1, SLOTS.r]]);
    if (!Number.isFinite(initial)) throw overflow();
    const x = new Float64Array(first.rows);
    const course = new Course(first, system, preconditioning, initial, x, improver);
    if (start && initial > 0) {
      await first.load(SLOTS.x, start, weight);
      await course.iteration.restartFrom((await course.iteration.measure()).truth);
    }
    const goal = initial > 0 ? tolerance ** 2 * initial : 0;
    const { truth, stopReason } = await iterate(course, goal, iterationLimit);
    const { space, steps, avoidingSteps } = course.iteration;
    if (!(await space.store(SLOTS.x, x, 1 / weight))) throw overflow();
    return {
      x,
      residual: initial > 0 ? Math.sqrt(truth / initial) : 0,
      converged: stopReason === 'converged',
      stopReason,
      iterations: steps,
      avoidingIterations: avoidingSteps,
      products: space.products,
      ...(polynomial && { polynomial }),
      variant: space.variant,
      target: space.target,
    };
  });
}

/** Runs the recurrence until the true residual is small enough. It starts from a true one. */
async function iterate(
  course: Course,
  goal: number,
  limit: number,
): Promise<Pick<Solution, 'stopReason'> & { truth: number }> {
  let [truth, aim, atRestart] = [course.iteration.rho, goal, course.iteration.rho];
  while (truth > goal && course.iteration.steps < limit) {
    aim = Math.max(aim, FLOOR ** 2 * atRestart, LEAST_SQUARE);
    while (course.iteration.rho > aim && course.iteration.steps < limit)
      await course.advance(aim, limit);
    const { iteration } = course;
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
      await iteration.restartFrom(truth);
      [aim, atRestart] = [ROOM * goal, truth];
    } else return { truth, stopReason: 'stagnated' };
  }
  return { truth, stopReason: truth <= goal ? 'converged' : 'iteration-limit' };
}
