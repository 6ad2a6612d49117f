// Finds the loops that only add up. A compiler keeps the order of a sum, and so runs these one pass
// at a time, unless it is told that they may go in lanes. That changes only the rounding.
import type { Assignment, Expression, Variable } from '../../loops/program.js';
import { allStatements, expressionsOf, isReal, namedIn } from '../inspect.js';
import type { CountedLoop, TaskStatement } from '../program.js';

/** What an assignment adds to its variable, or takes from it, if that is all it does. */
function termOf({ target, operator, value }: Assignment): Expression | undefined {
  if (operator === '+=') return value;
  const isStep = value.kind === 'binary' && ['+', '-'].includes(value.operator);
  return isStep && value.left === target ? value.right : undefined;
}

/** The real variables that an innermost loop adds to, or none if it has any other effect. */
export function sumsOf({ body, step }: CountedLoop): Variable[] {
  if (step.kind !== 'literal') return [];
  const statements = allStatements(body);
  const own = new Set<unknown>(
    statements.map((it) => (it.kind === 'let' ? it.variable : it.kind === 'labelled' && it.label)),
  );
  const sums = new Set<Variable>();
  const read: Expression[] = [];
  const isHarmless = (statement: TaskStatement): boolean => {
    if (statement.kind !== 'assign' || own.has(statement.target)) {
      read.push(...expressionsOf(statement));
      if (statement.kind === 'leave') return own.has(statement.label);
      return ['let', 'assign', 'if', 'labelled'].includes(statement.kind);
    }
    const [{ target }, term] = [statement, termOf(statement)];
    if (!term || target.kind !== 'variable' || !isReal(target.type)) return false;
    sums.add(target);
    read.push(term);
    return true;
  };
  if (!statements.every(isHarmless)) return [];
  const named = namedIn(read);
  return [...sums].some((sum) => named.has(sum)) ? [] : [...sums];
}
