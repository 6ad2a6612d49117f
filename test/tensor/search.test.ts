import { expect, test } from 'vitest';
import { InputError } from 'eggwright';
import { defineTensors, optimizeTensors, tensor, type TensorPlan } from 'eggwright/tensor';
import { expectClose } from './agreement.js';
import { example } from './ccsd.js';

const MATRIX_PRODUCT =
  'range m = 1 : i\nrange k = 1 : k\nrange n = 1 : j\nC[i,j] = A[i,k] * B[k,j]';
const moved = ({ steps }: TensorPlan) =>
  steps
    .filter(({ op }) => !['contract', 'allocate', 'transpose'].includes(op))
    .map(({ inputs }) => inputs[0].name[0]);

test.each([
  ['A', { m: 8000, k: 8000, n: 16 }],
  ['B', { m: 16, k: 8000, n: 8000 }],
  ['C', { m: 8000, k: 16, n: 8000 }],
])('%s stays where it is when it is the large one', async (name, ranges) => {
  const plan = await optimizeTensors(MATRIX_PRODUCT, { grid: [4, 4], ranges });
  expect(new Set(moved(plan))).toEqual(new Set(['A', 'B', 'C'].filter((other) => other !== name)));
});

test('two consumers share one redistribution', async () => {
  const text =
    'range big = 4000 : i j\nrange few = 64 : k\nC[i,j] = A[i,k] * B[k,j]\nD[i,j] = A[i,k] * E[k,j]';
  const plan = await optimizeTensors(text, { grid: [4, 4] });
  expect(moved(plan).sort()).toEqual(['A', 'B', 'E']);
});

test('sums that are equal up to index names and a transposition are formed once', async () => {
  const text =
    'range n = 9 : i j k\nx[i] = (2*A[i,j] - A[j,i]) * u[j]\ny[k] = (2*A[i,k] - A[k,i]) * u[i]';
  const { steps } = await optimizeTensors(text, { algebra: false });
  expect(steps.filter(({ op }) => op === 'elementwise')).toHaveLength(1);
});

test('one process moves nothing, and its peak is the three matrices', async () => {
  const plan = await optimizeTensors(MATRIX_PRODUCT, {
    ranges: { m: 2, k: 3, n: 5 },
    cost: 'dxter',
  });
  expect(plan.steps.map(({ op }) => op)).toEqual(['contract']);
  expect([plan.cost, plan.peakMemory]).toEqual([2 * 30, 6 + 15 + 10]);
});

test('a specification in TypeScript compiles once and runs many times', async () => {
  const [A, x, y] = ['A', 'x', 'y'].map(tensor);
  const specification = defineTensors({ equations: [y('i').assign(A('i', 'j').times(x('j')))] });
  const plan = await optimizeTensors(specification, {
    grid: [2, 3],
    shapes: { A: [2, 2], x: [2] },
  });
  const program = await plan.compile('js');
  const matrix = { shape: [2, 2], data: Float64Array.of(1, 2, 3, 4) };
  const vector = (...entries: number[]) => ({ shape: [2], data: Float64Array.from(entries) });
  expect(await program.run({ A: matrix, x: vector(1, 0) })).toEqual({ y: vector(1, 3) });
  expect(await program.run({ A: matrix, x: vector(1, 1) })).toEqual({ y: vector(3, 7) });
});

test.each([[[2, 2, 2, 2, 2, 2, 2]], [[2, 1, 3, 2, 2, 1, 2, 2]]])(
  'a grid of high order, %j, is searched with its modes joined',
  async (grid) => {
    const text = 'range n = 3 : i j k l\nC[i,j,l] = A[i,k,l,j] * B[k,l] + B[j,i]';
    const A = {
      shape: [3, 3, 3, 3],
      data: Float64Array.from({ length: 81 }, (_, at) => Math.sin(at)),
    };
    const B = { shape: [3, 3], data: Float64Array.from({ length: 9 }, (_, at) => Math.cos(at)) };
    const C = Float64Array.from({ length: 27 }, (_, at) => {
      const [i, j, l] = [Math.floor(at / 9), Math.floor(at / 3) % 3, at % 3];
      return [0, 1, 2].reduce(
        (sum, k) => sum + A.data[27 * i + 9 * k + 3 * l + j] * B.data[3 * k + l],
        B.data[3 * j + i],
      );
    });
    const plan = await optimizeTensors(text, { grid });
    expect(plan.droppedCandidates).toBe(true);
    expectClose(
      await (await plan.compile('js')).run({ A, B }),
      { C: { shape: [3, 3, 3], data: C } },
      1e-12,
    );
  },
);

test('equal input gives equal code', async () => {
  const emit = async () =>
    (await optimizeTensors(example('terms/G'), { grid: [2, 3] })).emit('mpi');
  const first = await emit();
  await optimizeTensors(example('terms/H'), { grid: [3, 2] });
  expect(await emit()).toEqual(first);
});

test('a search with no time still gives a plan, and an aborted one stops', async () => {
  expect(
    (await optimizeTensors(example('terms/U'), { grid: [2, 2], timeLimit: 0 })).cost,
  ).toBeGreaterThan(0);
  await expect(
    optimizeTensors(example('terms/U'), { signal: AbortSignal.abort() }),
  ).rejects.toThrow(/abort/i);
});

test.each([
  [{ grid: [2, 0] }, /mode 1 of the grid 2x0 has side 0/],
  [{ grid: [1.5] }, /whole number/],
  [{ grid: [] }, /1 to 24 sides/],
  [{ grid: [2 ** 20, 2 ** 20] }, /limit of 2\^30 processes/],
  [{ cost: 'toString' }, /no cost model "toString"/],
  [{ candidates: 0 }, /candidates must be/],
])('the options %j are refused', async (options, message) => {
  const search = optimizeTensors(MATRIX_PRODUCT, options as never);
  await expect(search).rejects.toThrow(message);
  await expect(search).rejects.toBeInstanceOf(InputError);
});
