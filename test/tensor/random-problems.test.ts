// Seeded specifications, grids and data, against plain loops. SAMPLES multiplies their number.
import { describe, expect, test } from 'vitest';
import type { DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, paretoTensors, type TensorPlan } from 'eggwright/tensor';
import { hasMpi, hasOpenmp, hasRote } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { underArbitraryPrices } from './arbitrary.js';
import { randomProblem } from './random.js';

type Planner = (text: string, grid: number[], seed: number) => Promise<TensorPlan>;

const seeds = (first: number, count: number) =>
  Array.from({ length: count * Number(process.env.SAMPLES ?? 1) }, (_, offset) => first + offset);

const cheapest: Planner = (text, grid, seed) =>
  optimizeTensors(text, {
    grid,
    cost: (['machine', 'dxter', 'machine', 'multiplications', 'machine'] as const)[seed % 5],
    algebra: seed % 7 > 0,
    expand: seed % 7 > 3,
  });

const arbitrary: Planner = (text, grid, seed) =>
  underArbitraryPrices(text, { grid, expand: seed % 2 > 0 }, seed);

/** Under the least limit that the search can meet. */
const tight: Planner = async (text, grid) => {
  const memoryLimit = (await paretoTensors(text, { grid })).at(-1)!.peakMemory;
  const plan = await optimizeTensors(text, { grid, memoryLimit });
  expect(plan.peakMemory).toBeLessThanOrEqual(memoryLimit);
  return plan;
};

async function agrees(seed: number, planner: Planner, target: DistributedTarget) {
  const { text, inputs, expected, ...problem } = randomProblem(seed);
  const grid = target === 'openmp' || target === 'wasm' ? [1] : problem.grid;
  const context = `seed ${seed} on ${grid.join('x')}:\n${text}`;
  const explain = (error: Error) => Promise.reject(new Error(context, { cause: error }));
  const plan = await planner(text, grid, seed).catch(explain);
  expect(plan.lowerBound, context).toBeLessThanOrEqual(plan.cost);
  const program = await plan.compile(target).catch(explain);
  try {
    // The second call finds the constants resident.
    for (let call = 0; call < 2; call++)
      expectClose(await program.run(inputs), expected, 1e-9, context);
    if (planner === tight && target !== 'rote') {
      expect(program.peakMemory, context).toBeLessThanOrEqual(plan.peakMemory);
      // Loop nests use some blocks where they lie.
      if (grid.some((side) => side > 1))
        expect(program.peakMemory, context).toBeGreaterThanOrEqual(0.9 * plan.peakMemory);
    }
  } finally {
    await program.dispose();
  }
  return plan;
}

describe('js', () => {
  test('the cheapest plans', async () => {
    for (const seed of seeds(0, 20)) await agrees(seed, cheapest, 'js');
  });

  test('plans under arbitrary prices, which use every step', async () => {
    const used = new Set<string>();
    for (const seed of seeds(100_000, 200)) {
      for (const { op, once } of (await agrees(seed, arbitrary, 'js')).steps)
        used.add(once ? 'once' : op);
    }
    expect([...used].sort().join(' ')).toBe(
      'allGather allReduce allToAll allocate contract elementwise insert localRedistribute once ' +
        'permutation reduceScatter slice transpose',
    );
  });

  test('the plain plans', async () => {
    const plain: Planner = (text, grid, seed) =>
      optimizeTensors(text, { grid, timeLimit: 0, algebra: seed % 3 > 0 });
    for (const seed of seeds(600_000, 150))
      expect((await agrees(seed, plain, 'js')).leftOut).toContain('all but the plain plan');
  });

  test('plans under tight memory limits', async () => {
    for (const seed of seeds(400_000, 4)) await agrees(seed, tight, 'js');
  });
});

const inTurn = (seed: number) => [cheapest, arbitrary, tight][seed % 3];

describe.each([
  ['wasm', true, seeds(600_000, 18)],
  ['openmp', hasOpenmp, seeds(500_000, 9)],
  ['mpi', hasMpi, seeds(200_000, 3)],
  ['rote', hasRote, seeds(300_000, 6)],
] as const)('%s', (target, isInstalled, all) => {
  test.skipIf(!isInstalled).each(all)(
    'seed %i',
    async (seed) => void (await agrees(seed, inTurn(seed), target)),
  );
});
