// The components of the graph domain. The attribute of a traversal says how it is spread over threads.
import type { Machine } from '../../emit/machine.js';
import { component, defineComponents, type ImplementationOf } from '../../src/components.js';
import type { Implementation } from '../../src/index.js';
import * as cost from './cost.js';
import type { Traits } from './program.js';

/**
 * - `serial`: on one thread.
 * - `owners`: each thread walks the whole frontier, and delivers to its own range of vertices.
 * - `atomic`: threads divide the frontier, and race to claim each target.
 * - `blocks`: threads take blocks of vertices as they go.
 */
export type Spread = 'serial' | 'owners' | 'atomic' | 'blocks';

/** What is known when a step begins. It is the data of every class. */
export interface Situation {
  readonly machine: Machine;
  readonly traits: Traits;
  readonly vertices: number;
  /** An undirected edge counts twice. */
  readonly edges: number;
  /** The edges into each vertex are not at hand, and not worth their making. */
  readonly lacksTranspose?: boolean;
  /** How the last step left the frontier. */
  readonly held: 'list' | 'bitmap';
  readonly isEveryone: boolean;
  readonly frontier: number;
  /** The edges out of the frontier, and those into vertices that listen. */
  readonly frontierEdges: number;
  readonly openEdges: number;
}

const leaf = component<Situation>().attribute<Situation>().operands(0);
const unary = component<Situation>().operands(1);
const traversal = unary.attribute<Spread>();

const priced = (
  seconds: (situation: Situation, spread: Spread) => number,
): ReturnType<typeof traversal.cost> =>
  traversal.cost(({ output, attribute }) => seconds(output, attribute));

export const traversals = defineComponents({
  frontier: leaf.free(),
  graph: leaf.free(),

  step: unary.interface(),
  /** The frontier as a list of vertices, and as a bit for each vertex. */
  sparse: unary.interface(),
  dense: unary.interface(),
  'list-bits': unary.cost(({ output }) => cost.listBits(output)),
  'set-bits': unary.cost(({ output }) => cost.setBits(output)),

  /** Each leaves combined messages in an inbox. A sweep is a pull that tests no bit. */
  push: priced((it, spread) => cost.push(it, spread) + cost.posting(it, spread)),
  pull: priced((it, spread) => cost.pull(it, spread, true) + cost.posting(it, spread)),
  sweep: priced((it, spread) => cost.pull(it, spread, false) + cost.posting(it, spread)),
  receive: priced(cost.receive),
  /** The same, with no inbox. */
  'push-receive': priced(cost.push),
  'pull-receive': priced((it, spread) => cost.pull(it, spread, true)),
  'sweep-receive': priced((it, spread) => cost.pull(it, spread, false)),

  /** The triangles at each vertex, by two ways to intersect lists of neighbours. */
  triangles: unary.interface(),
  merge: priced(cost.merge),
  mark: priced(cost.mark),

  /** Distances over weights that are not negative: by a heap, or by steps, which have e-graphs of their own. */
  paths: unary.interface(),
  dijkstra: unary.cost(({ output }) => cost.dijkstra(output)),
  'delta-stepping': unary.cost(({ output }) => cost.deltaStepping(output)),
});

export const analysis = traversals.analysis({
  make: ({ component, attribute, inputs }) =>
    component === 'frontier' || component === 'graph' ? attribute : inputs[0],
});

type Step = Exclude<ImplementationOf<typeof traversals>, { component: 'frontier' | 'graph' }>;

/** From the root down, without the leaf. */
export function chainOf(root: Implementation<Situation>): Step[] {
  const node = traversals.read(root);
  if (node.component === 'frontier' || node.component === 'graph') return [];
  return [node, ...chainOf(node.children[0])];
}

const CLASSES: Readonly<Record<string, string>> = {
  frontier: 'the frontier',
  graph: 'the graph',
  step: 'the next frontier',
  sparse: 'the frontier as a list',
  dense: 'the frontier as a bitmap',
  triangles: 'the triangles at each vertex',
  paths: 'the distances from the sources',
};

export const about = (count: number): string =>
  Math.round(Number(count.toPrecision(2))).toLocaleString('en');

/** Sizes are those of a band, so they are rough. */
export const formatFrontier = ({ held, frontier, frontierEdges, openEdges }: Situation): string =>
  `a ${held} of about ${about(frontier)} vertices with ${about(frontierEdges)} edges, and ${about(openEdges)} open`;

export const labels = traversals.labels({
  unit: 'seconds',
  attribute({ component, attribute }) {
    if (component === 'frontier') return formatFrontier(attribute);
    if (component !== 'graph') return undefined;
    return `${about(attribute.vertices)} vertices, ${about(attribute.edges)} edges`;
  },
  class: ({ component }) => CLASSES[component],
});
