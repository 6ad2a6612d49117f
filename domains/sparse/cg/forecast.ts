// How many steps a solve still has before it, from how its residual has fallen. It reads no clock, so
// that equal calls take equal turns.

/** A residual that stands still says only that the solve is much longer than it has been. */
const MOST_GROWTH = 32;

export class Forecast {
  /** The step at which to look again. */
  due: number;
  private last?: { steps: number; rho: number };

  /** @param least The fewest steps that are worth knowing of. No earlier look could foresee them. */
  constructor(least: number) {
    this.due = 2 ** Math.max(0, Math.floor(Math.log2(least / MOST_GROWTH)));
  }

  /** At the rate of the latter half of the steps. The first look only notes where it stands. */
  stepsLeft(steps: number, rho: number, goal: number): number {
    const { last } = this;
    [this.last, this.due] = [{ steps, rho }, 2 * steps];
    if (!last) return 0;
    const rate = Math.max(0, Math.log(last.rho / rho)) / (steps - last.steps);
    return Math.min(Math.log(rho / goal) / rate, MOST_GROWTH * steps);
  }
}
