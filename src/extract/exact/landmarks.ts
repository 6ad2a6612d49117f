// A lower bound for non-negative costs that cycles and sharing do not weaken: the landmark cuts of
// Helmert and Domshlak, which on one-child nodes are Wong's dual ascent for Steiner trees.
//
// A landmark is a set of nodes of which every extraction has one. Its cheapest residual cost is added
// to the bound and taken from all its nodes, so an extraction costs at least the bound plus its
// residual costs. The height of a class is the least, over its terms, of the dearest path down. Each
// node leans on its highest child, and a landmark is a cut between the leaves and the highest root
// in the graph of those edges.
//
// The ascent is greedy, so giving back some of its landmarks and ascending again often ends higher.

import type { Steps } from '../deadline.js';
import { Heap } from '../heap.js';
import type { Network } from '../network.js';
import type { Random } from '../random.js';

export interface Landmark {
  readonly nodes: number[];
  readonly cost: number;
}

const LEAF = -1;
/** Classes searched for a way around the zone. */
const LONGEST_ESCAPE = 512;

/** Every class must have a finite term. */
export class Landmarks {
  bound = 0;
  readonly cuts: Landmark[] = [];
  /** Elementary operations so far. */
  work = 0;
  readonly residuals: Float64Array;
  private readonly heights: Float64Array;
  /** The child that each node leans on. */
  private readonly supports: Int32Array;
  /** Classes that reach the root for free hold the number of the present cut. */
  private readonly zone: Int32Array;
  private readonly visits: Int32Array;
  private readonly ties: Float64Array;
  private readonly heap = new Heap();
  private visit = 0;

  /** Starts from landmarks that the costs can pay for. `random` varies ties and the order of roots. */
  constructor(
    readonly network: Network,
    known: readonly Landmark[] = [],
    private readonly random?: Random,
  ) {
    this.residuals = network.costs.slice();
    this.heights = new Float64Array(network.classCount).fill(Infinity);
    this.supports = new Int32Array(network.nodeCount).fill(LEAF);
    this.zone = new Int32Array(network.classCount).fill(-1);
    this.visits = new Int32Array(network.classCount);
    this.ties = new Float64Array(network.classCount).map(() => random?.fraction() ?? 0);
    for (const landmark of known) this.pay(landmark.nodes, landmark.cost);
    this.work += 8 * network.nodeCount;
  }

  /** Finds landmarks until a root's term is free, the bound reaches `goal`, or the work is spent. */
  *ascend(goal: number, workLimit: number): Steps<void> {
    const { roots } = this.network;
    const { heights, ties, random } = this;
    const rank = (root: number): number =>
      random ? Math.sign(heights[root]) * (1 + ties[root]) : heights[root];
    yield* this.measureHeights();
    let root = roots[random?.below(roots.length) ?? 0];
    while (this.bound < goal && this.work < workLimit) {
      if (!this.random || heights[root] === 0) {
        root = roots.reduce((high, other) => (rank(other) > rank(high) ? other : high));
        this.work += roots.length;
      }
      if (heights[root] === 0) return;
      const cut = this.findCut(root);
      this.pay(cut, Infinity);
      for (const node of cut) this.lean(node);
      yield* this.lowerHeights();
      yield;
    }
  }

  /** Raises each node's bound on the extractions that use it: they hold a path through it. */
  *boundNodes(bounds: Float64Array): Steps<void> {
    const { classCount, nodeCount, firstNode, firstChild, children, roots } = this.network;
    const { residuals, heights, supports, heap } = this;
    this.work += 4 * nodeCount;
    const depths = new Float64Array(classCount).fill(Infinity);
    for (const root of roots) heap.push(root, (depths[root] = 0));
    for (let count = 1; heap.size > 0; count++) {
      if (count % 1024 === 0) yield;
      const depth = heap.leastKey;
      const current = heap.pop();
      if (depth > depths[current]) continue;
      for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
        const below = depth + residuals[node];
        const height = supports[node] === LEAF ? 0 : heights[supports[node]];
        bounds[node] = Math.max(bounds[node], this.bound + below + height);
        for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
          if (below < depths[children[slot]]) {
            heap.push(children[slot], (depths[children[slot]] = below));
          }
        }
      }
    }
  }

  private pay(nodes: number[], most: number): void {
    const { residuals } = this;
    const cost = nodes.reduce((least, node) => Math.min(least, residuals[node]), most);
    for (const node of nodes) residuals[node] -= cost;
    this.bound += cost;
    this.cuts.push({ nodes, cost });
    this.work += nodes.length;
  }

  private *measureHeights(): Steps<void> {
    const { nodeCount, firstChild, firstParent, parents } = this.network;
    const { heap, heights } = this;
    const waiting = new Int32Array(nodeCount);
    for (let node = 0; node < nodeCount; node++) {
      waiting[node] = firstChild[node + 1] - firstChild[node];
      if (waiting[node] === 0) this.lean(node);
    }
    for (let count = 1; heap.size > 0; count++) {
      if (count % 1024 === 0) yield;
      const height = heap.leastKey;
      const current = heap.pop();
      if (height > heights[current]) continue;
      for (let slot = firstParent[current]; slot < firstParent[current + 1]; slot++) {
        if (--waiting[parents[slot]] === 0) this.lean(parents[slot]);
      }
    }
  }

  private *lowerHeights(): Steps<void> {
    const { firstParent, parents } = this.network;
    const { heap, heights, supports } = this;
    for (let count = 1; heap.size > 0; count++) {
      if (count % 1024 === 0) yield;
      const height = heap.leastKey;
      const current = heap.pop();
      if (height > heights[current]) continue;
      this.work += 8 + firstParent[current + 1] - firstParent[current];
      for (let slot = firstParent[current]; slot < firstParent[current + 1]; slot++) {
        if (supports[parents[slot]] === current) this.lean(parents[slot]);
      }
    }
  }

  /** Leans a node on its highest child, and offers the height that results to its class. */
  private lean(node: number): void {
    const { firstChild, children, owners } = this.network;
    const { heights, ties } = this;
    let support = this.supports[node];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      const child = children[slot];
      const rise =
        support === LEAF ? 1 : heights[child] - heights[support] || ties[child] - ties[support];
      if (rise > 0) support = child;
    }
    this.work += firstChild[node + 1] - firstChild[node];
    this.supports[node] = support;
    const height = this.residuals[node] + (support === LEAF ? 0 : heights[support]);
    if (height < heights[owners[node]])
      this.heap.push(owners[node], (heights[owners[node]] = height));
  }

  private findCut(root: number): number[] {
    const { firstNode } = this.network;
    const { zone, supports, residuals } = this;
    const mark = this.cuts.length;
    const members = [root];
    const entries: number[] = [];
    zone[root] = mark;
    for (const current of members) {
      for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
        const support = supports[node];
        if (residuals[node] > 0) entries.push(node);
        else if (zone[support] !== mark) zone[members[members.push(support) - 1]] = mark;
      }
    }
    this.work += members.length + entries.length;
    return entries.filter((node) => this.escapes(supports[node], this.heights[root]));
  }

  /** Whether a class gets down to a leaf around the zone. All that is lower than the root does. */
  private escapes(start: number, rootHeight: number): boolean {
    const { zone, heights, supports, visits } = this;
    const { firstNode } = this.network;
    const mark = this.cuts.length;
    if (start === LEAF || heights[start] < rootHeight) return true;
    if (zone[start] === mark) return false;
    const reached = [start];
    visits[start] = ++this.visit;
    for (const current of reached) {
      this.work += firstNode[current + 1] - firstNode[current];
      for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
        const support = supports[node];
        if (support === LEAF || heights[support] < rootHeight) return true;
        if (zone[support] === mark || visits[support] === this.visit) continue;
        visits[support] = this.visit;
        reached.push(support);
      }
      // A cut with a node too many is still a landmark.
      if (reached.length > LONGEST_ESCAPE) return true;
    }
    for (const current of reached) zone[current] = mark;
    return false;
  }
}
