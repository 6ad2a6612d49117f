// Schemes for a model that prices transposed and strided matrix products. A tensor is either taken
// in an order that its block has for another reason, an *anchor*, or is laid out to suit the others.
import { equalLists, product, sizeOf } from '../../../emit/distributed/layout.js';
import type { Problem } from '../candidates/problem.js';
import { charge, productsOf } from '../cost.js';
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
import { orderAlong } from '../packing/kernels.js';
import type { Kernel } from '../values.js';
import type { LocalOrders, Order, Site } from './table.js';

/** Later orders of a block are offered to the contraction that asked for them, and to no other. */
const MOST_ANCHORS = 4;

type Triple = readonly [Order, Order, Order];

/** The way down hands each consumer its producers' orders, and the way back does the reverse. */
export function offerStrided(table: LocalOrders, sites: readonly Site[], problem: Problem): void {
  /** Few contractions differ in more than the names of their tensors. */
  const known = new Map<string, Triple[]>();
  const visit = (site: Site): void => {
    const anchors = upTo(3).map(
      (at) => table.blocks.get(site.blocks[at])?.slice(0, MOST_ANCHORS) ?? [],
    );
    problem.checkTime();
    // Only where all three tensors have their orders from the boundary is a scheme's score its cost.
    table.isComplete &&= sites.length === 1 && product(problem.grid) === 1;
    const { kernel, assignment } = site;
    const extents = problem.localExtents(kernel, assignment);
    const operands = kernel.operands.map(({ indices, value }) => [indices, value.weight]);
    const key = JSON.stringify([operands, kernel.order, kernel.weight, extents, anchors]);
    for (const orders of memo(known, key, () => bestSchemes(kernel, extents, anchors, problem)))
      table.offer(site, { swapped: false, orders });
  };
  // A packed product or a block had better be in the order that its whole form is likely to be wanted in.
  for (const { kernel, blocks } of sites) {
    if (kernel.refolding?.from.length || kernel.kind === 'insert')
      table.note(blocks[0], problem.boundaryOrder(kernel.operands[0].indices.length));
  }
  for (const site of sites) {
    if (site.kernel.kind === 'contract') visit(site);
    else inherit(table, site);
  }
  for (const site of sites.toReversed()) if (site.kernel.kind === 'contract') visit(site);
}

/** An element-wise step is fastest if it writes in the order that it reads in. */
function inherit(table: LocalOrders, { kernel, blocks }: Site): void {
  const result = blocks.at(kernel.operands.length);
  kernel.operands.forEach(({ indices }, at) => {
    const stored = table.blocks.get(blocks[at])?.[0];
    const order =
      stored && kernel.refolding
        ? orderAlong(kernel.refolding, 'to', stored)
        : [...new Set(stored?.map((mode) => indices[mode]))].filter((it) => it < kernel.order);
    if (result && order.length === kernel.order && (table.blocks.get(result)?.length ?? 0) < 2)
      table.note(result, order);
  });
}

/** The best scheme of all, the fastest product, and the best with each anchor that saves a copy. */
function bestSchemes(
  kernel: Kernel,
  extents: readonly number[],
  anchors: readonly Order[][],
  problem: Problem,
): Triple[] {
  const { model, negligible = 0 } = problem.setting;
  const tensors = [...kernel.operands.map(({ indices }) => indices), upTo(kernel.order)];
  const copies = tensors.map((indices, at) => {
    const size = sizeOf(extents, indices);
    const { weight } = kernel.operands.at(at)?.value ?? kernel;
    return weight * charge(model.transfer('transpose', 1), size, size) + problem.toll(size);
  });

  const matters = copies.map((copy) => copy > negligible);
  const choices = anchors.map((orders, at) => [
    ...orders
      .slice(0, matters[at] ? undefined : 1)
      .map((order) => order.map((mode) => tensors[at][mode])),
    undefined,
  ]);
  const triples = choices[0].flatMap((a) =>
    choices[1].flatMap((b) => choices[2].flatMap((c) => complete(tensors, [a, b, c], extents))),
  );
  const distinct = [...new Map(triples.map((triple) => [String(triple), triple])).values()];
  const priced = distinct.map((triple) => {
    const [a, b, c] = triple.map((stored, at) => stored.map((index) => tensors[at].indexOf(index)));
    const orders: Triple = [a, b, c];
    const cost =
      kernel.weight * (model.products?.(productsOf(kernel, extents, orders, false)) ?? 0);
    const ranks = orders.map((order, at) => anchors[at].findIndex((it) => equalLists(it, order)));
    // A block has its first order anyway, and shares the copy into a later one.
    const share = (rank: number, at: number): number =>
      anchors[at].length === 0 || rank === 0 ? 0 : rank > 0 ? 0.5 : 1;
    const score = ranks.reduce((sum, rank, at) => sum + share(rank, at) * copies[at], cost);
    return { orders, cost, ranks, score };
  });
  priced.sort((a, b) => a.score - b.score);
  const [best] = priced;
  const fastest = priced.reduce((a, b) => (b.cost < 0.98 * a.cost ? b : a));
  const anchored = anchors.flatMap((orders, at) =>
    orders.flatMap((_, rank) => {
      const found = priced.find(({ ranks }) => ranks[at] === rank);
      return matters[at] && found && found.score <= best.score + 2 * copies[at] ? [found] : [];
    }),
  );
  const isNear =
    best.cost - fastest.cost > negligible && fastest.score <= best.score + Math.max(...copies);
  return [best, ...anchored, ...(isNear ? [fastest] : [])].map(({ orders }) => orders);
}

/**
 * Lays out the tensors that are not fixed, as lists of indices. Their groups M, N and K are each in
 * one piece, in the order that the largest fixed tensor has them in, and either may come first.
 */
function complete(
  tensors: readonly Order[],
  fixed: readonly (Order | undefined)[],
  extents: readonly number[],
): Order[][] {
  const size = (indices: Order): number => sizeOf(extents, indices);
  const guides = [
    ...fixed.flatMap((order) => (order ? [order] : [])).sort((a, b) => size(b) - size(a)),
    ...tensors,
  ];
  const holding = extents.map(() => 0);
  tensors.forEach((indices, at) => indices.forEach((index) => (holding[index] |= 1 << at)));
  const group = (mask: number): Order => {
    const guide = guides.find((order) => order.some((index) => holding[index] === mask)) ?? [];
    const runs: number[][] = [];
    guide.forEach((index, at) => {
      if (holding[index] !== mask) return;
      if (at > 0 && holding[guide[at - 1]] === mask) runs[runs.length - 1].push(index);
      else runs.push([index]);
    });
    // The run that goes into the product must lead: the one with stride 1, or else the longest.
    const rank = (run: Order): number => (run[0] === guide[0] ? Infinity : size(run));
    return runs.sort((a, b) => rank(b) - rank(a)).flat();
  };
  const [k, m, n, batch] = [0b011, 0b101, 0b110, 0b111].map(group);
  const options = (own: Order | undefined, one: Order, other: Order): Order[] =>
    own ? [own] : [one.concat(other, batch), other.concat(one, batch)];
  const [first, second] = [options(fixed[0], m, k), options(fixed[1], k, n)];
  const result = options(fixed[2], m, n);
  return first.flatMap((a) => second.flatMap((b) => result.map((c) => [a, b, c])));
}
