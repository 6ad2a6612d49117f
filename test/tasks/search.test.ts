import { describe, expect, it } from 'vitest';
import { defaultProfile } from 'eggwright/emit';
import { compileTasks, defineTasks, optimizeTasks, reads, updates, writes } from 'eggwright/tasks';
import { pinsOf } from '../../domains/tasks/grain.js';
import { Space } from '../../domains/tasks/search/space.js';
import { cholesky } from '../../examples/tasks/cholesky.js';
import { hasStarpu } from '../toolchains.js';
import { requestFor } from '../forms.js';
import { scaling } from './scaling.js';

/** Each tile needs those above it and to its left, so no loop of it is parallel. */
const wavefront = defineTasks({
  ranges: { n: {} },
  arrays: { a: { axes: ['n', 'n'], role: 'output' } },
  tasks: {
    fill: {
      takes: { a: updates(2), up: reads(2), left: reads(2) },
      run({ a, up, left }) {
        for (let i = 0; i < a.shape[0]; i++)
          for (let j = 0; j < a.shape[1]; j++) a[i][j] += Math.sqrt(up[0][0] + left[0][0] + i * j);
      },
    },
  },
  main({ ranges: { n }, arrays: { a }, create }) {
    for (let i = 0; i < n.tiles; i++)
      for (let j = 0; j < n.tiles; j++)
        create.fill({
          a: a.tile(i, j),
          up: a.tile(Math.max(i - 1, 0), j),
          left: a.tile(i, Math.max(j - 1, 0)),
        });
  },
});

const native = { target: 'starpu', profile: defaultProfile } as const;
const tasksIn = (plan) => plan.steps.reduce((sum, { tasks }) => sum + tasks, 0);

describe('the search for a grain', () => {
  it('cuts finer for more workers, and not at all for a small problem', async () => {
    const tileFor = async (n, workers) =>
      (await optimizeTasks(cholesky, { ...native, ranges: { n }, workers })).grain.tiles.n;
    expect(await tileFor(6000, 32)).toBeLessThan(await tileFor(6000, 2));
    expect(await tileFor(6000, 2)).toBeLessThanOrEqual(2000);
    expect(await tileFor(16, 32)).toBe(16);
  });

  it('comes within 2% of the cheapest tile of all, though it prices only some', async () => {
    for (const [graph, n, workers] of [
      [cholesky, 3000, 4],
      [wavefront, 2000, 8],
      [scaling(), 1e6, 3],
    ] as const) {
      const plan = await optimizeTasks(graph, { ...native, ranges: { n }, workers });
      const machine = {
        ...(await requestFor(native.target, native)).machine,
        cores: workers,
        processes: 1,
      };
      const space = new Space(graph, [n], pinsOf(graph), machine);
      const all = space.ladders[0]
        .slice(0, 11)
        .map((tile) => space.total(space.apart({ ...space.start, tiles: [tile] })));
      expect(plan.cost).toBeLessThanOrEqual(Math.min(...all) * 1.02);
      expect(plan.steps.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(plan.cost, 12);
    }
  });

  it('fuses tasks and joins blocks where the tiles must stay small', async () => {
    const graph = scaling({ mostTile: 8 });
    const options = { ...native, ranges: { n: 32_000 }, workers: 2 };
    const plan = await optimizeTasks(graph, options);
    const apart = await optimizeTasks(graph, { ...options, grain: { fusion: 'none' } });
    expect(plan.grain.blocks.y[0]).toBeGreaterThan(1);
    expect(plan.grain.fusion['main.t']).toBeGreaterThanOrEqual(plan.grain.blocks.y[0]);
    expect(tasksIn(apart)).toBe(4000);
    expect(tasksIn(plan)).toBeLessThan(300);
    expect(tasksIn(plan)).toBeGreaterThan(1);

    const x = { shape: [32_000], data: new Float64Array(32_000).map((_, i) => i) };
    const { outputs, tasks } = await (await plan.compile('js')).run({ x });
    expect(outputs.y.data).toEqual(x.data.map((value) => 2 * value));
    expect(tasks).toBe(tasksIn(plan) + 1);
  });

  it('does not fuse the rows of a wavefront, which would leave one chain', async () => {
    const costOf = async (passes) => {
      const grain = {
        tiles: { n: 100 },
        blocks: 'tile',
        fusion: { 'main.i': passes, 'main.j': 0 },
      };
      return (await optimizeTasks(wavefront, { ...native, ranges: { n: 3200 }, workers: 4, grain }))
        .cost;
    };
    expect(await costOf(1)).toBeGreaterThan(2 * (await costOf(0)));
  });

  it('keeps the e-graph and the source small for a billion tasks', async () => {
    const planFor = (n) => optimizeTasks(scaling({ tile: 1 }), { ...native, ranges: { n } });
    const [small, large] = [await planFor(1e5), await planFor(1e9)];
    expect(large.implementations).toBe(small.implementations);
    const [few, many] = [await small.emit('starpu'), await large.emit('starpu')];
    expect(many[0].text.length - few[0].text.length).toBeLessThan(40);
  });

  it('gives alternatives with other tiles, the cheapest first', async () => {
    const options = { ...native, ranges: { n: 4000 }, workers: 4, alternatives: 3 };
    const plan = await optimizeTasks(cholesky, options);
    const all = [plan, ...plan.alternatives];
    expect(new Set(all.map(({ grain }) => grain.tiles.n)).size).toBe(4);
    expect(all.map(({ cost }) => cost)).toEqual(all.map(({ cost }) => cost).sort((a, b) => a - b));
  });

  it('tunes on the inputs, and leaves them as they were', async () => {
    const x = { shape: [500], data: new Float64Array(500).fill(3) };
    const compiled = await compileTasks(scaling(), { target: 'js', inputs: { x }, tune: 2 });
    expect(x.data).toEqual(new Float64Array(500).fill(3));
    expect((await compiled.run({ x })).outputs.y.data).toEqual(new Float64Array(500).fill(6));
  });

  it.each([
    [{}, 'the range n has no extent'],
    [{ ranges: { m: 4 } }, 'ranges names m, but the graph has n'],
    [{ ranges: { n: 0.5 } }, 'the extent of n must be a whole number'],
    [{ ranges: { n: 4 }, workers: 0 }, 'workers must be a whole number from 1'],
    [{ ranges: { n: 4 }, target: 'cuda' }, 'there is no target cuda for tasks'],
    [{ ranges: { n: 4 }, target: 'js', processes: 2 }, 'the js target runs on one process'],
    [{ ranges: { n: 4 }, grain: { tile: { n: 2 } } }, 'grain names tile'],
    [{ ranges: { n: 4 }, grain: { blocks: { x: [1, 1] } } }, 'the blocks of x need a list of 1'],
    [{ ranges: { n: 4 }, grain: { fusion: { t: 2 } } }, 'but the graph has main.t'],
    [{ ranges: { n: 4 }, tune: 2 }, 'tune needs inputs'],
  ])('refuses %j', async (options, message) => {
    await expect(compileTasks(scaling(), options)).rejects.toThrow(message);
  });

  it('starts each run with workspaces of zeros, also when runs overlap', async () => {
    const graph = defineTasks({
      arrays: { sum: { axes: [1] }, out: { axes: [1], role: 'output' } },
      tasks: {
        add: {
          takes: { sum: updates(1), out: writes(1) },
          run: ({ sum, out }) => void (out[0] = sum[0] += 1),
        },
      },
      main: ({ arrays: { sum, out }, create }) => create.add({ sum: sum.tile(), out: out.tile() }),
    });
    for (const target of hasStarpu ? (['js', 'starpu'] as const) : (['js'] as const)) {
      const { run } = await compileTasks(graph, { target });
      const runs = [await run(), await run(), ...(await Promise.all([run(), run()]))];
      expect(runs.map(({ outputs }) => outputs.out.data[0])).toEqual([1, 1, 1, 1]);
    }
  });

  it('checks the inputs of a run', async () => {
    const compiled = await compileTasks(scaling(), { target: 'js', ranges: { n: 4 } });
    await expect(compiled.run({})).rejects.toThrow('the input x is missing');
    const x = { shape: [5], data: new Float64Array(5) };
    await expect(compiled.run({ x })).rejects.toThrow('has shape [5], but must have [4]');
  });
});
