// Knuth's algorithm with each term priced as a graph, so that a shared subterm counts once,
// and then a short descent for the sharing that only shows from above.

import type { Deadline } from './deadline.js';
import { descend, hasTimeToSearch } from './descent.js';
import { Heap } from './heap.js';
import type { Network } from './network.js';
import { clamp } from './tree.js';

/** Classes that the walks may visit in all, beyond `VISITS_FOR_EACH_NODE`. */
const FREE_VISITS = 1e7;
const VISITS_FOR_EACH_NODE = 6;
/** Steps between two looks at the clock. A small graph is done before the first. */
const BATCH = 200_000;

/**
 * An acyclic choice for the classes that the roots need, or -1 for a root that has no finite term.
 * When the deadline is near, each class that is left takes the first node that is ready.
 */
export function chooseGreedily(network: Network, deadline?: Deadline): Int32Array {
  const choices = chooseBottomUp(network, deadline);
  const barren = network.roots.some((root) => choices[root] < 0);
  return barren ? choices : descend(network, choices, deadline);
}

/** The same without the descent. */
export function chooseBottomUp(network: Network, deadline?: Deadline): Int32Array {
  const pass = new GreedyPass(network);
  while (!pass.settleCheapest()) {
    // Finishing and checking a large graph take about as long as setting up a search would.
    if (!deadline || (!deadline.expired && hasTimeToSearch(network, deadline))) continue;
    pass.settleAny();
    break;
  }
  return pass.choices;
}

class GreedyPass {
  readonly choices: Int32Array;
  /** The price of a settled class, and for another the least that one of its nodes may cost. */
  private readonly totals: Float64Array;
  /** For each node, its unsettled children, or -1 while it waits in the heap to be walked. */
  private readonly waiting: Int32Array;
  private readonly visitor: Int32Array;
  private readonly stack: Int32Array;
  private readonly isRoot: Uint8Array;
  private readonly heap = new Heap();
  private readonly visitLimit: number;
  private openRoots = 0;
  private steps = 0;

  constructor(private readonly network: Network) {
    const { classCount, nodeCount, firstChild, roots } = network;
    this.choices = new Int32Array(classCount).fill(-1);
    this.totals = new Float64Array(classCount).fill(Infinity);
    this.waiting = new Int32Array(nodeCount);
    this.visitor = new Int32Array(classCount).fill(-1);
    this.stack = new Int32Array(classCount + 1);
    this.isRoot = new Uint8Array(classCount);
    this.visitLimit = Math.floor(VISITS_FOR_EACH_NODE + FREE_VISITS / (nodeCount + 1));
    for (const root of roots) {
      if (!this.isRoot[root]) this.openRoots++;
      this.isRoot[root] = 1;
    }
    for (let node = 0; node < nodeCount; node++) {
      this.waiting[node] = firstChild[node + 1] - firstChild[node];
      if (this.waiting[node] === 0) this.enqueue(node);
    }
  }

  /** Works for one batch, and tells whether it has finished. */
  settleCheapest(): boolean {
    const { firstParent, parents, owners } = this.network;
    const { choices, totals, waiting, heap } = this;
    for (this.steps = 0; heap.size > 0 && this.openRoots > 0; this.steps += 4) {
      if (this.steps > BATCH) return false;
      let total = heap.leastKey;
      const node = heap.pop();
      const owner = owners[node];
      if (choices[owner] >= 0) continue;
      if (waiting[node] < 0) {
        waiting[node] = 0;
        total = this.priceAsGraph(node);
        if (heap.size > 0 && total > heap.leastKey) {
          heap.push(node, total);
          continue;
        }
      }
      choices[owner] = node;
      totals[owner] = total;
      this.openRoots -= this.isRoot[owner];
      for (let slot = firstParent[owner]; slot < firstParent[owner + 1]; slot++) {
        const parent = parents[slot];
        if (--waiting[parent] === 0 && choices[owners[parent]] < 0) this.enqueue(parent);
      }
    }
    return true;
  }

  /** Finishes without prices or a heap, in one visit to each edge. */
  settleAny(): void {
    const { nodeCount, firstParent, parents, owners } = this.network;
    const { choices, waiting, stack } = this;
    let size = 0;
    for (let node = 0; node < nodeCount; node++) {
      if (waiting[node] > 0 || choices[owners[node]] >= 0) continue;
      choices[owners[node]] = node;
      stack[size++] = owners[node];
    }
    for (let next = 0; next < size; next++) {
      const current = stack[next];
      for (let slot = firstParent[current]; slot < firstParent[current + 1]; slot++) {
        const node = parents[slot];
        if (--waiting[node] > 0 || choices[owners[node]] >= 0) continue;
        choices[owners[node]] = node;
        stack[size++] = owners[node];
      }
    }
  }

  /**
   * A term costs at least its node and its dearest child, and at most its node and all children.
   * It waits under the first price, so that most nodes are never walked.
   */
  private enqueue(node: number): void {
    const { firstChild, children, costs, owners } = this.network;
    const { totals } = this;
    let dearest = firstChild[node] === firstChild[node + 1] ? 0 : -Infinity;
    let sum = 0;
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      const total = totals[children[slot]];
      if (total > dearest) dearest = total;
      sum += total;
    }
    const least = clamp(costs[node] + Math.min(dearest, sum));
    if (least >= totals[owners[node]]) return;
    totals[owners[node]] = Math.min(totals[owners[node]], costs[node] + sum);
    if (firstChild[node + 1] - firstChild[node] > 1) this.waiting[node] = -1;
    this.heap.push(node, least);
  }

  /** Past the limit a class counts with its whole term, which errs only by missing some sharing. */
  private priceAsGraph(top: number): number {
    const { firstChild, children, costs } = this.network;
    const { choices, totals, visitor, stack, visitLimit } = this;
    let total = 0;
    let visits = 0;
    stack[0] = top;
    for (let next = 0, size = 1; next < size; next++) {
      const node = stack[next];
      total += costs[node];
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        const child = children[slot];
        if (visitor[child] === top) continue;
        visitor[child] = top;
        if (visits++ < visitLimit) stack[size++] = choices[child];
        else total += totals[child];
      }
    }
    this.steps += visits;
    return clamp(total);
  }
}
