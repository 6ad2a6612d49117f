import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { defaultProfile } from 'eggwright/emit';
import { paretoTensors } from 'eggwright/tensor';
import { findValues } from '../../domains/tensor/algebra/index.js';
import { charge, type CostModel, type Products, type Transfer } from '../../domains/tensor/cost.js';
import { dxter } from '../../domains/tensor/models/dxter.js';
import { machineModel } from '../../domains/tensor/models/machine.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import type { Kernel } from '../../domains/tensor/values.js';
import { Deadline } from '../../src/extract/deadline.js';

const profile = { ...defaultProfile, cores: 8 };
const [node, rank] = [machineModel(profile, 1), machineModel(profile, 64)];
const COLLECTIVES = ['allGather', 'allToAll', 'reduceScatter', 'allReduce'] as const;
const MILLION = 1e6;

/** The kernel of one equation that reads the most operands, with every extent 1,000. */
async function kernelOf(equation: string): Promise<Kernel> {
  const text = `range all = 1000 : b i j k\n${equation}`;
  const { task } = readOptions(text, { algebra: false }, await requestFor({}));
  const { kernels } = (await findValues(task.equations, task, new Deadline(Infinity))).graph;
  return kernels.reduce((a, b) => (b.operands.length > a.operands.length ? b : a));
}

const costOf = (model: CostModel, kernel: Kernel, extents: Record<string, number> = {}): number =>
  model.kernel(kernel, false)(kernel.indexNames.map((name) => extents[name] ?? 1000));

const moved = (model: CostModel, op: Transfer, processes: number, source: number, size: number) =>
  charge(model.transfer(op, processes), source, model.moved?.(size) ?? size);

const product = (m: number, n: number, k: number, calls = 1): Products => ({
  ...{ m, n, k, calls, transposeA: false, transposeB: false, accumulate: false },
  sizes: [m * k * calls, k * n * calls, m * n * calls],
});

const MATRIX_PRODUCT = await kernelOf('C[i,j] = A[i,k] * B[k,j]');

// Each test also shows the flaw in DxTer's model, so that it cannot pass by measuring nothing.
describe("DxTer's flaws are absent:", () => {
  test.each(COLLECTIVES)('%s pays for the padding of its source and of its target', (op) => {
    expect(moved(dxter, op, 8, 1100, 1000)).toBe(moved(dxter, op, 8, 1000, 1000));
    expect(moved(rank, op, 8, 1100, 1000)).toBeGreaterThan(moved(rank, op, 8, 1000, 1000));
    expect(moved(rank, op, 8, 1000, 1100)).toBeGreaterThan(moved(rank, op, 8, 1000, 1000));
  });

  test('a wide all-to-all waits as long as a gather, and less than a chain of permutations', () => {
    const wait = (model: CostModel, op: Transfer, p: number) => model.transfer(op, p).fixed;
    expect(wait(dxter, 'allToAll', 4096)).toBeGreaterThan(12 * wait(dxter, 'permutation', 2));
    expect(wait(rank, 'allToAll', 4096)).toBeLessThan(12 * wait(rank, 'permutation', 2));
    expect(wait(rank, 'allToAll', 4096)).toBe(wait(rank, 'allGather', 4096));
    expect(wait(rank, 'reduceScatter', 4096)).toBe(wait(rank, 'allGather', 4096));
    expect(wait(rank, 'allToAll', 2)).toBe(wait(rank, 'permutation', 2));
  });

  test('a copy has one price, as a kernel or as a move, and an allocation is nearly free', async () => {
    const kernel = await kernelOf('C[i,j] = A[i,j]');
    const copy = (model: CostModel) => costOf(model, kernel);
    expect(moved(dxter, 'transpose', 1, MILLION, MILLION) / copy(dxter)).toBe(0.25);
    for (const model of [node, rank]) {
      expect(
        Math.abs(moved(model, 'transpose', 1, MILLION, MILLION) / copy(model) - 1),
      ).toBeLessThan(0.1);
      expect(model.allocation).toBeGreaterThan(0);
      expect(MILLION * model.allocation).toBeLessThan(copy(model) / 100);
    }
  });

  test('reading across the stored order costs more, the shorter the runs', () => {
    const surcharge = (extents: number[], read: number[]) =>
      rank.reordering!(extents, [0, 1, 2], read);
    expect(dxter.reordering).toBeUndefined();
    expect(surcharge([100, 100, 100], [0, 1, 2])).toBe(0);
    expect(surcharge([100, 1, 100], [1, 0, 2])).toBe(0);
    expect(surcharge([100, 100, 100], [0, 2, 1])).toBeGreaterThan(0);
    expect(surcharge([10, 1000, 100], [0, 2, 1])).toBeGreaterThan(
      surcharge([100, 100, 100], [0, 2, 1]),
    );
    expect(surcharge([100, 100, 100], [1, 0, 2])).toBeGreaterThan(
      surcharge([100, 100, 100], [0, 2, 1]),
    );
  });

  test('element-wise steps pay for their operations and operands, whatever the routine', async () => {
    const [plain, turned] = [
      await kernelOf('C[i,j] = 2*A[i,j] + 3*B[i,j]'),
      await kernelOf('C[i,j] = 2*A[i,j] + 3*B[j,i]'),
    ];
    expect(costOf(dxter, turned)).toBeLessThan(costOf(dxter, plain));
    expect(costOf(rank, turned)).toBe(costOf(rank, plain));
    expect(costOf(rank, await kernelOf('C[i,j] = A[i,j] + B[i,j]'))).toBeLessThan(
      costOf(rank, plain),
    );
    expect(costOf(rank, await kernelOf('C[i,j] = 2*A[i,j] + 3*B[i]'))).toBeLessThan(
      costOf(rank, plain),
    );
  });

  test('a reduction pays for updating its target', () => {
    const update = rank.transfer('reduceScatter', 8).perElement;
    expect(update).toBeGreaterThanOrEqual(rank.transfer('transpose', 1).perElement);
  });

  test('only a large product runs at peak', () => {
    const perOperation = (model: CostModel, i: number, j: number, k: number) =>
      costOf(model, MATRIX_PRODUCT, { i, j, k }) / (2 * i * j * k);
    expect(perOperation(dxter, 4000, 1, 4000)).toBe(perOperation(dxter, 4000, 4000, 4000));
    expect(perOperation(rank, 4000, 4000, 4000) / profile.flop).toBeCloseTo(1, 1);
    expect(perOperation(rank, 4000, 1, 4000)).toBeGreaterThan(profile.memory / 2);
    expect(perOperation(rank, 4000, 4000, 2)).toBeGreaterThan(profile.memory / 2);
    expect(rank.products!(product(4, 4, 4, MILLION))).toBeGreaterThan(MILLION * profile.call);
  });
});

test('a contraction costs what its products do, and no looped form of it costs less', async () => {
  const side = fc.oneof(fc.integer({ min: 2, max: 20 }), fc.integer({ min: 2, max: 3000 }));
  const kernel = await kernelOf('C[b,i,j] = A[b,i,k] * B[b,k,j]');
  fc.assert(
    fc.property(fc.constantFrom(node, rank), side, side, side, side, (model, b, i, j, k) => {
      const cost = (extents: Record<string, number>) => costOf(model, kernel, extents);
      const share = cost({ b, i, j, k }) / model.products!(product(i, j, k, b));
      if (model === rank || Math.min(i, j, k) > 100) expect(share).toBeCloseTo(1, 9);
      expect(share).toBeLessThanOrEqual(1 + 1e-9);
      const { sizes } = product(i * b, j, k);
      const looped = model.products!({ ...product(i, j, k, b), sizes });
      expect(looped).toBeGreaterThanOrEqual(cost({ b: 1, i: i * b, j, k }) * (1 - 1e-9));
    }),
    { numRuns: 5000, examples: [[node, 2, 9, 6, 6]] },
  );
});

test('one process has all the cores, but only for steps that repay them', () => {
  expect(costOf(rank, MATRIX_PRODUCT) / costOf(node, MATRIX_PRODUCT)).toBeGreaterThan(7);
  expect(costOf(rank, MATRIX_PRODUCT) / costOf(node, MATRIX_PRODUCT)).toBeLessThanOrEqual(8);
  const tiny = { i: 2, j: 2, k: 2 };
  expect(costOf(node, MATRIX_PRODUCT, tiny)).toBe(
    costOf(machineModel({ ...profile, cores: 1 }, 1), MATRIX_PRODUCT, tiny),
  );
});

test('equal arguments in a row give one model, and a changed profile another', () => {
  const changing = { ...profile };
  const first = machineModel(changing, 4);
  expect(machineModel({ ...profile }, 4)).toBe(first);
  const before = first.transfer('allGather', 4);
  changing.send *= 2;
  expect(machineModel(changing, 4).transfer('allGather', 4)).not.toEqual(before);
  expect(first.transfer('allGather', 4)).toEqual(before);
});

test('a slice costs more the shorter its runs of adjacent elements are', async () => {
  const text = `range v = 96 : a e f
range o = 12 : i m
z[a,i] = (2 * r[a,m,e,f] - r[a,m,f,e]) * t[e,f,i,m]`;
  const front = await paretoTensors(text, { algebra: false });
  const costs = front
    .at(-1)!
    .steps.flatMap(({ op, equation, cost }) =>
      op === 'slice' && equation.includes('of r') ? [{ equation, cost }] : [],
    );
  const along = (mode: number) => costs.find(({ equation }) => equation.endsWith(`mode ${mode}`))!;
  expect(along(3).cost).toBeGreaterThan(1.5 * along(2).cost);
});
