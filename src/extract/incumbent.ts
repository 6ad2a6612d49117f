// What an anytime search knows: its best extraction, and how far from optimal that can be.

import type { Network } from './network.js';
import { validate, type Solution } from './validate.js';

/**
 * A saving below this share of the sum of the chosen costs' magnitudes is not looked for. It is
 * some thousands of roundings of a double, which the sums behind a bound can reach.
 */
export const TOLERANCE = 1e-12;

export class Incumbent {
  best: Solution;
  /** Only extractions that cost less than this are still of interest. */
  cutoff: number;
  lowerBound: number;

  constructor(
    readonly network: Network,
    choices: Int32Array,
    /** What was paid outside this graph, which counts towards the tolerance. */
    private readonly offset = 0,
  ) {
    this.best = validate(network, choices);
    this.cutoff = this.cutoffOfBest();
    this.lowerBound = network.costs.reduce((sum, cost) => sum + Math.min(cost, 0), 0);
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
    if (bound > this.lowerBound) this.lowerBound = Math.min(bound, this.best.cost);
  }

  private cutoffOfBest(): number {
    let magnitude = Math.abs(this.offset);
    for (const node of this.best.choices) {
      if (node >= 0) magnitude += Math.abs(this.network.costs[node]);
    }
    return this.best.cost - TOLERANCE * magnitude;
  }
}
