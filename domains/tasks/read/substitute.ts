// Replaces variables in expressions and statements, and simplifies the conditions that this forms.
import { compare } from '../../../emit/loops/build.js';
import type { Comparison, Expression, Variable } from '../../../emit/loops/program.js';
import { isLiteral, mapExpressions, mapOperands } from '../../../emit/tasks/inspect.js';
import type { TaskStatement } from '../../../emit/tasks/program.js';
import { negation } from './knowledge.js';

type Values = (variable: Variable) => Expression | undefined;

/** Writes `(a < b ? 1 : 0) != 0` as `a < b`, and likewise for `&&` and `!`. */
function flattened(comparison: Comparison): readonly Comparison[] {
  const { left, operator, right } = comparison;
  if (left.kind !== 'select' || !isLiteral(right, 0) || !'!= =='.split(' ').includes(operator))
    return [comparison];
  const passes = (side: Expression): boolean | undefined =>
    side.kind === 'literal' ? (side.value !== 0) === (operator === '!=') : undefined;
  const rest = (side: Expression): readonly Comparison[] =>
    passes(side) ? [] : flattened(compare(side, operator, right));
  if (passes(left.no) === false) return [...left.when, ...rest(left.yes)];
  const opposite = left.when.length === 1 && negation(left.when[0]);
  if (opposite && passes(left.yes) === false) return [...flattened(opposite), ...rest(left.no)];
  return [comparison];
}

/** A `select`, an `if` or a guard, with its comparisons flattened. */
const plain = <Holder extends Expression | TaskStatement>(it: Holder): Holder =>
  'when' in it ? { ...it, when: it.when.flatMap(flattened) } : it;

export const substitute = (expression: Expression, valueOf: Values): Expression =>
  expression.kind === 'variable'
    ? (valueOf(expression) ?? expression)
    : plain(mapOperands(expression, (operand) => substitute(operand, valueOf)));

/** Changes the expressions of a statement, but not those of its blocks. */
export const changed = (
  statement: TaskStatement,
  change: (it: Expression) => Expression,
): TaskStatement => plain(mapExpressions(statement, change));
