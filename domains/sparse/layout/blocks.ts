// Cache blocks and their ghosts, from the graph of the matrix alone. A block is made of granules:
// runs of so many consecutive rows, of which the last may reach past the matrix.
import type { Matrix } from '../matrix.js';

/** Grows blocks breadth first, which keeps them round and so their ghosts few. */
export class Grower {
  private readonly taken: Uint8Array;
  private firstFree = 0;

  constructor(
    private readonly matrix: Matrix,
    private readonly granule: number,
  ) {
    this.taken = new Uint8Array(Math.ceil(matrix.rows / granule));
  }

  /** Up to `size` granules that no earlier block has, in rising order. */
  grow(size: number, seed = this.firstFree): Int32Array {
    const { taken, granule } = this;
    const { rows, rowStarts, columnIndices } = this.matrix;
    const block = new Int32Array(Math.min(size, taken.length));
    let count = 0;
    for (let head = 0; count < block.length; head++) {
      if (head === count) {
        // A pocket between earlier blocks has run out, and the block goes on elsewhere.
        while (taken[this.firstFree] === 1) this.firstFree++;
        const next = taken[seed] === 0 ? seed : this.firstFree;
        if (next === taken.length) break;
        taken[next] = 1;
        block[count++] = next;
      }
      const first = block[head] * granule;
      const end = rowStarts[Math.min(first + granule, rows)];
      for (let at = rowStarts[first]; at < end && count < block.length; at++) {
        const neighbour = (columnIndices[at] / granule) | 0;
        if (taken[neighbour] === 1) continue;
        taken[neighbour] = 1;
        block[count++] = neighbour;
      }
    }
    return block.subarray(0, count).sort();
  }
}

/** Finds what a block depends on: a row at distance d is needed for all but the last d products. */
export class Reach {
  /** For each row, one more than its distance from the block, or 0 if it is out of reach. */
  private readonly marks: Uint8Array;
  private readonly listed: Uint8Array;
  private readonly queue: Int32Array;
  private found = 0;

  constructor(
    private readonly matrix: Matrix,
    private readonly granule: number,
  ) {
    this.marks = new Uint8Array(matrix.rows);
    this.listed = new Uint8Array(Math.ceil(matrix.rows / granule));
    this.queue = new Int32Array(matrix.rows);
  }

  /** For each distance from 1 to `depth`, the granules whose nearest row is that far, rising. */
  ghostsOf(block: Int32Array, depth: number): Int32Array[] {
    const { marks, listed, queue, granule } = this;
    const { rows, rowStarts, columnIndices } = this.matrix;
    for (let at = 0; at < this.found; at++)
      marks[queue[at]] = listed[(queue[at] / granule) | 0] = 0;
    let [head, found] = [0, 0];
    for (let at = 0; at < block.length; at++) {
      listed[block[at]] = 1;
      const end = Math.min((block[at] + 1) * granule, rows);
      for (let row = block[at] * granule; row < end; row++) marks[(queue[found++] = row)] = 1;
    }
    const shells: Int32Array[] = [];
    for (let distance = 1; distance <= depth; distance++) {
      const shell: number[] = [];
      for (const last = found; head < last; head++) {
        const end = rowStarts[queue[head] + 1];
        for (let at = rowStarts[queue[head]]; at < end; at++) {
          const column = columnIndices[at];
          if (marks[column] > 0) continue;
          marks[(queue[found++] = column)] = distance + 1;
          const ghost = (column / granule) | 0;
          if (listed[ghost] === 0) shell.push(ghost);
          listed[ghost] = 1;
        }
      }
      shells.push(Int32Array.from(shell).sort());
    }
    this.found = found;
    return shells;
  }

  /** Whether a row is less than `depth` from the block that was last asked about. */
  isWithin(row: number, depth: number): boolean {
    return row < this.marks.length && this.marks[row] > 0 && this.marks[row] <= depth;
  }
}
