// Strongly connected components of the class graph, by Tarjan's algorithm on an explicit stack.

import type { PricedGraph } from './graph.js';
import type { Rows } from './network.js';

/** The components that the roots reach, as rows of classes, children before parents. */
export interface Components extends Rows {
  readonly count: number;
  /** The component of each class, or -1 where the roots do not reach. */
  readonly componentOf: Int32Array;
}

export function findComponents({
  firstNode,
  firstChild,
  children,
  roots,
}: PricedGraph): Components {
  const classCount = firstNode.length - 1;
  const componentOf = new Int32Array(classCount).fill(-1);
  const first = new Int32Array(classCount + 1);
  const members = new Int32Array(classCount);
  const discovery = new Int32Array(classCount);
  const low = new Int32Array(classCount);
  const cursor = new Int32Array(classCount);
  const path = new Int32Array(classCount);
  const open = new Int32Array(classCount);
  let [time, count, placed, openCount] = [0, 0, 0, 0];

  for (const root of roots) {
    let depth = discovery[root] === 0 ? 0 : -1;
    path[0] = root;
    while (depth >= 0) {
      const current = path[depth];
      if (discovery[current] === 0) {
        discovery[current] = low[current] = ++time;
        cursor[current] = firstChild[firstNode[current]];
        open[openCount++] = current;
      }
      if (cursor[current] < firstChild[firstNode[current + 1]]) {
        const child = children[cursor[current]++];
        if (discovery[child] === 0) path[++depth] = child;
        else if (componentOf[child] < 0) low[current] = Math.min(low[current], discovery[child]);
        continue;
      }
      if (low[current] === discovery[current]) {
        while (componentOf[current] < 0) {
          const member = open[--openCount];
          componentOf[member] = count;
          members[placed++] = member;
        }
        first[++count] = placed;
      }
      if (--depth >= 0) low[path[depth]] = Math.min(low[path[depth]], low[current]);
    }
  }
  return {
    count,
    componentOf,
    first: first.subarray(0, count + 1),
    members: members.subarray(0, placed),
  };
}
