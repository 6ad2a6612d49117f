// Groups of signed permutations of a tensor's modes. A group is listed without its identity.
import type { Symmetry } from '../../emit/arrays/symmetry.js';

export type { Symmetry };

/** All the orders of six modes. Of a larger group, the search knows a subgroup. */
const MOST_SYMMETRIES = 720;

/** The indices at which a tensor holds `sign` times the element that it has at `indices`. */
export const permuted = <Index>(indices: readonly Index[], { permutation }: Symmetry): Index[] =>
  permutation.map((mode) => indices[mode]);

/**
 * All that follows from some symmetries. It is `zero` if a permutation follows with both signs,
 * which only a tensor of zeros allows.
 */
export function closureOf(generators: readonly Symmetry[]): Symmetry[] | 'zero' | 'large' {
  if (generators.length === 0) return [];
  const identity: Symmetry = { permutation: [...generators[0].permutation.keys()], sign: 1 };
  const group = new Map([[String(identity.permutation), identity]]);
  for (const known of group.values()) {
    for (const generator of generators) {
      const permutation = permuted(known.permutation, generator);
      const sign = known.sign === generator.sign ? 1 : -1;
      const found = group.get(String(permutation));
      if (found && found.sign !== sign) return 'zero';
      if (!found) group.set(String(permutation), { permutation, sign });
    }
    if (group.size > MOST_SYMMETRIES) return 'large';
  }
  return [...group.values()].slice(1);
}

/** The group of the symmetries, without those that contradict the earlier or make it too large. */
export function groupOf(symmetries: readonly Symmetry[]): readonly Symmetry[] {
  const generators: Symmetry[] = [];
  let group: readonly Symmetry[] = [];
  for (const symmetry of symmetries) {
    const isSame = ({ permutation }: Symmetry): boolean =>
      permutation.every((mode, at) => mode === symmetry.permutation[at]);
    const wider = group.some(isSame) ? undefined : closureOf([...generators, symmetry]);
    if (!Array.isArray(wider)) continue;
    generators.push(symmetry);
    group = wider;
  }
  return group;
}
