// Builds emitted code as a user would, with every warning as an error, and runs its callers.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SourceFile } from 'eggwright/emit';
import { expect } from 'vitest';

export const fromRoot = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const STRICT = '-Wall -Wextra -Werror';
export const CXX = `\${CXX:-g++} -std=c++17 -O1 -fopenmp ${STRICT}`;
export const BLAS = '${BLAS_LIBS:--lopenblas}';

export function save(folder: string, files: readonly SourceFile[]): void {
  for (const { name, text } of files) writeFileSync(join(folder, name), text);
}

/** Gives what it prints. Three threads make uneven shares. */
export function bash(folder: string, script: string): string {
  const own = { OMP_NUM_THREADS: '3', OMP_WAIT_POLICY: 'passive', PYTHONDONTWRITEBYTECODE: '1' };
  const env = { ...process.env, ...own, PYTHONPATH: fromRoot('examples/host') };
  const { status, stdout, stderr } = spawnSync('bash', ['-ec', script], {
    cwd: folder,
    env,
    encoding: 'utf8',
  });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}
