import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { compiledProgram } from '../../driver/forms/program.js';
import { peakElements } from '../../emit/distributed/demands.js';
import {
  type CompiledProgram,
  compileDistributed,
  type DistributedTarget,
  emitDistributed,
  validateProgram,
} from '../forms.js';
import { simulator } from '../../emit/distributed/js/simulate.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { InputError } from '../../src/errors.js';
import { expectConstantsKept } from './calls.js';
import { longMessages, matrixProduct, withAwkwardNames } from './examples.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs, randomProgram } from './random-programs.js';

const GRIDS = [[1], [3], [2, 2], [2, 3], [2, 1, 3], [2, 3, 2], [4, 2, 2], [2, 2, 2, 2]];

async function expectAgreement(program: DistributedProgram): Promise<void> {
  const inputs = randomInputs(program);
  validateProgram(program);
  // On one process the js target would take loop nests in the simulator's place.
  const compiled = compiledProgram(program, 'js', simulator(program));
  expectPlainLoops(program, inputs, await compiled.run(inputs));
  expect(compiled.peakMemory).toBe(peakElements(program));
}

describe('the js target', () => {
  it.each(GRIDS.map((grid) => ({ grid })))('agrees with plain loops on $grid', async ({ grid }) => {
    for (let seed = 0; seed < 15; seed++) await expectAgreement(randomProgram(grid, seed, 1));
  });

  it('takes extents of 0', () => expectAgreement(randomProgram([2, 3], 1, 10, [0, 1, 2, 5])));

  it('sends long messages in rounds', () => expectAgreement(longMessages()));

  it('takes inputs and outputs in C order on one process', async () => {
    const program = randomProgram([1], 2, 3);
    for (const parameter of [...program.inputs, ...program.outputs])
      Object.assign(parameter, { order: parameter.order.toReversed() });
    await expectAgreement(program);
  });

  it('keeps its constants from call to call', async () => {
    const program = randomProgram([2, 3], 7, 3);
    const compiled = await compileDistributed(program, 'js');
    await expectConstantsKept(program, compiled);
    expect(compiled.peakMemory).toBe(peakElements(program));
  });

  it('takes any name', () => expectAgreement(withAwkwardNames(randomProgram([2], 1, 2))));

  it('multiplies matrices, and leaves its inputs alone', async () => {
    const compiled = await compileDistributed(matrixProduct(2, 3, 1), 'js');
    const A = { shape: [2, 3], data: Float64Array.of(1, 2, 3, 4, 5, 6) };
    const B = { shape: [3, 1], data: Float64Array.of(1, 10, 100) };
    expect(await compiled.run({ A, B, unused: A })).toEqual({
      C: { shape: [2, 1], data: Float64Array.of(321, 654) },
    });
    expect([...A.data]).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('prints a module that holds the same program and runs it', async () => {
    const program = { ...withAwkwardNames(randomProgram([2, 3], 5, 2)), memoryLimit: 1e6 };
    const [{ name, text }] = await emitDistributed(program, 'js', { name: 'example' });
    const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const entry = fileURLToPath(new URL('../../driver/emit.ts', import.meta.url));
    writeFileSync(join(folder, name), text.replace('"eggwright/emit"', JSON.stringify(entry)));

    const module: { program: unknown; run: CompiledProgram['run'] } = await import(
      join(folder, name)
    );
    expect(module.program).toEqual(program);
    const inputs = randomInputs(program);
    expectPlainLoops(program, inputs, await module.run(inputs));
  });

  it('refuses at once what cannot fit in memory', async () => {
    await expect(compileDistributed(matrixProduct(1e7, 1e7, 1), 'js')).rejects.toThrow(
      /would need \d+\.\d GiB of memory/,
    );
    await expect(compileDistributed(randomProgram([1e4, 1e3], 1, 1, [1]), 'js')).rejects.toThrow(
      InputError,
    );
  });
});

describe('a compiled program', () => {
  const program = matrixProduct(2, 3, 4);
  const { A, B } = randomInputs(program);

  it.each([
    [{ A }, 'the array B, of shape [3, 4], is missing (given: A)'],
    [{ A, B: A }, 'the array B has shape [2, 3], but must have [3, 4]'],
    [{ A, B: { ...B, data: A.data } }, 'the array B has 6 elements, but its shape [3, 4] needs 12'],
    [
      { A, B: { ...B, data: [] as never } },
      'the array B must be { shape: number[], data: Float64Array }',
    ],
  ])('names a wrong input (%#)', async (inputs, message) => {
    const compiled = await compileDistributed(program, 'js');
    await expect(compiled.run(inputs)).rejects.toThrow(new InputError(message));
  });

  it('names an unknown target', async () => {
    await expect(compileDistributed(program, 'fortran' as DistributedTarget)).rejects.toThrow(
      'there is no target fortran; choose one of js, wasm, openmp',
    );
  });

  it('stops in the middle of a step on abort, and on disposal', async () => {
    const long = matrixProduct(1500, 1500, 1500);
    const [compiled, inputs] = [await compileDistributed(long, 'js'), randomInputs(long)];
    const signal = AbortSignal.timeout(1);
    await expect(compiled.run(inputs, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });

    const interrupted = expect(compiled.run(inputs)).rejects.toThrow('disposed of');
    await compiled.dispose();
    await interrupted;
    await expect(compiled.run(inputs)).rejects.toThrow('disposed of');
  });
});
