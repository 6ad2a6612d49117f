// The starpu target on one node: random graphs against plain loops, every fault, and StarPU's life
// within a process.
import { defineTasks, updates } from 'eggwright/tasks';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import type { TaskGraph } from '../../domains/tasks/graph.js';
import { MissingToolchainError } from '../../emit/native/toolchain.js';
import { printGraph, TASKS_HEADER } from '../../emit/tasks/cpp/print.js';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import { TaskError, type TaskRunner } from '../../emit/tasks/runner.js';
import { loadTasks } from '../forms.js';
import { hasStarpu } from '../toolchains.js';
import { ENDLESS, FAULTS, faulty, SOUND } from './faults.js';
import { callOf, creationCase, eventCase } from './random-cases.js';
import { byCreation, byEvents } from './random.js';

const seeds = (count: number): number[] => Array.from({ length: count }, (_, seed) => seed);
const pause = (seconds: number): Promise<void> =>
  new Promise((resume) => setTimeout(resume, 1000 * seconds));

afterEach(() => void vi.unstubAllEnvs());

test('a missing StarPU says what to install', async () => {
  vi.stubEnv('STARPU_DIR', '/nowhere');
  const loading = loadTasks(faulty.program, 'starpu');
  await expect(loading).rejects.toThrow(MissingToolchainError);
  await expect(loading).rejects.toThrow(/STARPU_DIR=\/nowhere.*apt install libstarpu-dev/);
});

test('only a loop that does nothing but add up may go in lanes', () => {
  const { program } = defineTasks({
    arrays: { a: { axes: [9], role: 'update' } },
    tasks: {
      loops: {
        takes: { a: updates(1) },
        run({ a }) {
          let [sum, rest, feeds, stored, leaves] = [0.5, 0.5, 0.5, 0.5, 0.5];
          for (let i = 0; i < a.length; i++) {
            if (a[i] < 0) continue;
            sum += a[i];
            rest -= a[i] * a[i];
          }
          for (let i = 0; i < a.length; i++) feeds += feeds * a[i];
          for (let i = 0; i < a.length; i++) {
            stored += a[0];
            a[i] = 1;
          }
          for (let i = 0; i < a.length; i++) {
            if (a[i] < 0) break;
            leaves += a[i];
          }
          a[0] = sum + rest + feeds + stored + leaves;
        },
      },
    },
    main: ({ arrays: { a }, create }) => create.loops({ a: a.tile() }),
  });
  expect(printGraph(program, TASKS_HEADER).match(/#pragma omp.*/g)).toEqual([
    '#pragma omp simd reduction(+ : sum, rest)',
  ]);
});

describe.skipIf(!hasStarpu)('on StarPU', () => {
  const runners = new Map<TaskGraph, TaskRunner>();
  const run = (graph: TaskGraph, ...call: Parameters<TaskRunner['run']>) =>
    runners.get(graph)!.run(...call);

  beforeAll(async () => {
    for (const graph of [faulty, byCreation, byEvents])
      runners.set(graph, await loadTasks(graph.program, 'starpu'));
  });

  async function expectSound(workers = 2): Promise<void> {
    const call = callOf(faulty, SOUND);
    expect(await run(faulty, { ...call, workers })).toMatchObject({ tasks: SOUND.tasks });
    expect(call.named.a).toEqual(SOUND.expected.a);
  }

  test('any blocks and fusion give the result of plain loops, by the tasks that js runs', async () => {
    const js = loadJavaScriptTasks(byCreation.program);
    for (const seed of seeds(40)) {
      const chosen = creationCase(seed);
      const call = callOf(byCreation, chosen);
      const ours = await run(byCreation, { ...call, trace: true });
      expect(call.named.a, `seed ${seed}`).toEqual(chosen.expected.a);
      const theirs = await js.run({ ...callOf(byCreation, chosen), trace: true });
      const [found, expected] = [ours, theirs].map(({ tasks, spans = [] }) => ({
        tasks,
        names: spans.map(({ name }) => name).sort(),
      }));
      expect(found, `seed ${seed}`).toEqual(expected);
    }
  });

  test('events order tasks, and a lost one is a race exactly when nothing else does', async () => {
    const cases = seeds(50).map((seed) => eventCase(seed, seed % 2 === 0 ? 0 : 0.03));
    expect(cases.filter(({ races }) => races).length).toBeGreaterThan(5);
    for (const [seed, chosen] of cases.entries()) {
      const call = callOf(byEvents, chosen);
      const running = run(byEvents, call);
      if (chosen.races)
        await expect(running, `seed ${seed}`).rejects.toThrow(/nothing orders them/);
      else
        expect(await running.then(() => call.named.a), `seed ${seed}`).toEqual(chosen.expected.a);
    }
  });

  test.each(FAULTS)('$name is an error, and the next run works', async (fault) => {
    const running = run(faulty, callOf(faulty, fault));
    await expect(running).rejects.toThrow(TaskError);
    await expect(running).rejects.toThrow(fault.message);
    await expectSound();
  });

  test('the failure of a creator comes before those of tasks that it has let start', async () => {
    const { program } = defineTasks({
      ranges: { n: {} },
      arrays: {},
      tasks: { hasty: { takes: {}, run: (_, { fail }) => fail('too soon') } },
      main({ ranges: { n }, create, fail }) {
        for (let k = 0; k < n.extent; k++) create.hasty();
        fail('at last');
      },
    });
    const layout = { extents: [50_000], tiles: [1], blocks: [], fusion: [0] };
    const runner = await loadTasks(program, 'starpu');
    await expect(runner.run({ layout, arrays: [], workers: 2 })).rejects.toThrow(
      'task main failed: at last',
    );
  });

  test.each(ENDLESS)('a signal stops $name, and a run that waits its turn', async (endless) => {
    const [first, second] = [new AbortController(), new AbortController()];
    const [running, waiting] = [first, second].map(({ signal }) =>
      run(faulty, { ...callOf(faulty, endless), signal }),
    );
    await pause(0.03);
    second.abort(new Error('second'));
    await expect(waiting).rejects.toThrow('second');
    first.abort(new Error('first'));
    await expect(running).rejects.toThrow('first');
    await expectSound();
  });

  test('the spans of a worker do not overlap, however many workers a run asks for', async () => {
    for (const workers of [1, 64, 2]) {
      const call = { ...callOf(byEvents, eventCase(2)), workers, trace: true };
      const { spans = [], tasks, seconds } = await run(byEvents, call);
      expect(spans).toHaveLength(tasks);
      const free = new Map<number, number>();
      for (const { worker, start, end } of [...spans].sort((a, b) => a.start - b.start)) {
        expect(worker).toBeLessThan(workers);
        expect((free.get(worker) ?? 0) <= start && start <= end && end <= seconds).toBe(true);
        free.set(worker, end);
      }
    }
  });

  test('runs of several graphs may be started at once', async () => {
    const chosen = creationCase(3);
    const calls = seeds(6).map(() => callOf(byCreation, chosen));
    await Promise.all(calls.flatMap((call) => [run(byCreation, call), expectSound()]));
    for (const { named } of calls) expect(named.a).toEqual(chosen.expected.a);
  });

  test('between runs its workers rest, and the environment is as it was', async () => {
    await expectSound();
    await pause(0.05);
    const before = process.cpuUsage();
    await pause(0.3);
    const { user, system } = process.cpuUsage(before);
    expect((user + system) / 1e6).toBeLessThan(0.05);
    expect(process.env.STARPU_WORKERS_NOBIND).toBeUndefined();
  });
});
