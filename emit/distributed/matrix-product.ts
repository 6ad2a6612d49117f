// How a contraction of tensors in any local orders runs as column-major matrix products in place.
// The cost model prices this mapping and every target prints it, so the two agree.
import { equalLists, product, storedIndices } from './layout.js';
import type { Contraction } from './program.js';

/**
 * C (+)= A B, once for each value of the `loops`. Each of the three runs is a list of indices,
 * fastest first, that lie side by side in both tensors that have them, and so act as one index with
 * the stride of the first. An empty run has the extent 1, and may be given any stride.
 */
export interface MatrixProduct {
  /** Whether A is the right operand and B the left. */
  readonly swapped: boolean;
  /** In A and C. In C they have stride 1. */
  readonly rows: readonly number[];
  /** In B and C. */
  readonly columns: readonly number[];
  /** In A and B. */
  readonly summed: readonly number[];
  /** All other indices: first the summed ones, whose passes add to one C, and then the target's. */
  readonly loops: readonly number[];
  /** Whether A has stride 1 along `summed`, and not along `rows`. */
  readonly transposeA: boolean;
  /** Whether B has stride 1 along `columns`, and not along `summed`. */
  readonly transposeB: boolean;
}

type Indices = readonly number[];

/** A call of the BLAS costs about as much as reading this many elements. */
const CALL_ELEMENTS = 200;

/**
 * Takes the runs that move the fewest elements. Each tensor is given as its indices in storage order.
 * @param extents By index, in the largest local block.
 */
export function matrixProduct(
  left: Indices,
  right: Indices,
  target: Indices,
  extents: readonly number[],
): MatrixProduct {
  const [a, b, c] = [left, right, target].map((all) => all.filter((index) => extents[index] > 1));
  const size = (run: Indices): number => product(run.map((index) => extents[index]));
  let best = { traffic: Infinity, m: [] as Indices, n: [] as Indices, k: [] as Indices };
  const [columnRuns, summedRuns] = [runs(b, c, a), runs(a, b, c)];
  for (const m of runs(a, c, b)) {
    for (const n of columnRuns) {
      for (const k of summedRuns) {
        if (!isMatrix(a, m, k) || !isMatrix(b, k, n) || !isMatrix(c, m, n)) continue;
        const [rows, columns, depth] = [size(m), size(n), size(k)];
        const traffic = 1 / rows + 1 / columns + 2 / depth + CALL_ELEMENTS / rows / columns / depth;
        if (traffic < best.traffic) best = { traffic, m, n, k };
      }
    }
  }
  const { m, n, k: summed } = best;
  const swapped = !leads(m, c) && (leads(n, c) || m.length > 0);
  const [rows, columns, first, second] = swapped ? [n, m, b, a] : [m, n, a, b];
  const inRuns = [...rows, ...columns, ...summed];
  return {
    swapped,
    rows,
    columns,
    summed,
    loops: [...left.filter((index) => !target.includes(index)), ...target].filter(
      (index) => !inRuns.includes(index),
    ),
    transposeA: rows.length > 0 && !leads(rows, first),
    transposeB: summed.length > 0 && !leads(summed, second),
  };
}

/** Below these, packing the matrices and the call itself cost more than the BLAS's kernel saves. */
const SMALLEST_GEMM = { side: 5, multiplications: 600 };

/** On one process, products with smaller sides run as loops. */
export const suitsBlas = (sides: readonly number[]): boolean =>
  Math.min(...sides) >= SMALLEST_GEMM.side && product(sides) >= SMALLEST_GEMM.multiplications;

/** A block whose runs are this long is read about as fast from within a tensor as from a copy. */
export const LONG_RUN = 64;

export const mappingOf = ({ left, right, target }: Contraction, extents: Indices): MatrixProduct =>
  matrixProduct(storedIndices(left), storedIndices(right), storedIndices(target), extents);

/** Whether the step asks for SYRK, and each of its products is a matrix times its own transpose. */
export function isGram(step: Contraction, { swapped, rows, columns }: MatrixProduct): boolean {
  const [a, b] = swapped ? [step.right, step.left] : [step.left, step.right];
  if (!step.symmetric || step.accumulate || a.tensor !== b.tensor || rows.length === 0)
    return false;
  const twins = rows.map((index) => b.indices[a.indices.indexOf(index)]);
  return (
    equalLists(twins, columns) &&
    a.indices.every(
      (index, mode) =>
        index === b.indices[mode] || rows.includes(index) || a.tensor.shape[mode] === 1,
    )
  );
}

const leads = (run: Indices, tensor: Indices): boolean => run.length > 0 && run[0] === tensor[0];

/** The BLAS needs stride 1 along one side of a matrix. A vector may have any stride. */
const isMatrix = (tensor: Indices, one: Indices, other: Indices): boolean =>
  one.length === 0 || other.length === 0 || leads(one, tensor) || leads(other, tensor);

/** The longest runs of the indices that two tensors have and the third lacks, and the empty run. */
function runs(one: Indices, other: Indices, third: Indices): Indices[] {
  const found: number[][] = [];
  one.forEach((index, at) => {
    if (third.includes(index)) return;
    const last = found.at(-1);
    const before = one[at - 1];
    if (last && last.at(-1) === before && other[other.indexOf(index) - 1] === before)
      last.push(index);
    else found.push([index]);
  });
  return [...found, []];
}
