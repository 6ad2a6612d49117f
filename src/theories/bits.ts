// Unsigned bit vectors of up to 32 bits, and the Booleans as those of one bit.

import { parseRational } from '../analysis/rational.js';
import { NUMBER } from '../syntax/pattern.js';
import { term } from '../term.js';
import type { Operator, Theory } from './theory.js';

/** Arithmetic and numerals wrap around. Shifts are logical, and give 0 from the width on. */
export function bitVectors(width: number): Theory<number> {
  const count = 2 ** width;
  const wrap = (value: number): number => (value & (count - 1)) >>> 0;
  const smt = (value: number): string => `(_ bv${value} ${width})`;
  const edges = [0, 1, 2, -1, width - 1, width, count / 2, count / 2 - 1];
  // Beside a product, a shift is written as one too: Z3 reorders factors at once, but would take
  // minutes over the circuit of a multiplier.
  const shift = (used: ReadonlySet<string>): string =>
    used.has('*') ? `(bvmul a (bvshl ${smt(1)} b))` : '(bvshl a b)';
  return {
    name: `bv${width}`,
    operators: new Map<string, Operator<number>>([
      ['and', { arity: 2, apply: (a, b) => wrap(a & b), smt: '(bvand a b)' }],
      ['or', { arity: 2, apply: (a, b) => wrap(a | b), smt: '(bvor a b)' }],
      ['xor', { arity: 2, apply: (a, b) => wrap(a ^ b), smt: '(bvxor a b)' }],
      ['not', { arity: 1, apply: (a) => wrap(~a), smt: '(bvnot a)' }],
      ['+', { arity: 2, apply: (a, b) => wrap(a + b), smt: '(bvadd a b)' }],
      ['-', { arity: 2, apply: (a, b) => wrap(a - b), smt: '(bvsub a b)' }],
      ['*', { arity: 2, apply: (a, b) => wrap(Math.imul(a, b)), smt: '(bvmul a b)' }],
      ['neg', { arity: 1, apply: (a) => wrap(-a), smt: '(bvneg a)' }],
      ['<<', { arity: 2, apply: (a, b) => (b < width ? wrap(a << b) : 0), smt: shift }],
      ['>>', { arity: 2, apply: (a, b) => (b < width ? a >>> b : 0), smt: '(bvlshr a b)' }],
    ]),
    constants: [term(NUMBER, [], 0)],
    finite: { count, at: (position) => position },
    sort: `(_ BitVec ${width})`,
    read(text) {
      const value = parseRational(text);
      return value?.denominator === 1n ? Number(BigInt.asUintN(width, value.numerator)) : undefined;
    },
    spell: (value) => value,
    smt,
    smtNumeral: (unknown) => `((_ int2bv ${width}) ${unknown})`,
    draw(random) {
      const kind = random();
      if (kind < 0.3) return wrap(edges[Math.floor(random() * edges.length)]);
      if (kind < 0.45) return wrap(~(random() * width));
      if (kind < 0.55) return wrap(1 << (random() * width));
      return wrap(random() * (kind < 0.8 ? width : count));
    },
  };
}

export function booleans(): Theory<number> {
  const bit = bitVectors(1);
  const truths = new Map(Object.entries({ false: 0, true: 1, 0: 0, 1: 1 }));
  return {
    ...bit,
    name: 'bool',
    operators: new Map([...bit.operators].filter(([name]) => /^(and|or|xor|not)$/.test(name))),
    constants: [term('false'), term('true')],
    read: (text) => truths.get(text),
    spell: (value) => value === 1,
    draw: (random) => Math.floor(2 * random()),
  };
}
