// The components of the graph domain. The attribute of a traversal says how it is spread over threads.
import type { Machine } from '../../emit/machine.js';
import type { Component, Labels } from '../../src/index.js';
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
  /** How the last step left the frontier. */
  readonly held: 'list' | 'bitmap';
  readonly isEveryone: boolean;
  readonly frontier: number;
  /** The edges out of the frontier, and those into vertices that listen. */
  readonly frontierEdges: number;
  readonly openEdges: number;
}

const priced = (
  seconds: (situation: Situation, spread: Spread) => number,
): Component<Situation> => ({
  cost: ({ output, attribute }) => seconds(output, attribute as Spread),
});

const CLASSES: Readonly<Record<string, string>> = {
  frontier: 'the frontier',
  graph: 'the graph',
  step: 'the next frontier',
  sparse: 'the frontier as a list',
  dense: 'the frontier as a bitmap',
  triangles: 'the triangles at each vertex',
};

const about = (count: number): string =>
  Math.round(Number(count.toPrecision(2))).toLocaleString('en');

/** Sizes are those of a band, so they are rough. */
export const formatFrontier = ({ held, frontier, frontierEdges, openEdges }: Situation): string =>
  `a ${held} of about ${about(frontier)} vertices with ${about(frontierEdges)} edges, and ${about(openEdges)} open`;

export const labels: Labels<Situation> = {
  unit: 'seconds',
  attribute(attribute, component) {
    if (typeof attribute !== 'object') return undefined;
    const { vertices, edges } = attribute as Situation;
    return component === 'graph'
      ? `${about(vertices)} vertices, ${about(edges)} edges`
      : formatFrontier(attribute as Situation);
  },
  class: ({ component }) => CLASSES[component],
};

const INTERFACE = { interface: true, arity: 1 } as const;

export const components: Readonly<Record<string, Component<Situation>>> = {
  /** The leaves, whose attribute is the situation. */
  frontier: priced(() => 0),
  graph: priced(() => 0),

  step: INTERFACE,
  /** The frontier as a list of vertices, and as a bit for each vertex. */
  sparse: INTERFACE,
  dense: INTERFACE,
  'list-bits': priced(cost.listBits),
  'set-bits': priced(cost.setBits),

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
  triangles: INTERFACE,
  merge: priced(cost.merge),
  mark: priced(cost.mark),
};
