// The (T) correction and density-fitted MP2, whose intermediates are far larger than their inputs.
import { readFileSync } from 'node:fs';
import { EggwrightError } from 'eggwright';
import { optimizeTensors } from 'eggwright/tensor';
import type { Ranges } from '../ccsd/problem.js';
import { type PythonPeer, received, type Shapes } from '../peer-process.js';
import type { Row } from '../suite.js';
import { awaited, inTurn, once } from '../turns.js';

/** As a share of the energy. */
const TOLERANCE = 1e-10;
/** The limit, over the size of the inputs. */
const MEMORY = 2;
const MEGABYTES = Float64Array.BYTES_PER_ELEMENT / 1e6;

const race =
  (name: string, method: string) =>
  async (peer: PythonPeer, { occupied, virtual }: Ranges): Promise<Row[]> => {
    const shapes = await peer.ask<Shapes>(method, occupied, virtual);
    const inputs = received(peer, shapes);
    const given = Object.values(inputs).reduce((sum, { data }) => sum + data.length, 0);
    const text = readFileSync(
      new URL(`../../examples/chemistry/${name}.tensor`, import.meta.url),
      'utf8',
    );
    const plan = await optimizeTensors(text, { shapes, memoryLimit: MEMORY * given });
    const { result: program, seconds: compileSeconds } = await once(() => plan.compile('openmp'));
    try {
      let [energy, expected] = [NaN, NaN];
      const sides = [
        awaited(async () => ([energy] = Object.values(await program.run(inputs))[0].data)),
        async () => {
          const answer = await peer.ask<{ seconds: number; energy: number }>('run');
          return ((expected = answer.energy), answer);
        },
      ];
      const [ours, theirs] = await inTurn(sides, { rounds: 3, settling: 0.25 });
      const maxError = Math.abs(energy / expected - 1);
      if (!(maxError <= TOLERANCE))
        throw new EggwrightError(`the energy of ${name} is ${energy}, but PySCF's is ${expected}`);
      const row = {
        name: `${name} ${occupied}x${virtual}`,
        peer: 'pyscf',
        speedup: theirs.seconds / ours.seconds,
        maxError,
        seconds: ours.seconds,
        peerSeconds: theirs.seconds,
        megabytes: MEGABYTES * (program.peakMemory ?? NaN),
        inputMegabytes: MEGABYTES * given,
        gigaflop: plan.steps.reduce((sum, { operations }) => sum + operations, 0) / 1e9,
        searchSeconds: plan.seconds,
        compileSeconds,
      };
      return [row];
    } finally {
      await program.dispose();
    }
  };

export const triples = race('triples', 'prepare_triples');
export const densityFitted = race('df-mp2', 'prepare_density_fitted');
