// Sorts the arguments of a call into operands of one element type, and options.
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import { inCOrder } from '../../../emit/arrays/views.js';
import type { FloatType } from '../../../emit/distributed/compiled.js';
import { product } from '../../../emit/distributed/layout.js';
import type { DistributedTarget } from '../../../emit/targets/index.js';
import { InputError } from '../../../src/errors.js';
import type { TensorOptions } from '../optimize.js';
import { checkShape, counted, printShape } from './network.js';

export interface EinsumOptions extends Omit<TensorOptions, 'ranges' | 'shapes' | 'inspect'> {
  /** By default `js` for a little work and compiled code for much. A named one never falls back. */
  readonly target?: DistributedTarget;
  /** An abort rejects the call. */
  readonly signal?: AbortSignal;
}

/** A number is a scalar, and takes the element type of the other operands. */
export type EinsumOperand<Data extends FloatArray = FloatArray> = DenseArray<Data> | number;

export interface Call {
  readonly operands: readonly DenseArray<FloatArray>[];
  readonly type: FloatType;
  readonly options: EinsumOptions;
}

export const ARRAY_TYPES = { f64: Float64Array, f32: Float32Array };

export function readCall(parameters: readonly unknown[]): Call {
  const last = parameters.at(-1);
  const hasOptions = last === undefined || isOptions(last);
  const given = (hasOptions ? parameters.slice(0, -1) : parameters).map(checkedOperand);
  const arrays = given.filter((operand) => typeof operand !== 'number');
  const single = arrays.length > 0 && arrays.every(({ data }) => data instanceof Float32Array);
  const type = single ? 'f32' : 'f64';
  const Type = ARRAY_TYPES[type];
  const operands = given.map((operand) => {
    if (typeof operand === 'number') return { shape: [], data: Type.of(operand) };
    const { shape, data } = operand;
    return { shape, data: data instanceof Type ? data : new Float64Array(data) };
  });
  return { operands, type, options: isOptions(last) ? last : {} };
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
