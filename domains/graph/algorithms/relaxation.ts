// What shortest paths have in common on one process and on several: their programs, and negative cycles.
import { InputError } from '../../../src/errors.js';
import type { Adjacency } from '../adjacency.js';
import type { GraphOptions, GraphRun, Outcome } from '../job.js';
import type { VertexProgram } from '../vertex-program.js';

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

export const NEAREST_FIRST: VertexProgram<'distance'> = {
  send(source, target, weight) {
    const distance = source.distance + weight;
    return distance < target.distance ? distance : undefined;
  },
  combine: (a, b) => (a < b ? a : b),
  receive(vertex, distance) {
    vertex.distance = distance;
    return true;
  },
  priority: (vertex) => vertex.distance,
};

/**
 * Fractional weights and all sums are rounded up, so that no way round a cycle of weight 0 lowers a
 * distance, also if the weights are 0.3, -0.1 and -0.2.
 */
export const BELLMAN_FORD: VertexProgram<'distance'> = {
  ...NEAREST_FIRST,
  send(source, target, given) {
    const weight = given === Math.floor(given) ? given : given + Math.abs(given) * Number.EPSILON;
    const sum = source.distance + weight;
    const added = sum - source.distance;
    const lost = source.distance - (sum - added) + (weight - added);
    const distance = lost > 0 ? sum + Math.abs(sum) * Number.EPSILON : sum;
    return distance < target.distance ? distance : undefined;
  },
  priority: undefined,
};

/** A search along the edges that lie on shortest paths. It gives a tree even among cycles of weight 0. */
export const TRACE_BACK: VertexProgram<'distance' | 'parent'> = {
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

const WINDOW_SCALE = 4;
/** On processes, delta-stepping may look at each vertex and edge so often with one window. */
export const MOST_LOOKS = 24;
const FIRST_LOOK = 32;

/** A window should hold about one light edge of a typical end of an edge. */
export const windowFor = (usualWeight: number, squaredDegrees: number, entries: number): number =>
  entries > 0 ? (WINDOW_SCALE * usualWeight) / (squaredDegrees / entries) : 0;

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
    const rounding = cycle.length * Number.EPSILON;
    if (
      cycle.reduce((sum, edge) => sum + weights[edge] + rounding * Math.abs(weights[edge]), 0) < 0
    )
      return cycle.map((edge) => neighbors[edge]).reverse();
  }
  return undefined;
}

/**
 * Relaxes until no distance falls, and looks for a negative cycle each time that the steps have doubled.
 * @param edgesInto Gives at least the best edge into each vertex.
 */
export async function bellmanFord(
  relax: (active: Int32Array, stepLimit: number) => Promise<Outcome>,
  roots: Int32Array,
  distances: Float64Array,
  edgesInto: () => Promise<Adjacency>,
): Promise<void> {
  const vertices = distances.length;
  let last = await relax(roots, FIRST_LOOK);
  for (let steps = last.steps; last.active.length > 0; steps += last.steps) {
    const cycle = findNegativeCycle(await edgesInto(), distances);
    if (cycle || steps > vertices) throw new NegativeCycleError(cycle ?? []);
    last = await relax(last.active, Math.min(steps, vertices + 1 - steps));
  }
}
