// What the BLAS calls of a task do: as plain loops, which `js` runs and counts, and as closed
// formulas for the work of those loops, which estimates use.
import { match } from 'ts-pattern';
import { declare, index } from '../loops/build.js';
import { code } from '../loops/builder/code.js';
import { recordProcedure } from '../loops/builder/recording.js';
import { ArrayView, type Cell, Place, Value } from '../loops/builder/values.js';
import type { Statement } from '../loops/program.js';
import { isLiteral, rewritten } from './inspect.js';
import type { Blas, Label, TaskKind, TaskStatement, View } from './program.js';

type Call<Routine> = Extract<Blas, { routine: Routine }>;

export interface BlasWork {
  readonly flops: number;
  /** For each of `viewsOfCall`. The stores all go to the last. */
  readonly loads: readonly number[];
  readonly stores: number;
}

/** The work of `blasLoops`. A `beta` that is no literal is taken not to be 0. */
export function blasWork(call: Blas, shapeOf: (view: View) => readonly number[]): BlasWork {
  const [n, width] = shapeOf(call.a);
  const triangle = (n * (n + 1)) / 2;
  if (call.routine === 'potrf') {
    const terms = ((n - 1) * n * (n + 1)) / 6;
    return { flops: 2 * terms + triangle, loads: [2 * (terms + triangle) - n], stores: triangle };
  }
  if (call.routine === 'trsm') {
    const systems = shapeOf(call.b)[call.side === 'left' ? 1 : 0];
    const loads = systems * triangle;
    return { flops: systems * n * n, loads: [loads, loads], stores: systems * n };
  }
  const { c, alpha, beta } = call;
  const isGeneral = call.routine === 'gemm';
  const stores = isGeneral ? shapeOf(c)[0] * shapeOf(c)[1] : triangle;
  const terms = stores * (isGeneral && call.transposeA ? n : width);
  const scaling =
    (isLiteral(alpha, 1) ? 0 : 1) + (isLiteral(beta, 0) ? 0 : isLiteral(beta, 1) ? 1 : 2);
  const loads = [...(isGeneral ? [terms, terms] : [2 * terms]), isLiteral(beta, 0) ? 0 : stores];
  return { flops: 2 * terms + scaling * stores, loads, stores };
}

const side = ({ shape }: View, axis: number): Value => new Value(shape[axis]);

function at({ elements, strides }: View, row: Value, column: Value, transposed = false): Cell {
  const matrix = new ArrayView(elements).rows(new Value(strides[0]));
  return transposed ? matrix.at(column, row) : matrix.at(row, column);
}

/** Sums are kept in `f64`, whatever the elements are. */
const times = (left: Value, right: Value): Value => left.to('f64').times(right.to('f64'));

function multiply(call: Call<'gemm' | 'syrk'>): void {
  const { a, c } = call;
  const { b, transposeA, transposeB } =
    call.routine === 'gemm' ? call : { b: a, transposeA: false, transposeB: true };
  // A factor may be read from a view, even from c, and is so only once.
  const [alpha, beta] = (['alpha', 'beta'] as const).map((name) => {
    const factor = new Value(call[name]);
    return factor.known === undefined ? code.let(name, factor, 'f64') : factor;
  });
  const scaled = (factor: Value, value: Value): Value =>
    factor.known === 1 ? value.to('f64') : times(factor, value);
  code.for('i', side(c, 0), (i) =>
    code.for('j', call.routine === 'gemm' ? side(c, 1) : i.plus(1), (j) => {
      const sum = code.let('sum', 0, 'f64');
      code.for('k', side(a, transposeA ? 0 : 1), (k) =>
        sum.add(times(at(a, i, k, transposeA), at(b, k, j, transposeB))),
      );
      const [result, product] = [at(c, i, j), scaled(alpha, sum)];
      code.if(
        beta.known === undefined ? beta.eq(0) : beta.known === 0,
        () => result.set(product),
        () => result.set(product.plus(scaled(beta, result))),
      );
    }),
  );
}

/** x op(a) = b is op(a)' x' = b', so the right side is the left with both operands transposed. */
function substitute(call: Call<'trsm'>): void {
  const { a, b } = call;
  const isRight = call.side === 'right';
  const isUpper = call.transposeA !== isRight;
  const n = side(a, 0);
  code.for('j', side(b, isRight ? 0 : 1), (j) =>
    code.for('done', n, (done) => {
      const i = code.let('i', isUpper ? n.minus(1).minus(done) : done);
      const sum = code.let('sum', at(b, i, j, isRight), 'f64');
      code.for('k', isUpper ? { start: i.plus(1), end: n } : i, (k) =>
        sum.set(sum.minus(times(at(a, i, k, isUpper), at(b, k, j, isRight)))),
      );
      at(b, i, j, isRight).set(sum.over(at(a, i, i).to('f64')));
    }),
  );
}

function factorize({ a, failedAt }: Call<'potrf'>): void {
  const remainder = (i: Value, j: Value): Value => {
    const sum = code.let('sum', at(a, i, j), 'f64');
    code.for('k', j, (k) => sum.set(sum.minus(times(at(a, i, k), at(a, j, k)))));
    return sum;
  };
  code.for('i', side(a, 0), (i) => {
    code.for('j', i, (j) => at(a, i, j).set(remainder(i, j).over(at(a, j, j).to('f64'))));
    const pivot = remainder(i, i);
    const giveUp = (): void => {
      new Place(failedAt).set(i.plus(1));
      code.break();
    };
    code.if(pivot.gt(0), () => at(a, i, i).set(code.math('sqrt', pivot)), giveUp);
  });
}

const FINISHED: Label = { name: 'factored' };

/** The builder makes the loop form, and the one `break` above leaves the outermost loop. */
const inTaskForm = (body: readonly Statement[]): TaskStatement[] =>
  body.map((statement) =>
    match<Statement, TaskStatement>(statement)
      .with({ kind: 'let' }, { kind: 'assign' }, (same) => same)
      .with({ kind: 'for' }, (it) => ({ ...it, step: index(it.step), body: inTaskForm(it.body) }))
      .with({ kind: 'if' }, (it) => ({
        ...it,
        body: inTaskForm(it.body),
        otherwise: inTaskForm(it.otherwise),
      }))
      .with({ kind: 'break' }, () => ({ kind: 'leave', label: FINISHED }))
      .run(),
  );

/** Statements that do what the call does. Each result is an inner product, stored once. */
function blasLoops(call: Blas): TaskStatement[] {
  const { statements } = recordProcedure(() =>
    match(call)
      .with({ routine: 'gemm' }, { routine: 'syrk' }, multiply)
      .with({ routine: 'trsm' }, substitute)
      .with({ routine: 'potrf' }, factorize)
      .exhaustive(),
  );
  const body = inTaskForm(statements);
  if (call.routine !== 'potrf') return body;
  return [declare(call.failedAt, index(0)), { kind: 'labelled', label: FINISHED, body }];
}

export const withBlasLoops = (kind: TaskKind): TaskKind => ({
  ...kind,
  body: rewritten(kind.body, (it) => (it.kind === 'blas' ? blasLoops(it) : [it])),
});
