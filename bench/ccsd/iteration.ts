// One iteration of CCSD on real cores, beside NumPy with opt_einsum and a large dgemm.
import { EggwrightError } from 'eggwright';
import type { Row, Table } from '../suite.js';
import { confineTo } from '../machine.js';
import { awaited, inTurn, selfTimed, type Side, type Timing } from '../turns.js';
import { DGEMM_SIDE, type Peer, startPeer } from './peer.js';
import {
  type Arrays,
  operationsAsWritten,
  type Ranges,
  relativeError,
  symmetricInputs,
} from './problem.js';
import { findPython, type Python } from '../python.js';
import { prepare, type Prepared } from './targets.js';

const CORES = 2;
const TOLERANCE = 1e-10;
const DGEMM_OPERATIONS = 2 * DGEMM_SIDE ** 3;
/** The threads of a BLAS spin longer than those of OpenMP. */
const SETTLING_SECONDS = 0.25;

interface Outcome extends Timing {
  readonly outputs: Arrays;
}

export async function* iteration(ranges: Ranges): AsyncIterable<Table> {
  confineTo(CORES);
  const inputs = symmetricInputs(ranges);
  const ours: Prepared[] = [];
  let peer: Peer | undefined;
  try {
    for (const isSymmetric of [true, false])
      for (const target of ['openmp', 'mpi'] as const) {
        const prepared = await prepare(target, isSymmetric, CORES, ranges, inputs);
        if (prepared) ours.push(prepared);
      }
    if (ours.length === 0) return;
    const python = pythonBeside(ours);
    peer = python && startPeer(python, inputs);
    yield preparationTable(ours, python);

    yield* timingTables(ranges, ours, await race(ours, peer, { t: inputs.t, T: inputs.T }));
  } finally {
    await peer?.dispose();
    for (const { program } of ours) await program.dispose();
  }
}

async function race(
  ours: readonly Prepared[],
  peer: Peer | undefined,
  amplitudes: Arrays,
): Promise<Outcome[]> {
  const latest: Arrays[] = [];
  const sides: Side[] = ours.map(({ program }, n) =>
    awaited(async () => (latest[n] = await program.run(amplitudes))),
  );
  if (peer)
    for (const work of ['hoisted', 'written', 'dgemm'] as const) {
      const n = sides.length;
      const time = async (calls: number): Promise<number[]> => {
        const times: number[] = [];
        while (times.length < calls) {
          const { seconds, outputs } = await peer.run(work);
          times.push(seconds);
          latest[n] = outputs;
        }
        return times;
      };
      sides.push(selfTimed(time));
    }
  const timings = await inTurn(sides, { settling: SETTLING_SECONDS });
  return timings.map((timing, n) => ({ ...timing, outputs: latest[n] }));
}

function pythonBeside(ours: readonly Prepared[]): Python | undefined {
  const libraries = [...new Set(ours.flatMap(({ blas }) => blas))];
  const known = libraries.length === 1 && ours.every(({ blas }) => blas.length > 0);
  const python = known ? findPython(libraries[0]) : undefined;
  if (python) return python;
  const reason = known
    ? `no NumPy with opt_einsum calls ${libraries[0]}. Install micromamba, and run this again`
    : `they need the one BLAS that all our code loads, but it loads: ${libraries.join(', ') || 'none that is known'}`;
  console.error(`Skipping opt_einsum and dgemm: ${reason}.`);
  return undefined;
}

function preparationTable(ours: readonly Prepared[], python: Python | undefined): Table {
  const rows: Row[] = ours.map(({ name, preparation, blas }) => ({
    name: `preparing ${name}`,
    ...preparation,
    blas: blas.join(' '),
  }));
  if (python) rows.push({ name: python.versions, blas: python.blas });
  return { title: 'Before the timed calls. The first call sets the constants up.', rows };
}

/** @param timings Ours, and then the peer's if it ran. */
function* timingTables(
  ranges: Ranges,
  ours: readonly Prepared[],
  timings: readonly Outcome[],
): Iterable<Table> {
  const [hoisted, written, dgemm]: (Outcome | undefined)[] = timings.slice(ours.length);
  const iterations = timings.filter((timing) => timing !== dgemm);
  const measured = (name: string, timing: Outcome): Row => {
    const { seconds, bestSeconds, outputs } = timing;
    const others = iterations.filter((other) => other !== timing);
    if (others.length === 0) return { name, seconds, bestSeconds };
    const maxError = Math.max(...others.map((other) => relativeError(outputs, other.outputs)));
    if (!(maxError <= TOLERANCE))
      throw new EggwrightError(`the values of ${name} differ from another side's by ${maxError}`);
    return { name, seconds, bestSeconds, maxError };
  };

  const rows = ours.map(({ name }, n): Row => ({
    ...measured(name, timings[n]),
    ...(hoisted &&
      written && {
        peer: 'opt_einsum',
        speedup: hoisted.seconds / timings[n].seconds,
        speedupOverWritten: written.seconds / timings[n].seconds,
      }),
  }));
  if (hoisted) rows.push(measured('opt_einsum', hoisted));
  if (written) rows.push(measured('opt_einsum as written', written));
  const size = `${ranges.occupied} occupied and ${ranges.virtual} virtual orbitals`;
  yield { title: `One iteration at ${size} on ${CORES} cores. Seconds are medians.`, rows };

  if (!dgemm) return;
  const rateOf = (operations: number, { seconds }: Timing): Record<string, number> => ({
    gigaflop: operations / 1e9,
    gigaflopsPerSecond: operations / seconds / 1e9,
    shareOfDgemm: operations / seconds / (DGEMM_OPERATIONS / dgemm.seconds),
  });
  const asWritten = operationsAsWritten(ranges);
  yield {
    title: `Rates, by the operations that a call executes. As written there are ${(asWritten / 1e9).toPrecision(3)} GFLOP.`,
    rows: [
      ...ours.map(({ name, operations }, n) => ({
        name: `rate of ${name}`,
        ...rateOf(operations, timings[n]),
        shareAsWritten: rateOf(asWritten, timings[n]).shareOfDgemm,
      })),
      { name: `dgemm of side ${DGEMM_SIDE}`, ...rateOf(DGEMM_OPERATIONS, dgemm) },
    ],
  };
}
