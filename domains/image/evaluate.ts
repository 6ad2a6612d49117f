// The meaning of a pipeline: node by node, on whole arrays. It shares no code with the search or the
// lowering, so that it can judge them.
import { match } from 'ts-pattern';
import type { KernelArray, KernelData } from '../../emit/kernel.js';
import { InputError } from '../../src/errors.js';
import type { Boundary, Box, Mask, Node, Pipeline, PixelType } from './pipeline.js';

/** Arrays and tables by name, and a number for each scalar parameter. */
export type ImageInputs = Readonly<Record<string, KernelArray | number>>;

type Arrays = Readonly<Record<string, KernelArray>>;
type Shape = readonly number[];

const sizeOf = (shape: Shape): number => shape.reduce((size, extent) => size * extent, 1);

/** The index that is read in place of `index`, or -1 for a zero. */
function reflected(index: number, extent: number, boundary: Boundary): number {
  const modulo = (period: number): number => ((index % period) + period) % period;
  return match(boundary)
    .with('clamp', () => Math.min(Math.max(index, 0), extent - 1))
    .with('zero', () => (index >= 0 && index < extent ? index : -1))
    .with('wrap', () => modulo(extent))
    .with('mirror', () => {
      const period = 2 * extent - 2;
      return period === 0 ? 0 : Math.min(modulo(period), period - modulo(period));
    })
    .exhaustive();
}

/** Where a point lies along one axis, given its place in C order. */
function coordinate(shape: Shape, axis: number): (point: number) => number {
  const stride = sizeOf(shape.slice(axis + 1));
  return (point) => Math.floor(point / stride) % shape[axis];
}

export function shifted(
  values: Float64Array,
  shape: Shape,
  offset: Shape,
  boundary: Boundary,
): Float64Array {
  const along = shape.map((extent, axis) =>
    Array.from({ length: extent }, (_, index) => reflected(index + offset[axis], extent, boundary)),
  );
  const [columns, rows = [0], planes = [0]] = along.reverse();
  const result = new Float64Array(values.length);
  let point = 0;
  for (const plane of planes) {
    for (const row of rows) {
      const start = (plane * rows.length + row) * columns.length;
      for (const column of columns) {
        result[point++] = plane < 0 || row < 0 || column < 0 ? 0 : values[start + column];
      }
    }
  }
  return result;
}

/** As in SciPy, a weight of zero reads nothing, so it does not spread a NaN. */
export function correlated(
  values: Float64Array,
  shape: Shape,
  mask: Mask,
  boundary: Boundary,
): Float64Array {
  const sum = new Float64Array(values.length);
  mask.weights.forEach((weight, tap) => {
    if (weight === 0) return;
    const offset = mask.shape.map((side, axis) => coordinate(mask.shape, axis)(tap) - (side >> 1));
    const term = shifted(values, shape, offset, boundary);
    for (let point = 0; point < sum.length; point++) sum[point] += weight * term[point];
  });
  return sum;
}

export function isInBox(shape: Shape, { before, after }: Box): (point: number) => boolean {
  const coordinates = shape.map((_, axis) => coordinate(shape, axis));
  return (point) =>
    coordinates.every(
      (at, axis) => at(point) >= before[axis] && at(point) < shape[axis] - after[axis],
    );
}

function arrayOf(inputs: ImageInputs, name: string, length: number): KernelData {
  const given = Object.hasOwn(inputs, name) ? inputs[name] : undefined;
  if (typeof given === 'object' && given.data.length === length) return given.data;
  throw new InputError(`${name} must be an array of ${length} elements`);
}

function numberOf(inputs: ImageInputs, name: string): number {
  const given = inputs[name];
  if (typeof given === 'number') return given;
  throw new InputError(`${name} must be a number`);
}

const heldBefore = (previous: Arrays, name: string, size: number): Float64Array =>
  Object.hasOwn(previous, name)
    ? Float64Array.from(arrayOf(previous, name, size))
    : new Float64Array(size);

/**
 * The value of every node in one time step, each rounded once to the pipeline's precision.
 * @param wanted If given, all others are emptied after their last use, since each is a whole image.
 */
export function evaluateNodes(
  pipeline: Pipeline,
  inputs: ImageInputs,
  previous: Arrays = {},
  wanted?: ReadonlySet<number>,
): Float64Array[] {
  const { shape } = pipeline;
  const size = sizeOf(shape);
  const each = (at: (point: number) => number): Float64Array => {
    const result = new Float64Array(size);
    for (let point = 0; point < size; point++) result[point] = at(point);
    return result;
  };
  const evaluate = (node: Node, [a, b, x, y]: readonly Float64Array[]): Float64Array =>
    match(node)
      .with({ op: 'input' }, ({ input }) =>
        Float64Array.from(arrayOf(inputs, pipeline.inputs[input].name, size)),
      )
      .with({ op: 'parameter' }, ({ parameter }) =>
        new Float64Array(size).fill(numberOf(inputs, pipeline.parameters[parameter])),
      )
      .with({ op: 'previous' }, ({ output }) =>
        heldBefore(previous, pipeline.outputs[output].name, size),
      )
      .with({ op: 'constant' }, ({ value }) => new Float64Array(size).fill(value))
      .with({ op: 'position' }, ({ axis }) => each(coordinate(shape, axis)))
      .with({ op: 'negate' }, () => a.map((value) => -value))
      .with({ op: 'sqrt' }, () => a.map(Math.sqrt))
      .with({ op: 'abs' }, () => a.map(Math.abs))
      .with({ op: 'exp' }, () => a.map(Math.exp))
      .with({ op: 'floor' }, () => a.map(Math.floor))
      .with({ op: 'trunc' }, () => a.map(Math.trunc))
      .with({ op: '+' }, () => each((p) => a[p] + b[p]))
      .with({ op: '-' }, () => each((p) => a[p] - b[p]))
      .with({ op: '*' }, () => each((p) => a[p] * b[p]))
      .with({ op: 'multiplyAdd' }, () => each((p) => a[p] * b[p] + x[p]))
      .with({ op: '/' }, () => each((p) => a[p] / b[p]))
      .with({ op: '^' }, () => each((p) => a[p] ** b[p]))
      .with({ op: 'min' }, () => each((p) => Math.min(a[p], b[p])))
      .with({ op: 'max' }, () => each((p) => Math.max(a[p], b[p])))
      .with({ op: 'select' }, ({ comparison }) =>
        match(comparison)
          .with('<', () => each((p) => (a[p] < b[p] ? x[p] : y[p])))
          .with('<=', () => each((p) => (a[p] <= b[p] ? x[p] : y[p])))
          .with('==', () => each((p) => (a[p] === b[p] ? x[p] : y[p])))
          .exhaustive(),
      )
      .with({ op: 'lookup' }, ({ table }) => {
        const { name, length } = pipeline.tables[table];
        const entries = arrayOf(inputs, name, length);
        return a.map((at) => (Number.isInteger(at) && at >= 0 && at < length ? entries[at] : NaN));
      })
      .with({ op: 'shift' }, ({ offset, boundary }) => shifted(a, shape, offset, boundary))
      .with({ op: 'conv' }, ({ mask, boundary }) => correlated(a, shape, mask, boundary))
      .with({ op: 'within' }, ({ box }) => {
        const isInside = isInBox(shape, box);
        return each((p) => (isInside(p) ? a[p] : b[p]));
      })
      .exhaustive();

  const values: Float64Array[] = [];
  const lastUse = new Map(
    pipeline.nodes.flatMap(({ operands }, at) =>
      [at, ...operands].map((used) => [used, at] as const),
    ),
  );
  for (const [at, node] of pipeline.nodes.entries()) {
    const exact = evaluate(
      node,
      node.operands.map((operand) => values[operand]),
    );
    values.push(pipeline.precision === 'f32' ? exact.map(Math.fround) : exact);
    for (const used of wanted ? [at, ...node.operands] : [])
      if (lastUse.get(used) === at && !wanted?.has(used)) values[used] = new Float64Array(0);
  }
  return values;
}

const stored = (type: PixelType, values: Float64Array): KernelData =>
  match(type)
    .with('f64', () => Float64Array.from(values))
    .with('f32', () => Float32Array.from(values))
    .with('u8', () => new Uint8Array(Uint8ClampedArray.from(values).buffer))
    .exhaustive();

/** The outputs by name. `previous` is what they held before, by default zeros, and is left alone. */
export function evaluatePipeline(
  pipeline: Pipeline,
  inputs: ImageInputs,
  previous: Arrays = {},
): Record<string, KernelArray> {
  const { shape, outputs, steps = { count: 1, feeds: [] } } = pipeline;
  const wanted = new Set(outputs.map(({ node }) => node));
  let values = evaluateNodes(pipeline, inputs, previous, wanted);
  for (let step = 1; step < steps.count; step++) {
    const fed = steps.feeds.map(({ input, output }): [string, KernelArray] => [
      pipeline.inputs[input].name,
      { shape, data: values[outputs[output].node] },
    ]);
    values = evaluateNodes(pipeline, { ...inputs, ...Object.fromEntries(fed) }, {}, wanted);
  }
  return Object.fromEntries(
    outputs.map(({ name, type, node, box }) => {
      if (box === undefined) return [name, { shape, data: stored(type, values[node]) }];
      const isInside = isInBox(shape, box);
      const merged = heldBefore(previous, name, sizeOf(shape)).map((held, point) =>
        isInside(point) ? values[node][point] : held,
      );
      return [name, { shape, data: stored(type, merged) }];
    }),
  );
}
