// Local orders. A contraction is a matrix product, so it wants its tensors stored as M K, K N and
// M N; which order each group has, and which operand is on the left, is a *scheme*. Moves and
// element-wise steps read and write any order for nothing, so a scheme matters only where a block
// is also wanted in some order by another contraction or by the boundary.
import type { Problem } from './candidates/problem.js';
import type { Candidates } from './candidates/select.js';
import { upTo } from './distribution.js';
import { isInput, type Kernel, type Value } from './values.js';

export type Order = readonly number[];

export interface Scheme {
  /** Whether the second operand is the left matrix. */
  readonly swapped: boolean;
  /** The orders of the first operand, the second, and the result. */
  readonly orders: readonly [Order, Order, Order];
}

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

/** The schemes worth having for each kept assignment, and the orders that each block then occurs in. */
export class LocalOrders {
  private readonly schemeLists = new Map<string, readonly Scheme[]>();
  private readonly orderSets = new Map<string, Map<string, Order>>();

  constructor(problem: Problem, candidates: Candidates) {
    const { values, kernels, outputs } = problem.graph;
    const results = new Map(
      values.flatMap((value) => value.definitions.map(({ kernel }) => [kernel, value])),
    );
    const sites = kernels
      .filter(({ kind }) => kind === 'contract')
      .flatMap((kernel) => {
        const schemes = schemesOf(kernel);
        const { operandStates, resultState, summed } = problem.assignments(kernel);
        const result = results.get(kernel);
        return [...candidates.assignments[kernel.id]].map((assignment) => {
          const blocks = kernel.operands.map(({ value }, at) =>
            blockOf(value, operandStates[at][assignment]),
          );
          // Partial sums go into a reduction, which reads any order.
          if (result && summed[assignment] === 0)
            blocks.push(blockOf(result, resultState[assignment]));
          return { kernel, assignment, schemes, blocks };
        });
      });

    // Who might want a block in some order: a kernel's tensor, or the boundary.
    const wishes = new Map<string, Set<string>>();
    const wish = (block: string, order: Order, party: string): void => {
      const key = `${block}/${String(order)}`;
      wishes.set(key, (wishes.get(key) ?? new Set<string>()).add(party));
    };
    for (const value of new Set([...values.filter(isInput), ...outputs])) {
      const block = blockOf(value, problem.space(value.shape.length).boundary);
      wish(block, upTo(value.shape.length), 'boundary');
      this.note(block, upTo(value.shape.length));
    }
    for (const { kernel, schemes, blocks } of sites) {
      for (const { orders } of schemes)
        blocks.forEach((block, at) => wish(block, orders[at], `${kernel.id}.${at}`));
    }

    for (const { kernel, assignment, schemes, blocks } of sites) {
      const agreements = schemes.map(({ orders }) =>
        blocks.map((block, at) =>
          (wishes.get(`${block}/${String(orders[at])}`)?.size ?? 0) > 1
            ? String(orders[at])
            : undefined,
        ),
      );
      const covers = (one: number, other: number): boolean =>
        agreements[other].every(
          (order, at) => order === undefined || order === agreements[one][at],
        );
      const useful = schemes.filter(
        (_, own) =>
          !schemes.some(
            (_, rival) =>
              rival !== own && covers(rival, own) && (rival < own || !covers(own, rival)),
          ),
      );
      this.schemeLists.set(`${kernel.id}/${assignment}`, useful);
      for (const { orders } of useful) blocks.forEach((block, at) => this.note(block, orders[at]));
    }
  }

  schemes(kernel: Kernel, assignment: number): readonly Scheme[] {
    return this.schemeLists.get(`${kernel.id}/${assignment}`) ?? [];
  }

  /** At least one order. */
  of(value: Value, state: number): readonly Order[] {
    const orders = this.orderSets.get(blockOf(value, state));
    return orders ? [...orders.values()] : [upTo(value.shape.length)];
  }

  private note(block: string, order: Order): void {
    this.orderSets.set(
      block,
      (this.orderSets.get(block) ?? new Map<string, Order>()).set(String(order), order),
    );
  }
}

/** The partial sums of one sum are updated in place, so they have their orders in common. */
const blockOf = ({ family }: Value, state: number): string => `${family}/${state}`;
