// Sends an array to the GPU before any program is compiled for it.
import { ARRAY_TYPES, checkArrays, checkParameters } from '../emit/arrays/checks.js';
import { DeviceArray, requireDevice } from '../emit/arrays/device.js';
import { type ArrayOperand, shapedOf, type TypedOperand } from '../emit/arrays/operands.js';
import type { KernelData } from '../emit/kernel.js';
import { cuda } from '../emit/targets/cuda.js';
import { InputError } from '../src/errors.js';
import { loopsOf } from './forms/loops.js';

const TYPES: Readonly<Record<string, keyof typeof ARRAY_TYPES>> = {
  Float32Array: 'f32',
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
};

/** Whatever buffer the elements came in, as the results of calls are typed. */
type Wide<Data> = Data extends Float64Array
  ? Float64Array
  : Data extends Float32Array
    ? Float32Array
    : Uint8Array;

/** A copy on the GPU. The array must stay as it is until the call has settled. */
export function toDevice<Data extends Float64Array | Float32Array | Uint8Array>(
  array: TypedOperand<Data>,
): Promise<DeviceArray<Wide<Data>>>;
/** Pixels become `u8`, and lists and other integers `f64`. */
export function toDevice(array: ArrayOperand<KernelData>): Promise<DeviceArray>;
export async function toDevice(array: ArrayOperand<KernelData>): Promise<DeviceArray> {
  if (array instanceof DeviceArray) throw new InputError('the array lies on a GPU already');
  const name = 'for toDevice';
  const given = shapedOf(array, `the array ${name}`, Float64Array) as {
    shape: number[];
    data?: KernelData;
  };
  if (!ArrayBuffer.isView(given.data))
    throw new InputError('toDevice takes { shape, data }, a typed array, lists or pixels');
  const type = TYPES[given.data[Symbol.toStringTag]] ?? 'f64';
  const [parameter] = checkParameters([{ name, type, shape: given.shape, role: 'input' }]);

  const backend = loopsOf(cuda);
  const nothing = { comment: [], sizes: [], kernels: [], entries: [] };
  const device = requireDevice(
    (await backend.load(await backend.prepare(nothing))).device,
    cuda.name,
  );
  const [data] = checkArrays([parameter], [{ shape: parameter.shape, data: given.data }], true);
  const made = new DeviceArray(device, type, parameter.shape);
  await device.copy(made, 'up', data as Uint8Array);
  return made;
}
