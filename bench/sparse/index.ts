// npm run bench -- sparse [PARTS] [MATRICES] [PRECONDITIONERS] [steps=N]: whole solves beside SciPy's.
// Each timed call is given only the matrix and b, and checks and sets up all that it needs. An untimed
// call before it fills the caches of compiled code and of searches.
// `steps=N` ends both sides after N products or so.
import { InputError } from 'eggwright';
import {
  conjugateGradients,
  matrixPowers,
  type SolverOptions,
  type SparseVariant,
  type Stencil,
} from 'eggwright/sparse';
import { confineTo } from '../machine.js';
import { peakMemory } from '../memory.js';
import { type PythonPeer, startPython } from '../peer-process.js';
import { largestError, type Row, type Suite } from '../suite.js';
import { inTurn, once, selfTimed, type Side } from '../turns.js';
import {
  coupled,
  grid,
  inverseDiagonal,
  type Matrix,
  nearInverse,
  noise,
  shifted,
  shuffled,
  triangles,
  varying,
} from './matrices.js';

interface Case {
  /** Its first word chooses it. */
  readonly name: string;
  readonly make: () => Matrix;
  /** What we get in place of the matrix. */
  readonly stencil?: Stencil;
  readonly powers?: number;
}

/** A conductivity that changes smoothly over three decades, on a square of this side. */
const layers = (side: number): Matrix =>
  grid([side, side], false, (low, high) => {
    const wave = Math.sin((9 * (low % side)) / side) * Math.sin((7 * low) / side ** 2);
    return varying(low, high) * 10 ** (1.5 * wave);
  });

const STAR = [0, 1, 2].flatMap((axis) => [-1, 1].map((step) => [0, 0, 0].with(axis, step)));

// Weights vary, so that no entry is exact in f32 and no matrix is stored in fewer bytes for that.
const PARTS: Record<string, readonly Case[]> = {
  small: [
    { name: 'tiny 5-point 30^2', make: () => grid([30, 30], false, varying) },
    { name: 'mesh 100^2', make: () => shuffled(triangles(100)) },
    { name: 'coupled mesh 100^2 x 3', make: () => coupled(triangles(100), 3) },
    { name: 'layers 300^2', make: () => layers(300) },
    {
      name: 'time-step 7-point 100^3',
      make: () => shifted(grid([100, 100, 100], false, varying), 1),
    },
    {
      name: 'stencil 7-point 64^3',
      make: () => grid([64, 64, 64], false),
      stencil: {
        shape: [64, 64, 64],
        boundary: 'zero',
        offsets: [[0, 0, 0], ...STAR],
        coefficients: [6, ...STAR.map(() => -1)],
      },
    },
  ],
  usual: [
    { name: '5-point 2000^2', make: () => grid([2000, 2000], false, varying) },
    { name: '27-point 100^3', make: () => grid([100, 100, 100], true, varying) },
    { name: 'shuffled mesh 1000^2', make: () => shuffled(triangles(1000)), powers: 8 },
  ],
  large: [{ name: 'shuffled mesh 3163^2', make: () => shuffled(triangles(3163)) }],
};

const PRECONDITIONERS: Record<string, (matrix: Matrix) => SolverOptions['preconditioner']> = {
  none: () => undefined,
  jacobi: () => 'jacobi',
  chebyshev: () => 'chebyshev',
  matrix: (matrix) => nearInverse(matrix, 0.4),
  function(matrix) {
    const inverse = inverseDiagonal(matrix);
    return (r, z) => {
      for (let row = 0; row < r.length; row++) z[row] = inverse[row] * r[row];
    };
  },
};

const TOLERANCE = 1e-8;
const SETTLING_SECONDS = 0.1;
/** A call that takes longer than this is timed once, and a shorter one three times. */
const LONG_SECONDS = 0.5;

const describe = ({ order, tile, values, blockRows, depth, threads }: SparseVariant): string =>
  [
    order !== 'given' && order,
    tile,
    values !== 'f64' && values,
    blockRows > 0 && `blocks of ${blockRows}, k=${depth}`,
    threads === 1 && '1 thread',
  ]
    .filter(Boolean)
    .join(', ');

/** Our first call, which is not timed against the peer. */
async function first<Result extends { readonly variant: SparseVariant }>(
  call: () => Promise<Result>,
): Promise<{ result: Result; columns: object }> {
  const { result, peakMiB, addedMiB } = await peakMemory(call);
  return { result, columns: { peakMiB, addedMiB, variant: describe(result.variant) } };
}

/** Times our call in turn with each of the peer's requests, of which the fastest counts. */
async function race(
  call: () => Promise<unknown>,
  found: Float64Array,
  peer: PythonPeer | undefined,
  requests: readonly [method: string, ...parameters: unknown[]][],
): Promise<Omit<Row, 'name'> & { readonly fastest?: number }> {
  const ours = selfTimed(async (calls) => {
    const times: number[] = [];
    while (times.length < calls) times.push((await once(call)).seconds);
    return times;
  });
  const theirs = requests.flatMap((request): Side[] =>
    peer ? [selfTimed((calls) => peer.ask(...request, calls))] : [],
  );
  const { result, peakMiB } = await peakMemory(async () => {
    const take = (rounds: number): Promise<{ seconds: number }[]> =>
      inTurn([ours, ...theirs], { rounds, settling: SETTLING_SECONDS });
    const turns = await take(1);
    return turns.some(({ seconds }) => seconds > LONG_SECONDS) ? turns : take(3);
  }, peer?.pid);
  const [seconds, ...others] = result.map((timing) => timing.seconds);
  if (!peer) return { seconds };
  await peer.ask('save');
  const peerSeconds = Math.min(...others);
  return {
    peer: 'scipy',
    speedup: peerSeconds / seconds,
    maxError: largestError(found, peer.receive('result', Float64Array)),
    seconds,
    peerSeconds,
    peerPeakMiB: peakMiB,
    fastest: others.indexOf(peerSeconds),
  };
}

function send(peer: PythonPeer | undefined, { rowStarts, columnIndices, values }: Matrix): void {
  for (const [name, array] of Object.entries({ rowStarts, columnIndices, values }))
    peer?.send(name, array);
}

interface System {
  readonly one: Case;
  readonly matrix: Matrix;
  readonly b: Float64Array;
  readonly peer?: PythonPeer;
}

async function solverRow(
  { one, matrix, b, peer }: System,
  kind: string,
  most: number,
): Promise<Row> {
  const preconditioner = PRECONDITIONERS[kind](matrix);
  const iterationLimit = Math.ceil(most / ({ chebyshev: 8, matrix: 2 }[kind] ?? 1));
  const options = { preconditioner, tolerance: TOLERANCE, iterationLimit };
  const call = (): ReturnType<typeof conjugateGradients> =>
    conjugateGradients(one.stencil ?? matrix, b, options);
  const { result, columns } = await first(call);
  const { x, iterations, residual, polynomial } = result;
  if (typeof preconditioner === 'object') send(peer, preconditioner as Matrix);
  await peer?.ask('precondition', kind, polynomial ?? null);
  const orders = (await peer?.ask<string[]>('promising_orders', iterations)) ?? [];
  const limit = Math.min(iterationLimit, 10 * matrix.rows);
  const { fastest = 0, ...times } = await race(
    call,
    x,
    peer,
    orders.map((order) => ['solve', order, TOLERANCE, limit]),
  );
  return {
    name: `CG, ${one.name}, ${kind}`,
    ...times,
    iterations,
    residual,
    ...(await peer?.ask<object>('outcome')),
    peerOrder: orders[fastest],
    ...columns,
  };
}

async function powersRow({ one, matrix, b, peer }: System, count: number): Promise<Row> {
  const call = (): ReturnType<typeof matrixPowers> => matrixPowers(matrix, b, count);
  const { result, columns } = await first(call);
  const times = await race(call, result.vectors[count - 1], peer, [['powers', count]]);
  return { name: `${count} powers, ${one.name}`, ...times, fastest: undefined, ...columns };
}

export const suite: Suite = async function* (words) {
  const kindOf = ({ name }: Case): string => name.split(' ')[0];
  const [parts, preconditioners] = [PARTS, PRECONDITIONERS].map(Object.keys);
  const kinds = [...new Set(Object.values(PARTS).flat().map(kindOf))];
  const steps = words.find((word) => /^steps=[1-9]\d*$/.test(word));
  const known = [...parts, ...kinds, ...preconditioners];
  const unknown = words.find((word) => word !== steps && !known.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the sparse suite takes ${known.join(', ')} and steps=N, not ${unknown}`);
  const named = (all: string[]): string[] =>
    all.some((word) => words.includes(word)) ? all.filter((word) => words.includes(word)) : all;
  const most = Number(steps?.split('=')[1] ?? Infinity);
  confineTo(2);
  const peer = startPython('bench/sparse/run_scipy.py', 'scipy');
  try {
    for (const part of named(parts)) {
      const rows: Row[] = [];
      for (const one of PARTS[part].filter((it) => named(kinds).includes(kindOf(it)))) {
        const matrix = one.make();
        const system = { one, matrix, b: noise(matrix.rows), peer };
        send(peer, matrix);
        peer?.send('b', system.b);
        await peer?.ask('load');
        for (const kind of named(preconditioners)) rows.push(await solverRow(system, kind, most));
        if (one.powers && named(preconditioners).includes('none'))
          rows.push(await powersRow(system, one.powers));
      }
      if (rows.length > 0) yield { title: `Sparse matrices at the ${part} size, on 2 cores`, rows };
    }
  } finally {
    await peer?.dispose();
  }
};
