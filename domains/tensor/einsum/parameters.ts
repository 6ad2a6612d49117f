// Sorts the arguments of a call into operands of one element type, and options.
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import { inCOrder } from '../../../emit/arrays/views.js';
import type { FloatType } from '../../../emit/distributed/compiled.js';
import { product } from '../../../emit/distributed/layout.js';
import type { DistributedTarget } from '../../../emit/targets/index.js';
import { InputError } from '../../../src/errors.js';
import type { TensorOptions } from '../optimize.js';
import { checkShape, counted, printShape } from './network.js';
import type { Subscripts } from './subscripts.js';

export interface EinsumOptions extends Omit<TensorOptions, 'ranges' | 'shapes' | 'inspect'> {
  /** By default `js` for a little work and compiled code for much. A named one never falls back. */
  readonly target?: DistributedTarget;
  /** An abort rejects the call. */
  readonly signal?: AbortSignal;
}

/** A number is a scalar, and takes the element type of the other operands. */
export type EinsumOperand<Data extends FloatArray = FloatArray> = DenseArray<Data> | number;

export interface Call {
  readonly subscripts: Subscripts;
  readonly operands: readonly DenseArray<FloatArray>[];
  readonly type: FloatType;
  readonly options: EinsumOptions;
}

export const ARRAY_TYPES = { f64: Float64Array, f32: Float32Array };

export function readCall(parameters: readonly unknown[]): Call {
  const last = parameters.at(-1);
  const hasOptions = last === undefined || isOptions(last);
  const [subscripts, unchecked] = sorted(hasOptions ? parameters.slice(0, -1) : parameters);
  const given = unchecked.map(checkedOperand);
  const arrays = given.filter((operand) => typeof operand !== 'number');
  const single = arrays.length > 0 && arrays.every(({ data }) => data instanceof Float32Array);
  const type = single ? 'f32' : 'f64';
  const Type = ARRAY_TYPES[type];
  const operands = given.map((operand) => {
    if (typeof operand === 'number') return { shape: [], data: Type.of(operand) };
    const { shape, data } = operand;
    return { shape, data: data instanceof Type ? data : new Float64Array(data) };
  });
  return { subscripts, operands, type, options: isOptions(last) ? last : {} };
}

/** Either text comes first, or each operand is followed by its list, and the last by the result's. */
function sorted(parameters: readonly unknown[]): [Subscripts, unknown[]] {
  const [first, ...others] = parameters;
  if (typeof first === 'string') return [first, others];
  if (!Array.isArray(others[0]))
    throw new InputError(
      "einsum: the first argument must be subscripts such as 'ij,jk->ik', or an operand that is followed by a list such as [0, 1]",
    );
  const lists = parameters.filter((_, at) => at % 2 === 1);
  const operands = parameters.filter((_, at) => at % 2 === 0);
  const result = operands.length > lists.length ? operands.pop() : undefined;
  if (result !== undefined && !Array.isArray(result))
    throw new InputError(
      `einsum: operand ${lists.length} must be followed by its list of subscripts`,
    );
  return [{ operands: lists, result }, operands];
}

function isOptions(value: unknown): value is EinsumOptions {
  if (typeof value !== 'object' || value === null) return false;
  return !('shape' in value || 'data' in value || 'length' in value || 'then' in value);
}

function checkedOperand(operand: unknown, position: number): EinsumOperand {
  if (typeof operand === 'number') return operand;
  const { shape, data } = inCOrder(operand ?? {}, `einsum: operand ${position}`) as Partial<
    DenseArray<FloatArray>
  >;
  if (!(data instanceof Float64Array || data instanceof Float32Array)) {
    const advice = operand instanceof Promise ? ', but is a promise. Await it' : '';
    throw new InputError(
      `einsum: operand ${position} must be a number or { shape: number[], data: Float64Array | Float32Array }${advice}`,
    );
  }
  checkShape(shape, position);
  if (data.length !== product(shape)) {
    throw new InputError(
      `einsum: operand ${position} has ${counted(data.length, 'element')}, but its shape ${printShape(shape)} needs ${product(shape)}`,
    );
  }
  return { shape, data };
}
