// What the parts of the suite share.
import type { SparseMatrix } from 'eggwright/emit';
import type { EdgeList, Graph } from 'eggwright/graph';
import type { PythonPeer } from '../peer-process.js';

export const OURS = { target: 'openmp' } as const;

export function largestDifference(ours: ArrayLike<number>, theirs: ArrayLike<number>): number {
  let largest = ours.length === theirs.length ? 0 : Infinity;
  for (let at = 0; at < ours.length; at++)
    if (ours[at] !== theirs[at]) largest = Math.max(largest, Math.abs(ours[at] - theirs[at]));
  return largest;
}

export function sendMatrix(
  peer: PythonPeer,
  { rowStarts, columnIndices, values }: SparseMatrix,
): Promise<string> {
  peer.send('starts', rowStarts);
  peer.send('neighbors', columnIndices);
  if (values) peer.send('weights', values);
  return peer.ask('load');
}

/** As Graph500 has them: any vertices with an edge to another. Their numbers are random already. */
export function rootsOf(graph: Graph, count: number): number[] {
  const roots: number[] = [];
  for (let vertex = 0; roots.length < count; vertex++)
    if (graph.neighbors(vertex).some((other) => other !== vertex)) roots.push(vertex);
  return roots;
}

/** Like a road network, it has a large diameter and low degrees. Weights are from 1 to 100. */
export function grid(side: number): EdgeList {
  const count = 2 * side * (side - 1);
  const [sources, targets, weights] = [
    new Int32Array(count),
    new Int32Array(count),
    new Float64Array(count),
  ];
  for (let edge = 0, state = 1; edge < count; edge++) {
    const [line, at] = [Math.floor(edge / 2 / (side - 1)), (edge >> 1) % (side - 1)];
    sources[edge] = edge % 2 === 0 ? line * side + at : at * side + line;
    targets[edge] = sources[edge] + (edge % 2 === 0 ? 1 : side);
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    weights[edge] = 1 + (99 * (state >>> 8)) / 2 ** 24;
  }
  return { vertices: side * side, sources, targets, weights };
}
