// The chunks of a PNG file: a length, a type, the content and a checksum.
import type { InputError } from '../../src/errors.js';
import { crc32, joined, viewOf } from './compression.js';

export const SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);

export interface Chunk {
  readonly type: string;
  readonly content: Uint8Array;
}

/** `byte` is where the fault is, or where the chunk starts that has it. */
export type Damaged = (cause: string, byte?: number) => InputError;

/** What the samples mean on a screen or on paper. */
export const APPEARANCE = ['cHRM', 'gAMA', 'iCCP', 'sRGB', 'cICP', 'pHYs'];
const NEEDED = ['IHDR', 'PLTE', 'IDAT', 'tRNS'];
const OPTIONAL = ['acTL', 'eXIf', ...APPEARANCE];

export const latin1 = (bytes: Uint8Array): string => String.fromCharCode(...bytes);

/** Those that make the picture. As in libpng, a damaged one that is not needed is passed over. */
export function readChunks(bytes: Uint8Array, damaged: Damaged): Chunk[] {
  if (bytes.length >= 8 && latin1(bytes.subarray(0, 8)) !== latin1(SIGNATURE)) {
    throw damaged('its signature is changed, as happens when a file is sent as text');
  }
  const chunks: Chunk[] = [];
  const view = viewOf(bytes);
  for (let start = SIGNATURE.length; start + 12 <= bytes.length;) {
    const end = start + 8 + view.getUint32(start);
    const type = latin1(bytes.subarray(start + 4, start + 8));
    if (type === 'IEND') return chunks;
    if (end + 4 > bytes.length) break;
    if (NEEDED.includes(type) || OPTIONAL.includes(type)) {
      const isSound = crc32(bytes.subarray(start + 4, end)) === view.getUint32(end);
      if (!isSound && NEEDED.includes(type))
        throw damaged(`the ${type} chunk fails its checksum`, start);
      if (isSound && end > start + 8)
        chunks.push({ type, content: bytes.subarray(start + 8, end) });
    }
    start = end + 4;
  }
  throw damaged('it ends too soon', bytes.length);
}

export function writeChunk({ type, content }: Chunk, checksum = crc32): Uint8Array {
  const bytes = joined([new TextEncoder().encode(`    ${type}`), content, new Uint8Array(4)]);
  viewOf(bytes).setUint32(0, content.length);
  viewOf(bytes).setUint32(bytes.length - 4, checksum(bytes.subarray(4, -4)));
  return bytes;
}

const ORIENTATION_TAG = 0x112;

/** From EXIF data, which are a TIFF directory: 1 for upright, up to 8. */
export function orientationIn(exif: Uint8Array | undefined): number {
  // Some programs keep the heading that the data had in a JPEG.
  const tiff = exif?.subarray(latin1(exif.subarray(0, 4)) === 'Exif' ? 6 : 0);
  if (!tiff || tiff.length < 8) return 1;
  const [view, little] = [viewOf(tiff), tiff[0] === 0x49];
  const directory = view.getUint32(4, little);
  const count = directory + 2 <= tiff.length ? view.getUint16(directory, little) : 0;
  const end = Math.min(directory + 2 + 12 * count, tiff.length);
  for (let entry = directory + 2; entry + 12 <= end; entry += 12) {
    const value = view.getUint16(entry + 8, little);
    if (view.getUint16(entry, little) === ORIENTATION_TAG && value >= 1 && value <= 8) return value;
  }
  return 1;
}
