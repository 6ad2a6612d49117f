// What a cost model must price. A size is the number of elements in the largest local block.
import { product, sizeOf } from '../../emit/distributed/layout.js';
import { matrixProduct } from '../../emit/distributed/matrix-product.js';
import { imagesOf } from '../../emit/distributed/packing.js';
import { nestOf } from '../../emit/distributed/passes.js';
import type { Loop, Move, Reduction } from '../../emit/distributed/program.js';
import type { Arithmetic } from './values.js';

export type Transfer = Move['op'] | Reduction['op'];

/** A cost that is linear in the sizes of a step's tensors, which lets shortest paths price edges quickly. */
export interface Tariff {
  readonly fixed: number;
  /** For each element of the target. */
  readonly perElement: number;
  /** For each element of the source. */
  readonly perSource: number;
}

/** A contraction as it runs: `calls` products of an m by k and a k by n matrix. */
export interface Products {
  readonly m: number;
  readonly n: number;
  readonly k: number;
  readonly calls: number;
  readonly transposeA: boolean;
  readonly transposeB: boolean;
  /** The sizes of the whole tensors that A, B and C are parts of. */
  readonly sizes: readonly [number, number, number];
  readonly accumulate: boolean;
  /** Whether every long index has a stride in some tensor, so that a loop must gather its operands. */
  readonly gathers?: boolean;
}

/** A slice or an insertion, as it runs. */
export interface Cut {
  readonly inserts: boolean;
  readonly accumulates: boolean;
  /** The elements of the block, of the whole, and of each run that the block has in the whole. */
  readonly size: number;
  readonly whole: number;
  readonly run: number;
}

export interface CostModel {
  /** `processes` is the size of the group that takes part. A repacking is priced as a `transpose`. */
  transfer(op: Transfer, processes: number): Tariff;
  /** The cost of a kernel in its best local orders, from the local extent of each index. */
  kernel(kernel: Arithmetic, inPlace: boolean): (extents: readonly number[]) => number;
  /** The cost of a contraction in given local orders. Without it, each is one untransposed product. */
  readonly products?: (products: Products) => number;
  /**
   * What a move or an element-wise step pays on top for reading a block in another order than it is
   * stored in. Orders list the block's modes, fastest first.
   */
  reordering?(
    extents: readonly number[],
    stored: readonly number[],
    read: readonly number[],
  ): number;
  /** The cost of a slice or an insertion. Without it, each is a `transpose`. */
  cutting?(cut: Cut): number;
  /** The elements that a copy of a tensor is charged for, which are fewer if it lies in a cache. */
  moved?(size: number): number;
  /** For the steps of a loop whose passes are shared out among threads, if their prices differ. */
  readonly inLanes?: CostModel;
  /** The cost of one element of a temporary. */
  readonly allocation: number;
}

export const modelIn = (model: CostModel, loop: Loop | undefined): CostModel =>
  (loop && nestOf(loop)[0].lanes && model.inLanes) || model;

export const charge = (tariff: Tariff, sourceSize: number, size: number): number =>
  tariff.fixed + tariff.perSource * sourceSize + tariff.perElement * size;

/**
 * What the search adds for a temporary of some size, to steer it between plans. It is no part of
 * the cost that a plan reports.
 */
export type Toll = (size: number) => number;

/** The rows of a triangle are short and uneven, so a repacking takes about as long as this many copies. */
const REPACKING = 1.5;

/** The cost of any kernel, from the local extent of each index. */
export function kernelCost(
  model: CostModel,
  kernel: Arithmetic,
  inPlace: boolean,
): (extents: readonly number[]) => number {
  const { mode, refolding, gramRows, order } = kernel;
  const own = modelIn(model, kernel.loop);
  if (mode === undefined && !refolding && !gramRows) return own.kernel(kernel, inPlace);
  const tariff = model.transfer('transpose', 1);
  const copy = (size: number): number => charge(tariff, size, model.moved?.(size) ?? size);
  const written = (extents: readonly number[]): number => product(extents.slice(0, order));
  if (refolding) {
    const reads = imagesOf(refolding.shape, refolding.to).length + Number(inPlace);
    return (extents) => copy((REPACKING * written(extents) * (1 + reads)) / 2);
  }
  if (!gramRows) return (extents) => copy(product(extents));
  const full = own.kernel(kernel, inPlace);
  return (extents) => {
    const side = sizeOf(extents, gramRows);
    return (full(extents) * (side + 1)) / (2 * side) + copy(written(extents));
  };
}

/** A shorter loop does not fill a vector. */
const LANES = 4;

/** A contraction whose operands and result are stored in the given orders of their modes. */
export function productsOf(
  { operands, order }: Arithmetic,
  extents: readonly number[],
  orders: readonly (readonly number[])[],
  accumulate: boolean,
): Products {
  const [left, right] = operands.map(({ indices }, at) => orders[at].map((mode) => indices[mode]));
  const mapping = matrixProduct(left, right, orders[2], extents);
  const size = (indices: readonly number[]): number => sizeOf(extents, indices);
  const [a, b] = mapping.swapped ? [right, left] : [left, right];
  const firsts = [left, right, orders[2]].map((all) => all.filter((index) => extents[index] > 1));
  const isInLanes = (index: number): boolean =>
    extents[index] >= LANES && firsts.every((all) => all[0] === index || !all.includes(index));
  return {
    gathers: !firsts.some(([index]) => isInLanes(index)),
    m: size(mapping.rows),
    n: size(mapping.columns),
    k: size(mapping.summed),
    calls: size(mapping.loops),
    transposeA: mapping.transposeA,
    transposeB: mapping.transposeB,
    sizes: [size(a), size(b), product(extents.slice(0, order))],
    accumulate,
  };
}
