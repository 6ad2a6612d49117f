// What stands between a caller's arrays and code that trusts them. It runs before every call.
import { InputError } from '../../src/errors.js';
import { type Device, type DeviceArray, deviceArrayOf } from './device.js';
import { type ArrayOperand, convertedTo, shapedOf } from './operands.js';
import { checkAttached } from './storage.js';
import type { LoopData } from '../loops/load.js';
import type { ArrayType } from '../loops/program.js';
import type { KernelData, KernelParameter } from '../kernel.js';

export { zeros } from './storage.js';

export const ARRAY_TYPES = { f64: Float64Array, f32: Float32Array, u8: Uint8Array };
/** With the type that only the programs of domains take. */
export const ALL_ARRAY_TYPES = { ...ARRAY_TYPES, i32: Int32Array };
const ROLES = ['input', 'output', 'update', 'workspace'];

export type Parameter = Omit<KernelParameter, 'type'> & { readonly type: ArrayType };

export interface Shaped<Data extends LoopData = LoopData> {
  readonly shape: readonly number[];
  readonly data: Data;
}

export const lengthOf = (shape: readonly number[]): number =>
  shape.reduce((all, side) => all * side, 1);

/** A private copy, so that nothing done to the given list later can loosen the checks. */
export function checkParameters(parameters: readonly KernelParameter[]): KernelParameter[] {
  if (!Array.isArray(parameters)) throw new InputError('a kernel needs a list of parameters');
  return parameters.map(({ name, type, shape, role }: KernelParameter) => {
    const refuse = (cause: string): never => {
      throw new InputError(`the parameter ${name} ${cause}`);
    };
    if (!Object.hasOwn(ARRAY_TYPES, type)) refuse(`has the type ${type}; use f64, f32 or u8`);
    if (!ROLES.includes(role)) refuse(`has the role ${role}; use one of ${ROLES.join(', ')}`);
    if (!Array.isArray(shape) || !shape.every((side) => Number.isSafeInteger(side) && side >= 0))
      refuse('needs a shape that is a list of whole numbers');
    return { name, type, shape: [...shape], role };
  });
}

/** The engine's own getters work on arrays of another realm, and no subclass changes their answer. */
function intrinsic<Value>(property: string | symbol): (data: unknown) => Value {
  const prototype: object = Object.getPrototypeOf(Uint8Array.prototype);
  const { get } = Object.getOwnPropertyDescriptor(prototype, property) as { get(): Value };
  return (data) => get.call(data);
}

const typeName = intrinsic<string | undefined>(Symbol.toStringTag);
const elementCount = intrinsic<number>('length');
const byteLength = intrinsic<number>('byteLength');
const byteOffset = intrinsic<number>('byteOffset');
const bufferOf = intrinsic<ArrayBufferLike & { readonly resizable?: boolean }>('buffer');

/**
 * The elements of each array, once all are fit for the parameters.
 * @param outlasts Whether the caller's code goes on while the kernel runs.
 * @param device The kernel's, if it has one.
 */
export function checkArrays<Data extends LoopData = KernelData>(
  parameters: readonly Parameter[],
  arrays: readonly (ArrayOperand<NoInfer<Data>> | DeviceArray)[],
  outlasts: boolean,
  device?: Device,
): Data[] {
  if (!Array.isArray(arrays) || arrays.length !== parameters.length) {
    const names = parameters.map(({ name }) => name).join(', ');
    const given = Array.isArray(arrays) ? arrays.length : 'no list';
    throw new InputError(
      `the kernel takes ${parameters.length} arrays (${names}), but got ${given}`,
    );
  }
  // A getter that is read later could still detach an array that was checked earlier.
  const given = parameters.map((parameter, n) => dataOf<Data>(parameter, arrays[n], device));
  parameters.forEach((parameter, n) => {
    checkStorage(parameter, given[n], outlasts);
    for (let m = 0; m < n; m++) {
      const [written, other] = parameter.role === 'input' ? [m, n] : [n, m];
      if (parameters[written].role === 'input' || !overlap(given[written], given[other])) continue;
      throw new InputError(
        `the array ${parameters[written].name} is written, and overlaps the array ` +
          `${parameters[other].name}. Give it storage of its own`,
      );
    }
  });
  return given;
}

function dataOf<Data extends LoopData>(
  { name, type, shape, role }: Parameter,
  array: unknown,
  device?: Device,
): Data {
  const [title, Type] = [`the array ${name}`, ALL_ARRAY_TYPES[type]];
  const isRead = role === 'input';
  const { shape: actual, data: held } = shapedOf(array, title, isRead ? Type : undefined, device);
  const data = isRead ? convertedTo(Type, held, title) : held;
  const [found, wanted] = [typeName(data), Type.name];
  if (!Array.isArray(actual) || found === undefined || (held === array && shape.length !== 1))
    throw new InputError(`the array ${name} must be { shape: number[], data: ${wanted} }`);
  if (found !== wanted && !(type === 'u8' && found === 'Uint8ClampedArray'))
    throw new InputError(`the array ${name} is a ${found}, but must be a ${wanted}`);
  if (actual.length !== shape.length || shape.some((side, n) => side !== actual[n])) {
    const shapes = `[${actual.join(', ')}], but must have [${shape.join(', ')}]`;
    throw new InputError(`the array ${name} has shape ${shapes}`);
  }
  return data as Data;
}

export function checkStorage(
  { name, shape }: Pick<Parameter, 'name' | 'shape'>,
  data: LoopData,
  outlasts: boolean,
): void {
  const [count, needed] = [elementCount(data), lengthOf(shape)];
  const onDevice = count === 0 && deviceArrayOf(data);
  if (onDevice) return onDevice.checkLives(`the array ${name}`);
  if (count === 0) checkAttached(bufferOf(data), `the array ${name}`);
  if (count !== needed) {
    const counts = `${count} elements, but its shape [${shape.join(', ')}] needs ${needed}`;
    throw new InputError(`the array ${name} has ${counts}`);
  }
  if (outlasts && bufferOf(data).resizable) {
    throw new InputError(
      `the array ${name} has a resizable buffer, which could shrink during the call. Copy it, or ` +
        'call runSync',
    );
  }
}

const isShared = (buffer: ArrayBufferLike): boolean =>
  buffer[Symbol.toStringTag] === 'SharedArrayBuffer';

export function overlap(written: LoopData, other: LoopData): boolean {
  if (written === other && deviceArrayOf(written)) return true;
  const [one, two] = [bufferOf(written), bufferOf(other)];
  if (one !== two && !(isShared(one) && isShared(two))) return false;
  const [a, b] = [byteOffset(written), byteOffset(other)];
  const first = Math.max(a, b);
  if (first >= Math.min(a + byteLength(written), b + byteLength(other))) return false;
  if (one === two) return true;
  // Clones of a SharedArrayBuffer are distinct objects over one memory, which only a write reveals.
  const [probe, witness] = [new Uint8Array(one, first, 1), new Uint8Array(two, first, 1)];
  const before = Atomics.load(witness, 0);
  Atomics.xor(probe, 0, 1);
  const after = Atomics.load(witness, 0);
  Atomics.xor(probe, 0, 1);
  return before !== after;
}
