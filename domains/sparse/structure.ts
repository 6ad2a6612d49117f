// What the cost model knows of a matrix. It samples, by the same kernels that later lay the matrix out.
import type { Facts } from './cost.js';
import { bandsOf } from './layout/bands.js';
import { scratchFor } from './layout/blocks.js';
import { type Order, Rows, shapeOf } from './layout/rows.js';
import { LINE } from './lower/order.js';
import type { Operator } from './matrix.js';
import { LAYOUT, type LayoutKernels, type SetUp } from './set-up.js';
import {
  granuleOf,
  inverseTileOf,
  LANES,
  type SparseVariant,
  type TileName,
  TILES,
} from './variant.js';

type OrderName = SparseVariant['order'];

/** A small matrix gets fewer, so that sampling takes no longer than a few products. */
const SAMPLED_SLICES = { least: 32, most: 400, share: 1 / 64 };
/** The most that diagonal tiles store for each entry, where bands are worth a look. */
const BANDED = 3;
const SAMPLED_BLOCKS = 3;
const WINDOWS = { count: 4, rows: 1024 };
/** Most blocks grow against earlier ones, and are less round than a sampled one. */
const RAGGEDNESS = 1.25;
/** Past so many ghosts for each of its own rows, a block is hopeless and is explored no further. */
const HOPELESS = 8;

/** Evenly spread, and in step with no grid. */
const spread = (count: number, range: number): number[] =>
  Array.from({ length: Math.min(count, range) }, (_, n) =>
    range <= count ? n : Math.floor((((n + 1) * 0.6180339887498949) % 1) * range),
  );

export class Structure implements Facts {
  readonly rows: number;
  readonly entries: number;
  readonly taps?: number;
  readonly isNarrow: boolean;
  private kernels?: LayoutKernels;
  private readonly known = new Map<string, unknown>();

  /**
   * @param inverse A preconditioner's matrix, which is laid out in the same way.
   * @param isLent Whether a layout may go on reading the caller's arrays.
   */
  constructor(
    readonly operator: Operator,
    readonly inverse: Operator | undefined,
    readonly setUp: SetUp,
    readonly isLent: boolean,
  ) {
    this.rows = operator.rows;
    this.entries = operator.entries + (inverse?.entries ?? 0);
    this.taps = operator.stencil?.work;
    this.isNarrow = operator.isNarrow && (inverse?.isNarrow ?? true);
  }

  /** Must come before all that goes beyond the given rows. */
  async loadKernels(): Promise<void> {
    this.kernels ??= await this.setUp.load(LAYOUT);
  }

  private once<Fact>(key: readonly unknown[], find: () => Fact): Fact {
    const text = key.join();
    if (!this.known.has(text)) this.known.set(text, find());
    return this.known.get(text) as Fact;
  }

  orderOf(name: OrderName): Order | undefined {
    if (name === 'given') return undefined;
    return this.once([name], () => this.rowsOf(this.operator, 'given').breadthFirst());
  }

  rowsOf(of: Operator, order: OrderName, signal?: AbortSignal): Rows {
    const parts = this.setUp.partsFor(of.entries);
    return new Rows(this.kernels as LayoutKernels, of.matrix(), parts, this.orderOf(order), signal);
  }

  tiles(order: OrderName, name: TileName): number {
    const { operator, inverse } = this;
    return this.once(['tiles', order, name], () => {
      const own = name === 'matrix-free' ? 0 : this.tilesOf(operator, order, name);
      return own + (inverse ? this.tilesOf(inverse, order, inverseTileOf(name)) : 0);
    });
  }

  private readonly keyOfBands = (of: Operator): string => `bands,${of === this.operator}`;

  /** Nothing, unless the matrix is symmetric bit for bit, and they are few. */
  bandsOf(of: Operator): Int32Array | undefined {
    return this.once([this.keyOfBands(of)], () =>
      of.isMirrored ? bandsOf(this.rowsOf(of, 'given')) : undefined,
    );
  }

  private tilesOf(of: Operator, order: OrderName, name: TileName): number {
    const tile = TILES[name];
    const { height } = tile;
    if (tile.kind === 'band') {
      // Finding them takes a pass, which a sample of the diagonals may show to be in vain.
      const isBanded =
        order === 'given' && LANES * this.tiles(order, 'diagonal') <= BANDED * this.entries;
      const bands = this.known.has(this.keyOfBands(of)) || isBanded ? this.bandsOf(of) : undefined;
      return order === 'given' && bands ? bands.length * this.rows : Infinity;
    }
    if (height === 1) return of.entries;
    // Each tap is a diagonal, which is known without assembling them.
    if (of.stencil && tile.kind !== 'dense') return of.entries / height;
    const [rows, all] = [this.rowsOf(of, order), Math.ceil(this.rows / height)];
    const { least, most, share } = SAMPLED_SLICES;
    const sampled = spread(Math.max(least, Math.min(most, Math.round(share * all))), all);
    const sliceRows = new Int32Array(sampled.length * height);
    let entries = 0;
    for (let at = 0; at < sliceRows.length; at++) {
      const row = (sliceRows[at] = sampled[Math.floor(at / height)] * height + (at % height));
      if (row < this.rows) entries += rows.lengthOf(row);
    }
    const sizes = { ...shapeOf(tile), slices: sampled.length, isListed: 1, parts: 1 };
    const arrays = { sliceRows, sliceStarts: new Int32Array(sampled.length + 1) };
    const count = rows.runSync('countTiles', sizes, arrays);
    return entries === 0 ? of.entries : (of.entries * count) / entries;
  }

  jumps(order: OrderName): number {
    if (this.operator.stencil) return 0;
    return this.once(['jumps', order], () => {
      const { rows } = this;
      const windows = spread(WINDOWS.count, Math.ceil(rows / WINDOWS.rows));
      const firstRows = Int32Array.from(windows, (window) => window * WINDOWS.rows);
      const seen = firstRows.reduce((sum, first) => sum + Math.min(WINDOWS.rows, rows - first), 0);
      const sizes = { blocks: windows.length, blockSize: WINDOWS.rows };
      const marks = new Uint8Array(Math.ceil(rows / LINE) + 1);
      const count = this.rowsOf(this.operator, order).runSync('jumps', sizes, { firstRows, marks });
      return (rows * count) / Math.max(seen, 1);
    });
  }

  reach(order: OrderName, tile: TileName, blockRows: number, depth: number): number[] {
    const granule = granuleOf(TILES[tile]);
    const sampled = this.once(['shells', order, granule, blockRows], () =>
      this.sampleShells(order, granule, blockRows),
    );
    const within = [1];
    for (let distance = 1; distance <= depth; distance++) {
      const last = within[distance - 1];
      // Beyond the second shell, each is taken to differ from the last as that did from its own.
      const shell = (at: number): number => within[at] - within[at - 1];
      within.push(
        last > HOPELESS
          ? last * last
          : distance > 2
            ? last + Math.max(shell(distance - 1), 2 * shell(distance - 1) - shell(distance - 2))
            : last + RAGGEDNESS * sampled[distance - 1],
      );
    }
    return within.map((share) => Math.min(share, Math.max(1, this.rows / blockRows)));
  }

  /** The first two shells of some blocks, as shares of those. */
  private sampleShells(order: OrderName, granule: number, blockRows: number): number[] {
    const rows = this.rowsOf(this.operator, order);
    const [granules, blockSize] = [this.rows, blockRows].map((it) => Math.ceil(it / granule));
    const seeds = Int32Array.from(spread(SAMPLED_BLOCKS, granules));
    const members = Math.min(granules, seeds.length * blockSize);
    const blocks = Math.ceil(members / blockSize);
    const { ranks, ...scratch } = this.once(['scratch'], () => ({
      ...scratchFor(rows, 1),
      ranks: rows.kernels.zeros(Int32Array, this.rows),
    }));
    const lists = { members: new Int32Array(members), shellSizes: new Int32Array(3 * blocks) };
    const sizes = { granule, height: granule, members, blockSize, blocks, shells: 2, parts: 1 };
    for (const entry of ['grow', 'reach'] as const)
      rows.runSync(entry, sizes, { ...scratch, ...lists, seeds, ranks });
    for (const member of lists.members) ranks[member] = 0;
    const total = (distance: number): number =>
      lists.shellSizes.reduce((sum, size, at) => sum + (at % 3 === distance ? size : 0), 0);
    return [1, 2].map((distance) => total(distance) / Math.max(members, 1));
  }
}
