// What goes through `run` keeps its channels and types, and what the rules conclude keeps its grounds.
import { expect, test } from 'vitest';
import { readNpy, readPng, writeNpy, writeNpz, writePng } from 'eggwright/emit';
import { contentsOf } from '../report/contents.js';
import { shellWith } from './shell.js';

const array = (shape: number[], ...data: number[]) => ({ shape, data: Float64Array.from(data) });
const PICTURES = {
  'colour.png': array([1, 2, 3], 255, 0, 0, 0, 130, 0),
  'alpha.png': array([1, 2, 4], 255, 0, 0, 10, 0, 130, 0, 255),
  'other.png': array([1, 2, 2], 1, 2, 3, 4),
  'deep.png': { ...array([1, 3], 100, 1000, 4095), depth: 16 as const },
};
const large = Buffer.from(
  Buffer.from(writeNpy(array([1], 0)))
    .toString('latin1')
    .replace('<f8', '<i8'),
  'latin1',
);
large.writeBigInt64LE(2n ** 53n + 1n, large.length - 8);

const { read, eggwright, succeed, refuse, json } = shellWith({
  ...Object.fromEntries(Object.entries(PICTURES).map(([name, it]) => [name, writePng(it)])),
  'same.image': 'input a : f32[rows, columns]\nb = a * 1',
  'whole.image': 'input a : f32[rows, columns, channels]\nb = a * 1',
  'invert.image': 'input a : u8[rows, columns]\nb = 255 - a\noutput b : u8',
  'sum.image': 'input a, b : f32[rows, columns]\nc = a + b',
  'scale.tensor': 'y[i] = s * x[i]',
  'grey.tensor': 'y[i,j] = x[i,j]',
  'bracket.tensor': 'range n = 10 : i j k\ny[i] = (A[i,j] * B[j,k] + C[i,k]) * x[k]',
  'single.npz': writeNpz({ x: { shape: [2], data: Float32Array.of(1, 2) } }),
  'double.npy': writeNpy(array([2], 1, 2)),
  'large.npy': large,
  'cancel.rules': '(/ ?a ?a) => 1 if (nonzero ?a)\n(g ?a) => (g (h ?a))',
  'false.rules': 'fold numbers\nself: (/ ?a ?a) => 1\nzero: (/ 0 ?a) => 0',
  'quotient.txt': '(/ x x)',
  'zeros.txt': '(/ 0 0)',
  'growing.txt': '(g x)',
});
const through = (line: string) => (
  succeed(`run ${line} --target js --out out.png`),
  readPng(read('out.png'))
);

test.each(Object.keys(PICTURES))('%s comes out as it went in', (name) => {
  expect(through(`same.image --inputs ${name}`)).toEqual(readPng(read(name)));
});

test('alpha passes by a pipeline of rank 2, and through one of rank 3', () => {
  expect([...through('invert.image --inputs alpha.png').data]).toEqual([
    0, 255, 255, 10, 255, 125, 255, 255,
  ]);
  expect(through('whole.image --inputs alpha.png')).toMatchObject(PICTURES['alpha.png']);
});

test('a picture turns grey when that is asked for', () => {
  expect(through('same.image --inputs alpha.png --grey')).toMatchObject(array([1, 2], 76, 76));
});

test.each([
  ['run sum.image --inputs a=alpha.png --inputs b=other.png', 'a and b differ in their alpha'],
  ['run invert.image --inputs deep.png', 'its picture has 16 bits'],
  ['run grey.tensor --inputs colour.png', 'add --grey'],
  ['run scale.tensor --inputs s=1 --inputs x=large.npy', 'holds 9007199254740993'],
  ['run same.image --inputs colour.png --expand', '--expand is for tensors'],
])('%s', refuse);

test.each([
  ['single.npz', '<f4'],
  ['x=double.npy', '<f8'],
])('%s keeps its type', (source, type) => {
  succeed(`run scale.tensor --target js --inputs s=3 --inputs ${source} --out y.npy`);
  expect(String(read('y.npy'))).toContain(type);
  expect(readNpy(read('y.npy'))).toEqual(array([2], 3, 6));
});

test('--expand multiplies out', () => {
  const costs = ['', ' --expand'].map(
    (flag) => json(`optimize bracket.tensor --cost multiplications${flag}`).cost,
  );
  expect(costs).toEqual([1100, 300]);
});

test('simplify lists what it assumed, and what it left out', () => {
  expect(json('simplify cancel.rules @quotient.txt')).toMatchObject({
    term: '(/ x x)',
    optimal: true,
    assumptions: [],
  });
  expect(json('simplify cancel.rules @quotient.txt --assume (nonzero\tx)')).toMatchObject({
    term: '1',
    assumptions: ['(nonzero x)'],
  });
  expect(json('simplify cancel.rules @growing.txt --iteration-limit 2')).toMatchObject({
    optimal: false,
    leftOut: ['what the rules would add after the iteration limit'],
  });
});

test('a contradiction has its proof in --explain and --report', () => {
  const { status, stdout } = eggwright(
    'simplify false.rules @zeros.txt --explain --report why.html',
  );
  expect(status).toBe(1);
  for (const text of [stdout, contentsOf(String(read('why.html')))])
    expect(text).toMatch(/self[^]*zero|zero[^]*self/);
});
