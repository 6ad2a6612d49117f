// What a graph does with given tiles, phase by phase. A *phase* is an outermost loop that creates
// tasks, or all that a creator does outside such loops. A *part* is one body that is run, of which a
// fused task has several. Only the first parts of a phase are listed, so a survey takes bounded time.
//
// What a slot gets is known only once its producer has been followed. So a graph with slots is one
// phase, whose parts come in the order of a run.
import { blocksOf, createsTasks, hasSlots } from '../../../emit/tasks/inspect.js';
import type {
  CountedLoop,
  TaskKind,
  TaskProgram,
  TaskStatement,
} from '../../../emit/tasks/program.js';
import { TaskError } from '../../../emit/tasks/runner.js';
import { Bodies } from '../estimate/bodies.js';
import { summaryOf } from '../estimate/control.js';
import { type Lineage, mayCreate } from '../estimate/lineage.js';
import { Rehearsal } from '../estimate/rehearsal.js';
import { type Creation, type Given, type Setting, Walk } from '../estimate/walk.js';

export interface Phase {
  readonly name: string;
  readonly creator: TaskKind;
  readonly loop?: CountedLoop;
  /** Its fusible loops, each with those around it. */
  readonly fusible: ReadonlyMap<number, readonly number[]>;
}

/** A pass of a fusible loop, within those of the loops around it. */
export interface Pass {
  readonly fusible: number;
  /** Tells one run of the loop from the next. */
  readonly run: number;
  readonly pass: number;
  readonly outer?: Pass;
}

export interface Part {
  readonly kind: TaskKind;
  readonly given: readonly Given[];
  readonly walk: Walk;
  readonly within?: Pass;
  /** In a graph with slots, the places of the parts that it waits for. */
  readonly after?: readonly number[];
}

export interface Sample {
  readonly parts: readonly Part[];
  /** How many times as many parts the phase has in the whole run. */
  readonly scale: number;
  /** The most passes of each fusible loop. */
  readonly passes: ReadonlyMap<number, number>;
  /** Whether parts are missing that `scale` does not make up for. */
  readonly isCut?: boolean;
}

const MOST_PARTS = 4096;
const MOST_REHEARSED = 16_384;
/** Of each kind, so many creators are followed closely, and the later ones are taken to be alike. */
const CLOSE_CREATORS = 6;
/** Counts over triangular loops need more samples than the work of a body does. */
const COUNTING_SAMPLES = 1500;
const MOST_CREATORS = 5000;
const MOST_WALKS = 32;
const FULL = Symbol('the sample is full');

function fusibleIn(statement: TaskStatement, around: readonly number[]): [number, number[]][] {
  const own = statement.kind === 'for' ? statement.fusible : undefined;
  const inner = blocksOf(statement)
    .flat()
    .flatMap((it) => fusibleIn(it, own === undefined ? around : [...around, own]));
  return own === undefined ? inner : [[own, [...around]], ...inner];
}

const outermostLoops = (body: readonly TaskStatement[]): CountedLoop[] =>
  body.flatMap((it) =>
    it.kind === 'for' && summaryOf(it.body).acts ? it : blocksOf(it).flatMap(outermostLoops),
  );

export function phasesOf(program: TaskProgram): Phase[] {
  const [first] = program.kinds;
  if (hasSlots(program)) return [{ name: first.name, creator: first, fusible: new Map() }];
  return program.kinds.filter(createsTasks).flatMap((creator) => [
    { name: creator.name, creator, fusible: new Map() },
    ...outermostLoops(creator.body).map((loop) => ({
      name:
        loop.fusible === undefined
          ? `${creator.name}.${loop.counter.name}`
          : program.fusible[loop.fusible],
      creator,
      loop,
      fusible: new Map(fusibleIn(loop, [])),
    })),
  ]);
}

interface Creator {
  readonly kind: TaskKind;
  readonly given: readonly Given[];
  readonly weight: number;
  readonly lineage?: Lineage;
}

interface Tally {
  /** The parts that the closely followed creators make, with their weights. */
  count: number;
  /** The creator that makes the most. */
  busiest?: { readonly creator: Creator; readonly count: number };
}

/** One sample for each phase. */
export function survey(setting: Setting, phases: readonly Phase[]): Sample[] {
  if (hasSlots(setting.program)) return [rehearse(setting)];
  const { kinds } = setting.program;
  const creatorKinds = new Set(phases.map(({ creator }) => creator));
  const counting = { ...setting, samples: COUNTING_SAMPLES };
  const tallies = phases.map((): Tally => ({ count: 0 }));
  const seen = new Map([...creatorKinds].map((kind) => [kind, { close: 0, weight: 0, all: 0 }]));
  const queue: Creator[] = [{ kind: kinds[0], given: [], weight: 1 }];
  for (const creator of queue) {
    const own = seen.get(creator.kind);
    if (!own) continue;
    const isClose = own.close++ < CLOSE_CREATORS;
    own.all += creator.weight;
    if (isClose) own.weight += creator.weight;
    const counts = phases.map(() => 0);
    const loose = phases.findIndex((it) => it.creator === creator.kind);
    let phase = loose;
    const walk: Walk = new Walk(counting, creator.kind, creator.given, {
      loop(loop, run) {
        const makesCreators = [...summaryOf(loop.body).created].some((n) => seen.has(kinds[n]));
        const outer = phase;
        if (outer === loose) phase = phases.findIndex((it) => it.loop === loop);
        if (isClose || makesCreators) run();
        phase = outer;
      },
      create({ site, given, weight }) {
        counts[phase] += weight;
        const [kind, lineage] = [kinds[site.task], { kind: creator.kind, outer: creator.lineage }];
        if (seen.has(kind) && queue.length < MOST_CREATORS && mayCreate(kind, lineage, walk))
          queue.push({ kind, given, weight: weight * creator.weight, lineage });
      },
    });
    walk.run();
    if (!isClose) continue;
    counts.forEach((count, n) => {
      tallies[n].count += count * creator.weight;
      if (count > (tallies[n].busiest?.count ?? 0)) tallies[n].busiest = { creator, count };
    });
  }

  const bodies = new Bodies(setting, MOST_WALKS);
  return phases.map((phase, n) => {
    const { count, busiest } = tallies[n];
    const own = seen.get(phase.creator);
    if (!busiest || !own) return { parts: [], scale: 0, passes: new Map() };
    const listed = list(setting, bodies, phase, busiest.creator);
    const share = listed.parts.length < MOST_PARTS ? busiest.count : MOST_PARTS;
    return { ...listed, scale: (count * own.all) / own.weight / share };
  });
}

function rehearse(setting: Setting): Sample {
  const blocks = setting.program.arrays.map(({ axes }) => axes.map(() => 1));
  const layout = { ...setting.layout, blocks, fusion: [] };
  const rehearsal = new Rehearsal({ ...setting, layout }, MOST_WALKS, MOST_REHEARSED);
  const parts: Part[] = [];
  try {
    for (const part of rehearsal.parts())
      parts.push({ ...part, after: rehearsal.running.predecessors.map(({ order }) => order) });
  } catch (error) {
    // A guess or the cut may be the cause, so only a run says that the graph is faulty.
    if (!(error instanceof TaskError)) throw error;
  }
  return { parts, scale: 1, passes: new Map(), isCut: rehearsal.isCut };
}

function list(
  setting: Setting,
  bodies: Bodies,
  phase: Phase,
  { kind: creator, given }: Creator,
): Omit<Sample, 'scale'> {
  const [parts, passes] = [new Array<Part>(), new Map<number, number>()];
  let [depth, runs] = [0, 0];
  let within: Pass | undefined;
  const create = ({ site, given: handed }: Creation): void => {
    if (depth === 0 && phase.loop) return;
    const kind = setting.program.kinds[site.task];
    parts.push({ kind, given: handed, walk: bodies.of(kind, handed), within });
    if (parts.length === MOST_PARTS) throw FULL;
  };
  try {
    new Walk(setting, creator, given, {
      exact: true,
      create,
      loop(loop, run) {
        if (depth === 0 && loop !== phase.loop) return;
        const outer = within;
        if (loop.fusible !== undefined)
          within = { fusible: loop.fusible, run: runs++, pass: 0, outer };
        depth++;
        run();
        depth--;
        within = outer;
      },
      pass({ fusible }, pass, all) {
        if (fusible === undefined || !within) return;
        within = { ...within, pass };
        passes.set(fusible, Math.max(all, passes.get(fusible) ?? 0));
      },
    }).run();
  } catch (thrown) {
    if (thrown !== FULL) throw thrown;
  }
  return { parts, passes };
}
