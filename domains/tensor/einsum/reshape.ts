// Gives a network as few modes as it can have without moving an element.
import { memo } from '../memo.js';
import { LIMITS } from '../syntax/limits.js';
import type { Network } from './network.js';

/** Drops the modes of extent 1, and merges indices that only ever stand side by side. */
export function withFewestModes(network: Network): Network {
  const extents = new Map([...network.extents].filter(([, extent]) => extent !== 1));
  const remaining = (indices: readonly string[]): string[] =>
    indices.filter((index) => extents.has(index));
  const terms = [network.result, ...network.operands].map(remaining);

  // For each index, what stands before it and after it, wherever it occurs.
  const [before, after] = [-1, 1].map((offset) => {
    const neighbours = new Map<string | undefined, Set<string | undefined>>();
    for (const term of terms)
      term.forEach((index, n) => memo(neighbours, index, () => new Set()).add(term[n + offset]));
    return (index?: string): string | undefined => {
      const [only, ...others] = neighbours.get(index) ?? [];
      return others.length === 0 ? only : undefined;
    };
  });
  /** The last index that each has taken in. */
  const ends = new Map<string, string>();
  for (const first of extents.keys()) {
    for (let end = first, second; (second = after(end)) !== undefined;) {
      const extent = (extents.get(first) ?? NaN) * (extents.get(second) ?? NaN);
      if (before(second) !== end || extent > LIMITS.extent) break;
      extents.set(first, extent).delete(second);
      ends.set(first, (end = ends.get(second) ?? second));
    }
  }
  const [result, ...operands] = terms.map(remaining);
  return { operands, result, extents };
}
