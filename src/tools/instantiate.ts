// Turns one side of a rule into terms.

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
export function instantiate({ nodes, roots }: Pattern, substitution: Substitution): Instance {
  const reached = new Set(roots);
  for (const position of reached) {
    const node = nodes[position];
    if ('children' in node) for (const child of node.children) reached.add(child);
  }
  const terms: Term[] = [];
  const equalities: Instance['equalities'][number][] = [];
  for (const position of [...reached].sort((a, b) => a - b)) {
    const node = nodes[position];
    if ('variable' in node) {
      terms[position] = substitution.term(node.variable);
    } else if ('connective' in node) {
      const isVariable = (child: number): number => Number('variable' in nodes[child]);
      const parts = node.children.toSorted((a, b) => isVariable(a) - isVariable(b));
      terms[position] = terms[parts[0]];
      equalities.push({
        terms: parts.map((part) => terms[part]),
        variables: parts
          .map((part) => nodes[part])
          .flatMap((part) => ('variable' in part ? part.variable : [])),
      });
    } else {
      const { component, attribute, children } = node;
      terms[position] = term(
        component,
        children.map((child) => terms[child]),
        attribute && 'variable' in attribute
          ? substitution.attribute(attribute.variable, component)
          : attribute?.value,
      );
    }
  }
  return { roots: roots.map((root) => terms[root]), equalities };
}
