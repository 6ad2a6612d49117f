// What statements read, write and name, and how a subscript moves with a counter.
import { match } from 'ts-pattern';
import { convert, element } from '../build.js';
import { allStatements, declaredArrays, declaredVariables, operandsOf } from '../inspect.js';
import type {
  ArrayVariable,
  Comparison,
  Element,
  Expression,
  Statement,
  Variable,
} from '../program.js';

export type Named = Variable | ArrayVariable;

const sidesOf = (when: readonly Comparison[]): Expression[] =>
  when.flatMap(({ left, right }) => [left, right]);

/** An expression and all within it. A look-up counts as an element at an unknown place. */
export function partsOf(expression: Expression): Expression[] {
  const within =
    expression.kind === 'lookup'
      ? [element(expression.table, convert('index', expression.key))]
      : operandsOf(expression);
  return [expression, ...within.flatMap(partsOf)];
}

/** What a statement itself evaluates, stores to or points at, without the blocks within it. */
export const termsOf = (statement: Statement): readonly Expression[] =>
  match(statement)
    .with({ kind: 'for' }, ({ start, end }) => [start, end])
    .with({ kind: 'let' }, ({ value }) => [value])
    .with({ kind: 'assign' }, ({ target, value }) => [target, value])
    .with({ kind: 'if' }, ({ when }) => sidesOf(when))
    .with({ kind: 'scratch' }, () => [])
    .with({ kind: 'stream' }, ({ to, from, count }) => [to, from, count])
    .with({ kind: 'prefetch' }, ({ from, count }) => [from, count])
    .with({ kind: 'call' }, (call) => call.arguments)
    .with({ kind: 'gemm' }, ({ rows, columns, depth, accumulate, a, b, c }) => [
      ...[rows, columns, depth, accumulate],
      ...[a, b, c].map(({ start }) => start),
    ])
    .exhaustive();

export const namedIn = (expressions: readonly Expression[]): Set<Named> =>
  new Set(
    expressions
      .flatMap(partsOf)
      .flatMap((part): Named[] =>
        part.kind === 'variable' ? [part] : part.kind === 'element' ? [part.array] : [],
      ),
  );

export const usedBy = (body: readonly Statement[]): Set<Named> =>
  namedIn(allStatements(body).flatMap(termsOf));

/** What a block uses and does not declare. */
export function takenBy(body: readonly Statement[]): Named[] {
  const own = new Set<Named>([...declaredVariables(body), ...declaredArrays(body)]);
  return [...usedBy(body)].filter((named) => !own.has(named));
}

export const storesOf = (body: readonly Statement[]): Element[] =>
  allStatements(body).flatMap((statement) =>
    statement.kind === 'assign' && statement.target.kind === 'element' ? statement.target : [],
  );

/** Whether a statement of a block passes the test, at any depth and also behind calls. */
export const reaches = (body: readonly Statement[], test: (found: Statement) => boolean): boolean =>
  allStatements(body).some(
    (found) => test(found) || (found.kind === 'call' && reaches(found.callee.body, test)),
  );

/** What an index gains when the counter gains 1, if that is a constant. */
export function slope(index: Expression, counter: Variable): number | undefined {
  if (index === counter) return 1;
  if (!namedIn([index]).has(counter)) return 0;
  if (index.kind !== 'binary') return undefined;
  const { operator, left, right } = index;
  const [a, b] = [slope(left, counter), slope(right, counter)];
  if (a === undefined || b === undefined) return undefined;
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*' && left.kind === 'literal') return left.value * b;
  if (operator === '*' && right.kind === 'literal') return a * right.value;
  return undefined;
}
