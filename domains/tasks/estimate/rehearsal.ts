// Goes through the tasks of a graph with no data, in the order of a counted run and with the books
// that it would keep. It looks for no race.
import { Ledger } from '../../../emit/tasks/js/ledger.js';
import { type Form, outlineOf } from '../../../emit/tasks/js/outline.js';
import type { Event, Part, Region, Value } from '../../../emit/tasks/js/records.js';
import type { Layout } from '../../../emit/tasks/layout.js';
import type { TaskKind, View } from '../../../emit/tasks/program.js';
import { Bodies } from './bodies.js';
import { summaryOf } from './control.js';
import { type Lineage, mayCreate } from './lineage.js';
import {
  type Given,
  GUESSED_PASSES,
  type Piece,
  type Setting,
  type Signal,
  Walk,
  type Watcher,
} from './walk.js';

/** One body, as it would have run. */
export interface Rehearsed {
  readonly kind: TaskKind;
  readonly given: readonly Given[];
  readonly walk: Walk;
  /** What each of its views is, those that it has made too. */
  readonly regions: readonly (readonly [View, Region])[];
}

const FULL = Symbol('no more may be created');

/** A guess may name a tile beyond the end of its array. */
const liesOutside = (given: Given): boolean =>
  typeof given === 'object' && 'array' in given && given.shape.includes(0);

export class Rehearsal extends Ledger {
  /** Whether some task or block was left out, since there were too many. */
  isCut = false;
  private readonly bodies: Bodies;
  private readonly lineages = new WeakMap<readonly Value[], Lineage>();
  /** What the ledger has for each thing that a walk has, and the other way. */
  private readonly values = new WeakMap<object, Value>();
  private readonly givens = new WeakMap<object, Piece | Signal>();
  /** The events of tasks that were not followed, whose blocks are therefore unknown. */
  private readonly unknown = new WeakSet<Event>();
  /** The arrays that some task was given whole, which names each of their tiles. */
  private readonly wholes = new Set<number>();

  /** @param room How many tasks, made blocks and tiles of whole arrays there may be. */
  constructor(
    private readonly setting: Setting & { readonly layout: Layout },
    mostWalks: number,
    private room = Infinity,
  ) {
    super(outlineOf(setting.program, setting.layout));
    this.bodies = new Bodies(setting, mostWalks);
  }

  /** Each is given while it is still the running part. Throws the `TaskError` of a faulty graph. */
  *parts(): Generator<Rehearsed> {
    for (let task = this.begin(); task; task = this.begin()) {
      for (const part of task.parts) yield this.perform((this.part = part));
      this.end();
    }
  }

  protected override receive(event: Event, form: Form): Region {
    if (!this.unknown.has(event)) return super.receive(event, form);
    const [{ name }, shape] = [event, new Array<number>(form.rank).fill(GUESSED_PASSES)];
    const region = this.makeBlock(name, form.type, shape);
    this.givens.set(region, { name, shape, start: region.start, guessed: true });
    return region;
  }

  private recordOf(given: Given): Value {
    if (typeof given !== 'object') return given ?? NaN;
    const value = this.values.get(given) ?? this.find(given as Piece & Signal);
    this.values.set(given, value);
    this.givens.set(value as object, given);
    return value;
  }

  private find({ array, family, at, name }: Piece & Signal): Value {
    const { program } = this.setting;
    if (family) return this.event(program.events.indexOf(family), at ?? []);
    if (!array) return this.makeEvent(name);
    const place = program.arrays.indexOf(array);
    const cut = at?.filter((_, axis) => array.axes[axis].kind !== 'whole');
    if (cut) return this.tile(place, cut);
    if (!this.wholes.has(place))
      this.takeRoom(this.outline.arrays[place].axes.reduce((all, { tiles }) => all * tiles, 1));
    this.wholes.add(place);
    return this.all(place);
  }

  private takeRoom(records: number): void {
    if ((this.room -= records) < 0) throw FULL;
  }

  private givenOf(value: Value): Given {
    if (typeof value === 'number') return Number.isNaN(value) ? undefined : value;
    const given = this.givens.get(value) as Piece | Signal;
    this.values.set(given, value);
    return given;
  }

  /** Tasks that wait for what a task which is not followed would do must still run. */
  private assume(events: readonly Event[]): void {
    for (const event of events) {
      if (event.satisfier) continue;
      this.unknown.add(event);
      this.satisfy(event);
    }
  }

  private perform(part: Part): Rehearsed {
    const { kinds } = this.setting.program;
    const kind = kinds[part.kind];
    const given = part.arguments.map((value) => this.givenOf(value));
    const regions = kind.parameters.flatMap((it, n): [View, Region][] =>
      it.kind === 'view' ? [[it, part.arguments[n] as Region]] : [],
    );
    const { acts, created } = summaryOf(kind.body);
    const work = created.size === 0 ? this.bodies.of(kind, given) : undefined;
    if (work && !acts) return { kind, given, regions, walk: work };

    const eventOf = (signal: Given): Event => this.recordOf(signal) as Event;
    const watcher: Watcher = {
      exact: true,
      skims: work !== undefined,
      create: ({ site, given: handed, after, satisfies }) => {
        this.takeRoom(1);
        const [child, lineage] = [
          kinds[site.task],
          { kind, outer: this.lineages.get(part.arguments) },
        ];
        const isAstray = walk.guesses > 0 && handed.some(liesOutside);
        if (isAstray || !mayCreate(child, lineage, walk)) {
          const owed = handed.filter((_, n) => child.parameters[n].kind === 'event');
          return this.assume([...satisfies, ...owed].map(eventOf));
        }
        const values = handed.map((it) => this.recordOf(it));
        this.lineages.set(values, lineage);
        this.create(site.task, values, after.map(eventOf), satisfies.map(eventOf));
      },
      satisfy: (event, block) =>
        this.satisfy(eventOf(event), block && (this.recordOf(block) as Region)),
      returns: (result) => {
        const value = this.recordOf(result) as Region | Event;
        if (!this.unknown.has(value as Event)) return this.returns(value);
        for (const event of this.running.satisfies) this.unknown.add(event);
      },
      make: (view, block) => {
        this.takeRoom(1);
        const region = this.makeBlock(view.name, view.elements.type, block.shape);
        this.values.set(block, region);
        regions.push([view, region]);
      },
      loop: ({ fusible }, run) => {
        if (fusible !== undefined) this.beginLoop(fusible);
        run();
        if (fusible !== undefined) this.endLoop();
      },
      pass: ({ fusible }) => void (fusible !== undefined && this.nextPass()),
    };
    const walk: Walk = new Walk(this.setting, kind, given, watcher);
    try {
      walk.run();
    } catch (thrown) {
      if (thrown !== FULL) throw thrown;
      this.isCut = true;
    }
    return { kind, given, regions, walk: work ?? walk };
  }
}
