// Random equations with functions and reductions, in every form that the rules offer, and under limits.
import { expect, test } from 'vitest';
import type { DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, paretoTensors, type TensorPlan } from 'eggwright/tensor';
import { hasMpi, hasOpenmp } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { underArbitraryPrices } from './arbitrary.js';
import { randomFunctionProblem } from './random-functions.js';

const seeds = (first: number, count: number) =>
  Array.from({ length: count * Number(process.env.SAMPLES ?? 1) }, (_, offset) => first + offset);

async function check(seed: number, plan: TensorPlan, target: DistributedTarget) {
  const { text, inputs, expected } = randomFunctionProblem(seed);
  const program = await plan.compile(target);
  const found = await program.run(inputs).finally(() => program.dispose());
  const scale = Math.max(1, ...Object.values(expected)[0].data.map(Math.abs));
  expectClose(found, expected, 1e-11 * scale, `seed ${seed}:\n${text}`);
  return program;
}

const arbitrary = (seed: number, grid: number[]) =>
  underArbitraryPrices(randomFunctionProblem(seed).text, { grid }, seed);

test('plans for one process, which have loops within loops and fused functions', async () => {
  const steps = [];
  for (const seed of seeds(0, 12).map((n) => 2 * n + 1)) {
    const plan = await arbitrary(seed, [1]);
    await check(seed, plan, 'js');
    await check(seed, plan, 'wasm');
    if (hasOpenmp && seed % 8 === 3) await check(seed, plan, 'openmp');
    steps.push(...plan.steps);
  }
  expect(steps.some(({ loop }) => loop?.within)).toBe(true);
  expect(steps.some(({ equation }) => /\w\(.*\w\(.*\w\(/.test(equation))).toBe(true);
});

test('plans on a grid', async () => {
  for (const seed of seeds(100, 3)) await check(seed, await arbitrary(seed, [2]), 'js');
  if (hasMpi) await check(1, await arbitrary(1, [2]), 'mpi');
});

test('the plain plans', async () => {
  for (const seed of seeds(200, 24)) {
    const grid = seed % 2 ? [1] : [2, 2];
    await check(
      seed,
      await optimizeTensors(randomFunctionProblem(seed).text, { grid, timeLimit: 0 }),
      'js',
    );
  }
});

test('the plans under the tightest limits count no more than their peaks', async () => {
  for (const seed of seeds(300, 2)) {
    for (const plan of await paretoTensors(randomFunctionProblem(seed).text, {
      extractor: 'greedy',
    }))
      expect((await check(seed, plan, 'js')).peakMemory).toBeLessThanOrEqual(plan.peakMemory);
  }
});
