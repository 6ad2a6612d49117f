// The state of conjugate gradients in the slots of a space, and the two ways to advance it.
import { InputError } from '../../../src/errors.js';
import type { Combination, Space, Term } from '../space.js';
import { Governor, WINDOW } from './depth.js';
import { chebyshevFor, spectrumOf, type Step, stepsWithin } from './round.js';

export const SOLUTION = 0;
const DIRECTION = 1;

/** The solution, the direction and the residual, and a new and an old vector for each level. */
export const slotsFor = (depth: number): number => (depth === 1 ? 5 : 2 * depth + 3);

const SKETCH = 8;

export const overflow = (): InputError =>
  new InputError('conjugate gradients overflowed; scale the matrix or the start');

export class Iteration {
  steps = 0;
  /** The steps that were taken in rounds. */
  avoidingSteps = 0;
  /** r . r, of the residual that the recurrence gives. */
  rho = 0;
  private residual = DIRECTION + 1;
  /** The latest first. Only so many as the depth still have their slots. */
  private history: Step[] = [];
  /** The solution lacks this multiple of the direction, so that both are updated in one pass. */
  private owed = 0;
  private seed = 1;
  private readonly governor: Governor;

  /** @param weight What the right-hand side is multiplied by. */
  constructor(
    private readonly space: Space,
    private readonly b: Float64Array,
    private readonly weight: number,
  ) {
    this.governor = new Governor(space.variant.depth);
  }

  /** Starts from zero, which needs no product. */
  async startAtZero(): Promise<void> {
    const { space, residual } = this;
    await space.load(residual, this.b, this.weight);
    this.rho = await space.combine([SOLUTION, [0, residual]], [residual, [1, residual]]);
  }

  /** The squared norms of the true residual b - A x, and of its gap to that of the recurrence. */
  async measure(): Promise<{ truth: number; gap: number }> {
    const { space, residual } = this;
    if (this.owed !== 0) await space.combine(this.settlement());
    this.owed = 0;
    const [actual, other] = this.freeSlots(2);
    await space.powers([SOLUTION, other]);
    await space.load(actual, this.b, this.weight);
    const truth = await space.combine([actual, [1, actual], [-1, other]]);
    const gap = await space.combine([other, [1, actual], [-1, residual]]);
    if (!Number.isFinite(truth)) throw overflow();
    return { truth, gap };
  }

  /** Starts again from the true residual that has just been measured. */
  restartFrom(truth: number): void {
    [this.residual] = this.freeSlots(1);
    [this.rho, this.history] = [truth, []];
  }

  /** Takes up to `most` steps, and none after r . r has reached the goal. */
  async advance(goal: number, most: number): Promise<void> {
    const depth = Math.min(most, this.governor.depthFor(this.steps, this.history, this.rho / goal));
    await (depth === 1 ? this.plainStep() : this.round(depth, goal));
    if (!Number.isFinite(this.rho)) throw overflow();
  }

  /** Hestenes and Stiefel's step. Only its verdict on the matrix is trusted. */
  private async plainStep(): Promise<void> {
    const { space, residual, rho } = this;
    const beta = this.history.length > 0 ? rho / this.history[0].rho : 0;
    const settled = this.owed === 0 ? [] : [this.settlement()];
    await space.combine(...settled, [DIRECTION, [beta, DIRECTION], [1, residual]]);
    const levels = [DIRECTION, ...this.freeSlots(1)];
    // Their step length takes for granted that r is orthogonal to the last direction, and would carry
    // a round's error in that for ever. Dividing by r . Ap makes the residuals orthogonal anew.
    const dotted = this.avoidingSteps > 0 ? [...levels, residual] : levels;
    const [[squared], [curvature, , mixed = 0]] = await space.powers(levels, undefined, dotted);
    if (!Number.isFinite(curvature)) throw overflow();
    if (curvature <= 0)
      throw new InputError(
        `the matrix is not positive definite: step ${this.steps + 1} found a vector p with ` +
          `p'Ap / p'p = ${(curvature / squared).toPrecision(3)}`,
      );
    const [alpha, next] = [rho / (mixed > 0 ? mixed : curvature), levels[1]];
    this.rho = await space.combine([next, [-alpha, next], [1, residual]]);
    this.owed = alpha;
    this.record({ slot: residual, rho, alpha, beta, error: this.noise(Math.sqrt(rho)) });
    this.residual = next;
  }

  private async round(depth: number, goal: number): Promise<void> {
    const { space, history } = this;
    const levels = [this.residual, ...this.freeSlots(depth)];
    const basis = levels.flatMap((slot, j) => (j === 0 ? [slot] : [slot, history[j - 1].slot]));
    const chebyshev = chebyshevFor(spectrumOf(history), depth);
    const gram = await space.powers(levels, chebyshev, basis);
    const round = stepsWithin(gram, history, chebyshev, goal, (norm) => this.noise(norm));
    const { steps, residuals, direction, advance } = round;
    this.governor.review(this.steps + steps.length, depth, round);
    if (steps.length === 0) return this.plainStep();

    const termsOf = (weights: readonly number[]): Term[] =>
      weights.map((weight, at) => [weight, basis[at] ?? DIRECTION]);
    // Residual j takes the place of v(j), which only later residuals need. So those come first.
    const written = residuals.map((r, j): Combination => [levels[j + 1], ...termsOf(r)]).reverse();
    const solution = termsOf(advance.with(-1, advance[basis.length] + this.owed));
    const newest = levels[steps.length];
    // The pass gives the norm of its last output.
    if (written.length > 1) written.push([newest, [1, newest]]);
    this.rho = await space.combine(
      [SOLUTION, [1, SOLUTION], ...solution],
      [DIRECTION, ...termsOf(direction)],
      ...written,
    );
    this.owed = 0;
    steps.forEach((step, j) => this.record({ ...step, slot: levels[j] }));
    this.residual = newest;
    this.avoidingSteps += steps.length;
  }

  private settlement(): Combination {
    return [SOLUTION, [1, SOLUTION], [this.owed, DIRECTION]];
  }

  private record(step: Step): void {
    this.history = [step, ...this.history.slice(0, WINDOW - 1)];
    this.steps++;
  }

  private freeSlots(count: number): number[] {
    const { slots, variant } = this.space;
    const kept = this.history.slice(0, variant.depth > 1 ? variant.depth : 0);
    const taken = [SOLUTION, DIRECTION, this.residual, ...kept.map(({ slot }) => slot)];
    return [...Array(slots).keys()].filter((slot) => !taken.includes(slot)).slice(0, count);
  }

  private noise(norm: number): number[] {
    return Array.from({ length: SKETCH }, () => {
      this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0;
      return (this.seed < 0 ? -norm : norm) / Math.sqrt(SKETCH);
    });
  }
}
