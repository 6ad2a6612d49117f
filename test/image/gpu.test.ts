import { describe, expect, it } from 'vitest';
import { bind } from '../../domains/image/bind.js';
import { lowerImage } from '../../domains/image/lower/index.js';
import { optimizePipeline } from '../../domains/image/optimize.js';
import type { Boundary, Pipeline } from '../../domains/image/pipeline.js';
import type { Schedule } from '../../domains/image/schedule.js';
import { lowerToLoops } from '../../emit/distributed/loops/lower.js';
import { cudaFiles } from '../../emit/loops/cuda/load.js';
import { printCuda } from '../../emit/loops/cuda/print.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { type LoadedLoops, loadJavaScript } from '../../emit/loops/load.js';
import { validateLoops } from '../../emit/loops/validate.js';
import { callable } from '../../driver/forms/callable.js';
import type { Kernel } from '../../emit/kernel.js';
import { nvccMessages, onEmulationAndGpu, together } from '../emit/cuda-devices.js';
import { randomLoops } from '../emit/cuda-programs.js';
import { loopsFor } from '../emit/gpu-cases.js';
import { contractions, SHARED_CONTRACTIONS } from '../emit/loops-programs.js';
import { hasNvcc } from '../toolchains.js';
import { compileLoops, traitsOf } from '../forms.js';
import {
  disagreement,
  type Example,
  outputsFor,
  randomArray,
  randomNumbers,
  randomPipeline,
} from './random.js';
import { randomSchedule } from './schedules.js';

const ROUNDS = Number(process.env.RANDOM_ROUNDS ?? 1);
const BOUNDARIES: readonly Boundary[] = ['clamp', 'zero', 'wrap', 'mirror'];

const lowerForGpu = (schedule: Schedule): Kernel => lowerImage(schedule, traitsOf('cuda'));

interface Case {
  readonly title: string;
  readonly example: Example;
  readonly kernel: Kernel;
}

const pipelineOf = (shape: number[], nodes: Pipeline['nodes']): Pipeline => ({
  ...{ shape, precision: 'f32', parameters: [], tables: [] },
  inputs: [{ name: 'image', type: 'f32' }],
  nodes: [{ op: 'input', input: 0, operands: [] }, ...nodes],
  outputs: [{ name: 'result', type: 'f32', node: nodes.length }],
});

const conv = (operand: number, shape: number[], weights: number[], boundary: Boundary = 'clamp') =>
  ({ op: 'conv', mask: { shape, weights }, boundary, operands: [operand] }) as const;

const sobel = (shape: number[]): Pipeline =>
  pipelineOf(shape, [
    conv(0, [3, 3], [-1, 0, 1, -2, 0, 2, -1, 0, 1]),
    conv(0, [3, 3], [-1, -2, -1, 0, 0, 0, 1, 2, 1]),
    { op: '*', operands: [1, 1] },
    { op: '*', operands: [2, 2] },
    { op: '+', operands: [3, 4] },
    { op: 'sqrt', operands: [5] },
  ]);

function heat(shape: number[]): Pipeline {
  const weights = Array.from({ length: 27 }, (_, at) =>
    [4, 10, 12, 13, 14, 16, 22].includes(at) ? 1 / 7 : 0,
  );
  const steps = { count: 9, feeds: [{ input: 0, output: 0 }] };
  return { ...pipelineOf(shape, [conv(0, [3, 3, 3], weights, 'zero')]), steps };
}

/** Two blurs in one pass, the first of which is kept. */
function twoBlurs(shape: number[], tile: number[], side: number, boundary: Boundary): Schedule {
  const weights = Array.from({ length: side }, (_, at) => 1 + (at % 5));
  const pipeline = pipelineOf(shape, [
    { ...conv(0, [1, side], weights, boundary), name: 'across' },
    conv(1, [side, 1], weights, boundary),
  ]);
  const pass = { results: [2], sources: [0], rows: [1], split: true, tile, jam: 4 };
  return { pipeline, rounds: [{ repeat: 1, nodes: pipeline.nodes, outputs: [2], passes: [pass] }] };
}

function caseOf(title: string, schedule: Schedule): Case {
  const { pipeline } = schedule;
  const inputs = { image: randomArray('f32', pipeline.shape, randomNumbers(1)) };
  return { title, example: { pipeline, inputs }, kernel: lowerForGpu(schedule) };
}

function randomCases(first: number, count: number): Case[] {
  return Array.from({ length: count }, (_, n) => {
    const example = randomPipeline(first + n);
    const kernel = lowerForGpu(randomSchedule(example.pipeline, first + n));
    return { title: `seed ${first + n}`, example, kernel };
  });
}

const planned = async (pipeline: Pipeline): Promise<Schedule> =>
  (await optimizePipeline(pipeline, { target: 'cuda' })).schedule;

/** @param loaded Has an entry for each case. */
function failures(cases: readonly Case[], loaded: LoadedLoops): string[] {
  return cases.flatMap(({ title, example, kernel }, entry) => {
    const own: LoadedLoops = { ...loaded, callSync: (_, arrays) => loaded.callSync(entry, arrays) };
    const image = bind(example.pipeline, callable(kernel.parameters, 'cuda', own));
    const found = disagreement(
      example,
      image.runSync(example.inputs, { outputs: outputsFor(example) }),
    );
    return found === undefined ? [] : `${title}: ${found}`;
  });
}

async function failuresOnCuda(cases: readonly Case[]): Promise<string[]> {
  const roles = cases.map(({ kernel }) => kernel.parameters.map(({ role }) => role));
  return failures(
    cases,
    await compileLoops(together(cases.map(({ kernel }) => kernel.program)), 'cuda', roles),
  );
}

const textOf = (schedule: Schedule): string =>
  printCuda(lowerForGpu(schedule).program, 'image.cu').text;

describe('the lowering for a GPU', () => {
  it('agrees with the plain evaluation on random schedules, as JavaScript', () => {
    for (const each of randomCases(1000, 20 * ROUNDS)) {
      validateLoops(each.kernel.program);
      expect(failures([each], loadJavaScript(printJavaScript(each.kernel.program)))).toEqual([]);
    }
  });

  it('stages the source and the rows with their halos, and tests no border in the interior', () => {
    const text = textOf(twoBlurs([1000, 1000], [16, 64], 5, 'clamp'));
    expect(text).toContain(`__shared__ float image_tile[${20 * 68}];`);
    expect(text).toContain(`__shared__ float across_tile[${20 * 64}];`);
    const [interior, border] = text.slice(text.indexOf('  if (')).split('\n  } else {\n');
    expect(interior.match(/__syncthreads/g)).toHaveLength(2);
    expect(interior.match(/if \(|ew::m(in|ax)|\?/g)).toEqual(['if (']);
    expect(border).toContain('ew::max');
  });

  it('cuts the tile of a processor down to what fits in shared memory', () => {
    const text = textOf(twoBlurs([4096, 4096], [2048, 4096], 61, 'clamp'));
    const lengths = [...text.matchAll(/__shared__ float \w+\[(\d+)\]/g)].map(([, length]) =>
      Number(length),
    );
    expect(lengths).toHaveLength(2);
    expect(4 * (lengths[0] + lengths[1])).toBeLessThanOrEqual(48 * 1024);
  });
});

onEmulationAndGpu('image pipelines', () => {
  it('agree with the plain evaluation on random schedules', async () => {
    for (let round = 0; round < ROUNDS; round++)
      expect(await failuresOnCuda(randomCases(20 * round, 20))).toEqual([]);
  });

  it('agree at each boundary, on the plans of the search, and with halos too large to share', async () => {
    const cases = [
      ...BOUNDARIES.map((boundary) => caseOf(boundary, twoBlurs([45, 131], [8, 32], 5, boundary))),
      caseOf('large halos', twoBlurs([40, 33], [8, 32], 401, 'mirror')),
      caseOf('Sobel', await planned(sobel([101, 203]))),
      caseOf('heat', await planned(heat([13, 25, 70]))),
    ];
    expect(await failuresOnCuda(cases)).toEqual([]);
  });
});

describe.skipIf(!hasNvcc)('nvcc', () => {
  it('compiles Sobel, a stencil in time, a tensor plan and random programs without a warning', async () => {
    const schedules = [await planned(sobel([4096, 4096])), await planned(heat([258, 258, 258]))];
    const unary = (['abs', 'exp', 'floor', 'trunc'] as const).map((op, at) => ({
      op,
      operands: [at],
    }));
    const functions: Pipeline = {
      ...pipelineOf(
        [99],
        [...unary, { op: '^', operands: [4, 0] }, { op: 'lookup', table: 0, operands: [5] }],
      ),
      tables: [{ name: 'table', type: 'u8', length: 7 }],
      outputs: [{ name: 'threadIdx', type: 'u8', node: 6 }],
    };
    const products = contractions([0, 3, 13].map((n) => SHARED_CONTRACTIONS[n]));
    const program = together([
      ...[
        ...schedules,
        randomSchedule(functions, 1),
        randomSchedule({ ...functions, precision: 'f64' }, 1),
      ].map((schedule) => lowerForGpu(schedule).program),
      ...randomCases(0, 2).map(({ kernel }) => kernel.program),
      lowerToLoops(products, 'f64', 'plan', traitsOf('cuda')).loops,
      loopsFor(['abik,bakj->abij', { a: 4, b: 5, i: 8, j: 9, k: 10 }, 'product'], 'f32'),
      loopsFor(['ij,ji->', { i: 150, j: 131 }, 'max']),
      randomLoops(1),
    ]);
    const { files } = await cudaFiles(program, 'examples.cu');
    expect(nvccMessages(files, '-Xptxas=--warn-on-spills')).toBe('');
  });
});
