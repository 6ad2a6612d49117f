// NumPy's einsum, on the tensor planner.
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import { type Contraction, prepareContraction } from './contraction.js';
import { keyOf } from './key.js';
import { type EinsumOperand, type EinsumOptions, readCall } from './parameters.js';
import { Pool } from './pool.js';
import { checkIsText } from './specification.js';

export { einsumSpecification } from './specification.js';
export type { EinsumOperand, EinsumOptions };

type Arguments<Data extends FloatArray> =
  EinsumOperand<Data>[] | [...EinsumOperand<Data>[], EinsumOptions | undefined];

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
export async function einsum(
  subscripts: string,
  ...parameters: unknown[]
): Promise<DenseArray<FloatArray>> {
  checkIsText(subscripts);
  const call = readCall(parameters);
  const { signal } = call.options;
  return contractions.use(
    keyOf(subscripts, call),
    (shared) => prepareContraction(subscripts, call, shared),
    (contraction) => contraction.run(call.operands, signal),
    signal,
  );
}
