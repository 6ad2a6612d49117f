// What zip, PNG and gzip share: deflate streams of a bounded size, and their checksum.
import { Gunzip, Inflate } from 'fflate';
import { InputError } from '../../src/errors.js';

/** Deflate cannot compress further, so an entry that promises more is false. */
const HIGHEST_RATIO = 1032;
/** Inflating in steps bounds how far an entry can overrun its size before it is stopped. */
const INFLATE_STEP = 1 << 15;
/** The least header of a gzip member, and its trailer. */
const GZIP_FRAME_BYTES = 18;

/** Gives nothing unless the stream is sound and has exactly this size. */
export function inflate(raw: Uint8Array, size: number): Uint8Array | undefined {
  if (size > raw.length * HIGHEST_RATIO) return undefined;
  const content = new Uint8Array(size);
  let filled = 0;
  const stream = new Inflate((piece) => {
    content.set(piece, filled);
    filled += piece.length;
  });
  try {
    for (let start = 0; start < raw.length; start += INFLATE_STEP) {
      stream.push(raw.subarray(start, start + INFLATE_STEP), start + INFLATE_STEP >= raw.length);
    }
  } catch {
    // Either fflate has met a bad code, or `set` has met the end of `content`.
    return undefined;
  }
  return filled === size ? content : undefined;
}

export function joined(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const piece of pieces) {
    whole.set(piece, filled);
    filled += piece.length;
  }
  return whole;
}

/**
 * The content of all members of a gzip file. The size that it states is only checked, since a
 * truncated file ends in any four bytes.
 * @param name What errors call the file.
 */
export function gunzip(packed: Uint8Array, limit: number, name: string): Uint8Array {
  const pieces: Uint8Array[] = [];
  /** Where each member ends, in the file and in the content. */
  const ends: [number, number][] = [];
  let size = 0;
  const stream = new Gunzip((piece) => void (size += pieces[pieces.push(piece) - 1].length));
  stream.onmember = (offset) => void ends.push([offset, size]);
  const damaged = new InputError(`${name} is a truncated or damaged gzip file`);
  try {
    for (let start = 0; start < packed.length && size <= limit; start += INFLATE_STEP)
      stream.push(
        packed.subarray(start, start + INFLATE_STEP),
        start + INFLATE_STEP >= packed.length,
      );
  } catch {
    throw damaged;
  }
  if (size > limit)
    throw new InputError(
      `${name} unpacks to more than ${limit} bytes. If that is right, unpack it first`,
    );

  const content = joined(pieces);
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  let from = 0;
  for (const [end, to] of [...ends, [packed.length, size]]) {
    if (end < GZIP_FRAME_BYTES || view.getUint32(end - 4, true) !== to - from) throw damaged;
    if (view.getUint32(end - 8, true) !== crc32(content.subarray(from, to))) throw damaged;
    from = to;
  }
  return content;
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, remainder) => {
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 && 0xedb88320);
  return remainder;
});

export function crc32(bytes: Uint8Array): number {
  let remainder = -1;
  for (let position = 0; position < bytes.length; position++) {
    remainder = CRC_TABLE[(remainder ^ bytes[position]) & 0xff] ^ (remainder >>> 8);
  }
  return ~remainder >>> 0;
}
