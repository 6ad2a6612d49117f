// The schedules of a nest that are worth pricing, and the best of them.
import type { Machine } from '../../../emit/machine.js';
import type { Pass } from '../schedule.js';
import { workOf, type Nest, type Work } from './nest.js';
import { passSeconds } from './roofline.js';

export interface Blocking extends Pick<Pass, 'split' | 'tile' | 'jam'> {
  readonly seconds: number;
}

/** Each nest keeps its best few schedules, so that a tuner has some to try. */
const SCHEDULES = 4;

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
function tilesOf(shape: readonly number[], { device, cores }: Machine): number[][] {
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

const jamsOf = (shape: readonly number[], { device }: Machine): number[] =>
  device === 'gpu' || shape.length < 2
    ? [1]
    : [1, 2, 4].filter((jam) => jam <= shape[shape.length - 2]);

const bySeconds = (a: Blocking, b: Blocking): number => a.seconds - b.seconds;

/** In each tile, the cheapest first. */
function priced(nest: Nest, work: Work, split: boolean, jam: number, machine: Machine): Blocking[] {
  return tilesOf(nest.graph.pipeline.shape, machine)
    .filter((tile) => jam === 1 || tile[tile.length - 2] >= jam)
    .map((tile) => ({
      split,
      tile,
      jam,
      seconds: passSeconds(nest, work, { split, tile, jam }, machine),
    }))
    .sort(bySeconds);
}

export const bestSchedule = (nest: Nest, work: Work, machine: Machine): Blocking =>
  priced(nest, work, true, 1, machine)[0];

/** The best few, and the best for each number of rows at once. */
export function schedulesOf(
  { nest, work: single }: { readonly nest: Nest; readonly work: Work },
  split: boolean,
  machine: Machine,
): Blocking[] {
  const byJam = (split ? jamsOf(nest.graph.pipeline.shape, machine) : [1]).map((jam) => {
    const work = jam === 1 ? single : workOf(nest, jam, true);
    return work ? priced(nest, work, split, jam, machine) : [];
  });
  const best = byJam
    .flat()
    .sort(bySeconds)
    .slice(0, split ? SCHEDULES : 1);
  return [...new Set([...best, ...byJam.flatMap((list) => list.slice(0, 1))])];
}
