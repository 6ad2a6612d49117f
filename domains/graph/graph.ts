// A graph that has been checked once. Its arrays are private, so kernels can trust every index in them.
import { checkSparse, type SparseMatrix } from '../../emit/arrays/sparse.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import {
  type Adjacency,
  compressed,
  compression,
  type Duplicates,
  findAsymmetry,
  findEdge,
  reversed,
} from './adjacency.js';
import { checkList, checkVertex, checkVertices } from './checks.js';
import type { SetUpOptions } from './job.js';
import { MOST_ENTRIES, MOST_VERTICES } from './program.js';
import type { Work } from './set-up.js';

/** Edge `k` goes from `sources[k]` to `targets[k]`. Vertices count from 0. */
export interface EdgeList {
  readonly vertices: number;
  readonly sources: ArrayLike<number>;
  readonly targets: ArrayLike<number>;
  /** Finite numbers. Without them, each weight is 1. */
  readonly weights?: ArrayLike<number>;
}

export interface EdgeOptions {
  /** The default is false: an edge goes both ways. */
  readonly directed?: boolean;
  /** The weight of an edge that comes more than once. The default is `min`. */
  readonly duplicates?: Duplicates;
}

const PRIVATE = Symbol('private');

/** Rows that are made when first needed, by whichever call comes first. */
class Rows {
  private made?: Adjacency;
  private making?: Promise<Adjacency>;
  /** It holds the edges, so it is dropped once it has run. */
  private work?: Work<Adjacency>;

  constructor(source: Adjacency | Work<Adjacency>) {
    if (typeof source === 'function') this.work = source;
    else this.made = source;
  }

  now(): Adjacency {
    return this.made ?? this.keep(compression.now(this.work as Work<Adjacency>));
  }

  async on(options: SetUpOptions): Promise<Adjacency> {
    if (this.made) return this.made;
    const run = await compression.on(options);
    if (!this.work) return this.now();
    this.making ??= run(this.work).finally(() => (this.making = undefined));
    return this.keep(await this.making);
  }

  private keep(made: Adjacency): Adjacency {
    this.work = undefined;
    return (this.made ??= made);
  }
}

let rowsOf: (graph: Graph) => { out: Rows; into: Rows };

/** @internal */
export const checkGraph = (graph: Graph): void => void rowsOf(graph);

/** @internal The edges out of each vertex and into it. What is not there yet is made on this thread. */
export function sidesOf(graph: Graph): { out: Adjacency; into: Adjacency } {
  const { out, into } = rowsOf(graph);
  return { out: out.now(), into: into.now() };
}

/** @internal One of them, which is made on the target if it is not there yet. */
export async function sideOf(
  graph: Graph,
  side: 'out' | 'into',
  options: SetUpOptions,
): Promise<Adjacency> {
  const rows = rowsOf(graph);
  const out = await rows.out.on(options);
  return side === 'out' ? out : rows.into.on(options);
}

/** @internal */
export function checkDuplicates(duplicates: Duplicates): void {
  if (!['min', 'sum', 'first'].includes(duplicates))
    throw new InputError(`duplicates must be min, sum or first, but is ${String(duplicates)}`);
}

function checkWeights(weights: ArrayLike<unknown>, place: (at: number) => string): void {
  for (let at = 0; at < weights.length; at++)
    if (!Number.isFinite(weights[at]))
      throw new InputError(
        `the weight of ${place(at)} is ${String(weights[at])}, but must be a finite number`,
      );
}

/** If so, each weight is finite, and so is the sum of any of them. */
function hasFiniteTotal(weights: Float64Array): boolean {
  let total = 0;
  for (let at = 0; at < weights.length; at++) total += Math.abs(weights[at]);
  return total < Infinity;
}

export class Graph {
  readonly vertices: number;
  readonly directed: boolean;
  readonly weighted: boolean;
  readonly #out: Rows;
  readonly #into: Rows;
  #edges?: number;

  private constructor(
    key: symbol,
    out: Rows,
    facts: Pick<Graph, 'vertices' | 'directed' | 'weighted'>,
  ) {
    if (key !== PRIVATE)
      throw new InputError('make a graph with Graph.fromEdges or Graph.fromMatrix');
    this.vertices = facts.vertices;
    this.directed = facts.directed;
    this.weighted = facts.weighted;
    this.#out = out;
    this.#into = this.directed ? new Rows((site) => reversed(out.now())(site)) : out;
    Object.freeze(this);
  }

  /** Checks and copies the edges, of which self-loops are kept. They are sorted on first use. */
  static fromEdges(
    edges: EdgeList,
    { directed = false, duplicates = 'min' }: EdgeOptions = {},
  ): Graph {
    if (typeof edges !== 'object' || edges === null)
      throw new InputError('the edges must be { vertices, sources, targets, weights? }');
    checkDuplicates(duplicates);
    const { vertices, weights } = edges;
    checkWhole('vertices', vertices, 0, MOST_VERTICES);
    const count = checkList(edges.sources, 'sources');
    checkWhole('the number of edges', count, 0, directed ? MOST_ENTRIES : MOST_ENTRIES >> 1);
    if (weights !== undefined) checkList(weights, 'weights');
    // Any other list may hold what a copy would turn into a number.
    if (weights && !(weights instanceof Float64Array)) checkWeights(weights, (at) => `edge ${at}`);
    const values = weights && new Float64Array(weights);
    const mayOverflow = values !== undefined && !hasFiniteTotal(values);
    if (mayOverflow) checkWeights(values, (at) => `edge ${at}`);
    const [sources, targets] = (['sources', 'targets'] as const).map((end) =>
      checkVertices(edges[end], end, vertices),
    );
    // Compiled code trusts the lengths of the copies, whatever the caller's lists say of their own.
    for (const [name, copy] of Object.entries({ sources, targets, weights: values }))
      if (copy) checkList(copy, name, count);
    const out = new Rows(
      compressed({ vertices, sources, targets, weights: values }, !directed, duplicates),
    );
    if (mayOverflow && duplicates === 'sum')
      checkWeights(out.now().weights ?? [], () => 'a repeated edge');
    return new Graph(PRIVATE, out, { vertices, directed: Boolean(directed), weighted: !!values });
  }

  /**
   * The entry at row i and column j is an edge from i to j, even if it is zero. By default the graph is
   * directed unless the matrix is symmetric.
   */
  static fromMatrix(matrix: SparseMatrix, { directed }: Pick<EdgeOptions, 'directed'> = {}): Graph {
    checkSparse(matrix);
    const { rows, columns, rowStarts, columnIndices, values } = matrix;
    if (rows !== columns)
      throw new InputError(`the matrix of a graph must be square, but is ${rows} by ${columns}`);
    checkWhole('the number of rows', rows, 0, MOST_VERTICES);
    const own = {
      rows,
      columns,
      rowStarts: new Int32Array(rowStarts),
      columnIndices: new Int32Array(columnIndices),
      values: values && new Float64Array(values),
    };
    // Another thread may have written to the caller's arrays since.
    checkSparse(own);
    const out = { starts: own.rowStarts, neighbors: own.columnIndices, weights: own.values };
    const place = (at: number): string =>
      `the edge from ${out.starts.findIndex((start) => start > at) - 1} to ${out.neighbors[at]}`;
    if (out.weights) checkWeights(out.weights, place);
    const lone = directed ? undefined : findAsymmetry(out);
    if (lone && directed !== undefined)
      throw new InputError(
        `an undirected graph needs a symmetric matrix, but the entry at (${lone.join(', ')}) has no equal at (${lone.toReversed().join(', ')})`,
      );
    const facts = { vertices: rows, directed: Boolean(directed || lone), weighted: !!values };
    return new Graph(PRIVATE, new Rows(out), facts);
  }

  /** Sorts the edges on a target, as the first run would. Before that, the members below do so in JavaScript. */
  async build(options: SetUpOptions = {}): Promise<this> {
    await this.#out.on(options);
    return this;
  }

  /** Distinct edges. An undirected one counts once. */
  get edges(): number {
    const out = this.#out.now();
    if (this.directed || this.#edges !== undefined) return this.#edges ?? out.neighbors.length;
    let loops = 0;
    for (let vertex = 0; vertex < this.vertices; vertex++)
      if (findEdge(out, vertex, vertex) >= 0) loops++;
    return (this.#edges = (out.neighbors.length + loops) / 2);
  }

  /** A copy of the vertices that edges from this one lead to, in ascending order. */
  neighbors(vertex: number): Int32Array {
    const { starts, neighbors } = this.#out.now();
    checkVertex(vertex, 'the vertex', this.vertices);
    return neighbors.slice(starts[vertex], starts[vertex + 1]);
  }

  /** A copy. An undirected edge has two entries. */
  toMatrix(): SparseMatrix {
    const { starts, neighbors, weights } = this.#out.now();
    return {
      rows: this.vertices,
      columns: this.vertices,
      rowStarts: starts.slice(),
      columnIndices: neighbors.slice(),
      ...(weights && { values: weights.slice() }),
    };
  }

  static {
    rowsOf = (graph) => {
      if (typeof graph !== 'object' || graph === null || !(#out in graph))
        throw new InputError('the graph must come from Graph.fromEdges or Graph.fromMatrix');
      return { out: graph.#out, into: graph.#into };
    };
  }
}
