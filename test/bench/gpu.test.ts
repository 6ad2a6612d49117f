// The suite `gpu` on the emulation and through nvcc, and the command that runs it.
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import type { Row } from '../../bench/suite.js';
import { hasGpu, hasNvcc, hasOpenmp } from '../toolchains.js';

const node = (setting: string, ...words: string[]) =>
  spawnSync(process.execPath, words, {
    encoding: 'utf8',
    env: { ...process.env, EGGWRIGHT_CUDA: setting },
  });

it.skipIf(!hasOpenmp)('times right results beside cuBLAS and a copy, on the emulation', () => {
  const { status, stdout, stderr } = node('emulate', 'dist/bench/main.js', 'gpu', '--json');
  expect(status, stderr).toBe(0);
  const rows = JSON.parse(stdout) as Row[];
  const names = rows.map(({ name, peer }) => `${name} ${peer}`);
  expect(names.join()).toMatch(/batch cublas.*dot cublas,dot copy.*stencil copy/);
  for (const { speedup, maxError, emulated } of rows) {
    expect([speedup! > 0, emulated]).toEqual([true, true]);
    expect(maxError).toBeLessThan(1e-5);
  }
});

it.skipIf(!hasNvcc || hasGpu)('builds with nvcc, and then finds no GPU', () => {
  const { status, stderr } = node('', 'dist/bench/main.js', 'gpu', 'dot');
  expect(stderr).toMatch(/^the benchmark did not run: .*cudaError(InsufficientDriver|NoDevice)/);
  expect(status).toBe(1);
});

it.skipIf(hasGpu)('npm run gpu fails with no GPU, whatever the environment says', () => {
  const { status, stdout, stderr } = node('emulate', 'scripts/gpu.mjs');
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/^Nothing was run: the cuda target needs [^]*--emulate/);
});
