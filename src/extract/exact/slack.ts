// The outside pass: how much dearer than the cheapest term is the cheapest one through each node.

import { Heap } from '../heap.js';
import type { TreeSolver } from '../tree.js';

/**
 * Fills `slacks` for costs that `solver` has just solved. A node's reduced cost is what its best
 * term costs beyond its class's, and slack is the shortest distance from a root in reduced costs.
 */
export function measureSlack(solver: TreeSolver, costs: Float64Array, slacks: Float64Array): void {
  const { classCount, firstNode, firstChild, children, roots } = solver.network;
  const { count, first, members, componentOf } = solver.components;
  const { inside } = solver;
  const distances = new Float64Array(classCount).fill(Infinity);
  const heap = new Heap();
  slacks.fill(Infinity);
  for (const root of roots) distances[root] = 0;
  for (let component = count - 1; component >= 0; component--) {
    for (let index = first[component]; index < first[component + 1]; index++) {
      const member = members[index];
      if (distances[member] < Infinity) heap.push(member, distances[member]);
    }
    while (heap.size > 0) {
      const distance = heap.leastKey;
      const current = heap.pop();
      if (distance > distances[current] || inside[current] === Infinity) continue;
      for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
        const end = firstChild[node + 1];
        let total = costs[node];
        for (let slot = firstChild[node]; slot < end; slot++) total += inside[children[slot]];
        const slack = distance + Math.max(0, total - inside[current]);
        slacks[node] = slack;
        for (let slot = firstChild[node]; slot < end; slot++) {
          const child = children[slot];
          if (!(slack < distances[child])) continue;
          distances[child] = slack;
          if (componentOf[child] === component) heap.push(child, slack);
        }
      }
    }
  }
}
