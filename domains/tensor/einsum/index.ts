// NumPy's einsum, on the tensor planner.
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import type { Pixels, ShortIntegerArray, TypedOperand } from '../../../emit/arrays/operands.js';
import { type Contraction, prepareContraction } from './contraction.js';
import { keyOf } from './key.js';
import { type EinsumOperand, type EinsumOptions, readCall } from './parameters.js';
import { Pool } from './pool.js';
import type { EinsumList } from './subscripts.js';

export { einsumSpecification } from './specification.js';
export type { EinsumList, EinsumOperand, EinsumOptions };

/** What leaves the result a `Float32Array`. */
type SingleOperand = TypedOperand<Float32Array | ShortIntegerArray> | Pixels | number;

type Arguments<Operand> = Operand[] | [...Operand[], EinsumOptions | undefined];

const contractions = new Pool<Contraction>(256);

/**
 * Multiplies arrays and sums over indices, as NumPy's `einsum` does, in the cheapest order. The
 * result is a new array: a `Float32Array` where NumPy's would be `float32`, and else a `Float64Array`.
 * The operands must stay as they are until the call has settled. Options may follow them.
 *
 * @example
 * const product = await einsum('ij,jk->ik', a, b);
 */
export function einsum(
  subscripts: string,
  ...operands: Arguments<EinsumOperand<Float64Array>>
): Promise<DenseArray<Float64Array>>;
export function einsum(
  subscripts: string,
  ...operands: Arguments<SingleOperand>
): Promise<DenseArray<Float32Array>>;
export function einsum(
  subscripts: string,
  ...operands: Arguments<EinsumOperand>
): Promise<DenseArray<FloatArray>>;
/**
 * As NumPy has it too: each operand is followed by its indices as integers, and the last by those of
 * the result.
 *
 * @example
 * const product = await einsum(a, [0, 1], b, [1, 2], [0, 2]);
 */
export function einsum(
  ...operands: Arguments<EinsumOperand<Float64Array> | EinsumList>
): Promise<DenseArray<Float64Array>>;
export function einsum(
  ...operands: Arguments<SingleOperand | EinsumList>
): Promise<DenseArray<Float32Array>>;
export function einsum(
  ...operands: Arguments<EinsumOperand | EinsumList>
): Promise<DenseArray<FloatArray>>;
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
