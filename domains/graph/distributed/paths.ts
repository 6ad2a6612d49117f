// Shortest paths on a graph in parts. Wherever one process would walk the edges itself, a vertex program does.
import type { Adjacency } from '../adjacency.js';
import {
  BELLMAN_FORD,
  bellmanFord,
  MOST_LOOKS,
  NEAREST_FIRST,
  type PathOptions,
  type ShortestPaths,
  TRACE_BACK,
  windowFor,
} from '../algorithms/relaxation.js';
import { type GraphRun, joined, type Order, type Outcome, resultOf } from '../job.js';
import { run } from '../run.js';
import { jobOf, type VertexProgram, type VertexProgramOptions } from '../vertex-program.js';
import { partCodeOf } from './compile.js';
import { type AnyGraph, heldOf, inParts } from './graph.js';

/** In three steps: the least distance that an edge offers, the first vertex that does, and that edge's weight. */
const BEST_EDGE: VertexProgram<'distance' | 'least' | 'before'> = {
  send(source, target, weight, { step }) {
    const distance = source.distance + weight;
    if (distance === Infinity || (source.id === target.id && weight >= 0)) return undefined;
    if (step === 0) return distance <= target.distance ? distance : undefined;
    if (step === 1) return distance === target.least ? source.id : undefined;
    return source.id === target.before ? weight : undefined;
  },
  combine: (a, b) => (a < b ? a : b),
  otherwise: Infinity,
  receive(vertex, least, { step }) {
    if (step === 1) vertex.before = least < Infinity ? least : -1;
    else vertex.least = least;
    return true;
  },
};

/** A search along the edges that fit the bounds, which adds up their weights as they are. */
const ADD_UP: VertexProgram<'bound' | 'distance'> = {
  listens: (vertex) => vertex.distance === Infinity,
  send: (source, target, weight) =>
    source.bound + weight <= target.bound && target.bound < Infinity
      ? source.distance + weight
      : undefined,
  combine: (a, b) => (a < b ? a : b),
  receive(vertex, distance) {
    vertex.distance = distance;
    return true;
  },
};

/** A window that has cost too much work is divided by this. With none left, it is Dijkstra's order. */
const NARROWING = 16;

export async function pathsInParts(
  given: AnyGraph,
  roots: Int32Array,
  options: PathOptions,
): Promise<ShortestPaths> {
  const { vertices } = given;
  const startingAt = (sources: Int32Array): Float64Array => {
    const distances = new Float64Array(vertices).fill(Infinity);
    for (const source of sources) distances[source] = 0;
    return distances;
  };
  const found = startingAt(roots);
  const { shape } = partCodeOf(jobOf(given, NEAREST_FIRST, { state: { distance: found } }).program);
  const outlook = { active: roots.length, stepLimit: Infinity };
  const graph = await inParts(given, options, { shape, outlook });
  const { facts } = heldOf(graph);

  const runs: GraphRun[] = [];
  async function perform<Field extends string>(
    program: VertexProgram<Field>,
    settings: VertexProgramOptions<Field> & Pick<Order, 'workLimit'>,
  ): Promise<Outcome> {
    const order = jobOf(graph, program, { stepLimit: Infinity, ...settings });
    const outcome = await run({ ...order, workLimit: settings.workLimit }, options);
    runs.push(outcome);
    return outcome;
  }

  async function bestEdges(): Promise<Adjacency> {
    const [least, before] = [new Float64Array(vertices), new Int32Array(vertices)];
    await perform(BEST_EDGE, { state: { distance: found, least, before }, stepLimit: 3 });
    const starts = new Int32Array(vertices + 1);
    before.forEach((source, vertex) => (starts[vertex + 1] = starts[vertex] + Number(source >= 0)));
    const neighbors = before.filter((source) => source >= 0);
    return { starts, neighbors, weights: least.filter((_, vertex) => before[vertex] >= 0) };
  }

  let [distances, sources] = [found, roots];
  const state = { distance: found };
  if (facts.leastWeight < 0) {
    const relax = (active: Int32Array, stepLimit: number): Promise<Outcome> =>
      perform(BELLMAN_FORD, { state, active, stepLimit });
    await bellmanFord(relax, roots, found, bestEdges);
    // One source may be nearer to another than to itself.
    sources = roots.filter((root) => found[root] === 0);
    distances = startingAt(sources);
    await perform(ADD_UP, { state: { bound: found, distance: distances }, active: sources });
  } else {
    const entries = facts.entries.reduce((sum, count) => sum + count);
    const workLimit = MOST_LOOKS * (vertices + entries);
    let window = graph.weighted ? windowFor(facts.usualWeight, facts.squaredDegrees, entries) : 1;
    for (let active = roots; runs.length === 0 || active.length > 0; window /= NARROWING)
      ({ active } = await perform(NEAREST_FIRST, { state, active, window, workLimit }));
  }
  if (!options.parents) return resultOf({ distances }, joined(runs));
  const parents = new Int32Array(vertices).fill(-1);
  for (const source of sources) parents[source] = source;
  await perform(TRACE_BACK, { state: { distance: distances, parent: parents }, active: sources });
  return resultOf({ distances, parents }, joined(runs));
}
