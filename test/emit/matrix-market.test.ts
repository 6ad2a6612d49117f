// Matrix Market files against SciPy, as people save them, and damaged.
import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { InputError } from 'eggwright';
import {
  readMatrixMarket,
  sparseFromEntries,
  type SparseMatrix,
  writeMatrixMarket,
} from 'eggwright/emit';
import { describe, expect, it } from 'vitest';
import { gunzip } from '../../emit/arrays/compression.js';
import { hasScipy } from '../toolchains.js';
import { Random } from './random-programs.js';

const file = (kind: string, ...lines: string[]): string =>
  [`%%MatrixMarket matrix ${kind}`, ...lines, ''].join('\n');
const general = (...lines: string[]): string => file('coordinate real general', ...lines);

const SAMPLE = general('% Größe', '2 3 4', '2 3 -1.5e-3', '1 2 2', '2 1 0', '1 2 0.25');
const EXPECTED: SparseMatrix = {
  rows: 2,
  columns: 3,
  rowStarts: Int32Array.of(0, 1, 3),
  columnIndices: Int32Array.of(1, 0, 2),
  values: Float64Array.of(2.25, 0, -0.0015),
};

const listed = ({ rows, columns, rowStarts, columnIndices, values }: SparseMatrix): unknown => [
  [rows, columns],
  [...rowStarts],
  [...columnIndices],
  [...(values ?? columnIndices.map(() => 1))],
];

/** Gives each file with what SciPy reads in it: first those on standard input, then some of its own. */
const SCIPY = `
import io, json, sys
import numpy as np, scipy.io, scipy.sparse as sp
texts, random = json.load(sys.stdin), np.random.default_rng(1)
for symmetry, sign in ('general', 0), ('symmetric', 1), ('skew-symmetric', -1):
    for n in 1, 2, 7:
        real = random.normal(size=(n, n + 2 * (sign == 0))) * 10.0 ** random.integers(-30, 30)
        for a in real, random.integers(-9, 9, real.shape):
            a = a * (random.random(a.shape) < 0.6)
            if sign: a = a + sign * a.T
            for given, field in (a, None), (sp.coo_array(a), None), (sp.coo_array(a), 'pattern'):
                if field and (sign < 0 or not a.any()): continue
                out = io.BytesIO()
                scipy.io.mmwrite(out, given, comment='two\\nlines', field=field, symmetry=symmetry)
                texts.append(out.getvalue().decode())
def read(text):
    a = sp.csr_array(scipy.io.mmread(io.BytesIO(text.encode())))
    a.sum_duplicates()
    return text, [a.shape, a.indptr.tolist(), a.indices.tolist(), a.data.tolist()]
json.dump([read(text) for text in texts], sys.stdout)
`;

/** Unsorted, with duplicates whose sums are exact in any order. */
function randomFile(random: Random): string {
  const field = random.pick(['real', 'integer', 'pattern']);
  const symmetry = random.pick([
    'general',
    'symmetric',
    ...(field === 'pattern' ? [] : ['skew-symmetric']),
  ]);
  const rows = 2 + random.below(6);
  const columns = symmetry === 'general' ? 1 + random.below(60) : rows;
  const entries = Array.from({ length: random.below(200) }, () => {
    const value = random.pick([-1, 1]) * (1 + random.below(99));
    const values = field === 'pattern' ? [] : [field === 'real' ? value / 8 : value];
    return [1 + random.below(rows), 1 + random.below(columns), ...values];
  }).filter(([i, j]) => i !== j || symmetry !== 'skew-symmetric');
  const lines = entries.map((entry) => entry.join(random.pick([' ', '\t', '  '])));
  return file(`coordinate ${field} ${symmetry}`, `${rows} ${columns} ${lines.length}`, ...lines);
}

function randomDoubles(random: Random, count: number): Float64Array {
  const words = Uint32Array.from({ length: 2 * count }, () => random.below(2 ** 32));
  return new Float64Array(words.buffer).map((it) => (Number.isFinite(it) ? it : 1));
}

const rowOf = (values: ArrayLike<number>): SparseMatrix => {
  const places = Array.from(values, (_, n) => n);
  return sparseFromEntries(1, values.length, new Int32Array(values.length), places, values);
};

it.skipIf(!hasScipy)('reads what SciPy reads, and writes what it can', { timeout: 60_000 }, () => {
  const random = new Random(1);
  const ours = [EXPECTED, { ...EXPECTED, values: undefined }, rowOf(randomDoubles(random, 500))];
  const input = JSON.stringify([
    ...ours.map((matrix) => new TextDecoder().decode(writeMatrixMarket(matrix))),
    ...Array.from({ length: 100 }, () => randomFile(random)),
  ]);
  const output = execFileSync('python3', ['-c', SCIPY], { input, encoding: 'utf8' });
  const read = JSON.parse(output) as [string, unknown][];
  expect(read.length).toBeGreaterThan(140);
  ours.forEach((matrix, n) => expect(read[n][1]).toEqual(listed(matrix)));
  for (const [text, expected] of read)
    expect(listed(readMatrixMarket(text)), text).toEqual(expected);
});

describe('numbers', () => {
  const valuesOf = (numerals: string[]): number[] => [
    ...(readMatrixMarket(
      general(
        `1 ${numerals.length} ${numerals.length}`,
        ...numerals.map((it, n) => `1 ${n + 1} ${it}`),
      ),
    ).values ?? []),
  ];

  it('are rounded correctly, however many digits they have', () => {
    const random = new Random(2);
    const digits = (most: number): string =>
      Array.from({ length: random.below(most) }, () => random.below(10)).join('');
    const numerals = Array.from({ length: 8000 }, () => {
      const exponent = random.pick(['', `e${random.below(60) - 30}`, `E-${random.below(340)}`]);
      return `${random.pick(['', '-', '+'])}${digits(12)}${random.below(10)}.${digits(14)}${exponent}`;
    });
    numerals.push('9007199254740993', '9007199254740993e-5', '1e23', `0.${'0'.repeat(400)}1e400`);
    expect(valuesOf(numerals)).toEqual(numerals.map(Number));
  });

  it('may be spelled as in Fortran', () => {
    const numerals = [
      '1.5D+02',
      '.5d-1',
      '0.12345678901234567D0',
      '1.0Q1',
      '0.25-101',
      '-Inf',
      'NaN',
      '-0',
    ];
    expect(valuesOf(numerals)).toEqual([
      150,
      0.05,
      Number('0.12345678901234567'),
      10,
      0.25e-101,
      -Infinity,
      NaN,
      -0,
    ]);
  });

  it('survive writing', () => {
    const matrix = rowOf([...randomDoubles(new Random(3), 17_000), NaN, -0, Infinity, -Infinity]);
    const back = readMatrixMarket(writeMatrixMarket(matrix));
    expect(back.values?.findIndex((it, n) => !Object.is(it, matrix.values?.[n]))).toBe(-1);
    expect(back.values?.length).toBe(17_004);
  });
});

it.each<[string, string | Uint8Array]>([
  ['CRLF', SAMPLE.replaceAll('\n', '\r\n')],
  ['CR', SAMPLE.replaceAll('\n', '\r')],
  ['a byte-order mark', `\ufeff${SAMPLE}`],
  ['UTF-16', Buffer.from(`\ufeff${SAMPLE}`, 'utf16le')],
  ['tabs', SAMPLE.replaceAll(' ', '\t')],
  ['no last newline', SAMPLE.trimEnd()],
  ['a Ctrl-Z', `${SAMPLE}\x1a`],
  ['pasted minus signs', SAMPLE.replaceAll('-', '−')],
  ['blank lines and indents', `\n${SAMPLE.replaceAll('\n', ' \n\n  \n ')}`],
  ['comments anywhere', SAMPLE.replaceAll('\n', ` % a\n%${'long'.repeat(2000)}\n`)],
  ['capitals and one percent sign', SAMPLE.toUpperCase().slice(1)],
  ['indices as reals', SAMPLE.replace('1 2 2', '1.0 2.000e+00 2')],
  ['gzip', gzipSync(SAMPLE)],
  [
    'gzip in members',
    Buffer.concat([SAMPLE.slice(0, 60), SAMPLE.slice(60), ''].map((it) => gzipSync(it))),
  ],
])('reads a file with %s', (_, content) => expect(readMatrixMarket(content)).toEqual(EXPECTED));

it('keeps a pattern without values', () => {
  const matrix = readMatrixMarket(file('coordinate pattern symmetric', '2 2 2', '2 1', '2 2'));
  expect(matrix.values).toBeUndefined();
  expect([...matrix.columnIndices]).toEqual([1, 0, 1]);
});

describe('a bad file', () => {
  it.each<[string, string | Uint8Array]>([
    [':1:1: a Matrix Market file must start', ''],
    [':1:1: a Matrix Market file must start', '2 2 1\n1 1 1\n'],
    [':1:34: complex matrices', file('coordinate complex hermitian', '1 1 1', '1 1 1 0')],
    [':1:38: the symmetry is missing', file('coordinate real')],
    [':1:23: the format is "constructor"', file('constructor real general')],
    [':1:29: a pattern cannot be an array', file('array pattern general')],
    [':2:4: the file ends before the line of its sizes', general('% a')],
    [':2:1: the number of rows must be a whole number', general('-1 2 0')],
    [':2:5: the number of entries must be a whole number', general('2 2 1e300')],
    [':2:5: this line promises 2000000000 entries', general('9 9 2000000000', '1 1 1')],
    [':2:1: this line promises 1000000000000 entries', file('array real general', '1e6 1e6')],
    [':2:1: a matrix of 1 entries may have up to', general('2000000000 2 1', '1 1 1')],
    [':2:3: a matrix with a symmetry must be square', file('array real symmetric', '2 3')],
    [':3:1: the row must be a whole number from 1 to 2, not 0. Matrix', general('2 3 1', '0 1 1')],
    [
      ':4:3: the column must be a whole number from 1 to 3, not 4',
      general('2 3 1\r', '\r', '1 4 1'),
    ],
    [
      ':3:1: the row must be a whole number from 1 to 2, not 4294967297',
      general('2 3 1', '4294967297 1 1'),
    ],
    [':3:5: the value must be a number, not "1,5". Use', general('2 3 1', '1 1 1,5')],
    [':3:5: the value must be a number, not "1e"', general('2 3 1', '1 1 1e')],
    [':3:3: the column must be a number, not "1-5"', general('2 3 1', '1 1-5')],
    [':3:7: by the header, this line has only: row, column, value', general('2 3 1', '1 1 1 0')],
    [
      ':4:4: the value is missing. The file may be truncated',
      general('2 3 2', '1 1 1.2345', '2 2'),
    ],
    [':3:13: the file ends after 1 of 2 entries', general('2 3 2', '1 1 1.234567')],
    [
      ':4:1: the header promises 1 entries, and this is one more',
      general('2 3 1', '1 1 1', '2 2 2'),
    ],
    [':3:1: 1.5 is no integer', file('array integer general', '1 1', '1.5')],
    [
      ':3:5: a skew-symmetric matrix has only zeros',
      file('coordinate real skew-symmetric', '2 2 1', '1 1 3'),
    ],
    [':3:1: this line is longer than', general('1 1 1', '1 '.repeat(9000))],
    [' is an archive', gzipSync(`${'a.mtx'.padEnd(257, '\0')}ustar`)],
    [' is a truncated or damaged gzip file', gzipSync(SAMPLE).subarray(0, -3)],
    [
      ' is a truncated or damaged gzip file',
      Buffer.from(
        gzipSync(SAMPLE, { level: 0 }).toString('latin1').replace('0.25', '0.75'),
        'latin1',
      ),
    ],
  ])('a.mtx%s', (message, content) => {
    expect(() => readMatrixMarket(content, { file: 'a.mtx' })).toThrow(`a.mtx${message}`);
  });

  it('may not unpack beyond a limit', () => {
    expect(() => gunzip(gzipSync(Buffer.alloc(100_000)), () => 99_999, 'a.gz')).toThrow(
      'more than 99999',
    );
  });

  it('gives a matrix or an InputError, whatever the damage', { timeout: 60_000 }, () => {
    const random = new Random(4);
    const samples = [SAMPLE, file('array integer skew-symmetric', '3 3', '1', '0', '-3')];
    const sources = samples.flatMap((it) => [
      Buffer.from(it),
      Buffer.from(`\ufeff${it}`, 'utf16le'),
      gzipSync(it),
    ]);
    const likely = [...Buffer.from('0123456789 .-+eD%\n\r\0')];
    let refused = 0;
    for (let round = 0; round < 2000; round++) {
      const bytes = [...random.pick(sources)];
      for (let edits = 1 + random.below(2); edits > 0; edits--) {
        const added = random.pick([[], [random.pick(likely)], [random.below(256)]]);
        bytes.splice(random.below(bytes.length), random.pick([0, 1, 1, 1000]), ...added);
      }
      try {
        const matrix = readMatrixMarket(Uint8Array.from(bytes));
        expect(readMatrixMarket(writeMatrixMarket(matrix))).toEqual(matrix);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refused++;
      }
    }
    expect(refused).toBeGreaterThan(1000);
    expect(refused).toBeLessThan(1975);
  });
});
