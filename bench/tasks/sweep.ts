// The model's grain and the tuner's beside the best of a sweep over tiles, with and without fusion.
import type { TaskGraph } from 'eggwright/tasks';
import { cholesky, choleskyProblem } from '../../examples/tasks/cholesky.js';
import { crystal, dynamicsProblem } from '../../examples/tasks/dynamics-problem.js';
import { dynamics } from '../../examples/tasks/dynamics.js';
import { radar, radarProblem } from '../../examples/tasks/radar.js';
import { stencil, stencilProblem } from '../../examples/tasks/stencil.js';
import { largestError, type Table } from '../suite.js';
import { inTurn } from '../turns.js';
import { contendersOn, describeGrain, type Problem, TUNED } from './sides.js';

type Numbers = Readonly<Record<string, number>>;

interface Sweep {
  readonly graph: TaskGraph;
  readonly problem: Problem;
  /** The one that is compared. */
  readonly output: string;
  readonly tiles: readonly Numbers[];
  /** What one would fuse by hand. It is fixed here, so that the sweep owes nothing to the model. */
  readonly fusion: Numbers;
}

const ALL = 1e6;

/** Each takes a share of its usual extents. */
export const SWEEPS: Readonly<Record<string, (scale: number) => Sweep>> = {
  cholesky: (scale) => ({
    graph: cholesky,
    problem: choleskyProblem(3072 * scale),
    output: 'a',
    tiles: [96, 128, 192, 256, 384, 512, 768, 1024].map((n) => ({ n: n * scale })),
    fusion: { 'main.j': ALL },
  }),
  stencil: (scale) => ({
    graph: stencil,
    problem: stencilProblem(2 ** 21 * scale),
    output: 'x',
    tiles: [12, 14, 16, 18, 19, 20].map((bits) => ({ n: 2 ** bits * scale })),
    fusion: { 'step.t': 8 },
  }),
  radar: (scale) => ({
    graph: radar,
    problem: radarProblem({ rows: 256 * scale, columns: 256 * scale, pulses: 128 }),
    output: 'image',
    tiles: [8, 32, 128].flatMap((side) =>
      [16, 128].map((pulses) => ({ rows: side * scale, columns: side * scale, pulses })),
    ),
    fusion: { 'main.p': ALL },
  }),
  dynamics: (scale) => ({
    graph: dynamics,
    problem: dynamicsProblem(crystal([18, 18, 18].map((units) => Math.ceil(units * scale))), 4),
    output: 'energies',
    tiles: [
      [2, 2, 2],
      [3, 3, 3],
      [4, 4, 4],
      [6, 6, 6],
      [3, 12, 12],
      [6, 12, 12],
    ].map((cells) => {
      const [x, y, z] = cells.map((count) => Math.ceil(count * scale));
      return { x, y, z };
    }),
    fusion: { 'step.origin': ALL, 'step.direction': ALL },
  }),
};

/** The least of many noisy times is too low, so the best few are timed anew, in turn with ours. */
const FINALISTS = 3;

export async function* againstSweep(name: string, scale: number): AsyncIterable<Table> {
  const { graph, problem, output, tiles: tilings, fusion: byHand } = SWEEPS[name](scale);
  const contender = contendersOn(graph, problem);
  const ours = { model: await contender(), tuned: await contender({ tune: TUNED }) };
  const apart = Object.fromEntries(
    Object.keys(ours.model.plan.grain.fusion).map((loop) => [loop, 0]),
  );

  const points = [];
  for (const tiles of tilings)
    for (const fusion of [apart, { ...apart, ...byHand }]) {
      const point = await contender({ grain: { tiles, blocks: 'tile', fusion } });
      const [{ bestSeconds }] = await inTurn([point.side], { rounds: 2, settling: 0 });
      points.push({ ...point, seconds: bestSeconds });
    }
  yield {
    title: `The sweep of ${name}, at ${JSON.stringify(problem.ranges)}`,
    rows: points.map((point) => ({
      name: `${name} at ${describeGrain(point)}`,
      milliseconds: 1000 * point.seconds,
      predictedMilliseconds: 1000 * point.plan.cost,
    })),
  };

  const finalists = points.toSorted((a, b) => a.seconds - b.seconds).slice(0, FINALISTS);
  const times = await inTurn([...finalists, ours.model, ours.tuned].map(({ side }) => side));
  const seconds = times.map((timing) => timing.seconds);
  const peerSeconds = Math.min(...seconds.slice(0, FINALISTS));
  const best = finalists[seconds.indexOf(peerSeconds)];
  const expected = await best.result(output);
  const rows = [];
  for (const [at, [chooser, chosen]] of Object.entries(ours).entries())
    rows.push({
      name: `${name}, ${chooser}`,
      peer: 'sweep',
      speedup: peerSeconds / seconds[FINALISTS + at],
      maxError: largestError((await chosen.result(output)).data, expected.data),
      seconds: seconds[FINALISTS + at],
      peerSeconds,
      predictedMilliseconds: 1000 * chosen.plan.cost,
      grain: describeGrain(chosen),
      peerGrain: describeGrain(best),
    });
  yield { title: `The chosen grains of ${name}, against the best of the sweep`, rows };
}
