// NumPy's `.npy` format: a magic string, a version, a Python dictionary, and the elements.
import { InputError } from '../../src/errors.js';
import type { KernelArray } from '../kernel.js';
import { viewOf } from './compression.js';
import type { DenseArray } from './dense.js';
import { type Dtype, parseDtype } from './dtypes.js';
import { countElements, forEachRow, inCOrder } from './views.js';
import { isZip } from './zip.js';

/** 2 GiB of doubles. */
export const MOST_ELEMENTS = 2 ** 28;
export const LONGEST_HEADER = 10_000;

/** NumPy's own limit. */
const MOST_MODES = 64;

const MAGIC = [0x93, ...new TextEncoder().encode('NUMPY')];
const HEADER_ALIGNMENT = 64;

interface Header {
  readonly dtype: Dtype;
  readonly fortranOrder: boolean;
  readonly shape: readonly number[];
  readonly dataOffset: number;
}

export function isNpy(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, position) => bytes[position] === byte);
}

/**
 * Reads an array of any real type, byte order and layout, and converts it to doubles in C order.
 * @param name What errors call the file.
 */
export function readNpy(
  bytes: Uint8Array,
  { file: name = 'the array' }: { readonly file?: string } = {},
): DenseArray {
  return readTypedNpy(bytes, name).array;
}

export interface TypedArray {
  readonly array: DenseArray;
  /** Whether the file has float32 or float16. */
  readonly isNarrow: boolean;
}

export function readTypedNpy(bytes: Uint8Array, name: string): TypedArray {
  const view = viewOf(bytes);
  const { dtype, fortranOrder, shape, dataOffset } = readHeader(bytes, name);
  const count = countElements(shape);
  if (dataOffset + count * dtype.size > bytes.length) {
    throw new InputError(
      `${name} is truncated: its shape (${shape.join(', ')}) needs ${count * dtype.size} bytes of data, but there are ${bytes.length - dataOffset} from byte ${dataOffset} on. Copy or save it again.`,
    );
  }
  const data = new Float64Array(count);
  const extents = fortranOrder && count > 1 ? shape.filter((extent) => extent > 1) : [count];
  const steps = extents.map((_, mode) => dtype.size * countElements(extents.slice(0, mode)));
  const [width, step] = [extents[extents.length - 1], steps[steps.length - 1]];
  forEachRow(extents, steps, (to, from) => {
    for (let column = 0; column < width; column++)
      data[to + column] = dtype.read(view, dataOffset + from + column * step);
  });
  return { array: { shape, data }, isNarrow: dtype.isNarrow };
}

/** How long a file must be, by the header in its first bytes. */
export function npySize(start: Uint8Array, name: string): number {
  const { dtype, shape, dataOffset } = readHeader(start, name);
  return dataOffset + countElements(shape) * dtype.size;
}

/** Writes little-endian elements of the array's own type in C order, as `numpy.save` does. */
export function writeNpy(array: KernelArray): Uint8Array {
  const { shape, data } = inCOrder(array, 'the array');
  if (!shape.every(isLength) || countElements(shape) !== data.length) {
    throw new InputError(
      `an array with ${data.length} elements cannot have the shape (${shape.join(', ')})`,
    );
  }
  const tuple = `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;
  const size = data.BYTES_PER_ELEMENT;
  const dictionary = `{'descr': '${size === 1 ? '|u1' : `<f${size}`}', 'fortran_order': False, 'shape': ${tuple}, }`;
  const start = MAGIC.length + 4;
  const end = Math.ceil((start + dictionary.length + 1) / HEADER_ALIGNMENT) * HEADER_ALIGNMENT;
  const bytes = new Uint8Array(end + data.byteLength);
  const view = new DataView(bytes.buffer);
  bytes.set([...MAGIC, 1, 0]);
  view.setUint16(start - 2, end - start, true);
  bytes.set(new TextEncoder().encode(`${dictionary.padEnd(end - start - 1)}\n`), start);
  for (let position = 0; position < data.length; position++) {
    if (size === 8) view.setFloat64(end + 8 * position, data[position], true);
    else if (size === 4) view.setFloat32(end + 4 * position, data[position], true);
    else bytes[end + position] = data[position];
  }
  return bytes;
}

function readHeader(bytes: Uint8Array, name: string): Header {
  const view = viewOf(bytes);
  if (!isNpy(bytes)) {
    const advice = isZip(bytes) ? 'It looks like a .npz archive.' : 'Write it with numpy.save.';
    throw new InputError(`${name} is not a .npy file. ${advice}`);
  }
  const truncated = `${name} is truncated within its header, at byte ${bytes.length}. Copy or save it again.`;
  if (bytes.length < MAGIC.length + 6) throw new InputError(truncated);
  const version = bytes[MAGIC.length];
  if (version < 1 || version > 3) {
    throw new InputError(
      `${name} has .npy format ${version} at byte ${MAGIC.length}, but only 1 to 3 can be read`,
    );
  }
  const start = version === 1 ? 10 : 12;
  const length = version === 1 ? view.getUint16(8, true) : view.getUint32(8, true);
  if (length > LONGEST_HEADER) {
    throw new InputError(
      `${name} has a header of ${length} bytes at byte ${start}, and the limit is ${LONGEST_HEADER}`,
    );
  }
  if (start + length > bytes.length) throw new InputError(truncated);
  const dictionary = new TextDecoder().decode(bytes.subarray(start, start + length));
  const header = { ...parseDictionary(dictionary, start, name), dataOffset: start + length };
  const tooMany = (what: string, limit: number): InputError =>
    new InputError(`${name} has ${what} by its header at byte ${start}, and the limit is ${limit}`);
  const [modes, count] = [header.shape.length, countElements(header.shape)];
  if (modes > MOST_MODES) throw tooMany(`${modes} modes`, MOST_MODES);
  if (count > MOST_ELEMENTS) throw tooMany(`${count} elements`, MOST_ELEMENTS);
  return header;
}

function parseDictionary(
  dictionary: string,
  start: number,
  name: string,
): Omit<Header, 'dataOffset'> {
  const field = (key: string, value: RegExp): string | undefined =>
    new RegExp(`['"]${key}['"]\\s*:\\s*${value.source}`).exec(dictionary)?.[1];
  if (field('descr', /(\[)/)) {
    throw new InputError(`${name} holds records. Save each field as an array of its own.`);
  }
  const description = field('descr', /['"]([^'"]{1,32})['"]/);
  const order = field('fortran_order', /(True|False)/);
  const extents = field('shape', /\(([^)]*)\)/)
    ?.split(',')
    .map((extent) => extent.trim());
  if (extents?.at(-1) === '') extents.pop();
  // Python 2 wrote its long integers with an L.
  const wellFormed = extents?.every((extent) => /^\d{1,15}L?$/.test(extent));
  if (!description || !order || !extents || !wellFormed) {
    throw new InputError(
      `${name} has a damaged header at byte ${start}. Write it again with numpy.save.`,
    );
  }
  return {
    dtype: parseDtype(description, name),
    fortranOrder: order === 'True',
    shape: extents.map((extent) => parseInt(extent, 10)),
  };
}

function isLength(extent: number): boolean {
  return Number.isSafeInteger(extent) && extent >= 0;
}
