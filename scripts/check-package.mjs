// Installs the package in empty folders, from `npm pack` and from this repository's git URL, and
// runs one CCSD iteration in each through the command and through the import.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const example = 'node_modules/eggwright/dist/examples/ccsd';
const { mp2_correlation_energy: expected } = JSON.parse(
  readFileSync(join(root, 'test/data/water-631g/expected.json'), 'utf8'),
);
const withoutRust = (process.env.PATH ?? '')
  .split(delimiter)
  .filter((folder) => !/cargo|rust|eggwright[/\\]toolchains/.test(folder))
  .join(delimiter);

/**
 * @param {string} cwd
 * @param {string} command
 * @param {...string} parameters
 * @returns {string} what it printed
 */
const run = (cwd, command, ...parameters) =>
  execFileSync(command, parameters, {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, PATH: withoutRust },
    stdio: ['ignore', 'pipe', 'inherit'],
  });

const USER_PROGRAM = `
import { readFileSync } from 'node:fs';
import { readNpz } from 'eggwright/emit';
import { optimizeTensors } from 'eggwright/tensor';

const water = readNpz(readFileSync('${example}/water-631g.npz'));
const plan = await optimizeTensors(readFileSync('${example}/ccsd.tensor', 'utf8'), {
  grid: [2],
  ranges: { virtual: 8, occupied: 5 },
  timeLimit: 5,
});
const imported = await (await plan.compile('js')).run({ ...water });
const commanded = readNpz(readFileSync('next.npz'));
console.log(JSON.stringify([imported.E.data[0], commanded.E.data[0]]));
`;

const scratch = mkdtempSync(join(tmpdir(), 'eggwright-package-'));
try {
  run(root, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  const sources = {
    pack: join(scratch, readdirSync(scratch)[0]),
    git: `git+${pathToFileURL(root)}`,
  };
  for (const [name, source] of Object.entries(sources)) {
    const folder = join(scratch, name);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{}');
    writeFileSync(join(folder, 'main.mjs'), USER_PROGRAM);
    run(folder, 'npm', 'install', '--silent', source);
    run(
      folder,
      'node_modules/.bin/eggwright',
      ...[
        'run',
        `${example}/ccsd.tensor`,
        '--inputs',
        `${example}/water-631g.npz`,
        '--out',
        'next.npz',
      ],
      ...['--grid', '2x2', '--target', 'js', '--time-limit', '5'],
    );
    // At the starting amplitudes the energy is that of MP2.
    for (const energy of JSON.parse(run(folder, process.execPath, 'main.mjs'))) {
      assert.ok(
        Math.abs(energy - expected) < 1e-10,
        `${name}: the energy is ${energy}, not ${expected}`,
      );
    }
    console.log(`installed from ${name}: the command and the import give the right energy`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
