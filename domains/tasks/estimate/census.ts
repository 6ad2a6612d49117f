// A census from the program alone: every creator is followed, with the books that a run would keep,
// and the work of each body is worked out from its loops.
import type { Census } from '../../../emit/tasks/census.js';
import { takeCensus } from '../../../emit/tasks/js/census.js';
import type { Ledger } from '../../../emit/tasks/js/ledger.js';
import type { Event, Region, Value } from '../../../emit/tasks/js/records.js';
import type { Layout } from '../../../emit/tasks/layout.js';
import type { TaskProgram, View } from '../../../emit/tasks/program.js';
import type { TaskGraph } from '../graph.js';
import { Bodies } from './bodies.js';
import { summaryOf } from './control.js';
import { type Lineage, mayCreate } from './lineage.js';
import { type Given, type Piece, type Signal, Walk, type Watcher } from './walk.js';

const SAMPLES = 20_000;
const MOST_WALKS = 4096;

/** What a created task is given, by the list that the ledger hands back for it. */
type Calls = WeakMap<readonly Value[], { given: readonly Given[]; lineage: Lineage }>;

export function estimateCensus({ program, typical }: TaskGraph, layout: Layout): Census {
  const setting = { program, layout, typical, samples: SAMPLES };
  const bodies = new Bodies(setting, MOST_WALKS);
  const calls: Calls = new WeakMap();
  const made = new WeakMap<object, Value>();

  return takeCensus(program, layout, (part, ledger, tally) => {
    const kind = program.kinds[part.kind];
    const { given = [], lineage: outer } = calls.get(part.arguments) ?? {};
    const regions = new Map<View, Region>();
    kind.parameters.forEach((parameter, n) => {
      if (parameter.kind === 'view') regions.set(parameter, part.arguments[n] as Region);
    });
    const valueOf = (it: Given): Value => inLedger(it, program, ledger, made);
    const eventOf = (it: Signal): Event => valueOf(it) as Event;
    const watcher: Watcher = {
      exact: true,
      create({ site, given: handed, after, satisfies }) {
        const lineage = { kind, outer };
        // Tasks that wait for what the cut one would do must still run.
        if (!mayCreate(program.kinds[site.task], lineage, walk)) return standIn(satisfies, handed);
        const values = handed.map(valueOf);
        calls.set(values, { given: handed, lineage });
        ledger.create(site.task, values, after.map(eventOf), satisfies.map(eventOf));
      },
      satisfy: (event) => ledger.satisfy(eventOf(event)),
      make(view, block) {
        const region = ledger.makeBlock(view.name, view.elements.type, block.shape);
        made.set(block, region);
        tally.addAccesses(region, 0, 0);
        regions.set(view, region);
      },
      loop({ fusible }, run) {
        if (fusible !== undefined) ledger.beginLoop(fusible);
        run();
        if (fusible !== undefined) ledger.endLoop();
      },
      pass: ({ fusible }) => void (fusible !== undefined && ledger.nextPass()),
    };
    function standIn(satisfies: readonly Signal[], handed: readonly Given[]): void {
      const signals = handed.filter(
        (it): it is Signal => typeof it === 'object' && !('shape' in it),
      );
      for (const event of [...satisfies, ...signals].map(eventOf))
        if (!event.satisfier) ledger.satisfy(event);
    }
    const acts = summaryOf(kind.body).acts;
    const walk: Walk = acts ? new Walk(setting, kind, given, watcher) : bodies.of(kind, given);
    if (acts) walk.run();

    tally.addFlops(Math.round(walk.flops));
    for (const [view, region] of regions) {
      const { loads = 0, stores = 0 } = walk.accesses.get(view.elements) ?? {};
      tally.addAccesses(region, Math.round(loads), Math.round(stores));
    }
    if (walk.guesses > 0) tally.guess();
  });
}

function inLedger(
  given: Given,
  { arrays, events }: TaskProgram,
  ledger: Ledger,
  made: WeakMap<object, Value>,
): Value {
  if (typeof given !== 'object') return given ?? NaN;
  const { array, family, at, name } = given as Piece & Signal;
  if (family) return ledger.event(events.indexOf(family), at ?? []);
  if (array) {
    const cut = at?.filter((_, axis) => array.axes[axis].kind !== 'whole');
    return cut ? ledger.tile(arrays.indexOf(array), cut) : ledger.all(arrays.indexOf(array));
  }
  const value = made.get(given) ?? ledger.makeEvent(name);
  made.set(given, value);
  return value;
}
