// What a kernel costs beside its work: to be ready from the cache, and to be called.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { compileImage, Grid, specialize } from 'eggwright/image';
import { laplacian } from '../../examples/image/stencils.js';
import type { Row, Table } from '../suite.js';
import { inTurn, sideOf } from '../turns.js';
import { zeros } from './grids.js';
import { examplePath, readExample, SHAPE } from './pipelines.js';

const PROCESSES = 7;
const READY = fileURLToPath(new URL('./ready.js', import.meta.url));

async function ready(name: string): Promise<Row> {
  const run = (): { importMs: number; ms: number; seconds: number } => {
    const parameters = [READY, examplePath(name), ...SHAPE.map(String)];
    const { importMs, ms } = JSON.parse(String(execFileSync(process.execPath, parameters)));
    return { importMs, ms, seconds: ms / 1000 };
  };
  run();
  const [{ ms, importMs }] = await inTurn([run], { rounds: PROCESSES });
  return { name: `${name}, ready`, ms, importMs };
}

async function overhead(name: string, call: () => unknown): Promise<Row> {
  const [{ seconds }] = await inTurn([sideOf(call)]);
  return { name, microseconds: 1e6 * seconds };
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
      rows: [await ready('sobel'), await ready('harris')],
    },
    {
      title: 'A whole call on a grid of side 3',
      rows: [
        await overhead('compileImage, runSync', () => sobel.runSync({ a }, { outputs: { b } })),
        await overhead('specialize, runSync', () => stencil.runSync(from, to, -6, 1)),
      ],
    },
  ];
}
