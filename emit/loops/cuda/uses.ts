// What statements read, write and name, and how a subscript moves with a counter.
import { convert, element } from '../build.js';
import { allStatements, declaredArrays, declaredVariables, operandsOf } from '../inspect.js';
import type { ArrayVariable, Element, Expression, Statement, Variable } from '../program.js';

export type Named = Variable | ArrayVariable;

/** An expression and all within it. A look-up counts as an element at an unknown place. */
export function partsOf(expression: Expression): Expression[] {
  const parts = [expression];
  for (const part of parts)
    if (part.kind === 'lookup') parts.push(element(part.table, convert('index', part.key)));
    else parts.push(...operandsOf(part));
  return parts;
}

/** What a statement itself evaluates, stores to or points at, without the blocks within it. */
export function termsOf(statement: Statement): readonly Expression[] {
  // Every analysis runs through here, so it is a switch.
  switch (statement.kind) {
    case 'for':
      return [statement.start, statement.end];
    case 'let':
      return [statement.value];
    case 'assign':
      return [statement.target, statement.value];
    case 'atomic':
      return [
        statement.target,
        statement.value,
        ...(statement.expected ? [statement.expected] : []),
      ];
    case 'if':
    case 'while':
      return statement.when.flatMap(({ left, right }) => [left, right]);
    case 'scratch':
    case 'break':
      return [];
    case 'stream':
      return [statement.to, statement.from, statement.count];
    case 'prefetch':
      return [statement.from, statement.count];
    case 'call':
      return statement.arguments;
    case 'gemm': {
      const { rows, columns, depth, accumulate, a, b, c } = statement;
      return [rows, columns, depth, accumulate, a.start, b.start, c.start];
    }
  }
}

export function namedIn(expressions: readonly Expression[]): Set<Named> {
  const named = new Set<Named>();
  for (const expression of expressions)
    for (const part of partsOf(expression))
      if (part.kind === 'variable') named.add(part);
      else if (part.kind === 'element') named.add(part.array);
  return named;
}

export const usedBy = (body: readonly Statement[]): Set<Named> =>
  namedIn(allStatements(body).flatMap(termsOf));

/** What a block uses and does not declare. */
export function takenBy(body: readonly Statement[]): Named[] {
  const own = new Set<Named>([...declaredVariables(body), ...declaredArrays(body)]);
  return [...usedBy(body)].filter((named) => !own.has(named));
}

export const storesOf = (body: readonly Statement[]): Element[] =>
  allStatements(body).flatMap((statement) =>
    (statement.kind === 'assign' || statement.kind === 'atomic') &&
    statement.target.kind === 'element'
      ? statement.target
      : [],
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
