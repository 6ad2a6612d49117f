// Terms by their number of operators, matched by their values on sample assignments.

import { term, type Term } from '../term.js';
import { constantOf, type Theory } from '../theories/theory.js';
import type { Pair } from '../theories/statement.js';

export interface Grammar {
  readonly theory: Theory;
  readonly operators: readonly string[];
  readonly variables: readonly string[];
}

interface Entry {
  readonly term: Term;
  readonly values: readonly unknown[];
}

/**
 * Each term of exactly `size` operators, with the first term that has the same values. Only first
 * terms are operands, since the rules of smaller sizes make every other equal to one of them.
 */
export function matchTerms(
  { theory, operators, variables }: Grammar,
  size: number,
  rows: readonly (readonly unknown[])[],
  isOver: () => boolean,
): Pair[] {
  const firsts = new Map<number, Term>();
  const levels: Entry[][] = Array.from({ length: size + 1 }, () => []);
  const pairs: Pair[] = [];
  const enter = (level: number, made: Term, values: readonly unknown[]): void => {
    const key = fingerprint(theory, values);
    const first = firsts.get(key);
    if (!first) firsts.set(key, made);
    if (!first && level < size) levels[level].push({ term: made, values });
    if (first && level === size) pairs.push([made, first]);
  };
  for (const leaf of theory.constants)
    enter(
      0,
      leaf,
      rows.map(() => constantOf(theory, leaf)),
    );
  variables.forEach((name, at) =>
    enter(
      0,
      term(name),
      rows.map((row) => row[at]),
    ),
  );

  const chosen = [...theory.operators].filter(([name]) => operators.includes(name));
  for (let level = 1; level <= size; level++) {
    for (const [name, { arity, apply }] of chosen) {
      for (const operands of operandsOf(levels, level - 1, arity)) {
        if (isOver()) return [];
        const [a, b = a] = operands;
        const values = a.values.map((value, row) => apply(value, b.values[row]));
        enter(
          level,
          term(
            name,
            operands.map((operand) => operand.term),
          ),
          values,
        );
      }
    }
  }
  return pairs;
}

function* operandsOf(levels: readonly Entry[][], size: number, arity: number): Generator<Entry[]> {
  if (arity === 1) for (const a of levels[size]) yield [a];
  else
    for (let first = 0; first <= size; first++)
      for (const a of levels[first]) for (const b of levels[size - first]) yield [a, b];
}

/** 53 bits. A collision only makes a candidate, which is then refuted. */
function fingerprint(theory: Theory, values: readonly unknown[]): number {
  let [high, low] = [1, 2];
  const absorb = (word: number): void => {
    high = Math.imul(high ^ (high >>> 15) ^ word, 0x85ebca6b) + 1;
    low = Math.imul((low ^ (low >>> 13)) + word + (high >>> 16), 0xc2b2ae35);
  };
  for (const value of values) {
    const literal = theory.spell(value);
    if (typeof literal !== 'string') absorb(Number(literal));
    else for (let at = 0; at < literal.length; at++) absorb(literal.charCodeAt(at));
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
