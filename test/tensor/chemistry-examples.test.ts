// The two forms of CCSD in examples/ccsd, iterated as `npm start` does, against PySCF's energies.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readNpz } from 'eggwright/emit';
import { optimizeTensors } from 'eggwright/tensor';
import { converge } from '../../examples/ccsd/converge.js';
import { inSpinOrbitals } from '../../examples/ccsd/spin-orbitals.js';
import { example } from './ccsd.js';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url));

describe.each([
  ['sto3g', 'test/data/water-sto3g/inputs.npz'],
  ['631g', 'examples/ccsd/water-631g.npz'],
])('water in %s', (basis, archive) => {
  test.each(['closed-shell', 'spin-orbital'])('%s', async (form) => {
    const expected = JSON.parse(String(read(`test/data/water-${basis}/expected.json`)));
    const closed = readNpz(read(archive));
    const inputs = form === 'closed-shell' ? closed : inSpinOrbitals(closed);
    const shapes = Object.fromEntries(Object.entries(inputs).map(([name, it]) => [name, it.shape]));
    const plan = await optimizeTensors(example(form), { shapes, extractor: 'greedy' });
    const program = await plan.compile('js');
    const energies: number[] = [];
    for await (const { energy } of converge(program, inputs)) energies.push(energy);
    await program.dispose();
    expect(energies[0]).toBeCloseTo(expected.mp2_correlation_energy, 9);
    expect(energies[1]).toBeCloseTo(expected.energy_after_iteration[0], 9);
    expect(energies.at(-1)).toBeCloseTo(expected.ccsd_correlation_energy, 9);
    // Without DIIS it takes about 30.
    expect(energies.length).toBeLessThan(22);
  });
});
