// node race.js PEER small|full PART...
// Checks and times `wasm` beside one peer, and prints the rows.
import { EggwrightError } from 'eggwright';
import { geometricMean, largestError, type Row } from '../suite.js';
import { awaited, inTurn } from '../turns.js';
import { jaxJs } from './jax.js';
import { onnxRuntime } from './onnx.js';
import { openCv } from './opencv.js';
import { type Call, type Peer, THREADS, type Workload } from './workload.js';
import { WORKLOADS } from './workloads.js';

const TOLERANCE = 1e-4;
const PACKAGES = { 'onnxruntime-web': onnxRuntime, 'jax-js': jaxJs, 'opencv.js': openCv };

const [peer, size, ...parts] = process.argv.slice(2) as [Peer, string, ...string[]];

async function open(): Promise<(workload: Workload) => Promise<Call[]>> {
  if (peer === 'js' || peer === 'openmp') return async (workload) => [await workload.on(peer)];
  const formsOf = await PACKAGES[peer]();
  return async ({ task }) => (task ? formsOf(task) : []);
}

/** The distance to a vertex that is not reached is infinite. */
const resultOf = async (call: Call): Promise<Float64Array> =>
  new Float64Array(await call()).map((value) => (value === Infinity ? -1 : value));

async function race(name: string, ours: Call, forms: readonly Call[]): Promise<Row> {
  const found = await resultOf(ours);
  let maxError = 0;
  for (const form of forms)
    maxError = Math.max(maxError, largestError(found, await resultOf(form)));
  if (!(maxError <= TOLERANCE))
    throw new EggwrightError(`in ${name}, wasm and ${peer} differ by ${maxError}`);
  const sides = [ours, ...forms].map((call) => awaited(call));
  const timings = await inTurn(sides, { rounds: size === 'small' ? 1 : 5 });
  const [milliseconds, ...theirs] = timings.map(({ seconds }) => 1000 * seconds);
  const peerMilliseconds = Math.min(...theirs);
  const [speedup, threads] = [peerMilliseconds / milliseconds, THREADS[peer]];
  return { name, peer, speedup, maxError, threads, milliseconds, peerMilliseconds };
}

const formsOf = await open();
const rows: Row[] = [];
for (const part of parts)
  for (const workload of WORKLOADS[part](size === 'small' ? 16 : 1))
    rows.push(await race(workload.name, await workload.on('wasm'), await formsOf(workload)));
const speedup = geometricMean(rows.flatMap((row) => row.speedup ?? []));
const maxError = Math.max(...rows.flatMap((row) => row.maxError ?? []));
rows.push({ name: 'geometric mean', peer, speedup, maxError });
// The threads of a peer may keep the process alive.
process.stdout.write(JSON.stringify(rows), () => process.exit());
