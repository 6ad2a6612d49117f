// Shortest paths, as a vertex program: delta-stepping if no weight is negative, and else Bellman-Ford,
// with a look for a negative cycle each time that the number of steps has doubled. Dijkstra's algorithm
// ends the first where no window suits the weights, and makes a tree of the second's distances.
import { memoized } from '../../../emit/memoized.js';
import { InputError } from '../../../src/errors.js';
import { claimOfAll, dropping } from '../../../src/result/claim.js';
import type { Adjacency } from '../adjacency.js';
import { checkSources } from '../checks.js';
import { checkGraph, type Graph, sideOf } from '../graph.js';
import { type GraphOptions, type GraphRun, type Outcome, resultOf } from '../job.js';
import { run } from '../run.js';
import { jobOf, runVertexProgram, type VertexProgram } from '../vertex-program.js';
import { settle } from './dijkstra.js';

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

const NEAREST_FIRST: VertexProgram<'distance'> = {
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
const BELLMAN_FORD: VertexProgram<'distance'> = {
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
const SAMPLED_WEIGHTS = 1024;
/** Delta-stepping may look at each vertex and edge so often. Dijkstra's algorithm takes about as long. */
const MOST_LOOKS = 24;
const FIRST_LOOK = 32;

const survey = memoized(({ starts, neighbors, weights }: Adjacency) => {
  if (!weights) return { isNegative: false, window: 1 };
  let [least, degree] = [0, 0];
  for (let at = 0; at < weights.length; at++) least = Math.min(least, weights[at]);
  for (let vertex = 0; vertex + 1 < starts.length; vertex++)
    degree += (starts[vertex + 1] - starts[vertex]) ** 2;
  // The median, which a few closed roads do not move. The golden ratio is in step with no grid.
  const sample = Float64Array.from(
    { length: SAMPLED_WEIGHTS },
    (_, n) => weights[Math.floor(((n * 0.6180339887498949) % 1) * weights.length)],
  )
    .filter((weight) => weight > 0)
    .sort();
  const usual = sample.at(sample.length >> 1) ?? 0;
  return {
    isNegative: least < 0,
    window: degree > 0 ? (WINDOW_SCALE * usual) / (degree / neighbors.length) : 0,
  };
});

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

/** Throws a `NegativeCycleError` if a source reaches one. An undirected edge of negative weight is one. */
export async function shortestPaths(
  graph: Graph,
  sources: number | ArrayLike<number>,
  options: PathOptions = {},
): Promise<ShortestPaths> {
  checkGraph(graph);
  const { vertices } = graph;
  const roots = checkSources(sources, vertices);
  const out = await sideOf(graph, 'out', options);
  const { isNegative, window } = survey(out);
  const fromSources = (): Float64Array => {
    const distances = new Float64Array(vertices).fill(Infinity);
    for (const source of roots) distances[source] = 0;
    return distances;
  };
  const treeOfSources = (): Int32Array => {
    const parents = new Int32Array(vertices).fill(-1);
    for (const source of roots) parents[source] = source;
    return parents;
  };
  const found = fromSources();
  const runs: GraphRun[] = [];
  const relax = async (
    active: Int32Array,
    stepLimit: number,
    workLimit?: number,
  ): Promise<Outcome & GraphRun> => {
    const settings = { state: { distance: found }, active, stepLimit, window };
    const job = jobOf(graph, isNegative ? BELLMAN_FORD : NEAREST_FIRST, settings);
    const outcome = await run({ ...job, workLimit }, options);
    runs.push(outcome);
    return outcome;
  };

  if (isNegative) {
    let last = await relax(roots, FIRST_LOOK);
    for (let steps = last.steps; last.active.length > 0; steps += last.steps) {
      const cycle = findNegativeCycle(await sideOf(graph, 'into', options), found);
      if (cycle || steps > vertices) throw new NegativeCycleError(cycle ?? []);
      last = await relax(last.active, Math.min(steps, vertices + 1 - steps));
    }
    const [distances, parents] = [fromSources(), treeOfSources()];
    await settle(out, { distances, parents, active: roots, potentials: found }, options.signal);
    return resultOf({ distances, ...(options.parents && { parents }) }, joined(runs));
  }

  const workLimit = MOST_LOOKS * (vertices + out.neighbors.length);
  const { active, ...last } = await relax(roots, Infinity, workLimit);
  if (active.length > 0) {
    await settle(out, { distances: found, active }, options.signal);
    const claim = dropping(last, ['compiled steps at the end, which no window suited']);
    const variants = [{ variant: 'dijkstra', steps: 1 }];
    runs.push({ ...last, ...claim, variants, inspection: undefined });
  }
  if (!options.parents) return resultOf({ distances: found }, joined(runs));
  const parents = treeOfSources();
  await runVertexProgram(graph, TRACE_BACK, {
    ...options,
    inspect: false,
    state: { distance: found, parent: parents },
    active: roots,
    stepLimit: Infinity,
  });
  return resultOf({ distances: found, parents }, joined(runs));
}

function joined(runs: readonly GraphRun[]): GraphRun {
  const graphs = runs.flatMap(({ inspection }) => inspection?.graphs ?? []);
  return {
    target: runs[0].target,
    emit: runs[0].emit,
    variants: runs.flatMap(({ variants }) => variants),
    ...claimOfAll(runs),
    ...(graphs.length > 0 && { inspection: { graphs } }),
  };
}
