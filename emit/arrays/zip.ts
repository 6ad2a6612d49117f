// The directory of a zip archive, and one entry at a time. fflate does the inflating; its own
// `unzipSync` verifies neither checksums nor sizes, so damage would come back as wrong numbers.
import { InputError } from '../../src/errors.js';
import { crc32, inflate, inflateStart } from './compression.js';

export interface ZipEntry {
  readonly name: string;
  /** The size after decompression that the directory promises. */
  readonly size: number;
  /** @param label What errors call this entry. */
  read(label: string): Uint8Array;
  /** Up to `length` bytes of its start, unchecked, and without unpacking the rest. */
  peek(label: string, length: number): Uint8Array;
}

interface Stored {
  readonly encrypted: boolean;
  readonly method: number;
  readonly checksum: number;
  readonly size: number;
  readonly compressedSize: number;
  readonly offset: number;
}

// Signatures and offsets are those of PKWARE's APPNOTE.TXT, section 4.3.
const LOCAL_HEADER = 0x04034b50;
const DIRECTORY_ENTRY = 0x02014b50;
const DIRECTORY_END = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_FIELD = 1;
const IN_ZIP64_FIELD = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;

export const MOST_ENTRIES = 65_535;

const utf8 = new TextDecoder();

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] < 8;
}

export function listZip(bytes: Uint8Array, name: string): ZipEntry[] {
  const file = new Fields(bytes, name);
  let { count, position } = findDirectory(file);
  if (count > MOST_ENTRIES) {
    throw new InputError(
      `${name} lists ${count} entries at byte ${position}, and the limit is ${MOST_ENTRIES}`,
    );
  }
  const entries: ZipEntry[] = [];
  for (; count > 0; count--) {
    if (file.integer(position, 4) !== DIRECTORY_ENTRY) throw file.damaged(position);
    const [nameLength, extraLength, commentLength] = [28, 30, 32].map((offset) =>
      file.integer(position + offset, 2),
    );
    const extra = position + 46 + nameLength;
    const [size, compressedSize, offset] = widen(
      [24, 20, 42].map((field) => file.integer(position + field, 4)),
      new Fields(file.slice(extra, extraLength), name, extra),
    );
    const stored: Stored = {
      encrypted: (file.integer(position + 8, 2) & 1) === 1,
      method: file.integer(position + 10, 2),
      checksum: file.integer(position + 16, 4),
      size,
      compressedSize,
      offset,
    };
    entries.push({
      name: utf8.decode(file.slice(position + 46, nameLength)),
      size,
      read: (label) => readEntry(new Fields(bytes, label), stored),
      peek: (label, length) => peekEntry(new Fields(bytes, label), stored, length),
    });
    position = extra + extraLength + commentLength;
  }
  return entries;
}

/** Little-endian fields, where reading past the end means that the file is damaged. */
class Fields {
  constructor(
    readonly bytes: Uint8Array,
    readonly name: string,
    /** Where these bytes stand in the file. */
    private readonly origin = 0,
  ) {}

  slice(offset: number, length: number): Uint8Array {
    if (offset < 0 || offset + length > this.bytes.length) throw this.damaged(offset);
    return this.bytes.subarray(offset, offset + length);
  }

  integer(offset: number, length: number): number {
    return this.slice(offset, length).reduceRight((value, byte) => value * 256 + byte, 0);
  }

  damaged(offset: number): InputError {
    const byte = this.origin + Math.max(0, Math.min(offset, this.bytes.length));
    return new InputError(
      `${this.name} is truncated or damaged at byte ${byte}. Copy or save it again.`,
    );
  }
}

function findDirectory(file: Fields): { count: number; position: number } {
  // The last record has 22 bytes, and then a comment of up to 65,535.
  const earliest = Math.max(0, file.bytes.length - 22 - 0xffff);
  let end = file.bytes.length - 22;
  while (end >= earliest && file.integer(end, 4) !== DIRECTORY_END) end--;
  if (end < earliest) throw file.damaged(file.bytes.length);
  if (end < 20 || file.integer(end - 20, 4) !== ZIP64_LOCATOR) {
    return { count: file.integer(end + 10, 2), position: file.integer(end + 16, 4) };
  }
  const wideEnd = file.integer(end - 12, 8);
  return { count: file.integer(wideEnd + 32, 8), position: file.integer(wideEnd + 48, 8) };
}

/** The Zip64 field holds, in order, just those values that did not fit in 32 bits. */
function widen(values: readonly number[], extra: Fields): readonly number[] {
  if (!values.includes(IN_ZIP64_FIELD)) return values;
  let position = 0;
  while (extra.integer(position, 2) !== ZIP64_FIELD) position += 4 + extra.integer(position + 2, 2);
  let taken = 0;
  return values.map((value) =>
    value === IN_ZIP64_FIELD ? extra.integer(position + 4 + 8 * taken++, 8) : value,
  );
}

function rawBytes(file: Fields, { encrypted, method, compressedSize, offset }: Stored): Uint8Array {
  if (encrypted || (method !== STORED && method !== DEFLATED)) {
    const cause = encrypted ? 'is encrypted' : `is compressed by method ${method}, not by deflate`;
    throw new InputError(`${file.name} ${cause}. Write it with numpy.savez or savez_compressed.`);
  }
  if (file.integer(offset, 4) !== LOCAL_HEADER) throw file.damaged(offset);
  const start = offset + 30 + file.integer(offset + 26, 2) + file.integer(offset + 28, 2);
  return file.slice(start, compressedSize);
}

function peekEntry(file: Fields, stored: Stored, length: number): Uint8Array {
  const raw = rawBytes(file, stored);
  const start = stored.method === STORED ? raw.subarray(0, length) : inflateStart(raw, length);
  if (start?.length !== Math.min(length, stored.size)) throw file.damaged(stored.offset);
  return start;
}

function readEntry(file: Fields, stored: Stored): Uint8Array {
  const { method, checksum, size, offset } = stored;
  const raw = rawBytes(file, stored);
  const content = method === STORED ? raw : inflate(raw, size);
  if (content?.length !== size || crc32(content) !== checksum) throw file.damaged(offset);
  return content;
}
