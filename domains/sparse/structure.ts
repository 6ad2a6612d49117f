// What the cost model knows of a matrix. It samples, by the same code that later lays the matrix out.
import { Grower, Reach } from './layout/blocks.js';
import { breadthFirst, type Ordered } from './layout/order.js';
import { fillSlice, Tiler } from './layout/tiles.js';
import type { Matrix } from './matrix.js';
import { granuleOf, type SparseVariant, type TileName, TILES } from './variant.js';

type Order = SparseVariant['order'];

const SAMPLED_SLICES = 400;
const SAMPLED_BLOCKS = 3;
const WINDOWS = { count: 8, rows: 1024 };
const LINE = 8;
/** Most blocks grow against earlier ones, and are less round than a sampled one. */
const RAGGEDNESS = 1.25;
/** Past so many ghosts for each of its own rows, a block is hopeless and is explored no further. */
const HOPELESS = 8;

/** Evenly spread, and in step with no grid. */
const spread = (count: number, range: number): number[] =>
  Array.from({ length: Math.min(count, range) }, (_, n) =>
    range <= count ? n : Math.floor((((n + 1) * 0.6180339887498949) % 1) * range),
  );

export class Structure {
  readonly rows: number;
  readonly entries: number;
  private readonly known = new Map<string, unknown>();

  constructor(readonly matrix: Matrix) {
    this.rows = matrix.rows;
    this.entries = matrix.values.length;
  }

  private once<Fact>(key: readonly unknown[], find: () => Fact): Fact {
    if (!this.known.has(key.join())) this.known.set(key.join(), find());
    return this.known.get(key.join()) as Fact;
  }

  inOrder(order: Order): Ordered {
    const { matrix } = this;
    return order === 'given' ? { matrix } : this.once([order], () => breadthFirst(matrix));
  }

  /** Whether `f32` holds every entry exactly. */
  isNarrow(): boolean {
    return this.once(['narrow'], () => {
      const { values } = this.matrix;
      for (let at = 0; at < values.length; at++)
        if (Math.fround(values[at]) !== values[at]) return false;
      return true;
    });
  }

  /** How many tiles the matrix needs. */
  tiles(order: Order, name: TileName): number {
    return this.once(['tiles', order, name], () => {
      const [{ matrix }, tile] = [this.inOrder(order), TILES[name]];
      const { rows, rowStarts } = matrix;
      const tiler = new Tiler(matrix, tile, 'f64', rows);
      const slice = new Int32Array(tile.height);
      let entries = 0;
      for (const sampled of spread(SAMPLED_SLICES, Math.ceil(rows / tile.height))) {
        const first = sampled * tile.height;
        tiler.add(fillSlice(slice, first, rows));
        entries += rowStarts[Math.min(first + tile.height, rows)] - rowStarts[first];
      }
      return entries === 0 ? this.entries : (this.entries * tiler.count) / entries;
    });
  }

  /** How often a product jumps to a cache line of the vector that no prefetcher would have guessed. */
  jumps(order: Order): number {
    return this.once(['jumps', order], () => {
      const { rows, rowStarts, columnIndices } = this.inOrder(order).matrix;
      let [jumps, seen] = [0, 0];
      for (const window of spread(WINDOWS.count, Math.ceil(rows / WINDOWS.rows))) {
        const [first, end] = [window * WINDOWS.rows, Math.min((window + 1) * WINDOWS.rows, rows)];
        const lines = new Set<number>();
        for (let at = rowStarts[first]; at < rowStarts[end]; at++)
          lines.add(Math.floor(columnIndices[at] / LINE));
        for (const line of lines) if (!lines.has(line - 1)) jumps++;
        seen += end - first;
      }
      return (rows * jumps) / Math.max(seen, 1);
    });
  }

  /** For each distance from 0 to `depth`, the rows within it of a block, for each row that it owns. */
  reach(order: Order, tile: TileName, blockRows: number, depth: number): number[] {
    const granule = granuleOf(TILES[tile]);
    const { matrix } = this.inOrder(order);
    const within = [1];
    for (let distance = 1; distance <= depth; distance++) {
      const last = within[distance - 1];
      const sample = (): number => {
        const blocks = this.once(['blocks', order, granule, blockRows], () =>
          spread(SAMPLED_BLOCKS, Math.ceil(matrix.rows / granule)).map((seed) =>
            new Grower(matrix, granule).grow(Math.ceil(blockRows / granule), seed),
          ),
        );
        const reach = this.once(['reach', order, granule], () => new Reach(matrix, granule));
        const shares = blocks.map(
          (block) => reach.ghostsOf(block, distance)[distance - 1].length / block.length,
        );
        return shares.reduce((sum, share) => sum + share / shares.length, 0);
      };
      // Beyond the second shell, each is taken to differ from the last as that did from its own.
      const shell = (at: number): number => within[at] - within[at - 1];
      within.push(
        last > HOPELESS
          ? last * last
          : distance > 2
            ? last + Math.max(shell(distance - 1), 2 * shell(distance - 1) - shell(distance - 2))
            : last + RAGGEDNESS * this.once(['shell', order, granule, blockRows, distance], sample),
      );
    }
    return within.map((share) => Math.min(share, Math.max(1, this.rows / blockRows)));
  }
}
