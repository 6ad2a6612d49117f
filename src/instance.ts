// A pattern with values for its variables. Explanations, inspections and the tools all build these.

import type { Query } from './saturate/compile.js';
import type { Application, Pattern } from './syntax/pattern.js';

/** What a variable stood for: a class by its id in the core, or the number of an attribute. */
export type Registers = (variable: string) => number;

export const registersAt =
  ({ registers }: Query, batch: Uint32Array, at: number): Registers =>
  (variable) =>
    batch[at + (registers.get(variable) ?? 0)];

/**
 * A value for each part of a pattern that has no lists, by position. A connective has that of its
 * first part that is no variable, which says most.
 */
export function foldPattern<Value>(
  { nodes }: Pattern,
  variable: (name: string) => Value,
  application: (node: Application, operands: Value[]) => Value,
  positions: Iterable<number> = nodes.keys(),
): Value[] {
  const values: Value[] = [];
  for (const position of positions) {
    const node = nodes[position];
    if ('variable' in node) {
      values[position] = variable(node.variable);
    } else if ('connective' in node) {
      const { children } = node;
      values[position] = values[children.find((at) => !('variable' in nodes[at])) ?? children[0]];
    } else {
      const operands = node.children.map((child) => values[child]);
      values[position] = application(node, operands);
    }
  }
  return values;
}

/** The class that a clause such as `?s = (sin ?x)` names. */
export function subjectOf({ nodes }: Pattern, root: number, read: Registers): number | undefined {
  const clause = nodes[root];
  const subject = 'connective' in clause ? nodes[clause.children[0]] : undefined;
  return subject && 'variable' in subject ? read(subject.variable) : undefined;
}

/** The clause of a left-hand side that is about a class, if one is. The first is about `matched`. */
export function clauseAbout(
  left: Pattern,
  id: number,
  matched: number,
  read: Registers,
): number | undefined {
  return id === matched ? left.roots[0] : left.roots.find((at) => subjectOf(left, at, read) === id);
}
