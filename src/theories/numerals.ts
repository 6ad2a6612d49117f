// The arithmetic of a rule as premises. It is exact, so it reads a numeral, not the numeral's value
// in the theory: in bv4, -1 and 15 are one value, but only the first is below 0.

import { type Rational, spellRational } from '../analysis/rational.js';
import { evaluate, holds } from '../rules-file/expression.js';
import type { Arithmetic, Expression } from '../syntax/arithmetic.js';
import { smtReal } from './rationals.js';
import type { Theory } from './theory.js';

export interface Numerals extends Omit<Arithmetic, 'right'> {
  /** The variables that the left-hand side binds to numerals. */
  readonly matched: readonly string[];
}

/** The value of each matched and defined variable, or nothing where the rule does not apply. */
export function valuesOf(
  { matched, definitions, comparisons }: Numerals,
  given: readonly Rational[],
  theory: Theory,
): Map<string, unknown> | undefined {
  const numbers = new Map<string, Rational | undefined>(matched.map((it, at) => [it, given[at]]));
  const numberOf = (name: string): Rational | undefined => numbers.get(name);
  for (const [name, expression] of definitions) numbers.set(name, evaluate(expression, numberOf));
  const values = new Map(
    [...numbers].map(([name, it]) => [`?${name}`, it && theory.read(String(spellRational(it)))]),
  );
  const applies = comparisons.every((comparison) => holds(comparison, numberOf));
  return applies && ![...values.values()].includes(undefined) ? values : undefined;
}

const floor = (real: string): string => `(to_real (to_int ${real}))`;

/** Those that SMT-LIB does not have under the same name. */
const REAL_OPERATORS: Readonly<Record<string, (a: string, b: string) => string>> = {
  mod: (a, b) => `(- ${a} (* ${b} ${floor(`(/ ${a} ${b})`)}))`,
  min: (a, b) => `(ite (< ${a} ${b}) ${a} ${b})`,
  max: (a, b) => `(ite (< ${a} ${b}) ${b} ${a})`,
  abs: (a) => `(ite (< ${a} 0.0) (- ${a}) ${a})`,
  floor,
};

/** In SMT-LIB, over the unknowns `k0`, `k1`, …. `values` has each variable's value in the theory. */
export function stateNumerals(
  { matched, definitions, comparisons }: Numerals,
  theory: Theory,
): { readonly lines: string[]; readonly values: Map<string, string> } {
  const isWhole = theory.finite !== undefined;
  const lines = matched.map((_, at) => `(declare-const k${at} ${isWhole ? 'Int' : 'Real'})`);
  const reals = new Map(matched.map((it, at) => [it, isWhole ? `(to_real k${at})` : `k${at}`]));
  const values = new Map(matched.map((it, at) => [`?${it}`, theory.smtNumeral(`k${at}`)]));

  const real = (expression: Expression): string => {
    if ('variable' in expression) return reals.get(expression.variable) ?? '';
    if ('value' in expression) return smtReal(expression.value);
    const { operator } = expression;
    const operands = expression.operands.map(real);
    if (operator === '/' || operator === 'mod') lines.push(`(assert (not (= ${operands[1]} 0.0)))`);
    const body =
      REAL_OPERATORS[operator]?.(operands[0], operands[1]) ?? `(${operator} ${operands.join(' ')})`;
    const name = `r${lines.length}`;
    lines.push(`(define-fun ${name} () Real ${body})`);
    return name;
  };
  // Wrapping commutes with sums and products, which Z3 would take minutes to find out.
  const wrapped = (expression: Expression): string | undefined => {
    if ('variable' in expression) return values.get(`?${expression.variable}`);
    if ('value' in expression) {
      const value = theory.read(String(spellRational(expression.value)));
      return value === undefined ? undefined : theory.smt(value);
    }
    const operands = expression.operands.map(wrapped);
    const name = operands.length === 1 && expression.operator === '-' ? 'neg' : expression.operator;
    const smt = ['+', '-', '*', 'neg'].includes(name) && theory.operators.get(name)?.smt;
    if (typeof smt !== 'string' || operands.includes(undefined)) return undefined;
    if (name === 'neg') return `(let ((a ${operands[0]})) ${smt})`;
    return operands.reduce((a, b) => `(let ((a ${a}) (b ${b})) ${smt})`);
  };

  for (const [name, expression] of definitions) {
    const number = real(expression);
    reals.set(name, number);
    if (isWhole) lines.push(`(assert (is_int ${number}))`);
    const value = wrapped(expression) ?? theory.smtNumeral(isWhole ? `(to_int ${number})` : number);
    values.set(`?${name}`, `v${lines.length}`);
    lines.push(`(define-fun v${lines.length} () ${theory.sort} ${value})`);
  }
  for (const { relation, operands } of comparisons) {
    const sides = operands.map(real).join(' ');
    lines.push(`(assert (${relation === '!=' ? 'distinct' : relation} ${sides}))`);
  }
  return { lines, values };
}
