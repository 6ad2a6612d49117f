// Lowered kernels against the plain evaluation, under schedules that no search would choose.
import { describe, expect, it } from 'vitest';
import { inputArrays } from '../../domains/image/bind.js';
import { lowerImage } from '../../domains/image/lower/index.js';
import type {
  Boundary,
  Node,
  Operation,
  Pipeline,
  PixelType,
} from '../../domains/image/pipeline.js';
import type { Pass, Schedule } from '../../domains/image/schedule.js';
import { allStatements, expressionsOf, operandsOf } from '../../emit/loops/inspect.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { printOpenmp } from '../../emit/loops/openmp.js';
import type { Expression, For } from '../../emit/loops/program.js';
import { validateLoops } from '../../emit/loops/validate.js';
import { ARRAY_TYPES, lengthOf } from '../../emit/arrays/checks.js';
import type { Kernel, KernelData } from '../../emit/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import {
  disagreement,
  outputsFor,
  randomArray,
  randomNumbers,
  randomPipeline,
  type Example,
} from './random.js';
import { randomSchedule } from './schedules.js';
import { compileLoops, traitsOf } from '../forms.js';

const ROUNDS = Number(process.env.RANDOM_ROUNDS ?? 1);
const TIME_LIMIT = ROUNDS * 180_000;

interface Case extends Example {
  readonly name: string;
  readonly schedule: Schedule;
}

function randomCases(first: number, count: number): Case[] {
  return Array.from({ length: count * ROUNDS }, (_, n) => {
    const seed = first + n;
    const example = randomPipeline(seed);
    return { ...example, name: `seed ${seed}`, schedule: randomSchedule(example.pipeline, seed) };
  });
}

type Add = (operation: Operation & { name?: string }, ...operands: number[]) => number;

/** One pass from one input, which is node 0. `build` gives the result and what is kept in rows. */
function onePass(
  name: string,
  options: Pick<Pipeline, 'shape'> & Partial<Pipeline> & Partial<Pass> & { type?: PixelType },
  build: (add: Add) => readonly number[],
): Case {
  const { shape, precision = 'f32', type = precision, tables = [] } = options;
  const { tile = shape, jam = 1, split = true } = options;
  const nodes: Node[] = [{ op: 'input', input: 0, operands: [] }];
  const [node, ...rows] = build(
    (operation, ...operands) => nodes.push({ ...operation, operands }) - 1,
  );
  const [inputs, outputs] = [[{ name: 'photo', type }], [{ name: 'result', type, node }]];
  const pipeline = { shape, precision, inputs, parameters: [], tables, nodes, outputs };
  const passes = [{ results: [node], sources: [0], rows, split, tile, jam }];
  const random = randomNumbers(nodes.length);
  return {
    name,
    pipeline,
    schedule: { pipeline, rounds: [{ repeat: 1, nodes, outputs: [node], passes }] },
    inputs: {
      photo: randomArray(type, shape, random),
      ...Object.fromEntries(
        tables.map((table) => [table.name, randomArray(table.type, [table.length], random)]),
      ),
    },
    previous: { result: randomArray(type, shape, random) },
  };
}

const cross = (add: Add, image: number, boundary: Boundary, name?: string): number => {
  const at = (...offset: number[]): number => add({ op: 'shift', offset, boundary }, image);
  return add(
    { op: '-', name },
    add({ op: '+' }, at(-1, 0), at(0, 2)),
    add({ op: '+' }, at(1, 0), at(0, -1)),
  );
};

const twoStages = (boundary: Boundary) => (add: Add) => {
  const first = cross(add, 0, boundary, 'smoothed');
  return [cross(add, first, boundary), first];
};

/** Keys that are negative, fractional, too large, infinite and NaN, and then the right ones. */
function lookUps(
  length: number,
  type: PixelType,
  precision: Pipeline['precision'],
  truncates: boolean,
): Case {
  const wild = [-1, -0.5, -0, 0.5, length - 0.5, length, 2 ** 31, 2 ** 32, -1e30, Infinity, NaN];
  const keys = [...wild, ...Array.from({ length: Math.max(length, 64) }, (_, n) => n % length)];
  const shape = [keys.length];
  const tables = [{ name: 'table', type, length }];
  const made = onePass(
    `a table of ${length} ${type} in ${precision}`,
    { shape, precision, tables },
    (add) => [add({ op: 'lookup', table: 0 }, truncates ? add({ op: 'trunc' }, 0) : 0)],
  );
  return {
    ...made,
    inputs: { ...made.inputs, photo: { shape, data: new ARRAY_TYPES[precision](keys) } },
  };
}

const longMask = { shape: [3, 37], weights: Array.from({ length: 111 }, (_, n) => (n % 5) - 1) };
const wideRings = onePass(
  'rings in the workspace',
  { shape: [9, 12_000], precision: 'f64', tile: [3, 12_000] },
  twoStages('mirror'),
);

/** What random pipelines are too small or too tame for. */
const DIRECTED: readonly Case[] = [
  wideRings,
  onePass(
    'parallel tiles that wrap',
    { shape: [150, 203], tile: [40, 70], jam: 2 },
    twoStages('wrap'),
  ),
  onePass('bytes', { shape: [7, 200], type: 'u8', tile: [4, 130], jam: 2 }, twoStages('zero')),
  onePass('a long mask on long rows', { shape: [4, 1100] }, (add) => [
    add({ op: 'conv', mask: longMask, boundary: 'zero' }, 0),
  ]),
  lookUps(256, 'f32', 'f32', true),
  lookUps(100, 'u8', 'f32', false),
  lookUps(40, 'f64', 'f32', true),
  lookUps(5, 'f32', 'f32', false),
  lookUps(300, 'f32', 'f32', true),
  lookUps(256, 'f64', 'f64', false),
];

/** Runs a kernel on workspaces full of NaN, and says what is wrong with its outputs. */
function fault(given: Case, { parameters }: Kernel, run: (arrays: KernelData[]) => void): string[] {
  const { pipeline, inputs, name } = given;
  const outputs = outputsFor(given);
  run([
    ...inputArrays(pipeline, inputs).map(({ data }) => data),
    ...pipeline.outputs.map((output) => outputs[output.name].data),
    ...parameters
      .filter(({ role }) => role === 'workspace')
      .map(({ type, shape }) => new ARRAY_TYPES[type](lengthOf(shape)).fill(NaN)),
  ]);
  const found = disagreement(given, outputs);
  return found === undefined ? [] : [`${name}: ${found}`];
}

/** All kernels go into one program, and so into one compile. */
async function faultsOn(target: LoopTarget, cases: readonly Case[]): Promise<string[]> {
  const kernels = cases.map(({ schedule }) => lowerImage(schedule, traitsOf(target)));
  const program = {
    comment: [],
    sizes: [],
    kernels: kernels.flatMap((kernel) => kernel.program.kernels),
    entries: kernels.flatMap((kernel) => kernel.program.entries),
  };
  validateLoops(program);
  const loaded = await compileLoops(program, target);
  return cases.flatMap((given, entry) =>
    fault(given, kernels[entry], (arrays) => loaded.callSync(entry, arrays)),
  );
}

/** Throws on an index outside the array, and on a read of what was never written. */
function guarded(data: KernelData, written?: Set<string>): KernelData {
  const check = (key: string): void => {
    if (!(key in data)) throw new Error(`${key} is outside an array of ${data.length}`);
  };
  return new Proxy(data, {
    get(_, key: string) {
      check(key);
      if (written?.has(key) === false) throw new Error(`${key} is read before it is written`);
      return data[Number(key)];
    },
    set(_, key: string, value: number) {
      check(key);
      written?.add(key);
      return Reflect.set(data, key, value);
    },
  });
}

/** The form that C++ gets, run as JavaScript on guarded arrays. */
function guardedFaults(given: Case): string[] {
  const kernel = lowerImage(given.schedule, traitsOf('openmp'));
  validateLoops(kernel.program);
  const { text, entries } = printJavaScript(kernel.program);
  const constructors = [Float32Array, Float64Array].map(
    (Real) =>
      function (from: number | number[]) {
        return typeof from === 'number'
          ? guarded(new Real(from), new Set())
          : guarded(new Real(from));
      },
  );
  const load = new Function('Float32Array', 'Float64Array', `${text}\nreturn ${entries[0]};`);
  const entry = load(...constructors) as (...arrays: KernelData[]) => Iterable<void>;
  // A look-up in JavaScript relies on there being no entry outside the table.
  const isTable = (at: number): boolean =>
    given.pipeline.tables.some(({ name }) => name === kernel.parameters[at].name);
  return fault(given, kernel, (arrays) => [
    ...entry(...arrays.map((data, at) => (isTable(at) ? data : guarded(data)))),
  ]);
}

describe('lowered kernels agree with the plain evaluation', { timeout: TIME_LIMIT }, () => {
  it('on js', async () => {
    expect(await faultsOn('js', [...DIRECTED, ...randomCases(0, 60)])).toEqual([]);
  });

  it('on wasm', async () => {
    expect(await faultsOn('wasm', [...DIRECTED, ...randomCases(300_000, 60)])).toEqual([]);
  });

  it('and touch only elements that exist and have been written', () => {
    const isSmall = ({ pipeline }: Case): boolean => lengthOf(pipeline.shape) <= 2500;
    expect(randomCases(100_000, 60).filter(isSmall).flatMap(guardedFaults)).toEqual([]);
  });

  it.skipIf(!hasOpenmp)('on openmp', async () => {
    expect(await faultsOn('openmp', [...DIRECTED, ...randomCases(200_000, 5)])).toEqual([]);
  });

  it.skipIf(!hasCilk)('on cilk', async () => {
    expect(await faultsOn('cilk', DIRECTED)).toEqual([]);
  });
});

describe('the lowered form', () => {
  const lowered = ({ schedule }: Case): Kernel => lowerImage(schedule, traitsOf('openmp'));
  const loopsOf = ({ program }: Kernel, schedule: For['schedule']): For[] =>
    allStatements(program.kernels.flatMap(({ body }) => body)).flatMap((statement) =>
      statement.kind === 'for' && statement.schedule === schedule ? statement : [],
    );
  const partsOf = (expression: Expression): Expression[] => [
    expression,
    ...operandsOf(expression).flatMap(partsOf),
  ];
  const partsIn = ({ body }: For): Expression[] =>
    allStatements(body).flatMap(expressionsOf).flatMap(partsOf);
  const workspacesOf = ({ parameters }: Kernel): string[] =>
    parameters.filter(({ role }) => role === 'workspace').map(({ name }) => name);

  it.each(['clamp', 'zero', 'wrap', 'mirror'] as const)(
    'has no test for a %s border in the interior',
    (boundary) => {
      const [interior] = loopsOf(
        lowered(onePass('', { shape: [99, 99] }, twoStages(boundary))),
        'vector',
      );
      const kinds = partsIn(interior).map((part) =>
        part.kind === 'binary' ? part.operator : part.kind,
      );
      expect(new Set(kinds)).toEqual(new Set(['+', '-', 'element', 'variable', 'literal']));
    },
  );

  it('shares loads among jammed rows', () => {
    const loads = [1, 4].map((jam) => {
      const kernel = lowered(
        onePass('', { shape: [99, 99], jam }, (add) => [cross(add, 0, 'clamp')]),
      );
      const parts = partsIn(loopsOf(kernel, 'vector')[0]);
      return parts.filter((part) => part.kind === 'element' && !part.array.writable).length;
    });
    expect(loads).toEqual([4, 4 * 2 + 6]);
  });

  it('computes what depends on no point before all loops, and a power by products', () => {
    const { program } = lowered(
      onePass('', { shape: [99] }, (add) => {
        const [three, gain] = [
          add({ op: 'constant', value: 3 }),
          add({ op: 'constant', value: 0.5 }),
        ];
        return [add({ op: '*' }, add({ op: '^' }, 0, three), add({ op: 'exp' }, gain))];
      }),
    );
    const { text } = printOpenmp(program, 'cube.cpp');
    expect(text).toMatch(/^(?!.*ew::pow)(?:(?!for \().)*ew::exp\(0\.5f\)(?!.*ew::exp)/s);
  });

  it('wakes other threads only for a large image, and prefetches only for a very large one', () => {
    const kernels = [20, 300, 2000].map((side) =>
      lowered(onePass('', { shape: [side, side], tile: [10, side] }, twoStages('clamp'))),
    );
    expect(kernels.map((kernel) => loopsOf(kernel, 'parallel').length)).toEqual([0, 1, 1]);
    expect(
      kernels.map(({ program }) => printOpenmp(program, '').text.includes('prefetch')),
    ).toEqual([false, false, true]);
  });

  it('keeps rows under their own name, and off the stack if they are large', () => {
    const small = lowered(onePass('', { shape: [99, 99] }, twoStages('clamp')));
    expect(printOpenmp(small.program, '').text).toMatch(
      /result from photo; keeping rows of smoothed.*float smoothed_rows\[/s,
    );
    expect([small, lowered(wideRings)].map(workspacesOf)).toEqual([[], ['workspace']]);
  });

  it('reuses dead temporaries, and runs any number of steps on one spare image', () => {
    const { pipeline: once } = onePass('', { shape: [9] }, (add) => [
      [1, 2, 3, 4, 5].reduce((image) => add({ op: 'abs' }, image), 0),
    ]);
    const pipeline = { ...once, steps: { count: 1001, feeds: [{ output: 0, input: 0 }] } };
    const passes = [1, 2, 3, 4, 5].map((node) => ({
      results: [node],
      sources: [node - 1],
      rows: [],
      split: true,
      tile: [9],
      jam: 1,
    }));
    const kernel = lowerImage(
      { pipeline, rounds: [{ repeat: 1001, nodes: once.nodes, outputs: [5], passes }] },
      traitsOf('js'),
    );
    expect(workspacesOf(kernel)).toEqual(['temporary_1', 'temporary_2', 'result_spare']);
    expect(allStatements(kernel.program.entries[0].body)).toHaveLength(3 * passes.length + 1);
  });
});
