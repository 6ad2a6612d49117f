// Tensor plans on the cuda target: on the emulation, and on a GPU if there is one.
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { peakElements } from '../../emit/distributed/demands.js';
import { compileDistributed, emitDistributed } from '../forms.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { hasGpu, hasOpenmp } from '../toolchains.js';
import { withAwkwardNames } from './examples.js';
import { contractions, inCOrder, randomChain } from './loops-programs.js';
import { expectPlainLoops } from './plain-loops.js';
import { assemble, randomInputs, randomProgram } from './random-programs.js';

const products = contractions([
  ['ik,kj->ij', { i: 90, j: 70, k: 100 }],
  ['bik,bkj->bij', { b: 5, i: 9, j: 10, k: 11 }],
  ['ki,jk->ij', { i: 6, j: 7, k: 13_000 }],
  ['ij,j->i', { i: 130, j: 400 }],
]);

it.each(['cilk', 'cuda'] as const)('the %s target needs a grid of one process', (target) =>
  expect(emitDistributed(randomProgram([2], 1, 1), target)).rejects.toThrow(
    `the ${target} target runs one process`,
  ),
);

it('a tensor plan for cuda has its products on cuBLAS', async () => {
  const files = await emitDistributed(products, 'cuda', { name: 'products' });
  expect(files[0].name).toBe('products.cu');
  expect(files[0].text).toContain('ew::gemm<double>(');
  expect(files.map(({ text }) => text).join()).toMatch(/cublasDgemm/);
});

for (const [place, setting, isHere] of [
  ['the emulation (needs C++)', 'emulate', hasOpenmp],
  ['a GPU (needs one, and nvcc)', '', hasGpu],
] as const) {
  describe.skipIf(!isHere)(`a tensor plan on ${place}`, () => {
    beforeEach(() => void vi.stubEnv('EGGWRIGHT_CUDA', setting));
    afterEach(() => void vi.unstubAllEnvs());

    const chain = randomChain(1, 12, [7]);
    it.each<[string, DistributedProgram]>([
      ['every kind of step, under any names', withAwkwardNames(randomProgram([1], 1, 1))],
      ['products, batches and long sums', { ...products, constants: products.inputs.slice(1, 4) }],
      ['chains under a tight limit', { ...chain, memoryLimit: peakElements(chain) }],
    ])('agrees with plain loops on %s', async (_, program) => {
      const compiled = await compileDistributed(program, 'cuda');
      const [first, second] = [randomInputs(program), randomInputs(program, 2)];
      for (const { name } of program.constants ?? []) second[name] = first[name];
      for (const inputs of [first, second])
        expectPlainLoops(program, inputs, await compiled.run(inputs));
      expect(compiled.peakMemory).toBeLessThanOrEqual(
        program.memoryLimit ?? 1.1 * peakElements(program),
      );
    });

    it('keeps constants and the results of the set-up on the device, in f32', async () => {
      const [c, d, resident, x, y] = ['c', 'd', 'r', 'x', 'y'].map((name) => inCOrder(name, [1]));
      const steps = assemble(
        [1],
        [c, d],
        [x, y],
        [
          { op: 'transpose', source: c, target: resident, once: true },
          { op: 'transpose', source: resident, target: x },
          { op: 'transpose', source: d, target: y },
        ],
      );
      const program = { ...steps, constants: [c, d] };
      const compiled = await compileDistributed(program, 'cuda', { type: 'f32' });
      const [one, two, three] = [1, 2, 3].map((n) => ({ shape: [1], data: Float32Array.of(n) }));
      const results = async (inputs: Parameters<typeof compiled.run>[0]) =>
        Object.values(await compiled.run(inputs)).map(({ data }) => data[0]);
      expect(await results({ c: one, d: two })).toEqual([1, 2]);
      // A call that sent them again would see this.
      one.data[0] = two.data[0] = NaN;
      expect(await results({})).toEqual([1, 2]);
      expect(await results({ c: three, d: three })).toEqual([3, 3]);
    });
  });
}
