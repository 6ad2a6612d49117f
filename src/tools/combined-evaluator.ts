// The evaluator of combined domains. Like their data, a value has a field for each domain that
// gives it one: the owner of a component, or all that take a shared symbol.

import type { Domain } from '../domain.js';
import type { Term } from '../term.js';
import { agree, type Evaluator, formatValue } from './evaluator.js';

interface Member {
  readonly name: string;
  readonly domain: Domain;
  /** Gives the components of one of its terms their full names. */
  term(root: Term): Term;
}

/** `readers` gives the members that a component means something to, and their name for it. */
export function combineEvaluators(
  members: readonly Member[],
  readers: (component: string) => readonly [readonly Member[], string],
): Evaluator<Readonly<Record<string, unknown>>> | undefined {
  if (!members.some(({ domain }) => domain.evaluator)) return undefined;
  return {
    evaluate(node, random) {
      const [owners, component] = readers(node.component);
      const fields = owners.flatMap(({ name, domain }) => {
        if (!node.inputs.every((input) => Object.hasOwn(input, name))) return [];
        const inputs = node.inputs.map((input) => input[name]);
        const value = domain.evaluator?.evaluate({ ...node, component, inputs }, random);
        return value === undefined ? [] : [[name, value] as const];
      });
      return fields.length > 0 ? Object.fromEntries(fields) : undefined;
    },
    agree(left, right) {
      const common = members.filter(
        ({ name }) => Object.hasOwn(left, name) && Object.hasOwn(right, name),
      );
      return (
        common.length > 0 &&
        common.every(({ name, domain }) => agree(domain.evaluator, left[name], right[name]))
      );
    },
    format: (value) =>
      members
        .filter(({ name }) => Object.hasOwn(value, name))
        .map(({ name, domain }) => `${formatValue(domain.evaluator, value[name])} in ${name}`)
        .join(', '),
    sample({ rule, name }, random) {
      const owner = members.find((member) => rule.startsWith(`${member.name}.`));
      if (!owner) return undefined;
      const local = { rule: rule.slice(owner.name.length + 1), name };
      const sample = owner.domain.evaluator?.sample?.(local, random);
      return sample === undefined
        ? undefined
        : owner.term(typeof sample === 'string' ? owner.domain.parse(sample) : sample);
    },
  };
}
