import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { DenseArray, FloatArray } from '../../emit/arrays/dense.js';
import { compiledProgram } from '../../driver/forms/program.js';
import { peakElements } from '../../emit/distributed/demands.js';
import {
  type CompiledProgram,
  compileDistributed,
  type FloatType,
  emitDistributed,
  traitsOf,
} from '../forms.js';
import { lowerToLoops } from '../../emit/distributed/loops/lower.js';
import { mirrored } from '../../emit/distributed/loops/mirror.js';
import { loopRunner } from '../../emit/distributed/loops/runner.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { validateProgram } from '../../emit/distributed/validate.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { loadJavaScript } from '../../emit/loops/load.js';
import { InputError, ToolchainError } from '../../src/errors.js';
import { hasOpenmp } from '../toolchains.js';
import { withAwkwardNames } from './examples.js';
import { contractions, inCOrder, randomChain, SHARED_CONTRACTIONS } from './loops-programs.js';
import { expectPlainLoops, plainLoops } from './plain-loops.js';
import { assemble, randomContractions, randomInputs, randomProgram } from './random-programs.js';

const ROUNDS = Number(process.env.RANDOM_ROUNDS ?? 1);
const seeds = (count: number): number[] => [...Array(count * ROUNDS).keys()];

/** Puts a number in the place of the thread count, so that JavaScript takes the shares in turn. */
function setThreads(node: unknown, value: number): void {
  if (typeof node !== 'object' || node === null) return;
  if ('kind' in node && node.kind === 'threads')
    Object.assign(node, { kind: 'literal', type: 'index', value });
  for (const child of Object.values(node)) setThreads(child, value);
}

function inJavaScript(program: DistributedProgram, threads = 1): CompiledProgram {
  validateProgram(program);
  const lowered = lowerToLoops(program, 'f64', 'plan', traitsOf('js'));
  setThreads(lowered.loops.kernels, threads);
  const runner = loopRunner(
    program,
    lowered,
    loadJavaScript(printJavaScript(lowered.loops)),
    'f64',
  );
  return compiledProgram(program, 'js', runner) as CompiledProgram;
}

/** The second call meets a used workspace, and skips the set-up. */
async function expectAgreement(
  program: DistributedProgram,
  compiled: CompiledProgram,
): Promise<void> {
  const first = randomInputs(program);
  const second = randomInputs(program, 2);
  for (const { name } of program.constants ?? []) second[name] = first[name];
  const results = [await compiled.run(first), await compiled.run(second)];
  expectPlainLoops(program, first, results[0]);
  expectPlainLoops(program, second, results[1]);
  expect(compiled.peakMemory).toBeLessThanOrEqual(
    program.memoryLimit ?? 1.1 * peakElements(program),
  );
}

async function expectSinglePrecision(
  program: DistributedProgram,
  run: CompiledProgram<Float32Array>['run'],
): Promise<void> {
  const convert = <Data extends FloatArray>(
    arrays: Record<string, DenseArray<FloatArray>>,
    type: new (data: FloatArray) => Data,
  ) =>
    Object.fromEntries(
      Object.entries(arrays).map(([name, { shape, data }]) => [
        name,
        { shape, data: new type(data) },
      ]),
    );
  const inputs = convert(randomInputs(program), Float32Array);
  const actual = await run(inputs);
  for (const [name, { data }] of Object.entries(
    plainLoops(program, convert(inputs, Float64Array)),
  )) {
    expect(actual[name].data).toBeInstanceOf(Float32Array);
    const scale = data.reduce((most, value) => Math.max(most, Math.abs(value)), 1);
    expect(
      data.findIndex((value, i) => !(Math.abs(actual[name].data[i] - value) < 1e-4 * scale)),
      name,
    ).toBe(-1);
  }
}

const tight = (program: DistributedProgram): DistributedProgram => ({
  ...program,
  memoryLimit: peakElements(program),
});

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const square = (side: number): DistributedProgram =>
  contractions([['ik,kj->ij', { i: side, j: side, k: side }]]);

const shared = contractions(SHARED_CONTRACTIONS);
let sharedValues: Record<string, DenseArray> | undefined;

async function expectSharedWork({ run }: CompiledProgram): Promise<void> {
  const inputs = randomInputs(shared);
  await run(randomInputs(shared, 2));
  const actual = await run(inputs);
  for (const [name, { data }] of Object.entries((sharedValues ??= plainLoops(shared, inputs))))
    expect(
      data.findIndex((value, i) => !(Math.abs(value - actual[name].data[i]) < 1e-10)),
      name,
    ).toBe(-1);
}

describe('the lowering to loops', () => {
  it('agrees with plain loops on every kind of step', async () => {
    for (const seed of seeds(10)) {
      for (const program of [
        randomProgram([1], seed, 1),
        randomProgram([1, 1], seed, 1, [0, 1, 2, 5]),
      ])
        await expectAgreement(program, inJavaScript(program));
    }
  });

  it('agrees on chains of element-wise steps', async () => {
    for (const seed of seeds(30)) {
      const program = randomChain(seed, 20);
      await expectAgreement(program, inJavaScript(program));
    }
  });

  it('stays within a limit that leaves no slack', async () => {
    for (const seed of seeds(25)) {
      const program = tight(randomChain(seed, 40, [2, 3]));
      await expectAgreement(program, inJavaScript(program));
    }
  });

  it('refuses a limit that the program does not keep', () => {
    expect(() =>
      lowerToLoops({ ...square(2), memoryLimit: 11 }, 'f64', 'plan', traitsOf('js')),
    ).toThrow(
      new InputError('the program holds 12 elements at its peak, but its memory limit is 11'),
    );
  });

  it('shares work among any number of threads, with or without room for private sums', async () => {
    await expectSharedWork(inJavaScript(shared, 3));
    await expectSharedWork(inJavaScript(shared, 100));
    await expectSharedWork(inJavaScript(tight(shared), 7));
  });

  it('keeps the NaNs of factors whose coefficient is 0', async () => {
    const program = square(16);
    Object.assign(program.steps[0], { coefficient: 0 });
    expect((await emitDistributed(program, 'openmp'))[0].text).not.toContain('gemm');
    const inputs = randomInputs(program);
    inputs.a0.data[0] = NaN;
    expect((await inJavaScript(program).run(inputs)).c0.data.slice(15, 17)).toEqual(
      Float64Array.of(NaN, 0),
    );
  });

  it('mirrors a program to a valid one, and back', () => {
    for (const seed of seeds(10)) {
      const program = randomProgram([1], seed, 1);
      validateProgram(mirrored(program));
      expect(mirrored(program)).not.toEqual(program);
      expect(mirrored(mirrored(program))).toEqual(program);
    }
  });

  it('gives mpi a program in C order with its natural boundary', async () => {
    const program = randomProgram([1], 1, 1);
    expect(await emitDistributed(mirrored(program), 'mpi')).toEqual(
      await emitDistributed(program, 'mpi'),
    );
  });
});

describe('one process in JavaScript', () => {
  it('runs in f32, under any names', async () => {
    const program = withAwkwardNames(randomProgram([1], 3, 3));
    const { run } = await compileDistributed(program, 'js', { type: 'f32' });
    await expectSinglePrecision(program, run);
    await expect(run(randomInputs(program) as never)).rejects.toThrow('data: Float32Array');
  });

  it('prints a module for f32 that needs nothing else', async () => {
    const program = withAwkwardNames(randomProgram([1], 4, 3));
    const [{ name, text }] = await emitDistributed(program, 'js', { name: 'run', type: 'f32' });
    const path = join(temporaryFolder(), name);
    writeFileSync(path, text);
    const { run }: Pick<CompiledProgram<Float32Array>, 'run'> = await import(path);
    await expectSinglePrecision(program, run);
    await expect(run({})).rejects.toThrow(/the array .* must be/s);
  });

  it('stops in the middle of a step', async () => {
    const program = square(1500);
    await expect(
      inJavaScript(program).run(randomInputs(program), { signal: AbortSignal.timeout(1) }),
    ).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  it.each([
    [[2, 3], 'openmp', 'f64', 'the openmp target runs one process, but the grid 2x3 has 6'],
    [[2], 'js', 'f32', 'the type f32 needs one process, but the grid 2 has 2'],
    [[1], 'mpi', 'f32', 'the mpi target has only f64'],
    [[1], 'js', 'f16', 'there is no type f16; choose one of f64, f32'],
  ] as const)('refuses the grid %j on %s in %s', async (grid, target, type, message) => {
    const [program, options] = [randomProgram(grid, 1, 1), { type: type as FloatType }];
    await expect(compileDistributed(program, target, options)).rejects.toThrow(message);
    await expect(emitDistributed(program, target, options)).rejects.toThrow(message);
  });
});

describe('the wasm target', () => {
  it('agrees with plain loops on steps, chains and contractions, in both precisions', async () => {
    for (const seed of seeds(6))
      for (const program of [
        withAwkwardNames(randomProgram([1], seed, 1)),
        randomProgram([1, 1], seed, 1, [0, 1, 2, 5]),
        randomContractions([1], seed, 12),
        tight(randomChain(seed, 20, [37])),
      ]) {
        await expectAgreement(program, await compileDistributed(program, 'wasm'));
        if (seed > 0 || program.memoryLimit) continue;
        const { run } = await compileDistributed(program, 'wasm', { type: 'f32' });
        await expectSinglePrecision(program, run);
      }
  });

  it('agrees on work that threads share', async () =>
    expectSharedWork(await compileDistributed(shared, 'wasm')));

  it('leaves the event loop running, stops within a product, and goes on', async () => {
    const endless = square(400);
    Object.assign(endless.steps[0], { loop: { count: 1e6 } });
    const stopped = [30, 1].map(async (wait) =>
      (await compileDistributed(endless, 'wasm')).run(randomInputs(endless), {
        signal: AbortSignal.timeout(wait),
      }),
    );
    for (const result of await Promise.allSettled(stopped))
      expect(result).toMatchObject({ reason: { name: 'TimeoutError' } });
    await expectSharedWork(await compileDistributed(shared, 'wasm'));
  });

  it('is the default for short work, and where there is no compiler', async () => {
    expect((await compileDistributed(square(20))).target).toBe('wasm');
    vi.stubEnv('CXX', 'no-such-compiler');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await compileDistributed(square(500))).target).toBe('wasm');
    await expect(compileDistributed(square(500), 'openmp')).rejects.toThrow(ToolchainError);
  });
});

describe.skipIf(!hasOpenmp)('the openmp target', () => {
  const expectOnOpenmp = async (program: DistributedProgram): Promise<void> =>
    expectAgreement(program, await compileDistributed(program, 'openmp'));

  it('agrees with plain loops on every kind of step, under any names', () =>
    expectOnOpenmp(withAwkwardNames(randomProgram([1], 1, 3 * ROUNDS))));

  it('agrees on contractions in any order', () =>
    expectOnOpenmp(randomContractions([1], 1, 12 * ROUNDS)));

  it('agrees on work that threads share', async () =>
    expectSharedWork(await compileDistributed(shared, 'openmp')));

  it('agrees on chains under a tight limit', () => expectOnOpenmp(tight(randomChain(1, 20, [37]))));

  it('runs in f32', async () => {
    for (const program of [
      randomProgram([1], 2, 1),
      contractions(SHARED_CONTRACTIONS.slice(6, 12)),
    ])
      await expectSinglePrecision(
        program,
        (await compileDistributed(program, 'openmp', { type: 'f32' })).run,
      );
  });

  it('runs the set-up only for new constants, and apart for each compiled program', async () => {
    const [constant, resident, output] = ['c', 'r', 'o'].map((name) => inCOrder(name, [1]));
    const steps = assemble(
      [1],
      [constant],
      [output],
      [
        { op: 'transpose', source: constant, target: resident, once: true },
        { op: 'transpose', source: resident, target: output },
      ],
    );
    const program = { ...steps, constants: [constant] };
    const [one, other] = [
      await compileDistributed(program, 'openmp'),
      await compileDistributed(program, 'openmp'),
    ];
    const value = async (compiled: CompiledProgram, data?: Float64Array): Promise<number> =>
      (await compiled.run(data ? { c: { shape: [1], data } } : {})).o.data[0];
    const first = Float64Array.of(1);
    expect([await value(one, first), await value(other, Float64Array.of(2))]).toEqual([1, 2]);
    first[0] = NaN;
    expect([await value(one), await value(other), await value(one, Float64Array.of(3))]).toEqual([
      1, 2, 3,
    ]);
  });

  it('is the default for long work, which leaves the event loop running and can be stopped', async () => {
    const endless = square(400);
    Object.assign(endless.steps[0], { loop: { count: 1e6 } });
    const compiled = await compileDistributed(endless);
    expect(compiled.target).toBe('openmp');
    await expect(
      compiled.run(randomInputs(endless), { signal: AbortSignal.timeout(20) }),
    ).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  it('prints source that builds without warnings into a program of the user', async () => {
    const folder = temporaryFolder();
    const files = [
      ...(await emitDistributed(square(16), 'openmp', { name: 'product' })),
      ...(await emitDistributed(withAwkwardNames(randomProgram([1], 5, 1)), 'openmp', {
        name: 'int',
        type: 'f32',
      })),
    ];
    for (const { name, text } of files) writeFileSync(join(folder, name), text);
    writeFileSync(
      join(folder, 'main.cpp'),
      `#include "product.cpp"
      int main() {
        double a[256], b[256], c[256], workspace[plans::product_workspace_length + 1];
        for (int i = 0; i < 256; ++i) a[i] = i, b[i] = i % 17 == 0;
        plans::product(a, b, c, workspace);
        return c[37] == 37.0 / 8 ? 0 : 1;
      }`,
    );
    const flags =
      '-std=c++17 -O1 -fopenmp -Wall -Wextra -Werror main.cpp int.cpp -o main -lopenblas';
    expect(spawnSync('g++', flags.split(' '), { cwd: folder, encoding: 'utf8' }).stderr).toBe('');
    expect(spawnSync(join(folder, 'main')).status).toBe(0);
  });
});
