// Chooses how a GPU's blocks share out a nest: the tile of each, the order of its threads, into how many
// parts a sum is cut, and which operands pass through shared memory. It asks nothing of the device, so
// every device adds in the same order.
import { product } from '../../layout.js';
import { type Dimension, isSummed } from '../tiling.js';

const WARP = 32;
const THREADS = 256;
/** Several times what a large GPU runs at once, so that the last to finish leave little of it idle. */
const BLOCKS = 4096;
export const FULL_GRID = BLOCKS * THREADS;
/** In elements. Loads coalesce best, and cuBLAS runs fastest, from a multiple of 256 bytes. */
export const ALIGNMENT = 64;
/** Memory is read in pieces of this size. */
const SECTOR_BYTES = 32;
/** A tile's arrays may take this much, which leaves room for several blocks on a multiprocessor. */
const SHARED_BYTES = 36 * 1024;
/** The points of a tile that passes through shared memory. */
const STAGED_POINTS = { usual: 1024, most: 4096 };
/** An operand up to this length stays in the first cache, in whatever order it is read. */
const CACHED_ELEMENTS = 1024;
/** A sum of up to this many terms belongs to one thread. */
const SHORT_SUM = 32;
/** The terms that repay a thread of their own, and those for each thread that repay a second launch. */
const TERMS = { lane: 8, part: 16 };

/** An operand's share of a tile, in shared memory. */
export interface Stage {
  /** The dimensions that it has, slowest first. */
  readonly order: readonly number[];
  /** By dimension. */
  readonly strides: readonly number[];
  readonly length: number;
}

/** Dimensions are given by their positions. */
export interface Blocking {
  /** Slowest first. Neighbouring threads take neighbouring points of the last. */
  readonly order: readonly number[];
  /** By dimension. */
  readonly tiles: readonly number[];
  /** By dimension, the blocks that take its tiles in turn. Only a summed one has several. */
  readonly parts: readonly number[];
  /** Whether each thread adds all terms of its element, however large their tiles are. */
  readonly isShort: boolean;
  /** By array, where the target is 0. */
  readonly stages: ReadonlyMap<number, Stage>;
}

/** The size of equal pieces of an extent, none above `most`. */
export const evenly = (extent: number, most: number): number =>
  Math.ceil(extent / Math.ceil(extent / Math.max(Math.floor(most), 1)));

/** Among many tiles, a short last one wastes less than an odd width would. */
const sideFor = (extent: number, most: number): number =>
  extent < 4 * most ? evenly(extent, most) : Math.max(Math.floor(most), 1);

/** @param bytes Of one element. */
export function blocking(dimensions: readonly Dimension[], bytes: number): Blocking {
  const all = [...dimensions.keys()];
  const extents = dimensions.map(({ extent }) => extent);
  const over = (sides: readonly number[], some: readonly number[]): number =>
    product(some.map((n) => sides[n]));
  const fastestFirst = (array: number): number[] =>
    all
      .filter((n) => dimensions[n].strides[array] > 0 && extents[n] > 1)
      .sort((a, b) => dimensions[a].strides[array] - dimensions[b].strides[array]);
  const arrays = [...(dimensions.at(0)?.strides.keys() ?? [0])];
  const lengths = arrays.map((array) => over(extents, fastestFirst(array)));
  const isSum = (n: number): boolean => isSummed(dimensions[n]);
  const terms = over(extents, all.filter(isSum));
  const isShort = terms <= SHORT_SUM;

  // Threads follow the array that most of the traffic goes to.
  const leader = isShort ? 0 : lengths.lastIndexOf(Math.max(...lengths));
  const order = [...new Set([...fastestFirst(leader), ...fastestFirst(0), ...all])];
  const [summed, kept] = [order.filter(isSum), order.filter((n) => !isSum(n))];
  const spread = isShort ? kept : order;

  /** The least tiles within which each of these arrays has runs of about this length. */
  function withRuns(given: readonly number[], run: number): number[] {
    const tiles = all.map((n) => (isShort && isSum(n) ? extents[n] : 1));
    for (const array of given)
      fastestFirst(array).reduce((left, n) => {
        tiles[n] = Math.max(tiles[n], sideFor(extents[n], left));
        return left / tiles[n];
      }, run);
    return tiles;
  }

  /** Widens some dimensions in turn, while the tile has at most so many points along `within`. */
  const widened = (given: number[], some: number[], points: number, within = spread): number[] =>
    some.reduce((tiles, n) => {
      const side = sideFor(extents[n], (points * tiles[n]) / over(tiles, within));
      return tiles.with(n, Math.max(tiles[n], side));
    }, given);

  /** Threads go to the sum only as far as the elements of the target are too few for them. */
  function filled(given: number[], points: number): number[] {
    const ways = Math.min(FULL_GRID / lengths[0], terms / TERMS.lane, points / over(given, kept));
    return widened(isShort ? given : widened(given, summed, ways, summed), kept, points);
  }

  /** Whether the first warp touches over twice the sectors that neighbouring elements would. */
  function isScattered(array: number, tiles: readonly number[]): boolean {
    const sectors = Array.from({ length: WARP }, (_, thread) => {
      let [rest, offset] = [thread, 0];
      for (const n of spread) {
        offset += (rest % tiles[n]) * dimensions[n].strides[array];
        rest = Math.floor(rest / tiles[n]);
      }
      return Math.floor((offset * bytes) / SECTOR_BYTES);
    });
    return new Set(sectors).size > (2 * WARP * bytes) / SECTOR_BYTES;
  }

  /** It keeps the operand's order. An odd stride from thread to thread puts them on different banks. */
  function stageOf(array: number, tiles: readonly number[]): Stage {
    const own = fastestFirst(array);
    const across = spread.find((n) => own.includes(n));
    const strides = all.map(() => 0);
    const length = own.reduce((next, n) => {
      strides[n] = n === across ? next | 1 : next;
      return strides[n] * tiles[n];
    }, 1);
    return { order: own.toReversed(), strides, length };
  }

  function finished(tiles: readonly number[], staged: readonly number[]): Blocking {
    const counts = all.map((n) => Math.ceil(extents[n] / tiles[n]));
    const turns = Math.ceil((TERMS.part * THREADS) / Math.max(over(tiles, spread), THREADS));
    let left = Math.min(BLOCKS / over(counts, kept), over(counts, summed) / turns);
    const parts = all.map(() => 1);
    for (const n of summed.toReversed()) left /= parts[n] = evenly(counts[n], left);
    const stages = new Map(staged.map((array) => [array, stageOf(array, tiles)]));
    return { order: order.toReversed(), tiles, parts, isShort, stages };
  }

  const plain = filled(withRuns([leader], WARP), THREADS);
  const staged = arrays.filter(
    (array) =>
      array > 0 &&
      lengths[array] > CACHED_ELEMENTS &&
      // No order reads a diagonal in runs.
      dimensions[fastestFirst(array)[0]].strides[array] * bytes < SECTOR_BYTES &&
      isScattered(array, isShort ? extents : plain),
  );
  const fits = (tiles: readonly number[]): boolean => {
    const points = over(tiles, spread);
    const sums = isShort ? 0 : points + over(tiles, kept);
    const elements = staged.reduce((sum, array) => sum + stageOf(array, tiles).length, sums);
    return points <= STAGED_POINTS.most && elements * bytes <= SHARED_BYTES;
  };
  for (let run = WARP; staged.length > 0 && run * bytes >= SECTOR_BYTES; run /= 2)
    for (let points = STAGED_POINTS.usual; points >= WARP; points /= 2) {
      const tiles = filled(withRuns([leader, ...staged], run), points);
      if (fits(tiles)) return finished(tiles, staged);
    }
  return finished(plain, []);
}
