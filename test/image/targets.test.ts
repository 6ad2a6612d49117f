// One suite of examples and seeded random pipelines goes through the real search, runs on every
// target, and must agree with the plain evaluation. RANDOM_ROUNDS=10 tries ten times the seeds.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defaultProfile, type LoopTarget, type MachineProfile } from 'eggwright/emit';
import { bind } from '../../domains/image/bind.js';
import { lowerImage } from '../../domains/image/lower/index.js';
import { optimizePipeline } from '../../domains/image/optimize.js';
import type { Pipeline } from '../../domains/image/pipeline.js';
import type { ImagePlan } from '../../domains/image/plan.js';
import { bindImage, defineImage, parseImage } from '../../domains/image/syntax/index.js';
import type { LoadedLoops } from '../../emit/loops/load.js';
import { callable } from '../../driver/forms/callable.js';
import { onEmulationAndGpu, together } from '../emit/cuda-devices.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import {
  disagreement,
  type Example,
  outputsFor,
  randomArray,
  randomNumbers,
  randomPipeline,
} from './random.js';
import { compileLoops, traitsOf } from '../forms.js';

const ROUNDS = Number(process.env.RANDOM_ROUNDS ?? 1);
const SEEDS_IN_ROUND = 24;

/** On small images one machine would always choose alike, so cases take these in turn. */
const MACHINES: readonly MachineProfile[] = [
  defaultProfile,
  { ...defaultProfile, cores: 3, operation: 1e-8, fork: 1e-9 },
  { ...defaultProfile, cores: 4, memory: 1e-7, fork: 1e-9 },
  { ...defaultProfile, cores: 1, operation: 1e-8, memory: 1e-15, fork: 1e-9 },
];

interface Case extends Example {
  readonly title: string;
}

function caseOf(title: string, pipeline: Pipeline): Case {
  const { shape, inputs, tables, parameters } = pipeline;
  const random = randomNumbers(shape[0]);
  return {
    title: `${title} on ${shape.join('x')}`,
    pipeline,
    inputs: Object.fromEntries([
      ...inputs.map(({ name, type }) => [name, randomArray(type, shape, random)]),
      ...tables.map(({ name, type, length }) => [name, randomArray(type, [length], random)]),
      ...parameters.map((name) => [name, random() / 8]),
    ]),
  };
}

const onShapes = (title: string, text: string, shapes: number[][]): Case[] =>
  shapes.map((a) => caseOf(title, bindImage(parseImage(text), { shapes: { a } })));

const example = (name: string) =>
  readFileSync(new URL(`../../examples/image/${name}.image`, import.meta.url), 'utf8');

const gradients = defineImage(
  { dimensions: [23, 41], types: { edges: 'u8' } },
  ({ input, table }) => {
    const a = input('a', 'u8');
    const slope = a.conv({
      weights: [[-0.5, 0, 0.5]],
      edges: [
        { axis: 1, side: 'first', use: [[0, -1, 1]] },
        { axis: 1, side: 'last', use: [[-1, 1, 0]] },
      ],
    });
    const edges = slope.abs().conv({ weights: [[1], [2], [1]], border: 0 });
    return { edges, toned: a.greaterThan(99).select(table('tone', 256)(a), slope) };
  },
);

const heat = defineImage(
  { dimensions: [9, 21, 27], boundary: 'wrap', steps: { count: 5, feeds: { now: 'next' } } },
  ({ input, scalar }) => {
    const now = input('now', 'f64');
    const flow = [[[[1]], [[-2]], [[1]]], [[[1], [-2], [1]]], [[[1, -2, 1]]]]
      .map((weights) => now.conv(weights))
      .reduce((sum, term) => sum.plus(term));
    return { next: now.plus(flow.times(scalar('rate'))) };
  },
);

/** The first mask is separable and the second is not. Neither is symmetric, so a flip would show. */
const nested = (boundary: string) => `input a : f32[rows, columns]
  boundary ${boundary}
  mask s = [[1, 2, 0, 4, -1], [2, 4, 0, 8, -2], [3, 6, 0, 12, -3]] / 32
  mask t = [[0, 1, 0], [2, 0, -1], [0, 3, 0], [0, 0, 0], [1, 0, 0]]
  b = conv(sqrt(2 + conv(a, s)), t)`;

const GROUPS: Record<string, Case[]> = {
  examples: [
    ...onShapes('Sobel', example('sobel'), [
      [101, 203],
      [1, 1],
      [2, 9],
    ]),
    ...onShapes('Harris', example('harris'), [[47, 75]]),
    caseOf('special cases at the border', bindImage(gradients)),
    caseOf('heat', bindImage(heat)),
  ],
  'nested convolutions at each boundary': ['clamp', 'zero', 'wrap', 'mirror'].flatMap((boundary) =>
    onShapes(boundary, nested(boundary), [
      [37, 53],
      [1, 1],
      [2, 3],
      [9, 1],
    ]),
  ),
};
for (let round = 0; round < ROUNDS; round++) {
  const seeds = Array.from(
    { length: SEEDS_IN_ROUND },
    (_, at) => 500 + round * SEEDS_IN_ROUND + at,
  );
  GROUPS[`seeds ${seeds[0]} to ${seeds.at(-1)}`] = seeds.map((seed) => ({
    title: `seed ${seed}`,
    ...randomPipeline(seed),
  }));
}

const searched = new Map<string, ImagePlan[]>();

/** The targets on a processor share their plans. */
async function plansOf(group: string, target: LoopTarget): Promise<ImagePlan[]> {
  const key = `${group} ${target === 'cuda'}`;
  if (searched.has(key)) return searched.get(key)!;
  const plans: ImagePlan[] = [];
  for (const [at, { title, pipeline }] of GROUPS[group].entries()) {
    const profile = MACHINES[(at + (at >> 2)) % MACHINES.length];
    const plan = optimizePipeline(pipeline, {
      target: target === 'cuda' ? target : 'openmp',
      profile,
      timeLimit: 600,
    });
    plans.push(await plan.catch((cause) => Promise.reject(new Error(title, { cause }))));
  }
  searched.set(key, plans);
  return plans;
}

function suite(target: LoopTarget): void {
  // A group is compiled as one program, since starting a compiler takes longer than a kernel.
  test.each(Object.keys(GROUPS))('%s', async (group) => {
    const kernels = (await plansOf(group, target)).map(({ schedule }) =>
      lowerImage(schedule, traitsOf(target)),
    );
    const roles = kernels.map(({ parameters }) => parameters.map(({ role }) => role));
    const program = together(kernels.map((kernel) => kernel.program));
    const loaded = await compileLoops(program, target, roles);
    const failures = GROUPS[group].flatMap((each, entry) => {
      const own: LoadedLoops = {
        ...loaded,
        callSync: (_, arrays) => loaded.callSync(entry, arrays),
      };
      const image = bind(each.pipeline, callable(kernels[entry].parameters, target, own));
      // The second call finds the workspaces as the first one left them.
      return ['first', 'second'].flatMap((call) => {
        const found = disagreement(each, image.runSync(each.inputs, { outputs: outputsFor(each) }));
        return found === undefined ? [] : `${each.title}, ${call} call: ${found}`;
      });
    });
    expect(failures).toEqual([]);
  });

  test('a plan compiles itself, and runs without blocking', async () => {
    const [[sobel], [plan]] = [GROUPS.examples, await plansOf('examples', target)];
    const image = await plan.compile(target);
    expect(image.target).toBe(target);
    expect(disagreement(sobel, await image.run(sobel.inputs))).toBeUndefined();
  });
}

describe('image pipelines on js', () => suite('js'));
describe('image pipelines on wasm', () => suite('wasm'));
describe.skipIf(!hasOpenmp)('image pipelines on OpenMP', () => suite('openmp'));
describe.skipIf(!hasCilk)('image pipelines on Cilk', () => suite('cilk'));
onEmulationAndGpu('image pipelines', () => suite('cuda'));

test('the plans of the suite make each choice of a schedule both ways', async () => {
  const plans: ImagePlan[] = [];
  for (const group of Object.keys(GROUPS)) plans.push(...(await plansOf(group, 'js')));
  const steps = plans.flatMap((plan) => plan.steps);
  const choices = {
    stores: steps.map(
      ({ output }, at) => !!steps[at + 1]?.inputs.some(({ name }) => name === output.name),
    ),
    keepsRows: steps.map(({ rows }) => rows.length > 0),
    splits: steps.map(({ split }) => split),
    tiles: steps.map(({ tile, output }) => tile.some((side, axis) => side < output.shape[axis])),
    jams: steps.map(({ jam }) => jam > 1),
  };
  const oneSided = Object.entries(choices).filter(([, made]) => new Set(made).size < 2);
  expect(oneSided.map(([choice]) => choice)).toEqual([]);
});
