// A matrix with its rows in some order, and the calls of the layout's kernels on it.
import { NEVER } from '../../../emit/host.js';
import type { Arrays, Kernels, Sizes } from '../kernels.js';
import { KINDS } from '../lower/tiler.js';
import { arraysOf, type Matrix } from '../matrix.js';
import type { LAYOUT, LayoutKernels } from '../set-up.js';
import type { Tile } from '../variant.js';

type Entry = keyof typeof LAYOUT.entries;

export type Zeros = Kernels<string>['zeros'];

export interface Tiled {
  readonly sliceStarts: Int32Array;
  readonly columns: Int32Array;
  readonly values: Float64Array | Float32Array;
}

export interface Order {
  /** The caller's row for each row in the order, and the other way round. */
  readonly rowAt: Int32Array;
  readonly rowOf: Int32Array;
}

export const shapeOf = ({ kind, height, width }: Tile): Sizes => ({
  kind: KINDS.findIndex((it) => it === kind),
  height,
  width,
});

export class Rows {
  private readonly totals = new Float64Array(1);

  constructor(
    readonly kernels: LayoutKernels,
    readonly matrix: Matrix,
    readonly parts: number,
    readonly order?: Order,
    private readonly signal = NEVER,
  ) {}

  /** @returns What the entry has counted, if anything. */
  runSync(entry: Entry, sizes: Sizes, arrays: Arrays): number {
    this.kernels.runSync(entry, ...this.withMatrix(sizes, arrays));
    return this.totals[0];
  }

  /** The same, with pauses where the target has them. */
  async run(entry: Entry, sizes: Sizes, arrays: Arrays): Promise<number> {
    await this.kernels.run(entry, ...this.withMatrix(sizes, arrays), this.signal);
    return this.totals[0];
  }

  lengthOf(row: number): number {
    const [{ rowStarts }, given] = [this.matrix, this.order?.rowAt[row] ?? row];
    return rowStarts[given + 1] - rowStarts[given];
  }

  breadthFirst(): Order {
    const [{ kernels }, { rows }] = [this, this.matrix];
    const order = {
      rowAt: kernels.zeros(Int32Array, rows + 1),
      rowOf: kernels.zeros(Int32Array, rows),
    };
    const seen = kernels.zeros(Int32Array, (rows >> 5) + 1);
    this.runSync('order', {}, { ...order, seen, lengths: kernels.zeros(Uint8Array, rows) });
    return order;
  }

  private withMatrix(sizes: Sizes, arrays: Arrays): [Sizes[], Arrays[]] {
    const { matrix, parts, order, totals } = this;
    return [
      [sizes, { rows: matrix.rows, parts, isOrdered: +!!order }],
      [arrays, arraysOf(matrix), { ...order, totals }],
    ];
  }
}
