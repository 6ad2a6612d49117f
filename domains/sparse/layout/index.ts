// Lays a matrix out as a variant wants it. Vectors are stored block by block: an element's index
// there is its *position*. A block with ghosts works on private copies, indexed by *place*.
import type { Matrix } from '../matrix.js';
import { granuleOf, roundUp, type SparseVariant, TILES } from '../variant.js';
import { Grower, Reach } from './blocks.js';
import type { Ordered } from './order.js';
import { type Allocate, fillSlice, Tiler, type Values } from './tiles.js';

/** Every list of starts ends with the end of its last item. */
export interface Layout {
  /** How many positions there are. Those of no row hold zeros. */
  readonly length: number;
  /** The position of each of the caller's rows. */
  readonly positions: Int32Array;
  /** The first block of each thread's part. */
  readonly partStarts: Int32Array;
  /** The first position of each block. */
  readonly blockStarts: Int32Array;
  /** For each block and each distance below the depth, the first slice that is so far from it. */
  readonly shellStarts: Int32Array;
  /** The first tile of each slice. */
  readonly sliceStarts: Int32Array;
  /** The place of each slice's first row. */
  readonly places: Int32Array;
  /** For each block, its first item of `sources`. */
  readonly sourceStarts: Int32Array;
  /** The position that each granule of places is copied from. */
  readonly sources: Int32Array;
  /** The most places that a block has. */
  readonly mostPlaces: number;
  readonly columns: Int32Array;
  readonly values: Values;
}

/** Without ghosts, a block is only the rows whose dot products are taken while they are in the cache. */
const SWEEP_ROWS = 1536;
/** Lets the event loop run, and throws after an abort. */
type Pause = () => Promise<void> | undefined;

/** @param tiles About how many there will be. */
export async function layOut(
  { matrix, rowOf }: Ordered,
  variant: SparseVariant,
  tiles: number,
  allocate: Allocate,
  pause: Pause,
): Promise<Layout> {
  const tile = TILES[variant.tile];
  const tiler = new Tiler(matrix, tile, variant.values, matrix.rows + 2 * tile.height, allocate);
  tiler.reserve(Math.ceil(1.5 * tiles));
  const lay = variant.blockRows > 0 ? withGhosts : inRows;
  const { work, positions, ...rest } = await lay(matrix, variant, tiler, pause);
  return {
    ...rest,
    length: rest.blockStarts[rest.blockStarts.length - 1],
    positions: rowOf ? rowOf.map((row) => positions[row]) : positions,
    partStarts: shareOut(work, variant.threads),
    columns: tiler.columns,
    values: tiler.values,
  };
}

type Blocks = Omit<Layout, 'length' | 'partStarts' | 'columns' | 'values'> & {
  /** The tiles and slices before each block, and of all. */
  readonly work: readonly number[];
};

const none = new Int32Array(1);
const NO_GHOSTS = {
  shellStarts: none,
  places: none,
  sourceStarts: none,
  sources: none,
  mostPlaces: 0,
};

async function inRows(
  { rows }: Matrix,
  variant: SparseVariant,
  tiler: Tiler,
  pause: Pause,
): Promise<Blocks> {
  const slice = new Int32Array(TILES[variant.tile].height);
  const length = roundUp(rows, slice.length);
  const sliceStarts = new Int32Array(length / slice.length + 1);
  const positions = new Int32Array(rows);
  const [blockStarts, work] = [[0], [0]];
  const addRows = (start: number, end: number): void => {
    for (let row = start; row < end; row += slice.length) {
      tiler.add(fillSlice(slice, row, rows));
      sliceStarts[row / slice.length + 1] = tiler.count;
    }
    for (let row = start; row < Math.min(end, rows); row++) positions[row] = row;
  };
  for (let start = 0; start < length; start += SWEEP_ROWS) {
    const end = Math.min(start + SWEEP_ROWS, length);
    addRows(start, end);
    blockStarts.push(end);
    work.push(tiler.count + end / slice.length);
    await pause();
  }
  return { ...NO_GHOSTS, positions, sliceStarts, work, blockStarts: Int32Array.from(blockStarts) };
}

/** The blocks, and the position of each row. A block's positions make whole slices. */
async function partition(
  matrix: Matrix,
  { tile, blockRows }: SparseVariant,
  pause: Pause,
): Promise<{ blocks: Int32Array[]; blockStarts: Int32Array; positions: Int32Array }> {
  const [granule, { height }] = [granuleOf(TILES[tile]), TILES[tile]];
  const grower = new Grower(matrix, granule);
  const size = roundUp(blockRows, height) / granule;
  const positions = new Int32Array(roundUp(matrix.rows, granule));
  const blocks: Int32Array[] = [];
  const starts = [0];
  for (let block = grower.grow(size); block.length > 0; block = grower.grow(size)) {
    const start = starts[blocks.length];
    number(block, granule, start, positions);
    blocks.push(block);
    starts.push(start + roundUp(block.length * granule, height));
    await pause();
  }
  return {
    blocks,
    blockStarts: Int32Array.from(starts),
    positions: positions.subarray(0, matrix.rows),
  };
}

/** Gives the rows of these granules consecutive numbers. A granule of -1 only takes up room. */
function number(granules: Int32Array, granule: number, first: number, numbers: Int32Array): void {
  for (let at = 0; at < granules.length; at++)
    for (let row = 0; row < granule && granules[at] >= 0; row++)
      numbers[granules[at] * granule + row] = first + at * granule + row;
}

async function withGhosts(
  matrix: Matrix,
  variant: SparseVariant,
  tiler: Tiler,
  pause: Pause,
): Promise<Blocks> {
  const { depth } = variant;
  const [granule, { height }] = [granuleOf(TILES[variant.tile]), TILES[variant.tile]];
  const { blocks, blockStarts, positions } = await partition(matrix, variant, pause);
  const reach = new Reach(matrix, granule);
  const placeOf = new Int32Array(roundUp(matrix.rows, granule));
  const slice = new Int32Array(height);
  const [shellStarts, sliceStarts, sourceStarts, work] = [[0], [0], [0], [0]];
  const [places, sources]: number[][] = [[], []];
  /** The position after the last, which holds a zero. */
  const nowhere = blockStarts[blocks.length];
  let mostPlaces = 0;

  const addShell = (shell: Int32Array): void => {
    for (let at = 0; at < shell.length; at += height / granule) {
      for (let lane = 0; lane < height; lane++) {
        const row = granule === 1 ? shell[at + lane] : shell[at] * granule + lane;
        slice[lane] = row >= 0 && reach.isWithin(row, depth) ? row : -1;
      }
      tiler.add(slice, placeOf);
      sliceStarts.push(tiler.count);
      places.push(placeOf[shell[at] * granule]);
    }
    shellStarts.push(places.length);
  };

  for (const block of blocks) {
    const shells = [block, ...reach.ghostsOf(block, depth)].map((shell) =>
      padded(shell, height / granule),
    );
    const local = joined(shells);
    // A tile may straddle two granules, so those that are neighbours in the matrix must stay so.
    if (granule > 1) local.sort();
    number(local, granule, 0, placeOf);
    for (const one of local) sources.push(one < 0 ? nowhere : positions[one * granule]);
    sourceStarts.push(sources.length);
    mostPlaces = Math.max(mostPlaces, local.length * granule);
    // The farthest ghosts are only read.
    shells.slice(0, depth).forEach(addShell);
    work.push(tiler.count + places.length);
    await pause();
  }
  return {
    positions,
    blockStarts,
    mostPlaces,
    work,
    shellStarts: Int32Array.from(shellStarts),
    sliceStarts: Int32Array.from(sliceStarts),
    places: Int32Array.from(places),
    sourceStarts: Int32Array.from(sourceStarts),
    sources: Int32Array.from(sources),
  };
}

function padded(granules: Int32Array, unit: number): Int32Array {
  const whole = new Int32Array(roundUp(granules.length, unit)).fill(-1, granules.length);
  whole.set(granules);
  return whole;
}

function joined(lists: readonly Int32Array[]): Int32Array {
  const all = new Int32Array(lists.reduce((sum, { length }) => sum + length, 0));
  lists.reduce((at, list) => (all.set(list, at), at + list.length), 0);
  return all;
}

/** Runs of blocks with about equal work. */
function shareOut(work: readonly number[], parts: number): Int32Array {
  const total = work[work.length - 1];
  return Int32Array.from({ length: parts + 1 }, (_, part) =>
    part === parts ? work.length - 1 : work.findIndex((done) => done * parts >= total * part),
  );
}
