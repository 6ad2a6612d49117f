// Events that carry blocks: the examples in one process, lifetimes, counts and the search.
import { execFileSync } from 'node:child_process';
import { compileTasks, defineTasks, optimizeTasks, passes, reads, updates } from 'eggwright/tasks';
import { describe, expect, test } from 'vitest';
import type { TasksDefinition } from '../../domains/tasks/definition.js';
import { hull, hullProblem } from '../../examples/tasks/hull.js';
import { mergeSort, sortProblem } from '../../examples/tasks/merge-sort.js';
import { hasStarpu } from '../toolchains.js';
import { expectHull, expectSorted, latticePoints } from './carrying.js';
import { evaluated } from './read-oracle.js';

describe.for(['js', 'starpu'] as const)('on %s', (target) => {
  const each = test.skipIf(target === 'starpu' && !hasStarpu);
  const options = { target, workers: 2 };

  each('merge sort sorts, in any order of tasks, and frees each run', async () => {
    for (const seed of [undefined, 1, 2]) await expectSorted(options, 2000, 31, seed);
    for (const [n, tile] of [
      [1, 1],
      [2, 1],
      [7, 2],
      [33, 33],
    ])
      await expectSorted(options, n, tile, n);
  });

  each('Quickhull finds the corners, though many of its blocks are empty', async () => {
    await expectHull(options);
    for (let seed = 0; seed < 12; seed++) await expectHull(options, latticePoints(seed), seed);
  });
});

test('the emitted module sorts by itself', async () => {
  const { ranges, inputs } = sortProblem(100);
  const plan = await optimizeTasks(mergeSort, { ranges, grain: { tiles: { n: 7 } } });
  const [{ text }] = await plan.emit('js');
  const script = `${text}
    const { outputs } = await run({ x: Float64Array.of(${inputs.x.data.join()}) }, { seed: 1 });
    console.log(outputs.sorted.join());`;
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input: script });
  expect(String(printed)).toBe(`${inputs.x.data.slice().sort().join()}\n`);
});

/** A loop as a tail call. Each step reads the last one's block, and makes the next. */
const steps = defineTasks({
  ranges: { n: {} },
  arrays: { total: { axes: [1], role: 'output' } },
  tasks: {
    next: {
      takes: { last: reads(1) },
      returns: true,
      run({ last }, { block }) {
        const own = block([100]);
        own[0] = last[0] + 1;
        return own;
      },
    },
    loop: {
      takes: { state: passes(1), left: 'integer' },
      returns: true,
      run: ({ state, left }, { create }) =>
        left === 0 ? state : create.loop({ state: create.next({ last: state }), left: left - 1 }),
    },
    keep: {
      takes: { state: reads(1), total: updates(1) },
      run: ({ state, total }) => (total[0] = state[0]),
    },
  },
  main({ ranges: { n }, arrays: { total }, create, block }) {
    create.keep({ state: create.loop({ state: block([100]), left: n.extent }), total });
  },
});

test('a debt is handed on any number of times, with two blocks alive', async () => {
  // The history of races is contracted several times on the way.
  const compiled = await compileTasks(steps, { target: 'js', ranges: { n: 10_000 } });
  const { outputs, madeBytes } = await compiled.run();
  expect([outputs.total.data[0], madeBytes]).toEqual([10_000, 1600]);
});

describe('what a function returns', () => {
  const graphOf = (run: string, returns: unknown = true) =>
    defineTasks({
      arrays: { a: { axes: [1], role: 'output' } },
      tasks: {
        give: {
          takes: { k: 'integer' },
          returns,
          run: evaluated(`({ k }, { arrays: { a }, block, create, event, fail }) => ${run}`),
        },
        keep: {
          takes: { from: reads(1), a: updates(1) },
          run: evaluated('({ from, a }) => { a[0] = from.length; }'),
        },
      },
      main: evaluated(
        '({ arrays: { a }, create }) => create.keep({ from: create.give({ k: 2 }), a })',
      ),
    } as TasksDefinition);

  test.each([
    ['k > 0 ? create.give({ k: k - 1 }) : block([3])', 3],
    ['{ return k < 0 ? fail() : (block([1]), k > 1 ? block([4]) : block([5])); }', 4],
    ['{ for (let i = 0; ; i++) if (i > k) return block([i]); }', 3],
    ['{ const made = (n) => { return block([n]); }; made(9); return made(k); }', 2],
    ['a', 1],
  ])('%s', async (run, length) => {
    const { outputs } = await (await compileTasks(graphOf(run), { target: 'js' })).run();
    expect(outputs.a.data[0]).toBe(length);
  });

  test.each(['k', 'event()', 'block([2, 2])[0]'])('may not be %s', (run) => {
    expect(() => graphOf(run)).toThrow(
      /task give.*a task returns a tile, a block, or what create gave/,
    );
  });

  test('is declared by a truth', () => {
    expect(() => graphOf('a', 'block')).toThrow(
      'tasks.give.returns must be true or false, not "block"',
    );
  });
});

describe('a characterization', () => {
  test('counts the blocks that events carry, and an estimate finds the same', async () => {
    const { ranges, inputs } = sortProblem(64);
    const plan = await optimizeTasks(mergeSort, {
      ranges,
      workers: 2,
      grain: { tiles: { n: 16 } },
    });
    const [counted, estimated] = [await plan.count(inputs), plan.estimate()];
    for (const { carried, madeBytes, blocks, tasks } of [counted, estimated]) {
      // Two levels of merges each read all, and so does each of the four tasks that keep a tile.
      expect(carried).toEqual({ slots: 6 + 4, bytes: (2 + 4) * 512 });
      expect(madeBytes).toBe(2 * 512);
      const runs = blocks.filter(({ name }) => name === 'run').sort((a, b) => a.bytes - b.bytes);
      expect(runs.map(({ bytes, tasks: users }) => [bytes, users])).toEqual([
        ...Array.from({ length: 4 }, () => [128, 2]),
        [256, 2],
        [256, 2],
        [512, 5],
      ]);
      const last = tasks.findLast(({ kind }) => kind === 'merge')!;
      expect(last.after.map((place) => tasks[place].kind)).toEqual(['sort', 'merge', 'merge']);
      expect(last.stores).toBe(64);
    }
    expect(estimated.tasks.map(({ name }) => name)).toEqual(counted.tasks.map(({ name }) => name));
  });

  test('guesses the sizes that data decides, and says so', async () => {
    const { ranges, inputs } = hullProblem(1000);
    const plan = await optimizeTasks(hull, { ranges, workers: 2 });
    const [counted, estimated] = [await plan.count(inputs), plan.estimate()];
    const kept = ({ blocks }: typeof counted): number[] =>
      blocks.filter(({ name }) => name === 'kept').map(({ bytes }) => bytes / 16);
    expect(kept(counted)[0] + kept(counted)[1]).toBe(998);
    expect(kept(counted)).toContain(0);
    expect(kept(estimated).slice(0, 2)).toEqual([500, 500]);
    expect([counted.guessed, estimated.guessed]).toEqual([false, true]);
  });
});

/** With two tiles it has too many tasks to follow, and the heavy one of the second would be missed. */
const crowd = defineTasks({
  ranges: { n: {} },
  arrays: { x: { axes: ['n'], role: 'update' } },
  events: { ready: ['n'] },
  tasks: {
    idle: { takes: {}, run() {} },
    heavy: {
      takes: { x: updates(1) },
      run({ x }) {
        for (let k = 0; k < 1000; k++) for (let i = 0; i < x.length; i++) x[i] *= x[i];
      },
    },
  },
  main({ ranges: { n }, arrays: { x }, events: { ready }, create, satisfy }) {
    for (let t = 0; t < n.tiles; t++) {
      for (let k = 0; k < 9000; k++) create.idle();
      satisfy(ready.at(t), x.tile(t));
      create.heavy({ x: ready.at(t) });
    }
  },
});

describe('the search', () => {
  const planFor = (n: number, workers: number, tile?: number) =>
    optimizeTasks(mergeSort, {
      target: 'js',
      ranges: { n },
      workers,
      ...(tile && { grain: { tiles: { n: tile } } }),
    });

  test('prices every level of a recursion, by the sizes that its events carry', async () => {
    const n = 2 ** 14;
    const [whole, cut] = [await planFor(n, 1, n), await planFor(n, 1, n / 64)];
    expect(cut.steps).toMatchObject([{ name: 'main', tasks: 1 + 127 + 63 + 64 + 64 }]);
    // However it is cut, the sort makes the same passes.
    expect(cut.steps[0].work / whole.steps[0].work).toBeCloseTo(1, 0);
  });

  test.skipIf(!hasStarpu)('cuts a long sort for its workers, and a short one not', async () => {
    const tileFor = async (n: number): Promise<number> =>
      (await optimizeTasks(mergeSort, { target: 'starpu', ranges: { n }, workers: 4 })).grain.tiles
        .n;
    expect(await tileFor(20)).toBe(20);
    expect(await tileFor(100_000)).toBeLessThanOrEqual(25_000);
  });

  test('does not name every tile of a huge array that a task reads whole', async () => {
    const options = { target: 'js', ranges: { n: 2 ** 30 }, grain: { tiles: { n: 1 } } } as const;
    expect((await optimizeTasks(hull, options)).steps).toMatchObject([{ tasks: 1 }]);
  });

  test('prices the start of a graph that is too large to follow', async () => {
    const plan = await optimizeTasks(steps, {
      target: 'js',
      ranges: { n: 2 ** 30 },
      grain: { tiles: { n: 1 } },
    });
    expect(plan.steps[0].tasks).toBeGreaterThan(1000);
    expect(plan.steps[0].tasks).toBeLessThan(20_000);
  });

  test.skipIf(!hasStarpu)(
    'takes no tiling for cheap because it could not follow all of it',
    async () => {
      const options = { target: 'starpu', ranges: { n: 2 ** 20 }, workers: 2 } as const;
      const {
        grain,
        steps: [{ tasks }],
      } = await optimizeTasks(crowd, options);
      expect([grain.tiles.n, tasks]).toEqual([2 ** 20, 1 + 9000 + 1]);
    },
  );
});
