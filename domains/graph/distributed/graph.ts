// A graph that lies in parts on several processes. Node keeps only what it takes to make them again.
import { graphsOf } from '../../../driver/forms/graph-parts.js';
import { checkOptions } from '../../../driver/options.js';
import { Turns } from '../../../driver/turns.js';
import type { GraphFacts, GraphParts, GraphSource } from '../../../emit/graphs/parts.js';
import { warn } from '../../../emit/host.js';
import { machineFor } from '../../../emit/machine.js';
import type { Placement } from '../../../emit/placement.js';
import type { Target } from '../../../emit/targets/target.js';
import { InputError } from '../../../src/errors.js';
import { checkDuplicates, checkGraph, type EdgeOptions, type Graph, sideOf } from '../graph.js';
import { type KroneckerOptions, streamOf } from '../kronecker.js';
import { NO_TRAITS } from '../program.js';
import { type SnapOptions, warnIfShort } from '../snap.js';
import { type DistributionOptions, partsTarget, processesOf } from './options.js';
import { cheapestGrid, type Outlook } from './plan.js';
import { openSnap } from './snap.js';
import type { Shape } from './traffic.js';

/** What a graph is first partitioned for. */
export interface Purpose {
  readonly shape: Shape;
  readonly outlook: Outlook;
}

/** With no program in sight: some products with a dense vector. */
const PRODUCTS: Purpose = {
  shape: {
    traits: { ...NO_TRAITS, stateBytes: 16 },
    listens: false,
    sourceBytes: 8,
    targetBytes: 0,
    messageBytes: 8,
  },
  outlook: { stepLimit: Infinity },
};

/** @internal */
export interface Held extends Placement {
  readonly parts: GraphParts;
  readonly facts: GraphFacts;
}

/** With the edges that it lists, which may repeat. */
type Describe = (parts: GraphParts) => Promise<[GraphSource, entries: number]>;

/** The entries of a generated graph. The place of each random word is then a safe integer. */
const MOST_LISTED = 2 ** 48;

const PRIVATE = Symbol('private');

/** @internal */
export let heldOf: (graph: DistributedGraph) => Held;

let distribute: (
  options: DistributionOptions,
  describe: Describe,
  purpose?: Purpose,
) => Promise<DistributedGraph>;

function fromRows(graph: Graph, { signal }: DistributionOptions): Describe {
  checkGraph(graph);
  const { vertices, directed, weighted } = graph;
  return async () => {
    const rows = await sideOf(graph, 'out', { signal });
    return [{ vertices, directed, weighted, duplicates: 'first', rows }, rows.neighbors.length];
  };
}

function kindOf({ directed = false, duplicates = 'min' }: EdgeOptions): Required<EdgeOptions> {
  checkDuplicates(duplicates);
  return { directed: Boolean(directed), duplicates };
}

/** Every algorithm but `clusteringCoefficients` takes it in the place of a `Graph`. */
export class DistributedGraph {
  readonly vertices: number;
  /** Distinct edges. An undirected one counts once. */
  readonly edges: number;
  readonly directed: boolean;
  readonly weighted: boolean;
  readonly processes: number;
  /** From a file: its id of each vertex, in ascending order. */
  readonly ids?: Float64Array;
  readonly #parts: GraphParts;
  readonly #placement: Placement;

  private constructor(key: symbol, source: GraphSource, parts: GraphParts, placement: Placement) {
    if (key !== PRIVATE)
      throw new InputError('make one with DistributedGraph.from, .kronecker or .readSnap');
    this.#parts = parts;
    this.#placement = placement;
    const { entries, loops } = heldOf(this).facts;
    const total = entries.reduce((sum, count) => sum + count);
    this.vertices = source.vertices;
    this.edges = source.directed ? total : (total + loops) / 2;
    this.directed = source.directed;
    this.weighted = source.weighted;
    this.processes = entries.length;
    this.ids = 'ids' in source ? source.ids : undefined;
    Object.freeze(this);
  }

  /** Deals out a graph that Node holds. */
  static async from(graph: Graph, options: DistributionOptions = {}): Promise<DistributedGraph> {
    return distribute(options, fromRows(graph, options));
  }

  /** The graph of `kroneckerEdges`, of which each process generates a share. */
  static async kronecker(
    scale: number,
    options: KroneckerOptions & EdgeOptions & DistributionOptions = {},
  ): Promise<DistributedGraph> {
    const [kind, stream] = [kindOf(options), streamOf(scale, options, MOST_LISTED)];
    const source = { ...kind, vertices: 2 ** scale, weighted: Boolean(options.weighted), stream };
    return distribute(options, async () => [source, stream.edges * (kind.directed ? 1 : 2)]);
  }

  /**
   * The graph of `readSnap`. Each process reads the path on its own machine, and keeps only its part.
   * By default it is directed if the file's comments say so.
   */
  static async readSnap(
    path: string,
    options: Omit<SnapOptions, 'file'> & EdgeOptions & DistributionOptions = {},
  ): Promise<DistributedGraph> {
    if (typeof path !== 'string' || path === '' || path.includes('\0'))
      throw new InputError('the path of an edge list must be a text that names a file');
    const { source, target, weight, onWarning = warn, ...others } = options;
    const { signal } = others;
    const { duplicates } = kindOf(options);
    return distribute(others, async (parts) => {
      const { file, layout } = await openSnap(parts, path, { source, target, weight }, signal);
      const { vertices, edges, digest } = await parts.survey(file, signal);
      warnIfShort(layout, edges, path, onWarning);
      const directed = Boolean(options.directed ?? layout.directed);
      const kind = { vertices, directed, weighted: file.weight >= 0, duplicates };
      return [
        { ...kind, file, digest, ids: new Float64Array(vertices) },
        edges * (directed ? 1 : 2),
      ];
    });
  }

  /** The rows and columns of processes that the edges lie on. A call may move them to a cheaper grid. */
  get grid(): [rows: number, columns: number] {
    const { columns } = heldOf(this).facts;
    return [this.processes / columns, columns];
  }

  /** How many each process holds. An undirected edge has two. */
  get entries(): number[] {
    return [...heldOf(this).facts.entries];
  }

  /** The most bytes that one process has had resident since it started, as of this graph's last call. */
  get peakMemory(): number {
    return this.#parts.peakMemory;
  }

  /** Frees the parts, as garbage collection would. The processes end with their last graph. */
  dispose(): Promise<void> {
    return this.#parts.dispose();
  }

  static {
    heldOf = (graph) => ({
      ...graph.#placement,
      parts: graph.#parts,
      facts: graph.#parts.facts as GraphFacts,
    });

    distribute = async (options, describe, { shape, outlook } = PRODUCTS) => {
      checkOptions(options);
      const { hosts, launcher, grid, signal } = options;
      const target = partsTarget(options, true) as Target;
      const processes = processesOf(options) ?? hosts?.length ?? 1;
      const machine = await machineFor(target, options.profile);
      const placement = { hosts: hosts?.slice(), launcher: launcher?.slice() };
      const parts = await graphsOf(target).open(processes, { ...placement, signal });
      try {
        const [source, edges] = await describe(parts);
        const sizes = { vertices: source.vertices, edges, highestDegree: 0, processes, columns: 0 };
        const columns = grid?.[1] ?? (await cheapestGrid({ machine, shape, ...sizes }, outlook));
        if ((await parts.build(source, columns, signal)).largestWeight === Infinity)
          throw new InputError('the weights of a repeated edge must have a finite sum');
        return new DistributedGraph(PRIVATE, source, parts, placement);
      } catch (error) {
        await parts.dispose();
        throw error;
      }
    };
  }
}

/** What the algorithms take. */
export type AnyGraph = Graph | DistributedGraph;

export function checkAnyGraph(graph: AnyGraph): void {
  if (!(graph instanceof DistributedGraph)) checkGraph(graph);
}

/** The parts that calls have made of a whole graph, for each number and placement of processes. */
const copies = new WeakMap<Graph, { turns: Turns; parts: Map<string, DistributedGraph> }>();

/** The graph, on the processes that the options ask for. */
export async function inParts(
  graph: AnyGraph,
  options: DistributionOptions,
  purpose: Purpose,
): Promise<DistributedGraph> {
  const { hosts, launcher, signal } = options;
  const processes = processesOf(options);
  if (graph instanceof DistributedGraph) {
    const held = { ...heldOf(graph), processes: graph.processes };
    for (const [name, value] of Object.entries({ processes, hosts, launcher })) {
      const [asked, has] = [value, held[name as keyof typeof held]].map((it) => JSON.stringify(it));
      if (value !== undefined && asked !== has)
        throw new InputError(
          `the call has ${name} ${asked}, but the graph was made with ${has ?? 'none'}. Leave the option out, or make another graph`,
        );
    }
    return graph;
  }
  const own = copies.get(graph) ?? { turns: new Turns(), parts: new Map() };
  copies.set(graph, own);
  const key = JSON.stringify([processes ?? hosts?.length ?? 1, hosts, launcher]);
  return own.turns.take(async () => {
    const parts =
      own.parts.get(key) ?? (await distribute(options, fromRows(graph, options), purpose));
    own.parts.set(key, parts);
    return parts;
  }, signal);
}
