// The cost model and the search, against the original DxTer's recorded plans.
import { describe, expect, test } from 'vitest';
import { optimizeTensors, type TensorStep } from 'eggwright/tensor';
import { findValues } from '../../domains/tensor/algebra/index.js';
import { charge, type Transfer } from '../../domains/tensor/cost.js';
import { dxter } from '../../domains/tensor/models/dxter.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import type { Kernel } from '../../domains/tensor/values.js';
import { largestBlock } from '../../emit/distributed/layout.js';
import { Deadline } from '../../src/extract/deadline.js';
import { baseline, example, termText } from './ccsd.js';

const grid = [8, 8, 8, 8];
const options = { grid, cost: 'dxter', algebra: false } as const;
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

test("DxTer's own plan for U costs 42,209,700.55", async () => {
  const [o, v] = [50, 500];
  const size = (shape: number[], ...tuples: number[][]) =>
    largestBlock(grid, { shape, distribution: tuples });
  const move = (op: Transfer, processes: number, n: number) =>
    charge(dxter.transfer(op, processes), 0, n);
  const { task } = readOptions(termText('U'), options, await requestFor({}));
  const { kernels } = (await findValues(task.equations, task, new Deadline(Infinity))).graph;
  const copy = kernels.find(({ operands }) => operands[0]?.value.name === 'u')!;
  const contraction = kernels.find(({ kind }) => kind === 'contract')!;
  const addition = kernels.find(({ landsProduct }) => landsProduct)!;
  const perPoint = (kernel: Kernel, inPlace: boolean) =>
    dxter.kernel(kernel, inPlace)(kernel.extents.map(() => 1));
  const U = size([o, o, o, v], [0], [1], [2], [3]);
  const partial = size([o, o, o, v, 8], [2], [3], [], [1], [0]);
  const landed = size([o, o, o, v], [2, 0], [3], [], [1]);
  const plan = [
    perPoint(copy, false) * U,
    move('allGather', 512, size([v, o], [0], [])),
    move('transpose', 1, size([v, v, o, o], [0], [1], [2], [3])),
    dxter.allocation * partial,
    perPoint(contraction, false) * size([o, o, o, v, v], [2], [3], [], [1], [0]),
    dxter.allocation * landed,
    move('reduceScatter', 8, landed),
    move('permutation', 2, size([o, o, o, v], [0, 2], [1], [], [3])),
    move('allToAll', 8, U),
    perPoint(addition, true) * U,
  ];
  expect(sum(plan)).toBeCloseTo(42_209_700.55, 2);
});

test("every collective in DxTer's ten plans has its recorded cost", () => {
  const ops: Record<string, Transfer> = {
    AllGather: 'allGather',
    AllToAll: 'allToAll',
    Permutation: 'permutation',
    ReduceScatter: 'reduceScatter',
    LocalRedistribution: 'localRedistribute',
    Transpose: 'transpose',
  };
  const steps = Object.keys(baseline).flatMap((name) =>
    baseline[name].plan.filter(({ step }) => step in ops),
  );
  expect(steps.length).toBeGreaterThan(150);
  for (const { step, n, cost, detail = '' } of steps) {
    const processes = Number(/p=(\d+)/.exec(detail)?.[1] ?? 1);
    expect(charge(dxter.transfer(ops[step], processes), 0, n), `${step} ${detail}`).toBeCloseTo(
      cost,
      3,
    );
  }
});

/** The model's formulas once more, from nothing but a step as `--json` shows it. */
function reprice({ op, inputs, output }: TensorStep): number | undefined {
  const local = ({ shape, distribution }: TensorStep['output']) =>
    shape.reduce(
      (size, extent, mode) => size * Math.ceil(extent / 8 ** distribution[mode].length),
      1,
    );
  const n = local(output);
  if (op === 'allocate') return n;
  if (op === 'elementwise') return undefined;
  if (op === 'contract') return 2 * n * Math.sqrt((local(inputs[0]) * local(inputs[1])) / n);
  const left = inputs[0].distribution.flatMap((tuple, mode) =>
    tuple.filter((k) => !output.distribution[mode]?.includes(k)),
  );
  const [p, lg] = [8 ** left.length, 3 * left.length];
  return {
    allGather: 120_000 * lg + (100 * n * (p - 1)) / p + 0.25 * (n + n / p),
    permutation: 120_000 + 100 * n + 0.5 * n,
    allToAll: (p - 1) * (120_000 + (100 * n) / p) + 0.5 * n,
    localRedistribute: 0.25 * n,
    transpose: 0.25 * n,
    reduceScatter: 120_000 * lg + 101 * n * (p - 1) + 0.25 * n * (p + 1),
    allReduce: 120_000 * lg + (201 * n * (p - 1)) / p,
  }[op];
}

describe('the ten terms', () => {
  let planned;
  const separately = () =>
    (planned ??= (async () => {
      const plans = [];
      for (const name of Object.keys(baseline))
        plans.push({ name, ...(await optimizeTensors(termText(name), options)) });
      return plans;
    })());

  test("are the cheapest of their e-graphs, none above DxTer's cost, and 21% below it on the whole", async () => {
    const plans = await separately();
    for (const { name, cost, lowerBound, optimal, stopReason } of plans) {
      expect({ name, optimal, stopReason }).toEqual({
        name,
        optimal: false,
        stopReason: 'saturated',
      });
      expect(lowerBound / cost, name).toBeCloseTo(1, 8);
      expect(cost, name).toBeLessThanOrEqual(baseline[name].cost);
    }
    const logarithms = plans.map(({ name, cost }) => Math.log(cost / baseline[name].cost));
    expect(Math.exp(sum(logarithms) / 10)).toBeLessThanOrEqual(0.79);
  });

  test("cost 39% less than DxTer's when multiplied out, within its memory cap", async () => {
    const logarithms = [];
    for (const { name, cost: asWritten } of await separately()) {
      const plan = await optimizeTensors(termText(name), {
        ...options,
        algebra: true,
        expand: true,
        memoryLimit: 98e6,
      });
      expect(plan.cost, name).toBeLessThanOrEqual(asWritten * (1 + 1e-9));
      expect(plan.peakMemory, name).toBeLessThanOrEqual(98e6);
      for (const step of plan.steps.filter(({ op }) => op !== 'elementwise'))
        expect(step.cost / reprice(step)!, step.equation).toBeCloseTo(1, 12);
      logarithms.push(Math.log(plan.cost / baseline[name].cost));
    }
    expect(Math.exp(sum(logarithms) / 10)).toBeLessThanOrEqual(0.61);
  });

  test('have steps that are priced by the formulas and add up', async () => {
    for (const { name, cost, steps } of await separately()) {
      expect(sum(steps.map((step) => step.cost)) / cost, name).toBeCloseTo(1, 12);
      for (const step of steps.filter(({ op }) => op !== 'elementwise')) {
        expect(step.cost / reprice(step)!, step.equation).toBeCloseTo(1, 12);
      }
    }
  });

  test('cost less as one problem than apart, and than by tree cost', async () => {
    const together = await optimizeTensors(example('ten-terms'), options);
    const byTreeCost = await optimizeTensors(example('ten-terms'), {
      ...options,
      extractor: 'tree',
    });
    expect(byTreeCost.graph.costs).toEqual(together.graph.costs);
    expect(together.cost).toBeLessThan(byTreeCost.cost);
    expect(together.cost).toBeLessThan(sum((await separately()).map(({ cost }) => cost)));
  });
});

test.each(Object.keys(baseline))('on 2x2, pruning candidates loses nothing on %s', async (name) => {
  const pruned = await optimizeTensors(termText(name), { ...options, grid: [2, 2] });
  const all = await optimizeTensors(termText(name), {
    ...options,
    grid: [2, 2],
    candidates: Infinity,
  });
  expect(all.leftOut.length).toBeLessThan(pruned.leftOut.length + Number(name === 'Z'));
  expect(pruned.cost / all.cost).toBeLessThan(1 + 1e-12);
  // With every candidate, Z is too large to prove. The pruned plan is then held against the bound.
  if (name === 'Z') expect(pruned.cost / all.lowerBound).toBeLessThan(1.001);
  else expect(all.lowerBound).toBe(all.cost);
});
