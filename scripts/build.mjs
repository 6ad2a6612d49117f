// Installs the dependencies if they are missing, compiles TypeScript into dist/, and copies the
// files that are loaded by URL (WebAssembly, C++ headers, example data) beside the modules that use them.
// `--no-check` leaves out the type check, for those who only want to run the result.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/**
 * Runs a command with its output on standard error, which keeps `--json` output clean.
 * @param {string} command
 * @param {string[]} parameters
 * @returns {boolean} whether it succeeded
 */
function run(command, parameters) {
  const shell = process.platform === 'win32' && command === 'npm';
  return spawnSync(command, parameters, { stdio: ['ignore', 2, 2], shell }).status === 0;
}

const RELEASE = join('dist', 'emit', 'native', 'release.js');

/** Records on disk are keyed on this digest, so that no change to the package leaves one stale. */
function writeRelease() {
  const hash = createHash('sha256').update(readFileSync('package.json'));
  for (const file of readdirSync('dist', { recursive: true, encoding: 'utf8' }).sort()) {
    const path = join('dist', file);
    const neverRuns = /^(bench|examples)\b|\.(d\.ts|tsbuildinfo)$/.test(file);
    if (neverRuns || path === RELEASE || !statSync(path).isFile()) continue;
    const bytes = readFileSync(path);
    hash.update(`${file} ${bytes.length} `).update(bytes);
  }
  const text = readFileSync(RELEASE, 'utf8');
  const stamped = text.replace(/(?<=RELEASE = ')\w*/, hash.digest('hex').slice(0, 32));
  // Processes that are running distrust a file that is newer than they are.
  if (stamped !== text) writeFileSync(RELEASE, stamped);
}

const compiler = 'node_modules/typescript/bin/tsc';
if (!existsSync(compiler) && !run('npm', ['ci', '--include=dev', '--ignore-scripts']))
  process.exit(1);

const flags = process.argv.includes('--no-check') ? ['--noCheck'] : [];
// With nothing to do, `--build` ends at once, where plain tsc would first read every file.
const compiled = run(process.execPath, [compiler, '--build', ...flags]);

const hasTexts = [
  ['scripts/build-page.mjs', 'report/html/page-text.js'],
  [
    'scripts/build-runtimes.mjs',
    'emit/tasks/js/runtime-text.js',
    'emit/webassembly/run/worker-text.js',
  ],
].every(([script, ...texts]) => {
  const isMade = run(process.execPath, [script]);
  for (const text of isMade ? texts : []) cpSync(text, join('dist', text));
  return isMade;
});
for (const folder of ['wasm/pkg', 'wasm/egglog/pkg'].filter(existsSync))
  cpSync(folder, join('dist', folder), { recursive: true });
for (const folder of [
  'src',
  'emit',
  'driver',
  'domains',
  'egglog',
  'cli',
  'examples',
  'bench',
].filter(existsSync)) {
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (/\.(h|hpp|cuh|cpp|tensor|image|rules|egg|npz|mtx|png|mjs|json|html|css)$/.test(file))
      cpSync(join(folder, file), join('dist', folder, file));
  }
}
if (existsSync('dist/cli/main.js')) chmodSync('dist/cli/main.js', 0o755);
if (existsSync(RELEASE)) writeRelease();
process.exit(compiled && hasTexts ? 0 : 1);
