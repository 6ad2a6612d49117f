// Finds the matches of a pattern, outside saturation.

import { compileQuery } from '../saturate/compile.js';
import { MatchReader } from '../saturate/match.js';
import { FUEL } from '../saturate/matcher.js';
import { specialize, variantsOf } from '../saturate/variants.js';
import type { Pattern } from '../syntax/pattern.js';
import type { Attribute } from '../term.js';
import type { Store } from './store.js';

export interface SearchMatch {
  /** The class that the pattern, or its first clause, matched. */
  readonly root: number;
  /** By variable. */
  readonly classes: Readonly<Record<string, number>>;
  readonly lists: Readonly<Record<string, readonly number[]>>;
  readonly attributes: Readonly<Record<string, Attribute | undefined>>;
}

/** @internal The e-graph must be rebuilt. */
export function search<Data>(store: Store<Data>, pattern: Pattern, limit: number): SearchMatch[] {
  const { core, vocabulary } = store;
  const matches: SearchMatch[] = [];
  store.takeSnapshot();
  for (const variant of variantsOf(pattern, (name) => vocabulary.aritiesOf(name), 'the pattern')) {
    const query = compileQuery(specialize(pattern, variant));
    const reader = new MatchReader(store, query, variant);
    core.startQuery(query.message.link(vocabulary), reader.width);
    while (core.isSearching() && matches.length < limit) {
      const batch = core.search(FUEL, Math.min(limit - matches.length, FUEL)) ?? [];
      for (let at = 0; at < batch.length; at += reader.width) {
        const read = (register: number): number => batch[at + register];
        matches.push({
          root: read(0),
          classes: byName(reader.classSlots, ({ register }) => read(register)),
          lists: byName(reader.listSlots, ({ registers }) => registers.map(read)),
          attributes: byName(reader.attributeSlots, (slot) =>
            reader.attribute(read(slot.register)),
          ),
        });
      }
    }
    core.dropQuery();
  }
  return matches;
}

const byName = <Slot extends { readonly name: string }, Value>(
  slots: readonly Slot[],
  valueOf: (slot: Slot) => Value,
): Record<string, Value> => Object.fromEntries(slots.map((slot) => [slot.name, valueOf(slot)]));
