// PNG pictures as arrays of grey. fast-png encodes and decodes; but it inflates without a bound, takes
// missing rows for black, and misreads interlaced pictures of under 8 bits. So the chunks are checked
// and inflated here, and it is given one sound pass of the interlacing at a time.
import { decode, encode } from 'fast-png';
import { zlibSync } from 'fflate';
import { InputError } from '../../src/errors.js';
import type { KernelArray } from '../specializer/kernel.js';
import { crc32, inflate, joined, viewOf } from './compression.js';
import type { DenseArray } from './dense.js';

/** 1 GiB of doubles, and no more than that once inflated. */
const MOST_PIXELS = 2 ** 27;
/** As in libpng. Each row takes time and memory, however short it is. */
const LONGEST_SIDE = 1_000_000;

const SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);
const OTHER_FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^\xff\xd8\xff/, 'a JPEG'],
  [/^GIF8/, 'a GIF'],
  [/^BM/, 'a BMP'],
  [/^(II\*\0|MM\0\*)/, 'a TIFF'],
  [/^RIFF[^]{4}WEBP/, 'a WebP'],
  [/^[^]{4}ftyp/, 'a HEIC or AVIF'],
];

const INDEXED = 3;
const COLOUR_TYPES: Readonly<Record<number, { channels: number; depths: readonly number[] }>> = {
  0: { channels: 1, depths: [1, 2, 4, 8, 16] },
  2: { channels: 3, depths: [8, 16] },
  [INDEXED]: { channels: 1, depths: [1, 2, 4, 8] },
  4: { channels: 2, depths: [8, 16] },
  6: { channels: 4, depths: [8, 16] },
};

/** The passes of a picture that is not interlaced, and of Adam7: left, top, and the two strides. */
const INTERLACINGS = [
  [[0, 0, 1, 1]],
  [
    [0, 0, 8, 8],
    [4, 0, 8, 8],
    [0, 4, 4, 8],
    [2, 0, 4, 4],
    [0, 2, 2, 4],
    [1, 0, 2, 2],
    [0, 1, 1, 2],
  ],
];

interface Header {
  readonly width: number;
  readonly height: number;
  readonly depth: number;
  readonly colourType: number;
  readonly interlacing: number;
}

/** `byte` is where the fault is, or where the chunk starts that has it. */
type Damaged = (cause: string, byte?: number) => InputError;

export const isPng = (bytes: Uint8Array): boolean => latin1(bytes.subarray(1, 4)) === 'PNG';

/** Such as "a JPEG", if the bytes are a picture that cannot be read. */
export const otherPictureFormat = (bytes: Uint8Array): string | undefined =>
  OTHER_FORMATS.find(([start]) => start.test(latin1(bytes.subarray(0, 12))))?.[1];

/**
 * Reads any colour type and bit depth as grey from 0 to 255, with the shape [rows, columns]. A colour
 * gives its luma, 0.299 R + 0.587 G + 0.114 B, which is not rounded. Alpha and gamma are ignored.
 * @param name What errors call the file.
 */
export function readPng(
  bytes: Uint8Array,
  { file: name = 'the picture' }: { readonly file?: string } = {},
): DenseArray {
  if (!isPng(bytes)) {
    const other = otherPictureFormat(bytes);
    throw new InputError(
      other ? `${name} is ${other} picture. Convert it to PNG.` : `${name} is not a PNG picture`,
    );
  }
  const damagedFrom =
    (start: number): Damaged =>
    (cause, byte = start) =>
      new InputError(
        `${name} is truncated or damaged: ${cause} (byte ${byte}). Copy or save it again.`,
      );
  const chunks = readChunks(bytes, damagedFrom(0));
  const header = readHeader(chunks.IHDR[0], damagedFrom(SIGNATURE.length));
  const { width, height, depth, colourType } = header;
  if (width * height > MOST_PIXELS || Math.max(width, height) > LONGEST_SIDE) {
    throw new InputError(
      `${name} has ${width}x${height} pixels, and the limit is ${MOST_PIXELS}, with up to ${LONGEST_SIDE} on a side`,
    );
  }
  const opening = chunks.IDAT.at(0);
  const damaged = damagedFrom(opening ? opening.byteOffset - bytes.byteOffset - 8 : bytes.length);

  const { channels } = COLOUR_TYPES[colourType];
  const passes = INTERLACINGS[header.interlacing]
    .map(([left, top, across, down]) => {
      const [columns, rows] = [(width - left) / across, (height - top) / down].map(Math.ceil);
      const size = rows * (1 + Math.ceil((columns * channels * depth) / 8));
      return { left, top, across, down, columns, rows, size };
    })
    .filter(({ columns, rows }) => columns > 0 && rows > 0);
  // A zlib stream is a deflate stream between two bytes of flags and four of a second checksum.
  const stream = joined(chunks.IDAT).subarray(2, -4);
  const filtered = inflate(
    stream,
    passes.reduce((sum, { size }) => sum + size, 0),
  );
  if (!filtered) throw damaged(`its data does not unpack to ${width}x${height} pixels`);

  const data = new Float64Array(width * height);
  let start = 0;
  for (const { left, top, across, down, columns, rows, size } of passes) {
    const part = { ...header, width: columns, height: rows };
    const samples = unfilter(part, filtered.subarray(start, (start += size)), damaged);
    const greyAt = greyReader(part, samples, chunks.PLTE[0]);
    for (let row = 0; row < rows; row++) {
      const first = (top + row * down) * width + left;
      for (let column = 0; column < columns; column++) {
        data[first + column * across] = greyAt(row, column);
      }
    }
  }
  if (colourType === INDEXED && data.some(Number.isNaN)) {
    throw damaged('a pixel has a colour that is not in the palette');
  }
  return { shape: [height, width], data };
}

/** Writes 8-bit grey. Values are clamped to 0 to 255 and rounded half to even, and NaN is 0. */
export function writePng({ shape, data }: KernelArray): Uint8Array {
  const [height, width] = shape;
  const isSide = (extent: number): boolean => Number.isInteger(extent) && extent >= 1;
  if (shape.length !== 2 || !shape.every(isSide) || width * height !== data.length) {
    throw new InputError(
      `a picture has rows and columns, but this array has ${data.length} elements and the shape (${shape.join(', ')})`,
    );
  }
  return encode({ width, height, channels: 1, depth: 8, data: new Uint8ClampedArray(data) });
}

/** The chunks that make the picture. The others are not looked at, so they cannot fail. */
function readChunks(
  bytes: Uint8Array,
  damaged: Damaged,
): Record<'IHDR' | 'PLTE' | 'IDAT', Uint8Array[]> {
  if (bytes.length >= 8 && latin1(bytes.subarray(0, 8)) !== latin1(SIGNATURE)) {
    throw damaged('its signature is changed, as happens when a file is sent as text');
  }
  const chunks: ReturnType<typeof readChunks> = { IHDR: [], PLTE: [], IDAT: [] };
  const view = viewOf(bytes);
  for (let start = SIGNATURE.length; start + 12 <= bytes.length;) {
    const end = start + 8 + view.getUint32(start);
    const type = latin1(bytes.subarray(start + 4, start + 8));
    if (type === 'IEND') return chunks;
    if (end + 4 > bytes.length) break;
    if (type === 'IHDR' || type === 'PLTE' || type === 'IDAT') {
      if (crc32(bytes.subarray(start + 4, end)) !== view.getUint32(end)) {
        throw damaged(`the ${type} chunk fails its checksum`, start);
      }
      if (end > start + 8) chunks[type].push(bytes.subarray(start + 8, end));
    }
    start = end + 4;
  }
  throw damaged('it ends too soon', bytes.length);
}

function readHeader(chunk: Uint8Array | undefined, damaged: Damaged): Header {
  if (chunk?.length !== 13) throw damaged('it has no header');
  const [width, height] = [0, 4].map((at) => viewOf(chunk).getUint32(at));
  const [depth, colourType, compression, filtering, interlacing] = chunk.subarray(8);
  if (width === 0 || height === 0) throw damaged('it has no pixels');
  if (!COLOUR_TYPES[colourType]?.depths.includes(depth)) {
    throw damaged(`PNG has no colour type ${colourType} of ${depth} bits`);
  }
  if (compression !== 0 || filtering !== 0 || interlacing >= INTERLACINGS.length) {
    throw damaged('its header names a method that PNG does not have');
  }
  return { width, height, depth, colourType, interlacing };
}

/** Wraps the rows of one pass as a picture of their own, and decodes that. */
function unfilter(header: Header, rows: Uint8Array, damaged: Damaged): ArrayLike<number> {
  const fields = new Uint8Array(13);
  viewOf(fields).setUint32(0, header.width);
  viewOf(fields).setUint32(4, header.height);
  fields.set([header.depth, header.colourType], 8);
  const contents = { IHDR: fields, IDAT: zlibSync(rows, { level: 0 }), IEND: new Uint8Array(0) };
  const chunks = Object.entries(contents).flatMap(([type, content]) => {
    const start = new TextEncoder().encode(`    ${type}`);
    viewOf(start).setUint32(0, content.length);
    return [start, content, new Uint8Array(4)];
  });
  try {
    return decode(joined([SIGNATURE, ...chunks]), { checkCrc: false }).data;
  } catch {
    throw damaged('a row has a filter that PNG does not have');
  }
}

/** Gives NaN for an index that is not in the palette. */
function greyReader(
  { width, depth, colourType }: Header,
  samples: ArrayLike<number>,
  palette: Uint8Array = new Uint8Array(0),
): (row: number, column: number) => number {
  const { channels } = COLOUR_TYPES[colourType];
  const most = 2 ** depth - 1;
  // In whole numbers, so that equal channels give exactly their value.
  const luma = (rgb: ArrayLike<number>, at: number, white: number): number =>
    ((299 * rgb[at] + 587 * rgb[at + 1] + 114 * rgb[at + 2]) * 255) / (1000 * white);
  if (channels >= 3) return (row, column) => luma(samples, (row * width + column) * channels, most);

  const greys = Float64Array.from({ length: most + 1 }, (_, sample) =>
    colourType === INDEXED ? luma(palette, 3 * sample, 255) : (sample * 255) / most,
  );
  if (depth >= 8) return (row, column) => greys[samples[(row * width + column) * channels]];
  const bytesInRow = Math.ceil((width * depth) / 8);
  return (row, column) => {
    const bit = column * depth;
    return greys[(samples[row * bytesInRow + (bit >> 3)] >> (8 - depth - (bit & 7))) & most];
  };
}

const latin1 = (bytes: Uint8Array): string => String.fromCharCode(...bytes);
