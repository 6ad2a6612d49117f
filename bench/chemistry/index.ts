// npm run bench -- chemistry [ccsd|triples|df-mp2...] [OCCUPIEDxVIRTUAL...] [--one-core]
// Methods of quantum chemistry beside PySCF's own, on the same BLAS and threads.
import { InputError, ToolchainError } from 'eggwright';
import { einsum } from 'eggwright/tensor';
import type { Ranges } from '../ccsd/problem.js';
import { confineTo, loadedBlas } from '../machine.js';
import { startScript } from '../peer-process.js';
import { findPython, type Wanted } from '../python.js';
import type { Suite } from '../suite.js';
import { ccsd } from './ccsd.js';
import { densityFitted, triples } from './energies.js';

const PYSCF: Wanted = { module: 'pyscf', packages: ['pyscf>=2.9'] };

const METHODS = {
  ccsd: { race: ccsd, script: 'run_ccsd', sizes: ['10x80', '20x160'] },
  triples: { race: triples, script: 'run_energies', sizes: ['10x40'] },
  'df-mp2': { race: densityFitted, script: 'run_energies', sizes: ['20x200', '50x500'] },
};

export const suite: Suite = async function* (parameters) {
  const named = Object.entries(METHODS).filter(([name]) => parameters.includes(name));
  const words = parameters.filter((word) => word !== '--one-core' && !Object.hasOwn(METHODS, word));
  const given = words.map(rangesOf);
  const cores = parameters.includes('--one-core') ? 1 : 2;
  confineTo(cores);
  const blas = await ourBlas();
  const python = blas === undefined ? undefined : findPython(blas, PYSCF);
  if (!python) {
    const need = 'OpenMP with one known BLAS, and micromamba to install a PySCF that calls it';
    return console.error(`Skipping chemistry: it needs ${need}.`);
  }
  for (const [name, { race, script, sizes }] of named.length > 0
    ? named
    : Object.entries(METHODS)) {
    const peer = startScript(`bench/chemistry/${script}.py`, 'PySCF', python);
    try {
      const title = `${name} on ${cores === 1 ? 'one core' : 'two cores'}, beside ${await peer.ask<string>('version')}`;
      for (const ranges of given.length > 0 ? given : sizes.map(rangesOf))
        yield { title, rows: await race(peer, ranges) };
    } finally {
      await peer.dispose();
    }
  }
};

function rangesOf(word: string): Ranges {
  const [, occupied, virtual] = /^(\d+)x(\d+)$/.exec(word)?.map(Number) ?? [];
  if (occupied > 1 && virtual > 1) return { occupied, virtual };
  throw new InputError(
    `the chemistry suite takes ${Object.keys(METHODS).join(', ')} and sizes such as 10x80, not "${word}"`,
  );
}

/** It is known once a product has run. */
async function ourBlas(): Promise<string | undefined> {
  const matrix = { shape: [64, 64], data: new Float64Array(64 * 64) };
  try {
    await einsum('ij,jk->ik', matrix, matrix, { target: 'openmp' });
  } catch (error) {
    if (!(error instanceof ToolchainError)) throw error;
  }
  const libraries = loadedBlas([process.pid]);
  return libraries.length === 1 ? libraries[0] : undefined;
}
