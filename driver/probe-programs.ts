// The least program of each form that still needs all of a target, and whether it gives its answer.
import type { DistributedProgram, DistributedTensor } from '../emit/distributed/program.js';
import { assign, binary, element, index, literal, variable } from '../emit/loops/build.js';
import { code } from '../emit/loops/index.js';
import type { ArrayVariable } from '../emit/loops/program.js';
import type { Create, TaskProgram, View } from '../emit/tasks/program.js';
import { kernels as kernelForm } from './forms/kernel.js';
import { tasks } from './forms/tasks.js';
import { planOf } from './plan.js';
import type { Form } from './specializer.js';

export interface Trial {
  readonly isRight: boolean;
  readonly runtime?: string;
}

interface Request {
  readonly target: string;
  readonly processes: number;
  /** Whether the program is to call a BLAS, where the target can do without. */
  readonly blas: boolean;
  readonly signal: AbortSignal;
}

function load<Program, Loaded>(
  form: Form<Program, Loaded>,
  program: Program,
  { target, signal }: Request,
): Promise<Loaded> {
  const builder = { name: 'probes', form, lower: () => program, bind: (loaded: Loaded) => loaded };
  return planOf(builder, {}).compile(target, { signal });
}

const LENGTH = 8;
const COUNTS = Array.from({ length: LENGTH }, (_, i) => i);
const SUM_OF_SQUARES = COUNTS.reduce((sum, count) => sum + count * count, 0);

const array = (name: string): ArrayVariable => ({
  kind: 'array',
  name,
  type: 'f64',
  writable: true,
});
const zeros = (length: number): { shape: number[]; data: Float64Array } => ({
  shape: [length],
  data: new Float64Array(length),
});

/** Counts in a parallel loop, and multiplies the counts by themselves. */
export async function tryLoops(request: Request): Promise<Trial> {
  const { blas, signal } = request;
  const [counts, total] = [code.array('counts', 'f64'), code.array('total', 'f64')];
  const count = code.kernel('count', [], () =>
    code.parallel('i', LENGTH, (i) => counts.at(i).set(i)),
  );
  const square = code.kernel('square', [], () => {
    const [row, c] = [counts.rows(1), total.rows(1)];
    code.gemm({ rows: 1, columns: 1, depth: LENGTH, a: row, b: row, transposeB: true, c });
  });
  const entry = code.entry('probe', [counts, total], () => {
    count();
    if (blas) square();
  });
  const program = code.program([entry]);
  const arrays = [zeros(LENGTH), zeros(1)];
  const parameters = arrays.map(
    ({ shape }, n) =>
      ({ name: entry.parameters[n].name, type: 'f64', shape, role: 'update' }) as const,
  );
  const kernel = await load(kernelForm, { program, parameters }, request);
  await kernel.run(arrays, { signal });
  const hasCounted = arrays[0].data.every((count, at) => count === at);
  const isRight = hasCounted && arrays[1].data[0] === (blas ? SUM_OF_SQUARES : 0);
  return { isRight, runtime: kernel.runtime };
}

/** The same product, in parts on two ranks. */
export async function tryRanks(request: Request): Promise<Trial> {
  const tensor = (name: string, shape: number[], distribution: number[][]): DistributedTensor => ({
    name,
    shape,
    distribution,
    order: shape.map((_, mode) => mode),
  });
  const [a, b] = [tensor('a', [1, LENGTH], [[], [0]]), tensor('b', [LENGTH, 1], [[0], []])];
  const [parts, total] = [
    tensor('parts', [1, 1, 2], [[], [], [0]]),
    tensor('total', [1, 1], [[], []]),
  ];
  const step = { cost: 0, equation: 'total = a b', frees: [] };
  const program: DistributedProgram = {
    grid: [2],
    inputs: [a, b],
    outputs: [total],
    steps: [
      { ...step, op: 'allocate', target: parts },
      {
        ...step,
        op: 'contract',
        coefficient: 1,
        accumulate: false,
        left: { tensor: a, indices: [0, 1] },
        right: { tensor: b, indices: [1, 2] },
        target: { tensor: parts, indices: [0, 2] },
      },
      { ...step, op: 'allReduce', source: parts, target: total, accumulate: false, frees: [parts] },
    ],
  };
  const { distributedBuilder } = await import('./forms/distributed.js');
  const compiled = await load(distributedBuilder(program.grid).form, program, request);
  try {
    const data = Float64Array.from(COUNTS);
    const inputs = { a: { shape: a.shape, data }, b: { shape: b.shape, data } };
    return { isRight: (await compiled.run(inputs, request)).total.data[0] === SUM_OF_SQUARES };
  } finally {
    await compiled.dispose();
  }
}

/** One task for each element, which squares it. */
function elementTasks(blas: boolean): TaskProgram {
  const range = {
    name: 'n',
    extent: variable('n'),
    tile: variable('tile'),
    tiles: variable('tiles'),
  };
  const axes = [
    { kind: 'elements', range },
    { kind: 'whole', extent: 1 },
  ] as const;
  const values = { name: 'values', type: 'f64', axes, role: 'input' } as const;
  const results = { ...values, name: 'results', role: 'output' } as const;
  const viewOf = (name: string, access: View['access']): View => ({
    kind: 'view',
    name,
    access,
    elements: { ...array(name), writable: access !== 'read' },
    shape: [variable(`${name}_rows`), variable(`${name}_columns`)],
    start: [variable(`${name}_row`), variable(`${name}_column`)],
    strides: [variable(`${name}_stride`)],
  });
  const [from, to] = [viewOf('from', 'read'), viewOf('to', 'update')];
  const value = element(from.elements, 0);
  const work = blas
    ? ({
        kind: 'blas',
        routine: 'syrk',
        a: from,
        c: to,
        alpha: literal('f64', 1),
        beta: literal('f64', 0),
      } as const)
    : assign(element(to.elements, 0), '=', binary('*', value, value));
  const i = variable('i');
  const create: Create = {
    kind: 'create',
    task: 1,
    after: [],
    satisfies: [],
    arguments: [values, results].map((whole) => ({ kind: 'tile-of', array: whole, at: [i] })),
  };
  const each = {
    kind: 'for',
    counter: i,
    start: index(0),
    end: range.tiles,
    step: index(1),
    body: [create],
  } as const;
  return {
    name: 'probe',
    order: 'creation',
    ranges: [range],
    arrays: [values, results],
    events: [],
    fusible: [],
    kinds: [
      { name: 'main', parameters: [], priority: 0, body: [each] },
      { name: 'square', parameters: [from, to], priority: 0, body: [work] },
    ],
  };
}

export async function tryTasks(request: Request): Promise<Trial> {
  const { processes, blas, signal } = request;
  const arrays = [Float64Array.from(COUNTS), new Float64Array(LENGTH)];
  const layout = { extents: [LENGTH], tiles: [1], blocks: arrays.map(() => [1, 1]), fusion: [] };
  const runner = await load(tasks(processes), { program: elementTasks(blas), layout }, request);
  await runner.run({ layout, arrays, workers: 1, signal });
  return { isRight: arrays[1].every((square, at) => square === at * at) };
}
