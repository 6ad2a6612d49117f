// Arrays as JavaScript programmers have them: nested lists, `ImageData`, and typed arrays of integers.
import { InputError } from '../../src/errors.js';
import type { FloatArray } from './dense.js';
import { type Device, DeviceArray } from './device.js';
import { checkAttached, zeros } from './storage.js';
import { countElements, inCOrder } from './views.js';

/** Those whose every value a `Float32Array` holds. */
export type ShortIntegerArray =
  Int8Array | Uint8Array | Uint8ClampedArray | Int16Array | Uint16Array;
export type IntegerArray =
  ShortIntegerArray | Int32Array | Uint32Array | BigInt64Array | BigUint64Array;

/** Lists of equal length down to the numbers. The innermost may be typed arrays. */
export type NestedArray = readonly number[] | readonly (NestedArray | FloatArray | IntegerArray)[];

/** A canvas's `ImageData`, which is an array of the shape `[height, width, 4]`. */
export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray;
}

/** A typed array with a shape, or alone as a vector. */
export type TypedOperand<Data> = { readonly shape: readonly number[]; readonly data: Data } | Data;

/** An input whose elements are wanted as `Data`. Integers are converted exactly, or refused. */
export type ArrayOperand<Data = Float64Array> =
  TypedOperand<Data | IntegerArray> | NestedArray | Pixels;

type Numbers = FloatArray | Uint8Array | Int32Array;
type NumbersType = new (length: number) => Numbers;

/** It is still to be checked. */
interface Unchecked {
  readonly shape?: unknown;
  readonly data?: unknown;
}

const MOST_MODES = 64;

/** The name of a typed array's class, also for one of another realm. */
const kindOf = (data: unknown): string =>
  (ArrayBuffer.isView(data) && (data as Numbers)[Symbol.toStringTag]) || '';

export const holdsIntegers = (data: unknown): data is IntegerArray => /int/i.test(kindOf(data));

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || kindOf(value).endsWith('Array');

/**
 * The operand as `{ shape, data }` in C order. Whatever is no operand is left to the caller's checks.
 * @param name What errors call it.
 * @param Type What nested lists become. Without it, the array is written, and a copy would not do.
 * @param device That of the code which takes it. An array that lies there gives its stand-in.
 */
export function shapedOf(
  given: unknown,
  name: string,
  Type?: NumbersType,
  device?: Device,
): Unchecked {
  if (typeof given !== 'object' || given === null) return {};
  if (given instanceof DeviceArray) return given.operandFor(name, device, Type);
  if ('shape' in given) return inCOrder(given, name, !Type);
  if (Array.isArray(given)) {
    if (Type) return flattened(given, name, Type);
    throw new InputError(`${name} is a list, and cannot be written to. Give { shape, data }`);
  }
  if (isList(given)) return { shape: [given.length], data: given };
  const { width, height, data } = given as Partial<Pixels>;
  const isPixels = kindOf(data) === 'Uint8ClampedArray' && width !== undefined;
  return isPixels && height !== undefined ? { shape: [height, width, 4], data } : { data };
}

/** Integers as a `Type` with the same values. All else comes back as it is. */
export function convertedTo(Type: NumbersType, data: unknown, name: string): unknown {
  if (data instanceof Type || !holdsIntegers(data)) return data;
  const kind = kindOf(data);
  if (kind.replace('Clamped', '') === Type.name) return data;
  if (data.length === 0) checkAttached(data.buffer, name);
  const copy = zeros(Type, data.length, `Give ${name} as a ${Type.name}`);
  const isBig = kind.startsWith('Big');
  if (isBig) for (let n = 0; n < copy.length; n++) copy[n] = Number(data[n]);
  else copy.set(data as ArrayLike<number>);
  if (kindOf(copy).startsWith('Float') && data.BYTES_PER_ELEMENT < copy.BYTES_PER_ELEMENT)
    return copy;
  for (let n = 0; n < copy.length; n++)
    if ((isBig ? BigInt(copy[n]) : copy[n]) !== data[n])
      throw inexact(name, data[n], `element ${n}`, Type);
  return copy;
}

const inexact = (name: string, value: unknown, place: string, Type: { name: string }): InputError =>
  new InputError(
    `${name} has ${String(value)} at ${place}, which a ${Type.name} cannot hold. Convert it first`,
  );

function flattened(lists: readonly unknown[], name: string, Type: NumbersType): Unchecked {
  const shape: number[] = [];
  for (let first: unknown = lists; isList(first); first = first[0])
    if (shape.push(first.length) > MOST_MODES)
      throw new InputError(`${name} has lists within lists more than ${MOST_MODES} deep`);
  const data = zeros(Type, countElements(shape), `Check the lengths of the lists of ${name}`);
  const mayRound = !holdsIntegers(data);
  const indices: number[] = [];
  const place = (depth: number): string => `[${indices.slice(0, depth).join('][')}]`;
  const misfit = (value: unknown, depth: number, wanted: string): InputError =>
    new InputError(`${name} has ${described(value)} at ${place(depth)}, where ${wanted} belongs`);
  let next = 0;

  function store(value: unknown): void {
    if (typeof value !== 'number' && typeof value !== 'bigint')
      throw misfit(value, shape.length, 'a number');
    data[next] = Number(value);
    const kept = data[next++];
    const isNumber = typeof value === 'number';
    if (isNumber ? !mayRound && kept !== value : !isFinite(kept) || BigInt(kept) !== value)
      throw inexact(name, value, place(shape.length), Type);
  }

  function visit(list: unknown, mode: number): void {
    if (!isList(list) || list.length !== shape[mode])
      throw misfit(list, mode, `a list of ${shape[mode]}, like the first,`);
    for (let n = 0; n < shape[mode]; n++) {
      indices[mode] = n;
      if (mode + 1 < shape.length) visit(list[n], mode + 1);
      else store(list[n]);
    }
  }

  visit(lists, 0);
  return { shape, data };
}

function described(value: unknown): string {
  if (isList(value)) return `a list of ${value.length}`;
  if (typeof value === 'string') return 'a string';
  return Object(value) === value ? 'an object' : String(value);
}
