// NumPy's `.npz` format: a zip archive with one `NAME.npy` for each array.
import { zipSync } from 'fflate';
import { InputError } from '../../src/errors.js';
import { composed } from '../../src/text.js';
import type { KernelArray } from '../kernel.js';
import type { DenseArray } from './dense.js';
import {
  isNpy,
  LONGEST_HEADER,
  MOST_ELEMENTS,
  npySize,
  readTypedNpy,
  type TypedArray,
  writeNpy,
} from './npy.js';
import { isZip, listZip, MOST_ENTRIES, type ZipEntry } from './zip.js';

const SUFFIX = '.npy';
const LARGEST_ENTRY = 8 * MOST_ELEMENTS + LONGEST_HEADER;
/** fflate writes no Zip64, so sizes and offsets must fit in 32 bits, and the count in 16. */
const LARGEST_ARCHIVE = 4_000_000_000;
/** Enough for any header. A smaller entry is unpacked without a look at it first. */
const PEEKED_BYTES = 1 << 16;

/**
 * Opens an archive from `numpy.savez` or `numpy.savez_compressed`. As with `numpy.load`, an array
 * is decoded when it is first read, so one that is never used costs nothing and cannot fail.
 * `bytes` must not change until then.
 * @param name What errors call the file.
 */
export function readNpz(
  bytes: Uint8Array,
  { file: name = 'the archive' }: { readonly file?: string } = {},
): Record<string, DenseArray> {
  const arrays = Object.create(null) as Record<string, DenseArray>;
  for (const [key, decoded] of decodersIn(bytes, name)) {
    let array: DenseArray | undefined;
    Object.defineProperty(arrays, key, {
      get: () => (array ??= decoded().array),
      set: (replacement: DenseArray) => (array = replacement),
      enumerable: true,
      configurable: true,
    });
  }
  return arrays;
}

export function decodersIn(bytes: Uint8Array, name: string): [key: string, () => TypedArray][] {
  if (!isZip(bytes)) {
    const advice = isNpy(bytes) ? 'It is a single .npy array.' : 'Write it with numpy.savez.';
    throw new InputError(`${name} is not a .npz archive. ${advice}`);
  }
  return listZip(bytes, name)
    .filter((entry) => entry.name.endsWith(SUFFIX))
    .map((entry) => {
      // Names in a specification are composed in the same way.
      const key = composed(entry.name.slice(0, -SUFFIX.length));
      return [key, () => decode(entry, `array ${key} in ${name}`)];
    });
}

/** Writes an uncompressed archive, as `numpy.savez` does. Equal arrays give equal bytes. */
export function writeNpz(arrays: Readonly<Record<string, KernelArray>>): Uint8Array {
  const entries = Object.entries(arrays);
  const size = entries.reduce((total, [, { data }]) => total + data.byteLength, 0);
  if (size > LARGEST_ARCHIVE || entries.length > MOST_ENTRIES) {
    throw new InputError(
      `${entries.length} arrays of ${size} bytes do not fit in one archive, which holds ${MOST_ENTRIES} arrays and ${LARGEST_ARCHIVE} bytes. Write several.`,
    );
  }
  const files = Object.fromEntries(entries.map(([key, array]) => [key + SUFFIX, writeNpy(array)]));
  return zipSync(files, { level: 0, mtime: new Date(1980, 0, 1, 12) });
}

function decode(entry: ZipEntry, label: string): TypedArray {
  if (entry.size > LARGEST_ENTRY) {
    throw new InputError(`${label} unpacks to ${entry.size} bytes, and the limit is 2 GiB`);
  }
  // A bomb is known by its header, before the seconds that it would take to unpack.
  const needed = entry.size > PEEKED_BYTES && npySize(entry.peek(label, PEEKED_BYTES), label);
  if (needed && Math.abs(needed - entry.size) > PEEKED_BYTES) {
    throw new InputError(
      `${label} is truncated or damaged: it unpacks to ${entry.size} bytes, but by its header it ends at byte ${needed}. Copy or save it again.`,
    );
  }
  return readTypedNpy(entry.read(label), label);
}
