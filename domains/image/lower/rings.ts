// The rows of an image that a tile keeps: a ring along the first axis, as wide as the tile and its
// halo. It holds only what the stored image would, so its readers treat the border as they would there.
import { code, type Value } from '../../../emit/loops/index.js';
import { bind } from './numbering.js';
import { displaced, indexOf, offsetBy, type Point } from './points.js';
import type { Demand } from './reach.js';

export interface Ring {
  /** How many rows or planes it holds, and then the extents of one. In one dimension it does not turn. */
  readonly extents: readonly number[];
  /** How far before the tile it starts on each axis. */
  readonly before: readonly number[];
  readonly length: number;
}

const roundUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

/**
 * @param step How many rows it gains at a time.
 * @param line The elements of a cache line, to which the tile's first column is aligned.
 */
export function ringFor(
  { halo, history }: Demand,
  tile: readonly number[],
  step: number,
  line: number,
): Ring {
  const before = halo.before.with(-1, roundUp(halo.before[tile.length - 1], line));
  const extents = tile.map((side, axis) => before[axis] + side + halo.after[axis]);
  // An odd number of lines keeps the rows out of each other's cache sets.
  extents[tile.length - 1] = (Math.ceil(extents[tile.length - 1] / line) | 1) * line;
  if (tile.length > 1) extents[0] = history + step;
  return { extents, before, length: extents.reduce((a, b) => a * b) };
}

/** @param corner Where the tile starts. */
export function placeInRing(
  { extents, before }: Ring,
  start: Value,
  corner: readonly Value[],
  point: Point,
): Value {
  const last = point.length - 1;
  let [row, offset] = [code.value(0), 0];
  point.forEach((at, axis) => {
    if (axis === 0 && last > 0) {
      row = bind(indexOf(displaced(at, before[0])).remainder(extents[0]), 'slot');
      return;
    }
    row = row.times(extents[axis]);
    row = (axis < last ? row.plus(at.base) : row).minus(corner[axis]);
    offset = offset * extents[axis] + at.offset + before[axis];
  });
  return offsetBy(bind(start.plus(row), 'row').plus(point[last].base), offset);
}
