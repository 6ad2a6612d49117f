// npm run bench -- fusion [CASE...] [bridge]
// Equations whose intermediates need never exist whole, in single precision beside NumPy and PyTorch.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EggwrightError, InputError } from 'eggwright';
import { optimizeTensors } from 'eggwright/tensor';
import { bridgeTables } from '../bridge/index.js';
import { confineTo } from '../machine.js';
import {
  type PythonPeer,
  received,
  type Shapes,
  startPython,
  startScript,
} from '../peer-process.js';
import { ownPython, peerEnvironment } from '../python.js';
import { geometricMean, largestError, type Row, type Suite, type Table } from '../suite.js';
import { awaited, inTurn, once, selfTimed } from '../turns.js';

const CORES = 2;
const TOLERANCE = 1e-4;
const SCRIPT = 'bench/fusion/run_peer.py';
const TORCH = { module: 'torch', packages: ['pytorch-cpu>=2.6', 'numpy'] };

/** The files of examples/fusion. */
const CASES: Record<string, Shapes> = {
  attention: { Q: [4096, 64], K: [4096, 64], V: [4096, 64] },
  'kernel-sum': { x: [4096, 3], y: [4096, 3], w: [4096] },
  'log-sum-exp': { X: [4096, 4096] },
  'layer-norm': { X: [32768, 256], gain: [256], bias: [256], W: [256, 128] },
  centroids: { X: [65536, 32], C: [256, 32] },
};

export const suite: Suite = async function* (parameters) {
  const names = Object.keys(CASES);
  const parts = [...names, 'bridge'];
  const unknown = parameters.find((word) => !parts.includes(word));
  if (unknown !== undefined)
    throw new InputError(`the fusion suite has no "${unknown}". Choose from: ${parts.join(', ')}`);
  confineTo(CORES);
  const wanted = parameters.length > 0 ? parameters : parts;
  const cases = names.filter((name) => wanted.includes(name));
  if (cases.length > 0) yield* peerTables(cases);
  if (wanted.includes('bridge')) yield* bridgeTables();
};

async function* peerTables(cases: readonly string[]): AsyncIterable<Table> {
  Object.assign(process.env, peerEnvironment());
  const torch = ownPython(TORCH);
  // Without this, the compiler of conda-forge's PyTorch finds no vector functions, and writes scalar code.
  if (torch) torch.environment.LD_PRELOAD = join(torch.program, '../../lib/libsleef.so');
  if (!torch) console.error('Skipping PyTorch, which micromamba could not install.');
  const started = {
    numpy: startPython(SCRIPT, 'numpy'),
    pytorch: torch && startScript(SCRIPT, 'PyTorch', torch),
  };
  const peers = new Map(
    Object.entries(started).flatMap(([name, peer]) => (peer ? [[name, peer]] : [])),
  );
  try {
    const [versions, rows] = [[] as string[], [] as Row[]];
    for (const [name, peer] of peers) versions.push(await peer.ask<string>('use', name));
    for (const name of cases) rows.push(...(await race(name, peers)));
    const means = [...peers.keys()].map((peer) => ({
      name: 'geometric mean',
      peer,
      speedup: geometricMean(rows.flatMap((row) => (row.peer === peer ? (row.speedup ?? []) : []))),
    }));
    yield {
      title: `On ${CORES} cores, beside ${versions.join(' and ')}`,
      rows: [...rows, ...means],
    };
  } finally {
    for (const peer of peers.values()) await peer.dispose();
  }
}

function noise(shapes: Shapes): Record<string, { shape: number[]; data: Float32Array }> {
  let state = 1;
  const next = (): number => (state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 30;
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => [
      name,
      { shape, data: new Float32Array(shape.reduce((a, b) => a * b)).map(next) },
    ]),
  );
}

async function race(name: string, peers: ReadonlyMap<string, PythonPeer>): Promise<Row[]> {
  const [shapes, inputs] = [CASES[name], noise(CASES[name])];
  const text = readFileSync(
    new URL(`../../examples/fusion/${name}.tensor`, import.meta.url),
    'utf8',
  );
  const plan = await optimizeTensors(text, { shapes });
  const compiled = await once(() => plan.compile('openmp', { type: 'f32' }));
  const program = compiled.result;
  try {
    const [{ data }] = Object.values(await program.run(inputs));
    const checked: Row[] = [];
    for (const [library, peer] of peers) {
      for (const [key, array] of Object.entries(inputs)) peer.send(key, array.data);
      const form = await peer.ask<string>('prepare', name, shapes);
      const fetched = async (method: string): Promise<Float64Array> =>
        received(peer, await peer.ask<Shapes>(method)).result.data;
      const exact = await fetched('reference');
      const [maxError, peerError] = [Float64Array.from(data), await fetched('result')].map((it) =>
        largestError(it, exact),
      );
      if (!(Math.max(maxError, peerError) <= TOLERANCE))
        throw new EggwrightError(
          `in ${name}, our error is ${maxError}, and that of ${library} ${peerError}`,
        );
      checked.push({ name, peer: library, maxError, peerError, form });
    }
    const sides = [...peers.values()].map((peer) => selfTimed((calls) => peer.ask('time', calls)));
    const [ours, ...theirs] = await inTurn([awaited(() => program.run(inputs)), ...sides], {
      settling: 0.25,
    });
    return checked.map((row, n) => ({
      ...row,
      speedup: theirs[n].seconds / ours.seconds,
      milliseconds: 1000 * ours.seconds,
      peerMilliseconds: 1000 * theirs[n].seconds,
      searchSeconds: plan.seconds,
      compileSeconds: compiled.seconds,
    }));
  } finally {
    await program.dispose();
  }
}
