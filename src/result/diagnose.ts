// Says why a specification has no implementation.

import { NoImplementationError } from '../errors.js';
import type { Rule } from '../rule.js';
import type { StopReason } from '../saturate/budget.js';
import { applicationsOf, rootComponents } from '../syntax/pattern.js';
import type { Table } from './table.js';

const MOST_CAUSES = 4;

export function diagnose<Data>(
  table: Table<Data>,
  implemented: Uint8Array,
  rules: readonly Rule<Data>[],
  stopReason: StopReason | undefined,
): NoImplementationError {
  const { deadEnds, others, infinite, subsumed } = findObstacles(table, implemented);
  const stoppedEarly = stopReason !== undefined && stopReason !== 'saturated';
  const candidates = deadEnds.size + infinite.size > 0 ? deadEnds : others;
  const refiners = new Map([...candidates].map((name) => [name, rulesFor(name, rules)]));
  const ruleless = [...candidates].filter((name) => refiners.get(name)?.length === 0);

  const causes = ruleless.map((name) => `no rule refines the interface "${name}"`);
  for (const name of infinite) causes.push(`the cost of "${name}" is infinite`);
  for (const name of subsumed)
    causes.push(`"${name}" is subsumed, with no other term in its place`);
  for (const [name, tried] of refiners) {
    if (tried.length === 0) continue;
    const outcome = stoppedEarly ? 'was not yet refined' : 'was not refined';
    const hint = missesAttribute(name, table, rules)
      ? `. It has an attribute, which only a pattern such as ${name}[?a] matches`
      : '';
    causes.push(`the interface "${name}" ${outcome} to primitives by ${tried.join(', ')}${hint}`);
  }
  const early = stoppedEarly ? ` (the search stopped early: ${stopReason})` : '';
  return new NoImplementationError(
    `no implementation${early}: ${causes.slice(0, MOST_CAUSES).join('; ')}`,
  );
}

function missesAttribute<Data>(
  name: string,
  { components, attributes, vocabulary }: Table<Data>,
  rules: readonly Rule<Data>[],
): boolean {
  const number = vocabulary.number(name);
  const patterns = rules.flatMap(({ left }) => applicationsOf(left));
  return (
    components.some((component, node) => component === number && attributes[node] !== 0) &&
    !patterns.some(({ component, attribute }) => component === name && attribute)
  );
}

/** The quoted names of the rules whose left-hand side has this component at its root. */
function rulesFor<Data>(component: string, rules: readonly Rule<Data>[]): string[] {
  return rules
    .filter(({ left }) => rootComponents(left)?.includes(component) ?? true)
    .map(({ name }) => `"${name}"`);
}

/**
 * Walks down from the roots through primitives that lack an operand. The interfaces in a class with
 * no primitive at all are the dead ends. The `others` matter only if every way down is a cycle.
 */
function findObstacles<Data>(
  table: Table<Data>,
  implemented: Uint8Array,
): Record<'deadEnds' | 'others' | 'infinite' | 'subsumed', Set<string>> {
  const { firstNode, firstChild, children, components, vocabulary } = table;
  const deadEnds = new Set<string>();
  const others = new Set<string>();
  const infinite = new Set<string>();
  const subsumed = new Set<string>();
  const blocked = new Set(table.roots.filter((root) => !implemented[root]));
  for (const id of blocked) {
    const interfaces: string[] = [];
    for (let node = firstNode[id]; node < firstNode[id + 1]; node++) {
      const name = vocabulary.names[components[node]];
      if (vocabulary.components[components[node]].interface) {
        interfaces.push(name);
        continue;
      }
      const operands = children.subarray(firstChild[node], firstChild[node + 1]);
      const lacking = operands.filter((child) => !implemented[child]);
      if (lacking.length === 0) (table.subsumed.has(node) ? subsumed : infinite).add(name);
      for (const child of lacking) blocked.add(child);
    }
    const isDeadEnd = interfaces.length === firstNode[id + 1] - firstNode[id];
    for (const name of interfaces) (isDeadEnd ? deadEnds : others).add(name);
  }
  return { deadEnds, others, infinite, subsumed };
}
