// The shapes of tiles that are worth pricing.
import type { Machine } from '../../../emit/machine.js';

const GPU_TILES = [
  [[256], [1024]],
  [
    [8, 32],
    [16, 64],
    [32, 64],
  ],
  [
    [4, 8, 32],
    [8, 8, 32],
  ],
];

/** The first suits most passes. On a processor, tiles are long along the first axis, down which rows slide. */
export function tilesOf(shape: readonly number[], { device, cores }: Machine): number[][] {
  const even = (axis: number, most: number): number =>
    Math.ceil(shape[axis] / Math.ceil(shape[axis] / most));
  const heights = [cores, 4 * cores].map((parts) => Math.ceil(shape[0] / parts));
  const widths = [Infinity, 1024].map((most) => Math.min(shape[shape.length - 1], most));
  const onCpu = [
    (): number[][] => [[even(0, 4096)], ...heights.map((height) => [height])],
    (): number[][] => [
      ...widths.flatMap((width) => heights.map((height) => [height, width])),
      [heights[0], 256],
      [1, Math.ceil(shape[1] / cores)],
    ],
    (): number[][] => [
      ...[32, 16, 64, shape[1]].map((most) => [heights[0], even(1, most), widths[0]]),
      [heights[0], even(1, 16), widths[1]],
      [shape[0], Math.ceil(even(1, 64) / cores), widths[0]],
    ],
  ][shape.length - 1];
  const tiles = (device === 'gpu' ? GPU_TILES[shape.length - 1] : [...onCpu(), [...shape]]).map(
    (tile) => tile.map((side, axis) => Math.min(side, shape[axis])),
  );
  return [...new Map(tiles.map((tile) => [String(tile), tile])).values()];
}

export const jamsOf = (shape: readonly number[], { device }: Machine): number[] =>
  device === 'gpu' || shape.length < 2
    ? [1]
    : [1, 2, 4].filter((jam) => jam <= shape[shape.length - 2]);
