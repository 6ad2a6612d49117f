// Chooses the shape of a loop nest from the strides of its arrays: which dimensions merge, which one
// is innermost, and tiles within which every array is touched in long contiguous runs.
import type { Value } from '../../loops/index.js';
import { product } from '../layout.js';

export interface Dimension {
  readonly extent: number;
  /** Where the loop ends, if that is not always the extent. Only with `steps` can it be above it. */
  readonly limit?: Value;
  /** For each array, the target first. The dimension is summed if the target's is 0. */
  readonly strides: readonly number[];
  /** The strides at run time, if extents are variable. There is then a limit too. */
  readonly steps?: readonly Value[];
}

export interface Tiled extends Dimension {
  readonly tile: number;
}

export interface Tiling {
  /** The loops over tiles, outermost first. */
  readonly outer: readonly Tiled[];
  /** The loops within a tile, outermost first. */
  readonly inner: readonly Tiled[];
  /** Small dimensions that are written out within the innermost loop. */
  readonly unrolled: readonly Dimension[];
}

/** The elements of all arrays in one tile: a part of a second-level cache. */
const TILE_ELEMENTS = 16_384;
/** An array up to this size stays in the cache, in whatever order it is read. */
const CACHED_ELEMENTS = 16_384;

/** Elements this far apart share a set of the first-level cache, which holds only about 8 of them. */
const CONFLICT = { stride: 512, ways: 8 };
/** GCC vectorizes neighbouring loads of a wider stride by loading all that lies between them. */
const WIDEST_INTERLEAVING = 8;

export const isSummed = ({ strides }: Dimension): boolean => strides[0] === 0;

export const tileCount = ({ extent, tile }: Tiled): number => Math.ceil(extent / tile);

/** Drops dimensions of extent 1, and makes one of those that lie side by side in every array. */
export function merged(dimensions: readonly Dimension[]): Dimension[] {
  const kept = dimensions.filter(({ extent, limit }) => extent !== 1 || limit);
  for (const fast of kept.filter(({ limit }) => !limit)) {
    const slow = kept.find(
      (other) =>
        other !== fast &&
        other.strides.every((stride, array) => stride === fast.strides[array] * fast.extent),
    );
    if (!slow) continue;
    const limit = slow.limit?.times(fast.extent);
    const both = { extent: slow.extent * fast.extent, limit, strides: fast.strides };
    return merged([...kept.filter((other) => other !== fast && other !== slow), both]);
  }
  return kept;
}

/** Cycles for each element if this dimension is innermost: its loads and stores, and a loop's start. */
function innermostCost(dimension: Dimension): number {
  const accesses = dimension.strides.map(
    (stride, array) => (stride > 1 ? 1 : stride / 4) * (array === 0 ? 2 : 1),
  );
  return accesses.reduce((a, b) => a + b) + (isSummed(dimension) ? 12 : 4) / dimension.extent;
}

/** The tile of at least `wanted` that leaves the least remainder, and none if it nearly can. */
function evenTile(extent: number, wanted: number): number {
  if (2 * wanted > extent) return extent;
  for (let tile = wanted; tile <= 1.5 * wanted; tile++) if (extent % tile === 0) return tile;
  return wanted;
}

/**
 * Splits short dimensions off a sum, to be written out. The innermost loop then uses each element
 * that it loads several times, and follows several streams through memory at once.
 */
function unrolling(
  dimensions: readonly Dimension[],
  innermost: Dimension,
): { rest: Dimension[]; unrolled: Dimension[] } {
  const rest = [...dimensions];
  const unrolled: Dimension[] = [];
  const interleaves = ({ strides }: Dimension): boolean =>
    innermost.strides.some(
      (stride, array) =>
        stride > WIDEST_INTERLEAVING && strides[array] > 0 && strides[array] < stride,
    );
  const unroll = (factors: readonly number[], suits: (dimension: Dimension) => boolean): void => {
    const candidates = dimensions.filter(
      (d) => d !== innermost && !d.limit && rest.includes(d) && suits(d) && !interleaves(d),
    );
    candidates.sort((a, b) => Math.max(...a.strides) - Math.max(...b.strides));
    for (const dimension of candidates) {
      const { extent, strides } = dimension;
      const factor = factors.find((candidate) => extent % candidate === 0);
      if (!factor) continue;
      unrolled.push({ extent: factor, strides });
      const coarse = { extent: extent / factor, strides: strides.map((stride) => stride * factor) };
      rest.splice(rest.indexOf(dimension), 1, ...(coarse.extent > 1 ? [coarse] : []));
      return;
    }
  };
  unroll([4, 3, 5, 2, 7], (dimension) => isSummed(dimension) !== isSummed(innermost));
  // The second one pays only if it reuses an operand that the first one streams.
  const [first] = unrolled;
  const reuses = ({ strides }: Dimension): boolean =>
    strides.some(
      (stride, array) => stride === 0 && first.strides[array] * innermost.strides[array] > 0,
    );
  if (first?.extent <= 4)
    unroll([3, 4, 2], (dimension) => !isSummed(dimension) && reuses(dimension));
  return { rest, unrolled };
}

/** @param unroll Whether the work repays longer code. */
export function tiling(given: readonly Dimension[], unroll: boolean): Tiling {
  if (given.length === 0) return { outer: [], inner: [], unrolled: [] };
  const vector = given.reduce((a, b) => (innermostCost(b) < innermostCost(a) ? b : a));
  const { rest: dimensions, unrolled } =
    unroll && given.some(isSummed) ? unrolling(given, vector) : { rest: given, unrolled: [] };
  const innermost = dimensions.indexOf(vector);
  const arrays = [...vector.strides.keys()];
  const touched = (array: number, sides: readonly number[]): number =>
    product(sides.filter((_, n) => dimensions[n].strides[array] > 0)) *
    product(unrolled.map(({ extent, strides }) => (strides[array] > 0 ? extent : 1)));
  const extents = dimensions.map(({ extent }) => extent);
  const sizes = arrays.map((array) => touched(array, extents));
  const largestFirst = arrays.toSorted((a, b) => sizes[b] - sizes[a]);
  const streamed = largestFirst.filter(
    (array) => sizes[array] > Math.min(CACHED_ELEMENTS, Math.max(...sizes) / 2),
  );

  let tiles = extents.map((extent, n) => (n === innermost ? evenTile(extent, CONFLICT.ways) : 1));
  const conflicts = vector.strides.some((stride) => stride > 0 && stride % CONFLICT.stride === 0);
  const attempt = (wanted: readonly number[]): boolean => {
    const larger = tiles.map((tile, n) =>
      wanted[n] > tile && !(conflicts && n === innermost) ? evenTile(extents[n], wanted[n]) : tile,
    );
    const footprint = arrays.reduce((sum, array) => sum + touched(array, larger), 0);
    if (footprint > TILE_ELEMENTS || larger.every((tile, n) => tile === tiles[n])) return false;
    tiles = larger;
    return true;
  };
  for (let run = 2; run <= TILE_ELEMENTS; run *= 2) {
    for (const array of streamed)
      attempt(
        dimensions.map(({ strides }) => (strides[array] ? Math.ceil(run / strides[array]) : 1)),
      );
  }

  // A small array's strides count for less, since it stays in the cache.
  const nearness = dimensions.map(({ strides }) =>
    Math.min(...arrays.map((array) => (strides[array] || Infinity) / Math.sqrt(sizes[array]))),
  );
  const rank = (n: number): number => (n === innermost ? 0 : nearness[n]);
  const innermostFirst = [...dimensions.keys()].sort((a, b) => rank(a) - rank(b));
  const double = (n: number): boolean => attempt(tiles.with(n, 2 * tiles[n]));
  while (innermostFirst.filter(double).length > 0);

  const tiled = dimensions.map((dimension, n) => ({ ...dimension, tile: tiles[n] }));
  const stride = ({ strides }: Tiled): number => strides[largestFirst[0]] || Infinity;
  return {
    unrolled,
    outer: tiled
      .filter((dimension) => tileCount(dimension) > 1 || (dimension.limit && dimension.tile === 1))
      .sort((a, b) => Number(isSummed(a)) - Number(isSummed(b)) || stride(b) - stride(a) || 0),
    inner: innermostFirst
      .map((n) => tiled[n])
      .filter(({ tile }) => tile > 1)
      .reverse(),
  };
}
