import { taskPlots, taskTimeline } from 'eggwright/report';
import { describe, expect, test } from 'vitest';
import { characterize } from '../../domains/tasks/characterize.js';
import type { Census, TaskRecord } from '../../emit/tasks/census.js';
import { Random } from '../random.js';

const task = (kind: string, flops: number, after: number[], more = {}): TaskRecord => ({
  ...{ name: `${kind}(${flops})`, kind, flops, loads: 0, stores: 0, after },
  ...more,
});

/** Lengths 0, 2, 3, 8, 4 and 1. The chain 0, 3, 5 is the longest, though 0, 1, 4, 5 has more tasks. */
const diamond: Census = {
  tasks: [
    task('main', 0, []),
    task('short', 2, [0]),
    task('short', 1, [0], { loads: 1, stores: 1 }),
    task('long', 8, [0]),
    task('short', 4, [0, 1]),
    task('join', 1, [2, 3, 4]),
  ],
  blocks: [
    { name: 'a[0,0]', bytes: 1024, bytesAccessed: 300, tasks: 2 },
    { name: 'a[0,1]', bytes: 1023, bytesAccessed: 0, tasks: 1 },
    { name: 'a[1,0]', bytes: 1024, bytesAccessed: 450, tasks: 1 },
    { name: 'sum', bytes: 8, bytesAccessed: 250, tasks: 3 },
  ],
};

const described = (census: Census, workers = 2, name = 'diamond') =>
  characterize(census, { source: 'counted', workers, name });

describe('a characterization', () => {
  test('has the totals, the critical path and the data of the plots', () => {
    const result = described(diamond);
    expect(result).toMatchObject({ version: 1, guessed: false, work: 18, parallelism: 2 });
    expect(result.criticalPath).toEqual({ length: 9, tasks: [0, 3, 5] });
    expect(result.kinds[1]).toEqual({ kind: 'short', count: 3, flops: 7, loads: 1, stores: 1 });
    expect(result.plots.taskLengths.slice(0, 3)).toEqual([
      { group: 'main', from: 0, to: 1, count: 1 },
      { group: 'short', from: 2, to: 4, count: 2 },
      { group: 'short', from: 4, to: 8, count: 1 },
    ]);
    expect(result.plots.blockSizes).toEqual([
      { group: 'a', from: 512, to: 1024, count: 1 },
      { group: 'a', from: 1024, to: 2048, count: 2 },
      { group: 'sum', from: 8, to: 16, count: 1 },
    ]);
    expect(result.plots.blockUse[1]).toEqual({ group: 'a', from: 256, to: 512, count: 2 });
    expect(result.plots.accessShares).toEqual([
      { bytes: 8, share: 0.25 },
      { bytes: 1023, share: 0.25 },
      { bytes: 1024, share: 1 },
    ]);
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
  });

  test('tells of a guess, and refuses a number of workers that is none', () => {
    expect(described({ tasks: [task('a', 1, [], { guessed: true })], blocks: [] }).guessed).toBe(
      true,
    );
    expect(() => described(diamond, 0)).toThrow(
      'workers must be a whole number from 1 up, but is 0',
    );
  });

  test.each([1, 3, 1000])(
    'schedules random graphs on %d workers within Graham’s bounds',
    (workers) => {
      const random = new Random(workers);
      const tasks = Array.from({ length: 400 }, (_, place) =>
        task('t', random.below(50), place === 0 ? [] : [random.below(place), random.below(place)]),
      );
      const { spans, work, criticalPath } = described({ tasks, blocks: [] }, workers);
      const finish: number[] = [];
      for (const { flops, after } of tasks)
        finish.push(flops + Math.max(0, ...after.map((it) => finish[it])));
      expect(criticalPath.length).toBe(Math.max(...finish));
      expect(criticalPath.tasks.reduce((sum, it) => sum + tasks[it].flops, 0)).toBe(
        criticalPath.length,
      );

      const early = spans.filter(({ start }, it) =>
        tasks[it].after.some((other) => spans[other].end > start),
      );
      const crowded = spans.filter((a) =>
        spans.some((b) => a !== b && a.worker === b.worker && a.start < b.end && b.start < a.end),
      );
      expect([early, crowded, spans.filter(({ worker }) => worker >= workers)]).toEqual([
        [],
        [],
        [],
      ]);
      const end = Math.round(1e9 * Math.max(...spans.map((span) => span.end)));
      expect(end).toBeGreaterThanOrEqual(Math.max(work / workers, criticalPath.length));
      expect(end).toBeLessThanOrEqual((work + (workers - 1) * criticalPath.length) / workers);
    },
  );

  test('takes a chain of 200,000 tasks', () => {
    const tasks = Array.from({ length: 2e5 }, (_, at) => task('t', 1, at > 0 ? [at - 1] : []));
    const result = described({ tasks, blocks: [] });
    expect([result.criticalPath.tasks.length, result.parallelism]).toEqual([2e5, 1]);
    expect(taskPlots(result).taskLengths).toContain('200,000 tasks');
  });
});

describe('the plots', () => {
  const barsOf = (svg: string) =>
    [...svg.matchAll(/<rect x="(.*?)".*?height="(.*?)".*?<title>(.*?)</g)].map(
      ([, x, height, title]) => ({ x: Number(x), height: Number(height), title }),
    );

  test('draw a bar for each bin, on logarithmic axes', () => {
    const tasks = [1, 10, 100].flatMap((count, at) =>
      Array<TaskRecord>(count).fill(task('t', 16 ** at, [])),
    );
    const [a, b, c] = barsOf(taskPlots(described({ tasks, blocks: [] })).taskLengths);
    expect(b.title).toBe('t: 10 tasks, 16 to 32');
    expect(Math.min(a.height, b.height - a.height, b.x - a.x)).toBeGreaterThan(20);
    expect(c.x - b.x).toBeCloseTo(b.x - a.x, 0);
    expect(c.height - b.height).toBeCloseTo(b.height - a.height, 0);
    expect(taskPlots(described(diamond)).accessShares).toContain('in blocks up to 1 KiB');
  });

  test('join the rarest of many groups', () => {
    const tasks = Array.from({ length: 30 }, (_, at) => task(`kind ${Math.min(at, 19)}`, 5, []));
    const titles = barsOf(taskPlots(described({ tasks, blocks: [] })).taskLengths).map(
      ({ title }) => title,
    );
    expect(titles.slice(5)).toEqual(['kind 19: 11 tasks, 4 to 8', '14 others: 14 tasks, 4 to 8']);
  });

  test('keep names as text, and draw nothing as nothing', () => {
    const name = '</text><script>&\u0000\ud800';
    const blocks = [{ name, bytes: 0, bytesAccessed: 0, tasks: 1 }];
    for (const census of [
      { tasks: [task(name, 0, [])], blocks },
      { tasks: [], blocks: [] },
    ])
      for (const svg of Object.values(taskPlots(described(census, 2, name))))
        expect(svg.replaceAll('\n', '')).not.toMatch(
          /<script|&(?!#)|[\p{Cc}\p{Cs}]|NaN|Infinity|undefined/u,
        );
  });
});

test('a timeline has a named thread for each worker, and times in microseconds', () => {
  const name = 'solve(a[1,0], "\n)';
  const { version, traceEvents } = JSON.parse(
    taskTimeline([
      { name, process: 0, worker: 0, start: 0.001, end: 0.0035 },
      { name: 'main', process: 1, worker: 0, start: 0, end: 2e-9 },
    ]),
  ) as { version: number; traceEvents: { ph: string; args: object }[] };
  expect(version).toBe(1);
  expect(traceEvents.filter(({ ph }) => ph === 'X')).toMatchObject([
    { name: 'solve', pid: 1, tid: 3, ts: 1000, dur: 2500, args: { task: name } },
    { name: 'main', pid: 2, tid: 4, ts: 0, dur: 0.002 },
  ]);
  expect(traceEvents).toContainEqual({
    ph: 'M',
    name: 'thread_name',
    pid: 2,
    tid: 4,
    args: { name: 'worker 0' },
  });
  expect(JSON.parse(taskTimeline([]))).toMatchObject({ traceEvents: [] });
});
