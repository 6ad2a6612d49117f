// The cheapest term of each class when every use of a subterm is paid for.
//
// Components are solved children first, each by Knuth's generalization of Dijkstra's algorithm. That
// is exact unless a cycle meets a negative cost, and its choices are acyclic in every case.

import { findComponents, type Components } from './components.js';
import { Heap } from './heap.js';
import type { Network } from './network.js';

const CEILING = 1e290;

/** Solves one graph again and again under changing costs, without allocating. */
export class TreeSolver {
  /** The best node of each class, or -1 if it has no finite term or no root reaches it. */
  readonly choices: Int32Array;
  /** The cost of each class's best term. */
  readonly inside: Float64Array;
  readonly components: Components;
  /** For each node, how many of its children lie in its own component. */
  private readonly inner: Int32Array;
  private readonly waiting: Int32Array;
  private readonly settled: Uint8Array;
  private readonly heap = new Heap();

  constructor(readonly network: Network) {
    const { classCount, nodeCount, owners, firstChild, children } = network;
    this.choices = new Int32Array(classCount);
    this.inside = new Float64Array(classCount);
    this.settled = new Uint8Array(classCount);
    this.waiting = new Int32Array(nodeCount);
    this.inner = new Int32Array(nodeCount);
    this.components = findComponents(network);
    const { componentOf } = this.components;
    for (let node = 0; node < nodeCount; node++) {
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        if (componentOf[children[slot]] === componentOf[owners[node]]) this.inner[node]++;
      }
    }
  }

  /** A node of infinite cost is never chosen. */
  solve(costs: Float64Array): this {
    const { firstNode, firstParent, parents, owners } = this.network;
    const { count, first, members, componentOf } = this.components;
    const { choices, inside, waiting, settled, heap } = this;
    choices.fill(-1);
    inside.fill(Infinity);
    settled.fill(0);
    waiting.set(this.inner);
    for (let component = 0; component < count; component++) {
      for (let index = first[component]; index < first[component + 1]; index++) {
        const member = members[index];
        for (let node = firstNode[member]; node < firstNode[member + 1]; node++) {
          if (waiting[node] === 0) this.offer(node, costs);
        }
        if (choices[member] >= 0) heap.push(member, inside[member]);
      }
      if (first[component + 1] - first[component] === 1) heap.size = 0;
      while (heap.size > 0) {
        const current = heap.pop();
        if (settled[current]) continue;
        settled[current] = 1;
        for (let slot = firstParent[current]; slot < firstParent[current + 1]; slot++) {
          const node = parents[slot];
          const owner = owners[node];
          if (componentOf[owner] !== component || settled[owner] || --waiting[node] > 0) continue;
          if (this.offer(node, costs)) heap.push(owner, inside[owner]);
        }
      }
    }
    return this;
  }

  private offer(node: number, costs: Float64Array): boolean {
    const { firstChild, children, owners } = this.network;
    const { inside } = this;
    let total = costs[node];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      total += inside[children[slot]];
    }
    if (!(total < inside[owners[node]])) return false;
    // Tree costs grow exponentially with depth, and infinity must keep meaning "no term".
    inside[owners[node]] = Math.max(-CEILING, Math.min(total, CEILING));
    this.choices[owners[node]] = node;
    return true;
  }
}
