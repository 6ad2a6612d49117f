import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readNpy, readNpz, readPng, writeNpy, writeNpz, writePng } from 'eggwright/emit';
import { hasOpenmp } from '../toolchains.js';
import { shellWith } from './shell.js';

const example = (file: string) =>
  fs.readFileSync(new URL(`../../examples/image/${file}`, import.meta.url));
const photo = readPng(example('shapes.png'));
const [rows, columns] = photo.shape;
const array = (shape: number[], data: number[]) => ({ shape, data: Float64Array.from(data) });

const { folder, at, read, eggwright, succeed, refuse, json } = shellWith({
  'sobel.image': example('sobel.image'),
  'harris.image': example('harris.image'),
  'photo.png': example('shapes.png'),
  'cut.png': example('shapes.png').subarray(0, 300),
  'photo.jpg': Uint8Array.of(0xff, 0xd8, 0xff, 0xe0),
  'tiny.png': writePng(array([1, 2], [0, 9])),
  'blend.image': `input a, b : u8[n]\ninput share : f32\nboundary wrap
    mix = share * a + (1 - share) * conv(b, [0, 0, 1])\nbytes = 2 * a\noutput mix\noutput bytes : u8`,
  'typo.image': 'input a : f32[n]\nb = conv(A, [1, 2, 1])\n',
  'rows.npz': writeNpz({ a: array([3], [100, 200, 4]), b: array([3], [8, 16, 32]) }),
  'half.npy': writeNpy(array([3], [1, 0.5, 2])),
  'short.npy': writeNpy(array([2], [1, 2])),
});

/** Sobel, written out. */
function edgeAt(point: number): number {
  const clamp = (index: number, extent: number) => Math.min(Math.max(index, 0), extent - 1);
  const [i, j] = [Math.floor(point / columns), point % columns];
  const a = (p: number, q: number) =>
    photo.data[clamp(i + p, rows) * columns + clamp(j + q, columns)];
  return Math.hypot(
    a(-1, 1) + 2 * a(0, 1) + a(1, 1) - a(-1, -1) - 2 * a(0, -1) - a(1, -1),
    a(1, -1) + 2 * a(1, 0) + a(1, 1) - a(-1, -1) - 2 * a(-1, 0) - a(-1, 1),
  );
}

describe('optimize', () => {
  const sizes = '--range rows=480,columns=640';

  test('Sobel is one pass, and --json has the fields of every plan', () => {
    const plan = json(`optimize sobel.image ${sizes}`);
    const shape = [480, 640];
    expect(plan).toMatchObject({
      stopReason: 'saturated',
      optimal: expect.any(Boolean),
      seconds: expect.any(Number),
      implementations: expect.stringMatching(/^[1-9]\d*$/),
      steps: [{ cost: plan.cost, inputs: [{ name: 'a', shape }], output: { name: 'b', shape } }],
    });
    expect(plan.lowerBound).toBeLessThanOrEqual(plan.cost);
    expect(plan.peakMemory).toBeGreaterThanOrEqual(2 * 480 * 640);
    expect(plan.peakMemory).toBeLessThan(3 * 480 * 640);
  });

  test('standard input is known by its text, and a picture gives the size', () => {
    const input = Buffer.from(`\ufeff${read('harris.image')}`.replaceAll('\n', '\r\n'), 'utf16le');
    const summary = succeed('optimize - --inputs photo.png --range rows=7', input);
    expect(summary).toMatch(new RegExp(`response from[^]*${rows}x${columns}, computed in f32`));
  });

  test.each([
    ['cilk', 'sobel.cpp', 'cilk_for'],
    ['cuda', 'sobel.cu', '__global__'],
  ])('-o writes %s and its headers', (target, file, keyword) => {
    fs.mkdirSync(at(target));
    const { files } = json(`optimize sobel.image ${sizes} --target ${target} -o ${target}/${file}`);
    const texts = files.map((path: string) => String(read(path))).join('');
    expect(texts).toContain(keyword);
    for (const [, header] of texts.matchAll(/^#include "(eggwright.*)"/gm)) {
      expect(files).toContain(`${target}/${header}`);
    }
  });

  test.skipIf(!hasOpenmp)('C++ on standard output compiles with nothing beside it', () => {
    const input = succeed(`optimize sobel.image ${sizes} --target openmp`);
    const flags = '-std=c++17 -fopenmp -Wall -Wextra -Werror -fsyntax-only -x c++ -'.split(' ');
    const compiler = spawnSync(process.env.CXX || 'g++', flags, { input, cwd: folder });
    expect(compiler.status, String(compiler.stderr)).toBe(0);
  });
});

describe('run', () => {
  test('from a picture to a picture, on the fastest target', () => {
    const { target } = json('run sobel.image --inputs a=photo.png --out edges.PNG');
    expect(target).toBe(hasOpenmp ? 'openmp' : 'js');
    const { shape, data } = readPng(read('edges.PNG'));
    expect(shape).toEqual(photo.shape);
    const errors = data.map((grey, point) => Math.abs(grey - Math.min(edgeAt(point), 255)));
    expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(0.501);
  });

  test('--tune reports the plan that won, which gives the same numbers', () => {
    const result = json('run sobel.image --inputs photo.png --out b.npy --target js --tune 3');
    expect(result.tuned).toEqual({ candidates: 3, winner: expect.any(Number) });
    const errors = readNpy(read('b.npy')).data.map((b, point) => Math.abs(b - edgeAt(point)));
    expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(1e-3);
  });

  test('arrays and scalars go in, and each output keeps its type', () => {
    succeed('run blend.image --inputs rows.npz --inputs share=0.25 --out out.npz --target js');
    const { mix, bytes } = readNpz(read('out.npz'));
    expect([mix, bytes]).toEqual([array([3], [37, 74, 7]), array([3], [200, 255, 8])]);
    expect(String(read('out.npz'))).toMatch(/'<f4'[^]*'\|u1'/);
  });

  test('with no compiler it falls back and warns, unless the target was named', () => {
    const line = 'run sobel.image --inputs tiny.png --json';
    const env = { CXX: 'no-such-compiler' };
    const [free, named] = [line, `${line} --target openmp`].map((each) => eggwright(each, { env }));
    expect([JSON.parse(free.stdout).target, named.status]).toEqual(['wasm', 1]);
    for (const { stderr } of [free, named]) expect(stderr).toContain('no-such-compiler');
  });
});

const blend = 'run blend.image --inputs rows.npz --inputs share=1';
test.each([
  ['optimize typo.image', 'typo.image:2:10: A is not defined. Names are case-sensitive'],
  ['optimize sobel.image --range rows=4', 'the extent of columns is not known'],
  ['optimize sobel.image --grid 2x2 --no-algebra', '--grid and --no-algebra are for tensors'],
  ['optimize sobel.image --cost dxter', '--cost dxter is for tensors'],
  ['optimize sobel.image --target mpi', 'Use --target js, wasm, openmp, cilk or cuda'],
  ['optimize sobel.image --tune 65', 'at most 64'],
  ['run sobel.image --inputs a=cut.png', 'cut.png is truncated or damaged'],
  ['run sobel.image --inputs a=photo.jpg', 'photo.jpg is a JPEG picture. Convert it to PNG.'],
  ['run sobel.image --inputs b=photo.png', 'the array a is missing from photo.png (found: b)'],
  ['run sobel.image --inputs rows.npz', 'a has the shape [3], but is declared with 2 dimensions'],
  ['run sobel.image --inputs photo.png --out photo.png', 'this command reads it'],
  ['run sobel.image --inputs photo.png --out edges.jpg', 'the formats are .png, .npz and .npy'],
  [`${blend} --out both.png`, 'both.png can hold one array'],
  [`${blend} --inputs a=half.npy`, 'a is declared as u8, but holds 0.5'],
  [`${blend} --inputs b=short.npy`, 'b has the shape [2], but a has [3]'],
  [`${blend} --inputs share=short.npy`, 'share is declared as a scalar'],
])('refuses %s', refuse);
