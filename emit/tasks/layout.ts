// The sizes and the grain that a task program runs with, and the geometry that follows from them.
import type { Axis, TaskProgram } from './program.js';

/** Each list goes by the places in the program. */
export interface Layout {
  readonly extents: readonly number[];
  /** For each range, the elements of a tile. */
  readonly tiles: readonly number[];
  /** For each array and each of its axes, the tiles of a block. It is 1 on a whole axis. */
  readonly blocks: readonly (readonly number[])[];
  /** For each fusible loop, the passes of a task, or 0 to leave its tasks apart. */
  readonly fusion: readonly number[];
}

export interface Cut {
  readonly extent: number;
  readonly tile: number;
  readonly tiles: number;
}

export function cutOf(
  axis: Axis,
  { ranges }: Pick<TaskProgram, 'ranges'>,
  layout: Pick<Layout, 'extents' | 'tiles'>,
): Cut {
  if (axis.kind === 'whole') return { extent: axis.extent, tile: axis.extent, tiles: 1 };
  const place = ranges.indexOf(axis.range);
  const [extent, tile] = [layout.extents[place], layout.tiles[place]];
  const tiles = Math.ceil(extent / tile);
  return axis.kind === 'elements' ? { extent, tile, tiles } : { extent: tiles, tile: 1, tiles };
}
