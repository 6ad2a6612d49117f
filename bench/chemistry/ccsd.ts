// One iteration of closed-shell CCSD with its symmetries, beside PySCF's.
import { EggwrightError, NoImplementationError } from 'eggwright';
import { optimizeTensors } from 'eggwright/tensor';
import { example, type Ranges, relativeError } from '../ccsd/problem.js';
import { type PythonPeer, received, type Shapes } from '../peer-process.js';
import type { Row } from '../suite.js';
import { awaited, inTurn, once, selfTimed } from '../turns.js';

const TOLERANCE = 1e-10;
const MEMORY = 1.5;
const BYTES = Float64Array.BYTES_PER_ELEMENT;
const TURNS = { rounds: 5, settling: 0.25 };

/** The fastest plan, and the fastest within a multiple of the peer's memory. */
export async function ccsd(peer: PythonPeer, ranges: Ranges): Promise<Row[]> {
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
