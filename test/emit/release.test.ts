// No record outlives the code that wrote it. A copy of the loader is built by the real script.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { afterEach, beforeEach, expect, it } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const RELEASE = 'dist/emit/native/release.js';

const COUNT = `const { readRecord, writeRecord } = await import('./dist/emit/native/records.js');
  writeRecord('runs', (readRecord('runs') ?? 0) + 1);
  console.log(String(readRecord('runs')));`;

let copy: string;

function write(name: string, text: string): void {
  fs.mkdirSync(dirname(join(copy, name)), { recursive: true });
  fs.writeFileSync(join(copy, name), text, { mode: 0o755 });
}

function node(script: string, settings: NodeJS.ProcessEnv = {}): number {
  const env = { ...process.env, EGGWRIGHT_CACHE_DIR: join(copy, 'cache'), ...settings };
  return Number(execFileSync(process.execPath, [script], { cwd: copy, env, encoding: 'utf8' }));
}
const build = () => node('scripts/build.mjs');
const count = (settings?: NodeJS.ProcessEnv) => node('count.js', settings);

beforeEach(() => {
  copy = fs.mkdtempSync(join(tmpdir(), 'eggwright-release-'));
  for (const path of [
    'dist/emit/host.js',
    'dist/emit/native',
    'dist/src/errors.js',
    'scripts/build.mjs',
  ])
    fs.cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  // The compilers have nothing to do.
  for (const path of ['node_modules/typescript/bin/tsc', 'scripts/build-page.mjs']) write(path, '');
  write('report/html/page-text.js', '');
  for (const path of [
    'scripts/build-runtimes.mjs',
    'emit/tasks/js/runtime-text.js',
    'emit/webassembly/run/worker-text.js',
  ])
    write(path, '');
  write('package.json', '{ "type": "module" }');
  write('count.js', COUNT);
  build();
});
afterEach(() => fs.rmSync(copy, { recursive: true }));

it('keeps a record until a module, a header or the core changes', () => {
  expect([count(), count(), build(), count()]).toEqual([1, 2, 0, 3]);
  for (const file of ['dist/domains/image/rules.js', 'emit/loops/a.hpp', 'wasm/pkg/core.wasm']) {
    write(file, '// changed');
    build();
    expect([count(), count()], file).toEqual([1, 2]);
  }
});

it('forgets a record with its compiler', () => {
  write('c++', '#!/bin/sh');
  expect([count({ CXX: './c++' }), count({ CXX: './c++' })]).toEqual([1, 2]);
  write('c++', '#!/bin/sh\n# the next release');
  expect(count({ CXX: './c++' })).toBe(1);
});

it('keys a bundle on the package within it', () => {
  const bundle = () => {
    const options = { bundle: true, minify: true, format: 'esm', platform: 'node' } as const;
    buildSync({ ...options, absWorkingDir: copy, entryPoints: ['count.js'], outfile: 'app.js' });
    return node('app.js');
  };
  expect([bundle(), bundle()]).toEqual([1, 2]);
  write('dist/domains/image/rules.js', '// changed');
  build();
  expect(bundle()).toBe(1);
});

it('keeps the records of the sources to their own process', () => {
  const entryPoints = [join(ROOT, 'emit/native/release.ts')];
  buildSync({ entryPoints, outfile: join(copy, RELEASE), format: 'esm' });
  expect([count(), count()]).toEqual([1, 1]);
});

it('does so too if the package is replaced under a process', () => {
  write('late.js', `import { utimesSync } from 'node:fs'; utimesSync('${RELEASE}', 0, 0);${COUNT}`);
  expect([count(), node('late.js'), count()]).toEqual([1, 1, 2]);
});
