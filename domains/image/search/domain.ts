// The knowledge base of one pipeline, and the way from its cheapest implementation to a schedule.
import type { Machine } from '../../../emit/machine.js';
import {
  defineDomain,
  term,
  type Domain,
  type Implementation,
  type Term,
} from '../../../src/index.js';
import type { Node, Pipeline } from '../pipeline.js';
import type { Pass, Round, Schedule } from '../schedule.js';
import type { Graph } from './graph.js';
import { imageLabels } from './labels.js';
import { imagesOf } from './nest.js';
import type { Stage } from './nests.js';
import { Localization, type Scheduled } from './rules.js';

export interface PricedSchedule {
  readonly schedule: Schedule;
  /** For each round, the seconds of each pass, for all its repeats. */
  readonly costs: readonly (readonly number[])[];
  /** For each round, the time steps that it joins. */
  readonly joined: readonly number[];
  /** The node of each pass, in running order. */
  readonly nodes: readonly Implementation[];
}

export interface ImageDomain {
  readonly domain: Domain;
  readonly root: Term;
  scheduleOf(root: Implementation): PricedSchedule;
  /** It needs no search. */
  plain(): PricedSchedule;
}

type Placed = Omit<Scheduled, 'nest'> & Pick<Stage, 'nest' | 'sources'>;

export function imageDomain(
  pipeline: Pipeline,
  machine: Machine,
  isLate?: () => boolean,
): ImageDomain {
  const localization = new Localization(pipeline, machine, isLate);
  const interfaces = ['steps', 'outputs', 'image', 'form', 'loop', 'nest', 'region'];
  const free = { cost: (): number => 0 };
  const domain = defineDomain<unknown>({
    name: 'image',
    components: {
      ...Object.fromEntries(interfaces.map((name) => [name, { interface: true }])),
      /** One round after another, and then the terms of other domains that give its inputs. */
      rounds: free,
      /** Outputs that have a pass each. */
      apart: free,
      input: free,
      pass: { cost: ({ attribute }) => (attribute as Scheduled).seconds },
    },
    rules: localization.rules(),
    labels: imageLabels(localization),
  });
  const priced = (
    graphs: readonly Graph[],
    passes: readonly Placed[][],
    nodes: Implementation[],
  ): PricedSchedule => ({
    schedule: { pipeline, rounds: graphs.map((graph, at) => roundOf(graph, passes[at])) },
    costs: passes.map((list) => list.map(({ seconds }) => seconds)),
    joined: graphs.map(({ steps }) => steps),
    nodes,
  });
  const placed = ({ attribute }: Implementation): Placed => {
    const { nest, sources } = localization.nests.entries[(attribute as Scheduled).nest];
    return { ...(attribute as Scheduled), nest, sources };
  };
  return {
    domain,
    plain: () => priced(localization.graphs.slice(0, 1), [localization.plain()], []),
    root: term('steps', [], null),
    scheduleOf({ attribute, children }) {
      const graphs = (attribute as number[]).map((at) => localization.graphs[at]);
      const nodes = graphs.map((_, at) => passesBelow(children[at]));
      return priced(
        graphs,
        nodes.map((list) => list.map(placed)),
        nodes.flat(),
      );
    },
  };
}

/** In running order. */
function passesBelow(root: Implementation): Implementation[] {
  const passes: Implementation[] = [];
  const entered = new Set<Implementation>();
  const stack = [{ node: root, ready: false }];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { node, ready } = top;
    if (ready) passes.push(node);
    else if (!entered.has(node)) {
      entered.add(node);
      if (node.component === 'pass') stack.push({ node, ready: true });
      for (const child of node.children.toReversed()) stack.push({ node: child, ready: false });
    }
  }
  return passes;
}

/** Each pass gets its own copy of what it inlines, since another may have that in another form. */
function roundOf(graph: Graph, placed: readonly Placed[]): Round {
  const nodes: Node[] = [];
  const stored = new Map<number, number>();
  const passes = placed.map(({ nest, sources, split, tile, jam }): Pass => {
    const own = new Map<number, number>();
    const positions = (images: readonly number[]): number[] =>
      images.map((image) => own.get(image) ?? -1);
    for (const image of imagesOf(nest)) {
      const form = nest.inside.get(image);
      const known = form ? undefined : stored.get(image);
      const node = form ? { ...form, operands: positions(form.operands) } : graph.nodes[image];
      own.set(image, known ?? nodes.push(node) - 1);
      if (!form || nest.results.includes(image)) stored.set(image, own.get(image) ?? -1);
    }
    const rows = positions([...nest.rows]).sort((a, b) => a - b);
    return {
      results: positions(nest.results),
      sources: positions(sources),
      rows,
      split,
      tile,
      jam,
    };
  });
  return {
    repeat: graph.repeat,
    nodes,
    passes,
    outputs: graph.outputs.map((image) => stored.get(image) ?? -1),
  };
}
