// For each limit in docs/formats.md, an input just beyond it, made to be refused as late as can be;
// and the costliest inputs that are known within the limits on text. The tests check the refusals.
import { constants, deflateRawSync, gzipSync } from 'node:zlib';
import { parseRules, readEGraph } from 'eggwright';
import { readMatrixMarket, readNpy, readNpz, readPng, readProfile } from 'eggwright/emit';
import { parseImage } from 'eggwright/image';
import { einsumSpecification, optimizeTensors, parseTensors } from 'eggwright/tensor';
import { npyHeader, pngOf, zipOf } from './limit-files.js';

export interface Case {
  readonly name: string;
  /** Makes the input, and gives the call that reads it. */
  prepare(): () => unknown;
  /** Part of the message, if it is refused. */
  readonly refusal?: string;
}

type Reader<Input> = (input: Input) => unknown;

const casesOf =
  <Input>(format: string, read: Reader<Input>) =>
  (name: string, make: () => Input, refusal?: string): Case => ({
    name: `${format}: ${name}`,
    refusal,
    prepare() {
      const input = make();
      return () => read(input);
    },
  });

const tensor = casesOf<string>('.tensor', parseTensors);
const planned = casesOf<string>('.tensor', (text) => optimizeTensors(parseTensors(text)));
const image = casesOf<string>('.image', parseImage);
const rules = casesOf<string>('.rules', parseRules);
const term = casesOf<string>('term', (text) => parseRules('fold numbers').parse(text));
const einsum = casesOf<string>('einsum', (text) =>
  einsumSpecification(
    text,
    text.split(',').map((operand) => Array.from(operand, () => 2)),
  ),
);
const egraph = casesOf<string | Uint8Array>('e-graph', readEGraph);
const profile = casesOf<string>('profile', readProfile);
const npy = casesOf<Uint8Array>('.npy', readNpy);
const npz = casesOf<Uint8Array>('.npz', (bytes) => readNpz(bytes).a);
const png = casesOf<Uint8Array>('.png', readPng);
const matrix = casesOf<string | Uint8Array>('.mtx', readMatrixMarket);

const [MILLION, MEBIBYTE] = [1_000_000, 2 ** 20];
const list = (count: number, item: (n: number) => string, separator: string): string =>
  Array.from({ length: count }, (_, n) => item(n)).join(separator);
const letters = (count: number, separator: string, first = 0): string =>
  list(count, (n) => String.fromCodePoint(0x4e00 + first + n), separator);
/** `start`, `unit` as often as fits in `length` characters, and `end`. */
const filled = (length: number, start: string, unit: string, end = ''): string =>
  start + unit.repeat((length - start.length - end.length) / unit.length) + end;
const nested = (depth: number, open: string, core: string, close: string): string =>
  open.repeat(depth) + core + close.repeat(depth);
/** A term of 2^depth leaves. */
const doubling = (depth: number): string =>
  `(let $0 x ${list(depth, (n) => `(let $${n + 1} (f $${n} $${n})`, ' ')} $${depth}${')'.repeat(depth + 1)}`;

/** A deflate stream of `start` and then so many MiB of zeros. */
function bomb(start: Uint8Array, mebibytes: number): Uint8Array {
  const open = (bytes: Uint8Array): Buffer =>
    deflateRawSync(bytes, { finishFlush: constants.Z_FULL_FLUSH });
  const zeros = Array<Buffer>(mebibytes).fill(open(Buffer.alloc(MEBIBYTE)));
  return Buffer.concat([open(start), ...zeros, deflateRawSync('')]);
}
function npzBomb(shape: string, mebibytes: number): Uint8Array {
  const header = npyHeader('|u1', shape);
  return zipOf(bomb(header, mebibytes), header.length + mebibytes * MEBIBYTE);
}
const withRubbish = (stream: Uint8Array): Uint8Array =>
  Buffer.concat([stream, Buffer.alloc(32 * MEBIBYTE, 0xff)]);

const INPUT = 'input a : f32[n]\n';
const BANNER = '%%MatrixMarket matrix coordinate real general\n';
const ACCENTS = '\u0301\u0323';
const GZIP_HEADER = gzipSync('').subarray(0, 10);

// prettier-ignore
export const REFUSED: readonly Case[] = [
  tensor('characters', () => ' '.repeat(MILLION + 1), 'longer than 1000000 characters'),
  tensor('equations', () => filled(MILLION, '', 'a=b\n'), 'more than 2000 equations'),
  tensor('brackets', () => filled(MILLION, 'a=', '('), 'nest more than 32 deep'),
  tensor('modes', () => `a = b[${letters(33, ',')}]`, 'the limit is 32'),
  tensor('extent', () => filled(MILLION, 'range n = ', '9', ' : i'), 'from 1 to 2147483647'),
  tensor('addends', () => filled(MILLION, 'a=b', '+b'), 'more than 1000 addends'),
  tensor('factors', () => filled(MILLION, 'a=b', '*b'), 'more than 1000 factors'),
  planned('numerals', () => filled(MILLION, 'a = b * 1e', '9'), 'do not fit in double precision'),
  image('characters', () => ' '.repeat(MILLION + 1), 'longer than 1000000 characters'),
  image('brackets', () => filled(MILLION, `${INPUT}b=`, '('), 'nest more than 32 deep'),
  image('words', () => filled(MILLION, `${INPUT}b=a`, '+a'), 'more than 200000 names'),
  image('operations', () => filled(200_000, `${INPUT}b=a`, '+a'), 'at most 5000 operations'),
  image('weights in a mask', () => filled(MILLION, `${INPUT}b=conv(a,[1`, ',1', '])'), 'at most 10000 weights'),
  image('weights in all', () => filled(200_000, `${INPUT}mask m=[1${',1'.repeat(9998)}]\nb=conv(a,m`, '+m', ')'), 'at most 1000000 weights'),
  image('numerals', () => filled(MILLION, `${INPUT}b = a * 1e`, '9'), 'must be a finite number'),
  rules('characters', () => ' '.repeat(10 * MILLION + 1), 'longer than 10000000 characters'),
  rules('rules', () => filled(10 * MILLION, '', 'a => b\n'), 'more than 50000 rules'),
  rules('line', () => filled(10 * MILLION, 'a => (f', ' a', ')'), 'longer than 100000 characters'),
  rules('nodes to match', () => filled(100_000, '(f', ' a', ') => a'), 'more than 2000 nodes'),
  rules('alternatives', () => `(f ${'(?or a b) '.repeat(600)}) => a`, 'more than 256 alternatives'),
  rules('cost', () => filled(100_000, 'cost f ', '9', 'x'), 'a cost is a number from 0 to 1e15'),
  term('characters', () => ' '.repeat(10 * MILLION + 1), 'longer than 10000000 characters'),
  term('nested attribute', () => `f[${nested(MILLION, '[', '', ']')}]`, 'nests more than 100 deep'),
  einsum('characters', () => 'i'.repeat(100_001), 'longer than 100000 characters'),
  einsum('operands', () => filled(10_000, 'i', ',i'), 'the limit is 1000'),
  einsum('modes', () => letters(10_000, ''), 'the limit is 32'),
  egraph('characters', () => ' '.repeat(250 * MILLION + 1), 'longer than 250000000 characters'),
  egraph('nesting', () => '['.repeat(MILLION), 'nests more than 100 deep'),
  egraph('members', () => `[${'0,'.repeat(5 * MILLION)}0]`, 'more than 5000000 members'),
  egraph('values', () => Buffer.from(`[${`[${'0,'.repeat(MILLION)}0],`.repeat(12)}0]`), 'more than 12000000 values'),
  profile('characters', () => ' '.repeat(100_001), 'longer than 100000 characters'),
  profile('nesting', () => `{"assumed": ${nested(40_000, '[', '', ']')}}`, 'nests more than 100 deep'),
  npy('elements', () => npyHeader('<f8', '999999, 999999'), 'the limit is 268435456'),
  npy('a shape with no data', () => npyHeader('<f8', '268435456,'), 'is truncated'),
  npy('modes', () => npyHeader('<f8', '1,'.repeat(65)), 'the limit is 64'),
  npy('header', () => npyHeader('<f8', ' '.repeat(10_000)), 'the limit is 10000'),
  npz('bomb of 3 GiB', () => npzBomb('1,', 3072), 'the limit is 2 GiB'),
  npz('bomb of too many elements', () => npzBomb(`${2 ** 30},`, 1024), 'the limit is 268435456'),
  npz('bomb behind a small array', () => npzBomb('1,', 1024), 'by its header it ends at byte 129'),
  npz('bomb that states a small size', () => zipOf(bomb(npyHeader('|u1', '1,'), 1024), 129), 'damaged at byte 0'),
  npz('rubbish after the stream', () => zipOf(withRubbish(deflateRawSync('')), 129), 'damaged at byte 0'),
  npz('entries', () => zipOf(Buffer.alloc(0), 0, 65_536), 'the limit is 65535'),
  png('pixels', () => pngOf(100_000, 100_000, bomb(Buffer.alloc(0), 1024)), 'the limit is 134217728'),
  png('rows', () => pngOf(1, 2 ** 27, bomb(Buffer.alloc(0), 256)), 'up to 1000000 on a side'),
  png('bomb behind a small picture', () => pngOf(2, 2, bomb(Buffer.alloc(0), 1024)), 'does not unpack to 2x2'),
  png('a size with no data', () => pngOf(11_000, 11_000, deflateRawSync('')), 'does not unpack'),
  matrix('entries with no data', () => `${BANNER}9 9 2000000000\n1 1 1`, 'promises 2000000000 entries'),
  matrix('rows', () => `${BANNER}2000000000 1 1\n1 1 1`, 'may have up to 16777216 rows'),
  matrix('line', () => filled(10 * MILLION, `${BANNER}1 1 1\n1 1 `, '9'), 'longer than 4096 bytes'),
  matrix('gzip bomb of 8 GiB', () => Buffer.concat([GZIP_HEADER, bomb(Buffer.from(BANNER), 8192)]), 'unpacks to more than'),
  matrix('rubbish in a gzip header', () => withRubbish(Buffer.from(GZIP_HEADER).fill(8, 3, 4)), 'damaged gzip file'),
];

/** Those with a `refusal` have a mistake at their very end. */
// prettier-ignore
export const WITHIN: readonly Case[] = [
  tensor('2000 long equations', () => list(2000, (n) => `a${n}=b${'*b'.repeat(60)}${'+b'.repeat(180)}`, '\n')),
  tensor('one name', () => filled(MILLION, 'a=', 'b')),
  tensor('accents', () => filled(MILLION, 'a=b', ACCENTS)),
  image('one sum of constants', () => filled(200_000, `${INPUT}b=a*(1`, '+1', ')')),
  image('a chain of names', () => `${INPUT}${list(70_000, (n) => `b${n + 1}=b${n}`, '\n')}\nb0=a`),
  rules('50000 rules', () => list(50_000, (n) => `(f${n}${' (g ?a)'.repeat(12)}) <=> (h${' (g ?a)'.repeat(12)})`, '\n')),
  rules('2^1500 leaves by let', () => `${doubling(1500)} <=> ${doubling(1499)}`),
  rules('blank lines', () => '\r'.repeat(10 * MILLION)),
  rules('declarations', () => list(600_000, (n) => `cost f${n} 2`, '\n')),
  term('deep brackets', () => nested(2_499_999, '(f ', 'x', ')')),
  term('2^290000 leaves by let', () => doubling(290_000)),
  term('one numeral', () => filled(10 * MILLION, '1', '1', 'x')),
  term('one string', () => filled(10 * MILLION, 'f["', '\\"', '"]')),
  term('comments', () => filled(10 * MILLION, '', '#\n', 'x')),
  term('accents', () => filled(10 * MILLION, 'a', ACCENTS)),
  egraph('a million nodes', () => `{"root_eclasses":["0"],"nodes":{${list(MILLION, (n) => `"n${n}":{"op":"f","eclass":"${n}","cost":1,"children":["n${n >> 1}"]}`, ',')}}}`),
  egraph('one string', () => filled(250 * MILLION, '"', 'a'), 'the JSON ends here'),
  profile('one list', () => filled(100_000, '{"assumed":[0', ',0', ']}'), '"version" is missing'),
  matrix('16 MiB of blank lines, gzipped', () => gzipSync(filled(16 * MEBIBYTE, `${BANNER}1 1 0`, ' \n'))),
];
