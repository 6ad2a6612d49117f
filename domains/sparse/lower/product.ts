// A sweep over a part of the matrix, in any layout without ghosts.
import { type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import { type Tile, type TileName, TILES } from '../variant.js';
import { bandProduct } from './bands.js';
import { CHUNK, forChunks, STRIP } from './sizes.js';
import { sliceProduct, type Tiles } from './slices.js';
import { stencilProduct } from './stencil.js';

function storedProduct(
  tile: Tile,
  tiles: Tiles,
  hasLanes: boolean,
  x: ArrayView,
): (start: Value, end: Value, sums: ArrayView) => void {
  if (tile.kind === 'band') return bandProduct(tiles, x);
  const [multiply, { height }] = [sliceProduct(tile, tiles, hasLanes, true), tile];
  const zero = (): Value => code.value(0, 'f64');
  return (start, end, sums) =>
    code.for('slice', { start: start.over(height), end: end.over(height) }, (slice) => {
      const result = sums.from(slice.times(height)).held('result');
      multiply(slice, x, zero, (lane, sum) => result.at(lane).set(sum));
    });
}

/** Hands each chunk of A x to `finish`, while it and its part of x are in the first cache. */
export function sweep(
  name: TileName,
  tiles: Tiles,
  hasLanes: boolean,
  x: ArrayView,
  finish: (start: Value, end: Value, sums: ArrayView) => void,
): void {
  const [tile, sums] = [TILES[name], code.scratch('products', 'f64', CHUNK + STRIP)];
  const multiply =
    tile.kind === 'stencil' ? stencilProduct(x) : storedProduct(tile, tiles, hasLanes, x);
  forChunks((start, end) => {
    const results = sums.from(code.value(0).minus(start));
    multiply(start, end, results);
    finish(start, end, results);
  });
}
