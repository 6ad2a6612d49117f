// Rewrite rules, as a domain's author writes them.

import { type Subsumption, subsumptionBits } from './analysis/subsumption.js';
import { InputError } from './errors.js';
import { type Guard, readGuards } from './knowledge/guards.js';
import type { Arithmetic } from './syntax/arithmetic.js';
import { checkLeft, checkRight, type Kind } from './syntax/binding.js';
import { Line } from './syntax/line.js';
import { parsePattern } from './syntax/parse.js';
import {
  componentsOf,
  type Pattern,
  placeIn,
  rootComponents,
  type Source,
} from './syntax/pattern.js';
import type { Term } from './term.js';

/** One place where a rule's left-hand side holds. */
export interface Match<Data = unknown> {
  /** For each variable that stands for a class, a leaf that stands for it in a term. */
  readonly classes: Readonly<Record<string, Term>>;
  /** For each variable like `?rest...`, a leaf for each of its operands. */
  readonly lists: Readonly<Record<string, readonly Term[]>>;
  /** A leaf that stands for the class that the left-hand side, or its first clause, matched. */
  readonly root: Term;
  /** The analysis data of that class. */
  readonly data: Data;
  /** Records that the rule left out candidates, so that the result is not `optimal`. `what` is for its `leftOut`. */
  dropped(what?: string): void;
}

/** `bindings` maps each variable to the analysis data of its class or classes, or to its attribute. */
export type Callback<Data, Bindings, Result> = (bindings: Bindings, match: Match<Data>) => Result;

/** Says that a term equals one of the match's `classes`, where a bare term would equal its root. */
export interface Equality {
  readonly of: Term;
  readonly is: Term;
}

export type Candidates = Term | Equality | readonly (Term | Equality)[] | undefined;

export interface RewriteOptions<Data, Bindings> {
  /**
   * The rule applies only where this holds: guards as a `.rules` file has them, such as
   * `(nonzero ?a)`, or a function. It is asked again when more is known of a class.
   */
  readonly when?: string | Callback<Data, Bindings, boolean>;
  /** Every component that a computed right-hand side may use. */
  readonly produces?: readonly string[];
  /** The phases of a schedule that the rule runs in. With none, it runs in all. */
  readonly phase?: string | readonly string[];
  /** Retires the node that the left-hand side, or its first clause, matched, once the rule has applied. */
  readonly subsume?: Subsumption;
}

export interface Rule<Data = unknown> {
  readonly name: string;
  /** The components that the rule may add. */
  readonly produces: readonly string[];
  readonly phases: readonly string[];
  readonly when?: Callback<Data, never, boolean>;
  /** For the second half of a two-way rule, the name of the first. */
  readonly reverses?: string;
  /** @internal What it retires its match from, as the core has it. */
  readonly subsumes?: number;
  /** @internal */
  readonly guards?: readonly Guard[];
  /** @internal What `when` and a computed `right` do, if they come from a `.rules` file. */
  readonly arithmetic?: Arithmetic;
  /** @internal */
  readonly left: Pattern;
  /** @internal */
  readonly right: Pattern | Callback<Data, never, Candidates>;
}

/**
 * Says that whatever matches `left` equals `right`: a pattern, or a function that returns any
 * number of terms. `(placed[?layout] ?x)` binds an attribute. A component without brackets has
 * none, on either side.
 */
export function rewrite<Data = unknown, Bindings = Readonly<Record<string, Data>>>(
  name: string,
  left: string,
  right: string | Callback<Data, Bindings, Candidates>,
  options: RewriteOptions<Data, Bindings> = {},
): Rule<Data> {
  if (typeof name !== 'string' || name === '') throw new InputError('a rule needs a name');
  if (typeof left !== 'string') {
    throw new InputError(`rule "${name}": the left-hand side must be a pattern in a string`);
  }
  if (typeof right !== 'string' && typeof right !== 'function') {
    throw new InputError(`rule "${name}": the right-hand side must be a pattern or a function`);
  }
  return readRule(
    name,
    { text: left },
    typeof right === 'string' ? { text: right } : right,
    options,
  );
}

/** A rule and its reverse, which is named `NAME-reversed`. Explanations call both by `name`. */
export function rewriteBothWays<Data = unknown, Bindings = Readonly<Record<string, Data>>>(
  name: string,
  left: string,
  right: string,
  options: Omit<RewriteOptions<Data, Bindings>, 'produces' | 'subsume'> = {},
): Rule<Data>[] {
  const forward = rewrite(name, left, right, options);
  return [forward, reverse(forward)];
}

/** @internal */
export function reverse<Data>(rule: Rule<Data>): Rule<Data> {
  const { name, left, right } = rule;
  if (typeof right === 'function')
    throw new InputError(`rule "${name}": a function cannot be reversed`);
  if (rule.subsumes)
    throw new InputError(
      `rule "${name}": a rule that goes both ways cannot subsume, since it would retire both sides`,
      placeIn(left.source, 0),
    );
  const context = `rule "${name}", from right to left`;
  checkRight(left, checkLeft(right, context), context);
  return {
    ...rule,
    name: `${name}-reversed`,
    reverses: name,
    left: right,
    right: left,
    produces: componentsOf(left),
  };
}

/** @internal `rewrite`, for sides that may be part of a file. */
export function readRule<Data, Bindings>(
  name: string,
  leftSource: Source,
  rightSource: Source | Callback<Data, Bindings, Candidates>,
  { when, produces, phase = [], subsume }: RewriteOptions<Data, Bindings> = {},
): Rule<Data> {
  const context = `rule "${name}"`;
  if (when !== undefined && typeof when !== 'function' && typeof when !== 'string') {
    throw new InputError(`${context}: "when" must be a function, or guards in a string`);
  }
  const left = parsePattern(leftSource, context);
  const bound = checkLeft(left, context);
  const condition =
    typeof when === 'string' ? { guards: guardsOf(when, bound, context) } : { when };
  const subsumes = subsumptionBits(subsume, context);
  if (subsumes > 0 && !rootComponents(left)) {
    throw new InputError(
      `${context}: it can subsume a node, but its left-hand side matches a whole class`,
      placeIn(leftSource, 0),
    );
  }
  const rule = { name, left, ...condition, phases: [phase].flat(), subsumes };

  if (typeof rightSource === 'function') {
    if (Array.isArray(produces)) return { ...rule, right: rightSource, produces: [...produces] };
    throw new InputError(
      `${context}: a computed right-hand side must list the components that it may use in "produces"`,
    );
  }
  const right = parsePattern(rightSource, context);
  checkRight(right, bound, context);
  const components = componentsOf(right);
  const undeclared = produces && components.find((component) => !produces.includes(component));
  if (undeclared) throw new InputError(`${context}: "produces" does not list "${undeclared}"`);
  return { ...rule, right, produces: components };
}

/** @internal */
export const isConditional = <Data>({ when, guards }: Rule<Data>): boolean => !!(when ?? guards);

function guardsOf(text: string, bound: ReadonlyMap<string, Kind>, context: string): Guard[] {
  const line = Line.of(text, context);
  return readGuards(line, line.pieces, bound);
}
