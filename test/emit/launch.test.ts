// Choosing a target, missing toolchains, and the life of the ranks.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { compileDistributed } from '../forms.js';
import { Ranks } from '../../emit/native/ranks.js';
import { ToolchainError } from '../../src/errors.js';
import { hasMpi } from '../toolchains.js';
import { matrixProduct } from './examples.js';
import { randomInputs } from './random-programs.js';

const [tiny, large] = [matrixProduct(2, 3, 4), matrixProduct(800, 800, 800)];
let folder: string;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "egg test $x'"));
  vi.stubEnv('TMPDIR', folder);
});
afterEach(() => {
  vi.unstubAllEnvs();
  const left = readdirSync(folder);
  rmSync(folder, { recursive: true });
  expect(left).toEqual([]);
});

/** The ids of the launcher and the ranks, which all name our folder. */
const processes = (): number[] =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(folder))
    .map((line) => parseInt(line))
    .sort();

/** Whether a process has yet to be reaped. */
const exists = (id: number): boolean => spawnSync('ps', ['-p', String(id)]).status === 0;

async function expectMissing(target: 'mpi' | 'rote', message: RegExp): Promise<void> {
  const compiling = compileDistributed(tiny, target);
  await expect(compiling).rejects.toThrow(ToolchainError);
  await expect(compiling).rejects.toThrow(message);
}

describe('with no target named', () => {
  it('simulates a tiny job, and a grid too large to start', async () => {
    expect((await compileDistributed(tiny)).target).toBe('js');
    const crowded = { ...matrixProduct(100, 100, 100), grid: [2, 4096] };
    expect((await compileDistributed(crowded)).target).toBe('js');
  });

  it('simulates where MPI is missing', async () => {
    vi.stubEnv('MPICXX', join(folder, 'absent'));
    expect((await compileDistributed(large)).target).toBe('js');
  });
});

describe('a named target', () => {
  it('says that the compiler is missing', async () => {
    vi.stubEnv('MPICXX', undefined).stubEnv('PATH', folder);
    await expectMissing('mpi', /mpicxx was not found.*libopenmpi-dev/);
  });

  it('says that ROTE is missing', async () => {
    vi.stubEnv('ROTE_DIR', undefined);
    await expectMissing('rote', /ROTE_DIR is not set/);
    vi.stubEnv('ROTE_DIR', folder);
    await expectMissing('rote', /has no rote\.hpp/);
  });

  it('refuses a grid too large to start', async () => {
    await expect(compileDistributed({ ...tiny, grid: [2, 1e5] }, 'mpi')).rejects.toThrow(
      '200000 processes, too many to start',
    );
  });
});

it('reads the results of a process that has ended with its answer', async () => {
  const outputs = Array.from({ length: 500 }, () => new Uint8Array(1));
  const script = `#!/bin/sh
    head -c 1 >/dev/null
    for n in $(seq 0 499); do printf x >$n.out; done
    echo 'eggwright: done b2s'`;
  const ranks = new Ranks({ code: Buffer.from(script) }, 1);
  expect(await ranks.run({ outputs }, new AbortController().signal)).toBe('ok');
  expect(Buffer.concat(outputs).toString()).toBe('x'.repeat(500));
  await ranks.stop();
});

describe.skipIf(!hasMpi)('with MPI', () => {
  it('says that the launcher or the BLAS is missing', async () => {
    vi.stubEnv('BLAS_LIBS', '-lno-such-blas');
    await expectMissing('mpi', /no BLAS with -lno-such-blas.*libopenblas-dev/);
    vi.stubEnv('MPIRUN', 'no-such-launcher');
    await expectMissing('mpi', /launcher no-such-launcher was not found/);
  });

  it('kills the compiler on abort', async () => {
    const controller = new AbortController();
    const compiling = compileDistributed(tiny, 'mpi', { signal: controller.signal });
    await vi.waitUntil(() => processes().length > 0, { timeout: 60_000, interval: 5 });
    controller.abort(new Error('enough'));
    await expect(compiling).rejects.toThrow('enough');
    await vi.waitUntil(() => processes().length === 0, { timeout: 60_000 });
  });

  it('keeps its ranks between calls, ends them on abort, and starts new ones', async () => {
    const compiled = await compileDistributed({ ...large, constants: [large.inputs[1]] });
    expect(compiled.target).toBe('mpi');
    const inputs = randomInputs(large);
    const { data } = inputs.A;
    const expected = data.slice(0, 800).reduce((sum, a, k) => sum + a * inputs.B.data[800 * k], 0);
    const check = async () =>
      expect((await compiled.run(inputs)).C.data[0]).toBeCloseTo(expected, 9);

    await check();
    const first = processes();
    expect(first).toHaveLength(3);
    await Promise.all([check(), check()]);
    expect(processes()).toEqual(first);

    // A stopped rank holds the call up for as long as the test needs.
    const rank = Math.max(...first);
    process.kill(rank, 'SIGSTOP');
    const signal = AbortSignal.timeout(1000);
    await expect(compiled.run(inputs, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
    await compiled.run(inputs).then(() => expect(processes()).not.toContain(rank));

    await check();

    // Ranks that end while idle take the constants with them.
    const launcher = Math.min(...processes());
    process.kill(launcher);
    await vi.waitUntil(() => !exists(launcher) && processes().length === 0, { timeout: 60_000 });
    await check();
    await compiled.dispose();
    expect(processes()).toEqual([]);
  });
});
