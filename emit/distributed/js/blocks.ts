// What each simulated rank holds of a tensor, and strided walks over such blocks.
import type { DenseArray } from '../../arrays/dense.js';
import { processCount, product } from '../layout.js';
import type { DistributedTensor, Grid } from '../program.js';

/** Local index l of mode m stands for the global index `shifts[m] + l * periods[m]`. */
export interface Block {
  readonly data: Float64Array;
  readonly shifts: readonly number[];
  readonly periods: readonly number[];
  readonly extents: readonly number[];
  readonly strides: readonly number[];
}

/** A position in an array, and how far each loop of a nest moves it. */
export interface Cursor {
  readonly data: Float64Array;
  offset: number;
  readonly strides: readonly number[];
}

export function coordinatesOf(grid: Grid, rank: number): number[] {
  let rest = rank;
  return grid.map((side) => {
    const coordinate = rest % side;
    rest = (rest - coordinate) / side;
    return coordinate;
  });
}

/** The position of a process along a tuple of grid modes, the first varying fastest. */
export const positionAlong = (
  grid: Grid,
  coordinates: readonly number[],
  tuple: readonly number[],
): number => tuple.reduceRight((position, mode) => position * grid[mode] + coordinates[mode], 0);

/** How many of `first`, `first + period`, ... lie below `end`. */
export const progressionLength = (first: number, period: number, end: number): number =>
  first < end ? Math.ceil((end - first) / period) : 0;

/** One block for each rank. They start as NaN, so that an element that no step wrote shows. */
export function allocateBlocks(grid: Grid, tensor: DistributedTensor): Block[] {
  const periods = tensor.distribution.map((tuple) => processCount(grid, tuple));
  return Array.from({ length: product(grid) }, (_, rank) => {
    const coordinates = coordinatesOf(grid, rank);
    const shifts = tensor.distribution.map((tuple) => positionAlong(grid, coordinates, tuple));
    const extents = tensor.shape.map((end, m) => progressionLength(shifts[m], periods[m], end));
    const strides = extents.map(() => 0);
    let size = 1;
    for (const mode of tensor.order) {
      strides[mode] = size;
      size *= extents[mode];
    }
    return { data: new Float64Array(size).fill(NaN), shifts, periods, extents, strides };
  });
}

/** Runs a loop nest but for its longest loop, which is left to `visit`. */
export function forEachRow(
  extents: readonly number[],
  cursors: readonly Cursor[],
  visit: (length: number, strides: readonly number[]) => void,
): void {
  if (extents.includes(0)) return;
  const length = Math.max(1, ...extents);
  const inner = extents.indexOf(length);
  const rowStrides = cursors.map(({ strides }) => (inner < 0 ? 0 : strides[inner]));
  const outer = [...extents.keys()].filter((loop) => loop !== inner && extents[loop] > 1);
  const descend = (depth: number): void => {
    if (depth < 0) return visit(length, rowStrides);
    const loop = outer[depth];
    for (let step = 0; step < extents[loop]; step++) {
      descend(depth - 1);
      for (const cursor of cursors) cursor.offset += cursor.strides[loop];
    }
    for (const cursor of cursors) cursor.offset -= extents[loop] * cursor.strides[loop];
  };
  descend(outer.length - 1);
}

export function copyBox(extents: readonly number[], from: Cursor, to: Cursor, add = false): void {
  const [source, target] = [from.data, to.data];
  forEachRow(extents, [from, to], (length, strides) => {
    const [read, write] = [strides[0], strides[1]];
    for (let n = 0, i = from.offset, j = to.offset; n < length; n++, i += read, j += write)
      target[j] = add ? target[j] + source[i] : source[i];
  });
}

/** The elements of a block at the global indices `firsts[m] + l * periods[m]`. */
export function cursorAt(
  block: Block,
  firsts: readonly number[],
  periods: readonly number[],
): Cursor {
  let offset = 0;
  const strides = firsts.map((first, mode) => {
    offset += ((first - block.shifts[mode]) / block.periods[mode]) * block.strides[mode];
    return (periods[mode] / block.periods[mode]) * block.strides[mode];
  });
  return { data: block.data, offset, strides };
}

/** What a pass sees of `whole` through `block`: their extents in common, and a cursor in each. */
export function windowOf(
  whole: Block,
  block: Block,
  mode: number,
  pass: number,
): [number[], Cursor, Cursor] {
  const first = pass * block.extents[mode];
  const extents = [...block.extents];
  extents[mode] = Math.max(0, Math.min(extents[mode], whole.extents[mode] - first));
  return [
    extents,
    { data: whole.data, offset: first * whole.strides[mode], strides: whole.strides },
    { data: block.data, offset: 0, strides: block.strides },
  ];
}

export const wholeBlock = ({ shape, data }: DenseArray): Block => ({
  data,
  shifts: shape.map(() => 0),
  periods: shape.map(() => 1),
  extents: shape,
  strides: shape.map((_, mode) => product(shape.slice(mode + 1))),
});

export function scatterArray(grid: Grid, tensor: DistributedTensor, array: DenseArray): Block[] {
  const blocks = allocateBlocks(grid, tensor);
  const whole = wholeBlock(array);
  for (const block of blocks) {
    const { shifts, periods, extents } = block;
    copyBox(extents, cursorAt(whole, shifts, periods), cursorAt(block, shifts, periods));
  }
  return blocks;
}

export function gatherArray({ shape }: DistributedTensor, blocks: readonly Block[]): DenseArray {
  const array = { shape: [...shape], data: new Float64Array(product(shape)) };
  const whole = wholeBlock(array);
  for (const block of blocks) {
    const { shifts, periods, extents } = block;
    copyBox(extents, cursorAt(block, shifts, periods), cursorAt(whole, shifts, periods));
  }
  return array;
}
