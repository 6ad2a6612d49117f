// Schemes for a model in which a contraction is one untransposed matrix product, with its tensors
// stored as M K, K N and M N. Moves and element-wise steps read and write any order for nothing, so
// a scheme matters only where a block is also wanted in some order by another contraction or by the
// boundary.
import { memo } from '../candidates/geometry.js';
import { upTo } from '../distribution.js';
import type { Kernel } from '../values.js';
import type { LocalOrders, Order, Scheme, Site } from './table.js';

/** The order within each group follows the result, the first operand or the second, where it can. */
function schemesOf({ operands, order }: Kernel): Scheme[] {
  const [a, b] = operands.map((operand) => operand.indices);
  const c = upTo(order);
  const schemes = [
    [c, a, b],
    [a, c, b],
    [b, c, a],
  ].flatMap((priority) => {
    const ranked = [...new Set(priority.flat())];
    const group = (...member: boolean[]): number[] =>
      ranked.filter((index) =>
        [a, b, c].every((tensor, at) => tensor.includes(index) === member[at]),
      );
    const [m, n] = [group(true, false, true), group(false, true, true)];
    const [k, batch] = [group(true, true, false), group(true, true, true)];
    const stored = (tensor: Order, ...groups: Order[]): Order =>
      [...groups, batch].flat().map((index) => tensor.indexOf(index));
    return [
      { swapped: false, orders: [stored(a, m, k), stored(b, k, n), stored(c, m, n)] as const },
      { swapped: true, orders: [stored(a, k, m), stored(b, n, k), stored(c, n, m)] as const },
    ];
  });
  return [...new Map(schemes.map((scheme) => [JSON.stringify(scheme.orders), scheme])).values()];
}

export function offerCanonical(table: LocalOrders, all: readonly Site[]): void {
  const lists = new Map<Kernel, Scheme[]>();
  const sites = all
    .filter(({ kernel }) => kernel.kind === 'contract')
    .map((site) => ({
      ...site,
      site,
      schemes: memo(lists, site.kernel, () => schemesOf(site.kernel)),
    }));

  // Who might want a block in some order: a kernel's tensor, or the boundary.
  const wishes = new Map<string, Set<string>>();
  const wish = (block: string, order: Order, party: string): void => {
    const key = `${block}/${String(order)}`;
    wishes.set(key, (wishes.get(key) ?? new Set<string>()).add(party));
  };
  for (const [block, [order]] of table.blocks()) wish(block, order, 'boundary');
  for (const { kernel, schemes, blocks } of sites) {
    for (const { orders } of schemes)
      blocks.forEach((block, at) => wish(block, orders[at], `${kernel.id}.${at}`));
  }

  for (const { site, schemes, blocks } of sites) {
    const agreements = schemes.map(({ orders }) =>
      blocks.map((block, at) =>
        (wishes.get(`${block}/${String(orders[at])}`)?.size ?? 0) > 1
          ? String(orders[at])
          : undefined,
      ),
    );
    const covers = (one: number, other: number): boolean =>
      agreements[other].every((order, at) => order === undefined || order === agreements[one][at]);
    const useful = schemes.filter(
      (_, own) =>
        !schemes.some(
          (_, rival) => rival !== own && covers(rival, own) && (rival < own || !covers(own, rival)),
        ),
    );
    for (const scheme of useful) table.offer(site, scheme);
  }
}
