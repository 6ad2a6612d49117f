// Seeded specifications, grids and data, against plain loops. SAMPLES multiplies their number.
import { describe, expect, test } from 'vitest';
import type { DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, parseTensors, type TensorPlan } from 'eggwright/tensor';
import { Problem } from '../../domains/tensor/candidates/problem.js';
import type { CostModel } from '../../domains/tensor/cost.js';
import { decompose } from '../../domains/tensor/decompose.js';
import { search } from '../../domains/tensor/optimize.js';
import { checkSpecification } from '../../domains/tensor/syntax/index.js';
import { withDefaults } from '../../src/options.js';
import { hasMpi, hasRote } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { randomProblem } from './random.js';

type Planner = (text: string, grid: number[], seed: number) => Promise<TensorPlan>;

const seeds = (first: number, count: number) =>
  Array.from({ length: count * Number(process.env.SAMPLES ?? 1) }, (_, offset) => first + offset);

const cheapest: Planner = (text, grid) => optimizeTensors(text, { grid });

/** Latency rules the cheapest plans for tiny arrays. Arbitrary prices bring out all the others. */
const arbitrary: Planner = (text, grid, seed) => {
  const price = (what: string) => {
    const hash = [...what].reduce(
      (sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 2654435761),
      seed,
    );
    return 10 ** (3 * ((hash >>> 8) / 2 ** 24));
  };
  const model: CostModel = {
    transfer: (op, processes) => ({ fixed: price(op + processes), perElement: price(op) / 10 }),
    kernel: ({ id }, inPlace) => price(`kernel ${id} ${inPlace}`),
    allocation: price('allocation') / 10,
  };
  const problem = new Problem(decompose(checkSpecification(parseTensors(text))), grid, model);
  return search(
    problem,
    2,
    withDefaults({ extractor: seed % 2 ? 'tree' : 'greedy', timeLimit: 60 }),
  );
};

async function agrees(seed: number, planner: Planner, target: DistributedTarget) {
  const { text, grid, inputs, expected } = randomProblem(seed);
  const context = `seed ${seed} on ${grid.join('x')}:\n${text}`;
  const plan = await planner(text, grid, seed);
  const total = plan.steps.reduce((sum, step) => sum + step.cost, 0);
  expect(total / plan.cost, context).toBeCloseTo(1, 12);
  const program = await plan.compile(target);
  try {
    expectClose(await program.run(inputs), expected, 1e-9, context);
  } finally {
    await program.dispose();
  }
  return plan;
}

describe('js', () => {
  test('the cheapest plans', async () => {
    for (const seed of seeds(0, 150)) await agrees(seed, cheapest, 'js');
  });

  test('plans under arbitrary prices, which use every step', async () => {
    const used = new Set<string>();
    for (const seed of seeds(100_000, 250)) {
      for (const { op } of (await agrees(seed, arbitrary, 'js')).steps) used.add(op);
    }
    expect([...used].sort().join(' ')).toBe(
      'allGather allReduce allToAll allocate contract elementwise localRedistribute permutation reduceScatter transpose',
    );
  });
});

const alternately = (seed: number) => (seed % 2 ? cheapest : arbitrary);

describe.skipIf(!hasMpi)('mpi', () => {
  test.each(seeds(200_000, 8))(
    'seed %i',
    async (seed) => void (await agrees(seed, alternately(seed), 'mpi')),
  );
});

describe.skipIf(!hasRote)('rote', () => {
  test.each(seeds(300_000, 10))(
    'seed %i',
    async (seed) => void (await agrees(seed, alternately(seed), 'rote')),
  );
});
