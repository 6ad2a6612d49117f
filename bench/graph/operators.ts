// A user's operators beside built-in ones, and beside the same product in C++.
import { type Graph, multiply, type Semiring } from 'eggwright/graph';
import { peakMemory } from '../memory.js';
import type { Row } from '../suite.js';
import { awaited, inTurn, sideOf } from '../turns.js';
import type { Baseline } from './baseline.js';
import { largestDifference, OURS } from './sides.js';

/** Min-plus in other words than the built-in one, so it is read and compiled apart. */
const TROPICAL: Semiring = {
  add(best, other) {
    if (other < best) return other;
    return best;
  },
  multiply: (length, distance) => distance + length,
  zero: Infinity,
};

export async function operators(name: string, graph: Graph, baseline: Baseline): Promise<Row[]> {
  const x = Float64Array.from({ length: graph.vertices }, (_, vertex) => Math.sin(vertex));
  const product = async (semiring: Semiring | 'min-plus'): Promise<Float64Array> =>
    (await multiply(graph, x, semiring, OURS)).values;
  const { result: y, peakMiB } = await peakMemory(() => product(TROPICAL));
  const placings = baseline.placings(graph.toMatrix());
  const results = [await product('min-plus'), ...placings.map(([, it]) => baseline.minPlus(it, x))];
  const [ours, ...theirs] = await inTurn([
    awaited(() => product(TROPICAL)),
    awaited(() => product('min-plus')),
    ...placings.map(([, it]) => sideOf(() => baseline.minPlus(it, x))),
  ]);
  return ['built-in', ...placings.map(([peer]) => peer)].map((peer, at) => ({
    name: `JavaScript min-plus, ${name}`,
    peer,
    speedup: theirs[at].seconds / ours.seconds,
    maxError: largestDifference(y, results[at]),
    seconds: ours.seconds,
    peerSeconds: theirs[at].seconds,
    peakMiB,
  }));
}
