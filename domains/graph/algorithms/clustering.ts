// Clustering coefficients. They need a masked product of two matrices, which neither a product with a
// vector nor a message of one number can give, so triangles are a component of their own.
import { checkOptions } from '../../../driver/options.js';
import type { Contender } from '../../../driver/race.js';
import { againstFirst, fastest } from '../../../driver/tune.js';
import { NEVER } from '../../../emit/host.js';
import { machineFor } from '../../../emit/machine.js';
import { targetNamed } from '../../../emit/targets/index.js';
import type { Implementation } from '../../../src/index.js';
import { type Adjacency, compress, edgesOf, findEdge } from '../adjacency.js';
import { codeFor } from '../compile.js';
import type { Situation } from '../components.js';
import { type Graph, sidesOf } from '../graph.js';
import { inspectRun } from '../inspect.js';
import { type GraphOptions, type GraphRun, type GraphTarget, resultOf } from '../job.js';
import { INTERSECTIONS, lowerTriangles } from '../lower/triangles.js';
import { cheapest, MOST_CORES, nameOf } from '../plan.js';

export interface Clustering extends GraphRun {
  /** The share of the pairs of a vertex's neighbours that are joined, or 0 if it has fewer than two. */
  readonly coefficients: Float64Array;
  /** The triangles at each vertex. */
  readonly triangles: Float64Array;
}

/** Without self-loops, and with each edge only at its end of lower degree. */
interface Oriented extends Adjacency {
  readonly degrees: Int32Array;
  /** Paths of two edges. */
  readonly paths: number;
}

function orient(both: Adjacency): Oriented {
  const vertices = both.starts.length - 1;
  const degrees = new Int32Array(vertices);
  for (let vertex = 0; vertex < vertices; vertex++)
    degrees[vertex] =
      both.starts[vertex + 1] - both.starts[vertex] - Number(findEdge(both, vertex, vertex) >= 0);
  const [starts, higher] = [
    new Int32Array(vertices + 1),
    new Int32Array((both.neighbors.length >> 1) + 1),
  ];
  let kept = 0;
  for (let vertex = 0; vertex < vertices; starts[++vertex] = kept)
    for (let at = both.starts[vertex], end = both.starts[vertex + 1]; at < end; at++) {
      const other = (higher[kept] = both.neighbors[at]);
      // The comparison is too irregular to branch on. A tie goes to the higher number.
      kept += (degrees[vertex] - degrees[other] + ((vertex - other) >> 31)) >>> 31;
    }
  let paths = 0;
  for (let at = 0; at < kept; at++) paths += starts[higher[at] + 1] - starts[higher[at]];
  return { starts, neighbors: higher.subarray(0, kept), degrees, paths };
}

/** The triangles of a vertex with the lowest rank lie on two of its edges, and the others' on one into it. */
function atVertices({ starts, neighbors }: Adjacency, onEdges: Int32Array): Float64Array {
  const triangles = new Float64Array(starts.length - 1);
  for (let vertex = 0; vertex < triangles.length; vertex++)
    for (let edge = starts[vertex]; edge < starts[vertex + 1]; edge++) {
      triangles[vertex] += onEdges[edge] / 2;
      triangles[neighbors[edge]] += onEdges[edge];
    }
  return triangles;
}

const BRIEF_PATHS = 2 ** 17;
const NO_TRAITS = {
  takesAny: false,
  independent: false,
  settles: false,
  hasOtherwise: false,
  hasPriority: false,
  stateBytes: 0,
};

const code = codeFor('triangles', lowerTriangles);

/** Weights, self-loops and the directions of edges are ignored. */
export async function clusteringCoefficients(
  graph: Graph,
  options: GraphOptions = {},
): Promise<Clustering> {
  const { out } = sidesOf(graph);
  checkOptions(options);
  const { tune = 1, signal = NEVER } = options;
  const loops = await code.compile(options.target, { signal });
  const target = loops.target as GraphTarget;
  const oriented = orient(
    graph.directed ? compress({ ...edgesOf(out), weights: undefined }, true, 'first') : out,
  );
  const { starts, neighbors, degrees, paths } = oriented;
  const { vertices } = graph;
  const machine = await machineFor(targetNamed(target), options.profile);
  const situation: Situation = {
    vertices,
    edges: neighbors.length,
    frontier: vertices,
    frontierEdges: paths,
    openEdges: 0,
    machine,
    traits: NO_TRAITS,
    held: 'list',
    isEveryone: true,
  };

  const count = async ({ component, attribute }: Implementation): Promise<Int32Array> => {
    const parts = attribute === 'serial' ? 1 : Math.min(machine.cores, MOST_CORES);
    const onEdges = new Int32Array(neighbors.length);
    const marks = new Int32Array(component === 'mark' ? parts * vertices : 0);
    const entry = INTERSECTIONS.findIndex((name) => name === component);
    await loops.call(
      entry,
      [Int32Array.of(vertices, parts, 0), starts, neighbors, onEdges, marks],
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

  const triangles = atVertices(oriented, await count(ranked[rank].implementation));
  const coefficients = triangles.map(
    (found, vertex) => found && (2 * found) / (degrees[vertex] * (degrees[vertex] - 1)),
  );
  const ran = { variant: names[rank], steps: 1 };
  const inspection = options.inspect
    ? await inspectRun([{ root: 'triangles', situation, ...ran }])
    : undefined;
  const run = { ...ranked[rank], target, variants: [ran], inspection, emit: code.emit };
  return resultOf({ coefficients, triangles }, run);
}
