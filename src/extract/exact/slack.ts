// The outside pass: how much dearer than the cheapest term is the cheapest one through each node.

import { Heap } from '../heap.js';
import type { TreeSolver } from '../tree.js';

/**
 * Fills `slacks` for costs that `solver` has just solved. A node's reduced cost is what its best
 * term costs beyond its class's, and slack is the shortest distance from a root in reduced costs.
 */
export function measureSlack(solver: TreeSolver, costs: Float64Array, slacks: Float64Array): void {
  const { classCount, roots } = solver.network;
  const { count, first, members } = solver.components;
  const distances = new Float64Array(classCount).fill(Infinity);
  const heap = new Heap();
  slacks.fill(Infinity);
  roots.forEach((root) => (distances[root] = 0));
  for (let component = count - 1; component >= 0; component--) {
    for (let index = first[component]; index < first[component + 1]; index++) {
      const member = members[index];
      if (distances[member] < Infinity) heap.push(member, distances[member]);
    }
    while (heap.size > 0) descend(solver, costs, slacks, distances, heap);
  }
}

/** Goes on from the nearest class. */
function descend(
  { network, components: { componentOf }, inside }: TreeSolver,
  costs: Float64Array,
  slacks: Float64Array,
  distances: Float64Array,
  heap: Heap,
): void {
  const { firstNode, firstChild, children } = network;
  const distance = heap.leastKey;
  const current = heap.pop();
  const best = inside[current];
  if (distance > distances[current] || best === Infinity) return;
  for (let node = firstNode[current], last = firstNode[current + 1]; node < last; node++) {
    const start = firstChild[node];
    const end = firstChild[node + 1];
    let total = costs[node];
    for (let slot = start; slot < end; slot++) total += inside[children[slot]];
    const slack = total > best ? distance + (total - best) : distance;
    slacks[node] = slack;
    for (let slot = start; slot < end; slot++) {
      const child = children[slot];
      if (!(slack < distances[child])) continue;
      distances[child] = slack;
      if (componentOf[child] === componentOf[current]) heap.push(child, slack);
    }
  }
}
