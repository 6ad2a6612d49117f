// What the two back ends that run in processes of their own must both do.
import { spawnSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { TaskGraph } from '../../domains/tasks/graph.js';
import type { SourceFile } from '../../emit/distributed/compiled.js';
import { Workspace } from '../../emit/native/workspace.js';
import { TaskError, type TaskRunner } from '../../emit/tasks/runner.js';
import type { TaskTarget } from '../../emit/targets/index.js';
import { loadTasks } from '../forms.js';
import { expectHull, expectSorted } from './carrying.js';
import { ENDLESS, FAULTS, faulty, SOUND } from './faults.js';
import { callOf, creationCase, eventCase, type RandomCase } from './random-cases.js';
import { byCreation, byEvents } from './random.js';

export function scratchFolder(): Workspace {
  const workspace = new Workspace();
  onTestFinished(() => workspace.close());
  return workspace;
}

/** Builds `main` beside emitted files by the command in their first comment, and gives its path. */
export function buildAsInstructed(files: readonly SourceFile[], main: string): string {
  const workspace = scratchFolder();
  for (const { name, text } of files) writeFileSync(workspace.path(name), text);
  writeFileSync(workspace.path('main.cpp'), `#include "${files[0].name}"\n${main}`);
  const lines = files[0].text.split('\n').filter((line) => line.startsWith('//   '));
  const command = `${lines[0].slice(2)} ${lines[1].slice(2)} -O0 -Wall -Wextra -Werror`;
  const built = spawnSync(command, { shell: true, cwd: workspace.folder, encoding: 'utf8' });
  expect(built.stderr).toBe('');
  return workspace.path('a.out');
}

interface Setting {
  readonly target: TaskTarget;
  readonly processes: number;
  /** For each of the two random graphs. */
  readonly seeds: number;
  readonly workersOf: (seed: number) => number;
  readonly faults: typeof FAULTS;
}

export function testInProcesses({ target, processes, seeds, workersOf, faults }: Setting): void {
  const runners = new Map<TaskGraph, Promise<TaskRunner>>();
  const runnerOf = (graph: TaskGraph): Promise<TaskRunner> =>
    runners.get(graph) ??
    runners.set(graph, loadTasks(graph.program, target, { processes })).get(graph)!;

  async function expectAgreement(graph: TaskGraph, given: RandomCase, workers: number) {
    const call = { ...callOf(graph, given), workers, trace: true };
    const { tasks, spans = [] } = await (await runnerOf(graph)).run(call);
    expect(call.named.a).toEqual(given.expected.a);
    const js = await loadTasks(graph.program, 'js');
    const oracle = await js.run({ ...callOf(graph, given), trace: true });
    expect(tasks).toBe(oracle.tasks);
    expect(spans.map(({ name }) => name).sort()).toEqual(
      oracle.spans?.map(({ name }) => name).sort(),
    );
  }

  const each = Array.from({ length: seeds }, (_, n) => n + 1);

  test.each(each)('runs random phases, with random blocks and fusion (seed %d)', (seed) =>
    expectAgreement(byCreation, creationCase(seed), workersOf(seed)),
  );

  test.each(each)('runs a random graph of events and made blocks (seed %d)', (seed) =>
    expectAgreement(byEvents, eventCase(seed), workersOf(seed)),
  );

  test('merge sort frees each run, and all processes share the merges', async () => {
    const { spans = [] } = await expectSorted({ target, processes, workers: 2 }, 2000, 31);
    const merges = spans.filter(({ name }) => name.startsWith('merge('));
    for (let process = 0; process < processes; process++)
      expect(merges.filter((it) => it.process === process).length).toBeGreaterThan(40 / processes);
  });

  test('Quickhull finds the corners', () => expectHull({ target, processes, workers: 2 }));

  test.each(faults)('names the task of $name', async (fault) => {
    const failed = (await runnerOf(faulty)).run({
      ...callOf(faulty, fault),
      workers: workersOf(1),
    });
    await expect(failed).rejects.toThrow(TaskError);
    await expect(failed).rejects.toThrow(fault.message);
  });

  test('an abort ends an endless run and removes its files, and the next run works', async () => {
    const runner = await runnerOf(faulty);
    const { folder } = scratchFolder();
    vi.stubEnv('TMPDIR', folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const endless of ENDLESS) {
      const controller = new AbortController();
      const running = runner.run({
        ...callOf(faulty, endless),
        workers: 1,
        signal: controller.signal,
      });
      await Promise.race([running, delay(300)]);
      controller.abort(new Error('enough'));
      await expect(running).rejects.toThrow('enough');
    }
    await expectAgreement(faulty, SOUND, 1);
    expect(readdirSync(folder)).toEqual([]);
  });
}
