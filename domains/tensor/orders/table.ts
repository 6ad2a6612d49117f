// The local orders that each block occurs in, and the schemes that each contraction may run in.
import type { Problem } from '../candidates/problem.js';
import { memo } from '../memo.js';
import { isInput, type Kernel, type Value } from '../values.js';

/** The modes of a block, fastest first. */
export type Order = readonly number[];

/** The local orders of a contraction's tensors. */
export interface Scheme {
  /** Whether the second operand is the left matrix. */
  readonly swapped: boolean;
  /** The orders of the first operand, the second, and the result. */
  readonly orders: readonly [Order, Order, Order];
}

/** A kernel under one assignment. */
export interface Site {
  readonly kernel: Kernel;
  readonly assignment: number;
  /** Those of the operands, and then the result's, unless a reduction takes it, which reads any order. */
  readonly blocks: readonly string[];
}

/** The partial sums of one sum are updated in place, so they have their orders in common. */
export const blockOf = ({ family }: Value, state: number): string => `${family}/${state}`;

export class LocalOrders {
  /** False if a scheme was left out that could be part of a cheaper plan. */
  isComplete = true;
  private readonly schemeLists = new Map<string, Scheme[]>();
  /** For each block, its orders so far, oldest first. */
  readonly blocks = new Map<string, Order[]>();

  constructor(private readonly problem: Problem) {
    const { values, outputs } = problem.graph;
    for (const value of [...values.filter(isInput), ...outputs])
      this.note(blockOf(value, problem.boundary(value)), problem.boundaryOrder(value.shape.length));
  }

  schemes(kernel: Kernel, assignment: number): readonly Scheme[] {
    return this.schemeLists.get(`${kernel.id}/${assignment}`) ?? [];
  }

  /** At least one order. */
  of(value: Value, state: number): readonly Order[] {
    const orders = this.blocks.get(blockOf(value, state));
    return orders ?? [this.problem.boundaryOrder(value.shape.length)];
  }

  note(block: string, order: Order): void {
    const orders = memo(this.blocks, block, () => []);
    if (!orders.some((known) => String(known) === String(order))) orders.push(order);
  }

  offer({ kernel, assignment, blocks }: Site, scheme: Scheme): void {
    const schemes = memo(this.schemeLists, `${kernel.id}/${assignment}`, () => []);
    if (!schemes.some(({ orders }) => String(orders) === String(scheme.orders)))
      schemes.push(scheme);
    blocks.forEach((block, at) => this.note(block, scheme.orders[at]));
  }
}
