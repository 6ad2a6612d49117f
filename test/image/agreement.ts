// Whether a result agrees with the plain evaluation. The tolerance is a bound on the rounding error,
// carried through the pipeline point by point, so it is tight where little can go wrong.
import { match, P } from 'ts-pattern';
import {
  correlated,
  evaluateNodes,
  isInBox,
  shifted,
  type PlainInputs,
} from '../../domains/image/evaluate.js';
import type { Node, Pipeline } from '../../domains/image/pipeline.js';
import type { KernelArray } from '../../emit/kernel.js';

export interface Example {
  readonly pipeline: Pipeline;
  readonly inputs: PlainInputs;
  /** What the outputs held before the call. By default, zeros. */
  readonly previous?: Readonly<Record<string, KernelArray>>;
}

/** Four units in the last place: both sides round, and a library's `exp` is off by one or two. */
const ROUNDING = { f32: 2 ** -21, f64: 2 ** -50 };

/** Sums and products of two such numbers are exact even in single precision. */
const isShort = (value: number): boolean => Math.abs(value) <= 256 && Number.isInteger(value * 16);

function errorOf(
  node: Node,
  { shape, precision }: Pipeline,
  result: Float64Array,
  [a, b, x, y]: readonly Float64Array[],
  [da, db, dx, dy]: readonly Float64Array[],
): Float64Array {
  const { abs, max, sqrt } = Math;
  const unit = ROUNDING[precision];
  const each = (at: (point: number) => number): Float64Array => result.map((_, p) => at(p));
  const rounded = (at: (point: number) => number): Float64Array =>
    each((p) => at(p) + unit * abs(result[p]));
  const isExact = (p: number): boolean => da[p] + db[p] === 0 && isShort(a[p]) && isShort(b[p]);
  return match(node)
    .with({ op: P.union('input', 'previous', 'parameter', 'constant', 'position') }, () =>
      each(() => 0),
    )
    .with({ op: P.union('negate', 'abs') }, () => da)
    .with({ op: P.union('floor', 'trunc') }, ({ op }) =>
      each((p) => Math[op](a[p] + da[p]) - Math[op](a[p] - da[p])),
    )
    .with({ op: 'sqrt' }, () =>
      rounded((p) => (da[p] === 0 ? 0 : da[p] / max(result[p], sqrt(da[p])))),
    )
    .with({ op: 'exp' }, () => rounded((p) => result[p] * Math.expm1(da[p] + unit * abs(a[p]))))
    .with({ op: P.union('+', '-') }, () =>
      each((p) => (isExact(p) ? 0 : da[p] + db[p] + unit * (abs(a[p]) + abs(b[p])))),
    )
    .with({ op: '*' }, () =>
      each((p) => {
        const carried = da[p] * (abs(b[p]) + db[p]) + db[p] * abs(a[p]);
        const onlyScales = carried === 0 && Number.isInteger(Math.log2(abs(b[p])));
        return isExact(p) || onlyScales ? 0 : carried + unit * abs(result[p]);
      }),
    )
    .with({ op: '/' }, () =>
      rounded((p) => (da[p] + db[p] * abs(result[p])) / max(abs(b[p]) - db[p], 0)),
    )
    .with({ op: '^' }, () =>
      rounded((p) => {
        const corners = [a[p] - da[p], a[p] + da[p]].flatMap((base) =>
          [b[p] - db[p], b[p] + db[p]].map((power) => abs(base ** power - a[p] ** b[p])),
        );
        return max(...corners) + unit * abs(result[p] * b[p]);
      }),
    )
    .with({ op: P.union('min', 'max') }, () => each((p) => max(da[p], db[p])))
    .with({ op: 'select' }, () =>
      each((p) => {
        const mayFlip = da[p] + db[p] > 0 && abs(a[p] - b[p]) <= da[p] + db[p];
        return max(dx[p] || 0, dy[p] || 0) + (mayFlip ? abs(x[p] - y[p]) : 0);
      }),
    )
    .with({ op: 'lookup' }, () => each((p) => (da[p] === 0 ? 0 : Infinity)))
    .with({ op: 'shift' }, ({ offset, boundary }) => shifted(da, shape, offset, boundary))
    .with({ op: 'conv' }, ({ mask, boundary }) => {
      const terms = each((p) => da[p] + unit * (1 + mask.weights.length / 4) * abs(a[p]));
      return correlated(terms, shape, { ...mask, weights: mask.weights.map(abs) }, boundary);
    })
    .with({ op: 'within' }, ({ box }) => {
      const isInside = isInBox(shape, box);
      return each((p) => (isInside(p) ? da[p] : db[p]));
    })
    .exhaustive();
}

/** For each output, its value before it is stored, and how far a right result may be from it. */
export function expectation({
  pipeline,
  inputs,
  previous,
}: Example): { value: Float64Array; error: Float64Array }[] {
  const { shape, nodes, outputs, steps = { count: 1, feeds: [] } } = pipeline;
  let results: { value: Float64Array; error: Float64Array }[] = [];
  for (let step = 0; step < steps.count; step++) {
    const fed = new Map(
      step === 0 ? [] : steps.feeds.map(({ input, output }) => [input, results[output]]),
    );
    const given = { ...inputs };
    for (const [input, { value }] of fed) {
      given[pipeline.inputs[input].name] = { shape, data: value };
    }
    const values = evaluateNodes(pipeline, given, previous);
    const errors: Float64Array[] = [];
    nodes.forEach((node, at) => {
      const operandsIn = (list: Float64Array[]) => node.operands.map((operand) => list[operand]);
      const carried = node.op === 'input' ? fed.get(node.input)?.error : undefined;
      errors.push(
        carried ?? errorOf(node, pipeline, values[at], operandsIn(values), operandsIn(errors)),
      );
    });
    results = outputs.map(({ node }) => ({ value: values[node], error: errors[node] }));
  }
  return results;
}

/** Says where the outputs differ from the plain evaluation, or is undefined if they do not. */
export function disagreement(
  example: Example,
  actual: Readonly<Record<string, KernelArray>>,
): string | undefined {
  const { shape, outputs } = example.pipeline;
  for (const [at, { value, error }] of expectation(example).entries()) {
    const { name, type, box } = outputs[at];
    const data = actual[name]?.data;
    if (data?.length !== value.length) return `${name} is missing or has the wrong size`;
    const store = match(type)
      .with('f64', () => (exact: number) => exact)
      .with('f32', () => Math.fround)
      .with('u8', () => (exact: number) => Uint8ClampedArray.of(exact)[0])
      .exhaustive();
    const isWritten = box === undefined ? () => true : isInBox(shape, box);
    for (let point = 0; point < value.length; point++) {
      const [wanted, slack] = isWritten(point)
        ? [value[point], error[point]]
        : [example.previous?.[name]?.data[point] ?? 0, 0];
      const found = data[point];
      if (Object.is(found, store(wanted))) continue;
      if (found >= store(wanted - slack) && found <= store(wanted + slack)) continue;
      return `${name}[${point}] of ${shape.join('x')} is ${found}, not ${wanted} ± ${slack}`;
    }
  }
  return undefined;
}
