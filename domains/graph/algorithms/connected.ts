// Connected components, after Borůvka. In a step each vertex takes the least label that it hears of, and
// then all that had its old label follow. So the steps grow with the logarithm of the size, not the diameter.
import { type AnyGraph, checkAnyGraph } from '../distributed/graph.js';
import { type GraphOptions, type GraphRun, joined, resultOf } from '../job.js';
import { run } from '../run.js';
import { jobOf, type VertexProgram } from '../vertex-program.js';

export interface Components extends GraphRun {
  /** For each vertex, the least vertex of its component. */
  readonly labels: Int32Array;
  readonly count: number;
}

const LEAST_LABEL: VertexProgram<'label'> = {
  send: (source, target) => (source.label < target.label ? source.label : undefined),
  combine: (a, b) => Math.min(a, b),
  receive(vertex, least) {
    vertex.label = least;
  },
};

/** Joins the sets that a step has linked, and gives the vertices whose label is no longer as `before`. */
function join(before: Int32Array, labels: Int32Array): Int32Array {
  const parents = before.slice();
  const rootOf = (vertex: number): number => {
    while (parents[vertex] !== vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  for (let vertex = 0; vertex < labels.length; vertex++) {
    if (labels[vertex] === before[vertex]) continue;
    const one = rootOf(vertex);
    const other = rootOf(labels[vertex]);
    parents[Math.max(one, other)] = Math.min(one, other);
  }
  // No parent is above its child, so the parents that have been read make room for the list.
  let changed = 0;
  for (let vertex = 0; vertex < labels.length; vertex++) {
    labels[vertex] = parents[vertex] === vertex ? vertex : labels[parents[vertex]];
    if (labels[vertex] !== before[vertex]) parents[changed++] = vertex;
  }
  return parents.subarray(0, changed);
}

/** Directions are ignored, so those of a directed graph are its weak components. */
export async function connectedComponents(
  graph: AnyGraph,
  options: GraphOptions = {},
): Promise<Components> {
  checkAnyGraph(graph);
  const labels = new Int32Array(graph.vertices).map((_, vertex) => vertex);
  const order = jobOf(graph, LEAST_LABEL, { state: { label: labels }, stepLimit: 1 });
  const runs: GraphRun[] = [];
  for (let active: Int32Array | undefined; active?.length !== 0;) {
    const before = labels.slice();
    for (const isReversed of graph.directed ? [false, true] : [false])
      runs.push(await run({ ...order, active, isReversed }, options));
    active = join(before, labels);
  }
  const count = labels.reduce((sum, label, vertex) => sum + Number(label === vertex), 0);
  return resultOf({ labels, count }, joined(runs));
}
