// Installs the dependencies if they are missing, compiles TypeScript into dist/, and copies the
// files that are loaded by URL (the core, C++ headers, example data) beside the modules that use them.
// `--no-check` leaves out the type check, for those who only want to run the result.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync } from 'node:fs';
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

const compiler = 'node_modules/typescript/bin/tsc';
if (!existsSync(compiler) && !run('npm', ['ci', '--include=dev', '--ignore-scripts']))
  process.exit(1);

const flags = process.argv.includes('--no-check') ? ['--noCheck'] : [];
// With nothing to do, `--build` ends at once, where plain tsc would first read every file.
const compiled = run(process.execPath, [compiler, '--build', ...flags]);

if (!run(process.execPath, ['scripts/build-page.mjs'])) process.exit(1);
cpSync('report/html/page-text.js', 'dist/report/html/page-text.js');
if (existsSync('wasm/pkg')) cpSync('wasm/pkg', 'dist/wasm/pkg', { recursive: true });
for (const folder of ['src', 'emit', 'domains', 'cli', 'examples', 'bench'].filter(existsSync)) {
  for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
    if (/\.(h|hpp|cuh|cpp|tensor|image|rules|npz|mtx|png|mjs|json|html|css)$/.test(file))
      cpSync(join(folder, file), join('dist', folder, file));
  }
}
if (existsSync('dist/cli/main.js')) chmodSync('dist/cli/main.js', 0o755);
process.exit(compiled ? 0 : 1);
