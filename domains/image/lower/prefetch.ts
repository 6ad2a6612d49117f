// Software prefetch for passes whose images outgrow the caches. A processor's own stops at the end of
// each page and of each row of a tile, and it rests while the rows that are kept are worked on.
import type { ArrayView } from '../../../emit/loops/index.js';
import { BYTES } from '../../../emit/loops/program.js';
import { addressOf, displaced, type Point } from './points.js';
import type { Reach } from './reach.js';

export const LINE_BYTES = 64;

/** About what a core can have under way. Half or twice as much was slower. */
const AHEAD_BYTES = 2048;

/** An array that a stage reads or writes, and how far around the point. */
export interface Access {
  readonly array: ArrayView;
  readonly reach: Reach;
}

interface Walk {
  readonly shape: readonly number[];
  readonly tile: readonly number[];
  readonly jam: number;
  readonly lanes: number;
}

export function prefetch(
  point: Point,
  accesses: readonly Access[],
  { shape, tile, jam, lanes }: Walk,
): void {
  const width = shape[shape.length - 1];
  for (const { array, reach } of accesses) {
    const bytes = BYTES[array.type];
    const rowBytes = tile[tile.length - 1] * bytes;
    // Only the front of a stencil is new: the rest was read for earlier rows or planes.
    const axis = reach.after.slice(0, -1).findIndex((after) => after > 0);
    const front = axis < 0 ? 0 : shape.slice(axis + 1).reduce((a, b) => a * b, reach.after[axis]);
    const isLong = shape.length === 1 || rowBytes > 2 * AHEAD_BYTES;
    const ahead = isLong
      ? AHEAD_BYTES / bytes
      : Math.ceil(AHEAD_BYTES / rowBytes / jam) * jam * width;
    const later = point.with(-1, displaced(point[point.length - 1], front + ahead));
    array.at(addressOf(later, shape)).prefetch(lanes);
  }
}
