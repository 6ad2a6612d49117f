// Quickhull: the corners of the convex hull of points in the plane, anticlockwise from the leftmost.
//
// Only the data says how large each block is, and how deep the recursion goes. An edge from a to b keeps
// the points that lie beyond it, which may be none. The farthest is a corner, and makes two new edges.
import type { DenseArray } from 'eggwright/emit';
import { type Block, defineTasks, passes, reads, writes } from 'eggwright/tasks';
import { noise } from './noise.js';

/** A block of 2 by 2 holds the ends of an edge. The result is positive to the right of it. */
const beyond = (edge: Block<2>, x: number, y: number): number =>
  (edge[1][1] - edge[0][1]) * (x - edge[0][0]) - (edge[1][0] - edge[0][0]) * (y - edge[0][1]);

function copyRow(from: Block<2>, i: number, to: Block<2>, j: number): void {
  to[j][0] = from[i][0];
  to[j][1] = from[i][1];
}

/** By x, and then by y. */
const precedes = (points: Block<2>, i: number, j: number): boolean =>
  points[i][0] < points[j][0] || (points[i][0] === points[j][0] && points[i][1] < points[j][1]);

export const hull = defineTasks({
  name: 'hull',
  constants: { beyond, copyRow, precedes },
  ranges: { n: {} },
  arrays: {
    points: { axes: ['n', 2], role: 'input' },
    // The rows after the last corner stay zeros.
    corners: { axes: ['n', 2], role: 'output' },
    count: { axes: [1], type: 'i32', role: 'output' },
  },
  tasks: {
    // The two edges between the first and the last point, one for each side.
    span: {
      takes: { points: reads(2), lower: 'event', upper: 'event' },
      run({ points, lower, upper }, { constants: { copyRow, precedes }, block, satisfy }) {
        let [first, last] = [0, 0];
        for (let i = 1; i < points.length; i++) {
          if (precedes(points, i, first)) first = i;
          if (precedes(points, last, i)) last = i;
        }
        const there = block([2, 2]);
        const back = block([2, 2]);
        [first, last].forEach((end, side) => {
          copyRow(points, end, there, side);
          copyRow(points, end, back, 1 - side);
        });
        satisfy(lower, there);
        satisfy(upper, back);
      },
    },
    filter: {
      takes: { points: reads(2), edge: reads(2) },
      returns: true,
      run({ points, edge }, { constants: { beyond, copyRow }, block }) {
        const isKept = (i: number): boolean => beyond(edge, points[i][0], points[i][1]) > 0;
        let count = 0;
        for (let i = 0; i < points.length; i++) if (isKept(i)) count++;
        const kept = block([count, 2]);
        for (let i = 0, next = 0; i < points.length; i++)
          if (isKept(i)) copyRow(points, i, kept, next++);
        return kept;
      },
    },
    // The corners from the start of an edge up to before its end, given the points beyond it.
    chain: {
      takes: { points: reads(2), edge: reads(2) },
      returns: true,
      run({ points, edge }, { constants: { beyond, copyRow, precedes }, block, create }) {
        if (points.length === 0) {
          const corner = block([1, 2]);
          copyRow(edge, 0, corner, 0);
          return corner;
        }
        let [far, most] = [0, 0];
        for (let i = 0; i < points.length; i++) {
          const distance = beyond(edge, points[i][0], points[i][1]);
          // Of several that lie on a line, only an outer one is a corner.
          if (distance < most || (distance === most && !precedes(points, i, far))) continue;
          [far, most] = [i, distance];
        }
        const [head, tail] = [0, 1].map((side) => {
          const half = block([2, 2]);
          copyRow(edge, side, half, side);
          copyRow(points, far, half, 1 - side);
          return create.chain({ points: create.filter({ points, edge: half }), edge: half });
        });
        return create.join({ head, tail });
      },
    },
    join: {
      takes: { head: reads(2), tail: reads(2) },
      returns: true,
      run({ head, tail }, { constants: { copyRow }, block }) {
        const joined = block([head.length + tail.length, 2]);
        for (let i = 0; i < head.length; i++) copyRow(head, i, joined, i);
        for (let i = 0; i < tail.length; i++) copyRow(tail, i, joined, head.length + i);
        return joined;
      },
    },
    // It needs only the number of the corners, so it passes them on untouched.
    finish: {
      takes: { all: passes(2), lower: reads(2), count: writes(1, 'i32') },
      run({ all, lower, count }, { ranges: { n }, arrays: { corners }, create }) {
        const isPoint = lower[0][0] === lower[1][0] && lower[0][1] === lower[1][1];
        const length = isPoint ? 1 : all.length;
        count[0] = length;
        for (let t = 0; t * n.tile < length; t++)
          create.keep({ all, length, corners: corners.tile(t) });
      },
    },
    keep: {
      takes: { all: reads(2), length: 'integer', corners: writes(2) },
      run({ all, length, corners }, { constants: { copyRow } }) {
        const [first] = corners.start;
        for (let i = 0; i < Math.min(corners.length, length - first); i++)
          copyRow(all, first + i, corners, i);
      },
    },
  },
  main({ arrays: { points, count }, create, event }) {
    const lower = event();
    const upper = event();
    create.span({ points, lower, upper });
    const [head, tail] = [lower, upper].map((edge) =>
      create.chain({ points: create.filter({ points, edge }), edge }),
    );
    const all = create.join({ head, tail });
    create.finish({ all, lower, count: count.tile() });
  },
});

/** Points in a disc, of which about the cube root are corners. */
export function hullProblem(n: number): { ranges: { n: number }; inputs: { points: DenseArray } } {
  const next = noise(4);
  const data = new Float64Array(2 * n);
  for (let i = 0; i < n; i++) {
    const [radius, angle] = [Math.sqrt(Math.abs(next())), Math.PI * next()];
    data.set([radius * Math.cos(angle), radius * Math.sin(angle)], 2 * i);
  }
  return { ranges: { n }, inputs: { points: { shape: [n, 2], data } } };
}
