// Tries the package as its users get it: packed and installed in an empty folder, and installed
// from this repository's git URL. Name some checks to run only those.
//
//   node scripts/check-package.mjs [examples] [domain] [types] [browser] [publint] [git]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkBrowser } from './package/browser.mjs';
import { checkDomain } from './package/domain.mjs';
import { checkExamples } from './package/examples.mjs';
import { checkGitInstall, checkPublint, installPacked } from './package/install.mjs';
import { checkTypes } from './package/types.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'eggwright-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

let installing;
const packed = () => (installing ??= installPacked(join(scratch, 'packed')));

/** @type {Record<string, () => Promise<string>>} Each says what it has shown. */
const CHECKS = {
  publint: async () => checkPublint(await packed()),
  types: async () => checkTypes(await packed()),
  browser: async () => checkBrowser(await packed()),
  examples: async () => checkExamples(await packed()),
  domain: async () => checkDomain(await packed()),
  git: () => checkGitInstall(join(scratch, 'git')),
};

/** @param {string[]} names */
async function runInTurn(names) {
  for (const name of names) {
    const start = performance.now();
    try {
      const shown = await CHECKS[name]();
      console.log(`${name}: ${shown} (${Math.round((performance.now() - start) / 1000)} s)`);
    } catch (error) {
      console.error(`${name} failed: ${error.message}`);
      process.exitCode = 1;
    }
  }
}

const known = Object.keys(CHECKS);
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
if (!names.every((name) => known.includes(name))) {
  console.error(`The checks are ${known.join(', ')}.`);
  process.exit(2);
}
// The install from git shares nothing with the others, so it runs beside them.
await Promise.all([
  runInTurn(names.filter((name) => name === 'git')),
  runInTurn(names.filter((name) => name !== 'git')),
]);
