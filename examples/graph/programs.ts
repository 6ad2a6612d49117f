// Two algorithms in their simplest forms, each as a vertex program.
import { type Graph, type GraphOptions, runVertexProgram } from 'eggwright/graph';

/** Thirty steps of the power method. The rank of a page with no links is not passed on. */
export async function pageRank(graph: Graph, options?: GraphOptions): Promise<Float64Array> {
  const rank = new Float64Array(graph.vertices).fill(1 / graph.vertices);
  await runVertexProgram(
    graph,
    {
      send: (source) => source.rank / source.outDegree,
      combine: (a, b) => a + b,
      otherwise: 0,
      receive(vertex, sum, { damping, pages }) {
        vertex.rank = (1 - damping) / pages + damping * sum;
        return true;
      },
    },
    {
      ...options,
      state: { rank },
      parameters: { damping: 0.85, pages: graph.vertices },
      stepLimit: 30,
    },
  );
  return rank;
}

/** For each vertex of an undirected graph, the least vertex of its component. */
export async function components(graph: Graph, options?: GraphOptions): Promise<Int32Array> {
  const label = Int32Array.from({ length: graph.vertices }, (_, vertex) => vertex);
  await runVertexProgram(
    graph,
    {
      send: (source, target) => (source.label < target.label ? source.label : undefined),
      combine: (a, b) => Math.min(a, b),
      receive(vertex, least) {
        vertex.label = least;
        return true;
      },
    },
    { ...options, state: { label } },
  );
  return label;
}
