// The loop nests that the rules have made, with the estimates that keep their number in bounds.
import type { Machine } from '../../../emit/machine.js';
import type { Graph } from './graph.js';
import { canKeepRows, merge, sourcesOf, workOf, type Nest, type Work } from './nest.js';
import { passSeconds } from './roofline.js';
import { tilesOf } from './tiles.js';

export interface Entry {
  readonly id: number;
  readonly nest: Nest;
  readonly work: Work;
  readonly sources: readonly number[];
  /** How many of its sources have been moved in or left stored. Negative before its loops are merged. */
  readonly level: number;
  /** Its time in the best tile. */
  readonly seconds: number;
  /** With that of all the stages before it, if each were a pass. */
  readonly total: number;
}

/** A nest that computes one stage as it is written, and loads all others. */
export type Stage = Pick<Entry, 'nest' | 'work' | 'sources' | 'seconds'>;

/** Of the nests for one image that have made equally many choices, this many go on to the next. */
const BEAM = 6;
/** Of the nests for one image that have the same sources, this many get schedules. */
const SCHEDULED = 2;

export class Nests {
  readonly entries: Entry[] = [];
  private readonly known = new Map<string, Entry | undefined>();
  private readonly rivals = new Map<string, Entry[]>();
  private readonly stages = new Map<Graph, Stage[]>();
  private readonly upstreams = new Map<string, number>();

  constructor(
    private readonly graphs: readonly Graph[],
    private readonly machine: Machine,
  ) {}

  /** Nothing, if the nest cannot be built. One that has made no choice yet always can. */
  enter(nest: Nest, level: number): Entry | undefined {
    const { graph, inside, rows, stored } = nest;
    const choices = [...inside].flatMap(([image, form]) =>
      graph.stages.has(image)
        ? `${image}:${graph.forms(image).indexOf(form)}${rows.has(image) ? 'r' : ''}`
        : [],
    );
    const key = `${this.ownerOf(nest)} ${level} ${String(choices.sort())} ${String([...stored])}`;
    if (this.known.has(key)) return this.known.get(key);
    const work = workOf(nest, 1, level > 0);
    const entry = work && canKeepRows(nest, work) ? this.create(nest, work, level) : undefined;
    this.known.set(key, entry);
    return entry;
  }

  isPromising(entry: Entry): boolean {
    return this.rank(this.beamKey(entry), entry, 'total') < BEAM;
  }

  isWorthScheduling(entry: Entry): boolean {
    const key = this.sourceKey(entry);
    return (
      this.rivals.get(key)?.includes(entry) === true && this.rank(key, entry, 'seconds') < SCHEDULED
    );
  }

  /** The stages of these images, and all that those need. */
  stagesFor(graph: Graph, images: readonly number[]): Stage[] {
    const known = this.stages.get(graph) ?? [];
    this.stages.set(graph, known);
    const [needed, stages] = [new Set(images), new Array<Stage>()];
    for (const image of needed) {
      if (!graph.stages.has(image)) continue;
      stages.push((known[image] ??= this.stage(graph, image)));
      for (const source of known[image].sources) needed.add(source);
    }
    return stages;
  }

  private create(nest: Nest, work: Work, level: number): Entry {
    const sources = sourcesOf(nest);
    const seconds = this.secondsOf(nest, work);
    const total = level < 0 ? Infinity : seconds + this.upstream(nest.graph, sources);
    const entry = { id: this.entries.length, nest, work, sources, level, seconds, total };
    this.entries.push(entry);
    if (level < 0) return entry;
    this.file(this.beamKey(entry), entry);
    // Leaving a source stored gives the same pass again.
    const key = this.sourceKey(entry);
    if (!this.rivals.get(key)?.some((other) => other.nest.inside === nest.inside))
      this.file(key, entry);
    return entry;
  }

  private secondsOf(nest: Nest, work: Work): number {
    const tiles = tilesOf(nest.graph.pipeline.shape, this.machine);
    return Math.min(
      ...tiles.map((tile) => passSeconds(nest, work, { split: true, tile, jam: 1 }, this.machine)),
    );
  }

  private upstream(graph: Graph, sources: readonly number[]): number {
    const key = `${this.graphs.indexOf(graph)} ${String(sources)}`;
    const total =
      this.upstreams.get(key) ??
      this.stagesFor(graph, sources).reduce((sum, { seconds }) => sum + seconds, 0);
    this.upstreams.set(key, total);
    return total;
  }

  private stage(graph: Graph, image: number): Stage {
    const nest = merge(emptyNest(graph, [image]), [[image, graph.nodes[image]]]);
    const work = workOf(nest, 1, false) as Work;
    return { nest, work, sources: sourcesOf(nest), seconds: this.secondsOf(nest, work) };
  }

  private rank(key: string, entry: Entry, by: 'total' | 'seconds'): number {
    const isAhead = (other: Entry): boolean =>
      other[by] < entry[by] || (other[by] === entry[by] && other.id < entry.id);
    return this.rivals.get(key)?.filter(isAhead).length ?? 0;
  }

  private file(key: string, entry: Entry): void {
    this.rivals.set(key, [...(this.rivals.get(key) ?? []), entry]);
  }

  private ownerOf({ graph, results }: Nest): string {
    return `${this.graphs.indexOf(graph)} ${String(results)}`;
  }

  private beamKey({ nest, level }: Entry): string {
    return `${this.ownerOf(nest)} at ${level}`;
  }

  private sourceKey({ nest, sources }: Entry): string {
    return `${this.ownerOf(nest)} from ${String(sources.toSorted((a, b) => a - b))}`;
  }
}

export const emptyNest = (graph: Graph, results: readonly number[]): Nest => ({
  graph,
  results,
  inside: new Map(),
  rows: new Set(),
  stored: new Set(),
});
