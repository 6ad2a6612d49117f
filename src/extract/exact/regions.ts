// Regions: sets of classes that a term crosses along one path, such as the layouts of one tensor.
//
// A term enters a region at some class, follows steps (nodes with a child in the region), and leaves
// by one node whose children all lie in other regions. Regions form an acyclic graph.

import { DisjointSets } from '../../disjoint-sets.js';
import { findComponents } from '../components.js';
import { groupBy, type Network, type Rows } from '../network.js';

/** Rows of classes, users before the regions that they use. */
export interface Regions extends Rows {
  readonly count: number;
  readonly regionOf: Int32Array;
  /** The position of each class in its row. */
  readonly places: Int32Array;
}

/**
 * The rank of a class is the greatest number of branching nodes on a way down from it, cycles
 * aside. A region is a set of equal rank that cycles and one-child nodes connect.
 * The roots must reach every class.
 */
export function findRegions(network: Network): Regions {
  const { classCount, firstNode, firstChild, children } = network;
  const components = findComponents(network);
  const { componentOf } = components;
  const ranks = new Int32Array(components.count);
  const sets = new DisjointSets(components.count);

  for (const current of components.members) {
    const own = componentOf[current];
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      const rise = firstChild[node + 1] - firstChild[node] > 1 ? 1 : 0;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        const below = componentOf[children[slot]];
        if (below !== own) ranks[own] = Math.max(ranks[own], ranks[below] + rise);
      }
    }
  }
  for (let current = 0; current < classCount; current++) {
    const own = componentOf[current];
    const end = firstChild[firstNode[current + 1]];
    for (let slot = firstChild[firstNode[current]]; slot < end; slot++) {
      const below = componentOf[children[slot]];
      if (ranks[below] === ranks[own]) sets.join(own, below);
    }
  }

  const order = ranks
    .map((_, component) => component)
    .filter((component) => sets.leaderOf(component) === component);
  order.sort((a, b) => ranks[b] - ranks[a] || a - b);
  const numbers = new Int32Array(components.count);
  order.forEach((leader, region) => (numbers[leader] = region));
  const regionOf = componentOf.map((component) => numbers[sets.leaderOf(component)]);
  const { first, members } = groupBy(regionOf, order.length);
  const places = new Int32Array(classCount);
  members.forEach((member, index) => (places[member] = index - first[regionOf[member]]));
  return { count: order.length, regionOf, places, first, members };
}

/** Whether a cycle passes through a node with several children, which no unfolding can hold whole. */
export function hasBranchingCycle(network: Network): boolean {
  const { nodeCount, firstChild, children, owners } = network;
  const { componentOf } = findComponents(network);
  for (let node = 0; node < nodeCount; node++) {
    if (firstChild[node + 1] - firstChild[node] < 2) continue;
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      if (componentOf[children[slot]] === componentOf[owners[node]]) return true;
    }
  }
  return false;
}
