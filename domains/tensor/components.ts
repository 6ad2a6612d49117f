// The components of the tensor domain. One e-class is one value in one layout, and every node's
// attribute names the layout of its result. A step that writes into storage takes that storage, an
// allocation or an accumulator, as its first child.
import { product } from '../../emit/distributed/layout.js';
import type { Distribution } from '../../emit/distributed/program.js';
import { component, defineComponents, type ImplementationOf } from '../../src/components.js';
import type { Component, Implementation } from '../../src/index.js';
import type { Problem } from './candidates/problem.js';
import { charge, modelIn, productsOf, type Transfer } from './cost.js';
import { maskOf, upTo } from './distribution.js';
import type { Order } from './orders/index.js';
import type { Kernel, Value } from './values.js';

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

/** Partial sums, or the sum of them. */
export interface Summing extends Attribute {
  readonly kernel: number;
}

/** A kernel, with the assignment of grid modes to its indices that it runs in. */
export interface Computation extends Summing {
  readonly assignment: number;
  readonly inPlace: boolean;
}

interface Pricing {
  readonly problem: Problem;
  readonly tolled: boolean;
}

/** What a node's cost is computed from. */
interface Priced<Own = Attribute> {
  readonly attribute: Own;
  readonly inputs: readonly Layout[];
  readonly output: Layout;
}

const node = component<Layout, Pricing>();
const leaf = node.attribute<Attribute>().operands(0);
const unary = node.attribute<Attribute>().operands(1);
const summing = node.attribute<Summing>();
const computation = node.attribute<Computation>();

const move = (op: Transfer): ReturnType<typeof unary.cost> =>
  unary.cost((it, pricing) => send(op, it, pricing) + toll(it.output, pricing));

export const layouts = defineComponents({
  /** A value in a distribution and a local order. */
  placed: leaf.interface(),
  /** A value in a distribution, in whichever local order it has. */
  distributed: leaf.interface(),
  /** A kernel's results before they are summed over processes. */
  partial: summing.operands(0).interface(),

  input: leaf.free(),
  /** The storage of an output, which the caller supplies. */
  home: leaf.free(),
  /** Takes a block in the order that it has. */
  asStored: unary.cost(({ attribute: { reading }, inputs: [source] }, { problem }) =>
    reading ? reading.weight * reordering(problem, source, reading.order) : 0,
  ),
  allocate: leaf.cost(allocate),
  allGather: move('allGather'),
  allToAll: move('allToAll'),
  permutation: move('permutation'),
  localRedistribute: move('localRedistribute'),
  transpose: move('transpose'),
  reduceScatter: summing.operands(2).cost((it, pricing) => send('reduceScatter', it, pricing)),
  allReduce: summing.operands(2).cost((it, pricing) => send('allReduce', it, pricing)),
  contract: computation.cost(local),
  elementwise: computation.cost(local),
  /** Packs or unpacks. A contraction of packed values is an ordinary one. */
  repack: computation.cost(local),
  slice: computation.cost(cut),
  insert: computation.cost(cut),
});

/** As the engine gives it, and with its types. */
export type Node = Implementation<Layout>;
export type Chosen = ImplementationOf<typeof layouts>;

export const chosenOf = (roots: readonly Node[]): Chosen[] => roots.map((it) => layouts.read(it));

/** @param tolled False gives the costs that a plan reports. */
export const components = (problem: Problem, tolled = true): Record<string, Component<Layout>> =>
  layouts.priced({ problem, tolled });

const sizeOf = (problem: Problem, { value, state }: Layout): number =>
  problem.sizes(problem.graph.values[value])[state];

const toll = (layout: Layout, { problem, tolled }: Pricing): number =>
  tolled ? problem.toll(sizeOf(problem, layout)) : 0;

/** What tells how often a node runs, and in which loop. */
export const ownerOf = ({ graph }: Problem, { kernel, layout }: Attribute): Kernel | Value =>
  kernel === undefined ? graph.values[layout.value] : graph.kernels[kernel];

function reordering(problem: Problem, { value, state, order }: Layout, read?: Order): number {
  const { graph, model } = problem;
  if (!order || !read) return 0;
  return model.reordering?.(problem.blockExtents(graph.values[value], state), order, read) ?? 0;
}

function allocate({ attribute, output }: Priced, pricing: Pricing): number {
  const { problem } = pricing;
  const { weight } = ownerOf(problem, attribute);
  return weight * problem.model.allocation * sizeOf(problem, output) + toll(output, pricing);
}

function send(op: Transfer, { attribute, inputs, output }: Priced, { problem }: Pricing): number {
  const source = inputs[inputs.length - 1];
  const group = source.summed ?? leaving(source.distribution, output.distribution);
  const tariff = problem.space(output.distribution.length).kind(op, group);
  const size = sizeOf(problem, output);
  const cost = charge(tariff, sizeOf(problem, source), problem.model.moved?.(size) ?? size);
  const extra = op === 'transpose' ? reordering(problem, source, output.order) : 0;
  return ownerOf(problem, attribute).weight * (cost + extra);
}

function local({ attribute, inputs }: Priced<Computation>, { problem }: Pricing): number {
  const { assignment, inPlace, order } = attribute;
  const kernel = problem.graph.kernels[attribute.kernel];
  const model = modelIn(problem.model, kernel.loop);
  if (!order || !model.products || kernel.gramRows)
    return problem.work(kernel, inPlace)[problem.assignments(kernel).placements.split[assignment]];
  const orders = [inputs[1].order ?? [], inputs[2].order ?? [], order];
  const extents = problem.localExtents(kernel, assignment);
  return kernel.weight * model.products(productsOf(kernel, extents, orders, inPlace));
}

function cut(it: Priced<Computation>, pricing: Pricing): number {
  const { problem } = pricing;
  const kernel = problem.graph.kernels[it.attribute.kernel];
  const extents = problem.localExtents(kernel, it.attribute.assignment);
  const order = it.output.order ?? upTo(extents.length);
  const adjacent = order.slice(0, order.indexOf(kernel.mode ?? 0) + 1);
  const [copy, inserts] = [local(it, pricing), kernel.kind === 'insert'];
  const { cutting } = modelIn(problem.model, kernel.loop);
  if (!cutting || copy === Infinity) return copy;
  const whole = sizeOf(problem, inserts ? it.output : it.inputs[1]);
  const [size, run] = [product(extents), product(adjacent.map((mode) => extents[mode]))];
  return kernel.weight * cutting({ inserts, accumulates: it.attribute.inPlace, size, whole, run });
}

/** The grid modes that leave the tensor mode they were on. */
const leaving = (source: Distribution, target: Distribution): number =>
  source.reduce((mask, tuple, mode) => mask | (maskOf(tuple) & ~maskOf(target[mode])), 0);
