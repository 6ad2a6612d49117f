// A theory is an evaluator that also says what it means to an SMT solver, so rules can be proved in it.

import { NUMBER } from '../syntax/pattern.js';
import type { Attribute, Term } from '../term.js';
import type { Evaluator } from '../tools/evaluator.js';
import { randomSequence } from '../tools/random.js';

/** A value as results give it. A fraction is a text such as `1/3`. */
export type Literal = boolean | number | string;

export interface Operator<Value> {
  readonly arity: number;
  apply(a: Value, b: Value): Value;
  /** In SMT-LIB, over `a` and `b`. `used` has the operators of the whole question. */
  readonly smt: string | ((used: ReadonlySet<string>) => string);
}

export interface Theory<Value = unknown> {
  readonly name: string;
  readonly operators: ReadonlyMap<string, Operator<Value>>;
  /** The leaves that inference builds on, beside variables. The first is zero. */
  readonly constants: readonly Term[];
  /** How many values there are, and each by its position. */
  readonly finite?: { readonly count: number; at(position: number): Value };
  readonly sort: string;
  /** Reads a numeral or the name of a constant. */
  read(text: string): Value | undefined;
  /** Equal values, and no others, have the same literal. */
  spell(value: Value): Literal;
  smt(value: Value): string;
  /** The value of an unknown numeral: an `Int` if the theory is finite, and otherwise a `Real`. */
  smtNumeral(unknown: string): string;
  /** Favours the values at which laws tend to fail. */
  draw(random: () => number): Value;
}

export const constantOf = <Value>(
  theory: Theory<Value>,
  { component, attribute }: { readonly component: string; readonly attribute?: Attribute },
): Value | undefined => theory.read(component === NUMBER ? String(attribute) : component);

export function evaluatorOf<Value>(theory: Theory<Value>): Evaluator<Value> {
  return {
    evaluate(node, random) {
      const { component, attribute, inputs } = node;
      if (component === NUMBER) return constantOf(theory, node);
      if (attribute !== undefined) return undefined;
      if (inputs.length === 0)
        return constantOf(theory, node) ?? theory.draw(randomSequence(String(random(component))));
      const operator = theory.operators.get(component);
      return operator?.arity === inputs.length ? operator.apply(inputs[0], inputs[1]) : undefined;
    },
    agree: (left, right) => theory.spell(left) === theory.spell(right),
    format: (value) => String(theory.spell(value)),
  };
}
