// Control localization as rules. One class is one stored image. It gains forms, then loop nests that
// take in more and more of the images before it, and at last passes, which are nests with a schedule.
// A nest's children are the images that it loads, so the extractor settles which are stored.
import type { Machine } from '../../../emit/machine.js';
import {
  rewrite,
  term,
  type Match,
  type Rule,
  type Schedule,
  type Term,
} from '../../../src/index.js';
import type { Node } from '../pipeline.js';
import type { Pass } from '../schedule.js';
import { Graph } from './graph.js';
import { canUnroll, separate, unroll } from './masks.js';
import { merge, workOf, type Nest } from './nest.js';
import { emptyNest, Nests, type Entry, type Stage } from './nests.js';
import { passSeconds } from './roofline.js';
import { jamsOf, tilesOf } from './tiles.js';

export const PHASES: Schedule = { phases: ['refine', 'localize', 'schedule'] };

/** An image of one graph, and perhaps one of its forms. */
export interface Place {
  readonly graph: number;
  readonly image: number;
  readonly form?: number;
}

export interface Scheduled extends Pick<Pass, 'split' | 'tile' | 'jam'> {
  readonly nest: number;
  readonly seconds: number;
}

/** How many time steps a pass may join. */
const JOINED_STEPS = [1, 2, 4];
/** Steps are joined only up to this many stages in all. */
const MOST_JOINED_STAGES = 24;
/** A nest takes in at most this many stages. */
const MOST_LEVELS = 32;
/** Once there are this many nests, none takes in another stage. */
const MOST_NESTS = 30_000;
/** Each nest keeps its best few schedules, so that a tuner has some to try. */
const SCHEDULES = 4;

export class Localization {
  readonly graphs: Graph[] = [];
  readonly nests: Nests;
  /** Each way to make up the time steps, as positions in `graphs`. */
  private readonly sequences: number[][];

  /** @param isLate Once it holds, nests take in no more stages, so that there is time to schedule them. */
  constructor(
    pipeline: Graph['pipeline'],
    private readonly machine: Machine,
    private readonly isLate: () => boolean = () => false,
  ) {
    this.nests = new Nests(this.graphs, machine);
    const count = pipeline.steps?.count ?? 1;
    const round = (steps: number, repeat: number): number[] =>
      repeat === 0 ? [] : [this.graphs.push(new Graph(pipeline, steps, repeat)) - 1];
    const single = round(1, count);
    const joined = JOINED_STEPS.filter(
      (steps) =>
        steps > 1 && steps <= count && steps * this.graphs[0].stages.size <= MOST_JOINED_STAGES,
    );
    this.sequences = [
      single,
      ...joined.map((steps) => [
        ...round(steps, Math.floor(count / steps)),
        ...round(1, count % steps),
      ]),
    ];
  }

  rules(): Rule[] {
    const { graphs, nests } = this;
    const rule = <Given>(
      name: string,
      phase: string,
      component: string,
      produces: string[],
      make: (given: Given, match: Match) => Term[],
    ): Rule =>
      rewrite<unknown, { given: Given }>(
        name,
        `(${component}[?given] ?operands...)`,
        ({ given }, match) => make(given, match),
        { phase, produces: [...produces, 'image'] },
      );
    const formOf = ({ graph, image, form = 0 }: Place): Node => graphs[graph].forms(image)[form];
    const formTerm = (place: Place, node: Node): Term =>
      this.form({ ...place, form: graphs[place.graph].addForm(place.image, node) });
    /** A rule that settles the highest source of a nest that is still open. */
    const choice = (name: string, make: (entry: Entry, source: number) => Nest[]): Rule =>
      rule<number>(name, 'localize', 'nest', ['nest'], (id, match) => {
        const entry = nests.entries[id];
        const { graph, stored } = entry.nest;
        const open = entry.sources.filter((image) => graph.stages.has(image) && !stored.has(image));
        if (open.length === 0) return [];
        if (this.isLate()) return (match.dropped('larger nests, for which there was no time'), []);
        if (entry.level >= MOST_LEVELS || id >= MOST_NESTS || !nests.isPromising(entry))
          return (match.dropped('all but the most promising nests'), []);
        const source = open.reduce((a, b) => (graph.ranks[b] > graph.ranks[a] ? b : a));
        return make(entry, source).flatMap((nest) => this.nest('nest', nest, entry.level + 1));
      });
    const movedIn = ({ nest }: Entry, source: number): Nest[] =>
      bestForms(nest.graph, source).map((form) => merge(nest, [[source, form]]));

    return [
      // n steps = n / k rounds of k steps in one graph, and the rest one by one.
      rule<null>('block-time', 'refine', 'steps', ['rounds', 'outputs'], (_, match) =>
        this.sequences.map((sequence) =>
          term(
            'rounds',
            [...sequence.map((graph) => term('outputs', [], graph)), ...match.lists.operands],
            sequence,
          ),
        ),
      ),
      rule<number>('split-outputs', 'refine', 'outputs', ['apart'], (graph) => [
        term(
          'apart',
          graphs[graph].outputs.map((image) => imageTerm(graph, image)),
          graph,
        ),
      ]),
      rule<Place>('define', 'refine', 'image', ['form', 'input'], (place) => [
        formOf(place).op === 'input' ? term('input', [], place) : this.form({ ...place, form: 0 }),
      ]),
      // A convolution is a sum of shifts, one for each weight that is not zero.
      rule<Place>('unroll-mask', 'refine', 'form', ['form'], (place) => {
        const node = formOf(place);
        const applies = node.op === 'conv' && canUnroll(node.mask);
        return applies ? [formTerm(place, unroll(graphs[place.graph], node))] : [];
      }),
      // conv(x, u v) = conv(conv(x, u), v)
      rule<Place>('separate-mask', 'refine', 'form', ['form'], (place) => {
        const node = formOf(place);
        const forms = node.op === 'conv' ? separate(graphs[place.graph], node) : [];
        return forms.map((form) => formTerm(place, form));
      }),

      // An image is a loop over its pixels.
      rule<Place>('loop-over-pixels', 'localize', 'form', ['loop'], (place) => {
        const graph = graphs[place.graph];
        if (!bestForms(graph, place.image).includes(formOf(place))) return [];
        const inside = new Map([[place.image, formOf(place)]]);
        return this.nest('loop', { ...emptyNest(graph, [place.image]), inside }, -1);
      }),
      // Loops side by side over the same pixels are one loop with several results.
      rule<number>('merge-outputs', 'localize', 'outputs', ['loop'], (id, match) => {
        const graph = graphs[id];
        const { outputs } = graph;
        if (
          outputs.length > 2 ||
          (outputs.length > 1 && outputs.some((image) => bestForms(graph, image).length > 1))
        )
          match.dropped('other ways for outputs to share a pass');
        const inside = new Map(outputs.map((image) => [image, bestForms(graph, image)[0]]));
        return outputs.length > 1
          ? this.nest('loop', { ...emptyNest(graph, outputs), inside }, -1)
          : [];
      }),
      // The loop of an operand that is needed at the same pixel and nowhere else moves into its user's.
      rule<number>('merge-loops', 'localize', 'loop', ['nest'], (id) =>
        this.nest('nest', merge(nests.entries[id].nest, []), 0),
      ),
      choice('recompute', movedIn),
      choice('keep-rows', (entry, source) => {
        const { below = [], above = [] } = entry.work.reaches.get(source) ?? {};
        const rows = new Set([...entry.nest.rows, source]);
        return [...below, ...above].some(Boolean)
          ? movedIn(entry, source).map((nest) => ({ ...nest, rows }))
          : [];
      }),
      choice('store', ({ nest }, source) => [
        { ...nest, stored: new Set([...nest.stored, source]) },
      ]),

      // Every pixel tests the border, or else the interior has loops of its own.
      rule<number>('split-border', 'schedule', 'nest', ['region'], (id, match) => {
        if (!nests.isWorthScheduling(nests.entries[id]))
          return (match.dropped('all but the most promising nests'), []);
        return [true, false].map((split) =>
          term('region', match.lists.operands, { nest: id, split }),
        );
      }),
      rule<Pick<Scheduled, 'nest' | 'split'>>(
        'block',
        'schedule',
        'region',
        ['pass'],
        (region, match) =>
          this.schedules(region).map((scheduled) => term('pass', match.lists.operands, scheduled)),
      ),
    ];
  }

  /** One pass for each stage of one time step, as it is written, in running order. */
  plain(): (Stage & Omit<Scheduled, 'nest'>)[] {
    const [graph] = this.graphs;
    const tiles = tilesOf(graph.pipeline.shape, this.machine);
    return this.nests
      .stagesFor(graph, graph.outputs)
      .sort((a, b) => a.nest.results[0] - b.nest.results[0])
      .map((stage) => {
        const schedules = tiles.map((tile) => ({ split: true, tile, jam: 1 }));
        const isBest = (it: (typeof schedules)[0]): boolean =>
          passSeconds(stage.nest, stage.work, it, this.machine) <= stage.seconds;
        return { ...stage, ...(schedules.find(isBest) ?? schedules[0]) };
      });
  }

  /** Its children only bring the stages before it into the e-graph. */
  private form(place: Required<Place>): Term {
    const graph = this.graphs[place.graph];
    const nest = merge(emptyNest(graph, [place.image]), [
      [place.image, graph.forms(place.image)[place.form]],
    ]);
    const stages = [...nest.inside.values()]
      .flatMap(({ operands }) => operands)
      .filter((image) => graph.stages.has(image) || graph.nodes[image].op === 'input');
    return term(
      'form',
      [...new Set(stages)].map((image) => imageTerm(place.graph, image)),
      place,
    );
  }

  private nest(component: 'loop' | 'nest', nest: Nest, level: number): Term[] {
    const entry = this.nests.enter(nest, level);
    if (!entry) return [];
    const graph = this.graphs.indexOf(nest.graph);
    const sources = component === 'nest' ? entry.sources : [];
    return [
      term(
        component,
        sources.map((image) => imageTerm(graph, image)),
        entry.id,
      ),
    ];
  }

  /** Cache blocking and register blocking. */
  private schedules({ nest: id, split }: Pick<Scheduled, 'nest' | 'split'>): Scheduled[] {
    const { nest, work: single } = this.nests.entries[id];
    const { shape } = nest.graph.pipeline;
    const byJam = (split ? jamsOf(shape, this.machine) : [1]).map((jam) => {
      const work = jam === 1 ? single : workOf(nest, jam, true);
      return (work ? tilesOf(shape, this.machine) : [])
        .filter((tile) => jam === 1 || tile[tile.length - 2] >= jam)
        .map((tile) => {
          const seconds = passSeconds(nest, work ?? single, { split, tile, jam }, this.machine);
          return { nest: id, split, tile, jam, seconds };
        })
        .sort((a, b) => a.seconds - b.seconds);
    });
    const best = byJam
      .flat()
      .sort((a, b) => a.seconds - b.seconds)
      .slice(0, split ? SCHEDULES : 1);
    return [...new Set([...best, ...byJam.flatMap((list) => list.slice(0, 1))])];
  }
}

const imageTerm = (graph: number, image: number): Term => term('image', [], { graph, image });

/** A loop over a mask is of no use once the mask is unrolled. */
function bestForms(graph: Graph, image: number): readonly Node[] {
  const forms = graph.forms(image);
  const useful = forms.filter((form) => form.op !== 'conv' || !canUnroll(form.mask));
  return useful.length > 0 ? useful : forms;
}
