// Breadth-first search beside the C++ baseline and GraphBLAS. Every side gives parents and levels.
import { EggwrightError } from 'eggwright';
import {
  breadthFirstSearch,
  type EdgeList,
  Graph,
  runVertexProgram,
  type VertexProgram,
} from 'eggwright/graph';
import { peakMemory } from '../memory.js';
import { startPython } from '../peer-process.js';
import type { Row } from '../suite.js';
import { awaited, inTurn, once, selfTimed, type Side, sideOf } from '../turns.js';
import type { Baseline } from './baseline.js';
import { largestDifference, OURS, rootsOf, sendMatrix } from './sides.js';
import { faultInSearch, type Tree } from './validate.js';

const ROOTS = 4;

/** A search in a user's own words, with a filter on its edges that all of them pass. */
const VISIT: VertexProgram<'parent' | 'level', 'closed'> = {
  listens: (vertex) => vertex.parent === -1,
  send: (source, _target, _weight, { closed }) => (source.id !== closed ? source.id : undefined),
  combine: (_, either) => either,
  receive(vertex, parent, { step }) {
    vertex.level = step + 1;
    vertex.parent = parent;
    return true;
  },
};

async function visit(graph: Graph, root: number): Promise<Tree> {
  const [parent, level] = [0, 1].map(() => new Int32Array(graph.vertices).fill(-1));
  [parent[root], level[root]] = [root, 0];
  const settings = { state: { parent, level }, active: [root], parameters: { closed: -1 } };
  await runVertexProgram(graph, VISIT, { ...OURS, ...settings });
  return { parents: parent, levels: level };
}

const SEARCHES = {
  search: (graph: Graph, root: number): Promise<Tree> => breadthFirstSearch(graph, root, OURS),
  'JavaScript search': visit,
};

/**
 * @param isShallow With thousands of steps, GraphBLAS would time the calls from Python, and is left out. Such
 *   a graph is also built on this thread, since a second OpenMP team would make the baseline's threads sleep.
 */
export async function searches(
  name: string,
  make: () => EdgeList | Promise<EdgeList>,
  baseline: Baseline,
  isShallow = true,
): Promise<Row[]> {
  const { result, peakMiB } = await peakMemory(async () => {
    const { result: built, seconds: buildSeconds } = await once(async () => {
      const edges = await make();
      const graph = Graph.fromEdges({ ...edges, weights: undefined });
      if (!isShallow) graph.neighbors(0);
      return { edges, graph: await graph.build(OURS) };
    });
    const { edges, graph } = built;
    const roots = rootsOf(graph, ROOTS);
    return {
      edges,
      graph,
      buildSeconds,
      roots,
      tree: await breadthFirstSearch(graph, roots[0], OURS),
    };
  });
  const { edges, graph, buildSeconds, roots, tree } = result;
  const fault = faultInSearch(edges, roots[0], tree);
  if (fault) throw new EggwrightError(`the search of ${name} is not valid: ${fault}`);

  const matrix = graph.toMatrix();
  const errors: number[] = [];
  for (const root of roots)
    for (const search of Object.values(SEARCHES))
      errors.push(
        largestDifference((await search(graph, root)).levels, baseline.search(matrix, root).levels),
      );
  const peers: { peer: string; side: Side; maxError: number; peerPeakMiB?: number }[] = baseline
    .placings(matrix)
    .map(([peer, placed]) => ({
      peer,
      side: sideOf(() => roots.forEach((root) => baseline.search(placed, root))),
      maxError: Math.max(...errors),
    }));
  const python = isShallow ? startPython('bench/graph/run_graphblas.py', 'graphblas') : undefined;
  try {
    if (python) {
      await sendMatrix(python, matrix);
      const memory = await peakMemory(() => python.ask('levels', roots[0]), python.pid);
      const maxError = largestDifference(tree.levels, python.receive('levels', Int32Array));
      peers.push({
        peer: 'graphblas',
        side: selfTimed((calls) => python.ask('time', roots, calls)),
        maxError,
        peerPeakMiB: memory.peakMiB,
      });
    }
    const ours = Object.values(SEARCHES).map((search) =>
      awaited(async () => {
        for (const root of roots) await search(graph, root);
      }),
    );
    const times = (await inTurn([...ours, ...peers.map(({ side }) => side)])).map(
      ({ seconds }) => seconds / ROOTS,
    );
    return Object.keys(SEARCHES).flatMap((work, way) =>
      peers.map(({ peer, maxError, peerPeakMiB }, at) => ({
        name: `${work}, ${name}`,
        peer,
        speedup: times[ours.length + at] / times[way],
        maxError,
        seconds: times[way],
        peerSeconds: times[ours.length + at],
        peakMiB,
        peerPeakMiB,
        buildSeconds,
      })),
    );
  } finally {
    await python?.dispose();
  }
}
