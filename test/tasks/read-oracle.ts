// Runs one task's function both as plain JavaScript and as it was read, on the same data.
import { defineTasks } from '../../domains/tasks/define.js';
import { reads, type TasksDefinition, updates } from '../../domains/tasks/definition.js';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import type { TaskProgram } from '../../emit/tasks/program.js';
import { TaskError, type TaskRunner } from '../../emit/tasks/runner.js';
import { Random } from '../random.js';

export const EXTENT = 6;

export const evaluated = (text: string): unknown => new Function(`return (${text});`)();

export const CONSTANTS = {
  weights: [0.25, 0.5, -1.5],
  offsets: [
    [-1, 0],
    [1, 0],
    [0, -1],
    [0, 1],
  ],
  primes: [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31],
  springs: [
    { k: 2, rest: 0.5 },
    { k: 3, rest: 1 },
  ],
  clamp: (x: number, low: number, high: number): number => (x < low ? low : x > high ? high : x),
  each(count: number, visit: (i: number) => void): void {
    for (let i = 0; i < count; i++) visit(i);
  },
};

/** The text of a task's function with this body. */
export const functionOf = (body: string): string =>
  `function ({ out, x, m, whole, bytes, single, k, r }, { constants, ranges: { n }, block, fail }) {\n${body}\n}`;

/** The extent of the range `which` says which of the functions runs. */
export function programOf(...texts: string[]): TaskProgram {
  const takes = {
    ...{ out: updates(1), x: reads(1), m: updates(2), k: 'integer', r: 'real' },
    ...{ whole: updates(1, 'i32'), bytes: updates(1, 'u8'), single: updates(1, 'f32') },
  };
  const definition = {
    ranges: { n: EXTENT, which: {} },
    constants: CONSTANTS,
    arrays: {
      out: { axes: [16], role: 'update' },
      x: { axes: ['n'], role: 'input' },
      m: { axes: ['n', 'n'], role: 'update' },
      whole: { axes: ['n'], type: 'i32', role: 'update' },
      bytes: { axes: ['n'], type: 'u8', role: 'update' },
      single: { axes: ['n'], type: 'f32', role: 'update' },
    },
    tasks: Object.fromEntries(
      texts.map((text, place) => [`work${place}`, { takes, run: evaluated(text) }]),
    ),
    main: evaluated(`({ ranges: { which }, arrays: { out, x, m, whole, bytes, single }, create }) => {
      const given = { out, x: x.tile(0), m: m.tile(0, 0), whole: whole.tile(0), bytes: bytes.tile(0),
        single: single.tile(0), k: 3, r: -1.75 };
      ${texts.map((_, place) => `if (which.extent === ${place + 1}) create.work${place}(given);`).join('\n')}
    }`),
  };
  return defineTasks(definition as TasksDefinition).program;
}

type Data = [Float64Array, Float64Array, Float64Array, Int32Array, Uint8Array, Float32Array];

function dataOf(seed: number): Data {
  const random = new Random(seed);
  const real = (): number => (random.chance(0.3) ? random.below(9) - 3 : 8 * random.next() - 3);
  const vector = { length: EXTENT };
  return [
    new Float64Array(16),
    Float64Array.from(vector, real),
    Float64Array.from({ length: EXTENT * EXTENT }, real),
    Int32Array.from(vector, () => random.below(EXTENT)),
    Uint8Array.from(vector, () => random.below(256)),
    Float32Array.from(vector, real),
  ];
}

class Failure extends Error {}

/** Fails where a task does: on a subscript that is not within the array. */
function checked(items: ArrayLike<unknown>, shape: readonly number[]): unknown {
  const check = (key: string | symbol): void => {
    if (typeof key === 'string' && !(key in items)) throw new Failure(key);
  };
  return new Proxy(items, {
    get(_, key) {
      if (key === 'shape') return shape;
      if (key === Symbol.iterator) return () => (items as unknown[])[Symbol.iterator]();
      if (key === 'fill') return (value: number) => (items as number[]).fill(value);
      // To name a row that is not there does no harm.
      if (shape.length > 1 && !(key in items)) return checked([], [0]);
      check(key);
      return Reflect.get(items, key);
    },
    set: (_, key, value) => (check(key), Reflect.set(items, key, value)),
  });
}

function nested(data: Data[number], shape: readonly number[]): unknown {
  if (shape.length === 1) return checked(data, shape);
  const size = data.length / shape[0];
  const row = (_: unknown, i: number): unknown =>
    nested(data.subarray(i * size, (i + 1) * size), shape.slice(1));
  return checked(Array.from({ length: shape[0] }, row), shape);
}

export type Outcome = number[][] | 'fails';

/** The sign of a zero is left out, since an index has none. */
const outcomeOf = (data: Data): Outcome =>
  data.map((array) => Array.from(array, (value) => value + 0));

export function runPlainly(text: string, seed: number): Outcome {
  const data = dataOf(seed);
  const [out, x, m, whole, bytes, single] = data.map((array, place) =>
    nested(array, place === 2 ? [EXTENT, EXTENT] : [array.length]),
  );
  const context = {
    constants: CONSTANTS,
    ranges: { n: { extent: EXTENT, tile: EXTENT, tiles: 1 } },
    block: (shape: number[]) => nested(new Float64Array(shape.reduce((a, b) => a * b)), shape),
    fail: () => {
      throw new Failure();
    },
  };
  try {
    (evaluated(text) as (...given: unknown[]) => void)(
      { out, x, m, whole, bytes, single, k: 3, r: -1.75 },
      context,
    );
  } catch (error) {
    if (error instanceof Failure) return 'fails';
    throw error;
  }
  return outcomeOf(data);
}

/** Rejects with the `TaskError` of a failure. */
export async function runAsRead(
  program: TaskProgram,
  seed: number,
  runner: TaskRunner = loadJavaScriptTasks(program),
  which = 0,
): Promise<Outcome> {
  const arrays = dataOf(seed);
  const blocks = program.arrays.map(({ axes }) => axes.map(() => 1));
  const layout = { extents: [EXTENT, which + 1], tiles: [EXTENT, 1], blocks, fusion: [] };
  await runner.run({ layout, arrays, workers: 1 });
  return outcomeOf(arrays);
}

export const outcomeAsRead = (...given: Parameters<typeof runAsRead>): Promise<Outcome> =>
  runAsRead(...given).catch((error: unknown) => {
    if (error instanceof TaskError) return 'fails';
    throw error;
  });
