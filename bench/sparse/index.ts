// npm run bench -- sparse [usual|large] [5-point|27-point|shuffled]: conjugate gradients and matrix powers beside SciPy's.
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from 'eggwright';
import { compilePowers, compileSolver, type SparseVariant } from 'eggwright/sparse';
import { confineTo } from '../machine.js';
import { peakMemory } from '../memory.js';
import { type PythonPeer, startPython } from '../peer-process.js';
import type { Row, Suite } from '../suite.js';
import { summarize } from '../turns.js';
import { grid, type Matrix, noise, shuffled, triangles, varying } from './matrices.js';

interface Case {
  readonly name: string;
  readonly make: () => Matrix;
  /** Both sides take so many steps from zero, unless they converge first. */
  readonly iterations: number;
  readonly powers?: number;
}

// Weights vary, so that no entry is exact in f32 and no matrix is stored in fewer bytes for that.
const PARTS: Record<string, readonly Case[]> = {
  usual: [
    { name: '5-point 2000^2', make: () => grid([2000, 2000], false, varying), iterations: 60 },
    { name: '27-point 100^3', make: () => grid([100, 100, 100], true, varying), iterations: 40 },
    {
      name: 'shuffled mesh 1000^2',
      make: () => shuffled(triangles(1000)),
      iterations: 30,
      powers: 8,
    },
  ],
  large: [{ name: 'shuffled mesh 3163^2', make: () => shuffled(triangles(3163)), iterations: 12 }],
};

const TOLERANCE = 1e-8;
/** The sides of a short call take turns this often, and the best time of each counts. */
const ROUNDS = 2;
/** Idle threads spin for a while after their work, at the next side's cost. */
const SETTLING_MILLISECONDS = 100;

const describe = ({ order, tile, values, blockRows, depth }: SparseVariant): string =>
  [
    order !== 'given' && order,
    tile,
    values,
    blockRows > 0 && `blocks of ${blockRows}`,
    `k=${depth}`,
  ]
    .filter(Boolean)
    .join(', ');

async function timed<Result>(work: () => Promise<Result>): Promise<[number, Result]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

/** The best seconds of each side. */
async function alternate(
  rounds: number,
  sides: readonly (() => Promise<number>)[],
): Promise<number[]> {
  const times = sides.map((): number[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [n, side] of sides.entries()) {
      await sleep(SETTLING_MILLISECONDS);
      times[n].push(await side());
    }
  return times.map((list) => summarize(list).bestSeconds);
}

/** Against the peer's last result, as a share of its largest magnitude. */
async function errorOf(ours: Float64Array, peer: PythonPeer): Promise<number> {
  await peer.ask('save');
  const theirs = peer.receive('result', Float64Array);
  let [error, largest] = [0, 0];
  for (let at = 0; at < theirs.length; at++) {
    error = Math.max(error, Math.abs(ours[at] - theirs[at]));
    largest = Math.max(largest, Math.abs(theirs[at]));
  }
  return error / largest;
}

async function solverRow(
  { name, iterations }: Case,
  matrix: Matrix,
  b: Float64Array,
  peer?: PythonPeer,
): Promise<Row> {
  const options = { tolerance: TOLERANCE, iterationLimit: iterations };
  const { result, peakMiB, addedMiB } = await peakMemory(async () => {
    const [setUpSeconds, solver] = await timed(() => compileSolver(matrix));
    // This solve also maps the pages of the vectors.
    return { setUpSeconds, solver, solution: await solver.solve(b, options) };
  });
  const { setUpSeconds, solver, solution } = result;
  let theirs = { seconds: 0, products: 0, residual: 0 };
  const theirSide = async (python: PythonPeer): Promise<number> =>
    (theirs = await python.ask('solve', TOLERANCE, iterations)).seconds;
  const { result: times, ...memory } = await peakMemory(
    () =>
      alternate(1, [
        async () => (await timed(() => solver.solve(b, options)))[0],
        ...(peer ? [() => theirSide(peer)] : []),
      ]),
    peer?.pid,
  );
  return {
    name: `CG, ${name}`,
    ...(peer && {
      peer: 'scipy',
      speedup: times[1] / times[0],
      maxError: await errorOf(solution.x, peer),
    }),
    ...{
      seconds: times[0],
      setUpSeconds,
      products: solution.products,
      residual: solution.residual,
    },
    ...(peer && {
      peerProducts: theirs.products,
      peerResidual: theirs.residual,
      peerPeakMiB: memory.peakMiB,
    }),
    ...{ peakMiB, addedMiB, variant: describe(solver.variant) },
  };
}

async function powersRow(
  name: string,
  count: number,
  matrix: Matrix,
  x: Float64Array,
  peer?: PythonPeer,
): Promise<Row> {
  const { result, peakMiB, addedMiB } = await peakMemory(async () => {
    const [setUpSeconds, kernel] = await timed(() => compilePowers(matrix, count));
    return { setUpSeconds, kernel, ...(await kernel.run(x)) };
  });
  const { setUpSeconds, kernel, vectors } = result;
  // Like the peer, it makes new arrays in each call.
  const [seconds, peerSeconds] = await alternate(ROUNDS, [
    async () => (await timed(() => kernel.run(x)))[0],
    ...(peer ? [() => peer.ask<number>('powers', count)] : []),
  ]);
  return {
    name: `${count} powers, ${name}`,
    ...(peer && {
      peer: 'scipy',
      speedup: peerSeconds / seconds,
      maxError: await errorOf(vectors[count - 1], peer),
    }),
    ...{ seconds, setUpSeconds, peakMiB, addedMiB, variant: describe(kernel.variant) },
  };
}

export const suite: Suite = async function* (words) {
  const kindOf = ({ name }: Case): string => name.split(' ')[0];
  const [parts, kinds] = [Object.keys(PARTS), PARTS.usual.map(kindOf)];
  const unknown = words.find((word) => ![...parts, ...kinds].includes(word));
  if (unknown !== undefined)
    throw new InputError(
      `the sparse suite takes ${[...parts, ...kinds].join(', ')}, not ${unknown}`,
    );
  const named = (all: string[]): string[] =>
    all.some((word) => words.includes(word)) ? all.filter((word) => words.includes(word)) : all;
  confineTo(2);
  const peer = startPython('bench/sparse/run_scipy.py', 'scipy');
  try {
    for (const part of named(parts)) {
      const rows: Row[] = [];
      for (const one of PARTS[part].filter((it) => named(kinds).includes(kindOf(it)))) {
        const matrix = one.make();
        const b = noise(matrix.rows);
        const { rowStarts, columnIndices, values } = matrix;
        for (const [name, array] of Object.entries({ rowStarts, columnIndices, values, b }))
          peer?.send(name, array);
        await peer?.ask('load');
        rows.push(await solverRow(one, matrix, b, peer));
        if (one.powers) rows.push(await powersRow(one.name, one.powers, matrix, b, peer));
      }
      yield { title: `Sparse matrices at the ${part} size, on 2 cores`, rows };
    }
  } finally {
    await peer?.dispose();
  }
};
