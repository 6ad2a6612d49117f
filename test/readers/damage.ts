// Inputs for the fuzzer: mutations of valid files, splices of two, and files made by each grammar.
// The made ones pass checksums and syntax, so they reach the checks that mutations seldom do.
import { deflateRawSync, gzipSync } from 'node:zlib';
import { crc32, npyHeader, pngOf, zipOf } from '../../bench/limit-files.js';
import type { Random } from '../random.js';
import { BINARIES, type Source, TEXTS } from './formats.js';

export const FORMATS = { ...TEXTS, ...BINARIES };
export type FormatName = keyof typeof FORMATS;

const NUMERALS = '0 1 2 3 -1 -0 .5 1e3 1e999 1e-999 1/0 0/5 2147483648 9007199254740993 NaN'.split(
  ' ',
);
const WORDS = [
  ...NUMERALS,
  ...'( ) [ ] { } , : = " \\ # % ? ... $1 let ?or if => <=> -> ^ * / - + . ; null true'.split(' '),
  ...'range output constant input mask conv cost arity interface __proto__ constructor'.split(' '),
  ...'\n\r\t\0\x1a\x85\u00a0\u0301\u200b\u200d\u2028\ufeff\ufffd−×·→…（［＂＃𝑖İ',
  '\ud800',
];
const TOKEN = /[\p{L}\d_.?$]+|[^]/gu;

function mutated<Piece>(
  random: Random,
  pieces: readonly Piece[],
  donor: readonly Piece[],
  fresh: () => Piece,
): Piece[] {
  let result = [...pieces];
  for (let edits = 1 + random.below(3); edits > 0; edits--) {
    const [at, from] = [random.below(result.length + 1), random.below(donor.length)];
    const span = donor.slice(from, from + 1 + random.below(12));
    random.pick([
      () => result.splice(at, 1, fresh()),
      () => result.splice(at, 1, fresh()),
      () => result.splice(at, 1, span[0]),
      () => result.splice(at, 0, fresh()),
      () => result.splice(at, 1 + random.below(4)),
      () =>
        result.splice(
          at,
          0,
          ...Array<Piece[]>(random.pick([1, 1, 2, 70]))
            .fill(span)
            .flat(),
        ),
      () => (result = [...result.slice(0, at), ...(random.chance(0.5) ? donor.slice(from) : [])]),
    ])();
  }
  return result;
}

const damagedBytes = (random: Random, bytes: Uint8Array, donor = bytes) =>
  Uint8Array.from(
    mutated(random, [...bytes], [...donor], () => random.pick([0, 1, 0xff, random.below(256)])),
  );

/** Each `<name>` is one of that name's choices. The first must lead to an end. */
const GRAMMAR: Record<string, readonly string[]> = {
  n: ['1', '2', '3', '2', '3', '<numeral>'],
  numeral: NUMERALS,
  name: ['a', 'b', 'c', 'é', '__proto__', 'constructor', 'output'],
  sign: ['+', '-', '*', '/'],
  index: ['i', 'j', 'k'],
  access: ['s', 'x[<index>]', 'A[<index>,<index>]', '<name>[<index>]'],
  sum: ['<access>', '<n>', '<sum> <sign> <sum>', '<sum> * <sum>', '-(<sum>)'],
  equation: [
    'y[i] = <sum>',
    '<access> = <sum>',
    '<equation>\n<name>[i] = <sum>',
    '<equation>\nconstant <name>',
  ],
  tensor: [
    'range n = <n> : i j k\n<equation>',
    'range n = 2 : i\nrange m = <n> : j k\n<equation>\noutput y',
  ],
  weights: [
    '[<n>, <n>, <n>]',
    '[<pixel>]',
    '[<weights>, <weights>, <weights>]',
    '<weights> <sign> <n>',
  ],
  pixel: [
    'a',
    '<n>',
    '<name>',
    '<pixel> <sign> <pixel>',
    '(<pixel>)^<n>',
    'conv(<pixel>, <weights>)',
    'min(<pixel>, <pixel>)',
    'sqrt(-<pixel>)',
  ],
  image: [
    'input a : f32[<n>]\nb = <pixel>',
    'input a : u8[n, <n>]\nmask c = <weights>\n<name> = <pixel>',
  ],
  attribute: ['<n>', '"]#\\""', '{"a": [<n>]}', 'a b', '?a'],
  term: [
    '<name>',
    '<n>',
    '$1',
    '(<sign> <term> <term>)',
    '(f[<attribute>] <term>)',
    '(let $1 <term> <term>)',
  ],
  pattern: [
    '?a',
    '?b',
    '?a...',
    '<term>',
    '(<sign> <pattern> <pattern>)',
    '(?or <pattern> <pattern>)',
    '(?and <pattern>)',
    '(let $1 <pattern> (f $1 $1))',
  ],
  rules: [
    '(f ?a ?b) => <pattern>',
    '<name>: <pattern> <=> <pattern>',
    '<pattern> → a if (nonzero ?a)',
    '?x = <pattern>, ?y = <pattern> => ?x = ?y',
    'cost <term> <n>',
    'arity <sign> <n>',
    'fold numbers\n<rules>',
    '<rules>\n<rules>',
  ],
  letters: ['<index>', '', '...', '<letters><letters>'],
  einsum: ['<letters>', '<letters>,<einsum>', '<letters>-><letters>'],
  value: ['"a"', '"<name>"', '<n>', 'null', '[]', '[<value>]', '{"<name>": <value>}'],
  node: [
    '{"eclass": "a"}',
    '{"eclass": <value>, "op": <value>, "cost": <n>, "children": [<value>]}',
    '{"eclass": "a", "cost": <value>, "children": <value>, "subsumed": true}',
    '<value>',
  ],
  egraph: [
    '{"nodes": {"a": <node>, "<name>": <node>}, "root_eclasses": [<value>]}',
    '{"nodes": <value>, "root_eclasses": <value>}',
  ],
  field: ['version', 'cores', 'flop', 'assumed', 'description', '<name>'],
  profile: [
    TEXTS.profile.samples[0].replace(/\n}/, ', "<field>": <value>}'),
    '{"version": 1, "<field>": <value>}',
    '<value>',
  ],
  symmetry: ['general', 'symmetric', 'skew-symmetric'],
  mtx: [
    '%%MatrixMarket matrix coordinate real <symmetry>\n3 <n> 2\n<n> <n> <n>\n<n> <n> <n>',
    '%%MatrixMarket matrix coordinate pattern <symmetry>\n<n> <n> 1\n<n> <n>',
    '%%MatrixMarket matrix array integer <symmetry>\n<n> <n>\n<n>\n<n>\n<n>',
  ],
  type: ['|u1', '>i2', '<f2', '<f8', '|b1', '<c8', '|O', 'f', '<u8'],
  shape: ['<n>,', '', '<n>, <shape>'],
};

function derive(random: Random, symbol: string, depth = 0): string {
  const choice = depth > 7 ? GRAMMAR[symbol][0] : random.pick(GRAMMAR[symbol]);
  return choice.replace(/<([a-z]+)>/g, (_, inner: string) => derive(random, inner, depth + 1));
}

function madeNpy(random: Random): Uint8Array {
  const header = npyHeader(derive(random, 'type'), derive(random, 'shape'));
  if (random.chance(0.5)) header.write('True ', header.indexOf('False'));
  return Buffer.concat([header, Buffer.alloc(random.pick([0, 7, 300]), random.below(256))]);
}

function madePng(random: Random): Uint8Array {
  const [width, height] = [random.pick([0, 1, 1, 2, 9, 2 ** 31]), 1 + random.below(3)];
  const [depth, type] = [random.pick([1, 2, 4, 8, 8, 16]), random.pick([0, 2, 3, 4, 6, 7])];
  const row = 1 + Math.ceil((Math.min(width, 9) * depth * [1, 0, 3, 1, 2, 0, 4, 0][type]) / 8);
  const rows = Uint8Array.from({ length: row * height }, () =>
    random.below(random.chance(0.05) ? 256 : 5),
  );
  const stream = random.chance(0.2)
    ? damagedBytes(random, deflateRawSync(rows))
    : deflateRawSync(rows);
  const palette = random.chance(0.7) ? new Uint8Array(random.below(20)) : undefined;
  return pngOf(width, height, stream, [depth, type, 0, 0, random.pick([0, 0, 1, 2])], palette);
}

function made(random: Random, format: FormatName): Source {
  if (format === 'npy') return madeNpy(random);
  if (format === 'png') return madePng(random);
  if (format === 'gzip') return gzipSync(derive(random, 'mtx'));
  if (format !== 'npz') return derive(random, format);
  const content = madeNpy(random);
  const size = content.length + random.pick([0, 0, 0, 1, -1, 100_000]);
  return zipOf(deflateRawSync(content), size, random.pick([1, 1, 1, 0, 2]), crc32(content));
}

export function inputFor(random: Random, format: FormatName): Source {
  const sampleOf = (name: FormatName): Source =>
    random.chance(0.5) ? made(random, name) : random.pick<Source>(FORMATS[name].samples);
  if (random.chance(0.3)) return made(random, format);
  const sample = sampleOf(format);
  const donor = sampleOf(
    random.chance(0.8) ? format : random.pick(Object.keys(FORMATS) as FormatName[]),
  );
  if (typeof sample !== 'string') return damagedBytes(random, sample, Buffer.from(donor));
  if (random.chance(0.15))
    return damagedBytes(
      random,
      Buffer.from(sample, random.pick(['utf8', 'utf16le', 'latin1'] as const)),
    );
  const [own, other] = [sample, String(Buffer.from(donor))].map(
    (text) => text.match(TOKEN) ?? [' '],
  );
  return mutated(random, own, other, () => random.pick(WORDS)).join('');
}
