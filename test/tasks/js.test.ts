// The js target of task graphs: schedules, faults, stopping, and the module that it writes.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import {
  type CompiledTasks,
  compileTasks,
  defineTasks,
  reads,
  TaskError,
  type TaskGraph,
  updates,
} from 'eggwright/tasks';
import { buildSync } from 'esbuild';
import { describe, expect, test, vi } from 'vitest';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import { Ledger } from '../../emit/tasks/js/ledger.js';
import { ENDLESS, FAULTS, faulty, RUNAWAY, SOUND } from './faults.js';
import { callOf, creationCase, eventCase, type TaskCase } from './random-cases.js';
import { byCreation, byEvents } from './random.js';

const compile = (graph: TaskGraph, { ranges, grain }: Partial<TaskCase>): Promise<CompiledTasks> =>
  compileTasks(graph, { target: 'js', workers: 1, ranges, grain });

const SEEDS = [undefined, 0, 1, 2];

describe.each([
  { graph: byCreation, caseOf: creationCase },
  { graph: byEvents, caseOf: eventCase },
])('random graphs $graph.name', ({ graph, caseOf }) => {
  test('equal a plain loop, whatever the schedule', async () => {
    const runner = loadJavaScriptTasks(graph.program);
    for (let number = 0; number < 30; number++) {
      const own = caseOf(number);
      const counts = new Set<number>();
      for (const seed of SEEDS) {
        const call = callOf(graph, own);
        counts.add((await runner.run({ ...call, seed })).tasks);
        expect(call.named.a, `case ${number}, seed ${seed}`).toEqual(own.expected.a);
      }
      expect(counts.size).toBe(1);
    }
  });

  test('take another order for each seed, and the same for the same', async () => {
    const own = caseOf(5);
    const compiled = await compile(graph, own);
    const orders: string[] = [];
    for (const seed of [1, 2, 3, 1]) {
      const { outputs, spans, tasks } = await compiled.run(own.inputs, { seed, trace: true });
      expect(outputs.a.data).toEqual(own.expected.a);
      expect(spans).toHaveLength(tasks);
      orders.push(spans!.map(({ name }) => name).join());
    }
    expect(new Set(orders).size).toBe(3);
    expect(orders[3]).toBe(orders[0]);
  });
});

test('a lost event is a race under every schedule, exactly if no other path is left', async () => {
  const runner = loadJavaScriptTasks(byEvents.program);
  const cases = Array.from({ length: 30 }, (_, number) => eventCase(number, 0.01));
  expect(new Set(cases.map(({ races }) => races)).size).toBe(2);
  for (const own of cases)
    for (const seed of SEEDS) {
      const running = runner.run({ ...callOf(byEvents, own), seed });
      if (own.races) await expect(running).rejects.toThrow(/and nothing orders them$/);
      else await running;
    }
});

describe('faults', async () => {
  const compiled = await compile(faulty, SOUND);

  test.each(FAULTS)('$name', async ({ inputs, message }) => {
    for (const seed of SEEDS) {
      const error: unknown = await compiled
        .run(inputs, { seed })
        .catch((thrown: unknown) => thrown);
      expect(error).toBeInstanceOf(TaskError);
      expect((error as TaskError).message).toMatch(message);
    }
    await expect(compiled.plan.count(inputs)).rejects.toThrow(message);
    const { outputs, tasks } = await compiled.run(SOUND.inputs);
    expect([outputs.a.data, tasks]).toEqual([SOUND.expected.a, SOUND.tasks]);
  });

  test('runaway creation ends at a limit', async () => {
    // To reach the real one takes seconds.
    const limit = vi.spyOn(Ledger, 'MOST_TASKS', 'get').mockReturnValue(10_000 as never);
    await expect(compiled.run(RUNAWAY.inputs)).rejects.toThrow(RUNAWAY.message);
    limit.mockRestore();
  });

  test.each(ENDLESS)('a signal stops $name', async ({ inputs }) => {
    const signal = AbortSignal.timeout(10);
    await expect(compiled.run(inputs, { signal })).rejects.toMatchObject({ name: 'TimeoutError' });
  });
});

describe('grain and priority', () => {
  const graph = defineTasks({
    ranges: { n: { extent: 5, tile: 1 } },
    arrays: { a: { axes: ['n'], role: 'output' } },
    tasks: {
      add: {
        takes: { to: updates(1), k: 'integer' },
        run({ to, k }) {
          to[0] = 2 * to[0] + k;
        },
      },
      look: { takes: { at: reads(1) }, priority: 1, run() {} },
    },
    main({ ranges: { n }, arrays: { a }, create }) {
      for (let t = 0; t < n.tiles; t++) {
        for (let k = 1; k < 3; k++) create.add({ to: a.tile(t), k });
        if (t % 2 === 0) create.look({ at: a.tile(t) });
      }
    },
  });
  const censusFor = async (block: number, outer: number, inner: number) => {
    const grain = {
      tiles: {},
      blocks: { a: [block] },
      fusion: { 'main.t': outer, 'main.k': inner },
    };
    const { plan } = await compile(graph, { grain });
    const { tasks, blocks } = await plan.count();
    return { tasks: tasks.slice(1), blocks };
  };

  test('a ready task of higher priority goes first', async () => {
    const { tasks } = await censusFor(1, 0, 2);
    expect(tasks.slice(0, 3).map(({ name }) => name)).toEqual([
      'add(a[0], 1) and 1 more',
      'look(a[0])',
      'add(a[1], 1) and 1 more',
    ]);
  });

  test('a fused loop hides the loops within it, and a block orders all its tiles', async () => {
    const { tasks, blocks } = await censusFor(3, 2, 1);
    expect(tasks).toEqual([
      {
        name: 'add(a[0], 1) and 4 more',
        kind: 'add+look',
        after: [0],
        flops: 8,
        loads: 4,
        stores: 4,
      },
      {
        name: 'add(a[2], 1) and 4 more',
        kind: 'add+look',
        after: [0, 1],
        flops: 8,
        loads: 4,
        stores: 4,
      },
      {
        name: 'add(a[4], 1) and 2 more',
        kind: 'add+look',
        after: [0, 2],
        flops: 4,
        loads: 2,
        stores: 2,
      },
    ]);
    expect(blocks).toEqual([
      { name: 'a[0]', bytes: 24, bytesAccessed: 96, tasks: 2 },
      { name: 'a[1]', bytes: 16, bytesAccessed: 64, tasks: 2 },
    ]);
  });
});

test('jumps land where they do in the function itself, and its names hide nothing', async () => {
  function walk(out: { [index: number]: number }): void {
    let ledger = 0;
    passes: for (let i = 0; i < 9; i++) {
      if (i === 1) continue;
      for (let tables = 0; ; tables++) {
        if (tables === i) break;
        if (tables === 5) continue passes;
        if (i === 7) break passes;
        if ((i + tables) % 3 === 0) continue;
        ledger = 2 * ledger + tables;
      }
      out[i] = ledger;
    }
    for (let meter = 0; meter < ledger; meter++) {
      ledger -= 100;
      out[9] = meter;
      if (meter === 40) return;
    }
    out[10] = 1;
  }
  const graph = defineTasks({
    constants: { walk },
    arrays: { 'out"\n': { axes: [11], role: 'output' } },
    tasks: {
      '*/ \u2028 `${x}`': {
        takes: { out: updates(1) },
        run({ out }, { constants: { walk } }) {
          walk(out);
        },
      },
    },
    main({ arrays, create }) {
      create['*/ \u2028 `${x}`']({ out: arrays['out"\n'].tile() });
    },
  });
  const expected = new Float64Array(11);
  walk(expected);
  const { outputs } = await (await compile(graph, {})).run();
  expect(outputs['out"\n'].data).toEqual(expected);
});

test('the emitted module runs in a process of its own', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-tasks-'));
  const runAlone = async (graph: TaskGraph, own: TaskCase): Promise<unknown> => {
    const [{ name, text }] = await (await compile(graph, own)).plan.emit('js');
    writeFileSync(join(folder, name), text);
    const inputs = Object.entries(own.inputs).map(
      ([array, { data }]) => `${array}: ${data.constructor.name}.of(${data.join()})`,
    );
    const script = `
      import { run } from ${JSON.stringify(pathToFileURL(join(folder, name)))};
      const outcome = (inputs) =>
        run(inputs, { seed: 1 }).then(({ outputs }) => [...outputs.a], (error) => String(error));
      console.log(JSON.stringify([await outcome({ ${inputs.join()} }), await outcome({})]));`;
    const options = { input: script, encoding: 'utf8' } as const;
    return JSON.parse(execFileSync(process.execPath, ['--input-type=module'], options));
  };
  try {
    const own = creationCase(5);
    expect(await runAlone(byCreation, own)).toEqual([
      [...own.expected.a],
      'TypeError: script must have 2048 elements, as Int32Array',
    ]);
    expect(await runAlone(faulty, FAULTS[0])).toContain(
      'TaskError: tasks wait for each other in a cycle: step(1), step(2), step(1)',
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test('the emitted module runs after a bundler has rewritten the package', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-tasks-'));
  const load = (file: string) => import(pathToFileURL(join(folder, file)).href);
  try {
    buildSync({
      entryPoints: [fileURLToPath(new URL('../../emit/tasks/js/standalone.ts', import.meta.url))],
      outfile: join(folder, 'printer.mjs'),
      bundle: true,
      format: 'esm',
      platform: 'node',
      minify: true,
      keepNames: true,
      target: 'es2020',
    });
    const own = creationCase(5);
    const { layout, named } = callOf(byCreation, own);
    const { printModule } = await load('printer.mjs');
    writeFileSync(join(folder, 'graph.mjs'), printModule(byCreation.program, layout));
    const { run } = await load('graph.mjs');
    expect((await run(named)).outputs.a).toEqual(own.expected.a);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
