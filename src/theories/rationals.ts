// Exact rational numbers, in which a quotient by zero is zero.

import { parseRational, type Rational, spellRational } from '../analysis/rational.js';
import { NUMBER } from '../syntax/pattern.js';
import { term } from '../term.js';
import type { Operator, Theory } from './theory.js';

/** Unlike those of constant folding, these are total: they have no largest size. */
function quotient(top: bigint, bottom: bigint): Rational {
  if (bottom === 0n) return { numerator: 0n, denominator: 1n };
  let [divisor, rest] = [top, bottom];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  if (divisor < 0n !== bottom < 0n) divisor = -divisor;
  return { numerator: top / divisor, denominator: bottom / divisor };
}

const negate = (a: Rational): Rational => ({ ...a, numerator: -a.numerator });
const magnitude = (a: Rational): Rational => (a.numerator < 0n ? negate(a) : a);
const add = (a: Rational, b: Rational): Rational =>
  quotient(
    a.numerator * b.denominator + b.numerator * a.denominator,
    a.denominator * b.denominator,
  );
const multiply = (a: Rational, b: Rational): Rational =>
  quotient(a.numerator * b.numerator, a.denominator * b.denominator);
const divide = (a: Rational, b: Rational): Rational =>
  quotient(a.numerator * b.denominator, a.denominator * b.numerator);

export function smtReal(value: Rational): string {
  const size = `(/ ${magnitude(value).numerator}.0 ${value.denominator}.0)`;
  return value.numerator < 0n ? `(- ${size})` : size;
}

/** Z3 reasons on the reals. What holds there holds here, but its counterexample may be irrational. */
export const rationals = (): Theory<Rational> => ({
  name: 'rational',
  operators: new Map<string, Operator<Rational>>([
    ['+', { arity: 2, apply: add, smt: '(+ a b)' }],
    ['-', { arity: 2, apply: (a, b) => add(a, negate(b)), smt: '(- a b)' }],
    ['*', { arity: 2, apply: multiply, smt: '(* a b)' }],
    ['/', { arity: 2, apply: divide, smt: '(ite (= b 0.0) 0.0 (/ a b))' }],
    ['neg', { arity: 1, apply: negate, smt: '(- a)' }],
    ['abs', { arity: 1, apply: magnitude, smt: '(ite (< a 0.0) (- a) a)' }],
  ]),
  constants: [term(NUMBER, [], 0), term(NUMBER, [], 1)],
  sort: 'Real',
  read: parseRational,
  spell: spellRational,
  smt: smtReal,
  smtNumeral: (unknown) => unknown,
  draw(random) {
    const upTo = (most: number): bigint => BigInt(Math.floor(random() * (most + 1)));
    return random() < 0.5 ? quotient(upTo(4) - 2n, 1n) : quotient(upTo(200) - 100n, upTo(11) + 1n);
  },
});
