// What a kernel costs beside its work: to be ready from the cache, and to be called.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { compileImage, Grid, specialize } from 'eggwright/image';
import { laplacian } from '../../examples/image/stencils.js';
import type { Row, Table } from '../suite.js';
import { summarize } from '../turns.js';
import { zeros } from './grids.js';
import { examplePath, readExample, SHAPE } from './pipelines.js';

const PROCESSES = 7;
const CALLS = 20_000;
const READY = fileURLToPath(new URL('./ready.js', import.meta.url));

function ready(name: string): Row {
  const run = (): { importMs: number; ms: number } =>
    JSON.parse(
      String(execFileSync(process.execPath, [READY, examplePath(name), ...SHAPE.map(String)])),
    );
  run();
  const runs = Array.from({ length: PROCESSES }, run);
  const median = (field: 'ms' | 'importMs'): number =>
    summarize(runs.map((each) => each[field])).seconds;
  return { name: `${name}, ready`, ms: median('ms'), importMs: median('importMs') };
}

function overhead(name: string, call: () => unknown): Row {
  const batch = (): number => {
    const start = performance.now();
    for (let n = 0; n < CALLS; n++) call();
    return (1000 * (performance.now() - start)) / CALLS;
  };
  return { name, microseconds: summarize([batch(), batch(), batch()]).seconds };
}

export async function startUp(): Promise<Table[]> {
  const sobel = await compileImage(readExample('sobel'), {
    shapes: { a: [3, 3] },
    target: 'openmp',
  });
  const [a, b] = [zeros('f32', [3, 3]), zeros('f32', [3, 3])];
  const stencil = specialize(laplacian, { target: 'openmp' });
  const [from, to] = [0, 0].map(() => new Grid([3, 3, 3], { ghost: 1 }));
  await stencil.prepare(from, to, -6, 1);
  return [
    {
      title: 'A cached kernel in a fresh process, after the import',
      rows: ['sobel', 'harris'].map(ready),
    },
    {
      title: 'A whole call on a grid of side 3',
      rows: [
        overhead('compileImage, runSync', () => sobel.runSync({ a }, { outputs: { b } })),
        overhead('specialize, runSync', () => stencil.runSync(from, to, -6, 1)),
      ],
    },
  ];
}
