// The log-densities of a block under some components. Every variant subtracts the mean before it
// multiplies, so nothing cancels however far from the origin or however tight a component is.
import { match } from 'ts-pattern';
import {
  assign,
  declare,
  element,
  index,
  type Index,
  least,
  minus,
  plus,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  Element,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { parameterLayout } from '../layout.js';
import {
  add,
  at,
  type Context,
  each,
  eachEvent,
  inLanes,
  multiply,
  range,
  readable,
  real,
  scratch,
  square,
  subtract,
  sweep,
  writable,
} from './context.js';

/** One component, as it meets a block. */
interface Component {
  readonly constant: Expression;
  centred(column: Index, event: Variable): Expression;
  factor(row: Index, column: Index): Element;
  /** Adds the bias of a row, where a mean can have been rounded. */
  biased(row: Index, value: Expression): Expression;
  result(event: Variable): Element;
}

export function logDensities(context: Context): Procedure {
  const { type, dimensions, covariance, stride, block, densities } = context;
  const [first, end] = [variable('first'), variable('end')];
  const [x, parameters] = [readable('x', type), readable('parameters', type)];
  const logs = writable('logs', type);
  const layout = parameterLayout(context);
  const eachComponent = (body: (component: Component) => Statement[]): Statement[] =>
    each('k', first, end, (k) => {
      const own = variable('own');
      const parameter = (offset: Index): Element => element(parameters, plus(own, offset));
      const width = covariance === 'full' ? dimensions : 0;
      return [
        declare(own, times(k, layout.length)),
        ...body({
          constant: parameter(layout.constant),
          centred: (j, event) => subtract(at(x, j, stride, event), parameter(plus(j, layout.mean))),
          factor: (i, j) => parameter(plus(plus(times(i, width), j), layout.factor)),
          biased: (i, value) =>
            type === 'f32' ? add(value, parameter(plus(i, layout.bias))) : value,
          result: (event) => at(logs, k, block, event),
        }),
      ];
    });
  const unrolled = covariance === 'full' ? unrolledTriangle : unrolledDiagonal;
  return {
    name: 'log_densities',
    comment: ['constant - |factor (x - mean)|^2, for each component from `first` to below `end`.'],
    parameters: [first, end, x, parameters, logs],
    body: match(densities)
      .with({ kind: 'loops' }, () => eachComponent((it) => byLoops(context, it)))
      .with({ kind: 'unrolled' }, ({ rows }) => eachComponent((it) => unrolled(context, it, rows)))
      .with({ kind: 'gemm' }, ({ rows }) => byProducts(context, eachComponent, rows))
      .exhaustive(),
  };
}

function byLoops(context: Context, component: Component): Statement[] {
  const { type, dimensions, covariance } = context;
  const { constant, centred, factor, biased, result } = component;
  const [total, sum, z] = ['total', 'sum', 'z'].map((name) => variable(name, type));
  return eachEvent(context, (event) => {
    const product = (i: Index, j: Index): Expression => multiply(factor(i, j), centred(j, event));
    return [
      declare(total, real(context, 0)),
      ...each('i', 0, dimensions, (i) => [
        ...(covariance === 'diagonal'
          ? [declare(z, biased(i, product(i, i)))]
          : [
              declare(sum, real(context, 0)),
              ...each('j', 0, plus(i, 1), (j) => [assign(sum, '+=', product(i, j))]),
              declare(z, biased(i, sum)),
            ]),
        assign(total, '+=', square(z)),
      ]),
      assign(result(event), '=', subtract(constant, total)),
    ];
  });
}

/** In two chains, so that an addition seldom waits for the one before it. */
function sumOfSquares(values: readonly Variable[]): Expression {
  const chains = [0, 1].map((half) => values.filter((_, n) => n % 2 === half).map(square));
  return chains.flatMap((chain) => (chain.length > 0 ? chain.reduce(add) : [])).reduce(add);
}

function unrolledTriangle(context: Context, component: Component, rows: number): Statement[] {
  const { type, dimensions } = context;
  const { constant, centred, factor, biased, result } = component;
  // The short panel comes first, where the triangle is narrow.
  const panels = Math.ceil(dimensions / rows);
  return range(panels).flatMap((panel) => {
    const end = dimensions - (panels - 1 - panel) * rows;
    const own = range(end).slice(-rows);
    const z = own.map((i) => variable(`z${i}`, type));
    return eachEvent(context, (event) => [
      ...range(end).flatMap((j) => {
        const d = variable(`d${j}`, type);
        const updates = own.flatMap((i, n) => {
          if (i < j) return [];
          const product = multiply(factor(i, j), d);
          return j === 0 ? declare(z[n], biased(i, product)) : assign(z[n], '+=', product);
        });
        return [declare(d, centred(j, event)), ...updates];
      }),
      assign(result(event), '=', subtract(panel === 0 ? constant : result(event), sumOfSquares(z))),
    ]);
  });
}

function unrolledDiagonal(context: Context, component: Component, rows: number): Statement[] {
  const { type, dimensions } = context;
  const { constant, centred, factor, biased, result } = component;
  const panel = (start: Index, count: number): Statement[] => {
    const z = range(count).map((n) => variable(`z${n}`, type));
    return eachEvent(context, (event) => [
      ...z.map((own, n) => {
        const i = plus(start, n);
        return declare(own, biased(i, multiply(factor(i, i), centred(i, event))));
      }),
      assign(result(event), '=', subtract(start === 0 ? constant : result(event), sumOfSquares(z))),
    ]);
  };
  const head = ((dimensions - 1) % rows) + 1;
  return [
    ...panel(0, head),
    ...(head < dimensions ? each('i', head, dimensions, (i) => panel(i, rows), rows) : []),
  ];
}

function byProducts(
  context: Context,
  eachComponent: (body: (component: Component) => Statement[]) => Statement[],
  rows: number,
): Statement[] {
  const { type, dimensions, block } = context;
  const [differences, whitened] = [writable('differences', type), writable('whitened', type)];
  const [height, z] = [variable('height'), variable('z', type)];
  const body = ({ constant, centred, factor, biased, result }: Component): Statement[] => [
    ...inLanes(context, 'j', dimensions, (j) =>
      eachEvent(context, (event) => [
        assign(at(differences, j, block, event), '=', centred(j, event)),
      ]),
    ),
    ...eachEvent(context, (event) => [assign(result(event), '=', constant)]),
    ...each(
      'top',
      0,
      dimensions,
      (top) => [
        declare(height, least(rows, minus(dimensions, top))),
        {
          kind: 'gemm',
          ...{ rows: index(block), columns: height, depth: plus(top, height) },
          ...{ alpha: 1, transposeA: false, transposeB: false, accumulate: index(0) },
          a: { start: element(differences, 0), stride: block },
          b: { start: factor(top, 0), stride: dimensions },
          c: { start: element(whitened, 0), stride: block },
        },
        ...sweep(context, 'i', height, (i, event) => [
          declare(z, biased(plus(top, i), at(whitened, i, block, event))),
          assign(result(event), '=', subtract(result(event), square(z))),
        ]),
      ],
      rows,
    ),
  ];
  return [
    scratch(differences, dimensions * block),
    scratch(whitened, rows * block),
    ...eachComponent(body),
  ];
}
