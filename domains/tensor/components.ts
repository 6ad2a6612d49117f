// The components of the tensor domain. One e-class is one value in one layout, and every node's
// attribute names the layout of its result. A step that writes into storage takes that storage, an
// allocation or an accumulator, as its first child.
import type { Distribution } from '../../emit/distributed/program.js';
import type { Component, Implementation } from '../../src/index.js';
import type { Problem } from './candidates/problem.js';
import { charge, type Transfer } from './cost.js';
import { maskOf, processesInMask } from './distribution.js';
import type { Order } from './orders.js';
import type { Kernel } from './values.js';

export interface Layout {
  /** The id of a value. For partial sums, of the first value that their kernel defines. */
  readonly value: number;
  readonly state: number;
  readonly distribution: Distribution;
  /** Absent for a class that may be in any order. */
  readonly order?: Order;
  /** For partial sums, the mask of the grid modes that they are spread over. */
  readonly summed?: number;
}

export interface Attribute {
  readonly layout: Layout;
  readonly kernel?: number;
  readonly assignment?: number;
  /** Whether the step adds to its first child. */
  readonly inPlace?: boolean;
  /** For a contraction: whether its second operand is the left matrix, and the order of its result. */
  readonly swapped?: boolean;
  readonly order?: Order;
}

export type Node = Implementation<Layout>;

/** The engine hands attributes back untyped; all of this domain's are made in rules.ts. */
export const attributeOf = (attribute: unknown): Attribute => attribute as Attribute;

export type Wanted = 'placed' | 'distributed' | 'partial';
export type ComponentName =
  Wanted | Transfer | Kernel['kind'] | 'input' | 'home' | 'asStored' | 'allocate';

export function components(problem: Problem): Record<ComponentName, Component<Layout>> {
  const { graph, grid, model } = problem;
  const size = ({ value, state }: Layout): number =>
    problem.sizes(graph.values[value].shape)[state];

  const transfer = (op: Transfer): Component<Layout> => ({
    cost: ({ inputs, output }) => {
      const source = inputs[inputs.length - 1];
      const group = source.summed ?? leaving(source.distribution, output.distribution);
      return charge(model.transfer(op, processesInMask(grid, group)), size(source), size(output));
    },
  });
  const local: Component<Layout> = {
    cost: ({ attribute }) => {
      const { kernel = 0, assignment = 0, inPlace = false } = attributeOf(attribute);
      const { split } = problem.assignments(graph.kernels[kernel]);
      return problem.work(graph.kernels[kernel], inPlace)[split[assignment]];
    },
  };
  const free: Component<Layout> = { cost: () => 0 };
  const wanted: Component<Layout> = { interface: true };
  const allocate: Component<Layout> = { cost: ({ output }) => model.allocation * size(output) };

  return {
    /** A value in a distribution and a local order. */
    placed: wanted,
    /** A value in a distribution, in whichever local order it has. */
    distributed: wanted,
    /** A kernel's results before they are summed over processes. */
    partial: wanted,

    input: free,
    /** The storage of an output, which the caller supplies. */
    home: free,
    /** Takes a block in the order that it has. */
    asStored: free,
    allocate,
    allGather: transfer('allGather'),
    allToAll: transfer('allToAll'),
    permutation: transfer('permutation'),
    localRedistribute: transfer('localRedistribute'),
    transpose: transfer('transpose'),
    reduceScatter: transfer('reduceScatter'),
    allReduce: transfer('allReduce'),
    contract: local,
    elementwise: local,
  };
}

/** The grid modes that leave the tensor mode they were on. */
const leaving = (source: Distribution, target: Distribution): number =>
  source.reduce((mask, tuple, mode) => mask | (maskOf(tuple) & ~maskOf(target[mode])), 0);
