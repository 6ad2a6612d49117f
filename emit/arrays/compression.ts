// What zip and PNG share: deflate streams of a promised size, and their checksum.
import { Inflate } from 'fflate';

/** Deflate cannot compress further, so an entry that promises more is false. */
const HIGHEST_RATIO = 1032;
/** Inflating in steps bounds how far an entry can overrun its size before it is stopped. */
const INFLATE_STEP = 1 << 15;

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
