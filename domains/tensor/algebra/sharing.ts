// Which products the specification could form in two places. An order that looks dear may repay
// itself through one of them.
import { memo } from '../memo.js';
import { canonicalKey } from './canonical.js';
import { type Addend, type Factor, neededIndices, reframe } from './forms.js';
import { EXACT_FACTORS } from './ordering.js';
import { flatten } from './products.js';
import type { Scope } from './scope.js';
import type { Table } from './table.js';

const keyOf = (addend: Addend, group: readonly Factor[]): string =>
  canonicalKey([reframe(addend, neededIndices(addend, group), group)]).key;

/** Each choice of some of the factors that has exactly the tensors of these ids. */
function groupsWith(factors: readonly Factor[], ids: readonly number[]): Factor[][] {
  if (ids.length === 0) return [[]];
  return factors.flatMap((factor, at) => {
    const found = ids.indexOf(factor.tensor.id);
    const rests = found < 0 ? [] : groupsWith(factors.slice(at + 1), ids.toSpliced(found, 1));
    return rests.map((rest) => [factor, ...rest]);
  });
}

/** It reads the tensors that the table has now, and none that the rules add. */
export function sharingIn(
  table: Table,
  scope: Scope,
): (addend: Addend, group: readonly Factor[]) => boolean {
  const places = new Map<number, Set<Addend>>();
  for (const written of table.algebra ? table.tensors.flatMap(({ addends }) => addends) : []) {
    if (written.factors.length < 2 || written.factors.length > EXACT_FACTORS) continue;
    const addend = flatten(table, written, { ...scope, drop: () => {} }) ?? written;
    for (const { tensor } of addend.factors) memo(places, tensor.id, () => new Set()).add(addend);
  }
  const known = new Map<string, { origin: number; key: string }[]>();
  return (addend, group) => {
    const ids = group.map(({ tensor }) => tensor.id).sort((a, b) => a - b);
    const found = memo(known, String(ids), () =>
      [...(places.get(ids[0]) ?? [])].flatMap((place) => {
        scope.checkTime();
        const { origin } = place.lineage;
        return groupsWith(place.factors, ids).map((it) => ({ origin, key: keyOf(place, it) }));
      }),
    );
    const own = found.length > 0 && keyOf(addend, group);
    const alike = found.filter(({ key }) => key === own);
    return alike.length > 1 || alike.some(({ origin }) => origin !== addend.lineage.origin);
  };
}
