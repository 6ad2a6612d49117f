// npm run bench -- chemistry [OCCUPIEDxVIRTUAL...] [--one-core]
// One iteration of closed-shell CCSD with its symmetries, beside PySCF on the same BLAS and threads.
import { EggwrightError, InputError, NoImplementationError, ToolchainError } from 'eggwright';
import { einsum, optimizeTensors } from 'eggwright/tensor';
import { type Arrays, example, type Ranges, relativeError } from '../ccsd/problem.js';
import { findPython, type Wanted } from '../ccsd/python.js';
import { confineTo, loadedBlas } from '../machine.js';
import { type PythonPeer, startScript } from '../peer-process.js';
import type { Row, Suite } from '../suite.js';
import { awaited, inTurn, once, selfTimed } from '../turns.js';

const SIZES = ['10x80', '20x160'];
const TOLERANCE = 1e-10;
const MEMORY = 1.5;
const BYTES = Float64Array.BYTES_PER_ELEMENT;
const TURNS = { rounds: 5, settling: 0.25 };
const PYSCF: Wanted = { module: 'pyscf', packages: ['pyscf>=2.6'] };

type Shapes = Record<string, number[]>;

export const suite: Suite = async function* (parameters) {
  const words = parameters.filter((word) => word !== '--one-core');
  const sizes = (words.length > 0 ? words : SIZES).map(rangesOf);
  const cores = words.length < parameters.length ? 1 : 2;
  confineTo(cores);
  const blas = await ourBlas();
  const python = blas === undefined ? undefined : findPython(blas, PYSCF);
  if (!python) {
    const need = 'OpenMP with one known BLAS, and micromamba to install a PySCF that calls it';
    return console.error(`Skipping chemistry: it needs ${need}.`);
  }
  const peer = startScript('bench/chemistry/run_pyscf.py', 'PySCF', python);
  try {
    const title = `One iteration on ${cores === 1 ? 'one core' : 'two cores'}, beside ${await peer.ask<string>('version')}`;
    for (const ranges of sizes) yield { title, rows: await race(peer, ranges) };
  } finally {
    await peer.dispose();
  }
};

function rangesOf(word: string): Ranges {
  const [, occupied, virtual] = /^(\d+)x(\d+)$/.exec(word)?.map(Number) ?? [];
  if (occupied > 1 && virtual > 1) return { occupied, virtual };
  throw new InputError(
    `the chemistry suite takes sizes such as ${SIZES.join(' or ')}, not "${word}"`,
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

const received = (peer: PythonPeer, shapes: Shapes): Arrays =>
  Object.fromEntries(
    Object.entries(shapes).map(([name, shape], position) => [
      name,
      { shape, data: peer.receive(String(position), Float64Array) },
    ]),
  );

/** The fastest plan, and the fastest within a multiple of the peer's memory. */
async function race(peer: PythonPeer, ranges: Ranges): Promise<Row[]> {
  const { occupied, virtual } = ranges;
  const inputs = received(peer, await peer.ask<Shapes>('prepare', occupied, virtual));
  const [shapes, peerBytes] = await peer.ask<[Shapes, number]>('results');
  const expected = received(peer, shapes);

  async function measured(name: string, memoryLimit?: number): Promise<Row> {
    // Both sides are given (ae|bf) with both pairs packed.
    const options = { ranges, packed: ['y'], memoryLimit };
    const plan = await optimizeTensors(example('closed-shell'), options);
    const { result: program, seconds: compileSeconds } = await once(() => plan.compile('openmp'));
    try {
      const first = await once(() => program.run(inputs));
      const maxError = relativeError(first.result, expected);
      if (!(maxError <= TOLERANCE))
        throw new EggwrightError(`the values of ${name} differ from PySCF's by ${maxError}`);
      const sides = [
        awaited(() => program.run({ t: inputs.t, T: inputs.T })),
        selfTimed((calls) => peer.ask('time', calls)),
      ];
      const [ours, theirs] = await inTurn(sides, TURNS);
      const repeated = plan.steps.filter((step) => !step.once);
      return {
        name,
        peer: 'pyscf',
        speedup: theirs.seconds / ours.seconds,
        maxError,
        seconds: ours.seconds,
        peerSeconds: theirs.seconds,
        megabytes: (BYTES * (program.peakMemory ?? NaN)) / 1e6,
        peerMegabytes: peerBytes / 1e6,
        gigaflop: repeated.reduce((sum, { operations }) => sum + operations, 0) / 1e9,
        searchSeconds: plan.seconds,
        compileSeconds,
        firstCallSeconds: first.seconds,
      };
    } finally {
      await program.dispose();
    }
  }

  const name = `ccsd ${occupied}x${virtual}`;
  const fastest = await measured(name);
  if (Number(fastest.megabytes) <= MEMORY * Number(fastest.peerMegabytes)) return [fastest];
  const limit = Math.floor((MEMORY * peerBytes) / BYTES);
  const within = `${name} within ${MEMORY} times the memory`;
  try {
    return [fastest, await measured(within, limit)];
  } catch (error) {
    if (!(error instanceof NoImplementationError)) throw error;
    console.error(`${within}: ${error.message}`);
    return [fastest];
  }
}
