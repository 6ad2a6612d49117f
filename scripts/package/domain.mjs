// Builds and runs the outside domain as its own package, against the installed archive.
import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { execute, root } from './project.mjs';

/** The emulation runs the CUDA source where there is no GPU. */
const TARGETS = ['js', 'openmp', 'cuda'];

/** @param {import('./project.mjs').Project} project */
export async function checkDomain(project) {
  const cwd = join(project.folder, 'fft');
  cpSync(join(root, 'packages/fft'), cwd, { recursive: true });
  const env = {
    ...process.env,
    EGGWRIGHT_CACHE_DIR: join(cwd, 'cache'),
    EGGWRIGHT_CUDA: 'emulate',
  };
  const node = (...words) => execute([process.execPath, ...words], { cwd, env });
  const types = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
  await node(join(root, 'node_modules/typescript/bin/tsc'), ...types);
  for (const target of TARGETS) {
    const lines = (await node('dist/main.js', target)).trim().split('\n');
    const errors = lines.map((line) => Number(line.split(` on ${target}, error `)[1]));
    assert.ok(errors.length === 4 && errors.every((error) => error < 1e-10), lines.join('\n'));
  }
  assert.ok(existsSync(join(cwd, 'fft-360.html')), 'there is no report');
  return `the FFTs pass the type checker, and are right on ${TARGETS.join(', ')}`;
}
