// Breadth-first search, as a vertex program. That it may pull, stop at the first parent and do without
// an inbox is proved from these four functions.
import { checkSources } from '../checks.js';
import { type AnyGraph, checkAnyGraph } from '../distributed/graph.js';
import { type GraphOptions, type GraphRun, resultOf } from '../job.js';
import { runVertexProgram, type VertexProgram } from '../vertex-program.js';

export interface SearchTree extends GraphRun {
  /** A source is its own parent. A vertex that was not reached has -1 in both. */
  readonly parents: Int32Array;
  readonly levels: Int32Array;
}

const SEARCH: VertexProgram<'parent' | 'level'> = {
  listens: (vertex) => vertex.parent < 0,
  send: (source) => source.id,
  combine: (any) => any,
  receive(vertex, parent, { step }) {
    vertex.parent = parent;
    vertex.level = step + 1;
    return true;
  },
};

export async function breadthFirstSearch(
  graph: AnyGraph,
  sources: number | ArrayLike<number>,
  options: GraphOptions = {},
): Promise<SearchTree> {
  checkAnyGraph(graph);
  const { vertices } = graph;
  const active = checkSources(sources, vertices);
  const [parents, levels] = [0, 1].map(() => new Int32Array(vertices).fill(-1));
  for (const source of active) [parents[source], levels[source]] = [source, 0];
  const state = { parent: parents, level: levels };
  const outcome = await runVertexProgram(graph, SEARCH, {
    ...options,
    state,
    active,
    stepLimit: Infinity,
  });
  return resultOf({ parents, levels }, outcome);
}
