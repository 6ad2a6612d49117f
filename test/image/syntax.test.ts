import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { InputError } from 'eggwright';
import { evaluatePipeline } from '../../domains/image/evaluate.js';
import { bindImage, parseImage } from '../../domains/image/syntax/index.js';
import { decodeText } from '../../src/text.js';
import { randomNumbers } from './random.js';

const example = (name: string) =>
  readFileSync(new URL(`../../examples/image/${name}.image`, import.meta.url), 'utf8');
const SOBEL = example('sobel');

/** The outputs for a = [1, 2, 4]. */
function results(statements: string): Record<string, number[]> {
  const pipeline = bindImage(parseImage(`input a : f64[3]\n${statements}`));
  const outputs = evaluatePipeline(pipeline, { a: { shape: [3], data: Float64Array.of(1, 2, 4) } });
  return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, [...data]]));
}

function errorOf(text: string): string {
  try {
    parseImage(text, { file: 'x.image' });
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  return 'no error';
}

describe('meaning', () => {
  test.each([
    ['b = -a^2', [-1, -4, -16]],
    ['b = 2^a^2', [2, 16, 65536]],
    ['b = a^-1 * 4', [4, 2, 1]],
    ['b = 8 / a / 2 - 1 - a', [2, -1, -4]],
    ['b = -2^2 * - -a', [-4, -8, -16]],
    ['b = max(min(a, 3, 2.5), abs(-1.5)) * exp(0) * sqrt(4)', [3, 4, 5]],
    ['b = 7', [7, 7, 7]],
    ['b = conv(a, [0, 0, 1])', [2, 4, 4]],
    ['b = conv(a, [1, 0, 0])\nboundary zero', [0, 1, 2]],
    ['boundary wrap\nb = conv(a, [1, 0, 0])', [4, 1, 2]],
    ['boundary mirror\nb = conv(a, [1, 0, 0])', [2, 1, 2]],
    ['boundary zero\nb = conv(2, [1, 1, 1])', [4, 6, 4]],
    ['mask s = [1/2, k, 0,] * 2 - [1, 0, 0]\nk = 3\nb = conv(a, s)', [6, 12, 24]],
    ['b = c + 1\nc = a * a', [2, 5, 17]],
    ['b = a +\n  a\n  * 2', [3, 6, 12]],
    ['mask s =\n [1, # left\n  0,\n  0\n ]\nb = conv(\n a,\n s\n)', [1, 1, 2]],
    ['mask = a\ninput = mask\nsqrt = 4 * input\nb = sqrt(sqrt * a)', [2, 4, 8]],
    ['σ = 2\n图 = σ * a\n__proto__ = 图\nb = __proto__', [2, 4, 8]],
    ['b = 100 * a - 150.5\noutput b : u8', [0, 50, 250]],
  ])('%j', (statements, b) => expect(results(statements)).toEqual({ b }));

  test('with no output line, the outputs are the assignments that nothing uses', () => {
    expect(Object.keys(results('mask s = [1]\nb = a\nc = b + 1\nd = b'))).toEqual(['c', 'd']);
  });

  test('equal parts are one node, and what no output needs is dropped', () => {
    const { nodes } = parseImage('input a : f32[n]\nb = a * a + a * a\nc = exp(a)\noutput b');
    expect(nodes.map(({ op, name }) => name ?? op)).toEqual(['input', '*', 'b']);
  });

  test('long chains need no deep stack', () => {
    const chain = Array.from({ length: 20_000 }, (_, at) => `x${at} = x${at + 1}`).join('\n');
    expect(results(`${chain}\nx20000 = a * (0${' + 1'.repeat(50_000)})`).x0[0]).toBe(50_000);
  });
});

describe('files as people save them', () => {
  const utf16 = Buffer.from(`\ufeff${SOBEL}`, 'utf16le');
  test.each([
    ['CRLF', SOBEL.replaceAll('\n', '\r\n')],
    ['CR', SOBEL.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${SOBEL}`],
    ['UTF-16', utf16],
    ['big-endian UTF-16', Buffer.from(utf16).swap16()],
    ['tabs', SOBEL.replaceAll(' ', '\t')],
    ['non-breaking spaces', SOBEL.replaceAll(' ', '\u00a0')],
    ['pasted minus and times signs', SOBEL.replaceAll('-2', '\u22121 \u00d7 2')],
    ['no last line ending', SOBEL.trimEnd()],
  ])('%s', (_, saved) => {
    expect(parseImage(decodeText(Buffer.from(saved), 'x'))).toEqual(parseImage(SOBEL));
  });
});

describe('errors', () => {
  test('show the line and a caret, and several come at once', () => {
    expect(errorOf('input a : f32[n]\nb = 2 a\nc = (a\nboundary edge')).toBe(
      `x.image:2:7: expected an operator before "a". To multiply, write "*".
  b = 2 a
        ^
x.image:3:5: this "(" is never closed. Add a ")".
  c = (a
      ^
x.image:4:10: expected clamp, zero, wrap or mirror, but found "edge"
  boundary edge
           ^`,
    );
  });

  test.each([
    ['', '1:1: nothing is computed'],
    ['input b', '2:8: expected ":" and a type'],
    ['input b : float[r, c]', '2:11: expected f32, f64 or u8, but found "float"'],
    ['input b : f32[r, 0]', '2:18: expected the name of a dimension, or a whole number'],
    ['input b : f32[i, j, k, l]', '2:24: an image has 1 to 3 dimensions'],
    [
      'input b : f32[c, r]',
      '2:7: all images have one shape, but b is [c, r] and a is [r, c] (line 1)',
    ],
    ['a = 1', '2:1: a is defined already (line 1)'],
    ['b = a\noutput b, b', '3:11: b is an output already (line 3)'],
    ['output a', '2:8: a is an input'],
    ['b = a\noutput B', '3:8: B is not defined. Names are case-sensitive: did you mean b?'],
    ['b = c\nc = b + a', '3:5: b depends on itself, through c'],
    ['boundary wrap\nboundary zero', '3:1: the boundary is set already (line 2)'],
    ['kernel s = [[1]]', '2:1: kernel is not a keyword'],
    ['s = [[1]]', '2:1: s is a mask, so write mask s = ...'],
    ['mask s = 3\nb = a', '2:6: a mask is numbers in square brackets'],
    [
      'mask s = [[1, 1]]\nb = a',
      '2:6: a mask has odd sides, so that it has a centre, but this one is 1x2',
    ],
    ['b = conv(a, [1, 2, 1])', '2:5: this mask has 1 dimension, but the images have 2'],
    [
      'b = conv(a, [[1], [1, 2, 1], [1]])',
      '2:13: the parts of a mask must be alike, but part 1 is 1 long and part 2 is 3 long',
    ],
    ['b = conv(a, [[1 2 1]])', '2:17: expected "," or "]", but found "2"'],
    ['b = conv(a, [[a]])', '2:14: the weights of a mask are numbers'],
    ['b = conv(a, [[1]] + [[1, 1, 1]])', '2:19: these masks differ in size: 1x1 and 1x3'],
    ['b = conv([[1]], a)', '2:5: conv takes an image and then a mask'],
    ['b = a * [[1]]', '2:7: a mask is not an image'],
    ['b = sqrt(a, a)', '2:5: sqrt takes one argument, but has 2 arguments here'],
    ['b = toString(a)', '2:5: there is no function toString'],
    ['b = a * (1 / 0)', '2:12: this comes to Infinity'],
    ['b = a * 1e999', '2:9: this comes to Infinity'],
    ['b = a ** 2', '2:8: a power is written with "^"'],
    ['b = a²', '2:6: a power is written with "^"'],
    ['b = a ⊕ s', '2:7: a convolution is written as in conv(a, s)'],
    ['b[i, j] = a', '2:2: an image has no indices'],
    ['b += a', '2:3: a name is assigned once'],
    ['b = 0,5 * a', '2:6: a number has no comma'],
    ['b = a;', '2:6: a statement ends with its line'],
    ['b = a +\noutput b', '2:8: expected a name, a number or "(", but the line ends'],
    ['b = a \u0007', '2:7: expected + - * / ^ or the end of the line, but found U+0007'],
  ])('%j', (statements, message) => {
    expect(errorOf(`input a : f32[r, c]\n${statements}`)).toContain(`x.image:${message}`);
  });

  test.each([
    ['no input', '# empty', 'there is no input image'],
    ['length', ' '.repeat(1_000_001), 'longer than 1000000 characters'],
    ['brackets', `input a : f32[n]\nb = ${'('.repeat(100_000)}`, 'nest more than 32 deep'],
    ['powers', `input a : f32[n]\nb = ${'a^'.repeat(100_000)}a`, 'nest more than 32 deep'],
    ['operations', `input a : f32[n]\nb = a${'+a'.repeat(5_000)}`, 'at most 5000 operations'],
    [
      'weights',
      `input a : f32[n]\nb = conv(a, [1${',1'.repeat(10_000)}])`,
      'at most 10000 weights',
    ],
    [
      'masks',
      `input a : f32[n]\nmask s = [1${',1'.repeat(9_998)}]\nb = conv(a, s${'+s'.repeat(200)})`,
      'at most 1000000 weights in all',
    ],
  ])('the limit on %s', (_, text, message) => expect(errorOf(text)).toContain(message));

  test('a damaged file is read or refused with a place, and nothing else happens', () => {
    const random = randomNumbers(1);
    const words = example('harris')
      .replace(/#.*/, '')
      .match(/\w+|[^ ]/g)!;
    const any = () => Math.floor(random() * words.length);
    for (let round = 0; round < 500; round++) {
      const damaged = words
        .toSpliced(any(), round % 3, words[any()])
        .slice(0, round % 2 ? any() : undefined);
      expect(errorOf(damaged.join(' '))).toMatch(/^(x\.image:\d+:\d+: |no error)/);
    }
  });
});

describe('bindImage', () => {
  const pair = parseImage('input a : u8[n, n, 3]\ninput b : f32[n, n, 3]\nc = a + b');

  test('shapes win over ranges', () => {
    expect(bindImage(pair, { ranges: { n: 9 } }).shape).toEqual([9, 9, 3]);
    expect(bindImage(pair, { ranges: { n: 9 }, shapes: { b: [2, 2, 3] } }).shape).toEqual([
      2, 2, 3,
    ]);
  });

  test('one f64 makes the arithmetic and the untyped outputs f64', () => {
    const typesOf = (types = {}) => {
      const { precision, inputs, outputs } = bindImage(pair, { ranges: { n: 1 }, types });
      return [precision, ...[...inputs, ...outputs].map(({ type }) => type)].join();
    };
    expect(typesOf()).toBe('f32,u8,f32,f32');
    expect(typesOf({ b: 'f64' })).toBe('f64,u8,f64,f64');
    expect(typesOf({ b: 'u8', c: 'u8' })).toBe('f32,u8,u8,u8');
  });

  test.each<[object, string]>([
    [{}, 'the extent of n is not known'],
    [{ ranges: { N: 2 } }, 'there is no dimension N. Names are case-sensitive'],
    [{ ranges: { n: 2.5 } }, 'n must be a whole number'],
    [{ ranges: { n: 30_000 } }, 'at most 2147483647 points'],
    [{ shapes: { c: [2, 2, 3] } }, 'there is no input c. The inputs are a, b.'],
    [{ shapes: { a: [2, 2] } }, 'is declared with 3 dimensions'],
    [{ shapes: { a: [0, 0, 3] } }, 'each extent must be'],
    [{ shapes: { a: [2, 5, 3] } }, 'is declared as [n, n, 3]'],
    [{ shapes: { a: [2, 2, 4] } }, 'is declared as [n, n, 3]'],
    [{ shapes: { a: [2, 2, 3], b: [4, 4, 3] } }, 'b has the shape [4, 4, 3], but a has [2, 2, 3]'],
    [{ types: { a: 'i32' } }, 'the type of a must be f32, f64 or u8'],
  ])('refuses %j', (sizes, message) => expect(() => bindImage(pair, sizes)).toThrow(message));
});
