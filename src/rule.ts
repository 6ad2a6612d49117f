// Rewrite rules, as a domain's author writes them.

import { InputError } from './errors.js';
import { parsePattern, type Pattern, placeIn, type Variable } from './syntax.js';
import type { Term } from './term.js';

/** One place where a rule's left-hand side holds. */
export interface Match<Data = unknown> {
  /** For each variable that stands for a class, a leaf that stands for it in a term. */
  readonly classes: Readonly<Record<string, Term>>;
  /** A leaf that stands for the class that the whole left-hand side matched. */
  readonly root: Term;
  /** The analysis data of that class. */
  readonly data: Data;
  /** Records that the rule left out candidates, so the e-graph may lack the best one. */
  dropped(): void;
}

/** `bindings` maps each variable to the analysis data of its class, or to its attribute. */
type Callback<Data, Bindings, Result> = (bindings: Bindings, match: Match<Data>) => Result;

type Candidates = Term | readonly Term[] | undefined;

export interface RewriteOptions<Data, Bindings> {
  /** The rule applies only where this holds. It is asked again if analysis data changes. */
  readonly when?: Callback<Data, Bindings, boolean>;
  /** Every component that a computed right-hand side may use. */
  readonly produces?: readonly string[];
}

export interface Rule<Data = unknown> {
  readonly name: string;
  /** The components that the rule may add. */
  readonly produces: readonly string[];
  readonly when?: Callback<Data, never, boolean>;
  /** @internal */
  readonly left: Pattern;
  /** @internal */
  readonly right: Pattern | Callback<Data, never, Candidates>;
  /** @internal */
  readonly variables: Variables;
}

/** @internal The names that a left-hand side binds, in order of appearance. */
export interface Variables {
  readonly classes: readonly string[];
  readonly attributes: readonly string[];
}

/**
 * Says that whatever matches `left` equals `right`: a pattern, or a function that returns any
 * number of terms. `(placed[?layout] ?x)` binds an attribute. A component without brackets matches
 * any attribute on the left, and has none on the right.
 */
export function rewrite<Data = unknown, Bindings = Readonly<Record<string, Data>>>(
  name: string,
  left: string,
  right: string | Callback<Data, Bindings, Candidates>,
  { when, produces }: RewriteOptions<Data, Bindings> = {},
): Rule<Data> {
  if (typeof name !== 'string' || name === '') throw new InputError('a rule needs a name');
  const context = `rule "${name}"`;
  if (typeof left !== 'string') {
    throw new InputError(`${context}: the left-hand side must be a pattern in a string`);
  }
  if (when !== undefined && typeof when !== 'function') {
    throw new InputError(`${context}: "when" must be a function`);
  }
  const matched = parsePattern(left, context);
  const variables = bindVariables(matched, context);
  const rule = { name, left: matched, variables, when };

  if (typeof right === 'function') {
    if (Array.isArray(produces)) return { ...rule, right, produces: [...produces] };
    throw new InputError(
      `${context}: a computed right-hand side must list the components that it may use in "produces"`,
    );
  }
  if (typeof right !== 'string') {
    throw new InputError(`${context}: the right-hand side must be a pattern or a function`);
  }
  const built = parsePattern(right, context);
  checkBound(built, variables, context);
  const components = componentsOf(built);
  const undeclared = produces && components.find((component) => !produces.includes(component));
  if (undeclared) throw new InputError(`${context}: "produces" does not list "${undeclared}"`);
  return { ...rule, right: built, produces: components };
}

/** @internal */
export function componentsOf({ nodes }: Pattern): string[] {
  return [...new Set(nodes.flatMap((node) => ('component' in node ? [node.component] : [])))];
}

function* mentions({ nodes }: Pattern): Generator<[keyof Variables, Variable]> {
  for (const node of nodes) {
    if ('variable' in node) yield ['classes', node];
    else if (node.attribute && 'variable' in node.attribute) yield ['attributes', node.attribute];
  }
}

function bindVariables(left: Pattern, context: string): Variables {
  const variables = { classes: [] as string[], attributes: [] as string[] };
  for (const [kind, { variable }] of mentions(left)) {
    if (!variables[kind].includes(variable)) variables[kind].push(variable);
  }
  checkBound(left, variables, context);
  return variables;
}

function checkBound(pattern: Pattern, variables: Variables, context: string): void {
  for (const [kind, { variable, offset }] of mentions(pattern)) {
    const clashes = variables[kind === 'classes' ? 'attributes' : 'classes'].includes(variable);
    if (variables[kind].includes(variable) && !clashes) continue;
    const cause = clashes
      ? 'cannot stand for both a class and an attribute'
      : 'is not bound by the left-hand side';
    throw new InputError(`${context}: ?${variable} ${cause}`, placeIn(pattern.text, offset));
  }
}
