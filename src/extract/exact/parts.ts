// Splits a graph into parts that share no class. Presolve takes forced classes out of the child
// lists, so a graph often falls apart there, and the optimum is the sum of the parts' optima.

import { DisjointSets } from '../../disjoint-sets.js';
import type { Steps } from '../deadline.js';
import { groupBy, subgraph, toNetwork, type Derived, type Network, varied } from '../network.js';

/** The parts, smallest first, or none if the graph is in one piece. The roots must reach every class. */
export function* split(network: Network): Steps<Derived[]> {
  const { classCount, nodeCount, firstNode, firstChild, children } = network;
  const sets = new DisjointSets(classCount);
  for (let current = 0; current < classCount; current++) {
    if (current % 4096 === 4095) yield;
    const end = firstChild[firstNode[current + 1]];
    for (let slot = firstChild[firstNode[current]]; slot < end; slot++) {
      sets.join(current, children[slot]);
    }
  }
  const groups = new Int32Array(classCount).map((_, current) => sets.leaderOf(current));
  if (groups.every((leader) => leader === groups[0])) return [];

  const { first, members } = groupBy(groups, classCount);
  const isRoot = new Uint8Array(classCount);
  for (const root of network.roots) isRoot[root] = 1;
  const numbers = new Int32Array(classCount);
  const all = new Uint8Array(nodeCount).fill(1);
  const parts: Derived[] = [];
  for (let leader = 0; leader < classCount; leader++) {
    if (first[leader] === first[leader + 1]) continue;
    const own = members.subarray(first[leader], first[leader + 1]);
    const roots = own.filter((current) => isRoot[current]);
    const { graph, origins } = subgraph(varied(network, network.costs, roots), own, all, numbers);
    yield;
    parts.push({ network: toNetwork(graph), origins });
  }
  return parts.sort((a, b) => a.network.nodeCount - b.network.nodeCount);
}
