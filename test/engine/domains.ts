// Small domains that several test files use.
import { type Component, defineDomain, type Domain, rewrite, type Rule, term } from 'eggwright';

/** Primitives that cost 1 each. */
export const unitCosts = (...names: string[]): Record<string, Component> =>
  Object.fromEntries(names.map((name) => [name, { cost: () => 1 }]));

export const withRules = (...rules: Rule[]): Domain =>
  defineDomain<unknown>({ components: unitCosts('+', 'f', 'g', 'a', 'b', 'x'), rules });

export const sums = withRules(
  rewrite('commute', '(+ ?a ?b)', '(+ ?b ?a)'),
  rewrite('associate', '(+ ?a (+ ?b ?c))', '(+ (+ ?a ?b) ?c)'),
);

export const sumOf = (count: number) =>
  Array.from({ length: count }, (_, name) => term('x', [], name)).reduce((sum, next) =>
    term('+', [next, sum]),
  );
