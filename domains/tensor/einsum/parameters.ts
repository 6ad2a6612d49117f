// Sorts the arguments of a call into operands of one element type, and options.
import type { DenseArray, FloatArray } from '../../../emit/arrays/dense.js';
import {
  type ArrayOperand,
  convertedTo,
  holdsIntegers,
  type IntegerArray,
  shapedOf,
} from '../../../emit/arrays/operands.js';
import type { FloatType } from '../../../emit/distributed/compiled.js';
import { product } from '../../../emit/distributed/layout.js';
import type { DistributedTarget } from '../../../emit/targets/index.js';
import { InputError } from '../../../src/errors.js';
import type { TensorOptions } from '../optimize.js';
import { checkShape, counted, printShape } from './network.js';
import type { Subscripts } from './subscripts.js';

export interface EinsumOptions extends Omit<TensorOptions, 'ranges' | 'shapes' | 'inspect'> {
  /** By default `wasm` for a little work and compiled code for much. A named one never falls back. */
  readonly target?: DistributedTarget;
  /** An abort rejects the call. */
  readonly signal?: AbortSignal;
}

/** A number is a scalar, and takes the element type of the other operands. */
export type EinsumOperand<Data extends FloatArray = FloatArray> = ArrayOperand<Data> | number;

interface Checked {
  readonly shape: readonly number[];
  readonly data: FloatArray | IntegerArray;
}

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
  const type = given.some(isSingle) && given.every(fitsSingle) ? 'f32' : 'f64';
  const Type = ARRAY_TYPES[type];
  const operands = given.map((operand, position) => {
    if (typeof operand === 'number') return { shape: [], data: Type.of(operand) };
    const { shape, data } = operand;
    if (data instanceof Type) return { shape, data };
    if (data instanceof Float32Array) return { shape, data: new Float64Array(data) };
    return { shape, data: convertedTo(Type, data, `einsum: operand ${position}`) as FloatArray };
  });
  return { subscripts, operands, type, options: isOptions(last) ? last : {} };
}

const isSingle = (operand: Checked | number): boolean =>
  typeof operand !== 'number' && operand.data instanceof Float32Array;

/** As in NumPy, integers of up to 16 bits do not widen the result. */
const fitsSingle = (operand: Checked | number): boolean =>
  typeof operand === 'number' || isSingle(operand) || operand.data.BYTES_PER_ELEMENT < 4;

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

function checkedOperand(operand: unknown, position: number): Checked | number {
  if (typeof operand === 'number') return operand;
  const { shape, data } = shapedOf(operand, `einsum: operand ${position}`, Float64Array);
  if (!(data instanceof Float64Array || data instanceof Float32Array || holdsIntegers(data))) {
    const advice = operand instanceof Promise ? ', but is a promise. Await it' : '';
    throw new InputError(
      `einsum: operand ${position} must be a number or { shape: number[], data: a typed array }, nested lists or an ImageData${advice}`,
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
