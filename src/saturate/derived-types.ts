// Type-based pruning of rules (DxTer, section 3.2).

import { componentsOf, type Rule } from '../rule.js';

/**
 * Splits off the rules that can never match. The *derived types* are the least set that holds the
 * `given` components and, with all those of a rule's left-hand side, all that the rule produces.
 * A rule whose left-hand side needs any other is pruned.
 */
export function pruneRules<Data>(
  rules: readonly Rule<Data>[],
  given: Iterable<string>,
): { live: Rule<Data>[]; pruned: Rule<Data>[] } {
  const derived = new Set(given);
  const waiting = new Map(rules.map((rule) => [rule, componentsOf(rule.left)]));
  for (let before = -1; before !== waiting.size;) {
    before = waiting.size;
    for (const [rule, needs] of waiting) {
      if (!needs.every((component) => derived.has(component))) continue;
      for (const component of rule.produces) derived.add(component);
      waiting.delete(rule);
    }
  }
  return { live: rules.filter((rule) => !waiting.has(rule)), pruned: [...waiting.keys()] };
}
