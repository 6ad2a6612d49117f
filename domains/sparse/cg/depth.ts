// How deep the next round may be. Rounds fall back to a smaller depth, and in the end to plain steps,
// wherever they would lose digits or waste products.
import { dot, type Round, spectrumOf, type Step } from './round.js';

/** Plain steps that come first, and that find the interval of the Chebyshev basis. */
const FIRST_STEPS = 12;
/** The latest steps, from which the next are foreseen. No depth is larger. */
export const WINDOW = 24;
/** The most by which a round may be expected to magnify rounding. */
const MOST_GROWTH = 10;
/** A round that magnifies rounding by more than this halves the depth. */
const FAIR_CANCELLATION = 1e3;
/**
 * A round hands its errors on to the next through the old residuals. Past this many roundings, plain
 * steps replace those with fresh ones, which costs no product.
 */
const MOST_DRIFT = 16;
const SOON = 32;
/** The share of all products that rounds may compute in vain. */
const WASTE = 1 / 25;

/**
 * A Chebyshev polynomial outgrows the residual's own by a quarter of the interval over a coupling in
 * each step. That is much where eigenvalues stand apart, and just there rounding also delays CG most.
 */
function stableDepth(history: readonly Step[], most: number): number {
  const { low, high, couplings } = spectrumOf(history);
  const ratios = couplings.map((coupling) => ((high - low) / 4 / coupling) ** 2);
  let growths = ratios;
  for (let depth = 2; depth <= most; depth++) {
    growths = growths.slice(1).map((growth, at) => growth * ratios[at]);
    if (growths.length === 0 || !(Math.max(...growths) <= MOST_GROWTH)) return depth - 1;
  }
  return most;
}

export class Governor {
  /** The products whose steps were not taken. */
  private wasted = 0;
  private limit = 4;
  /** The iteration before which the limit stays as it is, and the wait after the next setback. */
  private until = 0;
  private patience = 8;
  private plainUntil: number;
  private rest = 0;

  /** @param start The steps that were taken before, of which there is no history. */
  constructor(
    private readonly most: number,
    start = 0,
  ) {
    this.plainUntil = start + FIRST_STEPS;
  }

  /**
   * @param history The latest step first.
   * @param distance The ratio by which r . r must still fall.
   */
  depthFor(iteration: number, history: readonly Step[], distance: number): number {
    if (this.most === 1 || iteration < this.plainUntil || history.length < 2) return 1;
    if (iteration >= this.until) this.limit = Math.min(2 * this.limit, this.most);
    const drift = Math.max(
      ...history.slice(0, this.most).map(({ error, rho }) => dot(error, error) / rho),
    );
    if (!(drift <= MOST_DRIFT ** 2)) {
      // Errors that only add up take long to get here. Those that multiply earn ever longer rests.
      const isSoon = iteration - this.plainUntil < SOON;
      this.rest = isSoon ? Math.max(4 * this.rest, SOON) : this.rest >> 1;
      this.plainUntil = iteration + this.most + this.rest;
      return 1;
    }
    // A round that overshoots the goal wastes products, which only a long solve can afford.
    const fastest = Math.max(1.01, ...history.map(({ beta }) => (beta > 0 ? 1 / beta : 1)));
    const surelyLeft = Math.log(distance) / Math.log(fastest);
    const spare = WASTE * iteration - this.wasted;
    const safe = spare < 0 ? 1 : Math.max(1 + spare, surelyLeft / 2);
    return stableDepth(history, Math.max(1, Math.floor(Math.min(this.limit, safe))));
  }

  /** @param iteration The steps so far, with those of the round. */
  review(iteration: number, depth: number, { steps, cancellation }: Round): void {
    this.wasted += depth - steps.length;
    if (steps.length === depth && cancellation <= FAIR_CANCELLATION) return;
    this.limit = Math.max(1, Math.min(steps.length, depth >> 1));
    this.until = iteration + this.patience;
    this.patience *= 2;
  }
}
