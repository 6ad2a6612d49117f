// Shortest paths: by Dijkstra's algorithm or delta-stepping if no weight is negative, and else by
// Bellman-Ford. Dijkstra's algorithm also ends the second where its steps do not pay, and makes a tree of
// the third's distances.
import { checkOptions } from '../../../driver/options.js';
import { zerosFor } from '../../../emit/loops/arrays.js';
import { machineFor } from '../../../emit/machine.js';
import { memoized } from '../../../emit/memoized.js';
import { targetNamed } from '../../../emit/targets/index.js';
import { claimOf, dropping } from '../../../src/result/claim.js';
import type { Adjacency } from '../adjacency.js';
import { checkSources } from '../checks.js';
import { type AnyGraph, checkAnyGraph, DistributedGraph } from '../distributed/graph.js';
import { isForParts, partsTarget } from '../distributed/options.js';
import { type Graph, sideOf } from '../graph.js';
import { inspectRun } from '../inspect.js';
import {
  type GraphRun,
  type GraphTarget,
  joined,
  NO_ROOM,
  type Order,
  type Outcome,
  resultOf,
} from '../job.js';
import { cheapest, nameOf, type Plan, planFor, wholeOf } from '../plan.js';
import { NO_TRAITS } from '../program.js';
import { emitOf, run } from '../run.js';
import { jobOf, runVertexProgram } from '../vertex-program.js';
import { dijkstraCode, settle, surveyOf } from './dijkstra.js';
import {
  BELLMAN_FORD,
  bellmanFord,
  NEAREST_FIRST,
  type PathOptions,
  type ShortestPaths,
  TRACE_BACK,
  windowFor,
} from './relaxation.js';

const SAMPLED_WEIGHTS = 256;

/**
 * Dijkstra's algorithm takes over once delta-stepping has looked at each vertex and edge so often, or has
 * taken a step for every so many of them. Both cost less than that algorithm does.
 */
const [LOOKS, LOOKS_PER_STEP] = [3, 128];

const TRAITS = { ...NO_TRAITS, stateBytes: Float64Array.BYTES_PER_ELEMENT };

const choiceOf = memoized(async ({ setting }: Plan) => {
  const situation = wholeOf(setting);
  const [choice] = await cheapest('paths', situation, 1);
  return { situation, claim: claimOf(choice), variant: nameOf(choice.implementation) };
});

function windowOf({ weights }: Adjacency, squaredDegrees = 0): number {
  if (!weights) return 1;
  // The median, which a few closed roads do not move. The golden ratio is in step with no grid.
  const sample = new Float64Array(SAMPLED_WEIGHTS);
  let count = 0;
  for (let n = 0; n < SAMPLED_WEIGHTS; n++) {
    const weight = weights[Math.floor(((n * 0.6180339887498949) % 1) * weights.length)];
    if (weight > 0) sample[count++] = weight;
  }
  sample.subarray(0, count).sort();
  return windowFor(sample[count >> 1], squaredDegrees, weights.length);
}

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
  checkOptions(options);
  const { signal } = options;
  const loops = await dijkstraCode.compile(options.target, { signal });
  const out = await sideOf(graph, 'out', options);
  const fromSources = (): Float64Array => {
    const distances = zerosFor(loops, Float64Array, vertices, NO_ROOM, []).fill(Infinity);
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
  const relax = async (order: Order): Promise<Outcome & GraphRun> => {
    const outcome = await run(order, options);
    runs.push(outcome);
    return outcome;
  };
  const state = { distance: found };

  const survey = surveyOf(loops, out);
  if (survey?.isNegative) {
    await bellmanFord(
      (active, stepLimit) => relax(jobOf(graph, BELLMAN_FORD, { state, active, stepLimit })),
      roots,
      found,
      () => sideOf(graph, 'into', options),
    );
    const [distances, parents] = [fromSources(), treeOfSources()];
    await settle(loops, out, { distances, parents, active: roots, potentials: found }, signal);
    return resultOf({ distances, ...(options.parents && { parents }) }, joined(runs));
  }

  const edges = out.neighbors.length;
  const machine = await machineFor(targetNamed(loops.target), options.profile);
  const { situation, claim, variant } = await choiceOf(
    planFor({ machine, traits: TRAITS, vertices, edges }),
  );
  const byHeap = { variant: 'dijkstra', steps: 1 };
  if (variant === byHeap.variant) {
    const tree = options.parents && { parents: treeOfSources() };
    await settle(loops, out, { distances: found, active: roots, ...tree }, signal);
    return resultOf(
      { distances: found, ...tree },
      {
        ...claim,
        target: loops.target as GraphTarget,
        variants: [byHeap],
        inspection: options.inspect
          ? await inspectRun([{ root: 'paths', situation, ...byHeap }])
          : undefined,
        // Processes have no such algorithm, and take the steps.
        emit: (target, naming) =>
          isForParts(target)
            ? emitOf(jobOf(graph, NEAREST_FIRST, { state }).program)(target, naming)
            : dijkstraCode.emit(target, naming),
      },
    );
  }

  const stepLimit = Math.ceil((vertices + edges) / LOOKS_PER_STEP);
  const { active, ...last } = await relax({
    ...jobOf(graph, NEAREST_FIRST, {
      state,
      active: roots,
      stepLimit,
      window: windowOf(out, survey?.squaredDegrees),
    }),
    workLimit: LOOKS * (vertices + edges),
    sparesTranspose: true,
  });
  if (active.length > 0) {
    await settle(loops, out, { distances: found, active }, signal);
    const cut = dropping(last, ['steps at the end, which did not pay']);
    runs.push({ ...last, ...cut, variants: [byHeap], inspection: undefined });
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
