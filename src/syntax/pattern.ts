// Patterns, as the reader gives them: a flat list of nodes, so that nothing recurses.

import { InputError, type Place } from '../errors.js';
import { type Attribute, term, type Term } from '../term.js';
import { composed, placeAt } from '../text.js';

/** The component of a numeral, whose attribute is its value. */
export const NUMBER = 'number';

export const NUMERAL = /^[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|\d+\/0*[1-9]\d*)$/i;
/** What `let` binds. */
export const SHARED_NAME = /^\$\d+$/;

export interface Variable {
  readonly variable: string;
  /** Whether it stands for any number of operands, as `?rest...` does. */
  readonly rest?: boolean;
  readonly offset: number;
}

export interface Application {
  readonly component: string;
  /** A numeral keeps its text until a domain has said how to read it. */
  readonly attribute:
    Variable | { readonly value: Attribute; readonly numeral?: string } | undefined;
  /** Positions in the pattern's `nodes`. */
  readonly children: readonly number[];
  readonly offset: number;
}

/** `(?and p q)` holds of a class that matches both, and `(?or p q)` of one that matches either. */
export interface Connective {
  readonly connective: 'and' | 'or';
  readonly children: readonly number[];
  readonly offset: number;
}

export type PatternNode = Variable | Application | Connective;

export interface Pattern {
  readonly source: Source;
  /** Children come before their parents. */
  readonly nodes: readonly PatternNode[];
  readonly roots: readonly number[];
  /** Whether it is written as `?x = p, ?y = q`. Each root then is the `and` of its two sides. */
  readonly clauses: boolean;
}

/** A text to read. If it is part of a file, `within` is where it starts there. */
export interface Source {
  readonly text: string;
  readonly within?: Place;
}

export function placeIn({ text, within }: Source, offset: number): Place {
  // As in other texts, a letter with its accents is one column.
  const place = placeAt(composed(text), composed(text.slice(0, offset)).length, within?.file);
  if (!within) return place;
  if (place.line > 1) return { ...place, line: within.line + place.line - 1 };
  return { ...within, column: within.column + place.column - 1, text: within.text ?? place.text };
}

/** Whether a pattern can spell this as the name of a component. */
export function isComponentName(name: string): boolean {
  return /^[^\s()[\]#?][^\s()[\]#]*$/.test(name) && !NUMERAL.test(name) && !SHARED_NAME.test(name);
}

export const applicationsOf = ({ nodes }: Pattern): Application[] =>
  nodes.filter((node) => 'component' in node);

export const componentsOf = (pattern: Pattern): string[] => [
  ...new Set(applicationsOf(pattern).map(({ component }) => component)),
];

/** The components that the first root can have, or nothing if it can have any. */
export function rootComponents({ nodes, roots }: Pattern): string[] | undefined {
  const heads: (string[] | undefined)[] = [];
  for (const node of nodes) {
    if (!('connective' in node)) {
      heads.push('component' in node ? [node.component] : undefined);
      continue;
    }
    const known = node.children.flatMap((child) => heads[child] ?? []);
    const isOpen = node.connective === 'or' && node.children.some((child) => !heads[child]);
    heads.push(isOpen || known.length === 0 ? undefined : [...new Set(known)]);
  }
  return heads[roots[0]];
}

/** The term that a pattern without variables spells. */
export function toTerm({ source, nodes, roots }: Pattern, context: string): Term {
  const refuse = (what: string, offset: number): InputError =>
    new InputError(`${context}: only a rule can have ${what}`, placeIn(source, offset));
  const refuseVariable = ({ variable, offset }: Variable): InputError =>
    refuse(`a variable like ?${variable}`, offset);
  const terms: Term[] = [];
  for (const node of nodes) {
    if ('variable' in node) throw refuseVariable(node);
    if ('connective' in node) throw refuse(`?${node.connective}`, node.offset);
    if (node.attribute && 'variable' in node.attribute) throw refuseVariable(node.attribute);
    const children = node.children.map((child) => terms[child]);
    terms.push(term(node.component, children, node.attribute?.value));
  }
  return terms[roots[0]];
}
