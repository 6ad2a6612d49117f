// Files, pipes and paths as the command meets them.
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readNpz, writeNpz } from '../../emit/arrays/npz.js';
import { MAIN, shellWith } from '../cli/shell.js';
import { hasOpenmp } from '../toolchains.js';

const utf16 = (text: string) => Buffer.from(text.replaceAll('\n', '\r\n'), 'utf16le');

const { folder, at, read, eggwright, refuse, succeed } = shellWith({
  'mes données.npz': writeNpz({ 'e\u0301': { shape: [2], data: Float64Array.of(1, 2) } }),
  'la somme é.tensor': utf16('\ufeffrange\u00a0n = 2 : i\ns = −1e−1 × é[i] · é[i]'),
  'r.rules': utf16('\ufeff(× ?a −1) → (− ?a)\n').swap16(),
  huge: '',
});

test.skipIf(!hasOpenmp)('every path may have spaces and accents', () => {
  const [root, home] = [join(dirname(MAIN), '../..'), at("l'été (2)/egg wright")];
  for (const part of [
    'dist/cli',
    'dist/src',
    'dist/emit',
    'dist/driver',
    'dist/domains',
    'dist/report',
    'dist/wasm',
    'package.json',
  ])
    fs.cpSync(join(root, part), join(home, part), { recursive: true });
  fs.symlinkSync(join(root, 'node_modules'), join(home, 'node_modules'));
  const [TMPDIR, EGGWRIGHT_CACHE_DIR] = [at('tëmp folder'), at('my caché')];
  fs.mkdirSync(TMPDIR);
  const line = [
    'run',
    'la somme é.tensor',
    '--target',
    'openmp',
    '--inputs',
    'mes données.npz',
    '--out',
    'le résultat.npz',
  ];
  execFileSync(process.execPath, [join(home, 'dist/cli/main.js'), ...line], {
    cwd: folder,
    env: { ...process.env, TMPDIR, EGGWRIGHT_CACHE_DIR },
    stdio: 'pipe',
  });
  expect(readNpz(read('le résultat.npz')).s.data[0]).toBeCloseTo(-0.5, 12);
  expect(fs.readdirSync(EGGWRIGHT_CACHE_DIR)).not.toEqual([]);
});

test('a pasted term on standard input keeps its strings, and a mistake its place', () => {
  expect(succeed('simplify r.rules -', utf16('\ufeff(×\u2009f["a−b"]\n–1)'))).toContain(
    '(- f["a−b"])',
  );
  const { stderr } = eggwright('simplify r.rules -', { input: utf16('\ufeff(f $1\nx)') });
  expect(stderr).toContain('<stdin>:1:4: the term: no let binds $1 here\n  (f $1\n     ^');
});

test.skipIf(process.platform === 'win32')('huge and endless files are refused', () => {
  fs.truncateSync(at('huge'), 2 ** 28 + 1);
  refuse('extract huge', 'cannot read huge: it is larger than 256 MiB');
  fs.writeFileSync(at('s.tensor'), 's = x[i]');
  refuse('run s.tensor --inputs /dev/zero', '/dev/zero is not a .npz archive');
  const piped = spawnSync('sh', ['-c', 'yes | "$0" "$1" optimize -', process.execPath, MAIN]);
  expect(String(piped.stderr)).toContain('cannot read <stdin>: it is larger than 32 MiB');
  expect(piped.status).toBe(2);
});
