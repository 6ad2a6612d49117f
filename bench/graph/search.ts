// Breadth-first search beside the C++ baseline and GraphBLAS. Every side gives parents and levels.
import { EggwrightError } from 'eggwright';
import { breadthFirstSearch, type EdgeList, Graph } from 'eggwright/graph';
import { peakMemory } from '../memory.js';
import { startPython } from '../peer-process.js';
import type { Row } from '../suite.js';
import { awaited, inTurn, once, selfTimed, type Side, sideOf } from '../turns.js';
import type { Baseline } from './baseline.js';
import { largestDifference, OURS, rootsOf, sendMatrix } from './sides.js';
import { faultInSearch } from './validate.js';

const ROOTS = 4;

/** @param withGraphblas It is left out where thousands of steps would time the calls from Python. */
export async function searches(
  name: string,
  make: () => EdgeList,
  baseline: Baseline,
  withGraphblas = true,
): Promise<Row[]> {
  const { result, peakMiB } = await peakMemory(async () => {
    const { result: built, seconds: buildSeconds } = await once(() => {
      const edges = make();
      return { edges, graph: Graph.fromEdges({ ...edges, weights: undefined }) };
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
    errors.push(
      largestDifference(
        (await breadthFirstSearch(graph, root, OURS)).levels,
        baseline.search(matrix, root).levels,
      ),
    );
  const peers: { peer: string; side: Side; maxError: number; peerPeakMiB?: number }[] = [
    {
      peer: 'c++',
      side: sideOf(() => roots.forEach((root) => baseline.search(matrix, root))),
      maxError: Math.max(...errors),
    },
  ];
  const python = withGraphblas
    ? startPython('bench/graph/run_graphblas.py', 'graphblas')
    : undefined;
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
    const all = awaited(async () => {
      for (const root of roots) await breadthFirstSearch(graph, root, OURS);
    });
    const [ours, ...theirs] = (await inTurn([all, ...peers.map(({ side }) => side)])).map(
      ({ seconds }) => seconds / ROOTS,
    );
    return peers.map(({ peer, maxError, peerPeakMiB }, at) => ({
      name: `search, ${name}`,
      peer,
      speedup: theirs[at] / ours,
      maxError,
      seconds: ours,
      peerSeconds: theirs[at],
      peakMiB,
      peerPeakMiB,
      buildSeconds,
    }));
  } finally {
    await python?.dispose();
  }
}
