// The meaning of a pipeline: node by node, on whole arrays. It shares no code with the search or the
// lowering, so that it can judge them. It trusts its inputs, which the tuner makes up.
import { match } from 'ts-pattern';
import { lengthOf } from '../../emit/arrays/checks.js';
import type { KernelArray, KernelData } from '../../emit/kernel.js';
import { ARITHMETIC } from './pipeline.js';
import type { Boundary, Box, Mask, Node, Pipeline, PixelType } from './pipeline.js';

/** Arrays and tables by name, and a number for each scalar parameter. */
export type PlainInputs = Readonly<Record<string, KernelArray | number>>;

type Arrays = Readonly<Record<string, KernelArray>>;
type Shape = readonly number[];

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
  const stride = lengthOf(shape.slice(axis + 1));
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

const heldBefore = (previous: Arrays, name: string, size: number): Float64Array =>
  Object.hasOwn(previous, name) ? Float64Array.from(previous[name].data) : new Float64Array(size);

/**
 * The value of every node in one time step, each rounded once to the pipeline's precision.
 * @param wanted If given, all others are emptied after their last use, since each is a whole image.
 */
export function evaluateNodes(
  pipeline: Pipeline,
  inputs: PlainInputs,
  previous: Arrays = {},
  wanted?: ReadonlySet<number>,
): Float64Array[] {
  const { shape } = pipeline;
  const size = lengthOf(shape);
  const arrayOf = ({ name }: { name: string }): KernelData => (inputs[name] as KernelArray).data;
  const evaluate = (node: Node, [a, b = a, x = a, y = a]: readonly Float64Array[]): Float64Array =>
    match(node)
      .with({ op: 'input' }, ({ input }) => Float64Array.from(arrayOf(pipeline.inputs[input])))
      .with({ op: 'parameter' }, ({ parameter }) =>
        new Float64Array(size).fill(Number(inputs[pipeline.parameters[parameter]])),
      )
      .with({ op: 'previous' }, ({ output }) =>
        heldBefore(previous, pipeline.outputs[output].name, size),
      )
      .with({ op: 'constant' }, ({ value }) => new Float64Array(size).fill(value))
      .with({ op: 'position' }, ({ axis }) =>
        Float64Array.from(Array(size).keys(), coordinate(shape, axis)),
      )
      .with({ op: 'lookup' }, ({ table }) => {
        const entries = arrayOf(pipeline.tables[table]);
        // A typed array has no entry under a fraction or a negative number.
        return a.map((at) => entries[at] ?? NaN);
      })
      .with({ op: 'shift' }, ({ offset, boundary }) => shifted(a, shape, offset, boundary))
      .with({ op: 'conv' }, ({ mask, boundary }) => correlated(a, shape, mask, boundary))
      .with({ op: 'within' }, ({ box }) => {
        const isInside = isInBox(shape, box);
        return a.map((inside, p) => (isInside(p) ? inside : b[p]));
      })
      .otherwise((pointwise) => {
        const apply = ARITHMETIC[pointwise.op === 'select' ? pointwise.comparison : pointwise.op];
        const result = new Float64Array(size);
        for (let p = 0; p < size; p++) result[p] = apply(a[p], b[p], x[p], y[p]);
        return result;
      });

  const values: Float64Array[] = [];
  const lastUse = new Map(
    pipeline.nodes.flatMap(({ operands }, at) =>
      [at, ...operands].map((used) => [used, at] as const),
    ),
  );
  for (const [at, node] of pipeline.nodes.entries()) {
    const operands = node.operands.map((operand) => values[operand]);
    const value = evaluate(node, operands);
    if (pipeline.precision === 'f32') value.set(new Float32Array(value));
    values.push(value);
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
  inputs: PlainInputs,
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
      const merged = heldBefore(previous, name, lengthOf(shape)).map((held, point) =>
        isInside(point) ? values[node][point] : held,
      );
      return [name, { shape, data: stored(type, merged) }];
    }),
  );
}
