// Exact constant folding of + - * / on rational numbers.

import { Conflict } from '../explain/contradiction.js';
import { isSame } from '../syntax/numerals.js';
import { NUMBER } from '../syntax/pattern.js';
import { term, type Term } from '../term.js';
import type { Analysis, Justified } from './analysis.js';
import { parseRational, rational, type Rational, spellRational } from './rational.js';
import { sharing } from './sharing.js';
import type { Subsumption } from './subsumption.js';

interface Constant extends Rational {
  /** The operation on numerals that gave it, unless the class has its numeral from the start. */
  readonly origin?: Term;
}

type Operation = (a: Rational, b: Rational) => Rational | undefined;

const ZERO = { numerator: 0n, denominator: 1n };
const plus: Operation = (a, b) =>
  rational(
    a.numerator * b.denominator + b.numerator * a.denominator,
    a.denominator * b.denominator,
  );
const OPERATIONS = new Map<string, Operation>([
  ['+', plus],
  ['-', (a, b) => plus(a, { numerator: -b.numerator, denominator: b.denominator })],
  ['*', (a, b) => rational(a.numerator * b.numerator, a.denominator * b.denominator)],
  ['/', (a, b) => rational(a.numerator * b.denominator, a.denominator * b.numerator)],
]);

/** @internal */
export const FOLDED_SIGNS = [...OPERATIONS.keys()];

const SIGNS = new Map(Object.entries({ '×': '*', '·': '*', '⋅': '*', '÷': '/' }));

/** @internal The ASCII sign that means the same among numbers. */
export const arithmeticOf = (component: string): string => SIGNS.get(component) ?? component;

const numeralOf = (value: Rational): Term => term(NUMBER, [], spellRational(value));

/** @internal */
export function evaluate(component: string, operands: readonly Rational[]): Rational | undefined {
  const operation = OPERATIONS.get(component);
  if (!operation) return undefined;
  if (operands.length === 1 && component === '-') return operation(ZERO, operands[0]);
  if (operands.length < 2 || (operands.length > 2 && component !== '+' && component !== '*'))
    return undefined;
  return operands
    .slice(1)
    .reduce<Rational | undefined>(
      (total, operand) => total && operation(total, operand),
      operands[0],
    );
}

/**
 * An analysis whose data is the value of a class, if it is constant, and which adds that value's
 * numeral to the class. Numerals are then exact: an integer is a number, and any other is a text
 * such as `1/3`. A division by zero is left as it is. `subsume` retires the nodes of such a class
 * that have operands, which stops rules from finding ever more ways to write a constant.
 */
export function foldNumbers({ subsume }: { readonly subsume?: Subsumption } = {}): Analysis<
  Rational | undefined
> {
  const analysis: Analysis<Constant | undefined> = {
    make({ component, attribute, inputs }) {
      if (component === NUMBER) {
        const value = parseRational(String(attribute));
        if (!value || spellRational(value) === attribute) return value;
        return { ...value, origin: term(NUMBER, [], attribute) };
      }
      // An attribute, as in `+[wrap8]`, makes it another operation.
      if (attribute !== undefined || !inputs.every((input) => input !== undefined))
        return undefined;
      const value = evaluate(arithmeticOf(component), inputs);
      return value && { ...value, origin: term(component, inputs.map(numeralOf)) };
    },
    merge(a, b) {
      if (!a || !b) return a ?? b;
      if (isSame(a, b)) return a.origin && !b.origin ? b : a;
      throw new Conflict(numeralOf(a), numeralOf(b));
    },
    modify(value): Justified | undefined {
      return (
        value?.origin && { ...numeralOf(value), because: { rule: 'fold', before: value.origin } }
      );
    },
    subsume: subsume ? (value, { arity }) => !!value && arity > 0 && subsume : undefined,
    produces: [NUMBER],
    numeral(text) {
      const value = parseRational(text);
      return value ? spellRational(value) : text;
    },
  };
  return sharing(analysis, spellConstant);
}

/** @internal Of its origin, the search needs to know only that `modify` has a numeral to add. */
export const spellConstant = ({ numerator, denominator, origin }: Constant): string =>
  `${numerator}/${denominator}${origin ? '?' : ''}`;
