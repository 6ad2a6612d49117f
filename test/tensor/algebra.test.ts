// What the algebra rules find. That they keep values is checked in random-problems.test.ts.
import { describe, expect, test } from 'vitest';
import { optimizeTensors, type TensorOptions, type TensorPlan } from 'eggwright/tensor';
import { Random } from './random.js';

const RANGES = 'range n = 10 : i j k l m p q\n';
const count = async (text: string, options: TensorOptions = {}) =>
  (await optimizeTensors(RANGES + text, { cost: 'multiplications', ...options })).cost;
const ops = ({ steps }: TensorPlan, op: string) => steps.filter((step) => step.op === op);

test.each([
  ['reorders a product', 'y[i] = A[i,j] * B[j,k] * x[k]', 200, 1100],
  ['reorders across names', 'C[i,k] = A[i,j] * B[j,k]\ny[i] = C[i,k] * x[k]', 200, 1100],
  ['reorders across brackets', 'y[i] = (A[i,j] * B[j,k]) * x[k]', 200, 1100],
  ['factors', 'C[i,j] = A[i,k] * B[k,j] + D[l,j] * A[i,l] - 3 * A[i,m] * E[j,m]', 1000, 3000],
  ['factors twice', 'y[i] = A[i,j]*B[j,k]*x[k] + A[i,j]*B[j,k]*z[k] + A[i,j]*w[j]', 200, 1300],
  ['factors out a divisor', 'C[i,j] = A[i,j] / D[i,j] + B[j,i] / D[i,j]', 100, 200],
  ['keeps a bracketed sum', 'y[i] = (A[i,j] * B[j,k] + C[i,k]) * x[k]', 1100, 1100],
  ['multiplies out if asked', 'expand\ny[i] = (A[i,j] * B[j,k] + C[i,k]) * x[k]', 300, 1100],
  ['adds like addends', 'C[i,j] = A[i,k] * B[k,j] + 2 * B[l,j] * A[i,l]', 1000, 2000],
  [
    'shares a transposed multiple',
    'C[i,j] = A[i,k] * B[k,j] + D[i,j]\nE[p,q] = D[p,q] - 2 * B[l,p] * A[q,l]',
    1000,
    2000,
  ],
  [
    'shares a part of two products',
    'C[i,l] = A[i,j] * B[j,k] * D[k,l]\nF[i,l] = E[k,l] * B[j,k] * A[i,j]',
    3000,
    4000,
  ],
])('%s', async (_, text, cheapest, asWritten) => {
  expect([await count(text), await count(text, { algebra: false })]).toEqual([cheapest, asWritten]);
});

test('brackets that are equal up to a scalar and a transposition are formed once', async () => {
  const text = 'X[i,k] = (2*A[i,j] - A[j,i]) * B[j,k]\nY[i,k] = (A[i,j] - 2*A[j,i]) * C[j,k]';
  const plan = await optimizeTensors(`range n = 300 : i j k\n${text}`);
  expect(ops(plan, 'elementwise')).toHaveLength(1);
});

const unionsOf = async (rule: string, text: string) =>
  (await optimizeTensors(text)).report.rules.find(({ name }) => name === rule)?.unions;

test('a product may go before a plain addend that is written first', async () => {
  expect(await unionsOf('commute', `${RANGES}C[i,j] = D[i,j] + A[i,k] * B[k,j]`)).toBe(1);
});

test('a dear order is offered for a product that another has, whichever comes first', async () => {
  const ordersIn = (...lines: string[]) => unionsOf('order-product', RANGES + lines.join('\n'));
  const vector = 'y[i] = A[i,j] * B[j,k] * x[k]';
  const [alike, unlike] = ['B[j,k]', 'B[k,j]'].map((b) => `C[i,l] = A[i,j] * ${b} * D[k,l]`);
  expect([await ordersIn(vector, alike), await ordersIn(alike, vector)]).toEqual([4, 4]);
  expect(await ordersIn(vector, unlike)).toBe(3);
});

test('a transposition moves from the large factor to the small one', async () => {
  const text = `range v = 200 : a e f\nrange o = 20 : i m
    z[a,i] = (2*r[a,m,e,f] - r[a,m,f,e]) * tau[e,f,i,m]`;
  const plan = await optimizeTensors(text, { grid: [4, 4, 4, 4], cost: 'dxter', expand: true });
  expect(ops(plan, 'contract')).toHaveLength(1);
  expect(ops(plan, 'elementwise').map(({ output }) => output.shape)).toEqual([[200, 200, 20, 20]]);
});

test('a sum of quotients is a matrix product, but only with expand', async () => {
  const text = 'range n = 400 : i j k\nC[i,j] = A[i,k] / B[k,j]';
  expect(ops(await optimizeTensors(text), 'contract')).toHaveLength(0);
  expect(ops(await optimizeTensors(text, { expand: true }), 'contract')).toHaveLength(1);
});

test('scalars do not move where they would overflow', async () => {
  const text = 'range n = 1 : i\nB[i] = 1e200 * A[i]\nC[i] = 1e200 * B[i] * D[i]';
  const program = await (await optimizeTensors(text)).compile('js');
  const one = (value: number) => ({ shape: [1], data: Float64Array.of(value) });
  const { C } = await program.run({ A: one(1e-300), D: one(1) });
  expect(C.data[0] / 1e100).toBeCloseTo(1, 12);
});

describe('the order of a product', () => {
  function network(random: Random, factors: number) {
    const extents = Array.from({ length: 8 }, () => 2 + random.below(9));
    const tensors = Array.from({ length: factors }, () =>
      random.shuffle([...extents.keys()]).slice(0, 1 + random.below(3)),
    );
    const used = [...new Set(tensors.flat())];
    const result = used.filter(
      (index) => random.chance(0.2) || tensors.filter((each) => each.includes(index)).length < 2,
    );
    const access = (name: string, indices: number[]) =>
      indices.length > 0 ? `${name}[${indices.map((index) => `i${index}`)}]` : name;
    const text = [
      ...used.map((index) => `range r${index} = ${extents[index]} : i${index}`),
      `${access('R', result)} = ${tensors.map((each, at) => access(`T${at}`, each)).join(' * ')}`,
    ].join('\n');
    return { text, extents, tensors, result };
  }

  /** Every sequence of pairs. */
  function fewest(tensors: number[][], result: number[], extents: number[]): number {
    let least = tensors.length < 2 ? 0 : Infinity;
    for (let a = 0; a < tensors.length; a++) {
      for (let b = 0; b < a; b++) {
        const others = tensors.filter((_, at) => at !== a && at !== b);
        const both = [...new Set([...tensors[a], ...tensors[b]])];
        const kept = both.filter((index) =>
          [result, ...others].some((each) => each.includes(index)),
        );
        const step = both.reduce((size, index) => size * extents[index], 1);
        least = Math.min(least, step + fewest([...others, kept], result, extents));
      }
    }
    return least;
  }

  test('is the best of all, on random networks', async () => {
    for (let seed = 0; seed < 40; seed++) {
      const { text, extents, tensors, result } = network(new Random(seed), 3 + (seed % 5));
      const plan = await optimizeTensors(text, { cost: 'multiplications' });
      expect(plan.cost, text).toBe(fewest(tensors, result, extents));
    }
  });

  test('beats the written one on networks of 11 to 64 factors', async () => {
    for (const factors of [11, 30, 64]) {
      const { text } = network(new Random(factors), factors);
      const [best, written] = [await count(text), await count(text, { algebra: false })];
      expect(best, text).toBeLessThan(written);
    }
  });
});

describe('constants', () => {
  const text = `range n = 60 : i j k\nconstant A, B\ny[i] = A[i,j] * B[j,k] * x[k] + A[i,i] + 2`;
  const filled = (value: number, ...shape: number[]) => ({
    shape,
    data: new Float64Array(shape.reduce((a, b) => a * b)).fill(value),
  });

  test('are multiplied once if there are calls enough to repay it', async () => {
    const plan = (calls: number) => optimizeTensors(text, { cost: 'multiplications', calls });
    const products = async (calls: number) =>
      ops(await plan(calls), 'contract').map(({ once = false }) => once);
    expect(await products(1000)).toEqual([true, false]);
    expect(await products(10)).toEqual([false, false]);
    expect((await plan(1000)).cost).toBeCloseTo(60 ** 2 + 60 ** 3 / 1000);
    expect((await plan(1)).steps.some(({ once }) => once)).toBe(false);
  });

  test('stay in their best layout, so that no call moves them', async () => {
    const product = 'range n = 2000 : i j k\nconstant A\nC[i,j] = A[k,i] * B[k,j]';
    const { steps } = await optimizeTensors(product, { grid: [2, 3], calls: 1000 });
    const moves = steps.filter(
      ({ op, inputs }) => op !== 'contract' && inputs[0]?.name.startsWith('A'),
    );
    expect(moves.length).toBeGreaterThan(0);
    expect(moves.every(({ once }) => once)).toBe(true);
  });

  test('may be left out of later calls, or replaced', async () => {
    const program = await (await optimizeTensors(text, { calls: 1e6, grid: [2] })).compile('js');
    const first = async (inputs: object) => (await program.run({ ...inputs })).y.data[0];
    expect(await first({ A: filled(1, 60, 60), B: filled(1, 60, 60), x: filled(1, 60) })).toBe(
      3603,
    );
    expect(await first({ x: filled(2, 60) })).toBe(7203);
    expect(await first({ A: filled(3, 60, 60), x: filled(1, 60) })).toBe(10805);
  });

  test('may make up a whole output', async () => {
    const plan = await optimizeTensors('range n = 2 : i j\nconstant A\ns = A[i,j] * A[j,i]');
    const program = await plan.compile('js');
    for (const inputs of [{ A: filled(3, 2, 2) }, {}])
      expect((await program.run(inputs)).s.data[0]).toBe(36);
  });
});

test('constants may be left out of a later call even if the plan has no set-up', async () => {
  const options = { shapes: { x: [2], k: [2] }, calls: 1 };
  const plan = await optimizeTensors('y[i] = x[i] * k[i]\nconstant k', options);
  const program = await plan.compile('js');
  const vector = (...values: number[]) => ({ shape: [2], data: Float64Array.from(values) });
  await program.run({ x: vector(1, 1), k: vector(2, 3) });
  expect(await program.run({ x: vector(5, 7) })).toEqual({ y: vector(10, 21) });
  await program.dispose();
});
