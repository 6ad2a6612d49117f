// A graph that has been checked once. Its arrays are private, so kernels can trust every index in them.
import { checkSparse, type SparseMatrix } from '../../emit/arrays/sparse.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import {
  type Adjacency,
  compress,
  type Duplicates,
  findAsymmetry,
  findEdge,
  transpose,
} from './adjacency.js';
import { checkList, checkVertex, checkVertices } from './checks.js';
import { MOST_ENTRIES, MOST_VERTICES } from './program.js';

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

/** @internal The edges out of each vertex and into it. A directed graph is transposed on first use. */
export let sidesOf: (graph: Graph) => { out: Adjacency; into: Adjacency };

function checkWeights(weights: ArrayLike<unknown>, place: (at: number) => string): void {
  for (let at = 0; at < weights.length; at++)
    if (!Number.isFinite(weights[at]))
      throw new InputError(
        `the weight of ${place(at)} is ${String(weights[at])}, but must be a finite number`,
      );
}

export class Graph {
  readonly vertices: number;
  /** Distinct edges. An undirected one counts once. */
  readonly edges: number;
  readonly directed: boolean;
  readonly weighted: boolean;
  readonly #out: Adjacency;
  #into?: Adjacency;

  private constructor(key: symbol, out: Adjacency, directed: boolean) {
    if (key !== PRIVATE)
      throw new InputError('make a graph with Graph.fromEdges or Graph.fromMatrix');
    const { starts, neighbors, weights } = (this.#out = out);
    this.#into = directed ? undefined : out;
    this.vertices = starts.length - 1;
    let loops = 0;
    for (let vertex = 0; vertex < this.vertices; vertex++)
      if (findEdge(out, vertex, vertex) >= 0) loops++;
    this.edges = directed ? neighbors.length : (neighbors.length + loops) / 2;
    this.directed = directed;
    this.weighted = weights !== undefined;
    Object.freeze(this);
  }

  /** Self-loops are kept. */
  static fromEdges(
    edges: EdgeList,
    { directed = false, duplicates = 'min' }: EdgeOptions = {},
  ): Graph {
    if (typeof edges !== 'object' || edges === null)
      throw new InputError('the edges must be { vertices, sources, targets, weights? }');
    if (!['min', 'sum', 'first'].includes(duplicates))
      throw new InputError(`duplicates must be min, sum or first, but is ${String(duplicates)}`);
    const { vertices, weights } = edges;
    checkWhole('vertices', vertices, 0, MOST_VERTICES);
    const count = checkList(edges.sources, 'sources');
    checkWhole('the number of edges', count, 0, directed ? MOST_ENTRIES : MOST_ENTRIES >> 1);
    checkList(edges.targets, 'targets', count);
    if (weights !== undefined) {
      checkList(weights, 'weights', count);
      checkWeights(weights, (at) => `edge ${at}`);
    }
    const [sources, targets] = (['sources', 'targets'] as const).map((end) =>
      checkVertices(edges[end], end, vertices),
    );
    const values =
      weights instanceof Float64Array ? weights : weights && Float64Array.from(weights);
    const out = compress({ vertices, sources, targets, weights: values }, !directed, duplicates);
    if (out.weights && duplicates === 'sum') checkWeights(out.weights, () => 'a repeated edge');
    return new Graph(PRIVATE, out, Boolean(directed));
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
    return new Graph(PRIVATE, out, Boolean(directed || lone));
  }

  /** A copy of the vertices that edges from this one lead to, in ascending order. */
  neighbors(vertex: number): Int32Array {
    const { starts, neighbors } = this.#out;
    checkVertex(vertex, 'the vertex', this.vertices);
    return neighbors.slice(starts[vertex], starts[vertex + 1]);
  }

  /** A copy. An undirected edge has two entries. */
  toMatrix(): SparseMatrix {
    const { starts, neighbors, weights } = this.#out;
    return {
      rows: this.vertices,
      columns: this.vertices,
      rowStarts: starts.slice(),
      columnIndices: neighbors.slice(),
      ...(weights && { values: weights.slice() }),
    };
  }

  static {
    sidesOf = (graph) => {
      if (typeof graph !== 'object' || graph === null || !(#out in graph))
        throw new InputError('the graph must come from Graph.fromEdges or Graph.fromMatrix');
      return { out: graph.#out, into: (graph.#into ??= transpose(graph.#out)) };
    };
  }
}
