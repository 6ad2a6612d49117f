// The components of a step on a grid of processes, and of the choice of that grid.
import { component, defineComponents, type ImplementationOf } from '../../../src/components.js';
import type { Implementation } from '../../../src/index.js';
import { about } from '../components.js';
import * as cost from './cost.js';
import type { PacketForm, Side, Situation } from './traffic.js';

const leaf = component<Situation>().attribute<Situation>().operands(0);
const unary = component<Situation>().operands(1);
const along = unary.attribute<Side>();

const priced = (seconds: (it: Situation) => number): ReturnType<typeof unary.cost> =>
  unary.cost(({ output }) => output.repeats * seconds(output));

const sending = (seconds: typeof cost.fold, form: PacketForm): ReturnType<typeof along.cost> =>
  along.cost(({ output, attribute }) => output.repeats * seconds(output, attribute, form));

export const exchanges = defineComponents({
  frontier: leaf.free(),
  step: unary.interface(),

  /** The frontier and its values, where the edges out of it lie. */
  sources: along.interface(),
  'expand-sparse': sending(cost.expand, 'sparse'),
  'expand-dense': sending(cost.expand, 'dense'),
  /** With that, the values of the targets, of which only those that have changed are sent. */
  targets: along.interface(),
  'mirror-sparse': sending(cost.mirror, 'sparse'),
  'mirror-dense': sending(cost.mirror, 'dense'),

  push: priced(cost.push),
  pull: priced(cost.pull),

  /** One message for each target, at its owner. */
  messages: along.interface(),
  'fold-sparse': sending(cost.fold, 'sparse'),
  'fold-dense': sending(cost.fold, 'dense'),
  receive: priced(cost.receive),

  /** A whole run: some typical steps, from the frontiers that are its operands. */
  run: component<Situation>().interface(),
  /** Those steps on the grid where the edges lie, and on one that they must first be dealt out to. */
  stay: component<Situation>().free(),
  deal: component<Situation>().cost(({ inputs }) => cost.deal(inputs[0])),
});

export const analysis = exchanges.analysis({
  make: ({ component, attribute, inputs }) => (component === 'frontier' ? attribute : inputs[0]),
});

export type Exchange = ImplementationOf<typeof exchanges>;

/** In running order, without the leaf. */
export function chainOf(root: Implementation<Situation>): Exchange[] {
  const node = exchanges.read(root);
  return node.component === 'frontier' ? [] : [...chainOf(node.children[0]), node];
}

export const formatGrid = ({ processes, columns }: Situation): string =>
  `${processes / columns}x${columns}`;

export const formatSizes = (it: Situation): string =>
  `about ${about(it.frontier)} vertices with ${about(it.frontierEdges)} edges, and ${about(it.openEdges)} open, on ${formatGrid(it)}`;

const CLASSES: Readonly<Record<string, string>> = {
  frontier: 'the frontier',
  step: 'the next frontier',
  sources: 'the sources at their edges',
  targets: 'both ends at their edges',
  messages: 'the messages at their owners',
  run: 'a run',
};

export const labels = exchanges.labels({
  unit: 'seconds',
  attribute: ({ component, attribute }) =>
    component === 'frontier' ? formatSizes(attribute) : undefined,
  class: ({ component }) => CLASSES[component],
});
