// Compiles copy.cpp, and calls it on typed arrays as our kernels are called.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';
import type { Grid } from './grids.js';

export type Copy = (from: Grid['data'], to: Grid['data'], count: number) => void;

const SOURCE = fileURLToPath(new URL('../../../bench/image/copy.cpp', import.meta.url));
/** Without nodelete, the threads of OpenMP outlive their code. */
const FLAGS = ['-O3', '-march=native', '-fopenmp', '-shared', '-fPIC', '-Wl,-z,nodelete'];

export async function loadCopy(): Promise<Copy> {
  const { default: koffi } = await import('koffi');
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-copy-'));
  try {
    const library = join(folder, 'copy.so');
    const [compiler, ...flags] = (process.env.CXX || 'g++').split(/\s+/);
    const { status } = spawnSync(compiler, [...flags, ...FLAGS, SOURCE, '-o', library], {
      stdio: ['ignore', 2, 2],
    });
    if (status !== 0)
      throw new EggwrightError(`${compiler} did not compile ${SOURCE}, the plain copy`);
    return koffi.load(library).func('void copy(const double *from, double *to, long count)');
  } finally {
    rmSync(folder, { recursive: true });
  }
}
