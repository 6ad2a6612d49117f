// What an anytime search knows: its best extraction, and how far from optimal that can be.

import type { Extraction } from './graph.js';
import { floorOf, type Network } from './network.js';
import { validate, type Solution } from './validate.js';

/**
 * A saving below this share of the sum of the chosen costs' magnitudes is not looked for. It is
 * some thousands of roundings of a double, which the sums behind a bound can reach.
 */
export const TOLERANCE = 1e-12;

/** A bound must pass a multiple of the unit by this share of it, since HiGHS's bounds are rounded. */
const MARGIN = 1e-3;

/** A solution with a bound, which proves it optimal if it comes within the tolerance. */
export function conclude({ choices, cost }: Solution, bound: number): Extraction {
  const optimal = bound >= cost - TOLERANCE * Math.abs(cost);
  return { choices, cost, lowerBound: optimal ? cost : bound, optimal };
}

/** The greatest decimal fraction, down to millionths, that divides all costs, or 0 if none does. */
export function findUnit(costs: Float64Array): number {
  for (let scale = 1; scale <= 1e6; scale *= 10) {
    let divisor = 0;
    for (let node = 0; node < costs.length && divisor >= 0; node++) {
      const scaled = Math.abs(costs[node]) * scale;
      let rest = Math.round(scaled);
      if (rest > 2 ** 40 || Math.abs(scaled - rest) > 1e-13 * scaled) divisor = -1;
      else while (rest > 0) [divisor, rest] = [rest, divisor % rest];
    }
    if (divisor >= 0) return divisor / scale;
  }
  return 0;
}

export class Incumbent {
  best: Solution;
  /** Only extractions that cost less than this are still of interest. */
  cutoff: number;
  lowerBound: number;

  constructor(
    readonly network: Network,
    choices: Int32Array,
    /** What was paid outside this graph, which counts towards the tolerance. */
    readonly offset = 0,
    /** Every extraction costs a multiple of this, so a better one saves at least as much. */
    readonly unit = 0,
  ) {
    this.unit = Math.max(unit, findUnit(network.costs));
    this.best = validate(network, choices);
    this.cutoff = this.cutoffOfBest();
    this.lowerBound = floorOf(network);
  }

  get proven(): boolean {
    return this.lowerBound >= this.cutoff;
  }

  /** The share of the whole cost that the bound does not account for. */
  get gap(): number {
    return (this.best.cost - this.lowerBound) / Math.abs(this.best.cost + this.offset);
  }

  offer(choices: Int32Array): void {
    const solution = validate(this.network, choices);
    if (solution.cost >= this.best.cost) return;
    this.best = solution;
    this.cutoff = this.cutoffOfBest();
  }

  /** Records that nothing below the cutoff costs less than `bound`. */
  raise(bound: number): void {
    const { unit } = this;
    const noise = Math.max(MARGIN * unit, TOLERANCE * Math.abs(bound));
    const rounded =
      unit > noise ? Math.max(bound, unit * Math.ceil((bound - noise) / unit)) : bound;
    if (rounded > this.lowerBound) this.lowerBound = Math.min(rounded, this.best.cost);
  }

  private cutoffOfBest(): number {
    let magnitude = Math.abs(this.offset);
    for (const node of this.best.choices) {
      if (node >= 0) magnitude += Math.abs(this.network.costs[node]);
    }
    const noise = TOLERANCE * magnitude;
    return this.best.cost - Math.max(noise, this.unit - Math.max(noise, 2 * MARGIN * this.unit));
  }
}
