// Turns one side of a rule into terms.

import { foldPattern } from '../instance.js';
import type { Pattern } from '../syntax/pattern.js';
import { type Attribute, term, type Term } from '../term.js';

export interface Substitution {
  term(variable: string): Term;
  attribute(variable: string, component: string): Attribute | undefined;
}

export interface Instance {
  readonly roots: readonly Term[];
  /** The terms of each `?and` or clause that the roots reach, and the variables among them. */
  readonly equalities: readonly { readonly terms: Term[]; readonly variables: string[] }[];
}

/** The pattern must have no `?or` and no lists. An `?and` becomes its first part that is no variable. */
export function instantiate(pattern: Pattern, substitution: Substitution): Instance {
  const { nodes, roots } = pattern;
  const reached = new Set(roots);
  for (const position of reached) {
    const node = nodes[position];
    if ('children' in node) for (const child of node.children) reached.add(child);
  }
  const positions = [...reached].sort((a, b) => a - b);
  const terms = foldPattern(
    pattern,
    substitution.term,
    ({ component, attribute }, operands) =>
      attribute && 'variable' in attribute
        ? term(component, operands, substitution.attribute(attribute.variable, component))
        : term(component, operands, attribute?.value),
    positions,
  );
  const isVariable = (child: number): number => Number('variable' in nodes[child]);
  const equalities = positions.flatMap((position) => {
    const node = nodes[position];
    if (!('connective' in node)) return [];
    const parts = node.children.toSorted((a, b) => isVariable(a) - isVariable(b));
    const variables = parts.flatMap((at) => ('variable' in nodes[at] ? nodes[at].variable : []));
    return { terms: parts.map((part) => terms[part]), variables };
  });
  return { roots: roots.map((root) => terms[root]), equalities };
}
