// Shortest paths, as a vertex program: delta-stepping if no weight is negative, and else Bellman-Ford,
// with a look for a negative cycle each time that the number of steps has doubled. Dijkstra's algorithm
// ends the first where no window suits the weights, and makes a tree of the second's distances.
import { memoized } from '../../../emit/memoized.js';
import { dropping } from '../../../src/result/claim.js';
import type { Adjacency } from '../adjacency.js';
import { checkSources } from '../checks.js';
import { type AnyGraph, checkAnyGraph, DistributedGraph } from '../distributed/graph.js';
import { partsTarget } from '../distributed/options.js';
import { type Graph, sideOf } from '../graph.js';
import { type GraphRun, joined, type Outcome, resultOf } from '../job.js';
import { run } from '../run.js';
import { jobOf, runVertexProgram } from '../vertex-program.js';
import { settle } from './dijkstra.js';
import {
  BELLMAN_FORD,
  bellmanFord,
  MOST_LOOKS,
  NEAREST_FIRST,
  type PathOptions,
  type ShortestPaths,
  TRACE_BACK,
  windowFor,
} from './relaxation.js';

const SAMPLED_WEIGHTS = 1024;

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
    window: windowFor(usual, degree, neighbors.length),
  };
});

/** Throws a `NegativeCycleError` if a source reaches one. An undirected edge of negative weight is one. */
export async function shortestPaths(
  given: AnyGraph,
  sources: number | ArrayLike<number>,
  options: PathOptions = {},
): Promise<ShortestPaths> {
  checkAnyGraph(given);
  const { vertices } = given;
  const roots = checkSources(sources, vertices);
  if (partsTarget(options, given instanceof DistributedGraph))
    return (await import('../distributed/paths.js')).pathsInParts(given, roots, options);
  const graph = given as Graph;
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
    await bellmanFord(relax, roots, found, () => sideOf(graph, 'into', options));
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
