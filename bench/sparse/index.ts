// npm run bench -- sparse [usual|large] [5-point|27-point|shuffled]: conjugate gradients and matrix powers beside SciPy's.
// `speedupWithSetUp` takes our search, compiling, layout and first call together.
import { InputError } from 'eggwright';
import { compilePowers, compileSolver, type SparseVariant } from 'eggwright/sparse';
import { confineTo, useEmptyCache } from '../machine.js';
import { peakMemory } from '../memory.js';
import { type PythonPeer, startPython } from '../peer-process.js';
import { largestError, type Row, type Suite } from '../suite.js';
import { awaited, inTurn, once, selfTimed } from '../turns.js';
import { grid, type Matrix, noise, shuffled, triangles, varying } from './matrices.js';

interface Case {
  readonly name: string;
  readonly make: () => Matrix;
  /** Both sides take so many steps from zero, unless they converge first. */
  readonly iterations: number;
  readonly powers?: number;
  readonly rounds?: number;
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
  large: [
    {
      name: 'shuffled mesh 3163^2',
      make: () => shuffled(triangles(3163)),
      iterations: 12,
      rounds: 1,
    },
  ],
};

const TOLERANCE = 1e-8;
const ROUNDS = 3;
const SETTLING_SECONDS = 0.1;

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

/** Sets our side up, and makes the first call, which also maps the pages of the vectors. */
async function start<Kernel extends { readonly variant: SparseVariant }, Result>(
  compile: () => Promise<Kernel>,
  call: (kernel: Kernel) => Promise<Result>,
): Promise<{
  again: () => Promise<Result>;
  result: Result;
  firstSeconds: number;
  columns: object;
}> {
  const { result, peakMiB, addedMiB } = await peakMemory(async () => {
    const setUp = await once(compile);
    return { setUp, first: await once(() => call(setUp.result)) };
  });
  const { setUp, first } = result;
  const firstSeconds = setUp.seconds + first.seconds;
  const variant = describe(setUp.result.variant);
  return {
    again: () => call(setUp.result),
    result: first.result,
    firstSeconds,
    columns: { setUpSeconds: setUp.seconds, firstSeconds, peakMiB, addedMiB, variant },
  };
}

/** Times our call in turn with the peer's `request`, and compares `found` with the peer's result. */
async function race(
  { name, rounds = ROUNDS }: Case,
  { again, firstSeconds }: { again: () => Promise<unknown>; firstSeconds: number },
  found: Float64Array,
  peer: PythonPeer | undefined,
  ...request: [method: string, ...parameters: number[]]
): Promise<Row> {
  const sides = [awaited(again)];
  if (peer) sides.push(selfTimed((calls) => peer.ask(...request, calls)));
  const { result, peakMiB } = await peakMemory(
    () => inTurn(sides, { rounds, settling: SETTLING_SECONDS }),
    peer?.pid,
  );
  const [seconds, peerSeconds] = result.map((timing) => timing.seconds);
  if (!peer) return { name, seconds };
  await peer.ask('save');
  return {
    name,
    peer: 'scipy',
    speedup: peerSeconds / seconds,
    speedupWithSetUp: peerSeconds / firstSeconds,
    maxError: largestError(found, peer.receive('result', Float64Array)),
    seconds,
    peerSeconds,
    peerPeakMiB: peakMiB,
  };
}

async function solverRow(
  one: Case,
  matrix: Matrix,
  b: Float64Array,
  peer?: PythonPeer,
): Promise<Row> {
  const ours = await start(
    () => compileSolver(matrix),
    (solver) => solver.solve(b, { tolerance: TOLERANCE, iterationLimit: one.iterations }),
  );
  const { x, products, residual } = ours.result;
  return {
    ...(await race(one, ours, x, peer, 'solve', TOLERANCE, one.iterations)),
    name: `CG, ${one.name}`,
    products,
    residual,
    ...(await peer?.ask<object>('outcome')),
    ...ours.columns,
  };
}

async function powersRow(
  one: Case,
  count: number,
  matrix: Matrix,
  x: Float64Array,
  peer?: PythonPeer,
): Promise<Row> {
  // Like the peer, it makes new arrays in each call.
  const ours = await start(
    () => compilePowers(matrix, count),
    (kernel) => kernel.run(x),
  );
  return {
    ...(await race(one, ours, ours.result.vectors[count - 1], peer, 'powers', count)),
    name: `${count} powers, ${one.name}`,
    ...ours.columns,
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
  useEmptyCache();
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
        if (one.powers) rows.push(await powersRow(one, one.powers, matrix, b, peer));
      }
      yield { title: `Sparse matrices at the ${part} size, on 2 cores`, rows };
    }
  } finally {
    await peer?.dispose();
  }
};
