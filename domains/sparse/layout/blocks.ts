// Cuts a matrix into cache blocks, and lists the ghosts of each. A list of starts ends with the end
// of its last item.
import { SPARSE_LIMIT } from '../../../emit/arrays/sparse.js';
import { InputError } from '../../../src/errors.js';
import type { Arrays, Sizes } from '../kernels.js';
import { granuleOf, roundUp, type SparseVariant, TILES } from '../variant.js';
import type { Rows, Zeros } from './rows.js';

interface Blocks {
  readonly blocks: number;
  /** The most places that a block has. */
  readonly mostPlaces: number;
  readonly arrays: {
    /** The position of each of the caller's rows. */
    readonly positions: Int32Array;
    /** The first position of each block. */
    readonly blockStarts: Int32Array;
    /** For each block and each distance below the depth, the first slice that is so far from it. */
    readonly shellStarts: Int32Array;
    /** The place of each slice's first row, once the tiles are filled. */
    readonly places: Int32Array;
    /** For each block, its first item of `sources`. */
    readonly sourceStarts: Int32Array;
    /** The position that each granule of places is copied from. */
    readonly sources: Int32Array;
  };
  /** What the tiles are made from. */
  readonly slices: { readonly sizes: Sizes & { readonly slices: number }; readonly arrays: Arrays };
}

/** The lists that `reach` works in. It leaves them fit for its next call. */
export const scratchFor = ({ kernels, matrix: { rows } }: Rows, parts: number): Arrays => ({
  queues: kernels.zeros(Int32Array, parts * rows),
  marks: kernels.zeros(Uint8Array, parts * rows),
  listed: kernels.zeros(Uint8Array, parts * rows),
});

export async function blocksOf(
  rows: Rows,
  { tile, blockRows, depth }: SparseVariant,
  zeros: Zeros,
): Promise<Blocks> {
  const [granule, { height }] = [granuleOf(TILES[tile]), TILES[tile]];
  const [granules, length] = [
    Math.ceil(rows.matrix.rows / granule),
    roundUp(rows.matrix.rows, height),
  ];
  const blockSize = roundUp(blockRows, height) / granule;
  const blocks = Math.ceil(granules / blockSize);
  const sizes = {
    granule,
    granules,
    members: granules,
    blockSize,
    blocks,
    height,
    length,
    shells: depth,
  };
  const [list, scratch] = [zeros, rows.kernels.zeros.bind(rows.kernels)].map(
    (make) => (count: number) => make(Int32Array, count),
  );

  const positions = list(rows.matrix.rows);
  const partition = { members: scratch(granules), ranks: scratch(granules), positions };
  await rows.run('grow', sizes, { ...partition, seeds: scratch(blocks) });
  await rows.run('rank', sizes, { ...partition, counts: scratch(blocks) });

  // Nothing may change the matrix between counting the ghosts and listing them.
  const shellSizes = scratch(blocks * (depth + 1));
  const reached = { ...partition, ...scratchFor(rows, rows.parts), shellSizes };
  rows.runSync('reach', sizes, reached);
  const [blockStarts, sourceStarts] = [list(blocks + 1), list(blocks + 1)];
  const shellStarts = list(blocks * depth + 1);
  let [slices, items, mostPlaces] = [0, 0, 0];
  for (let block = 0; block < blocks; block++) {
    for (let distance = 0; distance <= depth; distance++) {
      const shell = shellSizes[block * (depth + 1) + distance];
      items += shell;
      if (distance < depth)
        shellStarts[block * depth + distance + 1] = slices += (shell * granule) / height;
    }
    mostPlaces = Math.max(mostPlaces, (items - sourceStarts[block]) * granule);
    sourceStarts[block + 1] = items;
    blockStarts[block + 1] = Math.min((block + 1) * blockSize * granule, length);
  }
  if (items > SPARSE_LIMIT)
    throw new InputError('the blocks have over 2^31 ghosts; use larger ones, or a smaller depth');
  const [places, sources] = [list(slices), list(items)];
  const arrays = { positions, blockStarts, shellStarts, places, sourceStarts, sources };
  const listed = { ...arrays, locals: scratch(items), sliceRows: scratch(slices * height) };
  rows.runSync('reach', { ...sizes, isWritten: 1 }, { ...reached, ...listed });
  const placesOfRows = scratch(rows.parts * granules * granule);
  return {
    blocks,
    mostPlaces,
    arrays,
    slices: { sizes: { ...sizes, slices, isListed: 1 }, arrays: { ...listed, placesOfRows } },
  };
}
