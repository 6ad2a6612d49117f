// The knowledge base of one pipeline, and the way from its cheapest implementation to a schedule.
import type { Machine } from '../../../emit/machine.js';
import { depthFirst } from '../../../src/depth-first.js';
import { defineDomain, type Domain } from '../../../src/domain.js';
import type { Implementation, ImplementationOf, Term } from '../../../src/index.js';
import type { Node, Pipeline } from '../pipeline.js';
import type { Pass, Round, Schedule } from '../schedule.js';
import { localization } from './components.js';
import { type Graph, roundsOf } from './graph.js';
import { imageLabels } from './labels.js';
import { imagesOf } from './nest.js';
import { Nests, type Stage } from './nests.js';
import { imageRules } from './rules.js';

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

type Chosen<Name = string> = ImplementationOf<typeof localization, Name>;

/** @param isLate Once it holds, nests take in no more stages. */
export function imageDomain(
  pipeline: Pipeline,
  machine: Machine,
  isLate?: () => boolean,
): ImageDomain {
  const rounds = roundsOf(pipeline);
  const nests = new Nests(rounds.graphs, machine, isLate);
  const domain = defineDomain({
    name: 'image',
    components: localization.priced(),
    rules: imageRules(rounds, nests),
    labels: imageLabels(rounds.graphs, nests),
  });
  const priced = (
    graphs: readonly Graph[],
    passes: readonly Stage[][],
    nodes: Implementation[],
  ): PricedSchedule => ({
    schedule: { pipeline, rounds: graphs.map((graph, at) => roundOf(graph, passes[at])) },
    costs: passes.map((list) => list.map(({ seconds }) => seconds)),
    joined: graphs.map(({ steps }) => steps),
    nodes,
  });
  return {
    domain,
    root: localization.terms.steps(),
    plain() {
      const [graph] = rounds.graphs;
      const stages = nests.stagesFor(graph, graph.outputs);
      return priced([graph], [stages.sort((a, b) => a.nest.results[0] - b.nest.results[0])], []);
    },
    scheduleOf(root) {
      const { attribute, children } = localization.read(root, 'rounds');
      const graphs = attribute.map((at) => rounds.graphs[at]);
      const nodes = graphs.map((_, at) => passesBelow(children[at]));
      const stageOf = ({ attribute: { nest, ...blocking } }: Chosen<'pass'>): Stage => ({
        ...nests.at(nest),
        ...blocking,
      });
      return priced(
        graphs,
        nodes.map((list) => list.map(stageOf)),
        nodes.flat(),
      );
    },
  };
}

/** In running order. */
const passesBelow = (root: Chosen): Chosen<'pass'>[] =>
  depthFirst([root], ({ children }) => children).filter((it) => it.component === 'pass');

/** Each pass gets its own copy of what it inlines, since another may have that in another form. */
function roundOf(graph: Graph, placed: readonly Stage[]): Round {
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
