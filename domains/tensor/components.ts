// The components of the tensor domain. One e-class is one value in one layout, and every node's
// attribute names the layout of its result. A step that writes into storage takes that storage, an
// allocation or an accumulator, as its first child.
import { product } from '../../emit/distributed/layout.js';
import type { Distribution } from '../../emit/distributed/program.js';
import type { Component, Implementation } from '../../src/index.js';
import type { Problem } from './candidates/problem.js';
import { charge, productsOf, type Transfer } from './cost.js';
import { maskOf, processesInMask, upTo } from './distribution.js';
import type { Order } from './orders/index.js';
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
  /** For a block that may be stored in any order: the one that it is read in, and how often. */
  readonly reading?: { readonly order: Order; readonly weight: number };
}

export type Node = Implementation<Layout>;

/** The engine hands attributes back untyped; all of this domain's are made in rules.ts. */
export const attributeOf = (attribute: unknown): Attribute => attribute as Attribute;

export type Wanted = 'placed' | 'distributed' | 'partial';
export type ComponentName =
  Wanted | Transfer | Kernel['kind'] | 'input' | 'home' | 'asStored' | 'allocate';

/** What a node's cost is computed from. */
interface Priced {
  readonly attribute: unknown;
  readonly inputs: readonly Layout[];
  readonly output: Layout;
}

/** @param tolled False gives the costs that a plan reports. */
export function components(
  problem: Problem,
  tolled = true,
): Record<ComponentName, Component<Layout>> {
  const { graph, grid, model } = problem;
  const size = ({ value, state }: Layout): number =>
    problem.sizes(graph.values[value].shape)[state];
  const toll = (layout: Layout): number => (tolled ? problem.toll(size(layout)) : 0);
  const weightOf = (attribute: unknown): number => {
    const { kernel, layout } = attributeOf(attribute);
    return (kernel === undefined ? graph.values[layout.value] : graph.kernels[kernel]).weight;
  };
  const reordering = ({ value, state, order }: Layout, read?: Order): number =>
    order && read
      ? (model.reordering?.(problem.blockExtents(graph.values[value], state), order, read) ?? 0)
      : 0;

  const send = (op: Transfer, { attribute, inputs, output }: Priced): number => {
    const source = inputs[inputs.length - 1];
    const group = source.summed ?? leaving(source.distribution, output.distribution);
    const tariff = model.transfer(op, processesInMask(grid, group));
    const cost = charge(tariff, size(source), size(output));
    return (
      weightOf(attribute) * (op === 'transpose' ? cost + reordering(source, output.order) : cost)
    );
  };
  const move = (op: Transfer): Component<Layout> => ({
    cost: (node) => send(op, node) + toll(node.output),
  });
  const reduction = (op: Transfer): Component<Layout> => ({ cost: (node) => send(op, node) });
  const local = {
    cost: ({ attribute, inputs }: Priced): number => {
      const { kernel: id = 0, assignment = 0, inPlace = false, order } = attributeOf(attribute);
      const kernel = graph.kernels[id];
      if (!order || !model.products)
        return problem.work(kernel, inPlace)[problem.assignments(kernel).split[assignment]];
      const orders = [inputs[1].order ?? [], inputs[2].order ?? [], order];
      const extents = problem.localExtents(kernel, assignment);
      return kernel.weight * model.products(productsOf(kernel, extents, orders, inPlace));
    },
  };
  const cut: Component<Layout> = {
    cost(node) {
      const { kernel: id = 0, assignment = 0 } = attributeOf(node.attribute);
      const kernel = graph.kernels[id];
      const extents = problem.localExtents(kernel, assignment);
      const order = node.output.order ?? upTo(extents.length);
      const adjacent = order.slice(0, order.indexOf(kernel.mode ?? 0) + 1);
      const surcharge = model.cutting?.(product(adjacent.map((mode) => extents[mode]))) ?? 0;
      return local.cost(node) + kernel.weight * product(extents) * surcharge;
    },
  };
  const free: Component<Layout> = { cost: () => 0 };
  const wanted: Component<Layout> = { interface: true };
  const allocate: Component<Layout> = {
    cost: ({ attribute, output }) =>
      weightOf(attribute) * model.allocation * size(output) + toll(output),
  };
  const asStored: Component<Layout> = {
    cost: ({ attribute, inputs }) => {
      const { reading } = attributeOf(attribute);
      return reading ? reading.weight * reordering(inputs[0], reading.order) : 0;
    },
  };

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
    asStored,
    allocate,
    allGather: move('allGather'),
    allToAll: move('allToAll'),
    permutation: move('permutation'),
    localRedistribute: move('localRedistribute'),
    transpose: move('transpose'),
    reduceScatter: reduction('reduceScatter'),
    allReduce: reduction('allReduce'),
    contract: local,
    elementwise: local,
    slice: cut,
    insert: cut,
  };
}

/** The grid modes that leave the tensor mode they were on. */
const leaving = (source: Distribution, target: Distribution): number =>
  source.reduce((mask, tuple, mode) => mask | (maskOf(tuple) & ~maskOf(target[mode])), 0);
