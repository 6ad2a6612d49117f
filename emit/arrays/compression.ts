// What zip, PNG and gzip share: deflate streams of a bounded size, and their checksum.
import { Gunzip, Inflate } from 'fflate';
import { InputError } from '../../src/errors.js';

/** Deflate cannot compress further, so an entry that promises more is false. */
const HIGHEST_RATIO = 1032;
/** Inflating in steps bounds how far an entry can overrun its size before it is stopped. */
const INFLATE_STEP = 1 << 13;
/** No block is this long. fflate copies all that it cannot use at each step, which is quadratic. */
const LONGEST_STALL = 1 << 18;
/** The least header of a gzip member, and its trailer. */
const GZIP_FRAME_BYTES = 18;

/**
 * Pushes a stream in steps, until it ends or stalls, or `isEnough` holds.
 * @param unpacked How many bytes have come out so far.
 * @returns How many bytes were pushed.
 */
function feed(
  stream: Inflate | Gunzip,
  raw: Uint8Array,
  unpacked: () => number,
  isEnough: (pushed: number) => boolean,
): number {
  let [pushed, fruitful] = [0, 0];
  while (pushed < raw.length && pushed - fruitful <= LONGEST_STALL && !isEnough(pushed)) {
    const [before, step] = [unpacked(), raw.subarray(pushed, pushed + INFLATE_STEP)];
    pushed += step.length;
    stream.push(step, pushed === raw.length);
    if (unpacked() > before) fruitful = pushed;
  }
  return pushed;
}

/** Gives nothing unless the stream is sound and has exactly this size. */
export function inflate(raw: Uint8Array, size: number): Uint8Array | undefined {
  const start = size > raw.length * HIGHEST_RATIO ? undefined : inflateStart(raw, size + 1);
  return start?.length === size ? start : undefined;
}

/** The first `most` bytes of a stream's content, or all if it has fewer. Nothing if it is unsound. */
export function inflateStart(raw: Uint8Array, most: number): Uint8Array | undefined {
  const content = new Uint8Array(most);
  let filled = 0;
  const stream = new Inflate((piece) => {
    const kept = piece.subarray(0, most - filled);
    content.set(kept, filled);
    filled += kept.length;
  });
  try {
    feed(
      stream,
      raw,
      () => filled,
      () => filled === most,
    );
  } catch {
    return undefined;
  }
  return content.subarray(0, filled);
}

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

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
 * @param mostFrom The most that so many bytes may unpack to. It is held to all along the file, so that
 *   a bomb is stopped near its start.
 * @param name What errors call the file.
 */
export function gunzip(
  packed: Uint8Array,
  mostFrom: (bytes: number) => number,
  name: string,
): Uint8Array {
  const pieces: Uint8Array[] = [];
  /** Where each member ends, in the file and in the content. */
  const ends: [number, number][] = [];
  let size = 0;
  const stream = new Gunzip((piece) => void (size += pieces[pieces.push(piece) - 1].length));
  stream.onmember = (offset) => void ends.push([offset, size]);
  const damaged = (byte: number): InputError =>
    new InputError(`${name} is a truncated or damaged gzip file, by byte ${byte}`);
  let pushed = 0;
  try {
    pushed = feed(
      stream,
      packed,
      () => size,
      (bytes) => size > mostFrom((pushed = bytes)),
    );
  } catch {
    throw damaged(Math.min(pushed + INFLATE_STEP, packed.length));
  }
  if (size > mostFrom(pushed))
    throw new InputError(
      `${name} unpacks to more than ${mostFrom(pushed)} bytes by byte ${pushed}. If that is right, unpack it first`,
    );
  if (pushed < packed.length) throw damaged(pushed);

  const content = joined(pieces);
  const view = viewOf(packed);
  let from = 0;
  for (const [end, to] of [...ends, [packed.length, size]]) {
    if (end < GZIP_FRAME_BYTES || view.getUint32(end - 4, true) !== to - from) throw damaged(end);
    if (view.getUint32(end - 8, true) !== crc32(content.subarray(from, to))) throw damaged(end);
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
