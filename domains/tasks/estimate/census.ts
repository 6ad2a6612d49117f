// A census from the program alone: every creator is followed, with the books that a run would keep,
// and the work of each body is worked out from its loops.
import type { Census } from '../../../emit/tasks/census.js';
import { Tally } from '../../../emit/tasks/js/census.js';
import { Ledger } from '../../../emit/tasks/js/ledger.js';
import { outlineOf } from '../../../emit/tasks/js/outline.js';
import type { Event, Part, Region, Value } from '../../../emit/tasks/js/records.js';
import type { Layout } from '../../../emit/tasks/layout.js';
import type { View } from '../../../emit/tasks/program.js';
import type { TaskGraph } from '../graph.js';
import { Bodies } from './bodies.js';
import { summaryOf } from './control.js';
import { type Lineage, mayCreate } from './lineage.js';
import { type Given, type Piece, type Signal, Walk, type Watcher } from './walk.js';

const SAMPLES = 20_000;
const MOST_WALKS = 4096;

const isSignal = (given: Given): given is Signal =>
  typeof given === 'object' && !('shape' in given);

/** Goes through all tasks with no data, in the order of a counted run, and looks for no race. */
export function estimateCensus({ program, typical }: TaskGraph, layout: Layout): Census {
  const setting = { program, layout, typical, samples: SAMPLES };
  const bodies = new Bodies(setting, MOST_WALKS);
  const ledger = new Ledger(outlineOf(program, layout));
  const tally = new Tally(ledger);
  /** What a created task is given, by the list that the ledger hands back for it. */
  const calls = new WeakMap<readonly Value[], { given: readonly Given[]; lineage: Lineage }>();
  const made = new WeakMap<object, Value>();

  function inLedger(given: Given): Value {
    if (typeof given !== 'object') return given ?? NaN;
    const { array, family, at, name } = given as Piece & Signal;
    if (family) return ledger.event(program.events.indexOf(family), at ?? []);
    if (array) {
      const place = program.arrays.indexOf(array);
      const cut = at?.filter((_, axis) => array.axes[axis].kind !== 'whole');
      return cut ? ledger.tile(place, cut) : ledger.all(place);
    }
    const value = made.get(given) ?? ledger.makeEvent(name);
    made.set(given, value);
    return value;
  }
  const eventOf = (signal: Signal): Event => inLedger(signal) as Event;

  function perform(part: Part): void {
    tally.begin();
    const kind = program.kinds[part.kind];
    const { given = [], lineage: outer } = calls.get(part.arguments) ?? {};
    const counters = new Map<View, Float64Array>();
    kind.parameters.forEach((it, n) => {
      if (it.kind === 'view') counters.set(it, tally.watch(part.arguments[n] as Region));
    });
    const watcher: Watcher = {
      exact: true,
      create({ site, given: handed, after, satisfies }) {
        const lineage = { kind, outer };
        if (mayCreate(program.kinds[site.task], lineage, walk)) {
          const values = handed.map(inLedger);
          calls.set(values, { given: handed, lineage });
          return ledger.create(site.task, values, after.map(eventOf), satisfies.map(eventOf));
        }
        // Tasks that wait for what the cut one would do must still run.
        for (const event of [...satisfies, ...handed.filter(isSignal)].map(eventOf))
          if (!event.satisfier) ledger.satisfy(event);
      },
      satisfy: (event) => ledger.satisfy(eventOf(event)),
      make(view, block) {
        const region = ledger.makeBlock(view.name, view.elements.type, block.shape);
        made.set(block, region);
        counters.set(view, tally.watch(region));
      },
      loop({ fusible }, run) {
        if (fusible !== undefined) ledger.beginLoop(fusible);
        run();
        if (fusible !== undefined) ledger.endLoop();
      },
      pass: ({ fusible }) => void (fusible !== undefined && ledger.nextPass()),
    };
    const { acts } = summaryOf(kind.body);
    const walk: Walk = acts ? new Walk(setting, kind, given, watcher) : bodies.of(kind, given);
    if (acts) walk.run();

    tally.flops[0] = Math.round(walk.flops);
    for (const [{ elements }, counts] of counters) {
      const { loads = 0, stores = 0 } = walk.accesses.get(elements) ?? {};
      [counts[0], counts[1]] = [Math.round(loads), Math.round(stores)];
    }
    tally.settle(walk.guesses > 0);
  }

  for (let task = ledger.begin(); task; task = ledger.begin()) {
    for (const part of task.parts) perform((ledger.part = part));
    ledger.end();
  }
  return tally.census();
}
