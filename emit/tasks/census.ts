// What the tasks of one run do, in terms that no machine changes. Counting and estimating both give it.

/**
 * `flops` are the `binary` and `math` operations and the `+=` on `f64` or `f32` values, one each,
 * except for `negate` and `abs`. Loads and stores are those of elements of views, as written, and a
 * `+=` is one of each. A `require` counts nothing, and a BLAS call counts as its loops in `blas.ts`.
 */
export interface Work {
  readonly flops: number;
  readonly loads: number;
  readonly stores: number;
}

export interface TaskRecord extends Work {
  /** With its arguments. A fused task has that of its first part, and then ` and 7 more`. */
  readonly name: string;
  /** A fused task has those of its parts, each once, joined by `+`. */
  readonly kind: string;
  /** The places of the tasks that it directly waits for, its creator among them. All are earlier. */
  readonly after: readonly number[];
  /** Set in an estimate where a guess stood in for data. */
  readonly guessed?: boolean;
}

export interface BlockRecord {
  /** Such as `a[2,0]`, counted in blocks. */
  readonly name: string;
  readonly bytes: number;
  /** Accesses to a whole array are shared among its blocks by their sizes. */
  readonly bytesAccessed: number;
  /** How many tasks were given it, other than to pass it on, or made it. */
  readonly tasks: number;
}

export interface Census {
  readonly tasks: readonly TaskRecord[];
  /** Those that some task was given or made. */
  readonly blocks: readonly BlockRecord[];
  /** How many slots an event passed a block to, and the bytes of those blocks, once for each slot. */
  readonly carried?: { readonly slots: number; readonly bytes: number };
  /** The most bytes that made blocks took at one time, with the tasks run one by one in this order. */
  readonly madeBytes?: number;
}
