// NumPy's element types, as its files name them: a byte order, a kind, and a size in bytes.
import { InputError } from '../../src/errors.js';

export interface Dtype {
  readonly size: number;
  /** Whether it is float32 or float16. */
  readonly isNarrow: boolean;
  read(view: DataView, offset: number): number;
}

type Reader = (view: DataView, offset: number, littleEndian: boolean) => number | bigint;

const READERS = new Map<string, Reader>([
  ['b1', (view, offset) => (view.getUint8(offset) === 0 ? 0 : 1)],
  ['i1', (view, offset) => view.getInt8(offset)],
  ['i2', (view, offset, little) => view.getInt16(offset, little)],
  ['i4', (view, offset, little) => view.getInt32(offset, little)],
  ['i8', (view, offset, little) => view.getBigInt64(offset, little)],
  ['u1', (view, offset) => view.getUint8(offset)],
  ['u2', (view, offset, little) => view.getUint16(offset, little)],
  ['u4', (view, offset, little) => view.getUint32(offset, little)],
  ['u8', (view, offset, little) => view.getBigUint64(offset, little)],
  ['f2', (view, offset, little) => fromHalf(view.getUint16(offset, little))],
  ['f4', (view, offset, little) => view.getFloat32(offset, little)],
  ['f8', (view, offset, little) => view.getFloat64(offset, little)],
]);

const REFUSALS: readonly (readonly [RegExp, string])[] = [
  [/^c/, 'complex numbers. Only real arrays can be used: save its .real and .imag apart.'],
  [/^O/, 'pickled Python objects. Save numpy.asarray(array, dtype=float) instead.'],
  [/^f1[26]$/, 'long doubles, whose layout differs between machines. Save array.astype(float).'],
  [/^[SU]/, 'text. Save an array of numbers.'],
  [/^[mM]/, 'dates or times. Save an array of numbers.'],
];

export function parseDtype(description: string, name: string): Dtype {
  const code = description.replace(/^[<>|=]/, '');
  const reader = READERS.get(code);
  if (!reader) {
    const refusal = REFUSALS.find(([pattern]) => pattern.test(code));
    const unknown = `elements of the unknown type ${JSON.stringify(description)}. Save array.astype(float).`;
    throw new InputError(`${name} holds ${refusal?.[1] ?? unknown}`);
  }
  const littleEndian = !description.startsWith('>');
  const read: Dtype['read'] = (view, offset) => {
    const whole = reader(view, offset, littleEndian);
    if (typeof whole === 'number') return whole;
    const value = Number(whole);
    if (Number.isSafeInteger(value) || BigInt(value) === whole) return value;
    throw new InputError(
      `${name} holds ${whole} at byte ${offset}, which a double would round. Subtract an offset, or save array.astype(float).`,
    );
  };
  return { size: Number(code[1]), isNarrow: /^f[24]/.test(code), read };
}

/** IEEE 754 binary16: a sign, 5 bits of exponent with bias 15, and 10 bits of fraction. */
function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction === 0 ? sign * Infinity : NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}
