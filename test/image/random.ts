// Seeded random pipelines with their inputs. Only values that every target computes exactly reach a
// comparison, a rounding or a look-up, so that no rounding error can flip one.
import type {
  Boundary,
  Box,
  Mask,
  Node,
  Operation,
  Output,
  Pipeline,
  PixelType,
} from '../../domains/image/pipeline.js';
import type { KernelArray } from '../../emit/kernel.js';
import type { Example } from './agreement.js';

export { disagreement, type Example } from './agreement.js';

/** A node, and a bound on its absolute value. */
interface Value {
  readonly node: number;
  readonly bound: number;
}

const BOUNDARIES: readonly Boundary[] = ['clamp', 'zero', 'wrap', 'mirror'];
const ARRAYS = { f64: Float64Array, f32: Float32Array, u8: Uint8Array };

/** Numbers in [0, 1), by a counter and a mixing function, so that close seeds are unrelated. */
export function randomNumbers(seed: number): () => number {
  let counter = Math.imul(seed + 1, 0x2c9277b5);
  return () => {
    let bits = (counter = (counter + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** Bytes for `u8`, and else numbers between -1 and 1. */
export function randomArray(
  type: PixelType,
  shape: readonly number[],
  random: () => number,
): KernelArray {
  const data = new ARRAYS[type](shape.reduce((size, extent) => size * extent, 1));
  for (let at = 0; at < data.length; at++) {
    data[at] = type === 'u8' ? random() * 256 : Math.fround(random() * 2 - 1);
  }
  return { shape, data };
}

/** Fresh copies of what the outputs held before, for a call to write into. */
export const outputsFor = ({ previous = {} }: Example): Record<string, KernelArray> =>
  Object.fromEntries(
    Object.entries(previous).map(([name, { shape, data }]) => [
      name,
      { shape, data: data.slice() },
    ]),
  );

export function randomPipeline(seed: number): Required<Example> {
  const random = randomNumbers(seed);
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  const pick = <T>(choices: readonly T[]): T => choices[between(0, choices.length - 1)];
  const chance = (share: number) => random() < share;
  const listOf = <T>(length: number, make: (at: number) => T) =>
    Array.from({ length }, (_, at) => make(at));

  const rank = pick([1, 2, 2, 2, 3]);
  const largeShare = pick([0, 0.5, 1, 1]);
  const shape = listOf(rank, () =>
    chance(largeShare) ? between(20, rank === 3 ? 26 : 70) : pick([1, 1, 2, 3, 4, 5, 7, 9, 13]),
  );
  const precision = pick(['f32', 'f64'] as const);
  const stepCount = chance(0.2) ? between(2, 7) : 1;
  const usualBoundary = pick(BOUNDARIES);
  const mixesBoundaries = chance(0.3);
  const boundary = () => (mixesBoundaries ? pick(BOUNDARIES) : usualBoundary);
  const anyType = () => pick<PixelType>([precision, precision, 'f32', 'u8']);

  const fedCount = stepCount > 1 ? pick([1, 1, 2]) : 0;
  const pictures = listOf(Math.max(fedCount, between(1, 3)), (at) => ({
    name: `in${at}`,
    type: at < fedCount ? precision : anyType(),
  }));
  const parameters: string[] = [];
  const tables: Pipeline['tables'][number][] = [];
  const nodes: Node[] = [];

  const add = (operation: Operation, bound: number, ...operands: Value[]): Value => {
    nodes.push({ ...operation, operands: operands.map(({ node }) => node) });
    return { node: nodes.length - 1, bound };
  };
  const constant = (value: number) => add({ op: 'constant', value }, Math.abs(value));
  const plus = (a: Value, b: Value) => add({ op: pick(['+', '-']) }, a.bound + b.bound, a, b);
  const times = (a: Value, b: Value) => add({ op: '*' }, a.bound * b.bound, a, b);
  const magnitude = (a: Value) => add({ op: 'abs' }, a.bound, a);
  const atLeastOne = (a: Value) => add({ op: '+' }, a.bound + 1, magnitude(a), constant(1));
  const scaledTo = (limit: number, a: Value) =>
    a.bound <= limit ? a : times(a, constant(2 ** Math.floor(Math.log2(limit / a.bound))));
  const shift = (a: Value) => {
    const reach = pick([1, 1, 2, 5]);
    const offset = shape.map(() => between(-reach, reach));
    return add({ op: 'shift', offset, boundary: boundary() }, a.bound, a);
  };
  const box = (): Box => ({
    before: shape.map(() => between(0, 2)),
    after: shape.map(() => between(0, 2)),
  });

  function mask(): Mask {
    const sides = shape.map(() => pick(rank === 3 ? [1, 3, 3] : [1, 3, 3, 3, 5, 7]));
    const zeroShare = pick([0, 0.25, 0.6]);
    const weight = () => (chance(zeroShare) ? 0 : pick([-2, -1, 1, 1, 2, 3, 0.5, 0.3]));
    const product = sides.reduce(
      (weights, side) => {
        const factor = listOf(side, (at) => weight() || (at === 0 ? 1 : 0));
        return weights.flatMap((outer) => factor.map((inner) => outer * inner + 0));
      },
      [1],
    );
    return { shape: sides, weights: chance(0.5) ? product : product.map(weight) };
  }
  function conv(a: Value): Value {
    const chosen = mask();
    const gain = chosen.weights.reduce((sum, weight) => sum + Math.abs(weight), 0);
    return add({ op: 'conv', mask: chosen, boundary: boundary() }, gain * a.bound, a);
  }

  const loaded = pictures.map(({ type }, input) =>
    add({ op: 'input', input }, type === 'u8' ? 255 : 1),
  );
  /** A whole number between -8 and 8, or a position. */
  function whole(): Value {
    if (loaded.length === fedCount || chance(0.25)) {
      const axis = between(0, rank - 1);
      return add({ op: 'position', axis }, shape[axis]);
    }
    const source = pick(loaded.slice(fedCount));
    const scaled = times(
      chance(0.5) ? shift(source) : source,
      constant(source.bound > 1 ? 2 ** -5 : 8),
    );
    return add({ op: pick(['floor', 'trunc']) }, 8, scaled);
  }
  function lookup(index: Value, length: number): Value {
    const type = anyType();
    tables.push({ name: `table${tables.length}`, type, length });
    return add({ op: 'lookup', table: tables.length - 1 }, type === 'u8' ? 255 : 1, index);
  }
  const parameter = () =>
    add({ op: 'parameter', parameter: parameters.push(`p${parameters.length}`) - 1 }, 2);

  const pool = [...loaded];
  const other = () => pick(pool);
  const stages: ((a: Value) => Value)[] = [
    conv,
    conv,
    conv,
    (a) => conv(conv(a)),
    (a) => plus(conv(a), conv(a)),
    (a) => plus(shift(a), shift(other())),
    shift,
    (a) => plus(a, other()),
    (a) => times(a, chance(0.5) ? other() : parameter()),
    (a) => add({ op: '/' }, a.bound, a, atLeastOne(other())),
    (a) => add({ op: 'negate' }, a.bound, a),
    (a) => add({ op: 'sqrt' }, a.bound + 1, atLeastOne(a)),
    (a) => add({ op: 'exp' }, 8, scaledTo(2, a)),
    (a) => add({ op: '^' }, 8, scaledTo(2, a), constant(pick([2, 2, 3]))),
    (a) => {
      const power = chance(0.3) ? parameter() : constant(pick([0.5, -1, 1.5]));
      return add({ op: '^' }, 9, atLeastOne(scaledTo(2, a)), power);
    },
    (a) => {
      const b = other();
      return add({ op: pick(['min', 'max']) }, Math.max(a.bound, b.bound), a, b);
    },
    (a) => {
      const [b, comparison] = [other(), pick(['<', '<=', '=='] as const)];
      const against = chance(0.5) ? whole() : constant(between(0, 3));
      return add({ op: 'select', comparison }, Math.max(a.bound, b.bound), whole(), against, a, b);
    },
    (a) => {
      const index = magnitude(whole());
      return plus(a, scaledTo(2, lookup(index, index.bound + 1)));
    },
    (a) => {
      const [inside, outside] = [conv(a), chance(0.5) ? conv(a) : other()];
      const bound = Math.max(inside.bound, outside.bound);
      return add({ op: 'within', box: box() }, bound, inside, outside);
    },
  ];
  for (let left = between(1, stepCount > 1 ? 3 : 7); left > 0; left--) {
    pool.push(scaledTo(256, pick(stages)(chance(0.75) ? pool[pool.length - 1] : other())));
  }

  const outputs = listOf(Math.max(fedCount, pick([1, 1, 2, 3])), (at): Output => {
    const name = `out${at}`;
    let value = at === 0 ? pool[pool.length - 1] : other();
    if (at < fedCount) {
      // What is fed back depends on the step before, and stays within the bound of an input.
      return { name, type: precision, node: scaledTo(1, plus(value, shift(loaded[at]))).node };
    }
    const type = anyType();
    if (type === 'u8') value = times(value, constant(value.bound > 100 ? 1.5 : 64));
    // An index that is out of range or not whole gives NaN, which only an output may meet.
    if (at > 0 && chance(0.15)) value = plus(value, lookup(times(whole(), constant(0.5)), 3));
    if (stepCount > 1) return { name, type, node: value.node };
    if (chance(0.15)) value = plus(value, add({ op: 'previous', output: at }, 255));
    return { name, type, node: value.node, ...(chance(0.2) && { box: box() }) };
  });

  const feeds = listOf(fedCount, (input) => ({ input, output: fedCount - 1 - input }));
  const arraysFor = (list: readonly { name: string; type: PixelType; length?: number }[]) =>
    Object.fromEntries(
      list.map(({ name, type, length }) => [
        name,
        randomArray(type, length === undefined ? shape : [length], random),
      ]),
    );
  return {
    pipeline: {
      shape,
      precision,
      inputs: pictures,
      parameters,
      tables,
      nodes,
      outputs,
      ...(stepCount > 1 && { steps: { count: stepCount, feeds } }),
    },
    inputs: {
      ...arraysFor([...pictures, ...tables]),
      ...Object.fromEntries(parameters.map((name) => [name, random() * 4 - 2])),
    },
    previous: arraysFor(outputs),
  };
}
