// Compressed rows of a graph, and their making from a list of edges.
import {
  COUNT,
  DUPLICATES,
  EXPAND,
  FILL,
  lowerCompression,
  SCATTER,
  SIZES,
} from './lower/compress.js';
import { setUpBy, type Work } from './set-up.js';

/** The neighbours of each vertex ascend, and none comes twice. No caller ever holds these arrays. */
export interface Adjacency {
  readonly starts: Int32Array;
  readonly neighbors: Int32Array;
  readonly weights?: Float64Array;
}

export type Duplicates = 'min' | 'sum' | 'first';

/** Checked edges. */
export interface Edges {
  readonly vertices: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
  readonly weights?: Float64Array;
}

const BUCKET_EDGES = 2 ** 12;
/** With more, the places that a part writes to would not all stay in its cache. */
const USUAL_MOST_BUCKETS = 2 ** 11;

/** Of a digit, and of the row within a bucket. */
const MOST_DIGIT_BITS = 12;

/** The edges looked at, the rows that stay in a core's cache, and the most edges for each vertex. */
const [SAMPLE, NEAR, SHORT_ROW] = [64, 2 ** 13, 8];

export const compression = setUpBy('compression', lowerCompression);

/** With the counter that follows them. */
const sizesOf = (given: Partial<Record<(typeof SIZES)[number], number>>): Int32Array =>
  Int32Array.of(...SIZES.map((name) => given[name] ?? 0), 0);

/** Whether the rows are short, and most edges of a sample lie near the ones before them. */
function comeInOrder({ vertices, sources, targets }: Edges): boolean {
  const stride = Math.ceil(sources.length / SAMPLE);
  const isFar = (ends: Int32Array, at: number): boolean => Math.abs(ends[at] - ends[at - 1]) > NEAR;
  let far = 0;
  for (let at = 1; at < sources.length; at += stride)
    far += Number(isFar(sources, at) || isFar(targets, at));
  return far <= SAMPLE / 8 && sources.length <= SHORT_ROW * vertices;
}

/** A copy would double the peak of memory, so it is made only to free much of it. */
function trimmed({ starts, neighbors, weights }: Adjacency): Adjacency {
  const count = starts[starts.length - 1];
  const cut = count < 0.75 * neighbors.length ? 'slice' : 'subarray';
  return { starts, neighbors: neighbors[cut](0, count), weights: weights?.[cut](0, count) };
}

/** @param mirrors Whether each edge also stands for its reverse. */
export const compressed = (
  list: Edges,
  mirrors: boolean,
  duplicates: Duplicates,
): Work<Adjacency> =>
  function* ({ partsFor, zeros, placed }) {
    const { vertices, weights } = list;
    const edges = list.sources.length;
    const [sources, targets] = [placed(list.sources), placed(list.targets)];
    const given = weights ? placed(weights) : new Float64Array(1);
    const facts = {
      ...{ vertices, edges, mirrors: Number(mirrors), weighted: Number(weights !== undefined) },
      duplicates: DUPLICATES.indexOf(weights ? duplicates : 'first'),
    };
    const most = (mirrors ? 2 : 1) * edges;
    const work = vertices + most;
    const room = (length: number): [Int32Array, Float64Array] => [
      zeros(Int32Array, length),
      zeros(Float64Array, weights ? length : 1),
    ];

    if (comeInOrder(list)) {
      const [sizes, starts] = [sizesOf(facts), zeros(Int32Array, vertices + 2)];
      const [neighbors, values] = room(most);
      yield [SCATTER, [sizes, sources, targets, given, starts, neighbors, values], work];
      if (sizes[SIZES.indexOf('largest')] === 0)
        return trimmed({ starts: starts.subarray(0, -1), neighbors, weights: weights && values });
    }

    const bitsOf = (count: number): number => Math.ceil(Math.log2(Math.max(count, 2)));
    const columnBits = bitsOf(vertices);
    const wanted = Math.min(USUAL_MOST_BUCKETS, 1 + edges / BUCKET_EDGES);
    const rowBits = Math.min(bitsOf(vertices / wanted), 32 - columnBits, MOST_DIGIT_BITS);
    const buckets = Math.ceil(vertices / 2 ** rowBits);
    // A pass clears a counter for each digit, so small buckets take narrow ones.
    const widest = Math.min(MOST_DIGIT_BITS, bitsOf(16 + (2 * edges) / (buckets || 1)));
    const digitBits = Math.ceil(columnBits / (2 * Math.ceil(columnBits / (2 * widest))));
    const dealers = Math.min(partsFor(edges), Math.ceil((edges + 1) / (buckets + 1)));
    const sizes = sizesOf({ ...facts, rowBits, columnBits, digitBits, buckets, dealers });
    const [cursors, bounds] = [dealers * buckets, buckets + 1].map((it) => zeros(Int32Array, it));
    const dealt = [sizes, sources, targets, cursors, bounds];
    yield [COUNT, dealt, work];

    const [entries, largest] = sizes.subarray(SIZES.indexOf('entries'));
    const sorters = Math.min(partsFor(entries), Math.floor((entries + 1) / (largest + 1)));
    sizes[SIZES.indexOf('sorters')] = sorters;
    const [starts, [neighbors, values]] = [zeros(Int32Array, vertices + 1), room(entries)];
    const scratch = [
      ...room(sorters * largest),
      zeros(Int32Array, sorters << Math.max(rowBits, digitBits)),
    ];
    yield [FILL, [...dealt, given, starts, neighbors, values, ...scratch], work];
    return trimmed({ starts, neighbors, weights: weights && values });
  };

/** @param mirrors Keeps each edge as well as its reverse. */
export const reversed = (
  { starts, neighbors, weights }: Adjacency,
  mirrors = false,
): Work<Adjacency> =>
  function* (site) {
    const [vertices, entries] = [starts.length - 1, neighbors.length];
    const targets = site.zeros(Int32Array, entries);
    const sizes = sizesOf({ vertices, dealers: site.partsFor(entries) });
    yield [EXPAND, [sizes, site.placed(starts), targets], vertices + entries];
    const edges = { vertices, sources: neighbors, targets, weights };
    return yield* compressed(edges, mirrors, 'first')(site);
  };

/** The place of an edge, or -1. */
export function findEdge({ starts, neighbors }: Adjacency, source: number, target: number): number {
  let [low, high] = [starts[source], starts[source + 1]];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (neighbors[middle] < target) low = middle + 1;
    else high = middle;
  }
  return low < starts[source + 1] && neighbors[low] === target ? low : -1;
}

/** The first edge whose reverse is missing or has another weight. */
export function findAsymmetry(adjacency: Adjacency): [source: number, target: number] | undefined {
  const { starts, neighbors, weights } = adjacency;
  // In a symmetric matrix, the rows meet the entries of each column in their order.
  const cursors = starts.slice();
  for (let row = 0; row + 1 < starts.length; row++)
    for (let at = starts[row]; at < starts[row + 1]; at++) {
      const column = neighbors[at];
      let mirror = cursors[column]++;
      if (mirror >= starts[column + 1] || neighbors[mirror] !== row)
        mirror = findEdge(adjacency, column, row);
      if (mirror < 0 || (weights && weights[mirror] !== weights[at])) return [row, column];
    }
  return undefined;
}
