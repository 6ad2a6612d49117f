// Compressed rows of a graph, and their making from a list of edges. Entries are first dealt into
// buckets of rows and then sorted within the cache, which is three times as fast as one wide scatter.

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

const BUCKET_ENTRIES = 2 ** 14;
const MOST_BUCKETS = 2 ** 11;
const DIGIT_BITS = 11;

/** Bucket `b` has the rows whose high bits are `b`. Entries keep the order of their edges. */
interface Buckets {
  readonly ends: Int32Array;
  readonly lowRows: Uint16Array;
  readonly neighbors: Int32Array;
  readonly weights?: Float64Array;
}

function deal(
  { vertices, sources, targets, weights }: Edges,
  mirrors: boolean,
  shift: number,
): Buckets {
  const ends = new Int32Array((vertices >> shift) + 1);
  for (let edge = 0; edge < sources.length; edge++) {
    ends[sources[edge] >> shift]++;
    if (mirrors && sources[edge] !== targets[edge]) ends[targets[edge] >> shift]++;
  }
  const count = toStarts(ends);
  const [lowRows, neighbors] = [new Uint16Array(count), new Int32Array(count)];
  const dealt = weights && new Float64Array(count);
  const mask = (1 << shift) - 1;
  const put = (row: number, column: number, edge: number): void => {
    const at = ends[row >> shift]++;
    lowRows[at] = row & mask;
    neighbors[at] = column;
    if (dealt) dealt[at] = weights[edge];
  };
  for (let edge = 0; edge < sources.length; edge++) {
    put(sources[edge], targets[edge], edge);
    if (mirrors && sources[edge] !== targets[edge]) put(targets[edge], sources[edge], edge);
  }
  return { ends, lowRows, neighbors, weights: dealt };
}

/** Replaces each count by the sum of those before it, and gives the total. */
function toStarts(counts: Int32Array): number {
  let total = 0;
  for (let at = 0; at < counts.length; at++) {
    const count = counts[at];
    counts[at] = total;
    total += count;
  }
  return total;
}

/** One stable pass of a radix sort of positions. The length of `counts` is a power of two. */
function sortByDigit(
  keys: Int32Array,
  shift: number,
  counts: Int32Array,
  from: Int32Array,
  to: Int32Array,
): void {
  const mask = counts.length - 1;
  counts.fill(0);
  for (let at = 0; at < keys.length; at++) counts[(keys[at] >> shift) & mask]++;
  toStarts(counts);
  for (let at = 0; at < keys.length; at++)
    to[counts[(keys[from[at]] >> shift) & mask]++] = from[at];
}

/** @param mirrors Whether each edge also stands for its reverse. */
export function compress(edges: Edges, mirrors: boolean, duplicates: Duplicates): Adjacency {
  const { vertices, sources } = edges;
  const wanted = Math.min(MOST_BUCKETS, 1 + sources.length / BUCKET_ENTRIES);
  const shift = Math.min(16, Math.ceil(Math.log2(1 + vertices / wanted)));
  const { ends, lowRows, neighbors, weights } = deal(edges, mirrors, shift);
  const largest = ends.reduce((most, end, at) => Math.max(most, end - (ends[at - 1] ?? 0)), 0);
  const [columns, rows, first, second] = [0, 1, 2, 3].map(() => new Int32Array(largest));
  const values = new Float64Array(weights ? largest : 0);
  const [digits, rowCounts] = [new Int32Array(1 << DIGIT_BITS), new Int32Array(1 << shift)];
  const starts = new Int32Array(vertices + 1);

  /** Sorts a bucket, and writes its distinct entries back from `kept` on. */
  const finish = (bucket: number, kept: number): number => {
    const [start, end] = [ends[bucket - 1] ?? 0, ends[bucket]];
    const count = end - start;
    columns.set(neighbors.subarray(start, end));
    rows.set(lowRows.subarray(start, end));
    if (weights) values.set(weights.subarray(start, end));
    let [order, spare] = [first, second];
    for (let at = 0; at < count; at++) order[at] = at;
    for (let bit = 0; 2 ** bit < vertices; bit += DIGIT_BITS, [order, spare] = [spare, order])
      sortByDigit(columns.subarray(0, count), bit, digits, order, spare);
    sortByDigit(rows.subarray(0, count), 0, rowCounts, order, spare);
    for (let low = 0, at = 0, row = bucket << shift; low < 1 << shift && row < vertices; low++) {
      for (let last = -1; at < rowCounts[low]; at++) {
        const entry = spare[at];
        if (columns[entry] !== last) {
          if (weights) weights[kept] = values[entry];
          neighbors[kept++] = last = columns[entry];
        } else if (weights && duplicates === 'sum') weights[kept - 1] += values[entry];
        else if (weights && duplicates === 'min')
          weights[kept - 1] = Math.min(weights[kept - 1], values[entry]);
      }
      starts[++row] = kept;
    }
    return kept;
  };
  const count = ends.reduce((kept, _, bucket) => finish(bucket, kept), 0);
  // A copy would double the peak of memory, so it is made only to free much of it.
  const cut = count < 0.75 * neighbors.length ? 'slice' : 'subarray';
  return { starts, neighbors: neighbors[cut](0, count), weights: weights?.[cut](0, count) };
}

export function edgesOf({ starts, neighbors, weights }: Adjacency): Edges {
  const sources = new Int32Array(neighbors.length);
  for (let row = 0; row + 1 < starts.length; row++)
    for (let at = starts[row]; at < starts[row + 1]; at++) sources[at] = row;
  return { vertices: starts.length - 1, sources, targets: neighbors, weights };
}

export function transpose(adjacency: Adjacency): Adjacency {
  const edges = edgesOf(adjacency);
  return compress({ ...edges, sources: edges.targets, targets: edges.sources }, false, 'first');
}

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
