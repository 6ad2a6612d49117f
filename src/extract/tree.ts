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
  /** For each node, how many of its children lie in its own component, if that has several classes. */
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
    const { componentOf, first } = this.components;
    for (let node = 0; node < nodeCount; node++) {
      const component = componentOf[owners[node]];
      if (component < 0 || first[component + 1] - first[component] === 1) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        if (componentOf[children[slot]] === component) this.inner[node]++;
      }
    }
  }

  /** A node of infinite cost is never chosen. */
  solve(costs: Float64Array): this {
    const { count, first, members } = this.components;
    this.choices.fill(-1);
    this.inside.fill(Infinity);
    this.settled.fill(0);
    for (let component = 0; component < count; component++) {
      if (first[component + 1] - first[component] > 1) this.solveCycle(component, costs);
      else this.solveClass(members[first[component]], costs);
    }
    return this;
  }

  /** The class's own cost stays infinite until the end, which rules out a node that names it. */
  private solveClass(current: number, costs: Float64Array): void {
    const { firstNode } = this.network;
    let least = Infinity;
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      const total = this.price(node, costs);
      if (!(total < least)) continue;
      least = total;
      this.choices[current] = node;
    }
    if (least < Infinity) this.inside[current] = clamp(least);
  }

  private solveCycle(component: number, costs: Float64Array): void {
    const { firstNode, firstParent, parents, owners } = this.network;
    const { first, members, componentOf } = this.components;
    const { choices, inside, inner, waiting, settled, heap } = this;
    for (let index = first[component]; index < first[component + 1]; index++) {
      const member = members[index];
      for (let node = firstNode[member]; node < firstNode[member + 1]; node++) {
        waiting[node] = inner[node];
        if (inner[node] === 0) this.offer(node, member, costs);
      }
      if (choices[member] >= 0) heap.push(member, inside[member]);
    }
    while (heap.size > 0) {
      const current = heap.pop();
      if (settled[current]) continue;
      settled[current] = 1;
      for (let slot = firstParent[current]; slot < firstParent[current + 1]; slot++) {
        const node = parents[slot];
        if (--waiting[node] !== 0) continue;
        const owner = owners[node];
        if (settled[owner] || componentOf[owner] !== component) continue;
        if (this.offer(node, owner, costs)) heap.push(owner, inside[owner]);
      }
    }
  }

  private offer(node: number, owner: number, costs: Float64Array): boolean {
    const total = this.price(node, costs);
    if (!(total < this.inside[owner])) return false;
    this.inside[owner] = clamp(total);
    this.choices[owner] = node;
    return true;
  }

  private price(node: number, costs: Float64Array): number {
    const { firstChild, children } = this.network;
    let total = costs[node];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      total += this.inside[children[slot]];
    }
    return total;
  }
}

/** Tree costs grow exponentially with depth, and infinity must keep meaning "no term". */
export function clamp(total: number): number {
  return Math.max(-CEILING, Math.min(total, CEILING));
}
