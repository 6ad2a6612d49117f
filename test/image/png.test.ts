// The pictures here come from a writer of this file's own, made from the PNG standard and Node's zlib.
import { deflateSync, gzipSync, inflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { InputError } from 'eggwright';
import { readPng, writePng } from 'eggwright/emit';
import { randomNumbers } from './random.js';

const word = (value: number) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');

function chunk(type: string, content: Uint8Array | number[] = []): Buffer {
  const body = Buffer.concat([Buffer.from(type), Buffer.from(content)]);
  // A gzip file ends with the same checksum, and then a length.
  return Buffer.concat([word(content.length), body, gzipSync(body).subarray(-8, -4).reverse()]);
}

const header = (width: number, height: number, depth = 8, type = 0, interlaced = false) =>
  chunk('IHDR', [...word(width), ...word(height), depth, type, 0, 0, Number(interlaced)]);
const file = (...chunks: Buffer[]) =>
  Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...chunks, chunk('IEND')]);
const rowsOf = (bytes: number[]) => chunk('IDAT', deflateSync(Buffer.from(bytes)));

const ADAM7 = [
  '16462646',
  '77777777',
  '56565656',
  '77777777',
  '36463646',
  '77777777',
  '56565656',
  '77777777',
];

function packed(samples: number[], depth: number): number[] {
  const bits = samples.map((sample) => sample.toString(2).padStart(depth, '0')).join('');
  return bits.match(/.{1,8}/g)!.map((byte) => parseInt(byte.padEnd(8, '0'), 2));
}

/** Takes the five filters in turn. */
function filtered(rows: number[][], pixelBytes: number): number[] {
  return rows.flatMap((row, y) => {
    const filter = (y + rows.length) % 5;
    const residues = row.map((byte, x) => {
      const [a, b, c] = [row[x - pixelBytes], rows[y - 1]?.[x], rows[y - 1]?.[x - pixelBytes]].map(
        (neighbour) => neighbour ?? 0,
      );
      const distance = (guess: number) => Math.abs(a + b - c - guess);
      const paeth = [a, b, c].reduce((best, next) =>
        distance(next) < distance(best) ? next : best,
      );
      return (byte - [0, a, b, (a + b) >> 1, paeth][filter]) & 0xff;
    });
    return [filter, ...residues];
  });
}

describe('readPng', () => {
  const kinds = [
    ...[1, 2, 4, 8, 16].map((depth) => ({ kind: 'grey', type: 0, channels: 1, depth })),
    ...[1, 2, 4, 8].map((depth) => ({ kind: 'indexed', type: 3, channels: 1, depth })),
    ...[8, 16].flatMap((depth) => [
      { kind: 'colour', type: 2, channels: 3, depth },
      { kind: 'grey and alpha', type: 4, channels: 2, depth },
      { kind: 'colour and alpha', type: 6, channels: 4, depth },
    ]),
  ];
  test.each(kinds)('$kind of $depth bits, interlaced or not', ({ type, channels, depth }) => {
    const random = randomNumbers(depth + type);
    const samples = (length: number, bits: number) =>
      Array.from({ length }, () => Math.floor(random() * 2 ** bits));
    const luma = ([r, g, b]: number[]) => 0.299 * r + 0.587 * g + 0.114 * b;
    const palette = samples(type === 3 ? 3 * 2 ** depth : 0, 8);
    const channelsOf = (pixel: number[]) =>
      type === 3
        ? palette.slice(3 * pixel[0], 3 * pixel[0] + 3)
        : pixel.map((sample) => (depth < 8 ? (sample * 255) / (2 ** depth - 1) : sample));
    const greyOf = (pixel: number[]) =>
      type === 3
        ? luma(palette.slice(3 * pixel[0]))
        : ((channels >= 3 ? luma(pixel) : pixel[0]) * 255) / (2 ** depth - 1);

    for (const [width, height] of [
      [1, 1],
      [1, 6],
      [3, 1],
      [13, 11],
    ]) {
      const pixels = Array.from({ length: height }, () =>
        Array.from({ length: width }, () => samples(channels, depth)),
      );
      for (const interlaced of [false, true]) {
        const bytes = [...(interlaced ? '1234567' : '1')].flatMap((pass) => {
          const rows = pixels
            .map((row, y) => row.filter((_, x) => !interlaced || ADAM7[y % 8][x % 8] === pass))
            .filter((row) => row.length > 0)
            .map((row) => packed(row.flat(), depth));
          return filtered(rows, Math.ceil((channels * depth) / 8));
        });
        const stream = deflateSync(Buffer.from(bytes));
        const picture = file(
          header(width, height, depth, type, interlaced),
          ...(type === 3 ? [chunk('PLTE', palette)] : []),
          chunk('IDAT', stream.subarray(0, 1)),
          chunk('IDAT', stream.subarray(1)),
        );
        const { shape, data } = readPng(picture, { grey: true });
        const whole = readPng(picture);
        const kept = pixels.flat().map(channelsOf);
        expect([whole.shape[2] ?? 1, whole.depth]).toEqual([kept[0].length, Math.max(8, depth)]);
        expect([...whole.data]).toEqual(kept.flat());
        expect(readPng(writePng(whole))).toEqual(whole);
        expect(shape).toEqual([height, width]);
        expect([...data]).toEqual(pixels.flat().map((pixel) => expect.closeTo(greyOf(pixel), 9)));
      }
    }
  });

  test('equal channels give exactly their value', () => {
    const greys = Array.from({ length: 256 }, (_, grey) => grey);
    const picture = file(header(256, 1, 8, 2), rowsOf([0, ...greys.flatMap((g) => [g, g, g])]));
    expect([...readPng(picture, { grey: true }).data]).toEqual(greys);
  });

  const sound = file(header(2, 2), rowsOf([0, 1, 2, 0, 3, 4]));

  test('a clear colour becomes alpha, and a broken colour profile and bytes after the end change nothing', () => {
    const extras = [chunk('tRNS', [0, 1]), chunk('iCCP', [1, 2, 3])];
    const picture = file(header(2, 2), ...extras, rowsOf([0, 1, 2, 0, 3, 4]));
    const padded = Buffer.concat([Buffer.alloc(3), picture, Buffer.from('more')]).subarray(3);
    expect([...readPng(padded).data]).toEqual([1, 0, 2, 255, 3, 255, 4, 255]);
  });

  test('a palette of greys is grey, and keeps its alphas', () => {
    const palette = [chunk('PLTE', [9, 9, 9, 70, 70, 70]), chunk('tRNS', [128])];
    const { shape, data } = readPng(file(header(2, 1, 8, 3), ...palette, rowsOf([0, 1, 0])));
    expect([shape, [...data]]).toEqual([
      [1, 2, 2],
      [70, 255, 9, 128],
    ]);
  });

  // The stored rows are 123 and 456. Pillow's exif_transpose gives the same.
  test.each([
    [1, '123 456'],
    [2, '321 654'],
    [3, '654 321'],
    [4, '456 123'],
    [5, '14 25 36'],
    [6, '41 52 63'],
    [7, '63 52 41'],
    [8, '36 25 14'],
  ])('orientation %i stands upright', (orientation, upright) => {
    const big = [77, 77, 0, 42, 0, 0, 0, 8, 0, 1, 1, 18, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0];
    const little = [73, 73, 42, 0, 8, 0, 0, 0, 1, 0, 18, 1, 3, 0, 1, 0, 0, 0, orientation, 0, 0, 0];
    for (const exif of [big, little]) {
      const { shape, data } = readPng(
        file(header(3, 2), chunk('eXIf', exif), rowsOf([0, 1, 2, 3, 0, 4, 5, 6])),
      );
      expect(
        data
          .join('')
          .match(new RegExp(`.{${shape[1]}}`, 'g'))!
          .join(' '),
      ).toBe(upright);
    }
  });

  test('gamma goes through to what is written, and an animation is refused', () => {
    const [gamma, pixel] = [chunk('gAMA', word(45_455)), rowsOf([0, 1])];
    expect(Buffer.from(writePng(readPng(file(header(1, 1), gamma, pixel)))).includes(gamma)).toBe(
      true,
    );
    const frames = chunk('acTL', [...word(2), ...word(0)]);
    expect(() => readPng(file(header(1, 1), frames, pixel))).toThrow('is an animation');
  });

  test.each([
    ['text', Buffer.from('hello'), 'x.png is not a PNG picture'],
    ['nothing', Buffer.alloc(0), 'x.png is not a PNG picture'],
    ['a GIF', Buffer.from('GIF89a'), 'x.png is a GIF picture. Convert it to PNG.'],
    [
      'changed line endings',
      Buffer.from(sound.toString('latin1').replace('\r\n', '\n'), 'latin1'),
      'sent as text',
    ],
    ['no header', file(rowsOf([0, 1])), 'it has no header'],
    ['no pixels', file(header(0, 1), rowsOf([0])), 'it has no pixels'],
    ['colour of 4 bits', file(header(1, 1, 4, 2), rowsOf([0, 1, 2])), 'no colour type 2 of 4 bits'],
    ['no data', file(header(2, 2)), 'does not unpack to 2x2 pixels'],
    ['a missing row', file(header(2, 2), rowsOf([0, 1, 2])), 'does not unpack to 2x2 pixels'],
    [
      'far too much data',
      file(header(2, 2), chunk('IDAT', deflateSync(Buffer.alloc(2e7)))),
      'does not unpack',
    ],
    [
      'too many pixels',
      file(header(1e5, 1e5), rowsOf([0])),
      '100000x100000 pixels, and the limit is 134217728',
    ],
    [
      'an unknown filter',
      file(header(1, 1), rowsOf([5, 1])),
      'a row has a filter that PNG does not have',
    ],
    [
      'a short palette',
      file(header(1, 1, 8, 3), chunk('PLTE', [9, 9, 9]), rowsOf([0, 1])),
      'not in the palette',
    ],
  ])('refuses %s', (_, bytes, message) => {
    expect(() => readPng(bytes, { file: 'x.png' })).toThrow(InputError);
    expect(() => readPng(bytes, { file: 'x.png' })).toThrow(message);
  });

  test('every cut is refused, and every changed byte that could matter', () => {
    for (let at = 0; at < sound.length; at++) {
      expect(() => readPng(sound.subarray(0, at))).toThrow(InputError);
      const changed = sound.map((byte, position) => (position === at ? byte ^ 0x10 : byte));
      if (at < sound.length - 12) expect(() => readPng(changed)).toThrow(InputError);
    }
  });
});

describe('writePng', () => {
  test('rounds and clamps to 8-bit grey', () => {
    const data = Float32Array.of(-3, 0.5, 1.5, 99.6, 300, NaN);
    const bytes = Buffer.from(writePng({ shape: [2, 3], data }));
    expect(bytes.subarray(8, 33)).toEqual(header(3, 2));
    const rows = inflateSync(bytes.subarray(bytes.indexOf('IDAT') + 4, -16));
    expect([...rows]).toEqual([0, 0, 0, 2, 0, 100, 255, 0]);
  });

  test.each([[[4]], [[1, 1, 2, 2]], [[2, 3]], [[-2, -2]]])('refuses the shape %j', (shape) => {
    expect(() => writePng({ shape, data: new Uint8Array(4) })).toThrow('has rows, columns and');
  });
});
