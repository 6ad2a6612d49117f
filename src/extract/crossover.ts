// Partition crossover: the classes in which two extractions differ fall into parts that need
// nothing from each other, and each part can be taken from the extraction that makes it cheaper.

import { DisjointSets } from '../disjoint-sets.js';
import type { PricedGraph } from './graph.js';
import { type Solution, solutionOf, walk } from './validate.js';

/**
 * Both parents have -1 for their unused classes. Returns nothing if no part of `other` is cheaper,
 * or if parts from different parents close a cycle through the classes that they have in common.
 */
export function crossOver(
  graph: PricedGraph,
  base: Int32Array,
  other: Int32Array,
): Solution | undefined {
  const { firstChild, children, costs } = graph;
  const differing: number[] = [];
  const sets = new DisjointSets(base.length);
  for (let current = 0; current < base.length; current++) {
    if (base[current] !== other[current]) differing.push(current);
  }
  for (const current of differing) {
    for (const node of [base[current], other[current]]) {
      if (node < 0) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        // A class that both parents use is there whichever node it gets, and so joins nothing.
        const child = children[slot];
        if (base[child] < 0 || other[child] < 0) sets.join(child, current);
      }
    }
  }
  const costOf = (node: number): number => (node < 0 ? 0 : costs[node]);
  const gains = new Float64Array(base.length);
  for (const current of differing) {
    gains[sets.leaderOf(current)] += costOf(base[current]) - costOf(other[current]);
  }
  const taken = differing.filter((current) => gains[sets.leaderOf(current)] > 0);
  if (taken.length === 0) return undefined;
  const mixed = base.slice();
  for (const current of taken) mixed[current] = other[current];
  const { order, cycles } = walk(graph, mixed);
  return cycles.length > 0 ? undefined : solutionOf(graph, mixed, order);
}
