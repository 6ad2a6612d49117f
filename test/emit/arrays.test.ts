import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type DenseArray, readNpy, readNpz, writeNpy, writeNpz } from 'eggwright/emit';
import { InputError } from '../../src/errors.js';
import { Random } from '../tensor/random.js';
import { hasNumpy } from '../toolchains.js';

const array = (shape: number[], data: number[]): DenseArray => ({
  shape,
  data: Float64Array.from(data),
});
const counting = (length: number) => Array.from({ length }, (_, position) => position);
const matrix = array([2, 3], [1, -0, NaN, Infinity, 1e-310, 0.1]);

const SAVE = `
import zipfile
import numpy as np
cube = np.arange(24.0).reshape(2, 3, 1, 4)
types = {}
for code in 'b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8'.split():
    for order in '<>':
        values = np.array([0, 1, 100 if code[0] == 'u' else -100])
        types[order + code] = values.astype(order + code)
np.savez('types.npz', **types)
halves = np.arange(65536, dtype='u2').view('f2')
np.savez('halves.npz', halves=halves, doubles=halves.astype(float))
mixed = dict(c=cube, fortran=np.asfortranarray(cube), scalar=2.5, empty=np.zeros((0, 3)),
             τ=np.arange(200000.0), noise=np.random.default_rng(1).integers(0, 256, 200000, 'u1'),
             complex=[1j], objects=np.array([{}]), text=['a'], dates=np.zeros(1, 'M8[s]'),
             records=np.zeros(1, [('x', 'f8')]))
np.savez('plain.npz', **mixed)
np.savez_compressed('compressed.npz', **mixed)
zipfile.ZIP64_LIMIT = 10
np.savez_compressed('zip64.npz', **mixed)
for version in 1, 2, 3:
    with open(f'version{version}.npy', 'wb') as file:
        np.lib.format.write_array(file, np.asfortranarray(cube), version=(version, 0))
with zipfile.ZipFile('bzip2.npz', 'w', zipfile.ZIP_BZIP2) as archive:
    archive.write('version1.npy', 'c.npy')
`;

describe.skipIf(!hasNumpy)('against NumPy', () => {
  let folder: string;
  const python = (script: string) =>
    execFileSync('python3', ['-X', 'utf8', '-'], { cwd: folder, input: script, encoding: 'utf8' });
  const open = (file: string) => readNpz(readFileSync(join(folder, file)), { file });
  const cube = array([2, 3, 1, 4], counting(24));

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'eggwright-arrays-'));
    python(SAVE);
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test('every real type in both byte orders', () => {
    const arrays = Object.entries(open('types.npz'));
    expect(arrays).toHaveLength(24);
    for (const [type, read] of arrays) {
      expect(read, type).toEqual(array([3], [0, 1, { b: 1, u: 100 }[type[1]] ?? -100]));
    }
  });

  test('every half-precision number', () => {
    const { halves, doubles } = open('halves.npz');
    expect(halves.data).toHaveLength(65536);
    expect(halves.data.findIndex((half, bits) => !Object.is(half, doubles.data[bits]))).toBe(-1);
  });

  test.each([1, 2, 3])('format %i', (version) => {
    expect(readNpy(readFileSync(join(folder, `version${version}.npy`)))).toEqual(cube);
  });

  test.each(['plain.npz', 'compressed.npz', 'zip64.npz'])('%s', (file) => {
    const arrays = open(file);
    expect(arrays.c).toEqual(cube);
    expect(arrays.fortran).toEqual(cube);
    expect(arrays.scalar).toEqual(array([], [2.5]));
    expect(arrays.empty).toEqual(array([0, 3], []));
    expect(arrays.τ.data.findLastIndex((entry, position) => entry === position)).toBe(199_999);
    expect(
      Buffer.from([...arrays.noise.data]).equals(Buffer.from([...open('plain.npz').noise.data])),
    ).toBe(true);
    expect(() => arrays.complex).toThrow(`array complex in ${file} holds complex numbers`);
    expect(() => arrays.objects).toThrow('holds pickled Python objects');
    expect(() => arrays.text).toThrow('holds text');
    expect(() => arrays.dates).toThrow('holds dates');
    expect(() => arrays.records).toThrow('holds records');
  });

  test('another method of compression is named', () => {
    expect(() => open('bzip2.npz').c).toThrow('is compressed by method 12');
  });

  test('NumPy reads what we write', () => {
    const arrays = { t: matrix, T: array([], [7]), τ: array([1], [3]), ['__proto__']: cube };
    writeFileSync(join(folder, 'ours.npz'), writeNpz(arrays));
    const printed = python(`
import numpy as np
for name, value in np.load('ours.npz').items():
    print(name, value.dtype, value.shape, value.ravel()[:6].tolist())`);
    expect(printed.trim().split(/\r?\n/)).toEqual([
      't float64 (2, 3) [1.0, -0.0, nan, inf, 1e-310, 0.1]',
      'T float64 () [7.0]',
      'τ float64 (1,) [3.0]',
      '__proto__ float64 (2, 3, 1, 4) [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]',
    ]);
  });
});

test('an archive behaves as a record of its arrays and nothing else', () => {
  const arrays = readNpz(writeNpz({ ['__proto__']: matrix, a: matrix }));
  expect(Object.entries(arrays)).toEqual([
    ['__proto__', matrix],
    ['a', matrix],
  ]);
  expect(arrays.constructor).toBeUndefined();
  expect(arrays.a).toBe(arrays.a);
  arrays.a = array([], [1]);
  expect(arrays.a.shape).toEqual([]);
  expect(Object.keys(readNpz(writeNpz({})))).toEqual([]);
});

test('bytes may start anywhere in their buffer', () => {
  expect(readNpy(Uint8Array.from([0, ...writeNpy(matrix)]).subarray(1))).toEqual(matrix);
});

describe('refusals', () => {
  const npy = writeNpy(matrix);
  const edited = (from: string, to: string) =>
    Buffer.from(Buffer.from(npy).toString('latin1').replace(from, to), 'latin1');
  const promising = (size: number) => {
    const bytes = Buffer.from(zipSync({ 'a.npy': writeNpy(array([1e5], Array(1e5).fill(0))) }));
    bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
    return bytes;
  };

  test.each<[string, () => unknown]>([
    ['f is not a .npy file. Write it', () => readNpy(Buffer.from('1,2,3'), { file: 'f' })],
    ['It looks like a .npz archive', () => readNpy(writeNpz({ matrix }))],
    ['It is a single .npy array', () => readNpz(npy)],
    ['f is not a .npz archive', () => readNpz(new Uint8Array(), { file: 'f' })],
    ['is truncated within its header', () => readNpy(npy.subarray(0, 40))],
    ['needs 48 bytes of data, but there are 47', () => readNpy(npy.subarray(0, -1))],
    [
      'f is truncated or damaged',
      () => readNpz(writeNpz({ matrix }).subarray(0, -1), { file: 'f' }),
    ],
    ['has .npy format 4', () => readNpy(edited('NUMPY\x01', 'NUMPY\x04'))],
    ['has a damaged header', () => readNpy(edited('(2, 3)', '(2,-3)'))],
    ['holds long doubles', () => readNpy(edited("'<f8', ", "'<f16',"))],
    ['the limit is 268435456', () => readNpy(edited('(2, 3), }      ', '(99999, 99999)}'))],
    ['unpacks to 4000000000 bytes, and the limit', () => readNpz(promising(4e9)).a],
    ['array a in f is truncated or damaged', () => readNpz(promising(2e9), { file: 'f' }).a],
    ['array a in g is truncated or damaged', () => readNpz(promising(200), { file: 'g' }).a],
    ['2 elements cannot have the shape (3)', () => writeNpy(array([3], [1, 2]))],
  ])('%s', (message, action) => {
    expect(action).toThrow(InputError);
    expect(action).toThrow(message);
  });
});

test('damaged files give an error, and an archive never gives wrong numbers', () => {
  const random = new Random(1);
  const original = array([4, 5], counting(20));
  const npy = writeNpy(original);
  const samples = [npy, writeNpz({ a: original }), zipSync({ 'a.npy': npy })];
  const outcomes = { read: 0, refused: 0 };
  for (let trial = 0; trial < 6000; trial++) {
    const sample = samples[trial % samples.length];
    const bytes = sample.slice(0, random.chance(0.1) ? random.below(sample.length) : undefined);
    for (let edits = 1 + random.below(3); edits > 0; edits--) {
      bytes[random.below(bytes.length)] = random.pick([0, 0xff, 0x39, random.below(256)]);
    }
    try {
      if (sample === npy) readNpy(bytes);
      else for (const read of Object.values(readNpz(bytes))) expect(read).toEqual(original);
      outcomes.read++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(500);
});
