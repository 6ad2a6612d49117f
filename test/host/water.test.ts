// One build of CCSD for water in two bases, called from C and from Python, against PySCF's energies.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { shellWith } from '../cli/shell.js';
import { Random } from '../random.js';
import { example } from '../tensor/ccsd.js';
import { hasNumpy, hasOpenmp } from '../toolchains.js';
import { bash, BLAS, CXX, fromRoot, STRICT } from './build.js';

/** The statements in another order, and so the addends of each that stand outside brackets. */
function shuffled(text: string, random: Random): string {
  const lines = text
    .replace(/#.*/g, '')
    .replace(/\n +(?=[+-])/g, ' ')
    .split('\n');
  const changed = lines.map((line) => {
    const [, left, right] = /^(\w+(?:\[[^\]]*\])?) = (.*)/.exec(line) ?? [];
    if (left === undefined) return line;
    const addends = right.split(/ (?=[+-] (?![^(]*\)))/);
    const signed = addends.map((it) => (/^[+-]/.test(it) ? it : `+ ${it}`));
    return `${left} = ${random.shuffle(signed).join(' ').replace(/^\+ /, '')}`;
  });
  return `${random.shuffle(changed).join('\n')}\n`;
}

const { folder, read, succeed } = shellWith({
  'written.tensor': example('ccsd'),
  'shuffled.tensor': shuffled(example('closed-shell'), new Random(17)),
});

const ARCHIVES = ['examples/host/water-sto3g.npz', 'examples/ccsd/water-631g.npz'].map(fromRoot);
const ENERGIES = ['sto3g', '631g'].map(
  (basis) =>
    JSON.parse(readFileSync(fromRoot(`test/data/water-${basis}/expected.json`), 'utf8'))
      .ccsd_correlation_energy,
);

function expectEnergies(printed: string): void {
  const found = printed.match(/-0\.\d+/g)!.map(Number);
  expect(found).toHaveLength(2);
  found.forEach((energy, n) => expect(Math.abs(energy - ENERGIES[n])).toBeLessThan(1e-9));
}

test.skipIf(!hasOpenmp || !hasNumpy)('shuffled equations serve the same caller', () => {
  function build(file: string, ranges: string) {
    succeed(
      `optimize ${file} --target openmp --name ccsd -o ccsd.cpp --extractor greedy --range ${ranges} --variable occupied,virtual`,
    );
    bash(folder, `${CXX} -O0 -shared -fPIC ccsd.cpp ${BLAS} -o libccsd.so`);
    const positional = /\nvoid ccsd\([^)]*/.exec(String(read('ccsd.cpp')))![0];
    return { header: String(read('ccsd.h')), positional };
  }
  const first = build('written.tensor', 'occupied=10,virtual=80');
  bash(
    folder,
    `gcc -std=c99 -pedantic ${STRICT} -I. '${fromRoot('examples/host/water.c')}' ./libccsd.so -o water
     ${ARCHIVES.map((path, n) => `python3 -m zipfile -e '${path}' molecule${n}`).join('\n')}`,
  );
  const callers = [
    './water molecule0 molecule1',
    `python3 -m water libccsd.so '${ARCHIVES.join("' '")}'`,
  ];
  for (const caller of callers) expectEnergies(bash(folder, caller));

  // These equations also declare symmetries, so the plan packs. The C program is not built again.
  const second = build('shuffled.tensor', 'occupied=30,virtual=30');
  expect(second.positional).not.toBe(first.positional);
  expect(String(read('ccsd.cpp'))).toContain('packed in');
  expect(second.header).toBe(first.header);
  for (const caller of callers) expectEnergies(bash(folder, caller));
});
