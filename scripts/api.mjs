// Writes the reference (docs/reference/) of the built package in the working folder. With --check
// it writes nothing, and fails with a diff if the reference is out of date.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { printPages } from './api/pages.mjs';
import { readSurface } from './api/surface.mjs';

const FOLDER = 'docs/reference';

/** @param {string} path @param {string | undefined} text What the file should hold. */
function showDifference(path, text) {
  if (text === undefined) console.error(`${path} belongs to no entry point`);
  else if (!existsSync(path)) console.error(`${path} is missing`);
  else {
    console.error(`${path} differs:`);
    spawnSync('git', ['--no-pager', 'diff', '--no-index', '--', path, '-'], {
      input: text,
      stdio: ['pipe', 2, 2],
    });
  }
}

try {
  const { check } = parseArgs({ options: { check: { type: 'boolean' } } }).values;
  const files = await printPages(readSurface(process.cwd()));
  const present = existsSync(FOLDER) ? readdirSync(FOLDER).map((name) => `${FOLDER}/${name}`) : [];
  const read = (path) => existsSync(path) && readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const stale = [...new Set([...files.keys(), ...present])].filter(
    (path) => read(path) !== files.get(path),
  );
  if (!check) mkdirSync(FOLDER, { recursive: true });
  for (const path of stale) {
    if (check) showDifference(path, files.get(path));
    else if (files.has(path)) writeFileSync(path, files.get(path));
    else rmSync(path);
  }
  if (check && stale.length > 0)
    throw new Error('The public surface has changed. If that is meant, run `npm run api`.');
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
