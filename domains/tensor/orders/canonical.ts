// Schemes for a model in which a contraction is one untransposed matrix product, with its tensors
// stored as M K, K N and M N. Moves and element-wise steps read and write any order for nothing, so
// a scheme matters only where a block is also wanted in some order by another contraction or by the
// boundary.
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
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
  const sites = all.filter(({ kernel }) => kernel.kind === 'contract');
  const schemesAt = ({ kernel }: Site): Scheme[] => memo(lists, kernel, () => schemesOf(kernel));

  // Who might want a block in some order: a kernel's tensor, or the boundary.
  const wishes = new Map<string, Set<string>>();
  const wanting = (block: string, order: Order): Set<string> =>
    memo(wishes, `${block}/${String(order)}`, () => new Set());
  for (const [block, [order]] of table.blocks) wanting(block, order).add('boundary');
  for (const site of sites) {
    for (const { orders } of schemesAt(site))
      site.blocks.forEach((block, at) => wanting(block, orders[at]).add(`${site.kernel.id}.${at}`));
  }

  for (const site of sites) {
    const schemes = schemesAt(site);
    const agreements = schemes.map(({ orders }) =>
      site.blocks.map((block, at) => wanting(block, orders[at]).size > 1 && String(orders[at])),
    );
    const covers = (one: number, other: number): boolean =>
      agreements[other].every((order, at) => order === false || order === agreements[one][at]);
    const beats = (rival: number, own: number): boolean =>
      rival !== own && covers(rival, own) && (rival < own || !covers(own, rival));
    for (const [own, scheme] of schemes.entries())
      if (!schemes.some((_, rival) => beats(rival, own))) table.offer(site, scheme);
  }
}
