// What statements read, write and name, and how a subscript moves with a counter.
import {
  allStatements,
  declaredArrays,
  declaredVariables,
  type Named,
  namedIn,
  usedBy,
} from '../inspect.js';
import type { Element, Expression, Statement, Variable } from '../program.js';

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
