// A domain in which terms may hold a rule's variables as symbols.
//
// A symbol stands for any term, so nothing may be concluded from what it looks like. The domain's
// analysis and callbacks never see one: a class that depends on a symbol has no data, and a
// conditional or computed rule is held back there.

import type { Analysis } from '../analysis/analysis.js';
import { Domain } from '../domain.js';
import { isConditional, type Match, type Rule } from '../rule.js';

const UNKNOWN = Symbol('depends on a variable');
const SYMBOL = { arity: 0, cost: () => 0 };

/** The component or attribute for a variable. No domain can have a component of this name. */
export const symbolFor = (variable: string): string => `?${variable}`;

/** `heldBack` hears of each rule that matched where it could not be asked. */
export function symbolicDomain(
  domain: Domain,
  rules: readonly Rule[],
  symbols: ReadonlySet<unknown>,
  heldBack: (rule: string) => void,
): Domain {
  const isUnknown = (value: unknown): boolean => value === UNKNOWN || symbols.has(value);
  const guard = (rule: Rule): Rule => {
    // Each half of a two-way rule is judged, and so named, by itself.
    const named = { ...rule, reverses: undefined };
    if (!isConditional(rule) && typeof rule.right !== 'function') return named;
    const when = (bindings: Record<string, unknown>, match: Match): boolean => {
      if (match.data !== UNKNOWN && !Object.values(bindings).flat().some(isUnknown))
        return rule.when?.(bindings as never, match) ?? true;
      heldBack(rule.name);
      return false;
    };
    return { ...named, when };
  };

  const { analysis: own, language } = domain;
  const analysis: Analysis<unknown> = {
    make: (node) =>
      [node.component, node.attribute, ...node.inputs].some(isUnknown) ? UNKNOWN : own?.make(node),
    merge(a, b) {
      if (a === UNKNOWN || b === UNKNOWN) return a === UNKNOWN ? b : a;
      return own?.merge ? own.merge(a, b) : a;
    },
    modify: own?.modify && ((data, self) => (data === UNKNOWN ? [] : own.modify?.(data, self))),
    produces: own?.produces,
  };
  return new Domain(domain.name, domain.components, rules.map(guard), analysis, {
    ...language,
    component: (name) => (symbols.has(name) ? SYMBOL : language.component(name)),
  });
}
