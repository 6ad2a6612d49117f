// Loops over blocks that span statements, against direct loops in JavaScript.
import { readFileSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import type { DenseArray, DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, type TensorOptions, type TensorPlan } from 'eggwright/tensor';
import { Random } from '../random.js';
import { hasCilk, hasGpu, hasMpi, hasOpenmp } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { elementOf, tuplesOf } from './random-symmetric.js';

type Arrays = Record<string, DenseArray>;

const example = (name: string) =>
  readFileSync(new URL(`../../examples/${name}.tensor`, import.meta.url), 'utf8');
const random = new Random(1);
const arrayOf = (shape: number[], element: (...at: number[]) => number): DenseArray => ({
  shape,
  data: Float64Array.from(tuplesOf(shape), (at) => element(...at)),
});
const noise = (...shape: number[]) => arrayOf(shape, () => 2 * random.next() - 1);
const reader =
  (array: DenseArray) =>
  (...at: number[]) =>
    elementOf(array, at);
const total = (shape: number[], term: (...at: number[]) => number) =>
  tuplesOf(shape).reduce((sum, at) => sum + term(...at), 0);
const sizeOf = (arrays: Arrays) =>
  Object.values(arrays).reduce((sum, { data }) => sum + data.length, 0);
const shapesOf = (arrays: Arrays) =>
  Object.fromEntries(Object.entries(arrays).map(([name, { shape }]) => [name, shape]));
const operationsOf = ({ steps }: TensorPlan) =>
  steps.reduce((sum, step) => sum + step.operations, 0);
const loopsOf = ({ program }: TensorPlan) => program.steps.flatMap(({ loop }) => loop ?? []);
const rescales = ({ steps }: TensorPlan) =>
  steps.some(({ equation }) => equation.includes('finite('));

const TARGETS: [DistributedTarget, boolean][] = [
  ['js', true],
  ['wasm', true],
  ['openmp', hasOpenmp],
  ['cilk', hasCilk],
  ['cuda', hasOpenmp],
  ['mpi', hasMpi],
];

afterEach(() => void vi.unstubAllEnvs());

async function run(plan: TensorPlan, target: DistributedTarget, inputs: Arrays, limit = Infinity) {
  if (!hasGpu) vi.stubEnv('EGGWRIGHT_CUDA', 'emulate');
  const program = await plan.compile(target);
  const outputs = await program.run(inputs).finally(() => program.dispose());
  expect(program.peakMemory).toBeLessThanOrEqual(limit);
  return outputs;
}

/** Plans once, and checks the plan on each of the targets. */
function checkOn(
  targets: typeof TARGETS,
  text: string,
  inputs: Arrays,
  expected: () => Arrays,
  options: TensorOptions,
  suits: (plan: TensorPlan) => boolean,
) {
  let planned: Promise<[TensorPlan, Arrays]> | undefined;
  test.for(targets)('on %s', async ([target, isInstalled], { skip }) => {
    skip(!isInstalled);
    planned ??= optimizeTensors(text, { shapes: shapesOf(inputs), ...options }).then((it) => [
      it,
      expected(),
    ]);
    const [plan, wanted] = await planned;
    expect(suits(plan), plan.steps.map(({ equation }) => equation).join('\n')).toBe(true);
    expectClose(await run(plan, target, inputs, options.memoryLimit), wanted, 1e-10);
  });
}

function attention({ Q, K, V, mask }: Arrays): Arrays {
  const [[queries, width], [keys]] = [Q.shape, K.shape];
  const data = new Float64Array(queries * width);
  for (let i = 0; i < queries; i++) {
    const scores = Array.from({ length: keys }, (_, j) => {
      let score = 0;
      for (let d = 0; d < width; d++) score += Q.data[i * width + d] * K.data[j * width + d];
      return score / 8 + (mask?.data[j] ?? 0);
    });
    const most = Math.max(...scores);
    const weights = scores.map((score) => Math.exp(score - most));
    const sum = weights.reduce((a, b) => a + b);
    for (let e = 0; e < width; e++)
      data[i * width + e] =
        weights.reduce((all, it, j) => all + it * V.data[j * width + e], 0) / sum;
  }
  return { O: { shape: Q.shape, data } };
}

describe('attention with no limit shares its rows out, of which the last block is short', () => {
  const inputs = { Q: noise(1031, 8), K: noise(700, 8), V: noise(700, 8) };
  const isShared = (plan: TensorPlan) =>
    loopsOf(plan).some(({ lanes }) => lanes) && plan.peakMemory < 1031 * 700;
  checkOn(
    TARGETS.slice(0, 4),
    example('fusion/attention'),
    inputs,
    () => attention(inputs),
    {},
    isShared,
  );
});

describe('a softmax over long rows rescales its blocks, also those of -∞ and of huge scores', () => {
  const text = example('fusion/attention').replace('/ sqrt(64)', '/ 8 + mask[j]');
  const mask = arrayOf([1024], (j) => (j < 600 ? -Infinity : j < 900 ? 995 : 1000));
  const inputs = { Q: noise(2, 16), K: noise(1024, 16), V: noise(1024, 16), mask };
  checkOn(
    TARGETS,
    text,
    inputs,
    () => attention(inputs),
    { memoryLimit: sizeOf(inputs) + 1000 },
    rescales,
  );
});

test('attention over 16,384 tokens never holds the square matrix', async () => {
  const plan = await optimizeTensors(example('fusion/attention'), {
    ranges: { queries: 16384, keys: 16384 },
  });
  expect(plan.peakMemory).toBeLessThan(2 * 4 * 16384 * 64);
  expect(operationsOf(plan)).toBeLessThan(1.05 * 4 * 16384 ** 2 * 64);
});

describe('(T)', () => {
  const [o, v] = [4, 8];
  const antisymmetric = (shape: number[], ...pairs: number[]) =>
    pairs.reduce(
      (array, m) =>
        arrayOf(
          shape,
          (...at) => elementOf(array, at) - elementOf(array, at.toSpliced(m, 2, at[m + 1], at[m])),
        ),
      noise(...shape),
    );
  const inputs = {
    t1: noise(o, v),
    t2: antisymmetric([o, o, v, v], 0, 2),
    oovv: antisymmetric([o, o, v, v], 0, 2),
    ooov: antisymmetric([o, o, o, v], 0),
    ovvv: antisymmetric([o, v, v, v], 2),
    eo: arrayOf([o], (i) => -9 - i),
    ev: arrayOf([v], (a) => 9 + a),
  };
  function energy(): Arrays {
    const [t1, t2, oovv, ooov, ovvv, eo, ev] = Object.values(inputs).map(reader);
    const images = (x: number, y: number, z: number) => [
      [1, x, y, z],
      [-1, y, x, z],
      [-1, z, y, x],
    ];
    const ET = total([o, o, o, v, v, v], (I, J, K, A, B, C) => {
      let [W, V] = [0, 0];
      for (const [sign, i, j, k] of images(I, J, K))
        for (const [other, a, b, c] of images(A, B, C)) {
          for (let e = 0; e < v; e++) W -= sign * other * t2(j, k, a, e) * ovvv(i, e, b, c);
          for (let m = 0; m < o; m++) W -= sign * other * t2(i, m, b, c) * ooov(j, k, m, a);
          V += sign * other * t1(i, a) * oovv(j, k, b, c);
        }
      return (W * (W + V)) / (eo(I) + eo(J) + eo(K) - ev(A) - ev(B) - ev(C)) / 36;
    });
    return { ET: { shape: [], data: Float64Array.of(ET) } };
  }
  const isOrdered = (plan: TensorPlan) =>
    loopsOf(plan).some(({ order, parent }) => order && parent?.order);
  const text = example('chemistry/triples');
  describe('visits only ordered triples', () =>
    checkOn(TARGETS, text, inputs, energy, { memoryLimit: 2 * sizeOf(inputs) }, isOrdered));
  describe('runs on a grid', () =>
    checkOn(
      [TARGETS[0], TARGETS[5]],
      text,
      inputs,
      energy,
      { grid: [2], memoryLimit: 3 * sizeOf(inputs) },
      (plan) => loopsOf(plan).length > 0,
    ));

  test('at 20 x 160 fits twice its inputs, with less arithmetic than the dense contractions once', async () => {
    const plan = await optimizeTensors(text, { memoryLimit: 2 * 103_683_380 });
    expect(operationsOf(plan)).toBeLessThan(0.5 * 2 * 20 ** 3 * 160 ** 3 * (160 + 20));
  });
});

describe('density-fitted MP2 visits each pair of blocks once', () => {
  const [o, v, auxiliary] = [6, 7, 12];
  const inputs = {
    B: noise(auxiliary, o, v),
    eo: arrayOf([o], (i) => -9 - i),
    ev: arrayOf([v], (a) => 9 + a),
  };
  function energy(): Arrays {
    const [B, eo, ev] = Object.values(inputs).map(reader);
    const g = (i: number, a: number, j: number, b: number) =>
      total([auxiliary], (Q) => B(Q, i, a) * B(Q, j, b));
    const E = total(
      [o, v, o, v],
      (i, a, j, b) =>
        (g(i, a, j, b) * (2 * g(i, a, j, b) - g(i, b, j, a))) / (eo(i) + eo(j) - ev(a) - ev(b)),
    );
    return { E: { shape: [], data: Float64Array.of(E) } };
  }
  const isOrdered = (plan: TensorPlan) => loopsOf(plan).some(({ order }) => order === '<=');
  checkOn(
    TARGETS.slice(0, 3),
    example('chemistry/df-mp2'),
    inputs,
    energy,
    { memoryLimit: 2 * sizeOf(inputs) },
    isOrdered,
  );
});

test.skipIf(!hasOpenmp)('an abort stops every thread of a shared loop', async () => {
  const ranges = { queries: 2 ** 20, keys: 2 ** 20, width: 8 };
  const program = await (
    await optimizeTensors(example('fusion/attention'), { ranges })
  ).compile('openmp');
  const [Q, K, V] = Array(3).fill({ shape: [2 ** 20, 8], data: new Float64Array(2 ** 23) });
  // A thread that went on would need an hour, and the disposal waits for it.
  await expect(program.run({ Q, K, V }, { signal: AbortSignal.timeout(200) })).rejects.toThrow();
  await program.dispose();
});
