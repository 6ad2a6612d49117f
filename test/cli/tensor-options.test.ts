// Each option of a tensor search must reach it, which shows in a plan that differs as it should.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defaultProfile, readNpy, readProfile, writeNpz, writeProfile } from 'eggwright/emit';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import { shellWith } from './shell.js';

const array = (shape: number[], data: number[]) => ({ shape, data: Float64Array.from(data) });
const slower = Object.fromEntries(
  Object.entries(defaultProfile).map(([name, value]) => [
    name,
    typeof value === 'number' && value < 1 ? 4 * value : value,
  ]),
);

const { at, read, eggwright, succeed, refuse, json } = shellWith({
  'product.tensor': 'range n = 1000 : i j k\nC[i,j] = A[i,k] * B[k,j]\n',
  'scaled.tensor': 'y[i] = rate * A[i,j] * x[j]\n',
  'factor.tensor': 'range n = 100 : i j k\nD[i,j] = A[i,k] * B[k,j] + A[i,k] * C[k,j]\n',
  'constant.tensor': 'range n = 100 : i j k\ny[i] = A[i,j] * B[j,k] * x[k]\nconstant A, B\n',
  'chain.tensor': 'range n = 40 : i j k l\nD[i,l] = A[i,j] * B[j,k] * C[k,l]\n',
  'inputs.npz': writeNpz({ A: array([2, 2], [1, 2, 3, 4]), x: array([2], [1, 10]) }),
  'symmetric.tensor': 'symmetry S[i,j] = S[j,i]\ny[i] = S[i,j]\n',
  'rounded.npz': writeNpz({ S: { shape: [2, 2], data: Float32Array.of(1, 2, 2.0000002, 4) } }),
  'skewed.npz': writeNpz({ S: { shape: [2, 2], data: Float32Array.of(1, 2, 3, 4) } }),
  'wide.npz': writeNpz({ S: array([2, 2], [1, 2, 2.0000002, 4]) }),
  'slower.json': writeProfile({ ...defaultProfile, ...slower }).replaceAll(' ', '\u00a0'),
  'rate.json': JSON.stringify({ ...defaultProfile, flop: 4e10 }, null, 1),
});

test('an input must have its symmetry, up to the rounding of its file', () => {
  const run = (file: string) => `run symmetric.tensor --target js --inputs ${file} --out y.npy`;
  succeed(run('rounded.npz'));
  expect([...readNpy(read('y.npy')).data]).toEqual([3, 6]);
  for (const file of ['skewed.npz', 'wide.npz'])
    refuse(run(file), 'S[0,1] is 2, but must equal S[1,0]');
});

test('--cost chooses the unit, and is seconds by default', () => {
  expect(json('optimize product.tensor --cost multiplications').cost).toBe(1e9);
  expect(json('optimize product.tensor --cost dxter').cost).toBeGreaterThanOrEqual(2e9);
  const { cost } = json('optimize product.tensor');
  expect(cost / ((2e9 * defaultProfile.flop) / defaultProfile.cores)).toBeGreaterThanOrEqual(1);
  expect(cost).toBeLessThan(1);
});

test('--profile with four times the times gives four times the cost', () => {
  const usual = json('optimize factor.tensor').cost;
  expect(json('optimize factor.tensor --profile slower.json').cost / usual).toBeCloseTo(4, 6);
});

test('--no-algebra keeps both products, where a common factor would leave one', () => {
  const line = 'optimize factor.tensor --cost multiplications';
  expect([json(line).cost, json(`${line} --no-algebra`).cost]).toEqual([1e6, 2e6]);
});

test('--calls decides whether a product of constants is worth making once', () => {
  const line = 'optimize constant.tensor --cost multiplications --calls';
  const setUp = (plan: { steps: { once?: boolean }[] }) => plan.steps.some(({ once }) => once);
  const [few, many] = [json(`${line} 10`), json(`${line} 1000`)];
  expect([setUp(few), few.cost]).toEqual([false, 2e4]);
  expect([setUp(many), many.cost]).toEqual([true, 1e4 + 1e6 / 1000]);
});

test('--processes picks a grid of that size, no worse than a row of them', () => {
  const { grid, cost } = json('optimize product.tensor --processes 16');
  expect(grid.reduce((all: number, side: number) => all * side)).toBe(16);
  expect(cost).toBeLessThanOrEqual(json('optimize product.tensor --grid 16').cost);
});

test('--tune says which plan won, and that plan gives the right numbers', () => {
  const line = 'optimize chain.tensor --target js -o tuned.mjs';
  const tuned = /^Tuned +number [12] of the 2 cheapest ran fastest$/m;
  expect(succeed(`${line} --tune 2`)).toMatch(tuned);
  expect(succeed(line)).not.toContain('Tuned');
  const run = 'run scaled.tensor --inputs inputs.npz --inputs rate=2 --out tuned.npy --target js';
  const { candidates, winner } = json(`${run} --tune 3`).tuned;
  expect(winner).toBeLessThan(candidates);
  expect([...readNpy(read('tuned.npy')).data]).toEqual([42, 86]);
});

describe('memory', () => {
  const line = 'optimize product.tensor --grid 4x4 --range n=4000 --extractor greedy';

  test('--pareto trades cost for memory, and --memory-limit reaches its leanest plan', () => {
    const { pareto, cost, peakMemory } = json(`${line} --pareto`);
    const leanest = pareto.at(-1);
    expect(pareto[0]).toEqual({ cost, peakMemory });
    expect(leanest.cost).toBeGreaterThan(cost);
    expect(leanest.peakMemory).toBeLessThan(peakMemory);
    const limited = json(`${line} --memory-limit ${leanest.peakMemory}`);
    expect(limited.peakMemory).toBeLessThanOrEqual(leanest.peakMemory);
  });

  test('a limit below the inputs has no answer', () => {
    const { status, stdout, stderr } = eggwright(`${line} --memory-limit 1e3`);
    expect(stderr).toMatch(/1,?000/);
    expect([status, stdout]).toEqual([1, '']);
  });
});

describe('targets on one process', () => {
  test.skipIf(!hasCilk)('cilk runs, with a scalar from the command line', () => {
    const line = 'run scaled.tensor --inputs inputs.npz --inputs rate=-0.5 --out y.npy';
    expect(json(`${line} --target cilk`).target).toBe('cilk');
    expect([...readNpy(read('y.npy')).data]).toEqual([-10.5, -21.5]);
  });

  test('cuda code is written with no toolchain', () => {
    expect(succeed('optimize product.tensor --target cuda')).toMatch(/cublasDgemm/);
  });
});

describe('calibrate', () => {
  test.skipIf(!hasOpenmp)('writes the profile that it prints, and --profile takes it', () => {
    const printed = json('calibrate --processes 1 --time-limit 1 -o measured.json');
    expect(readProfile(String(read('measured.json')))).toEqual(printed);
    expect(printed.assumed).toContain('latency');
    expect(printed.assumed).not.toContain('memory');
    expect(json('optimize factor.tensor --profile measured.json').cost).toBeGreaterThan(0);
  });

  test('names a missing compiler, and writes nothing', () => {
    const env = { CXX: 'no-such-compiler' };
    const { status, stderr } = eggwright('calibrate --processes 1 -o none.json', { env });
    expect(stderr).toContain('no-such-compiler');
    expect([status, existsSync(at('none.json'))]).toEqual([1, false]);
  });
});

test.each([
  ['optimize product.tensor --processes 4 --grid 2x2', "cannot be used with option '--grid"],
  ['optimize product.tensor --memory-limit 2GB', 'a whole number of at least 1'],
  ['optimize product.tensor --cost flops', 'Allowed choices are machine, dxter'],
  ['optimize product.tensor --profile rate.json', 'rate.json:5:2: the profile\'s "flop" is'],
  ['optimize product.tensor --profile slower.json --target js -o slower.json', 'reads it'],
  ['optimize product.tensor --grid 2 --target cuda', 'cuda target runs on one process, not 2'],
  ['optimize product.tensor --tune 3 --pareto', '--tune picks one plan'],
  ['calibrate -o absent/profile.json', 'there is no folder absent'],
])('refuses %s', refuse);
