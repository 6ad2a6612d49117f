// Memory limits, the Pareto front, and the choice of a grid.
import { describe, expect, test } from 'vitest';
import { InputError, NoImplementationError } from 'eggwright';
import { defaultProfile, type DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, paretoTensors } from 'eggwright/tensor';
import { gridsOf } from '../../domains/tensor/grids.js';
import { hasMpi, hasOpenmp, hasRote } from '../toolchains.js';
import { expectClose } from './agreement.js';

const PRODUCT = 'range n = 4000 : i j k\nC[i,j] = A[i,k] * B[k,j]';

test('the front trades cost for memory, and each of its peaks can be asked for', async () => {
  const options = { grid: [4, 4] };
  const front = await paretoTensors(PRODUCT, options);
  expect(front.length).toBeGreaterThanOrEqual(3);
  expect(front[0].cost).toBe((await optimizeTensors(PRODUCT, options)).cost);
  front.slice(1).forEach((plan, at) => {
    expect(plan.cost).toBeGreaterThan(front[at].cost);
    expect(plan.peakMemory).toBeLessThan(front[at].peakMemory);
    expect([plan.optimal, plan.lowerBound]).toEqual([false, front[0].lowerBound]);
  });
  // The three blocks take 3 million elements, and whole panels would take 8 million more.
  expect(front.at(-1)!.peakMemory).toBeLessThan(3.6e6);
  for (const { peakMemory: memoryLimit } of front) {
    const plan = await optimizeTensors(PRODUCT, { ...options, memoryLimit });
    expect(plan.peakMemory).toBeLessThanOrEqual(memoryLimit);
  }
});

test('a limit that nothing meets gives the least peak, which can be met', async () => {
  const plan = (memoryLimit: number) => optimizeTensors(PRODUCT, { grid: [4, 4], memoryLimit });
  const error = await plan(1000).catch((error) => error);
  expect(error).toBeInstanceOf(NoImplementationError);
  const [, least] = /least peak .* is (\d+), of which .* take 3000000\./.exec(error.message)!;
  expect((await plan(Number(least))).peakMemory).toBe(Number(least));
  await expect(plan(Number(least) - 1)).rejects.toThrow(`is ${least},`);
});

test('steps are reordered so that large temporaries take turns', async () => {
  const text = `range n = 30 : i j k l
    X[i,j,k] = a[i] + b[j] + c[k]
    Y[i,j,k] = b[i] - c[j] + a[k]
    s[i] = u[i,j,k] / X[i,j,k]
    t[i] = u[i,j,k] / Y[i,j,k]
    v[j] = u[i,j,k] / X[k,j,i]
    w[j] = u[i,j,k] / Y[k,j,i]`;
  // This model fuses nothing, so X and Y are stored.
  const options = { algebra: false, cost: 'dxter' } as const;
  const free = await optimizeTensors(text, options);
  const memoryLimit = free.peakMemory - 30 ** 3;
  const plan = await optimizeTensors(text, { ...options, memoryLimit });
  expect(plan.cost / free.cost).toBeCloseTo(1, 12);
});

test('resident tensors give way to a limit', async () => {
  const text = 'range n = 100 : i j k\nconstant A, B\ny[i] = A[i,j] * B[j,k] * x[k]';
  const plan = (memoryLimit?: number) => optimizeTensors(text, { calls: 1e6, memoryLimit });
  expect((await plan()).peakMemory).toBeGreaterThan(30_000);
  expect((await plan(21_000)).steps.filter(({ once }) => once)).toEqual([]);
});

describe.each<[DistributedTarget, number[], boolean]>([
  ['js', [2, 3], true],
  ['openmp', [1], hasOpenmp],
  ['mpi', [2, 2], hasMpi],
  ['rote', [2, 2], hasRote],
])('on %s', (target, grid, isInstalled) => {
  test.skipIf(!isInstalled)('a bracket that does not fit is computed block by block', async () => {
    const text = 'range n = 37 : i j k\ny[i] = x[k] / (a[i] + b[j] + c[k]) * z[j]';
    const vector = (phase: number) => ({
      shape: [37],
      data: Float64Array.from({ length: 37 }, (_, at) => 2 + Math.sin(phase * at)),
    });
    const [a, b, c, x, z] = [1, 2, 3, 4, 5].map(vector);
    const data = a.data.map((own) =>
      b.data.reduce(
        (sum, each, j) =>
          sum +
          z.data[j] * c.data.reduce((part, other, k) => part + x.data[k] / (own + each + other), 0),
        0,
      ),
    );
    // The machine model would make one pass of it on one process, with no temporary.
    const options = { grid, cost: 'dxter' } as const;
    const memoryLimit = Math.floor((await optimizeTensors(text, options)).peakMemory / 2);
    const plan = await optimizeTensors(text, { ...options, memoryLimit });
    expect(plan.steps.some(({ loop }) => loop)).toBe(true);
    const program = await plan.compile(target);
    try {
      expectClose(await program.run({ a, b, c, x, z }), { y: { shape: [37], data } }, 1e-10);
      if (target === 'rote') return;
      expect(program.peakMemory).toBeLessThanOrEqual(memoryLimit);
      if (target !== 'openmp') expect(program.peakMemory! / plan.peakMemory).toBeGreaterThan(0.9);
    } finally {
      await program.dispose();
    }
  });
});

describe('a number of processes', () => {
  test.each([1, 2, 7, 12, 360, 4096, 65536, 2 ** 30 - 35])(
    '%i has grids of that size',
    (processes) => {
      const sizes = gridsOf(processes).map((grid) => grid.reduce((a, b) => a * b));
      expect(new Set(sizes)).toEqual(new Set([processes]));
    },
  );

  test('gets a grid that is as good as any that suggests itself', async () => {
    const plan = await optimizeTensors(PRODUCT, { processes: 64 });
    expect(plan.grid.reduce((a, b) => a * b)).toBe(64);
    for (const grid of [[64], [8, 8], [4, 4, 4]])
      expect(plan.cost).toBeLessThanOrEqual((await optimizeTensors(PRODUCT, { grid })).cost);
  });
});

test.each([
  [{ processes: 4, grid: [4] }, /either a grid or a number of processes/],
  [{ processes: 0 }, /processes must be a whole number/],
  [{ processes: 2 ** 31 }, /limit of 2\^30/],
  [{ memoryLimit: '98M' }, /memoryLimit must be a whole number/],
  [{ memoryLimit: NaN }, /memoryLimit must be a whole number/],
  [{ calls: Infinity }, /calls must be finite/],
  [{ cost: 'dxter', profile: defaultProfile }, /a profile is for the cost model machine/],
  [{ profile: {} }, /version/],
])('the options %j are refused', async (options, message) => {
  const search = optimizeTensors(PRODUCT, options as never);
  await expect(search).rejects.toThrow(message);
  await expect(search).rejects.toBeInstanceOf(InputError);
});
