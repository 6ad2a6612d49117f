import { readFileSync } from 'node:fs';
import { readNpz } from 'eggwright/emit';

const path = (name: string) => new URL(`../../${name}`, import.meta.url);

export const example = (name: string) => readFileSync(path(`examples/ccsd/${name}.tensor`), 'utf8');

export const baseline = JSON.parse(readFileSync(path('bench/dxter-baseline.json'), 'utf8')).terms;

export const termText = (name: string) =>
  example(`terms/${{ z: 'z-singles', Z: 'Z-doubles' }[name] ?? name}`);

const arrays = (name: string) => readNpz(readFileSync(path(name)), { file: name });

/** Water in the 6-31G basis after two updates, and what NumPy and PySCF make of it. */
export const step = arrays('test/data/water-631g/step.npz');
export const water = { ...arrays('examples/ccsd/water-631g.npz'), t: step.t, T: step.T };
export const shapes = Object.fromEntries(
  Object.entries(water).map(([name, { shape }]) => [name, shape]),
);
export const expected = JSON.parse(
  readFileSync(path('test/data/water-631g/expected.json'), 'utf8'),
);
