// NumPy's einsum, on the tensor planner.
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import { type Contraction, prepareContraction } from './contraction.js';
import { keyOf } from './key.js';
import { type EinsumOperand, type EinsumOptions, readCall } from './parameters.js';
import { Pool } from './pool.js';
import type { EinsumList } from './subscripts.js';

export { einsumSpecification } from './specification.js';
export type { EinsumList, EinsumOperand, EinsumOptions };

type Arguments<Data extends FloatArray> =
  EinsumOperand<Data>[] | [...EinsumOperand<Data>[], EinsumOptions | undefined];

type Listed<Data extends FloatArray> =
  | (EinsumOperand<Data> | EinsumList)[]
  | [...(EinsumOperand<Data> | EinsumList)[], EinsumOptions | undefined];

const contractions = new Pool<Contraction>(256);

/**
 * Multiplies arrays and sums over indices, as NumPy's `einsum` does, in the cheapest order. The
 * result is a new array: `Float32Array` if all the arrays are, and else `Float64Array`. The operands
 * must stay as they are until the call has settled. Options may follow them.
 *
 * @example
 * const product = await einsum('ij,jk->ik', a, b);
 */
export function einsum(
  subscripts: string,
  ...operands: Arguments<Float64Array>
): Promise<DenseArray<Float64Array>>;
export function einsum(
  subscripts: string,
  ...operands: Arguments<Float32Array>
): Promise<DenseArray<Float32Array>>;
export function einsum(
  subscripts: string,
  ...operands: Arguments<FloatArray>
): Promise<DenseArray<FloatArray>>;
/**
 * As NumPy has it too: each operand is followed by its indices as integers, and the last by those of
 * the result.
 *
 * @example
 * const product = await einsum(a, [0, 1], b, [1, 2], [0, 2]);
 */
export function einsum(...operands: Listed<Float64Array>): Promise<DenseArray<Float64Array>>;
export function einsum(...operands: Listed<Float32Array>): Promise<DenseArray<Float32Array>>;
export function einsum(...operands: Listed<FloatArray>): Promise<DenseArray<FloatArray>>;
export async function einsum(...parameters: unknown[]): Promise<DenseArray<FloatArray>> {
  const call = readCall(parameters);
  const { signal } = call.options;
  return contractions.use(
    keyOf(call),
    (shared) => prepareContraction(call, shared),
    (contraction) => contraction.run(call.operands, signal),
    signal,
  );
}
