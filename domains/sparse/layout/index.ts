// Lays a matrix out as a variant wants it. Vectors are stored block by block: an element's index
// there is its *position*. A block with ghosts works on private copies, indexed by *place*.
import { placedOnce } from '../../../emit/loops/arrays.js';
import { SPARSE_LIMIT } from '../../../emit/arrays/sparse.js';
import { pauser } from '../../../emit/host.js';
import { InputError } from '../../../src/errors.js';
import type { Arrays, Kernels, Sizes } from '../kernels.js';
import { CHUNK } from '../lower/sizes.js';
import { SPACING } from '../lower/stencil.js';
import { arraysOf, type Matrix } from '../matrix.js';
import type { Structure } from '../structure.js';
import {
  indicesPerTile,
  inverseTileOf,
  isAsGiven,
  roundUp,
  type SparseVariant,
  TILES,
  valuesPerTile,
} from '../variant.js';
import { storeBands } from './bands.js';
import { blocksOf } from './blocks.js';
import { type Rows, shapeOf, type Tiled, type Zeros } from './rows.js';

export interface Layout {
  /** With `length`, which counts the positions. Those of no row hold zeros. */
  readonly sizes: Sizes & { readonly length: number };
  readonly arrays: Arrays;
  /** The most places that a block has. */
  readonly mostPlaces: number;
  /** The matrices whose arrays a caller can still reach. */
  readonly lent: readonly Matrix[];
}

/** @param slices Where the slices come from, if they are not simply all rows. */
async function tile(
  rows: Rows,
  variant: SparseVariant,
  zeros: Zeros,
  slices?: { sizes: Sizes & { slices: number }; arrays: Arrays },
): Promise<Tiled> {
  const shape = TILES[variant.tile];
  const isNarrow = variant.values === 'f32';
  const sizes = {
    ...shapeOf(shape),
    isNarrow: +isNarrow,
    slices: Math.ceil(rows.matrix.rows / shape.height),
    ...slices?.sizes,
  };
  const sliceStarts = zeros(Int32Array, sizes.slices + 1);
  const count = await rows.run('countTiles', sizes, { ...slices?.arrays, sliceStarts });
  if (count > SPARSE_LIMIT) throw new InputError('the matrix needs more than 2^31 tiles');
  const columns = zeros(Int32Array, count * indicesPerTile(shape));
  const length = count * valuesPerTile(shape);
  const values = isNarrow ? zeros(Float32Array, length) : zeros(Float64Array, length);
  const filled = { sliceStarts, columns, [isNarrow ? 'narrowValues' : 'values']: values };
  await rows.run('fillTiles', sizes, { ...slices?.arrays, ...filled });
  return { sliceStarts, columns, values };
}

/** Runs of blocks with about equal work. @param workBefore It rises from 0. */
function shareOut(
  blocks: number,
  parts: number,
  workBefore: (block: number) => number,
): Int32Array {
  const starts = new Int32Array(parts + 1).fill(blocks, parts);
  for (let part = 1; part < parts; part++) {
    const wanted = (workBefore(blocks) * part) / parts;
    let [low, high] = [starts[part - 1], blocks];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (workBefore(middle) + workBefore(middle + 1) < 2 * wanted) low = middle + 1;
      else high = middle;
    }
    starts[part] = low;
  }
  return starts;
}

/** @param kernels Those that will use it. */
export async function layOut(
  structure: Structure,
  variant: SparseVariant,
  kernels: Kernels<string>,
  signal?: AbortSignal,
): Promise<Layout> {
  const { operator, inverse, isLent } = structure;
  const { order, blockRows, threads } = variant;
  const { height, kind } = TILES[variant.tile];
  const zeros: Zeros = (type, length) => kernels.zeros(type, length);
  const place = (array?: Int32Array | Float64Array): typeof array =>
    array && (placedOnce(kernels.loops, array) as typeof array);
  const [length, pause] = [roundUp(operator.rows, height), pauser(signal)];

  if (blockRows > 0) {
    const rows = structure.rowsOf(operator, order, signal);
    const { slices, arrays, mostPlaces, blocks } = await blocksOf(rows, variant, zeros);
    await pause();
    const tiled = await tile(rows, variant, zeros, slices);
    const partStarts = shareOut(blocks, threads, (block) => {
      const slice = arrays.shellStarts[block * variant.depth];
      return tiled.sliceStarts[slice] + slice;
    });
    const sizes = { length, isPermuted: 1 };
    return { sizes, arrays: { ...arrays, ...tiled, partStarts }, mostPlaces, lent: [] };
  }

  const lent: Matrix[] = [];
  async function lay(of: typeof operator, how: SparseVariant): Promise<Tiled> {
    await pause();
    const bands = kind === 'band' && structure.bandsOf(of);
    if (bands)
      return storeBands(structure.rowsOf(of, order, signal), bands, how.values === 'f32', zeros);
    if (!isAsGiven(how)) return tile(structure.rowsOf(of, order, signal), how, zeros);
    const matrix = of.matrix();
    const { rowStarts, columnIndices, entryValues } = arraysOf(matrix);
    const values = isLent || of.stencil ? entryValues : zeros(Float64Array, of.entries);
    if (values !== entryValues) values?.set(matrix.values);
    if (isLent) lent.push(matrix);
    const [sliceStarts, columns] = [rowStarts, columnIndices].map((it) => place(it as Int32Array));
    return { sliceStarts, columns, values: place(values as Float64Array) } as Tiled;
  }
  const own = kind === 'stencil' ? undefined : await lay(operator, variant);
  const other = inverse && (await lay(inverse, { ...variant, tile: inverseTileOf(variant.tile) }));
  const partStarts = shareOut(Math.ceil(length / CHUNK), threads, (chunk) => {
    const slice = Math.min(chunk * CHUNK, length) / height;
    if (kind === 'band') return slice;
    return (own?.sliceStarts[slice] ?? 0) + (other?.sliceStarts[slice] ?? 0) + 4 * slice;
  });
  const stencil = own ? undefined : operator.stencil;
  const positions = place(structure.orderOf(order)?.rowOf);
  return {
    sizes: { ...stencil?.sizes, length, isPermuted: +!!positions },
    arrays: {
      ...own,
      ...Object.fromEntries(
        Object.entries(other ?? {}).map(([name, it]) => [`inverse_${name}`, it]),
      ),
      ...stencil?.arrays,
      reached: stencil && new Int32Array(threads * (3 * (stencil.sizes.taps ?? 0) + SPACING)),
      positions,
      partStarts,
    },
    mostPlaces: 0,
    lent,
  };
}
