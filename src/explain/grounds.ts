// Finds the assumptions that equalities rest on, by a walk over the proof forest.

import type { Term } from '../term.js';
import type { Vertex } from './closure.js';
import { pathBetween } from './steps.js';

/** What a rewrite needed, besides its left-hand side. */
export interface Grounds {
  readonly assumptions?: readonly string[];
  readonly equalities?: readonly (readonly [Term, Term])[];
  /** Terms whose analysis data a function has read. Any equality within them may have shaped it. */
  readonly read?: readonly Term[];
}

export function assumptionsBehind(
  equalities: readonly (readonly [Term, Term])[],
  vertexOf: (term: Term) => Vertex,
): Set<string> {
  const used = new Set<string>();
  const pairs = equalities.map((sides) => sides.map(vertexOf));
  const seenLinks = new Set<string>();
  const seenSets = new Set<Vertex['set']>();
  const takeAllWithin = (root: Vertex): void => {
    const pending = [root];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (seenSets.has(next.set)) continue;
      seenSets.add(next.set);
      for (const member of next.set.members) {
        if (member.edge) pairs.push([member, member.edge.to]);
        for (const child of member.children) pending.push(child);
      }
    }
  };
  for (let pair = pairs.pop(); pair; pair = pairs.pop()) {
    // The parts of a pattern that an `?or` did not take are not equal to anything.
    if (pair[0].set !== pair[1].set) continue;
    for (const { from, to, rule, grounds } of pathBetween(pair[0], pair[1])) {
      const key = `${Math.min(from.id, to.id)} ${Math.max(from.id, to.id)}`;
      if (seenLinks.has(key)) continue;
      seenLinks.add(key);
      if (rule === undefined)
        from.children.forEach((child, at) => pairs.push([child, to.children[at]]));
      for (const assumption of grounds?.assumptions ?? []) used.add(assumption);
      for (const sides of grounds?.equalities ?? []) pairs.push(sides.map(vertexOf));
      for (const term of grounds?.read ?? []) takeAllWithin(vertexOf(term));
    }
  }
  return used;
}
