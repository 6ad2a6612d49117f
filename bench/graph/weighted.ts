// Work on weighted graphs: a user's operators beside built-in ones, and shortest paths beside SciPy.
import { type Graph, multiply, type Semiring, shortestPaths } from 'eggwright/graph';
import { peakMemory } from '../memory.js';
import { startPython } from '../peer-process.js';
import type { Row } from '../suite.js';
import { awaited, inTurn, selfTimed, sideOf } from '../turns.js';
import type { Baseline } from './baseline.js';
import { largestDifference, OURS, rootsOf, sendMatrix } from './sides.js';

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
  const matrix = graph.toMatrix();
  const results = [await product('min-plus'), baseline.minPlus(matrix, x)];
  const [ours, ...theirs] = await inTurn([
    awaited(() => product(TROPICAL)),
    awaited(() => product('min-plus')),
    sideOf(() => baseline.minPlus(matrix, x)),
  ]);
  return ['built-in', 'c++'].map((peer, at) => ({
    name: `JavaScript min-plus, ${name}`,
    peer,
    speedup: theirs[at].seconds / ours.seconds,
    maxError: largestDifference(y, results[at]),
    seconds: ours.seconds,
    peerSeconds: theirs[at].seconds,
    peakMiB,
  }));
}

export async function paths(name: string, graph: Graph): Promise<Row[]> {
  const python = startPython('bench/graph/run_scipy.py', 'scipy');
  if (!python) return [];
  try {
    const [root] = rootsOf(graph, 1);
    const { result, peakMiB } = await peakMemory(() => shortestPaths(graph, root, OURS));
    await sendMatrix(python, graph.toMatrix());
    const { peakMiB: peerPeakMiB } = await peakMemory(
      () => python.ask('distances', root),
      python.pid,
    );
    const [ours, theirs] = await inTurn([
      awaited(() => shortestPaths(graph, root, OURS)),
      selfTimed((calls) => python.ask('time', root, calls)),
    ]);
    return [
      {
        name: `shortest paths, ${name}`,
        peer: 'scipy',
        speedup: theirs.seconds / ours.seconds,
        maxError: largestDifference(result.distances, python.receive('distances', Float64Array)),
        seconds: ours.seconds,
        peerSeconds: theirs.seconds,
        peakMiB,
        peerPeakMiB,
      },
    ];
  } finally {
    await python.dispose();
  }
}
