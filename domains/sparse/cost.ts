// Prices, in seconds, for setting a matrix up and then for all the products that are expected of it.
import type { Machine } from '../../emit/machine.js';
import {
  indicesPerTile,
  inverseTileOf,
  isAsGiven,
  LANES,
  PLAIN,
  type SparseVariant,
  type Tile,
  TILE_NAMES,
  type TileName,
  TILES,
  valuesPerTile,
} from './variant.js';

type Order = SparseVariant['order'];

/** What is known of the matrix, together with that of a preconditioner. */
export interface Facts {
  readonly rows: number;
  readonly entries: number;
  /** If it is a stencil: the work on a point with no matrix, counted in taps. */
  readonly taps?: number;
  readonly isNarrow: boolean;
  /** How many tiles it needs.
   * Beside a stencil without a matrix, the preconditioner's entries. Infinity if they cannot hold it. */
  tiles(order: Order, name: TileName): number;
  /** How often a product jumps to a cache line of the vector that no prefetcher would have guessed. */
  jumps(order: Order): number;
  /** For each distance from 0 to `depth`, the rows within it of a block, for each row that it owns. */
  reach(order: Order, tile: TileName, blockRows: number, depth: number): number[];
}

export interface Problem {
  readonly structure: Facts;
  /** How many powers are wanted. Without it, the task is conjugate gradients. */
  readonly powers: number | undefined;
  readonly isPreconditioned: boolean;
  /** The products that the set-up is spread over. */
  readonly products: number;
  readonly machine: Machine;
}

// All constants count the machine's `operation`: one element of a vectorized loop.

/** For one stored value. */
const VALUE = { diagonal: 2, dense: 3, gathered: 5, scalar: 7, band: 3.5, stencil: 1.4 };
/** For one row: its recurrence, and the start and end of its loop. */
const ROW = { diagonal: 5, dense: 12, gathered: 14, scalar: 40, band: 3, stencil: 4 };
/** For a multiplication and addition on dense vectors. */
const DENSE = 0.8;
/** How much longer JavaScript takes over everything. */
const SCRIPT = 3;
/** For one entry and one row, in each step of the set-up. */
const SET_UP = {
  reorder: [40, 300],
  follow: [20, 60],
  tile: [35, 30],
  block: [50, 200],
  assemble: [60, 0],
};
/** For sampling and pricing cache blocks, for each byte of a core's cache. */
const WEIGHING = 2000;
/** For one call of native code. */
const CALL = 30_000;

/** The time of a byte in each cache, against one in memory. */
const NEARNESS = { own: 0.15, shared: 0.7 };
/** Other data, other programs and conflicts take the rest of a cache. */
const USABLE = 0.7;

/** Work and traffic, for all threads together. */
interface Load {
  readonly operations: number;
  readonly bytes: number;
}

export class Prices {
  readonly isStencil: boolean;
  private readonly hasLanes: boolean;

  constructor(private readonly problem: Problem) {
    this.isStencil = problem.structure.taps !== undefined;
    this.hasLanes = problem.machine.vectorBytes > 0;
  }

  operationsTake(count: number): number {
    return count * this.problem.machine.operation;
  }

  setUp(step: keyof typeof SET_UP): number {
    const { structure, machine } = this.problem;
    const [entry, row] = SET_UP[step];
    return machine.operation * (entry * structure.entries + row * structure.rows);
  }

  /** Compressed rows in the given order need none, and a stencil is assembled first if at all. */
  tiling(layout: Partial<SparseVariant>): number {
    if (layout.tile === 'matrix-free') return 0;
    const assembly = this.isStencil ? this.setUp('assemble') : 0;
    return assembly + (isAsGiven(layout) ? 0 : this.setUp('tile'));
  }

  /** The variant that needs neither a search nor a set-up, and its time but for scattered reads. */
  plain(): { variant: SparseVariant; seconds: number } {
    const { machine } = this.problem;
    const tile = this.isStencil ? 'matrix-free' : 'csr';
    const [alone, together] = [1, machine.cores].map((threads) => {
      const variant: SparseVariant = { ...PLAIN, tile, threads };
      return { variant, seconds: this.inOrder(variant) + this.task(variant) };
    });
    return together.seconds < alone.seconds ? together : alone;
  }

  /** Of a variant without blocks that has been set up already. */
  running(variant: SparseVariant): number {
    return this.sweeps(variant) + this.task(variant);
  }

  /** They make the e-graph thirty times as large, and gain only where the matrix overflows the caches. */
  mayRepayBlocks(): boolean {
    const { machine, isPreconditioned } = this.problem;
    if (this.isStencil || isPreconditioned) return false;
    const seconds = this.setUp('block') + this.operationsTake(WEIGHING * machine.caches.own);
    const overflows = this.slowness(this.matrixBytes(PLAIN), machine.cores) === 1;
    return overflows && this.plain().seconds > 4 * seconds;
  }

  /** Another order can save scattered reads, and the fill beside short rows. */
  mayRepayReordering(): boolean {
    if (this.isStencil) return false;
    const { structure, machine, products } = this.problem;
    const fill = LANES * structure.tiles('given', 'ell') - structure.entries;
    const each = this.operationsTake(VALUE.gathered) + 1.5 * machine.memory;
    const gathering = Math.min(fill, structure.entries) * each;
    const saved = this.scatter('given', machine.cores) + (products * gathering) / machine.cores;
    return saved > this.setUp('reorder');
  }

  /** The bytes of the tiles. */
  matrixBytes({
    order,
    tile: name,
    values,
  }: Pick<SparseVariant, 'order' | 'tile' | 'values'>): number {
    const { structure } = this.problem;
    const tile = TILES[inverseTileOf(name)];
    const each = valuesPerTile(tile) * (values === 'f32' ? 4 : 8) + 4 * indicesPerTile(tile);
    return (
      structure.tiles(order, name) * each +
      (TILE_NAMES.includes(name) ? (4 * structure.rows) / tile.height : 0)
    );
  }

  /** What scattered reads of the vector add to all products, if the rows are taken in this order. */
  scatter(order: SparseVariant['order'], threads: number): number {
    const { structure, machine, products } = this.problem;
    const missing = Math.max(0, 1 - machine.caches.own / (8 * structure.rows));
    const wait = 0.5 * machine.jump * this.slowness(8 * structure.rows, 1);
    return missing > 0 ? (products * structure.jumps(order) * missing * wait) / threads : 0;
  }

  /** Each product streams the whole matrix. */
  sweeps(variant: SparseVariant): number {
    return this.inOrder(variant) + this.scatter(variant.order, variant.threads);
  }

  private inOrder(variant: SparseVariant): number {
    const { structure, products, powers } = this.problem;
    // In a round, each product brings two more vectors to the Gram matrix.
    const words = variant.depth === 1 ? 2.5 : powers === undefined ? 5.5 : 3.5;
    const bytes = this.matrixBytes(variant) + 8 * structure.rows * words;
    return products * this.seconds(variant, { operations: this.operations(variant), bytes }, 1);
  }

  private task({ depth, threads }: SparseVariant): number {
    return this[this.problem.powers === undefined ? 'updates' : 'copies'](depth, threads);
  }

  /** A round streams each block's tiles once, and again only as far as they overflow the cache. */
  blockPowers(variant: SparseVariant): number {
    const { structure, products, machine } = this.problem;
    const { order, tile, blockRows, depth, threads } = variant;
    const { rows } = structure;
    const reach = structure.reach(order, tile, blockRows, depth);
    const computed = reach.slice(0, depth).reduce((sum, share) => sum + share);
    const tiles = this.matrixBytes(variant);
    const block = Math.min(1, blockRows / rows) * reach[depth - 1] * (tiles + 4 * 8 * rows);
    const spilled = Math.min(1, Math.max(0, block / (USABLE * machine.caches.own) - 1));
    const again = NEARNESS.own + spilled * (this.slowness(threads * block, 0) - NEARNESS.own);
    const bytes =
      tiles * (reach[depth - 1] + again * (computed - reach[depth - 1])) +
      8 * rows * (2 * reach[depth] + 1.5 * depth);
    const operations = computed * this.operations(variant) + rows * (4 * reach[depth] + 2 * depth);
    const ghosts = (0.1 * machine.jump * rows * (reach[depth] - 1)) / threads;
    // A thread without a block of its own is idle.
    const idle = Math.max(1, threads / Math.ceil((rows || 1) / blockRows));
    return (products / depth) * idle * (this.seconds(variant, { operations, bytes }, 1) + ghosts);
  }

  /** The updates and dot products of conjugate gradients, in rounds of `depth` steps. */
  updates(depth: number, threads: number): number {
    const { structure, products } = this.problem;
    const [words, terms, calls] =
      depth === 1 ? [6.5, 10, 2] : [3.5 * depth + 4, 3 * depth ** 2 + 9 * depth + 5, 1 + depth];
    const load = {
      operations: structure.rows * terms * DENSE * (this.hasLanes ? 1 : VALUE.scalar),
      bytes: 8 * structure.rows * words,
    };
    return (products / depth) * this.seconds({ depth, threads }, load, calls);
  }

  /** Each power is copied out of the layout, and each round is a call. */
  copies(depth: number, threads: number): number {
    const { structure, products } = this.problem;
    const load = { operations: 4 * structure.rows, bytes: 24 * structure.rows };
    return products * this.seconds({ depth, threads }, load, 1);
  }

  private operations({ order, tile: name }: SparseVariant): number {
    const { structure } = this.problem;
    const tile: Tile = TILES[name];
    const shape = tile.kind === 'diagonal' && !this.hasLanes ? 'gathered' : tile.kind;
    const kind = name === 'csr' ? 'scalar' : shape;
    const tiles = structure.tiles(order, name);
    if (tile.kind === 'stencil') {
      const each = this.hasLanes ? VALUE.stencil : VALUE.gathered;
      return structure.rows * ((structure.taps ?? 0) * each + ROW.stencil) + tiles * VALUE.scalar;
    }
    const stored = tiles * valuesPerTile(tile);
    const each = kind === 'band' && !this.hasLanes ? 2 * VALUE.scalar : VALUE[kind];
    return stored * each + structure.rows * ROW[kind];
  }

  /** @param copies How many caches of a core the data is spread over. */
  private slowness(bytes: number, copies: number): number {
    const { own, shared } = this.problem.machine.caches;
    if (bytes <= USABLE * own * copies) return NEARNESS.own;
    return bytes <= USABLE * shared ? NEARNESS.shared : 1;
  }

  private seconds(
    { depth, threads }: Pick<SparseVariant, 'depth' | 'threads'>,
    { operations, bytes }: Load,
    calls: number,
  ): number {
    const { structure, machine } = this.problem;
    const inUse = 12 * structure.entries + 8 * structure.rows * (2 * depth + 3);
    const work = operations * machine.operation * (this.hasLanes ? 1 : SCRIPT);
    const traffic = (bytes / 8) * machine.memory * this.slowness(inUse, threads);
    // Prefetching hides only a part of the shorter one.
    const both = Math.max(work, traffic) + 0.5 * Math.min(work, traffic);
    // Plain steps are many to a call, and keep their threads awake.
    const isSteps = depth === 1 && this.problem.powers === undefined;
    const fork = threads > 1 ? (isSteps ? 2 : 4) * machine.fork : 0;
    return both / threads + calls * (fork + (isSteps ? 0 : CALL * machine.operation));
  }
}
