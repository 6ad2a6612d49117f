// Puts the expressions of an operator into a kernel. What is used twice is computed once.
import { binary, declare, variable } from '../../../emit/loops/build.js';
import { append } from '../../../emit/loops/builder/recording.js';
import { mapOperands, typeOf } from '../../../emit/loops/inspect.js';
import type { Expression } from '../../../emit/loops/program.js';
import type { Placeholder } from './semantics.js';

/**
 * `a < b ? a : b` as the form's `min`, which in C++ means just that, even for a NaN. GCC makes one
 * instruction of it, but takes a running minimum that is written out through integer registers.
 */
function asExtreme(node: Expression): Expression {
  if (node.kind !== 'select' || node.when.length !== 1) return node;
  const { when, yes, no } = node;
  const [{ operator, left, right }] = when;
  if (operator === '<' && left === yes && right === no) return binary('min', yes, no);
  return operator === '<' && left === no && right === yes ? binary('max', yes, no) : node;
}

function countUses(roots: readonly Expression[]): Map<Expression, number> {
  const uses = new Map<Expression, number>();
  const visit = (node: Expression): Expression => {
    const before = uses.get(node) ?? 0;
    uses.set(node, before + 1);
    return before === 0 ? mapOperands(node, visit) : node;
  };
  roots.forEach(visit);
  return uses;
}

export const placeholdersIn = (roots: readonly Expression[]): Placeholder[] =>
  [...countUses(roots).keys()].filter((node): node is Placeholder => node.kind === 'variable');

/**
 * All loads are declared in the open block, so the values still hold after a store. Every operation is
 * total, and so may be computed ahead of the test that guards it.
 */
export function inline(
  roots: readonly Expression[],
  isCpp: boolean,
  supply: (placeholder: Placeholder) => Expression,
): Expression[] {
  const uses = countUses(roots);
  const made = new Map<Expression, Expression>();
  const visit = (node: Expression): Expression => {
    const known = made.get(node);
    if (known) return known;
    const isLeaf = node.kind === 'variable';
    let value = isLeaf ? supply(node as Placeholder) : mapOperands(node, visit);
    if (isCpp) value = asExtreme(value);
    if (value.kind !== 'literal' && value.kind !== 'variable' && (isLeaf || uses.get(node) !== 1)) {
      const named = variable(isLeaf ? node.name : 'shared', typeOf(value));
      append(declare(named, value));
      value = named;
    }
    made.set(node, value);
    return value;
  };
  return roots.map(visit);
}
