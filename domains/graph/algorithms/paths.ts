// Shortest paths, as a vertex program: delta-stepping if no weight is negative, and else Bellman-Ford,
// with a look for a negative cycle each time that the number of steps has doubled.
import { InputError } from '../../../src/errors.js';
import type { Adjacency } from '../adjacency.js';
import { checkSources } from '../checks.js';
import { type Graph, sidesOf } from '../graph.js';
import type { GraphOptions, GraphRun } from '../job.js';
import { runVertexProgram, type VertexProgram } from '../vertex-program.js';

export interface PathOptions extends GraphOptions {
  /** Also gives `parents`, at the cost of one search. */
  readonly parents?: boolean;
}

export interface ShortestPaths extends GraphRun {
  /** From the nearest source, or `Infinity`. */
  readonly distances: Float64Array;
  /** The vertex before each on a shortest path. A source has itself, and a vertex with no path has -1. */
  readonly parents?: Int32Array;
}

export class NegativeCycleError extends InputError {
  override name = 'NegativeCycleError';

  /** @param cycle Its vertices in order. It is empty if the cycle is known only to exist. */
  constructor(readonly cycle: readonly number[]) {
    const shown = cycle.length > 12 ? [...cycle.slice(0, 12), '...'] : cycle;
    const path = cycle.length > 0 ? `: ${[...shown, cycle[0]].join(' -> ')}` : '';
    super(`there are no shortest paths, since a source reaches a cycle of negative weight${path}`);
  }
}

const RELAX: VertexProgram<'distance'> = {
  send(source, target, weight) {
    const distance = source.distance + weight;
    return distance < target.distance ? distance : undefined;
  },
  combine: (a, b) => (a < b ? a : b),
  receive(vertex, distance) {
    vertex.distance = distance;
    return true;
  },
};

const NEAREST_FIRST: VertexProgram<'distance'> = {
  ...RELAX,
  priority: (vertex) => vertex.distance,
};

/** A search along the edges that lie on shortest paths. It gives a tree even among cycles of weight 0. */
const TRACE_BACK: VertexProgram<'distance' | 'parent'> = {
  listens: (vertex) => vertex.parent < 0,
  send: (source, target, weight) =>
    source.distance + weight === target.distance && target.distance < Infinity
      ? source.id
      : undefined,
  combine: (any) => any,
  receive(vertex, parent) {
    vertex.parent = parent;
    return true;
  },
};

/** A window should hold about one light edge of a typical end of an edge. */
const WINDOW_SCALE = 4;
const FIRST_LOOK = 32;

interface Weights {
  readonly isNegative: boolean;
  readonly window: number;
}

const surveys = new WeakMap<Adjacency, Weights>();

function survey({ starts, neighbors, weights }: Adjacency): Weights {
  if (!weights) return { isNegative: false, window: 1 };
  let [least, mean, degree] = [0, 0, 0];
  for (let at = 0; at < weights.length; at++) {
    least = Math.min(least, weights[at]);
    mean += Math.abs(weights[at]) / weights.length;
  }
  for (let vertex = 0; vertex + 1 < starts.length; vertex++)
    degree += (starts[vertex + 1] - starts[vertex]) ** 2;
  return {
    isNegative: least < 0,
    window: degree > 0 ? (WINDOW_SCALE * mean) / (degree / neighbors.length) : 0,
  };
}

/** Follows each vertex's best edge backwards. While distances fall for ever, those edges close a cycle. */
function findNegativeCycle(
  { starts, neighbors, weights }: Adjacency,
  distances: Float64Array,
): number[] | undefined {
  if (!weights) return undefined;
  const bestEdge = (vertex: number): number => {
    let [best, least] = [-1, distances[vertex]];
    for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      const distance = distances[neighbors[edge]] + weights[edge];
      const isIdle = distance === Infinity || (neighbors[edge] === vertex && weights[edge] >= 0);
      if (!isIdle && (best < 0 ? distance <= least : distance < least))
        [best, least] = [edge, distance];
    }
    return best;
  };
  const walks = new Int32Array(distances.length).fill(-1);
  for (let start = 0; start < distances.length; start++) {
    const edges: number[] = [];
    let vertex = start;
    while (vertex >= 0 && walks[vertex] < 0) {
      walks[vertex] = start;
      edges.push(bestEdge(vertex));
      vertex = neighbors[edges[edges.length - 1]] ?? -1;
    }
    if (vertex < 0 || walks[vertex] !== start) continue;
    const cycle = edges.slice(
      vertex === start ? 0 : edges.findIndex((edge) => neighbors[edge] === vertex) + 1,
    );
    if (cycle.reduce((sum, edge) => sum + weights[edge], 0) < 0)
      return cycle.map((edge) => neighbors[edge]).reverse();
  }
  return undefined;
}

/** Throws a `NegativeCycleError` if a source reaches one. An undirected edge of negative weight is one. */
export async function shortestPaths(
  graph: Graph,
  sources: number | ArrayLike<number>,
  options: PathOptions = {},
): Promise<ShortestPaths> {
  const { out, into } = sidesOf(graph);
  const { vertices } = graph;
  const roots = checkSources(sources, vertices);
  const { isNegative, window } = surveys.get(out) ?? survey(out);
  surveys.set(out, { isNegative, window });
  const distances = new Float64Array(vertices).fill(Infinity);
  for (const source of roots) distances[source] = 0;

  const relax = (active: Int32Array, stepLimit: number): ReturnType<typeof runVertexProgram> =>
    runVertexProgram(graph, isNegative ? RELAX : NEAREST_FIRST, {
      ...options,
      state: { distance: distances },
      active,
      stepLimit,
      window,
    });
  let last = await relax(roots, isNegative ? FIRST_LOOK : Infinity);
  let { variants } = last;
  const graphs = [...(last.inspection?.graphs ?? [])];
  for (let steps = last.steps; last.active.length > 0; steps += last.steps) {
    const cycle = findNegativeCycle(into, distances);
    if (cycle || steps > vertices) throw new NegativeCycleError(cycle ?? []);
    last = await relax(last.active, Math.min(steps, vertices + 1 - steps));
    variants = variants.concat(last.variants);
    graphs.push(...(last.inspection?.graphs ?? []));
  }
  const result = {
    distances,
    target: last.target,
    variants,
    ...(graphs.length > 0 && { inspection: { graphs } }),
  };
  if (!options.parents) return result;

  // With negative weights, one source may be nearer to another than to itself.
  const active = roots.filter((source) => distances[source] === 0);
  const parents = new Int32Array(vertices).fill(-1);
  for (const source of active) parents[source] = source;
  await runVertexProgram(graph, TRACE_BACK, {
    ...options,
    inspect: false,
    state: { distance: distances, parent: parents },
    active,
    stepLimit: Infinity,
  });
  return { ...result, parents };
}
