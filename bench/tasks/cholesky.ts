// Tiled Cholesky beside the threaded dpotrf of the very library that our tasks call.
import { EggwrightError } from 'eggwright';
import { cholesky, choleskyProblem } from '../../examples/tasks/cholesky.js';
import { loadedBlas } from '../machine.js';
import { startPython } from '../peer-process.js';
import { largestError, type Table } from '../suite.js';
import { inTurn, selfTimed } from '../turns.js';
import { contendersOn, describeGrain, WORKERS } from './sides.js';

export async function againstOpenblas(n: number): Promise<Table> {
  const problem = choleskyProblem(n);
  const ours = await contendersOn(cholesky, problem)();
  const { data, tasks } = await ours.result('a');
  const library = loadedBlas([process.pid]).find((path) => path.includes('/libopenblas'));
  const peer = library && startPython('bench/tasks/run_openblas.py', 'openmp');
  if (!peer)
    throw new EggwrightError('the peer of Cholesky is OpenBLAS, which our tasks did not load');
  try {
    peer.send('a', problem.inputs.a.data);
    const { threads, version } = await peer.ask<{ threads: number; version: string }>(
      'load',
      library,
      n,
    );
    if (threads !== WORKERS)
      throw new EggwrightError(`${library} runs on ${threads} threads, and not on ${WORKERS}`);
    const [{ seconds }, lower, upper] = await inTurn([
      ours.side,
      ...['L', 'U'].map((triangle) => selfTimed((calls) => peer.ask('factor', triangle, calls))),
    ]);
    // Its last call wrote the same triangle as ours.
    await peer.ask('save');
    const peerSeconds = Math.min(lower.seconds, upper.seconds);
    const row = {
      name: `Cholesky ${n}`,
      peer: 'openblas',
      speedup: peerSeconds / seconds,
      maxError: largestError(data, peer.receive('result', Float64Array)),
      seconds,
      peerSeconds,
      peerTriangle: lower.seconds < upper.seconds ? 'L' : 'U',
      gflops: n ** 3 / 3e9 / seconds,
      tasks,
      grain: describeGrain(ours),
    };
    return { title: `Cholesky on ${WORKERS} cores, against ${version}`, rows: [row] };
  } finally {
    await peer.dispose();
  }
}
