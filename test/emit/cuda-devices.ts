// The two places where tests run CUDA, and a way to build many programs with one compile.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, vi } from 'vitest';
import type { SourceFile } from '../../emit/distributed/compiled.js';
import type { LoopProgram } from '../../emit/loops/program.js';
import { loadEmulated } from '../../emit/native/cuda.js';
import { hasGpu, hasOpenmp } from '../toolchains.js';

export function withCudaAs(value: string): void {
  beforeEach(() => void vi.stubEnv('EGGWRIGHT_CUDA', value));
  afterEach(() => void vi.unstubAllEnvs());
}

export function onEmulationAndGpu(title: string, tests: (isEmulated: boolean) => void): void {
  describe.skipIf(!hasOpenmp)(`${title} on the emulation of CUDA`, () => {
    withCudaAs('emulate');
    tests(true);
  });
  describe.skipIf(!hasGpu)(`${title} on a GPU`, () => {
    withCudaAs('');
    tests(false);
  });
}

const COUNTS = ['launches', 'blasCalls', 'uploads', 'downloads', 'allocations'] as const;
export type Counts = Record<(typeof COUNTS)[number], number>;

/** Gives what the emulated device does during some work, in whichever library. */
export async function counted(work: () => unknown): Promise<Counts> {
  const library = await loadEmulated([{ name: 'counts.cu', text: '#include "cuda_runtime.h"\n' }]);
  const read = library.function('void eggwright_emulated_counts(void *counts)');
  const [before, after] = [0, 1].map(() => new BigInt64Array(COUNTS.length));
  read(before);
  await work();
  read(after);
  return Object.fromEntries(COUNTS.map((key, n) => [key, Number(after[n] - before[n])])) as Counts;
}

export const together = (programs: readonly LoopProgram[]): LoopProgram => ({
  comment: [],
  sizes: programs.flatMap(({ sizes }) => sizes),
  kernels: programs.flatMap(({ kernels }) => kernels),
  entries: programs.flatMap(({ entries }) => entries),
});

/** All that nvcc and its host compiler say about the first file, with their warnings on. */
export function nvccMessages(files: readonly SourceFile[], ...flags: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-test-'));
  try {
    for (const { name, text } of files) writeFileSync(join(folder, name), text);
    const usual = ['-std=c++17', '-arch=sm_80', '-Xcompiler=-Wall,-Wextra', '-c', files[0].name];
    const { status, stdout, stderr } = spawnSync(process.env.NVCC || 'nvcc', [...usual, ...flags], {
      cwd: folder,
      encoding: 'utf8',
    });
    return `${stdout}${stderr}${status === 0 ? '' : `status ${status}`}`;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
