// A term may be pasted from a paper, where − means -. But a domain that is written in TypeScript may
// have its own use for − or –, so the words that it spells itself are read as they stand.
import type { Domain } from '../domain.js';
import { applicationsOf } from './pattern.js';

const spellings = new WeakMap<object, Set<unknown>>();

/** Whether a component or a rule of the domain has this word, as a name or an attribute. */
export function spells<Data>(domain: Domain<Data>, word: string): boolean {
  const known = spellings.get(domain) ?? wordsOf(domain);
  spellings.set(domain, known);
  return [word, ...(domain.language.meanings?.(word) ?? [])].some((name) => known.has(name));
}

function wordsOf<Data>({ components, rules, analysis }: Domain<Data>): Set<unknown> {
  const written = rules.flatMap(({ left, right, produces }) => [
    ...produces,
    ...[left, ...(typeof right === 'function' ? [] : [right])]
      .flatMap(applicationsOf)
      .flatMap(({ component, attribute }) =>
        attribute && 'value' in attribute ? [component, attribute.value] : [component],
      ),
  ]);
  return new Set([...components.keys(), ...(analysis?.produces ?? []), ...written]);
}
