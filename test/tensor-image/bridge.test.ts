import { describe, expect, test } from 'vitest';
import { InputError } from 'eggwright';
import {
  optimizeTensors,
  paretoTensors,
  tensorPart,
  type TensorOptions,
  type TensorPlan,
} from 'eggwright/tensor';
import { withoutPause } from '../../src/extract/deadline.js';
import { split } from '../../src/extract/exact/parts.js';
import { toNetwork } from '../../src/extract/network.js';
import {
  type Arrays,
  BOUNDARIES,
  convolve,
  distance,
  multiply,
  read,
  shapesOf,
  sum,
  tabulate,
  waves,
} from './reference.js';

const SLOPE = [
  [1, 0, -3, 2, 1],
  [2, 0, -6, 4, 2],
  [-1, 0, 3, -2, -1],
];
const RING = [
  [0, 1, 0],
  [1, -4, 1],
  [0, 1, 0],
];
const PRODUCT = 'X[i,j] = U[i,k] * V[k,j]';
const MASKS = `mask slope = ${JSON.stringify(SLOPE)}\nmask ring = ${JSON.stringify(RING)}`;
const [U, V] = [waves([120, 2]), waves([2, 150], 7)];

async function solve(lines: string, inputs: Arrays, options?: TensorOptions) {
  const plan = await optimizeTensors(`${MASKS}\n${lines}`, {
    shapes: shapesOf(inputs),
    target: 'js',
    ...options,
  });
  return { plan, found: await (await plan.compile('js')).run(inputs) };
}

/** The names of what the passes read. */
const convolved = ({ steps }: TensorPlan): string[] =>
  [
    ...new Set(
      steps.flatMap(({ op, inputs }) => (op === 'pass' ? inputs.map(({ name }) => name) : [])),
    ),
  ].sort();

describe('a separable mask', () => {
  test.each(BOUNDARIES)(
    'moves onto the factors of a product with the boundary %s',
    async (boundary) => {
      const { plan, found } = await solve(
        `boundary ${boundary}\n${PRODUCT}\nY[i,j] = conv(X, slope)[i,j]`,
        { U, V },
      );
      expect(convolved(plan)).toEqual(['U', 'V']);
      expect(distance(found.Y, convolve(multiply(U, V), SLOPE, boundary))).toBeLessThan(1e-13);
    },
  );

  test('makes the blur of a large thin product cost little more than the product', async () => {
    const shapes = { U: [4000, 4], V: [4, 4000] };
    const product = await optimizeTensors(PRODUCT, { shapes });
    const blurred = await optimizeTensors(`${PRODUCT}\n${MASKS}\nY[i,j] = conv(X, slope)[i,j]`, {
      shapes,
    });
    expect(blurred.cost / product.cost).toBeLessThan(1.05);
    expect(blurred.peakMemory / product.peakMemory).toBeLessThan(1.01);
    expect(blurred.steps.reduce((all, { cost }) => all + cost, 0)).toBe(blurred.cost);
    expect(blurred.lowerBound).toBeLessThanOrEqual(blurred.cost);
    expect([blurred.optimal, blurred.stopReason]).toEqual([false, 'saturated']);
  });

  test('stays on the product where the factors are the larger, though it could move', async () => {
    const shapes = { U: [50, 4000], V: [4000, 50] };
    const plan = await optimizeTensors(`${PRODUCT}\n${MASKS}\nY[i,j] = conv(X, slope)[i,j]`, {
      shapes,
    });
    expect(plan.report.rules.find(({ name }) => name === 'move-mask')?.unions).toBeGreaterThan(0);
    expect(convolved(plan)).toEqual(['X']);
  });

  test('goes through named products and earlier convolutions, and joins the product after it', async () => {
    const [A, B, w] = [waves([120, 3], 1), waves([3, 2], 2), waves([150], 3)];
    const lines = `U[i,k] = A[i,l] * B[l,k]\n${PRODUCT}\nY[i,j] = conv(X, slope)[i,j]\nz[i] = conv(Y, slope)[i,j] * w[j]`;
    const { plan, found } = await solve(lines, { A, B, V, w });
    const twice = convolve(convolve(multiply(multiply(A, B), V), SLOPE, 'clamp'), SLOPE, 'clamp');
    expect(
      distance(
        found.z,
        tabulate([120], (i) => sum(150, (j) => read(twice, i, j) * read(w, j))),
      ),
    ).toBeLessThan(1e-12);
    expect(plan.peakMemory).toBeLessThan(120 * 150);
  });

  test('moves out of the middle of a pipeline', async () => {
    const lines = `${PRODUCT}\nY[i,j] = conv(X, slope)[i,j]\nZ[i,j] = abs(conv(Y, ring)[i,j])`;
    const { plan, found } = await solve(lines, { U, V });
    const Z = convolve(convolve(multiply(U, V), SLOPE, 'clamp'), RING, 'clamp');
    expect(convolved(plan)).toEqual(['U', 'V', 'Y']);
    expect(distance(found.Z, { ...Z, data: Z.data.map(Math.abs) })).toBeLessThan(1e-13);
  });

  test('gives a factor of many modes all the axes that it has, in its own order', async () => {
    const [A, B] = [waves([2, 1, 9, 8]), waves([60, 1, 2], 5)];
    const mask = [0, 1, 2].map((p) =>
      [0, 1, 2].map((q) => [1, 3, -2].map((r) => r * (RING[p][q] + p))),
    );
    const lines = `X[h,i,j] = A[k,l,i,h] * B[j,l,k]\nY[h,i,j] = conv(X, ${JSON.stringify(mask)})[h,i,j]`;
    const { plan, found } = await solve(lines, { A, B });
    const X = tabulate([8, 9, 60], (h, i, j) =>
      sum(2, (k) => read(A, k, 0, i, h) * read(B, j, 0, k)),
    );
    expect(convolved(plan)).toEqual(['A', 'B']);
    expect(distance(found.Y, convolve(X, mask, 'clamp'))).toBeLessThan(1e-13);
  });

  test.each(BOUNDARIES)(
    'scales a broadcast axis unless zeros lie beyond it: %s',
    async (boundary) => {
      const u = waves([120]);
      const lines = `range n = 150 : j\nboundary ${boundary}\nX[i,j] = 3 * u[i]\nY[i,j] = conv(X, slope)[i,j]`;
      const { plan, found } = await solve(lines, { u });
      expect(convolved(plan)).toContain(boundary === 'zero' ? 'X' : 'u');
      const X = tabulate([120, 150], (i) => 3 * read(u, i));
      expect(distance(found.Y, convolve(X, SLOPE, boundary))).toBeLessThan(1e-13);
    },
  );

  test.each([
    ['the mask is no product', PRODUCT, 'ring'],
    ['an index is in two factors', 'X[i,j] = U[i,k] * V[k,j] * U[i,k]', 'slope'],
    ['a factor divides', 'X[i,j] = U[i,k] / V[k,j]', 'slope'],
    ['a function lies between', 'X[i,j] = exp(U[i,k] * V[k,j])', 'slope'],
    ['it would multiply a sum out', 'X[i,j] = U[i,k] * V[k,j] - U[i,l] * V[l,j]', 'slope'],
  ])('does not move where %s', async (_, line, mask) => {
    const { plan } = await solve(`${line}\nY[i,j] = conv(X, ${mask})[i,j]`, { U, V });
    expect(plan.report.rules.find(({ name }) => name === 'move-mask')?.unions).toBe(0);
  });

  test('goes to each addend with expand', async () => {
    const [P, Q] = [waves([120], 3), waves([150], 4)];
    const lines = 'expand\nX[i,j] = U[i,k] * V[k,j] + P[i] * Q[j]\nY[i,j] = conv(X, slope)[i,j]';
    const { plan, found } = await solve(lines, { U, V, P, Q });
    const product = multiply(U, V);
    const X = tabulate([120, 150], (i, j) => read(product, i, j) + read(P, i) * read(Q, j));
    expect(convolved(plan)).toEqual(['P', 'Q', 'U', 'V']);
    expect(distance(found.Y, convolve(X, SLOPE, 'clamp'))).toBeLessThan(1e-13);
  });

  test.each(BOUNDARIES)(
    'spreads NaN and infinities as far as the written form does: %s',
    async (boundary) => {
      const inputs = {
        U: { ...U, data: U.data.with(14, Infinity) },
        V: { ...V, data: V.data.with(40, NaN) },
      };
      // With zeros beyond the ends, the second reads nothing for the first row.
      for (const mask of [
        SLOPE,
        [
          [1, 2, 1],
          [0, 0, 0],
          [0, 0, 0],
        ],
      ]) {
        const lines = `boundary ${boundary}\n${PRODUCT}\nY[i,j] = conv(X, ${JSON.stringify(mask)})[i,j]`;
        const { found } = await solve(lines, inputs);
        expect(
          distance(found.Y, convolve(multiply(inputs.U, inputs.V), mask, boundary)),
        ).toBeLessThan(1e-13);
      }
    },
  );
});

describe('element-wise work', () => {
  const shapes = { A: [2000, 2000], U: [2000, 8], V: [8, 2000], w: [2000], s: [] };
  const stepsOf = async (lines: string): Promise<string[]> =>
    (await optimizeTensors(`${MASKS}\n${lines}`, { shapes })).steps.flatMap(({ op, output }) =>
      op !== 'allocate' && output.shape.length > 0 ? op : [],
    );

  test('joins the pass of a convolution, before it and after it', async () => {
    expect(
      await stepsOf('B[i,j] = s * abs(A[i,j])\nY[i,j] = max(B[i,j] - conv(B, ring)[i,j], 0)'),
    ).toEqual(['pass']);
    expect(await stepsOf('X[i,j] = abs(U[i,k] * V[k,j])\nY[i,j] = conv(X, ring)[i,j] / 3')).toEqual(
      ['contract', 'pass'],
    );
  });

  test('joins the reduction or the product of the tensors', async () => {
    expect(await stepsOf('y = max(i, j: abs(conv(A, ring)[i,j] * w[j]))')).toEqual(['pass']);
    const scaled = await stepsOf(`${PRODUCT}\nY[i,j] = -2 * conv(X, slope)[i,j]`);
    expect(scaled.filter((op) => op !== 'pass')).toEqual(['contract']);
  });
});

describe('a mixed plan', () => {
  const BLUR = `${PRODUCT}\nY[i,j] = conv(X, slope)[i,j]`;
  const expected = convolve(multiply(U, V), SLOPE, 'clamp');

  test('keeps its set-up from call to call, and renews it with the constants', async () => {
    const [A, B] = [waves([120, 90], 1), waves([90, 120], 2)];
    const lines =
      'constant A, B\nC[i,j] = conv(X, ring)[i,j]\nY[i,j] = A[i,k] * B[k,l] * C[l,j]\nZ[i,j] = conv(Y, ring)[i,j]';
    const X = waves([120, 400], 3);
    const { plan } = await solve(lines, { A, B, X });
    expect(plan.steps.some(({ once }) => once)).toBe(true);
    const program = await plan.compile('js');
    const of = (x: typeof X) =>
      convolve(multiply(multiply(A, B), convolve(x, RING, 'clamp')), RING, 'clamp');
    await program.run({ A, B, X });
    const other = waves([120, 400], 4);
    expect(distance((await program.run({ X: other })).Z, of(other))).toBeLessThan(1e-12);
    A.data.reverse();
    expect(distance((await program.run({ A, X })).Z, of(X))).toBeLessThan(1e-12);
    expect(program.peakMemory! / plan.peakMemory).toBeCloseTo(1, 1);
  });

  test('is the written one when there is no time, and says so', async () => {
    const { plan, found } = await solve(BLUR, { U, V }, { timeLimit: 0 });
    expect([convolved(plan), plan.stopReason, plan.optimal]).toEqual([['X'], 'time-limit', false]);
    expect(distance(found.Y, expected)).toBeLessThan(1e-13);
  });

  test('comes even where a mask could move through hundreds of others', async () => {
    const chain = Array.from(
      { length: 400 },
      (_, n) => `X${n + 1}[i,j] = 2 * conv(X${n}, slope)[i,j]`,
    );
    const text = [MASKS, 'X0[i,j] = U[i,k] * V[k,j]', ...chain].join('\n');
    const { steps } = await optimizeTensors(text, { shapes: shapesOf({ U, V }), timeLimit: 0.5 });
    expect(steps.at(-1)?.output.name).toBe('X400');
  });

  test('can be tuned and inspected', async () => {
    const { plan, found } = await solve(BLUR, { U, V }, { tune: 3, inspect: true });
    expect(plan.tuned?.candidates).toBe(3);
    expect(plan.inspection?.stepClasses?.filter((id) => id >= 0)).toHaveLength(plan.steps.length);
    expect(distance(found.Y, expected)).toBeLessThan(1e-13);
  });

  test.each<[TensorOptions, string]>([
    [
      { grid: [2, 2] },
      'runs on one process, with the target js, wasm, openmp, cilk or cuda, but there are 4',
    ],
    [{ processes: 2 }, 'but there are 2 processes'],
    [{ target: 'mpi' }, 'with the target js, wasm, openmp, cilk or cuda'],
    [{ cost: 'dxter' }, 'cannot have the cost model dxter'],
    [{ memoryLimit: 1e9 }, 'cannot have a memory limit'],
    [{ variable: ['n'] }, 'cannot have variable ranges'],
    [{ packed: ['U'] }, 'cannot have packed inputs'],
  ])('refuses %o', async (options, message) => {
    await expect(solve(BLUR, { U, V }, options)).rejects.toThrow(message);
  });

  test('is refused where only tensors are served', async () => {
    const [text, shapes] = [`${MASKS}\n${BLUR}`, shapesOf({ U, V })];
    await expect(paretoTensors(text, { shapes })).rejects.toThrow(
      /4:15: the convolution of X needs optimizeTensors/,
    );
    await expect(tensorPart(text, { shapes })).rejects.toThrow(InputError);
    await expect((await optimizeTensors(text, { shapes })).emit('mpi')).rejects.toThrow(
      'one process',
    );
    expect((await optimizeTensors(`${text}\noutput X`, { shapes, grid: [2] })).grid).toEqual([2]);
  });
});

test('parts that share nothing are extracted apart, and cost and match what they do alone', async () => {
  const part = (n: number): string =>
    `X${n}[i,j] = U${n}[i,k] * V${n}[k,j]\nY${n}[i,j] = abs(conv(X${n}, ${n % 2 ? 'ring' : 'slope'})[i,j])`;
  const shapes = Object.fromEntries(
    [0, 1, 2].flatMap((n) => [
      [`U${n}`, [900, 4 + n]],
      [`V${n}`, [4 + n, 700]],
    ]),
  );
  async function work(parts: number[], options?: TensorOptions) {
    const { cost, report, graph } = await optimizeTensors([MASKS, ...parts.map(part)].join('\n'), {
      shapes,
      ...options,
    });
    expect(Math.max(1, withoutPause(split(toNetwork(graph))).length)).toBe(parts.length);
    return {
      cost,
      matches: report.rules.reduce((all, it) => all + (it.name.includes('.') ? it.matches : 0), 0),
    };
  }
  const apart = [await work([0]), await work([1]), await work([2])];
  for (const pruning of [true, false]) {
    const { cost, matches } = await work([0, 1, 2], { pruning });
    expect(matches).toBe(sum(3, (n) => apart[n].matches));
    expect(cost / sum(3, (n) => apart[n].cost)).toBeCloseTo(1, 6);
  }
});
