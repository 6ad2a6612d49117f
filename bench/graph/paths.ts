// Shortest paths and the building of a graph, beside SciPy. Both sides start from one list of edges.
import { type EdgeList, Graph, shortestPaths } from 'eggwright/graph';
import { peakMemory } from '../memory.js';
import { startPython } from '../peer-process.js';
import { largestError, type Row } from '../suite.js';
import { awaited, inTurn, selfTimed } from '../turns.js';
import { OURS } from './sides.js';

/** SciPy adds up repeated edges. */
const AS_SCIPY = { duplicates: 'sum' } as const;

/** Weights from fractions that are evenly spread: Pareto's with no mean, and even over twelve decades. */
export const TAILS = { Pareto: (u: number) => u ** -3, 'log-uniform': (u: number) => 1e12 ** u };

export function reweighted(edges: EdgeList, weightOf: (fraction: number) => number): EdgeList {
  let state = 1;
  const weights = Float64Array.from({ length: edges.sources.length }, () => {
    state = (Math.imul(state, 22695477) + 1) | 0;
    return weightOf((1 + (state >>> 8)) / 2 ** 24);
  });
  return { ...edges, weights };
}

/** @param withShortcuts Adds a dear edge from the first vertex to each, which makes delta-stepping quadratic. */
export function path(vertices: number, withShortcuts = false): EdgeList {
  const [steps, length] = [vertices - 1, (withShortcuts ? 2 : 1) * (vertices - 1)];
  return {
    vertices,
    sources: Int32Array.from({ length }, (_, at) => (at < steps ? at : 0)),
    targets: Int32Array.from({ length }, (_, at) => 1 + (at % steps)),
    weights: Float64Array.from({ length }, (_, at) => (at < steps ? 1 : 2 * (1 + at - steps))),
  };
}

export async function paths(name: string, given: EdgeList, rounds: number): Promise<Row[]> {
  const python = startPython('bench/graph/run_scipy.py', 'scipy');
  if (!python) return [];
  try {
    // With each edge from its lower end, SciPy's sum takes in the same repeats as ours.
    const [sources, targets] = [Math.min, Math.max].map((end) =>
      Int32Array.from(given.sources, (source, edge) => end(source, given.targets[edge])),
    );
    const edges = { ...given, sources, targets, weights: Float64Array.from(given.weights ?? []) };
    const [root] = sources;
    const fresh = (): Graph => Graph.fromEdges(edges, AS_SCIPY);
    const graph = fresh();
    const { result, peakMiB } = await peakMemory(() => shortestPaths(graph, root, OURS));
    for (const list of ['sources', 'targets', 'weights'] as const) python.send(list, edges[list]);
    await python.ask('load', edges.vertices);
    const memory = await peakMemory(() => python.ask('distances', root), python.pid);
    const finite = (distances: Float64Array): Float64Array =>
      distances.map((distance) => (distance < Infinity ? distance : -1));
    const expected = finite(python.receive('distances', Float64Array));
    const maxError = largestError(finite(result.distances), expected);

    const rows: Row[] = [];
    for (const [work, ours, ways] of [
      ['paths', () => shortestPaths(graph, root, OURS), ['search']],
      ['build', () => fresh().build(OURS), ['mirrored']],
      ['both', () => shortestPaths(fresh(), root, OURS), ['mirror_and_search', 'search_half']],
    ] as const) {
      const peers = ways.map((way) => selfTimed((calls) => python.ask('time', way, root, calls)));
      const [{ seconds }, ...theirs] = await inTurn([awaited(ours), ...peers], { rounds });
      const peerSeconds = Math.min(...theirs.map((it) => it.seconds));
      const row = { name: `${work}, ${name}`, peer: 'scipy', speedup: peerSeconds / seconds };
      const peaks = work === 'both' && { peakMiB, peerPeakMiB: memory.peakMiB };
      rows.push({ ...row, maxError, seconds, peerSeconds, ...peaks });
    }
    return rows;
  } finally {
    await python.dispose();
  }
}
