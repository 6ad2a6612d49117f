// One iteration of CCSD on real cores, beside NumPy with opt_einsum and a large dgemm.
import { EggwrightError } from 'eggwright';
import type { Row, Table } from '../suite.js';
import { confineTo } from '../machine.js';
import { DGEMM_SIDE, type Peer, startPeer } from './peer.js';
import { operationsAsWritten, randomInputs, type Ranges, relativeError } from './problem.js';
import { findPython, type Python } from './python.js';
import { prepare, type Prepared } from './targets.js';
import { inTurn, timed, type Timing } from './turns.js';

const CORES = 2;
const TOLERANCE = 1e-10;
const DGEMM_OPERATIONS = 2 * DGEMM_SIDE ** 3;

export async function* iteration(ranges: Ranges): AsyncIterable<Table> {
  confineTo(CORES);
  const inputs = randomInputs(ranges);
  const ours: Prepared[] = [];
  let peer: Peer | undefined;
  try {
    for (const target of ['openmp', 'mpi'] as const) {
      const prepared = await prepare(target, CORES, ranges, inputs);
      if (prepared) ours.push(prepared);
    }
    if (ours.length === 0) return;
    const python = pythonBeside(ours);
    peer = python && startPeer(python, inputs);
    yield preparationTable(ours, python);

    const timings = await inTurn([
      ...ours.map(({ program }) => async () => {
        const [outputs, seconds] = await timed(() => program.run({ t: inputs.t, T: inputs.T }));
        return { outputs, seconds };
      }),
      ...(['hoisted', 'written', 'dgemm'] as const).flatMap(
        (work) => peer?.run.bind(peer, work) ?? [],
      ),
    ]);
    yield* timingTables(ranges, ours, timings);
  } finally {
    await peer?.dispose();
    for (const { program } of ours) await program.dispose();
  }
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
  const rows: Row[] = ours.map(({ program, preparation, blas }) => ({
    name: `preparing ${program.target}`,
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
  timings: readonly Timing[],
): Iterable<Table> {
  const [hoisted, written, dgemm]: (Timing | undefined)[] = timings.slice(ours.length);
  const iterations = timings.filter((timing) => timing !== dgemm);
  const measured = (name: string, timing: Timing): Row => {
    const { seconds, bestSeconds, outputs } = timing;
    const others = iterations.filter((other) => other !== timing);
    if (others.length === 0) return { name, seconds, bestSeconds };
    const maxError = Math.max(...others.map((other) => relativeError(outputs, other.outputs)));
    if (!(maxError <= TOLERANCE))
      throw new EggwrightError(`the values of ${name} differ from another side's by ${maxError}`);
    return { name, seconds, bestSeconds, maxError };
  };

  const rows = ours.map(({ program }, n): Row => ({
    ...measured(program.target, timings[n]),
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
      ...ours.map(({ program, operations }, n) => ({
        name: `rate of ${program.target}`,
        ...rateOf(operations, timings[n]),
        shareAsWritten: rateOf(asWritten, timings[n]).shareOfDgemm,
      })),
      { name: `dgemm of side ${DGEMM_SIDE}`, ...rateOf(DGEMM_OPERATIONS, dgemm) },
    ],
  };
}
