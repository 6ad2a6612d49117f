// The four applications against their sequential references, on every target.
import {
  compileTasks,
  optimizeTasks,
  type Grain,
  type PinnedGrain,
  type TaskArrays,
  TaskError,
  type TaskGraph,
  type TaskOptions,
} from 'eggwright/tasks';
import { describe, expect, test } from 'vitest';
import { cholesky, choleskyProblem } from '../../examples/tasks/cholesky.js';
import { atomsIn, crystal, dynamicsProblem } from '../../examples/tasks/dynamics-problem.js';
import { dynamics, MATERIAL } from '../../examples/tasks/dynamics.js';
import { RADAR, radar, radarProblem, REFLECTORS } from '../../examples/tasks/radar.js';
import { stencil, stencilProblem } from '../../examples/tasks/stencil.js';
import { hasMpi, hasOcr, hasStarpu } from '../toolchains.js';
import { backProject, diffuse, factor, simulate } from './applications-references.js';

type Problem = { ranges: Record<string, number>; inputs: TaskArrays };

interface Application {
  readonly graph: TaskGraph;
  readonly problem: Problem;
  /** Tiles that do not divide their ranges: apart, and then merged and fused. */
  readonly grains: readonly [PinnedGrain, PinnedGrain];
  check(outputs: TaskArrays): void;
}

function expectClose(found: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number) {
  expect(found.length).toBe(expected.length);
  const errors = Array.from(found, (value, at) => Math.abs(value - expected[at]));
  expect(errors.reduce((a, b) => Math.max(a, b))).toBeLessThan(tolerance);
}

const apart = (tiles: Record<string, number>) =>
  ({ tiles, blocks: 'tile', fusion: 'none' }) as const;

/** Pins all else too, or the search would fuse problems as small as these into a task or two. */
const merged = ({ program }: TaskGraph, { tiles, blocks, fusion }: Grain): Grain => ({
  tiles,
  blocks: {
    ...Object.fromEntries(program.arrays.map(({ name, axes }) => [name, axes.map(() => 1)])),
    ...blocks,
  },
  fusion: { ...Object.fromEntries(program.fusible.map((loop) => [loop, 0])), ...fusion },
});

const matrix = choleskyProblem(75);
const factored = factor(matrix.inputs.a.data, 75);
const ring = stencilProblem(101);
const diffused = diffuse(ring.inputs.b.data);
const flight = radarProblem({ rows: 16, columns: 24, pulses: 45 });
const image = backProject(flight.inputs.echoes.data, flight.inputs.antenna.data, 16, 24);
/** In 3 by 2 by 4 cells, and drifting so fast that atoms cross every kind of face in a few steps. */
const drifting = crystal([5, 3, 6]);
drifting.velocities.forEach(
  (speed, at) => (drifting.velocities[at] = speed + [40, -50, 60][at % 3]),
);
const drifted = simulate(drifting, 3);

const APPLICATIONS: Record<string, Application> = {
  cholesky: {
    graph: cholesky,
    problem: matrix,
    grains: [
      apart({ n: 17 }),
      merged(cholesky, {
        tiles: { n: 7 },
        blocks: { a: [2, 3] },
        fusion: { 'main.j': 2, 'main.row': 3 },
      }),
    ],
    check: ({ a }) => expectClose(a.data, factored, 1e-13),
  },
  stencil: {
    graph: stencil,
    problem: ring,
    grains: [
      apart({ n: 20 }),
      merged(stencil, {
        tiles: { n: 7 },
        blocks: { x: [2], rows: [1, 3] },
        fusion: { 'step.t': 4 },
      }),
    ],
    check({ x, steps }) {
      expect(steps.data[0]).toBe(diffused.steps);
      expectClose(x.data, diffused.x, 1e-13);
    },
  },
  radar: {
    graph: radar,
    problem: flight,
    grains: [
      apart({ rows: 5, columns: 13, pulses: 22 }),
      merged(radar, {
        tiles: { rows: 3, columns: 7, pulses: 8 },
        blocks: { image: [2, 3, 1], echoes: [4, 1, 1] },
        fusion: { 'main.p': 4 },
      }),
    ],
    check: (outputs) => expectClose(outputs.image.data, image, 1e-7),
  },
  dynamics: {
    graph: dynamics,
    problem: dynamicsProblem(drifting, 3),
    grains: [
      apart({ x: 2, y: 2, z: 3 }),
      merged(dynamics, {
        tiles: { x: 1, y: 1, z: 3 },
        blocks: { position: [2, 1, 2, 1], count: [1, 2, 1] },
        fusion: { 'step.origin': 10, 'step.tile': 5 },
      }),
    ],
    check(outputs) {
      const { positions, velocities } = atomsIn(outputs, drifting.box);
      expectClose(positions, drifted.positions, 1e-12);
      expectClose(velocities, drifted.velocities, 1e-11);
      expectClose(outputs.energies.data, drifted.energies, 1e-6);
    },
  },
};

async function run(graph: TaskGraph, { ranges, inputs }: Problem, options: TaskOptions = {}) {
  const compiled = await compileTasks(graph, { ranges, target: 'js', workers: 2, ...options });
  return (await compiled.run(inputs)).outputs;
}

for (const [target, present] of [
  ['js', true],
  ['starpu', hasStarpu],
  ['ocr', hasOcr],
] as const)
  describe.skipIf(!present)(`on ${target}`, () => {
    test.each(Object.keys(APPLICATIONS))(
      '%s agrees with its reference at any grain',
      async (name) => {
        const { graph, problem, grains, check } = APPLICATIONS[name];
        for (const grain of [undefined, ...grains])
          check(await run(graph, problem, { target, grain }));
      },
    );

    test('a matrix that is not positive definite names the task', async () => {
      const problem = choleskyProblem(40);
      problem.inputs.a.data[25 * 40 + 25] = -1;
      const failed = run(cholesky, problem, { target, grain: apart({ n: 10 }) });
      await expect(failed).rejects.toThrow(TaskError);
      await expect(failed).rejects.toThrow(
        /^task potrf\(a\[2,2\]\) failed: .*not positive definite/,
      );
    });

    test('a cell that overflows names the task', async () => {
      // A sparse gas, all of which is on its way into the middle one of three cells.
      const atoms = MATERIAL.capacity + 2;
      const side = (atom: number) => (atom % 2 === 0 ? -1 : 1);
      const positions = Array.from({ length: atoms }, (_, atom) => [
        3.75 + 1.3 * side(atom),
        0.9 * (atom % 5),
        0.9 * Math.floor(atom / 10),
      ]);
      const gas = {
        box: [7.5, 4.9, 4.9],
        positions: Float64Array.from(positions.flat()),
        velocities: Float64Array.from(positions.flatMap((_, atom) => [-100 * side(atom), 0, 0])),
      };
      await expect(
        run(dynamics, dynamicsProblem(gas, 1), { target, grain: apart({ x: 1 }) }),
      ).rejects.toThrow(/^task collect\(arrivals\[1,0,0.* failed: a cell is full, with 40 atoms/);
    });
  });

test.skipIf(!hasStarpu || !hasMpi)(
  'Cholesky agrees with its reference on 2 MPI ranks',
  async () => {
    const { grains, check } = APPLICATIONS.cholesky;
    for (const grain of grains)
      check(await run(cholesky, matrix, { target: 'starpu', processes: 2, workers: 1, grain }));
  },
);

test.each(Object.keys(APPLICATIONS))(
  '%s gives the same bits under random schedules',
  async (name) => {
    const { graph, problem, grains } = APPLICATIONS[name];
    for (const grain of grains) {
      const compiled = await compileTasks(graph, { ranges: problem.ranges, target: 'js', grain });
      const runs = [];
      for (const seed of [1, 2, 3])
        runs.push(await compiled.run(problem.inputs, { seed, trace: true }));
      const bits = runs.map(({ outputs }) =>
        Object.values(outputs)
          .map(({ data }) =>
            Buffer.from(data.buffer, data.byteOffset, data.byteLength).toString('hex'),
          )
          .join(),
      );
      expect(new Set(bits).size).toBe(1);
      expect(new Set(runs.map(({ spans }) => spans!.map((span) => span.name).join())).size).toBe(3);
    }
  },
);

test('a hot crystal conserves energy and momentum, while atoms change cells', async () => {
  const start = crystal([5, 3, 3]);
  for (let at = 0; at < start.velocities.length; at += 3) start.velocities[at] += 1;
  const problem = dynamicsProblem(start, 100);
  const outputs = await run(dynamics, problem, { grain: apart({ x: 1, y: 2, z: 2 }) });
  const energies = Array.from(outputs.energies.data);
  const totals = Array.from(
    { length: 101 },
    (_, time) => energies[2 * time] + energies[2 * time + 1],
  );
  // Much of the kinetic energy turns into potential, and the sum moves by under a thousandth of it.
  expect(energies[201]).toBeLessThan(0.7 * energies[1]);
  expectClose(
    totals,
    totals.map(() => totals[0]),
    1e-3 * energies[1],
  );

  const end = atomsIn(outputs, start.box);
  const momentum = [0, 1, 2].map((axis) =>
    end.velocities.reduce((sum, speed, at) => sum + (at % 3 === axis ? speed : 0), 0),
  );
  expectClose(momentum, [start.velocities.length / 3, 0, 0], 1e-10);
  const cellOf = (x: number, at: number) => Math.floor(x / problem.inputs.side.data[at % 3]);
  expect(end.positions.length).toBe(start.positions.length);
  expect(
    end.positions.filter((x, at) => cellOf(x, at) !== cellOf(start.positions[at], at)).length,
  ).toBeGreaterThan(10);
});

test('the radar finds its reflectors, at their strengths, and nothing else', async () => {
  const [side, pulses] = [RADAR.scene, 64];
  const { data } = (await run(radar, radarProblem({ rows: side, columns: side, pulses }))).image;
  const pixels = Array.from({ length: side * side }, (_, at) => ({
    x: (at % side) - side / 2,
    y: Math.floor(at / side) - side / 2,
    strength: Math.hypot(data[2 * at], data[2 * at + 1]) / pulses,
  }));
  const bright = pixels
    .filter(({ strength }) => strength > 0.2)
    .sort((a, b) => b.strength - a.strength);
  expect(bright).toEqual(
    REFLECTORS.map((it) => ({ ...it, strength: expect.closeTo(it.strength, 1) })),
  );
});

describe('characterization', () => {
  test.each([
    [96, 12],
    [200, 17],
  ])('of Cholesky at n = %d, in tiles of %d, has the closed formulas', async (n, tile) => {
    const { ranges, inputs } = choleskyProblem(n);
    const plan = await optimizeTasks(cholesky, { ranges, grain: apart({ n: tile }) });
    const { kinds, criticalPath } = await plan.count(inputs);
    const t = Math.ceil(n / tile);
    const pairs = (t * (t - 1)) / 2;
    const counts = { main: 1, potrf: t, trsm: pairs, syrk: pairs, gemm: (pairs * (t - 2)) / 3 };
    expect(Object.fromEntries(kinds.map(({ kind, count }) => [kind, count]))).toEqual(counts);
    const flops = kinds.reduce((sum, kind) => sum + kind.flops, 0);
    expect(Math.abs(flops / (n ** 3 / 3) - 1)).toBeLessThan(2 / tile);
    expect(criticalPath.tasks.length).toBeGreaterThan(2 * t);
  });

  const within5Percent = (estimate: number, count: number) =>
    Math.abs(estimate - count) <= 0.05 * count;

  async function both(name: string, grain: PinnedGrain, problem = APPLICATIONS[name].problem) {
    const plan = await optimizeTasks(APPLICATIONS[name].graph, { ranges: problem.ranges, grain });
    return { counted: await plan.count(problem.inputs), estimated: plan.estimate() };
  }

  function expectNear<Item extends { name: string }>(
    estimates: readonly Item[],
    counts: readonly Item[],
    fields: (keyof Item)[],
  ) {
    expect(counts.length).toBeGreaterThan(3);
    const byName = new Map(estimates.map((item) => [item.name, item]));
    const missed = counts.filter(
      (count) =>
        !fields.every((field) =>
          within5Percent(Number(byName.get(count.name)?.[field]), Number(count[field])),
        ),
    );
    expect(
      missed.slice(0, 3).map((count) => ({ count, estimate: byName.get(count.name) })),
    ).toEqual([]);
  }

  test.each(['cholesky', 'radar'])('estimates each task and block of %s closely', async (name) => {
    for (const grain of APPLICATIONS[name].grains) {
      const { counted, estimated } = await both(name, grain);
      expect([estimated.guessed, estimated.tasks.length, estimated.blocks.length]).toEqual([
        false,
        counted.tasks.length,
        counted.blocks.length,
      ]);
      expectNear(estimated.tasks, counted.tasks, ['flops', 'loads', 'stores']);
      expectNear(estimated.blocks, counted.blocks, ['bytes', 'bytesAccessed', 'tasks']);
      expect(within5Percent(estimated.criticalPath.length, counted.criticalPath.length)).toBe(true);
    }
  });

  test('estimates each task of the stencil within 5%, and says that it guessed the steps', async () => {
    for (const grain of APPLICATIONS.stencil.grains) {
      const { counted, estimated } = await both('stencil', grain);
      expect([counted.guessed, estimated.guessed]).toEqual([false, true]);
      expectNear(
        estimated.tasks,
        counted.tasks.filter(({ kind }) => kind === 'relax'),
        ['flops', 'loads', 'stores'],
      );
      // The estimate ends before the result is kept.
      const stepped = counted.blocks.filter(({ name }) => !name.startsWith('x['));
      expectNear(estimated.blocks, stepped, ['bytes']);
    }
  });

  test('estimates the tasks of dynamics that depend only on the atoms in a cell', async () => {
    // Each cell holds the typical 18 atoms.
    const { ranges, inputs } = dynamicsProblem(crystal([6, 5, 3]), 0);
    inputs.count.data.fill(18);
    const { counted, estimated } = await both('dynamics', apart({ x: 3, y: 2, z: 2 }), {
      ranges,
      inputs,
    });
    expect(estimated.tasks.length).toBe(counted.tasks.length);
    expectNear(
      estimated.tasks,
      counted.tasks.filter(({ kind }) => kind !== 'interact'),
      ['flops', 'loads', 'stores'],
    );
  });
});
