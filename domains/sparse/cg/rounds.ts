// Conjugate gradients in rounds of several steps, between which plain steps go through the same kernel.
import { SLOTS } from '../lower/steps.js';
import type { Combination, Space, Term } from '../space.js';
import { Governor, WINDOW } from './depth.js';
import {
  curvatureFault,
  type Iteration,
  overflow,
  type Progress,
  type RightSide,
} from './iteration.js';
import { chebyshevFor, spectrumOf, type Step, stepsWithin } from './round.js';

const { x: SOLUTION, p: DIRECTION } = SLOTS;

/** The solution, the direction and the residual, and a new and an old vector for each level. */
export const slotsForRounds = (depth: number): number => (depth === 1 ? 5 : 2 * depth + 3);

const SKETCH = 8;

export class Rounds implements Iteration {
  steps: number;
  avoidingSteps = 0;
  rho: number;
  private lastRho: number;
  private residual: number = SLOTS.r;
  /** The latest first. Only so many as the depth still have their slots. */
  private history: Step[] = [];
  /** The solution lacks this multiple of the direction, so that both are updated in one pass. */
  private owed = 0;
  private seed = 1;
  private readonly governor: Governor;

  constructor(
    readonly space: Space,
    private readonly side: RightSide,
    { steps, rho, lastGamma }: Progress,
  ) {
    [this.steps, this.rho, this.lastRho] = [steps, rho, lastGamma];
    this.governor = new Governor(space.variant.depth, steps);
  }

  async measure(): Promise<{ truth: number; gap: number }> {
    const { space, residual } = this;
    if (this.owed !== 0) await space.combine(this.settlement());
    this.owed = 0;
    const [actual, other] = this.freeSlots(2);
    await space.powers([SOLUTION, other]);
    await space.load(actual, this.side.b, this.side.weight);
    const truth = await space.combine([actual, [1, actual], [-1, other]]);
    const gap = await space.combine([other, [1, actual], [-1, residual]]);
    if (!Number.isFinite(truth)) throw overflow();
    return { truth, gap };
  }

  restartFrom(truth: number): void {
    [this.residual] = this.freeSlots(1);
    [this.rho, this.lastRho, this.history] = [truth, 0, []];
  }

  async advance(goal: number, most: number): Promise<void> {
    const depth = Math.min(most, this.governor.depthFor(this.steps, this.history, this.rho / goal));
    await (depth === 1 ? this.plainStep() : this.round(depth, goal));
    if (!Number.isFinite(this.rho)) throw overflow();
  }

  /** Hestenes and Stiefel's step. Only its verdict on the matrix is trusted. */
  private async plainStep(): Promise<void> {
    const { space, residual, rho } = this;
    const beta = this.lastRho > 0 ? rho / this.lastRho : 0;
    const settled = this.owed === 0 ? [] : [this.settlement()];
    await space.combine(...settled, [DIRECTION, [beta, DIRECTION], [1, residual]]);
    const levels = [DIRECTION, ...this.freeSlots(1)];
    // Their step length takes for granted that r is orthogonal to the last direction, and would carry
    // a round's error in that for ever. Dividing by r . Ap makes the residuals orthogonal anew.
    const dotted = this.avoidingSteps > 0 ? [...levels, residual] : levels;
    const [[squared], [curvature, , mixed = 0]] = await space.powers(levels, undefined, dotted);
    if (!(curvature > 0 && curvature < Infinity))
      throw curvatureFault(this.steps + 1, curvature, squared);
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
    this.lastRho = step.rho;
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
