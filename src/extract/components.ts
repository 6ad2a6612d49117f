// Strongly connected components of the class graph, by Tarjan's algorithm on an explicit stack.

import type { PricedGraph } from './graph.js';
import type { Rows } from './network.js';

/** The components that the roots reach, as rows of classes, children before parents. */
export interface Components extends Rows {
  readonly count: number;
  /** The component of each class, or -1 where the roots do not reach. */
  readonly componentOf: Int32Array;
}

// A walk through a large graph waits for memory at each step, so all that it needs of a class lies
// in one record: when it was found, the slots of its children, and the first of those children.
const FOUND = 0;
const START = 1;
const END = 2;
const ELDEST = 3;
const RECORD = 4;
/** The time of discovery of a class whose component is complete. It lowers no link. */
const PLACED = 2 ** 31 - 1;

export function findComponents({
  firstNode,
  firstChild,
  children,
  roots,
}: PricedGraph): Components {
  const classCount = firstNode.length - 1;
  const records = new Int32Array(RECORD * classCount);
  for (let current = 0; current < classCount; current++) {
    const start = firstChild[firstNode[current]];
    records[RECORD * current + START] = start;
    records[RECORD * current + END] = firstChild[firstNode[current + 1]];
    if (start < children.length) records[RECORD * current + ELDEST] = children[start];
  }
  const componentOf = new Int32Array(classCount).fill(-1);
  const first = new Int32Array(classCount + 1);
  const members = new Int32Array(classCount);
  const open = new Int32Array(classCount);
  // For each depth of the path: its class, the next slot to follow, and the lowest link so far.
  const path = new Int32Array(classCount);
  const cursors = new Int32Array(classCount);
  const lows = new Int32Array(classCount);
  let [time, count, placed, openCount] = [0, 0, 0, 0];

  for (const root of roots) {
    let depth = records[RECORD * root + FOUND] === 0 ? 0 : -1;
    path[0] = root;
    while (depth >= 0) {
      const current = path[depth];
      const record = RECORD * current;
      if (records[record + FOUND] === 0) {
        records[record + FOUND] = lows[depth] = ++time;
        cursors[depth] = records[record + START];
        open[openCount++] = current;
      }
      if (cursors[depth] < records[record + END]) {
        const slot = cursors[depth]++;
        const child = slot === records[record + START] ? records[record + ELDEST] : children[slot];
        const found = records[RECORD * child + FOUND];
        if (found === 0) path[++depth] = child;
        else if (found < lows[depth]) lows[depth] = found;
        continue;
      }
      if (lows[depth] === records[record + FOUND]) {
        for (let member = -1; member !== current;) {
          member = open[--openCount];
          records[RECORD * member + FOUND] = PLACED;
          componentOf[member] = count;
          members[placed++] = member;
        }
        first[++count] = placed;
      }
      if (--depth >= 0) lows[depth] = Math.min(lows[depth], lows[depth + 1]);
    }
  }
  return {
    count,
    componentOf,
    first: first.subarray(0, count + 1),
    members: members.subarray(0, placed),
  };
}
