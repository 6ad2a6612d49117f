// What the BLAS calls of a task do: as plain loops, which `js` runs and counts, and as closed
// formulas for the work of those loops, which estimates use.
import { match } from 'ts-pattern';
import {
  assign,
  binary,
  compare,
  convert,
  declare,
  element,
  type Index,
  index,
  literal,
  math,
  minus,
  plus,
  times,
  variable,
} from '../loops/build.js';
import type { Comparison, Element, Expression, Variable } from '../loops/program.js';
import { isLiteral, rewritten } from './inspect.js';
import type { Blas, TaskKind, TaskStatement, View } from './program.js';

type Call<Routine> = Extract<Blas, { routine: Routine }>;

export interface BlasWork {
  readonly flops: number;
  /** One for each operand. */
  readonly accesses: readonly {
    readonly view: View;
    readonly loads: number;
    readonly stores: number;
  }[];
}

/** The work of `blasLoops`. A `beta` that is no literal is taken not to be 0. */
export function blasWork(call: Blas, shapeOf: (view: View) => readonly number[]): BlasWork {
  const read = (view: View, loads: number): BlasWork['accesses'][number] => ({
    view,
    loads,
    stores: 0,
  });
  const product = (
    { c, alpha, beta }: Call<'gemm' | 'syrk'>,
    results: number,
    depth: number,
    factors: BlasWork['accesses'],
  ): BlasWork => {
    const scaling =
      (isLiteral(alpha, 1) ? 0 : 1) + (isLiteral(beta, 0) ? 0 : isLiteral(beta, 1) ? 1 : 2);
    return {
      flops: results * (2 * depth + scaling),
      accesses: [...factors, { view: c, loads: isLiteral(beta, 0) ? 0 : results, stores: results }],
    };
  };
  return match(call)
    .with({ routine: 'gemm' }, (own) => {
      const [[rows, columns], depth] = [shapeOf(own.c), shapeOf(own.a)[own.transposeA ? 0 : 1]];
      const terms = rows * columns * depth;
      return product(own, rows * columns, depth, [read(own.a, terms), read(own.b, terms)]);
    })
    .with({ routine: 'syrk' }, (own) => {
      const [n, depth] = shapeOf(own.a);
      const results = (n * (n + 1)) / 2;
      return product(own, results, depth, [read(own.a, 2 * results * depth)]);
    })
    .with({ routine: 'trsm' }, ({ a, b, side }) => {
      const [[n], systems] = [shapeOf(a), shapeOf(b)[side === 'left' ? 1 : 0]];
      const loads = (systems * n * (n + 1)) / 2;
      return {
        flops: systems * n * n,
        accesses: [read(a, loads), { view: b, loads, stores: systems * n }],
      };
    })
    .with({ routine: 'potrf' }, ({ a }) => {
      const [n] = shapeOf(a);
      const [results, terms] = [(n * (n + 1)) / 2, ((n - 1) * n * (n + 1)) / 6];
      return {
        flops: 2 * terms + results,
        accesses: [{ view: a, loads: 2 * terms + 2 * results - n, stores: results }],
      };
    })
    .exhaustive();
}

const at = (view: View, row: Index, column: Index, transposed = false): Element =>
  transposed
    ? at(view, column, row)
    : element(view.elements, plus(times(row, view.strides[0]), column));

const over = (
  counter: Variable,
  start: Index,
  end: Index,
  ...body: TaskStatement[]
): TaskStatement => ({
  kind: 'for',
  counter,
  start: index(start),
  end: index(end),
  step: index(1),
  body,
});

const either = (test: Comparison, yes: TaskStatement[], no: TaskStatement[]): TaskStatement => ({
  kind: 'if',
  when: [test],
  body: yes,
  otherwise: no,
});

/** Sums are kept in `f64`, whatever the elements are. */
const wide = (value: Expression): Expression => convert('f64', value);

const store = (target: Element, value: Expression): TaskStatement =>
  assign(target, '=', convert(target.array.type, value));

const multiplied = (left: Expression, right: Expression): Expression =>
  binary('*', wide(left), wide(right));

const subtract = (sum: Variable, term: Expression): TaskStatement =>
  assign(sum, '=', binary('-', sum, term));

const counters = (): Variable[] => ['i', 'j', 'k'].map((name) => variable(name));

function productLoops(call: Call<'gemm' | 'syrk'>): TaskStatement[] {
  const { a, c } = call;
  const { b, transposeA, transposeB } =
    call.routine === 'gemm' ? call : { b: a, transposeA: false, transposeB: true };
  const [[i, j, k], sum] = [counters(), variable('sum', 'f64')];
  // A factor may be read from a view, even from c, and is so only once.
  const held: TaskStatement[] = [];
  const [alpha, beta] = (['alpha', 'beta'] as const).map((name) => {
    if (call[name].kind === 'literal') return call[name];
    const factor = variable(name, 'f64');
    held.push(declare(factor, wide(call[name])));
    return factor;
  });
  const scaled = (factor: Expression, value: Expression): Expression =>
    isLiteral(factor, 1) ? wide(value) : multiplied(factor, value);
  const [result, product] = [at(c, i, j), scaled(alpha, sum)];
  const overwrite = store(result, product);
  const add = store(result, binary('+', product, scaled(beta, result)));
  const finish =
    beta.kind === 'literal'
      ? isLiteral(beta, 0)
        ? overwrite
        : add
      : either(compare(beta, '==', literal('f64', 0)), [overwrite], [add]);
  const term = multiplied(at(a, i, k, transposeA), at(b, k, j, transposeB));
  const entry = [
    declare(sum, literal('f64', 0)),
    over(k, 0, a.shape[transposeA ? 0 : 1], assign(sum, '+=', term)),
    finish,
  ];
  const columns = call.routine === 'gemm' ? c.shape[1] : plus(i, 1);
  return [...held, over(i, 0, c.shape[0], over(j, 0, columns, ...entry))];
}

/** x op(a) = b is op(a)' x' = b', so the right side is the left with both operands transposed. */
function substitutionLoops({ a, b, side, transposeA }: Call<'trsm'>): TaskStatement[] {
  const isRight = side === 'right';
  const isUpper = transposeA !== isRight;
  const [[i, j, k], sum, done] = [counters(), variable('sum', 'f64'), variable('done')];
  const [n] = a.shape;
  const entry = [
    declare(i, isUpper ? minus(minus(n, 1), done) : done),
    declare(sum, wide(at(b, i, j, isRight))),
    over(
      k,
      isUpper ? plus(i, 1) : 0,
      isUpper ? n : i,
      subtract(sum, multiplied(at(a, i, k, isUpper), at(b, k, j, isRight))),
    ),
    store(at(b, i, j, isRight), binary('/', sum, wide(at(a, i, i)))),
  ];
  return [over(j, 0, b.shape[isRight ? 0 : 1], over(done, 0, n, ...entry))];
}

function factorLoops({ a, failedAt }: Call<'potrf'>): TaskStatement[] {
  const [[i, j, k], sum, label] = [counters(), variable('sum', 'f64'), { name: 'factored' }];
  const pivot = either(
    compare(literal('f64', 0), '<', sum),
    [store(at(a, i, i), math('sqrt', sum))],
    [assign(failedAt, '=', plus(i, 1)), { kind: 'leave', label }],
  );
  const entry = [
    declare(sum, wide(at(a, i, j))),
    over(k, 0, j, subtract(sum, multiplied(at(a, i, k), at(a, j, k)))),
    either(compare(j, '<', i), [store(at(a, i, j), binary('/', sum, wide(at(a, j, j))))], [pivot]),
  ];
  return [
    declare(failedAt, index(0)),
    { kind: 'labelled', label, body: [over(i, 0, a.shape[0], over(j, 0, plus(i, 1), ...entry))] },
  ];
}

/** Statements that do what the call does. Each result is an inner product, stored once. */
const blasLoops = (call: Blas): TaskStatement[] =>
  match(call)
    .with({ routine: 'gemm' }, { routine: 'syrk' }, productLoops)
    .with({ routine: 'trsm' }, substitutionLoops)
    .with({ routine: 'potrf' }, factorLoops)
    .exhaustive();

export const withBlasLoops = (kind: TaskKind): TaskKind => ({
  ...kind,
  body: rewritten(kind.body, (it) => (it.kind === 'blas' ? blasLoops(it) : [it])),
});
