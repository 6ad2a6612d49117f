// From the CCSD equations to distributed C++, and to the correlation energy of water in 6-31G.
// The equations are those for closed shells, or with --spin-orbital those for spin orbitals.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { readNpz } from 'eggwright/emit';
import { optimizeTensors, parseTensors } from 'eggwright/tensor';
import { converge } from './converge.js';
import { inSpinOrbitals } from './spin-orbitals.js';

/** PySCF's RCCSD for the same integrals, in hartree. */
const REFERENCE_ENERGY = -0.135379499612;
const TOLERANCE = 1e-9;

const { values } = parseArgs({ options: { 'spin-orbital': { type: 'boolean' } } });
const form = values['spin-orbital'] ? 'spin-orbital' : 'closed-shell';

// The archive holds the integrals, the orbital energies, and the MP2 amplitudes t and T.
const archive = readNpz(await readFile(new URL('water-631g.npz', import.meta.url)));
const water = form === 'spin-orbital' ? inSpinOrbitals(archive) : archive;
const file = `${form}.tensor`;
const ccsd = parseTensors(await readFile(new URL(file, import.meta.url)), { file });

// 1. Search. The shapes of the arrays take the place of the ranges in the file.
console.log(`Optimizing one iteration of ${form} CCSD for water/6-31G on a 2x2 grid...`);
const shapes = Object.fromEntries(ccsd.inputs.map((name) => [name, water[name].shape]));
const plan = await optimizeTensors(ccsd, { grid: [2, 2], shapes });
const count = (value: number): string => Math.round(value).toLocaleString('en-US');
const time = (seconds: number): string => `${(1000 * seconds).toFixed(3)} ms`;
const proof = plan.optimal
  ? 'proven cheapest under the rules'
  : `the lower bound is ${time(plan.lowerBound)}`;
console.log(`  Steps            ${plan.steps.length}
  Predicted time   ${time(plan.cost)} (${proof})
  Peak memory      ${count(plan.peakMemory)} elements on each process
  Implementations  about 1e${plan.implementations.toString().length - 1}
  Search           ${plan.seconds.toFixed(1)} s, ${plan.stopReason}\n`);

// 2. Write the plan as C++ for ROTE.
await mkdir('out', { recursive: true });
for (const source of await plan.emit('rote', { name: 'ccsd' })) {
  await writeFile(join('out', source.name), source.text);
  console.log(`Wrote ${join('out', source.name)}`);
}

// 3. Plan for this machine, compile once and call many times. Water is too small to repay a C++ compile.
const iterate = await (await optimizeTensors(ccsd, { shapes })).compile();
console.log(`\nRunning on the ${iterate.target} target.`);
let energy = 0;
console.log('\nIteration  Correlation energy     Change');
try {
  for await (const step of converge(iterate, water)) {
    energy = step.energy;
    console.log(
      String(step.iteration).padStart(9),
      energy.toFixed(12).padStart(19),
      step.change.toExponential(1).padStart(10),
    );
  }
} finally {
  await iterate.dispose();
}

console.log(`\nCCSD correlation energy: ${energy.toFixed(12)} hartree`);
console.log(`PySCF gives:             ${REFERENCE_ENERGY.toFixed(12)} hartree`);
if (!(Math.abs(energy - REFERENCE_ENERGY) <= TOLERANCE)) {
  console.error(`The two differ by more than ${TOLERANCE}.`);
  process.exitCode = 1;
}
