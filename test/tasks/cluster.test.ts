// The `starpu` target on several processes, over StarPU-MPI.
import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { compileTasks, defineTasks, optimizeTasks, reads, updates } from 'eggwright/tasks';
import { describe, expect, test } from 'vitest';
import { launchEnvironment } from '../../emit/native/launch.js';
import { hasMpi, hasStarpu } from '../toolchains.js';
import { buildAsInstructed, testInProcesses } from './cluster-suite.js';
import { FAULTS } from './faults.js';

/** Adds to each element the first of the tile to its left, so the blocks of a row travel along it. */
const sweep = defineTasks({
  name: 'sweep',
  ranges: { n: { tile: 1 } },
  arrays: { a: { axes: ['n', 'n'], role: 'update' } },
  tasks: {
    add: {
      takes: { left: reads(2), to: updates(2) },
      run({ left, to }, { fail }) {
        if (to[0][0] < 0) fail('it is negative');
        to[0][0] += left[0][0];
      },
    },
  },
  main({ ranges: { n }, arrays: { a }, create }) {
    for (let i = 0; i < n.tiles; i++)
      for (let j = 1; j < n.tiles; j++) create.add({ left: a.tile(i, j - 1), to: a.tile(i, j) });
  },
});

/** Every task reads one large block, which comes through an event, and a large array of small blocks. */
const spread = defineTasks({
  name: 'spread',
  ranges: { n: { extent: 6, tile: 1 }, m: { extent: 2e7, tile: 1e6 } },
  arrays: { x: { axes: ['n'], role: 'output' }, wide: { axes: ['m'] } },
  tasks: {
    make: { takes: {}, returns: true, run: (_, { block }) => block([5e6]) },
    measure: {
      takes: { large: reads(1), wide: reads(1), x: updates(1) },
      run: ({ large, x }) => (x[0] = large.length),
    },
  },
  main({ ranges: { n }, arrays: { x, wide }, create }) {
    const large = create.make();
    for (let t = 0; t < n.tiles; t++) create.measure({ large, wide, x: x.tile(t) });
  },
});

const APART = { blocks: 'tile', fusion: 'none' } as const;

/** The graph's books are those of one node, so one fault stands for each place that can meet it. */
const PLACES =
  /cycle of events|two bodies|made block|call of fail|tile outside|wrong type|two slots/;

describe.skipIf(!hasStarpu || !hasMpi)('on StarPU-MPI', () => {
  testInProcesses({
    target: 'starpu',
    processes: 2,
    seeds: 2,
    workersOf: (seed) => 1 + ((seed + 1) % 2),
    faults: FAULTS.filter(({ name }) => PLACES.test(name)),
  });

  test('deals a matrix over 2 by 2 processes, and runs a task where it writes', async () => {
    const inputs = { a: { shape: [4, 4], data: new Float64Array(16).fill(1) } };
    const options = { inputs, target: 'starpu', processes: 4, workers: 1, grain: APART } as const;
    const compiled = await compileTasks(sweep, options);
    const { outputs, spans = [] } = await compiled.run(inputs, { trace: true });
    expect([...outputs.a.data]).toEqual(Array.from({ length: 16 }, (_, at) => 1 + (at % 4)));
    const expected: Record<string, number> = { main: 0 };
    for (let i = 0; i < 4; i++)
      for (let j = 1; j < 4; j++)
        expected[`add(a[${i},${j - 1}], a[${i},${j}])`] = 2 * (i % 2) + (j % 2);
    expect(Object.fromEntries(spans.map(({ name, process }) => [name, process]))).toEqual(expected);
  });

  test('the emitted file builds as it says, sends a block once, and ends all if one fails', async () => {
    const plan = await optimizeTasks(sweep, { ranges: { n: 3 }, processes: 2, grain: APART });
    const other = await optimizeTasks(spread, { processes: 2 });
    const program = buildAsInstructed(
      [...(await plan.emit('starpu')), ...(await other.emit('starpu'))],
      `#include "spread.cpp"
      int main() {
        double x[6];
        plans::spread(x, 1);
        if (eggwright::tasks::joinMpi() == 0) fprintf(stderr, "measured %.0f\\n", x[5]);
        double a[] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
        for (int round = 0; round < 3; ++round) {
          // Process 1 owns the middle column.
          if (round == 2) a[4] = -1;
          plans::sweep(a, 1);
          MPI_Bcast(a, 9, MPI_DOUBLE, 0, MPI_COMM_WORLD);
          if (eggwright::tasks::joinMpi() == 1) fprintf(stderr, "%g\\n", a[8]);
        }
      }`,
    );
    const env = {
      ...launchEnvironment(dirname(program)),
      STARPU_HOME: dirname(program),
      STARPU_COMM_STATS: '1',
    };
    const launcher = process.env.MPIRUN || 'mpirun';
    const { status, stderr } = spawnSync(launcher, ['-n', '2', program], { env, encoding: 'utf8' });
    expect(status).toBe(1);
    expect(stderr).toContain('measured 5000000');
    const sent = [...stderr.matchAll(/TOTAL:\s+([\d.]+) B/g)].map(([, bytes]) => Number(bytes));
    expect(Math.max(...sent) / (4e7 + 8e7)).toBeCloseTo(1, 2);
    // The launcher's own words may come anywhere among these.
    expect(stderr).toMatch(/^3$.*^6$.*^task add\(a\[1,0\], a\[1,1\]\) failed: it is negative$/ms);
  });
});
