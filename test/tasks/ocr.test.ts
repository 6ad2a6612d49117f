// The `ocr` target, on the real Open Community Runtime.
import { spawnSync } from 'node:child_process';
import { compileTasks, defineTasks, optimizeTasks, reads, updates } from 'eggwright/tasks';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { MissingToolchainError } from '../../emit/native/toolchain.js';
import { loadTasks } from '../forms.js';
import { hasOcr } from '../toolchains.js';
import { buildAsInstructed, scratchFolder, testInProcesses } from './cluster-suite.js';
import { FAULTS, faulty } from './faults.js';

afterEach(() => void vi.unstubAllEnvs());

test('says how to get OCR if OCR_DIR is unset or wrong', async () => {
  vi.stubEnv('OCR_DIR', '');
  await expect(loadTasks(faulty.program, 'ocr')).rejects.toThrow(/^OCR_DIR is not set\. Build/);
  vi.stubEnv('OCR_DIR', scratchFolder().folder);
  const failed = loadTasks(faulty.program, 'ocr');
  await expect(failed).rejects.toThrow(MissingToolchainError);
  await expect(failed).rejects.toThrow(/^OCR_DIR is wrong: .* has no ocr\.h/);
});

/** One event lets a task for each tile start, all at once. The last task reads all the blocks. */
const wide = defineTasks({
  name: 'wide',
  ranges: { n: {} },
  arrays: {
    x: { axes: ['n'], role: 'update' },
    sum: { axes: [1], role: 'update' },
  },
  tasks: {
    open: { takes: {}, run() {} },
    square: {
      takes: { x: updates(1) },
      run({ x }) {
        for (let i = 0; i < x.length; i++) x[i] *= x[i];
      },
    },
    add: {
      takes: { x: reads(1), spare: updates(1), sum: updates(1) },
      run({ x, spare, sum }, { block }) {
        const asked = block([sum[0], sum[0]]);
        for (let i = 0; i < x.length; i++) spare[0] += x[i];
        sum[0] = spare[0] + asked.length;
      },
    },
  },
  main({ ranges: { n }, arrays: { x, sum }, create, event, block }) {
    const opened = event();
    for (let t = 0; t < n.tiles; t++) create.square({ x: x.tile(t) }, { after: [opened] });
    create.open({}, { satisfies: [opened] });
    const spare = block([1]);
    create.add({ x, spare, sum: sum.tile() });
  },
});

/** The last task has more slots than OCR lets a data-block come twice in, and one does. */
const repeating = defineTasks({
  ranges: { n: { tile: 1 } },
  arrays: { x: { axes: ['n'], role: 'output' } },
  tasks: {
    make: { takes: {}, returns: true, run: (_, { block }) => block([3]) },
    lend: { takes: { x: updates(1) }, returns: true, run: ({ x }) => ((x[0] = 5), x) },
    add: {
      takes: { all: reads(1), lent: updates(1), made: reads(1), again: updates(1) },
      run({ all, lent, made, again }) {
        again[2] = all.length;
        lent[0] += made[2];
      },
    },
  },
  main({ ranges: { n }, arrays: { x }, create }) {
    const made = create.make();
    create.add({ all: x, lent: create.lend({ x: x.tile(n.tiles - 1) }), made, again: made });
  },
});

async function runWide(n: number, asked: number) {
  const inputs = {
    x: { shape: [n], data: Float64Array.from({ length: n }, (_, i) => i % 3) },
    sum: { shape: [1], data: Float64Array.of(asked) },
  };
  const grain = { tiles: { n: 1 } };
  return (await compileTasks(wide, { inputs, target: 'ocr', workers: 2, grain })).run(inputs);
}

describe.skipIf(!hasOcr)('on OCR', () => {
  testInProcesses({
    target: 'ocr',
    processes: 1,
    seeds: 12,
    workersOf: (seed) => 1 + (seed % 3),
    faults: FAULTS,
  });

  test('has more tasks ready than the queue of OCR holds', async () => {
    const { outputs, tasks } = await runWide(45_000, 1);
    expect([tasks, outputs.sum.data[0]]).toEqual([45_003, 75_001]);
  });

  test.each([2, 100])('a block may come through several slots, among %d others', async (n) => {
    const { outputs } = await (
      await compileTasks(repeating, { target: 'ocr', ranges: { n } })
    ).run();
    expect(outputs.x.data[n - 1]).toBe(5 + n);
  });

  test('names a task that asks for more memory than there is', async () => {
    await expect(runWide(3, 2 ** 24)).rejects.toThrow(
      'task add(x, spare, sum) failed: cannot make a block of shape [16777216, 16777216]',
    );
  });

  test('the emitted file builds as it says, and runs again after a failure', async () => {
    const plan = await optimizeTasks(wide, { ranges: { n: 4 }, grain: { tiles: { n: 3 } } });
    const program = buildAsInstructed(
      await plan.emit('ocr'),
      `int main() {
        for (double sum : {1, -1, 2}) {
          double x[] = {1, 2, 3, 4};
          const auto outcome = plans::wide(x, &sum);
          if (outcome.failure.empty()) printf("%g %g\\n", x[3], sum);
          else puts(outcome.failure.c_str());
        }
      }`,
    );
    expect(spawnSync(program, { encoding: 'utf8' }).stdout).toMatch(
      /^16 31\ntask add\(x, spare, sum\) failed: .*\n16 32\n$/,
    );
  });
});
