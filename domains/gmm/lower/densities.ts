// The log-densities of a block under some components. Every variant subtracts the mean before it
// multiplies, so nothing cancels however far from the origin or however tight a component is.
import { match } from 'ts-pattern';
import type { ArrayView, LoopKernel, Operand, Place, Value } from '../../../emit/loops/index.js';
import { code } from '../../../emit/loops/index.js';
import { parameterLayout } from '../layout.js';
import { type Context, eachEvent, inLanes, range, square, sweep } from './context.js';

/** One component, as it meets a block. */
interface Component {
  readonly constant: Value;
  /** The rows of a diagonal lie on each other. */
  readonly factor: ArrayView;
  readonly results: ArrayView;
  centred(column: Operand, event: Value): Value;
  /** Adds the bias of a row, where a mean can have been rounded. */
  biased(row: Operand, value: Value): Value;
}

type Variant = (component: Component) => void;

export function logDensities(context: Context): LoopKernel {
  const { type, dimensions, covariance, stride, block, densities } = context;
  const [start, end] = [code.variable('first'), code.variable('end')];
  const [x, parameters] = [code.input('x', type).rows(stride), code.input('parameters', type)];
  const logs = code.array('logs', type);
  const layout = parameterLayout(context);
  const unrolled = covariance === 'full' ? unrolledTriangle : unrolledDiagonal;
  return code.kernel('log_densities', [start, end, x, parameters, logs], () => {
    code.describe(
      'constant - |factor (x - mean)|^2, for each component from `first` to below `end`.',
    );
    const compute = match(densities)
      .returnType<Variant>()
      .with({ kind: 'loops' }, () => (it) => byLoops(context, it))
      .with({ kind: 'unrolled' }, (own) => (it) => unrolled(context, it, own.rows))
      .with({ kind: 'gemm' }, ({ rows }) => byProducts(context, rows))
      .exhaustive();
    code.for('k', { start, end }, (k) => {
      const own = parameters.from(k.times(layout.length)).held('own');
      const parameter = (list: number, n: Operand): Value => own.at(code.value(n).plus(list));
      compute({
        constant: own.at(layout.constant),
        factor: own.from(layout.factor).rows(covariance === 'full' ? dimensions : 0),
        results: logs.from(k.times(block)),
        centred: (j, event) => x.at(j, event).minus(parameter(layout.mean, j)),
        biased: (i, value) => (type === 'f32' ? value.plus(parameter(layout.bias, i)) : value),
      });
    });
  });
}

function byLoops(context: Context, component: Component): void {
  const { type, dimensions, covariance } = context;
  const { constant, centred, factor, biased, results } = component;
  eachEvent(context, (event) => {
    const product = (i: Value, j: Value): Value => factor.at(i, j).times(centred(j, event));
    const total = code.let('total', 0, type);
    code.for('i', dimensions, (i) => {
      const sum = code.let('sum', 0, type);
      if (covariance === 'full') code.for('j', i.plus(1), (j) => sum.add(product(i, j)));
      total.add(square(code.let('z', biased(i, covariance === 'full' ? sum : product(i, i)))));
    });
    results.at(event).set(constant.minus(total));
  });
}

/** In two chains, so that an addition seldom waits for the one before it. */
function sumOfSquares(values: readonly Value[]): Value {
  const add = (a: Value, b: Value): Value => a.plus(b);
  const chains = [0, 1].map((half) => values.filter((_, n) => n % 2 === half).map(square));
  return chains.flatMap((chain) => (chain.length > 0 ? chain.reduce(add) : [])).reduce(add);
}

function unrolledTriangle(context: Context, component: Component, rows: number): void {
  const { dimensions } = context;
  const { constant, centred, factor, biased, results } = component;
  // The short panel comes first, where the triangle is narrow.
  for (let end = ((dimensions - 1) % rows) + 1; end <= dimensions; end += rows)
    eachEvent(context, (event) => {
      const z: Place[] = [];
      const own = range(end).slice(-rows);
      for (const j of range(end)) {
        const d = code.let(`d${j}`, centred(j, event));
        own.forEach((i, n) => {
          if (j === 0) z.push(code.let(`z${i}`, biased(i, factor.at(i, j).times(d))));
          else if (j <= i) z[n].add(factor.at(i, j).times(d));
        });
      }
      results.at(event).set((end <= rows ? constant : results.at(event)).minus(sumOfSquares(z)));
    });
}

function unrolledDiagonal(context: Context, component: Component, rows: number): void {
  const { dimensions } = context;
  const { constant, centred, factor, biased, results } = component;
  const panel = (start: Operand, count: number): void =>
    eachEvent(context, (event) => {
      const z = range(count).map((n) => {
        const i = code.value(start).plus(n);
        return code.let(`z${n}`, biased(i, factor.at(i).times(centred(i, event))));
      });
      results.at(event).set((start === 0 ? constant : results.at(event)).minus(sumOfSquares(z)));
    });
  const head = ((dimensions - 1) % rows) + 1;
  panel(0, head);
  if (head < dimensions)
    code.for('i', { start: head, end: dimensions, step: rows }, (i) => panel(i, rows));
}

function byProducts(context: Context, rows: number): Variant {
  const { type, dimensions, block } = context;
  const differences = code.scratch('differences', type, dimensions * block).rows(block);
  const whitened = code.scratch('whitened', type, rows * block).rows(block);
  return ({ constant, centred, factor, biased, results }) => {
    inLanes(context, 'j', dimensions, (j) =>
      eachEvent(context, (event) => differences.at(j, event).set(centred(j, event))),
    );
    eachEvent(context, (event) => results.at(event).set(constant));
    code.for('top', { end: dimensions, step: rows }, (top) => {
      const height = code.let('height', code.value(dimensions).minus(top).min(rows));
      const [a, b, c] = [differences, factor.from(top, 0), whitened];
      code.gemm({ rows: block, columns: height, depth: top.plus(height), a, b, c });
      sweep(context, 'i', height, (i, event) => {
        const z = code.let('z', biased(top.plus(i), whitened.at(i, event)));
        results.at(event).set(results.at(event).minus(square(z)));
      });
    });
  };
}
