// The promising loop nests of each image, by a beam search. A nest of level n has made n choices, each
// for the highest of its sources that is still open. A level is worked out when it is first asked for.
import type { Machine } from '../../../emit/machine.js';
import type { Graph } from './graph.js';
import { bestForms } from './masks.js';
import { canKeepRows, merge, nestOf, sourcesOf, workOf, type Nest, type Work } from './nest.js';
import { bestSchedule, type Blocking } from './tiles.js';

export type Choice = 'recompute' | 'keep-rows' | 'store';

/** An image of one of the graphs, or else all its outputs together. */
interface Owner {
  readonly graph: number;
  readonly image?: number;
}

export interface NestPlace extends Owner {
  readonly level: number;
  readonly index: number;
}

/** A nest in its best tile. */
export interface Stage extends Blocking {
  readonly nest: Nest;
  readonly work: Work;
  readonly sources: readonly number[];
}

interface Entry extends Stage {
  readonly place: NestPlace;
  /** Its seconds with those of all the stages before it, if each were a pass. */
  readonly total: number;
  readonly parent?: Entry;
  readonly choice?: Choice;
}

type Step = Pick<Entry, 'nest' | 'parent' | 'choice'>;

/** Of the nests for one image that have made equally many choices, this many go on to the next. */
const BEAM = 6;
/** Of the nests for one image that have the same sources, this many get schedules. */
const SCHEDULED = 2;
/** A nest takes in at most this many stages. */
const MOST_LEVELS = 32;
/** Once the lower levels of all images have this many nests, none takes in another stage. */
const MOST_NESTS = 30_000;

const UNPROMISING = 'all but the most promising nests';

export class Nests {
  private readonly beams = new Map<string, Entry[][]>();
  private readonly scheduled = new Map<Entry[][], Set<Entry>>();
  /** For each level, the nests of all images below it. */
  private readonly counts = [0];
  private readonly stages = new Map<Graph, Stage[]>();
  private readonly upstreams = new Map<string, number>();

  /** @param isLate Once it holds, no level is added, so that there is time to schedule the nests. */
  constructor(
    private readonly graphs: readonly Graph[],
    readonly machine: Machine,
    private readonly isLate: () => boolean = () => false,
  ) {}

  at(place: NestPlace): Entry {
    return this.levels(place, place.level)[place.level][place.index];
  }

  /** The nests that one choice makes of this one. */
  after(place: NestPlace, choice: Choice, dropped: (what: string) => void): Entry[] {
    const entry = this.at(place);
    if (openSources(entry).length === 0) return [];
    const levels = this.levels(place, place.level + 1);
    const next = levels.at(place.level + 1);
    if (!next) dropped('larger nests, for which there was no time');
    else if (!this.leaders(levels[place.level]).includes(entry)) dropped(UNPROMISING);
    return next?.filter((it) => it.parent === entry && it.choice === choice) ?? [];
  }

  isWorthScheduling(place: NestPlace, dropped: (what: string) => void): boolean {
    const levels = this.levels(place, Infinity);
    const best = this.scheduled.get(levels) ?? bestForEachSources(levels.flat());
    this.scheduled.set(levels, best);
    const isWorth = best.has(this.at(place));
    if (!isWorth) dropped(UNPROMISING);
    return isWorth;
  }

  /** The stages of these images and all that those need, each as it is written and in a nest alone. */
  stagesFor(graph: Graph, images: readonly number[]): Stage[] {
    const known = this.stages.get(graph) ?? [];
    this.stages.set(graph, known);
    const [needed, stages] = [new Set(images), new Array<Stage>()];
    for (const image of needed) {
      if (!graph.stages.has(image)) continue;
      known[image] ??= this.stage(nestOf(graph, [[image, graph.nodes[image]]]), false) as Stage;
      stages.push(known[image]);
      for (const source of known[image].sources) needed.add(source);
    }
    return stages;
  }

  /** At least up to `level`, unless an empty one comes first or the time is up. */
  private levels({ graph, image }: Owner, level: number): Entry[][] {
    const key = `${graph} ${image}`;
    const levels = this.beams.get(key) ?? [];
    this.beams.set(key, levels);
    while (levels.length <= level && levels.at(-1)?.length !== 0) {
      const parents = this.leaders(levels.at(-1) ?? []);
      if (parents.length > 0 && this.isLate()) break;
      const steps = levels.length > 0 ? stepsFrom(parents) : firstSteps(this.graphs[graph], image);
      const entries: Entry[] = [];
      for (const step of steps) {
        const place = { graph, image, level: levels.length, index: entries.length };
        // Leaving a source stored changes no work, but that of level 0 was counted without a bound.
        const isSame = step.choice === 'store' && place.level > 1;
        const stage = isSame ? step.parent : this.stage(step.nest, place.level > 0);
        if (stage) entries.push({ ...stage, ...step, place, total: this.totalOf(graph, stage) });
      }
      levels.push(entries);
    }
    return levels;
  }

  /** Those of one level that go on to the next. */
  private leaders(entries: readonly Entry[]): Entry[] {
    const best = entries.toSorted((a, b) => a.total - b.total).slice(0, BEAM);
    const open = entries.filter((it) => best.includes(it) && openSources(it).length > 0);
    const level = open.at(0)?.place.level ?? MOST_LEVELS;
    return level < MOST_LEVELS && this.countBelow(level) < MOST_NESTS ? open : [];
  }

  private countBelow(level: number): number {
    return (this.counts[level] ??= this.graphs.reduce(
      (sum, { stages, outputs }, graph) => {
        const sizeOf = (image?: number): number =>
          this.levels({ graph, image }, level - 1).at(level - 1)?.length ?? 0;
        // A set visits the stages that forms add while it is iterated.
        for (const image of stages) sum += sizeOf(image);
        return outputs.length > 1 ? sum + sizeOf() : sum;
      },
      this.countBelow(level - 1),
    ));
  }

  /** Nothing, if the nest cannot be built. One that has made no choice, and is not `bounded`, always can. */
  private stage(nest: Nest, bounded: boolean): Stage | undefined {
    const work = workOf(nest, 1, bounded);
    if (!work || !canKeepRows(nest, work)) return undefined;
    return { nest, work, sources: sourcesOf(nest), ...bestSchedule(nest, work, this.machine) };
  }

  private totalOf(graph: number, { seconds, sources }: Stage): number {
    const key = `${graph} ${String(sources)}`;
    const upstream =
      this.upstreams.get(key) ??
      this.stagesFor(this.graphs[graph], sources).reduce((sum, it) => sum + it.seconds, 0);
    this.upstreams.set(key, upstream);
    return seconds + upstream;
  }
}

const openSources = ({ nest: { graph, stored }, sources }: Stage): number[] =>
  sources.filter((image) => graph.stages.has(image) && !stored.has(image));

/** A nest for each of an image's best forms, or one for all outputs. */
function firstSteps(graph: Graph, image: number | undefined): Step[] {
  if (image !== undefined)
    return bestForms(graph, image).map((form) => ({ nest: nestOf(graph, [[image, form]]) }));
  const forms = graph.outputs.map((output) => [output, bestForms(graph, output)[0]] as const);
  return [{ nest: nestOf(graph, forms) }];
}

function stepsFrom(parents: readonly Entry[]): Step[] {
  const steps = parents.map((parent): Step[][] => {
    const { nest, work } = parent;
    const { graph } = nest;
    const source = openSources(parent).reduce((a, b) => (graph.ranks[b] > graph.ranks[a] ? b : a));
    const merged = bestForms(graph, source).map((form) => merge(nest, [[source, form]]));
    const { below = [], above = [] } = work.reaches.get(source) ?? {};
    const kept = [...below, ...above].some(Boolean) ? merged : [];
    const [rows, stored] = [nest.rows, nest.stored].map((it) => new Set([...it, source]));
    return [
      merged.map((it) => ({ parent, choice: 'recompute', nest: it })),
      kept.map((it) => ({ parent, choice: 'keep-rows', nest: { ...it, rows } })),
      [{ parent, choice: 'store', nest: { ...nest, stored } }],
    ];
  });
  // Of two that cost the same the earlier wins, so the simpler choices come first.
  return [0, 1, 2].flatMap((choice) => steps.flatMap((it) => it[choice]));
}

function bestForEachSources(entries: readonly Entry[]): Set<Entry> {
  const counts = new Map<string, number>();
  const isAmongBest = ({ sources }: Entry): boolean => {
    const key = String(sources.toSorted((a, b) => a - b));
    const before = counts.get(key) ?? 0;
    counts.set(key, before + 1);
    return before < SCHEDULED;
  };
  // Leaving a source stored gives the same pass again.
  const passes = entries.filter(({ choice }) => choice !== 'store');
  return new Set(passes.sort((a, b) => a.seconds - b.seconds).filter(isAmongBest));
}
