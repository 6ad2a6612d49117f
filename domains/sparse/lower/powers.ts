// The matrix powers kernel. From v(0) it computes, for each level j up to the depth,
//   v(j) = scale(j) (A v(j-1) - center v(j-1)) - damping(j) v(j-2),
// which gives plain powers or Chebyshev polynomials, and then the Gram matrix of any vectors.
import { type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import { granuleOf, LANES, type SparseVariant, type Tile, TILES } from '../variant.js';
import { clearGram, dottedSlots, gramKernel } from './gram.js';
import { sweep } from './product.js';
import {
  indices,
  inLanes,
  inParts,
  MARGIN,
  part,
  partStarts,
  size,
  startOf,
  vectors,
} from './sizes.js';
import { type SliceProduct, sliceProduct, tilesNamed } from './slices.js';

const blockStarts = indices('blockStarts');
const [shellStarts, places, levelSlots] = ['shellStarts', 'places', 'levelSlots'].map(indices);
const [sourceStarts, sources] = ['sourceStarts', 'sources'].map(indices);
/** The center, and then the scale and the damping of each level. */
const recurrence = code.input('recurrence', 'f64');
/** For each part, a private vector for each level. */
const copies = code.array('copies', 'f64');

/** How many rows ahead a result's cache line is fetched. */
const AHEAD = 64;

const forLevels = (body: (level: Value) => void): void =>
  code.for('level', { start: 1, end: size.depth.plus(1) }, body);

const forBlocks = (body: (start: Value, end: Value, block: Value) => void): void =>
  code.for('block', partStarts.span(part), (block) => {
    const { start, end } = blockStarts.span(block);
    body(code.let('start', start), code.let('end', end), block);
  });

/** The numbers and vectors of a level. The first has no damping, and reads v(0) twice. */
function beginLevel(
  level: Value,
  store: ArrayView,
  startOfLevel: (level: Value) => Value,
): { shift: Value; old: ArrayView; fresh: ArrayView; finish(row: Value, sum: Value): void } {
  const shift = code.let('shift', code.math('negate', recurrence.at(0)));
  const scale = code.let('scale', recurrence.at(level.times(2).minus(1)));
  const damping = code.let('damping', recurrence.at(level.times(2)));
  const older = store.from(code.let('older', startOfLevel(level.minus(2).max(0))));
  const old = store.from(code.let('old', startOfLevel(level.minus(1))));
  const fresh = store.from(code.let('fresh', startOfLevel(level)));
  const finish = (row: Value, sum: Value): void =>
    fresh.at(row).set(scale.times(sum).minus(damping.times(older.at(row))));
  return { shift, old, fresh, finish };
}

function wholeLevel({ tile, values }: SparseVariant, hasLanes: boolean, level: Value): void {
  code.describe('One level of a part. The last level also takes the dot products.');
  const { shift, old, finish } = beginLevel(level, vectors, (at) => startOf(levelSlots.at(at)));
  clearGram();
  sweep(tile, tilesNamed('', values), hasLanes, old, (start, end, sums) => {
    inLanes('row', { start, end }, (row) =>
      finish(row, sums.at(row).plus(shift.times(old.at(row)))),
    );
    code.if([level.eq(size.depth), size.dotted.gt(0)], () => gramKernel()(start, end));
  });
}

function copy(length: number, origin: ArrayView, target: ArrayView): void {
  const [from, to] = [origin.held('from'), target.held('to')];
  if (length === LANES) inLanes('lane', { end: LANES }, (lane) => to.at(lane).set(from.at(lane)));
  else for (let n = 0; n < length; n++) to.at(n).set(from.at(n));
}

function blocked(tile: Tile, multiply: SliceProduct): void {
  code.describe('Takes each block of a part through all levels, in private copies with ghosts.');
  const own = code.let('own', part.times(size.shells.plus(1)).times(size.placeStride).plus(MARGIN));
  const input = vectors.from(startOf(levelSlots.at(0))).held('input');
  const granule = granuleOf(tile);
  clearGram();
  forBlocks((start, end, block) => {
    const first = code.let('firstSource', sourceStarts.at(block));
    code.for('source', { start: first, end: sourceStarts.at(block.plus(1)) }, (source) => {
      const place = own.plus(source.minus(first).times(granule));
      copy(granule, input.from(sources.at(source)), copies.from(place));
    });
    const shells = shellStarts.from(block.times(size.shells)).held('shell');
    const firstSlice = code.let('firstSlice', shells.at(0));
    const ghosts = code.let('firstGhost', shells.at(1));
    forLevels((level) => {
      const startOfLevel = (at: Value): Value => own.plus(at.times(size.placeStride));
      const { shift, old, fresh, finish } = beginLevel(level, copies, startOfLevel);
      const output = vectors.from(startOf(levelSlots.at(level)).plus(start)).held('output');
      // Memory is idle during most levels, so each fetches one of the old vectors of the Gram matrix.
      const oldSlot = dottedSlots.at(level.times(2).min(size.dotted.minus(1)).max(0));
      const wanted = vectors.from(startOf(oldSlot).plus(start)).held('wanted');
      // Each level needs one shell of ghosts fewer than the last.
      const lastSlice = shells.from(size.depth.minus(level)).at(1);
      code.for('slice', { start: firstSlice, end: lastSlice }, (slice) => {
        const row = code.let('row', places.at(slice));
        multiply(
          slice,
          old,
          (lane) => shift.times(old.from(row).at(lane)),
          (lane, sum) => finish(row.plus(lane), sum),
        );
        const done = slice.minus(firstSlice).times(tile.height);
        code.if(slice.lt(ghosts), () => {
          wanted.at(done).prefetch();
          output.from(done).at(AHEAD).prefetch();
          copy(tile.height, fresh.from(row), output.from(done));
        });
      });
    });
    gramKernel()(start, end);
  });
}

/** It depends on neither the size of the matrix, nor that of its blocks, nor the depth. */
export function lowerPowers(variant: SparseVariant, hasLanes: boolean): void {
  code.describe(
    'v(j) = scale(j) (A v(j-1) - center v(j-1)) - damping(j) v(j-2), and a Gram matrix.',
  );
  const [tile, tiles] = [TILES[variant.tile], tilesNamed('', variant.values)];
  if (variant.blockRows > 0)
    inParts('powersOfBlocks', () => blocked(tile, sliceProduct(tile, tiles, hasLanes)));
  else forLevels((level) => inParts('sweep', () => wholeLevel(variant, hasLanes, level)));
}
