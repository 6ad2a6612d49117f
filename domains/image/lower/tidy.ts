// Makes numbered values readable: drops those that nothing uses, and writes one that is used once
// where it is used. A value is never moved into another block, nor under the condition of a select.
import {
  allStatements,
  expressionsOf,
  mapBlocks,
  mapExpressions,
  mapOperands,
  operandsOf,
} from '../../../emit/loops/inspect.js';
import type { Expression, Statement, Variable } from '../../../emit/loops/program.js';

/** A value of more operations and operands than this has a line of its own. */
const LARGEST_JOINED = 16;

const sizeOf = (expression: Expression): number =>
  expression.kind === 'element'
    ? 3
    : operandsOf(expression).reduce((size, operand) => size + sizeOf(operand), 1);

export function tidy(
  body: readonly Statement[],
  mayJoin: (declared: Variable) => boolean,
): Statement[] {
  const uses = new Map<Variable, number>();
  const count = (expression: Expression): void => {
    if (expression.kind === 'variable') uses.set(expression, (uses.get(expression) ?? 0) + 1);
    else operandsOf(expression).forEach(count);
  };
  const isDead = (statement: Statement): boolean =>
    statement.kind === 'let' && !uses.has(statement.variable);
  for (const statement of allStatements(body).reverse()) {
    if (!isDead(statement)) expressionsOf(statement).forEach(count);
    if (statement.kind === 'assign' && statement.target.kind === 'variable')
      count(statement.target);
  }

  function tidyBlock(block: readonly Statement[]): Statement[] {
    const waiting = new Map<Variable, Expression>();
    const joined = new Set<Variable>();
    const join = (expression: Expression): Expression => {
      if (expression.kind === 'select') return expression;
      if (expression.kind !== 'variable') return mapOperands(expression, join);
      const value = waiting.get(expression);
      if (value) joined.add(expression);
      return value ?? expression;
    };
    const statements = block.flatMap((given): Statement | [] => {
      if (isDead(given)) return [];
      if ('body' in given) return mapBlocks(given, tidyBlock);
      const statement = mapExpressions(given, join);
      if (statement.kind !== 'let') return statement;
      const { variable, value } = statement;
      if (uses.get(variable) === 1 && mayJoin(variable) && sizeOf(value) <= LARGEST_JOINED)
        waiting.set(variable, value);
      return statement;
    });
    return statements.filter((kept) => kept.kind !== 'let' || !joined.has(kept.variable));
  }
  return tidyBlock(body);
}
