// Clustering coefficients. They need a masked product of two matrices, which neither a product with a
// vector nor a message of one number can give, so triangles are a component of their own.
import { checkOptions } from '../../../driver/options.js';
import type { Contender } from '../../../driver/race.js';
import { againstFirst, fastest } from '../../../driver/tune.js';
import { NEVER } from '../../../emit/host.js';
import { machineFor } from '../../../emit/machine.js';
import { targetNamed } from '../../../emit/targets/index.js';
import type { Implementation } from '../../../src/index.js';
import { compression, reversed } from '../adjacency.js';
import { codeFor } from '../compile.js';
import { DistributedGraph } from '../distributed/graph.js';
import { checkOneProcess } from '../distributed/options.js';
import { checkGraph, type Graph, sideOf } from '../graph.js';
import { inspectRun } from '../inspect.js';
import { type GraphOptions, type GraphRun, type GraphTarget, resultOf } from '../job.js';
import { INTERSECTIONS, lowerTriangles, ORIENT, SUM_UP } from '../lower/triangles.js';
import { cheapest, MOST_CORES, nameOf, wholeOf } from '../plan.js';
import { NO_TRAITS } from '../program.js';
import { BRIEF_ENTRIES, siteOf } from '../set-up.js';

export interface Clustering extends GraphRun {
  /** The share of the pairs of a vertex's neighbours that are joined, or 0 if it has fewer than two. */
  readonly coefficients: Float64Array;
  /** The triangles at each vertex. */
  readonly triangles: Float64Array;
}

const BRIEF_PATHS = 2 ** 17;

const code = codeFor('triangles', lowerTriangles);

/** Weights, self-loops and the directions of edges are ignored. */
export async function clusteringCoefficients(
  graph: Graph,
  options: GraphOptions = {},
): Promise<Clustering> {
  checkOptions(options);
  const advice = 'give it a Graph, and no option for processes';
  checkOneProcess(options, 'clusteringCoefficients', advice, graph instanceof DistributedGraph);
  checkGraph(graph);
  const { tune = 1, signal = NEVER } = options;
  const loops = await code.compile(options.target, { signal });
  const target = loops.target as GraphTarget;
  const machine = await machineFor(targetNamed(target), options.profile);
  const { partsFor, zeros, placed } = siteOf(loops, machine);
  const out = await sideOf(graph, 'out', options);
  const both = graph.directed
    ? await (
        await compression.on(options)
      )(reversed({ ...out, weights: undefined }, true))
    : out;
  const [{ vertices }, entries] = [graph, both.neighbors.length];
  const sizesFor = (parts: number): Int32Array => Int32Array.of(vertices, parts, 0);
  const [degrees, starts, higher] = [vertices, vertices + 1, entries >> 1].map((length) =>
    zeros(Int32Array, length),
  );
  const [counted, isBrief] = [new Float64Array(1), vertices + entries < BRIEF_ENTRIES];
  const rows = [sizesFor(partsFor(entries)), placed(both.starts), placed(both.neighbors)];
  await loops.call(ORIENT, [...rows, degrees, starts, higher, counted], signal, isBrief);
  const [[paths], neighbors] = [counted, higher.subarray(0, starts[vertices])];
  const situation = wholeOf(
    { machine, traits: NO_TRAITS, vertices, edges: neighbors.length },
    paths,
  );

  const count = async ({ component, attribute }: Implementation): Promise<Int32Array> => {
    const parts = attribute === 'serial' ? 1 : Math.min(machine.cores, MOST_CORES);
    const onEdges = zeros(Int32Array, neighbors.length);
    const marks = zeros(Int32Array, component === 'mark' ? parts * vertices : 0);
    const entry = INTERSECTIONS.findIndex((name) => name === component);
    await loops.call(
      entry,
      [sizesFor(parts), starts, neighbors, onEdges, marks],
      signal,
      paths + vertices < BRIEF_PATHS,
    );
    return onEdges;
  };
  const ranked = await cheapest('triangles', situation, tune);
  const names = ranked.map(({ implementation }) => nameOf(implementation));
  const bands = [vertices, neighbors.length, paths].map((size) => Math.round(Math.log2(size + 1)));
  const enter = againstFirst<Int32Array>((found, right) =>
    found.every((value, edge) => value === right[edge]) ? undefined : 'its counts differ',
  );
  const field = async (): Promise<Contender[]> =>
    ranked.map((it) => enter(() => count(it.implementation)));
  const rank =
    ranked.length > 1
      ? await fastest(['triangles', target, machine, bands, names], field, signal)
      : 0;

  const [triangles, coefficients] = [0, 1].map(() => zeros(Float64Array, vertices, true));
  const found = [sizesFor(1), degrees, starts, neighbors, await count(ranked[rank].implementation)];
  await loops.call(SUM_UP, [...found, triangles, coefficients], signal, isBrief);
  const ran = { variant: names[rank], steps: 1 };
  const inspection = options.inspect
    ? await inspectRun([{ root: 'triangles', situation, ...ran }])
    : undefined;
  const run = { ...ranked[rank], target, variants: [ran], inspection, emit: code.emit };
  return resultOf({ coefficients, triangles }, run);
}
