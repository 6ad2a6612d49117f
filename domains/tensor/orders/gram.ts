// Schemes for a Gram matrix. Both operands are one block, and the result's columns follow its rows.
import type { Problem } from '../candidates/problem.js';
import type { LocalOrders, Order, Site } from './table.js';

export function offerGram(table: LocalOrders, site: Site, problem: Problem): void {
  const { kernel, assignment } = site;
  const [left, right] = kernel.operands;
  const [stored] = table.of(left.value, problem.assignments(kernel).operandStates[0][assignment]);
  const rows = stored.filter((mode) => kernel.gramRows?.includes(left.indices[mode]));
  const summed = stored.filter((mode) => left.indices[mode] >= kernel.order);
  const batch = stored.filter((mode) => !rows.includes(mode) && !summed.includes(mode));
  // A model that knows no orders plans for every target, and some of those reverse them all.
  const joined = (one: Order, other: Order, rest: Order): Order =>
    problem.model.products ? [...one, ...other, ...rest] : [...one, ...rest, ...other];
  const [own, twins] = [left, right].map(({ indices }) => rows.map((mode) => indices[mode]));
  const shared = batch.map((mode) => left.indices[mode]);
  for (const operand of [joined(rows, summed, batch), joined(summed, rows, batch)]) {
    for (const result of [joined(own, twins, shared), joined(twins, own, shared)])
      table.offer(site, { swapped: false, orders: [operand, operand, result] });
  }
}
