// The program form for tensors on a process grid: collectives and local steps, in running order.
//
// Ranks fill the grid with grid mode 0 varying fastest. A distribution is element-cyclic: under the
// tuple (k1, k2, ...) the process at coordinates c owns index i when i = c[k1] + g[k1] * c[k2] + ...
// modulo the product of the tuple's sides. A tensor is replicated along the grid modes it omits.
import type { Symmetry } from '../arrays/symmetry.js';
import type { Extreme, Formula } from './formula.js';

export type { Formula };

/** The side of each grid mode. */
export type Grid = readonly number[];

/** An ordered tuple of grid modes for each tensor mode. No grid mode occurs twice. */
export type Distribution = readonly (readonly number[])[];

/** A buffer on every process. Steps refer to it by identity. */
export interface DistributedTensor {
  /** Unique in the program, and a user's text: a printer must make it a safe identifier. */
  readonly name: string;
  /** Global extents, in mode order. */
  readonly shape: readonly number[];
  readonly distribution: Distribution;
  /** Storage position k holds mode `order[k]`; position 0 is contiguous. */
  readonly order: readonly number[];
}

/** A tensor with an index for each mode. Indices are numbered from 0 within one step. */
export interface Indexed {
  readonly tensor: DistributedTensor;
  readonly indices: readonly number[];
}

/**
 * Overwrites `target` with `source`. The two may differ in local order.
 * - `allGather`: each target tuple is a prefix of the source's.
 * - `localRedistribute`: each source tuple is a prefix of the target's.
 * - `allToAll`: suffixes leave some tensor modes and are appended, in any order, to others.
 * - `permutation`: every mode keeps its process count, and the same grid modes are in use.
 * - `transpose`: the distributions are equal.
 */
export interface Move {
  readonly op: 'allGather' | 'allToAll' | 'permutation' | 'localRedistribute' | 'transpose';
  readonly source: DistributedTensor;
  readonly target: DistributedTensor;
}

/**
 * Sums partial results over processes. `source` has the modes of `target` and then one *partial
 * mode* for each summed index, which has that index's tuple, one element on each process, and is
 * stored last. At least one of those tuples is not empty. `reduceScatter` appends all their grid
 * modes, in any order, to the target's tuples; `allReduce` leaves the tuples as they are.
 */
export interface Reduction {
  readonly op: 'reduceScatter' | 'allReduce';
  readonly source: DistributedTensor;
  readonly target: DistributedTensor;
  /** Whether the sum is added to `target` and does not replace it. */
  readonly accumulate: boolean;
}

/**
 * `target (+)= coefficient * left * right` on local blocks in any local orders, as the matrix
 * products that `matrixProduct` names, with no copies. Every index occurs in at least two of the
 * three tensors, at most once in each, and has one tuple throughout. `target.indices` may be
 * shorter than the target's order: the remaining modes are partial modes.
 */
export interface Contraction {
  readonly op: 'contract';
  readonly coefficient: number;
  readonly left: Indexed;
  readonly right: Indexed;
  readonly target: Indexed;
  readonly accumulate: boolean;
  /** Asks that a Gram matrix, where `isGram` finds one, be computed as one triangle and mirrored. */
  readonly symmetric?: boolean;
}

/**
 * `target = formula(operands)` element by element on local blocks, each in any local order.
 * An operand is broadcast along indices that it lacks, and there may be no operands. The result is
 * summed over indices that the target lacks, which may then have partial modes as in a contraction.
 * If an operand repeats an index (a diagonal), the first such mode has the index's tuple and the
 * others are whole. The target itself may be an operand, with the same indices, if nothing is summed.
 */
export interface Elementwise {
  readonly op: 'elementwise';
  readonly formula: Formula;
  readonly operands: readonly Indexed[];
  readonly target: Indexed;
  /** Takes the place of the sum. The indices that it is over are whole. */
  readonly extreme?: Extreme;
}

/** Gives `target` storage, with undefined contents. Moves allocate their own targets. */
export interface Allocation {
  readonly op: 'allocate';
  readonly target: DistributedTensor;
}

/**
 * In pass n of its loop, copies the indices from n * b up to (n + 1) * b of one mode of `source`,
 * where b is the extent of that mode in `target`, and fills in zeros past the end. The two have one
 * distribution, and b is a multiple of the mode's process count, so nothing is sent. They may
 * differ in local order. Like a move, it allocates its own target.
 */
export interface Slice {
  readonly op: 'slice';
  readonly source: DistributedTensor;
  readonly target: DistributedTensor;
  readonly mode: number;
  /** Takes the place of n, where one loop goes over the blocks of several indices. */
  readonly digit?: Digit;
}

/** In pass n, it is floor(n / every) mod blocks. */
export interface Digit {
  readonly every: number;
  readonly blocks: number;
}

/**
 * The reverse of a slice: `source` is the block, and what lies past the end is dropped. `target`
 * has its storage from before the loop, and is whole after it.
 */
export interface Insertion {
  readonly op: 'insert';
  readonly source: DistributedTensor;
  readonly target: DistributedTensor;
  readonly mode: number;
  readonly accumulate: boolean;
}

/**
 * Two modes of one extent, in ascending order, whose exchange multiplies a tensor by `sign`. Packed,
 * they are one mode in the place of the first. It holds (x, y) at x (x + sign) / 2 + y, for y <= x if
 * the sign is 1, and for y < x if it is -1.
 */
export interface Pair {
  readonly modes: readonly [number, number];
  readonly sign: 1 | -1;
}

export interface FoldedPair extends Pair {
  /** Whether `sign` times the element at (y, x) is added to that at (x, y), on the diagonal too. */
  readonly folds?: boolean;
  /** Whether the diagonal is halved, so that a sum over the triangle is half that over the square. */
  readonly halves?: boolean;
}

/**
 * Packs, unpacks, or both. `source` is a tensor of `shape` with the pairs `from` packed, and `target`
 * is that tensor with the pairs `to` packed. A mode that a pair of either list has a part in is whole,
 * and the others have one tuple in both, so nothing is sent. The two may differ in local order.
 */
export interface Repacking {
  readonly op: 'repack';
  readonly source: DistributedTensor;
  readonly target: DistributedTensor;
  readonly shape: readonly number[];
  readonly from: readonly Pair[];
  readonly to: readonly FoldedPair[];
  readonly accumulate: boolean;
}

export type Operation =
  Move | Reduction | Contraction | Elementwise | Allocation | Slice | Insertion | Repacking;

/**
 * The steps of a loop and of those within it are consecutive, and run `count` times in turn. A
 * temporary that gets its storage in a loop is freed in the same pass. Where a step frees an older
 * temporary, that happens once all the loops have ended that began after it got its storage.
 */
export interface Loop {
  readonly count: number;
  /** The loop that it lies in. */
  readonly parent?: Loop;
  /**
   * Only those passes run whose number is less than, or at most, that of the parent's pass. The two
   * have one count, and the parent has the same order or none.
   */
  readonly order?: '<' | '<=';
  /**
   * So many passes of an outermost loop may run at once, each on one thread and with temporaries of its
   * own. Of the older tensors, its steps write only those that it inserts into, and they read none of those.
   */
  readonly lanes?: number;
}

export type Step = Operation & {
  /** The estimate of the cost model: for all passes of a loop, and one call's share of a set-up. */
  readonly cost: number;
  /** One line that states the step, in the user's names. */
  readonly equation: string;
  /** Temporaries whose last use this is. */
  readonly frees: readonly DistributedTensor[];
  /** The innermost. */
  readonly loop?: Loop;
  /**
   * Marks the set-up: steps that come first, depend on constants alone, write no output, and run
   * only when the constants are new. The temporaries that they do not free are *resident*: later
   * steps read them, and never write or free them.
   */
  readonly once?: boolean;
};

/**
 * Inputs are never written. A temporary gets its storage from an `allocate` step or a move; an
 * output has it from the start, may be written more than once, and may be read by later steps.
 * Inputs and outputs are distinct tensors, all in natural local order (0, 1, ...) or, on one
 * process, all in the reverse order, which is that of a `DenseArray`.
 */
export interface DistributedProgram {
  readonly grid: Grid;
  readonly inputs: readonly DistributedTensor[];
  readonly outputs: readonly DistributedTensor[];
  readonly steps: readonly Step[];
  /** The inputs that stay the same from call to call. */
  readonly constants?: readonly DistributedTensor[];
  /** For each input, the symmetries that the steps may rely on, and that a call is checked for. */
  readonly symmetries?: readonly (readonly Symmetry[])[];
  /** The elements that a process may hold. A runtime keeps no spare storage beyond it. */
  readonly memoryLimit?: number;
  /** The same steps for any extents of some ranges, which is what gets emitted. */
  readonly variable?: VariableProgram;
}

/**
 * A program for one process, without loops, that stays right when the `extent` of a range is replaced
 * by another in every shape. Each such extent is above 1, and no mode of another range has it.
 */
export interface VariableProgram {
  readonly program: DistributedProgram;
  readonly ranges: readonly { readonly name: string; readonly extent: number }[];
}
