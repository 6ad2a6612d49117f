// PNG pictures as arrays. fast-png encodes and decodes; but it inflates without a bound, takes
// missing rows for black, and misreads interlaced pictures of under 8 bits. So the chunks are checked
// and inflated here, and it is given one sound pass of the interlacing at a time.
import { decode, encode } from 'fast-png';
import { zlibSync } from 'fflate';
import { InputError } from '../../src/errors.js';
import type { KernelArray } from '../kernel.js';
import { inflate, joined, viewOf } from './compression.js';
import type { DenseArray } from './dense.js';
import {
  APPEARANCE,
  type Chunk,
  type Damaged,
  latin1,
  orientationIn,
  readChunks,
  SIGNATURE,
  writeChunk,
} from './png-chunks.js';
import { type Colours, coloursOf, COLOUR_TYPES, type Header, inGrey } from './png-colours.js';
import { inCOrder } from './views.js';

/** How the numbers of a picture are to be seen. */
export interface PictureFormat {
  /** White is 255 for 8 bits, and 65535 for 16. */
  readonly depth: 8 | 16;
  /** The file's chunks about colour space and resolution. */
  readonly appearance: readonly { readonly type: string; readonly content: Uint8Array }[];
}

/** [rows, columns] if it is grey. A third extent is 2 for grey and alpha, 3 for RGB, and 4 for RGBA. */
export type Picture = DenseArray & PictureFormat;

/** No more than 1 GiB once inflated. */
const MOST_PIXELS = 2 ** 27;
/** 2 GiB of doubles. */
const MOST_SAMPLES = 2 ** 28;
/** As in libpng. Each row takes time and memory, however short it is. */
const LONGEST_SIDE = 1_000_000;
/** The signature and the header. */
const OPENING_BYTES = 33;

const OTHER_FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^\xff\xd8\xff/, 'a JPEG'],
  [/^GIF8/, 'a GIF'],
  [/^BM/, 'a BMP'],
  [/^(II\*\0|MM\0\*)/, 'a TIFF'],
  [/^RIFF[^]{4}WEBP/, 'a WebP'],
  [/^[^]{4}ftyp/, 'a HEIC or AVIF'],
];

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

export const isPng = (bytes: Uint8Array): boolean => latin1(bytes.subarray(1, 4)) === 'PNG';

/** Such as "a JPEG", if the bytes are a picture that cannot be read. */
export const otherPictureFormat = (bytes: Uint8Array): string | undefined =>
  OTHER_FORMATS.find(([start]) => start.test(latin1(bytes.subarray(0, 12))))?.[1];

/**
 * Reads any colour type and bit depth, and turns the picture upright. Fewer than 8 bits become 8.
 * @param name What errors call the file.
 * @param grey Gives the luma, 0.299 R + 0.587 G + 0.114 B, from 0 to 255 and not rounded, without alpha.
 */
export function readPng(
  bytes: Uint8Array,
  {
    file: name = 'the picture',
    grey = false,
  }: { readonly file?: string; readonly grey?: boolean } = {},
): Picture {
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
  const first = (wanted: string): Uint8Array | undefined =>
    chunks.find(({ type }) => type === wanted)?.content;
  const header = readHeader(first('IHDR'), damagedFrom(SIGNATURE.length));
  const { width, height } = header;
  const animation = first('acTL');
  if (animation?.length === 8 && viewOf(animation).getUint32(0) > 1)
    throw new InputError(`${name} is an animation. Save each frame as a picture of its own.`);
  const stored = coloursOf(header, first('PLTE'), first('tRNS'), first('iCCP') !== undefined);
  const colours = grey ? inGrey(stored) : stored;
  const { channels, depth } = colours;
  const most = Math.min(MOST_PIXELS, Math.floor(MOST_SAMPLES / channels));
  if (width * height > most || Math.max(width, height) > LONGEST_SIDE) {
    throw new InputError(
      `${name} has ${width}x${height} pixels, and the limit is ${most}, with up to ${LONGEST_SIDE} on a side`,
    );
  }
  const opening = first('IDAT');
  const damaged = damagedFrom(opening ? opening.byteOffset - bytes.byteOffset - 8 : bytes.length);
  const stream = joined(chunks.filter(({ type }) => type === 'IDAT').map(({ content }) => content));
  const orientation = orientationIn(first('eXIf'));
  const data = readPixels(header, stream, colours, orientation, damaged);

  const isTurned = orientation > 4;
  const appearance = chunks
    .filter(({ type }) => (grey ? type === 'pHYs' : APPEARANCE.includes(type)))
    .map(({ type, content }): Chunk => {
      const own = Uint8Array.from(content);
      const swaps = isTurned && type === 'pHYs';
      return {
        type,
        content: swaps ? joined([own.subarray(4, 8), own.subarray(0, 4), own.subarray(8)]) : own,
      };
    });
  const sides = isTurned ? [width, height] : [height, width];
  return { shape: channels > 1 ? [...sides, channels] : sides, data, depth, appearance };
}

/** Values are clamped to 0 to white and rounded half to even, and NaN is 0. The default depth is 8. */
export function writePng(picture: KernelArray & Partial<PictureFormat>): Uint8Array {
  const { shape, data } = inCOrder(picture, 'the picture');
  const { depth = 8, appearance = [] } = picture;
  const [height, width, channels = 1] = shape;
  const isSide = (extent: number): boolean => Number.isInteger(extent) && extent >= 1;
  if (
    shape.length > 3 ||
    channels > 4 ||
    !shape.every(isSide) ||
    width * height * channels !== data.length
  ) {
    throw new InputError(
      `a picture has rows, columns and perhaps 1 to 4 channels, but this array has ${data.length} elements and the shape (${shape.join(', ')})`,
    );
  }
  if (depth !== 8 && depth !== 16)
    throw new InputError(`depth must be 8 or 16, but is ${String(depth)}`);
  // Beside 2^52, a double has no fraction.
  const deep = (value: number): number => Math.min(Math.max(value, 0), 65535) + 2 ** 52 - 2 ** 52;
  const samples = depth === 8 ? new Uint8ClampedArray(data) : Uint16Array.from(data, deep);
  const bytes = encode({ width, height, channels, depth, data: samples });
  return joined([
    bytes.subarray(0, OPENING_BYTES),
    ...appearance.map((chunk) => writeChunk(chunk)),
    bytes.subarray(OPENING_BYTES),
  ]);
}

function readPixels(
  header: Header,
  stream: Uint8Array,
  colours: Colours,
  orientation: number,
  damaged: Damaged,
): Float64Array {
  const { width, height, depth, colourType } = header;
  const bits = COLOUR_TYPES[colourType].channels * depth;
  const passes = INTERLACINGS[header.interlacing]
    .map(([left, top, across, down]) => {
      const [columns, rows] = [(width - left) / across, (height - top) / down].map(Math.ceil);
      return { left, top, across, down, columns, rows, rowBytes: Math.ceil((columns * bits) / 8) };
    })
    .filter(({ columns, rows }) => columns > 0 && rows > 0);
  // A zlib stream is a deflate stream between two bytes of flags and four of a second checksum.
  const filtered = inflate(
    stream.subarray(2, -4),
    passes.reduce((sum, { rows, rowBytes }) => sum + rows * (1 + rowBytes), 0),
  );
  if (!filtered) throw damaged(`its data does not unpack to ${width}x${height} pixels`);

  // Where one step to the right and one step down in the file lead in the upright picture.
  const [w, h] = [width, height];
  const [right, below] = [
    [1, w],
    [-1, w],
    [-1, -w],
    [1, -w],
    [h, 1],
    [h, -1],
    [-h, -1],
    [-h, 1],
  ][orientation - 1];
  const corner = Math.max(0, -right) * (w - 1) + Math.max(0, -below) * (h - 1);
  const data = new Float64Array(width * height * colours.channels);
  let start = 0;
  for (const { left, top, across, down, columns, rows, rowBytes } of passes) {
    const part = { ...header, width: columns, height: rows };
    const samples = unfilter(
      part,
      filtered.subarray(start, (start += rows * (1 + rowBytes))),
      damaged,
    );
    for (let row = 0; row < rows; row++) {
      const first = corner + (top + row * down) * below + left * right;
      for (let column = 0; column < columns; column++) {
        const at =
          depth < 8
            ? row * rowBytes + (column * depth) / 8
            : ((row * columns + column) * bits) / depth;
        colours.store(samples, at, data, (first + column * across * right) * colours.channels);
      }
    }
  }
  if (colours.hasPalette && data.some(Number.isNaN))
    throw damaged('a pixel has a colour that is not in the palette');
  return data;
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
  const chunks = Object.entries(contents).map(([type, content]) =>
    writeChunk({ type, content }, () => 0),
  );
  try {
    return decode(joined([SIGNATURE, ...chunks]), { checkCrc: false }).data;
  } catch {
    throw damaged('a row has a filter that PNG does not have');
  }
}
