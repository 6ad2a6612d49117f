// The arithmetic of a rule in a .rules file, as data for whatever reasons about the rule.

import type { Rational } from '../analysis/rational.js';
import type { Pattern } from './pattern.js';

export type Expression =
  | { readonly variable: string }
  | { readonly value: Rational }
  | { readonly operator: string; readonly operands: readonly Expression[] };

export interface Comparison {
  readonly relation: string;
  readonly operands: readonly Expression[];
}

/** It is exact, on rationals. Each variable is an attribute's: a matched numeral is `number[?a]`. */
export interface Arithmetic {
  /** In order. The rule applies only where each has a value. */
  readonly definitions: ReadonlyMap<string, Expression>;
  /** One with an operand that has no value does not hold. */
  readonly comparisons: readonly Comparison[];
  /** It may use the defined variables. */
  readonly right: Pattern;
}
