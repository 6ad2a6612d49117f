// A lower bound from the unfolding, for non-negative costs.
//
// Split the cost of each node into shares, one for each of its copies. An extraction written out as
// a tree meets each copy at most once, so it pays no more in shares than it truly costs, and the
// cheapest term of the unfolding is a lower bound. This is the Lagrangian dual of "a copy is used
// only if its node is paid for". The shares are improved by averaging min-marginals: cost moves
// from copies that good terms avoid to those that they use.

import type { Steps } from '../deadline.js';
import { groupBy, type Network, type Rows } from '../network.js';
import { measureSlack } from './slack.js';
import { TreeSolver } from '../tree.js';
import { MOST_COPIES, unfold, type Unfolding, type UnfoldingLimits } from './unfold.js';

// All nodes move at once, so a full step would overshoot by the number of them on a path.
const FIRST_DAMPING = 0.3;
const LEAST_DAMPING = 0.02;

export class Relaxation {
  /** For each node, its copies. */
  readonly copies: Rows;
  /** The best bound so far. */
  bound = -Infinity;
  /** Under the shares that gave `bound`: the cheapest term of each unfolded class. */
  readonly inside: Float64Array;
  /** For each node, a bound on the extractions that use it. */
  readonly nodeBounds: Float64Array;
  private readonly shares: Float64Array;
  private readonly slacks: Float64Array;
  /** The shares of one node, side by side. */
  private readonly own: Float64Array;
  private damping = FIRST_DAMPING;
  private previous = -Infinity;

  static *of(network: Network, limits?: UnfoldingLimits): Steps<Relaxation> {
    const unfolding = yield* unfold(network, limits);
    yield;
    const solver = new TreeSolver(unfolding.network);
    yield;
    return new Relaxation(network, unfolding, solver);
  }

  private constructor(
    readonly network: Network,
    readonly unfolding: Unfolding,
    private readonly solver: TreeSolver,
  ) {
    const { network: unfolded, origins } = this.unfolding;
    this.copies = groupBy(origins, network.nodeCount);
    const { first } = this.copies;
    const countOf = (node: number): number => first[node + 1] - first[node];
    this.shares = unfolded.costs.map((cost, copy) => cost / countOf(origins[copy]));
    this.own = new Float64Array(MOST_COPIES);
    this.slacks = new Float64Array(unfolded.nodeCount);
    this.inside = new Float64Array(unfolded.classCount);
    this.nodeBounds = new Float64Array(network.nodeCount);
  }

  /** Evaluates the present shares, then moves them. */
  *step(): Steps<void> {
    const { inside } = this.solver.solve(this.shares);
    const value = this.unfolding.network.roots.reduce((sum, root) => sum + inside[root], 0);
    if (value > this.bound) {
      this.bound = value;
      this.inside.set(inside);
    }
    if (value < this.previous) this.damping = Math.max(LEAST_DAMPING, 0.7 * this.damping);
    this.previous = value;
    yield;
    measureSlack(this.solver, this.shares, this.slacks);
    yield;
    this.update(value);
  }

  /** Costs under which an extraction follows the last cheapest term of the unfolding where it can. */
  guide(): Float64Array {
    const { network: unfolded, origins } = this.unfolding;
    const costs = this.network.costs.slice();
    const stack = Array.from(unfolded.roots);
    for (let current = stack.pop(); current !== undefined; current = stack.pop()) {
      const copy = this.solver.choices[current];
      costs[origins[copy]] = this.network.costs[origins[copy]] * 2 ** -30;
      for (let slot = unfolded.firstChild[copy]; slot < unfolded.firstChild[copy + 1]; slot++) {
        stack.push(unfolded.children[slot]);
      }
    }
    return costs;
  }

  private update(value: number): void {
    const { first, members } = this.copies;
    const { slacks, nodeBounds } = this;
    // Where children were left out, an extraction can use a node without meeting any copy of it.
    const { complete } = this.unfolding;
    for (let node = 0; node < nodeBounds.length; node++) {
      const start = first[node];
      const end = first[node + 1];
      let least = Infinity;
      for (let slot = start; slot < end; slot++) {
        const slack = slacks[members[slot]];
        if (slack < least) least = slack;
      }
      if (complete && value + least > nodeBounds[node]) nodeBounds[node] = value + least;
      const cost = this.network.costs[node];
      if (cost > 0 && least < Infinity && end - start > 1) this.rebalance(start, end, cost, least);
    }
  }

  /** Lowers each share by its damped slack, and projects back onto "the shares sum to the cost". */
  private rebalance(start: number, end: number, cost: number, least: number): void {
    const { shares, slacks, damping, own } = this;
    const { members } = this.copies;
    const count = end - start;
    for (let at = 0; at < count; at++) {
      const copy = members[start + at];
      const fall = damping * (slacks[copy] - least);
      own[at] = shares[copy] - (fall < 2 * cost ? fall : 2 * cost);
    }
    const level = levelOf(own, count, cost);
    for (let at = 0; at < count; at++)
      shares[members[start + at]] = own[at] > level ? own[at] - level : 0;
  }
}

/** Michelot's projection: raises the level until the shares above it sum to the cost. */
function levelOf(shares: Float64Array, length: number, cost: number): number {
  // The largest share ends at no more than the cost, which rules out most of the others at once.
  let level = -Infinity;
  for (let at = 0; at < length; at++) if (shares[at] - cost > level) level = shares[at] - cost;
  for (let active = length + 1; ;) {
    let sum = 0;
    let count = 0;
    for (let at = 0; at < length; at++) {
      if (shares[at] <= level) continue;
      sum += shares[at];
      count++;
    }
    if (count >= active || count === 0) return level;
    active = count;
    level = (sum - cost) / count;
  }
}
