// Gives a network as few modes as it can have without moving an element.
import { LIMITS } from '../syntax/limits.js';
import type { Network } from './network.js';

/** Drops the modes of extent 1, and merges indices that only ever stand side by side. */
export function withFewestModes(network: Network): Network {
  const extents = new Map([...network.extents].filter(([, extent]) => extent !== 1));
  const remaining = (indices: readonly string[]): string[] =>
    indices.filter((index) => extents.has(index));
  let terms = [network.result, ...network.operands].map(remaining);

  /** The index that follows `first` wherever either occurs. */
  function followerOf(first: string): string | undefined {
    const term = terms.find((indices) => indices.includes(first)) ?? [];
    const second = term[term.indexOf(first) + 1];
    if (second === undefined) return undefined;
    const paired = (indices: readonly string[]): boolean =>
      [undefined, ...indices].every((index, n) => (index === first) === (indices[n] === second));
    return terms.every(paired) ? second : undefined;
  }

  for (const first of extents.keys()) {
    for (let second; (second = followerOf(first)) !== undefined;) {
      const extent = (extents.get(first) ?? NaN) * (extents.get(second) ?? NaN);
      if (extent > LIMITS.extent) break;
      extents.set(first, extent).delete(second);
      terms = terms.map(remaining);
    }
  }
  const [result, ...operands] = terms;
  return { operands, result, extents };
}
