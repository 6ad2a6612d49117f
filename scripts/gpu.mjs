// npm run gpu [-- --emulate] [--json]
// Runs every file of tests that builds or runs CUDA, and then the benchmark suite `gpu`. Only the
// benchmark writes to standard output.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** @param {string} message @param {number} status @returns {never} */
function fail(message, status) {
  console.error(message);
  process.exit(status);
}

const words = process.argv.slice(2);
if (words.some((word) => word !== '--emulate' && word !== '--json'))
  fail('usage: npm run gpu -- [--emulate] [--json]', 2);
const emulates = words.includes('--emulate');
process.env.EGGWRIGHT_CUDA = emulates ? 'emulate' : '';

const { probeTargets } = await import('../dist/driver/emit.js');
const [cuda] = await probeTargets({ targets: ['cuda'] });
if (!cuda.works) {
  const advice = emulates ? '' : '\nWith no GPU, npm run gpu -- --emulate runs it all on the CPU.';
  fail(`Nothing was run: ${cuda.reason}${advice}`, 1);
}
console.error(`Running on: ${cuda.runtime}`);

const USES_CUDA = /\b(hasGpu|hasNvcc|onEmulationAndGpu|EGGWRIGHT_CUDA)\b/;
const SAMPLES = join('test', 'docs', 'samples.test.ts');
const files = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .map((file) => join('test', file))
  .filter((path) => path.endsWith('.test.ts') && path !== SAMPLES)
  .filter((path) => USES_CUDA.test(readFileSync(path, 'utf8')));

/**
 * The tests choose the device themselves. As under `npm test`, they import the build.
 * @param {string[]} filters
 */
const passes = (filters) =>
  spawnSync(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...filters], {
    stdio: ['ignore', 2, 2],
    env: { ...process.env, EGGWRIGHT_CUDA: '', npm_lifecycle_event: 'test' },
  }).status === 0;
const passed = [files, [SAMPLES, '-t', 'cuda\\.md']].map(passes);

// A GPU is often borrowed, and the benchmark checks its own results, so it runs in any case.
const bench = ['dist/bench/main.js', 'gpu', ...words.filter((word) => word === '--json')];
const { status } = spawnSync(process.execPath, bench, { stdio: 'inherit' });
if (passed.includes(false)) fail(`Tests failed on ${cuda.runtime}. See above.`, 1);
process.exitCode = status ?? 1;
