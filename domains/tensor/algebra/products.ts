// Rewrites of one addend into another, with fewer or plainer factors.
import {
  type Addend,
  areDivisors,
  broadcasts,
  distinct,
  type Factor,
  isModerate,
  substitute,
  sums,
} from './forms.js';
import { EXACT_FACTORS, type Split, splitsOf } from './ordering.js';
import type { Scope } from './scope.js';
import { isDivisor, type Table } from './table.js';

/** Up to this many factors, every order is looked at for a product that may be shared. */
const FEW_FACTORS = 5;
const MOST_SPLITS = 3;
/** An order that is this much worse than the best cannot make up for it with a better layout. */
const WORST_RATIO = 2;

/** The factors that a matrix product cannot take: those with a diagonal, or a summed index of their own. */
export function untidyFactors(addend: Addend): Factor[] {
  const { factors, axes, order } = addend;
  if (factors.length < 2 || !sums(addend)) return [];
  const counts = axes.map((_, index) => Number(index < order));
  for (const { indices } of factors) for (const index of indices) counts[index]++;
  return factors.filter(
    ({ indices, divides }) =>
      !divides && indices.some((index, mode) => counts[index] < 2 || indices.indexOf(index) < mode),
  );
}

export const leftToRight = (table: Table, addend: Addend, name: string): Addend =>
  table.grouped(addend, [addend.factors.slice(0, -1)], name);

/** The product as one of two factors, in each way that may be the best. */
export function bestOrders(
  table: Table,
  addend: Addend,
  name: string,
  scope: Scope,
  isShared: (addend: Addend, group: readonly Factor[]) => boolean,
): Addend[] {
  const { factors } = addend;
  const groupsOf = ({ side }: Split): Factor[][] =>
    [true, false]
      .map((member) => factors.filter((_, position) => side.includes(position) === member))
      .filter((group) => group.length > 1);

  // A sum of reciprocals is no way to divide.
  const keepsDivisions = (split: Split): boolean =>
    scope.expands ||
    areDivisors(factors) ||
    groupsOf(split).every((group) => !areDivisors(group) || isDivisor(addend, group));

  let possible = Infinity;
  const chosen = distinct([0, scope.traffic]).flatMap((traffic) => {
    const all = splitsOf(addend, { ...scope, traffic });
    const splits = factors.some(({ divides }) => divides) ? all.filter(keepsDivisions) : all;
    possible = splits.length;
    const count = MOST_SPLITS - Number(factors.length > FEW_FACTORS);
    return splits.filter(
      (split, rank) =>
        (rank < count && split.cost <= WORST_RATIO * splits[0].cost) ||
        (traffic === 0 &&
          factors.length <= FEW_FACTORS &&
          (scope.thorough || groupsOf(split).some((group) => isShared(addend, group)))),
    );
  });
  const unique = new Map(chosen.map((split) => [String(split.side.toSorted()), split]));
  if (unique.size < possible) scope.drop('orders');
  if (unique.size === 0) return [leftToRight(table, addend, name)];
  return [...unique.values()].map((split) => table.grouped(addend, groupsOf(split), name));
}

/** Takes in the products that nothing else uses, so that one order is found for all their factors. */
export function flatten(table: Table, addend: Addend, scope: Scope): Addend | undefined {
  let flat = addend;
  for (let position = 0; position < flat.factors.length; position++) {
    const { tensor, divides } = flat.factors[position];
    if (divides || !table.isPrivate(tensor) || tensor.addends.length > 1) continue;
    if (!scope.counts && broadcasts(tensor.addends[0])) continue;
    const wider = substitute(flat, position, tensor.addends[0]);
    if (wider.factors.length > EXACT_FACTORS) scope.drop('orders');
    if (wider.factors.length > EXACT_FACTORS || !isModerate(wider)) continue;
    flat = wider;
    position--;
  }
  return flat === addend ? undefined : flat;
}
