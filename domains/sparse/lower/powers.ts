// The matrix powers kernel. From v(0) it computes, for each level j up to the depth,
//   v(j) = scale(j) (A v(j-1) - center v(j-1)) - damping(j) v(j-2),
// which gives plain powers or Chebyshev polynomials, and then the Gram matrix of any vectors.
import { type ArrayView, code, type LoopProgram, type Value } from '../../../emit/loops/index.js';
import type { Traits } from '../../../emit/targets/target.js';
import { granuleOf, LANES, type SparseVariant, type Tile, TILES } from '../variant.js';
import { clearGram, dottedSlots, gramKernel, grams } from './gram.js';
import { forEachPart, inLanes, MARGIN, part, size, sizes, startOf, vectors } from './sizes.js';
import { columns, type SliceProduct, sliceProduct, sliceStarts } from './slices.js';

const indices = (name: string): ArrayView => code.input(name, 'i32');
const [partStarts, blockStarts] = ['partStarts', 'blockStarts'].map(indices);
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

/**
 * Gives the work on one slice, whose first row is `row`, and where it leaves that. The first level
 * has no damping, and reads v(0) twice.
 */
function beginLevel(
  level: Value,
  multiply: SliceProduct,
  store: ArrayView,
  startOfLevel: (level: Value) => Value,
): (slice: Value, row: Value) => ArrayView {
  const shift = code.let('shift', code.math('negate', recurrence.at(0)));
  const scale = code.let('scale', recurrence.at(level.times(2).minus(1)));
  const damping = code.let('damping', recurrence.at(level.times(2)));
  const older = store.from(code.let('older', startOfLevel(level.minus(2).max(0))));
  const old = store.from(code.let('old', startOfLevel(level.minus(1))));
  const fresh = store.from(code.let('fresh', startOfLevel(level)));
  return (slice, row) => {
    const [before, last, result] = [older, old, fresh].map((vector) => vector.from(row));
    multiply(
      slice,
      old,
      (lane) => shift.times(last.at(lane)),
      (lane, sum) => result.at(lane).set(scale.times(sum).minus(damping.times(before.at(lane)))),
    );
    return result;
  };
}

function sweep({ height }: Tile, multiply: SliceProduct, level: Value): void {
  code.describe('One level of a part. The last level also takes the dot products.');
  const advance = beginLevel(level, multiply, vectors, (at) => startOf(levelSlots.at(at)));
  clearGram();
  forBlocks((start, end) => {
    code.for('slice', { start: start.over(height), end: end.over(height) }, (slice) =>
      advance(slice, code.let('row', slice.times(height))),
    );
    code.if(level.eq(size.depth), () => gramKernel()(start, end));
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
      const advance = beginLevel(level, multiply, copies, startOfLevel);
      const output = vectors.from(startOf(levelSlots.at(level)).plus(start)).held('output');
      // Memory is idle during most levels, so each fetches one of the old vectors of the Gram matrix.
      const oldSlot = dottedSlots.at(level.times(2).min(size.dotted.minus(1)).max(0));
      const wanted = vectors.from(startOf(oldSlot).plus(start)).held('wanted');
      // Each level needs one shell of ghosts fewer than the last.
      const lastSlice = shells.from(size.depth.minus(level)).at(1);
      code.for('slice', { start: firstSlice, end: lastSlice }, (slice) => {
        const result = advance(slice, code.let('row', places.at(slice)));
        const done = slice.minus(firstSlice).times(tile.height);
        code.if(slice.lt(ghosts), () => {
          wanted.at(done).prefetch();
          output.from(done).at(AHEAD).prefetch();
          copy(tile.height, result, output.from(done));
        });
      });
    });
    gramKernel()(start, end);
  });
}

/** It depends on neither the size of the matrix, nor that of its blocks, nor the depth. */
export function lowerPowers(variant: SparseVariant, { native }: Traits): LoopProgram {
  const [tile, values] = [TILES[variant.tile], code.input('values', variant.values)];
  const multiply = (): SliceProduct => sliceProduct(tile, values, native);
  const hasGhosts = variant.blockRows > 0;
  const arrays = [sizes, levelSlots, dottedSlots, recurrence, partStarts, blockStarts];
  arrays.push(sliceStarts, columns, values, vectors, grams);
  if (hasGhosts) arrays.push(shellStarts, places, sourceStarts, sources, copies);
  const powers = code.entry('powers', arrays, () => {
    code.describe(
      'v(j) = scale(j) (A v(j-1) - center v(j-1)) - damping(j) v(j-2), and a Gram matrix.',
    );
    if (hasGhosts)
      forEachPart(code.kernel('powersOfBlocks', [part], () => blocked(tile, multiply())));
    else
      forLevels((level) =>
        forEachPart(code.kernel('sweep', [part], () => sweep(tile, multiply(), level))),
      );
  });
  const comment = [`Matrix powers in ${variant.tile} tiles of ${variant.values}.`];
  return code.program([powers], { comment, relaxed: true });
}
