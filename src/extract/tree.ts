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
  /** How many of those a node has seen settled. */
  private readonly met: Int32Array;
  private readonly settled: Uint8Array;
  private readonly heap = new Heap();

  constructor(readonly network: Network) {
    const { classCount, nodeCount } = network;
    this.choices = new Int32Array(classCount);
    this.inside = new Float64Array(classCount);
    this.settled = new Uint8Array(classCount);
    this.met = new Int32Array(nodeCount);
    this.components = findComponents(network);
    this.inner = countInner(network, this.components.componentOf);
  }

  /** A node of infinite cost is never chosen. */
  solve(costs: Float64Array): this {
    const { count, first, members } = this.components;
    const { heap } = this;
    this.choices.fill(-1);
    this.inside.fill(Infinity);
    this.settled.fill(0);
    this.met.fill(0);
    for (let component = 0; component < count; component++) {
      const isCycle = first[component + 1] - first[component] > 1;
      for (let at = first[component]; at < first[component + 1]; at++) {
        const least = this.enter(members[at], costs);
        if (least < Infinity && isCycle) heap.push(members[at], least);
      }
      while (heap.size > 0) this.settle(heap.pop(), costs);
    }
    return this;
  }

  /** Chooses among the nodes that lead out of the class's component. */
  private enter(current: number, costs: Float64Array): number {
    const { firstNode } = this.network;
    const { inner } = this;
    let least = Infinity;
    for (let node = firstNode[current], end = firstNode[current + 1]; node < end; node++) {
      if (inner[node] > 0) continue;
      const total = this.price(node, costs);
      if (!(total < least)) continue;
      least = total;
      this.choices[current] = node;
    }
    return (this.inside[current] = least < Infinity ? clamp(least) : least);
  }

  private settle(current: number, costs: Float64Array): void {
    const { firstParent, parents, owners } = this.network;
    const { componentOf } = this.components;
    const { inside, inner, met, settled } = this;
    if (settled[current]) return;
    settled[current] = 1;
    for (let slot = firstParent[current], end = firstParent[current + 1]; slot < end; slot++) {
      const node = parents[slot];
      const owner = owners[node];
      if (settled[owner] || componentOf[owner] !== componentOf[current]) continue;
      if (++met[node] < inner[node]) continue;
      const total = this.price(node, costs);
      if (!(total < inside[owner])) continue;
      this.choices[owner] = node;
      this.heap.push(owner, (inside[owner] = clamp(total)));
    }
  }

  private price(node: number, costs: Float64Array): number {
    const { firstChild, children } = this.network;
    let total = costs[node];
    for (let slot = firstChild[node], end = firstChild[node + 1]; slot < end; slot++) {
      total += this.inside[children[slot]];
    }
    return total;
  }
}

function countInner(network: Network, componentOf: Int32Array): Int32Array {
  const { nodeCount, owners, firstChild, children } = network;
  const inner = new Int32Array(nodeCount);
  for (let node = 0; node < nodeCount; node++) {
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      if (componentOf[children[slot]] === componentOf[owners[node]]) inner[node]++;
    }
  }
  return inner;
}

/** Tree costs grow exponentially with depth, and infinity must keep meaning "no term". */
export function clamp(total: number): number {
  return Math.max(-CEILING, Math.min(total, CEILING));
}
