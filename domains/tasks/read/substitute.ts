// Replaces variables in expressions and statements, and simplifies the conditions that this forms.
import { match, P } from 'ts-pattern';
import { compare } from '../../../emit/loops/build.js';
import { mapOperands } from '../../../emit/loops/inspect.js';
import type { Comparison, Element, Expression, Variable } from '../../../emit/loops/program.js';
import { isLiteral } from '../../../emit/reader/scalars.js';
import { isExpression } from '../../../emit/tasks/inspect.js';
import type { EventReference, Fail, TaskStatement } from '../../../emit/tasks/program.js';
import { negation } from './knowledge.js';

type Change = (expression: Expression) => Expression;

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

const mapCondition = (when: readonly Comparison[], change: Change): Comparison[] =>
  when.flatMap(({ left, operator, right }) =>
    flattened(compare(change(left), operator, change(right))),
  );

function simplified(expression: Expression, change: Change): Expression {
  if (expression.kind === 'variable' || expression.kind === 'literal') return expression;
  const changed = mapOperands(expression, change);
  return changed.kind === 'select'
    ? { ...changed, when: changed.when.flatMap(flattened) }
    : changed;
}

export const substitute = (
  expression: Expression,
  valueOf: (variable: Variable) => Expression | undefined,
): Expression =>
  expression.kind === 'variable'
    ? (valueOf(expression) ?? expression)
    : simplified(expression, (operand) => substitute(operand, valueOf));

/** Changes the expressions of a statement, but not those of its blocks. */
export function mapExpressions(statement: TaskStatement, change: Change): TaskStatement {
  const message = (parts: Fail['message']): Fail['message'] =>
    parts.map((part) => (typeof part === 'string' ? part : change(part)));
  const event = (it: EventReference): EventReference =>
    it.kind === 'event-of' ? { ...it, at: it.at.map(change) } : it;
  return match(statement)
    .returnType<TaskStatement>()
    .with({ kind: 'let' }, (it) => ({ ...it, value: change(it.value) }))
    .with({ kind: 'assign' }, ({ target, value, ...it }) => ({
      ...it,
      target: target.kind === 'element' ? (change(target) as Element) : target,
      value: change(value),
    }))
    .with({ kind: 'for' }, (it) => ({
      ...it,
      start: change(it.start),
      end: change(it.end),
      step: change(it.step),
    }))
    .with({ kind: 'if' }, (it) => ({ ...it, when: mapCondition(it.when, change) }))
    .with({ kind: 'require' }, (it) => ({
      ...it,
      when: mapCondition(it.when, change),
      message: message(it.message),
    }))
    .with({ kind: 'fail' }, (it) => ({ ...it, message: message(it.message) }))
    .with({ kind: 'blas' }, (it) =>
      'alpha' in it ? { ...it, alpha: change(it.alpha), beta: change(it.beta) } : it,
    )
    .with({ kind: 'create' }, (it) => ({
      ...it,
      arguments: it.arguments.map((given) =>
        isExpression(given)
          ? change(given)
          : 'at' in given
            ? { ...given, at: given.at.map(change) }
            : given,
      ),
      after: it.after.map(event),
      satisfies: it.satisfies.map(event),
    }))
    .with({ kind: 'make-block' }, (it) => ({ ...it, shape: it.shape.map(change) }))
    .with({ kind: 'satisfy' }, (it) => ({ ...it, event: event(it.event) }))
    .with({ kind: P.union('scratch', 'forever', 'labelled', 'leave', 'make-event') }, (it) => it)
    .exhaustive();
}
