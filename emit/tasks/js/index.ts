// The `js` target of the task form: it runs a program on this thread, counts what its tasks do, and
// writes it as a module.
import type { SourceFile } from '../../distributed/compiled.js';
import { fileStem } from '../../text.js';
import type { Census } from '../census.js';
import type { Layout } from '../layout.js';
import type { TaskProgram } from '../program.js';
import { type TaskCall, TaskError, type TaskRunner } from '../runner.js';
import { printBodies } from './bodies.js';
import { Tally } from './census.js';
import { execute } from './execute.js';
import { Faults } from './faults.js';
import { History } from './history.js';
import { type Counters, instrumented } from './instrument.js';
import { Ledger } from './ledger.js';
import { outlineOf } from './outline.js';
import { ReadyTasks } from './ready.js';
import type { Part, Region, Task } from './records.js';
import { printModule } from './standalone.js';
import { Storage } from './storage.js';

type Body = (ledger: Ledger, ...given: unknown[]) => Generator<unknown, void>;

const compile = (program: TaskProgram, counters?: Counters): Body[] =>
  new Function(`'use strict';\nreturn ${printBodies(program, counters)};`)() as Body[];

function openLedger(program: TaskProgram, { layout, arrays, seed }: TaskCall): Ledger {
  const outline = outlineOf(program, layout);
  program.arrays.forEach(({ role }, place) => {
    if (role === 'output' || role === 'workspace') arrays[place].fill(0);
  });
  return new Ledger(
    outline,
    new Faults(outline.kinds, TaskError),
    new Storage(outline, arrays),
    new ReadyTasks(seed),
    outline.mayRace ? new History(outline.order === 'creation') : undefined,
  );
}

/** Hands an instrumented body its counters, and afterwards adds them to the tally. */
class Meter {
  readonly flops = new Float64Array(1);
  private watched: { region: Region; counts: Float64Array }[] = [];

  constructor(private readonly tally: Tally) {}

  watch(region: Region): Float64Array {
    const counts = new Float64Array(2);
    this.tally.addAccesses(region, 0, 0);
    this.watched.push({ region, counts });
    return counts;
  }

  settle(): void {
    this.tally.addFlops(this.flops[0]);
    for (const { region, counts } of this.watched)
      this.tally.addAccesses(region, counts[0], counts[1]);
    this.flops[0] = 0;
    this.watched = [];
  }
}

export interface JavaScriptTasks extends TaskRunner {
  /** Runs an instrumented build, which gives the same results. */
  count(call: TaskCall): Promise<Census>;
}

export function loadJavaScriptTasks(program: TaskProgram): JavaScriptTasks {
  let plain: Body[] | undefined;
  let counting: Body[] | undefined;
  return {
    async run(call) {
      const bodies = (plain ??= compile(program));
      const ledger = openLedger(program, call);
      return execute(ledger, (part) => bodies[part.kind](ledger, ...part.arguments), call);
    },
    async count(call) {
      if (!counting) {
        const build = instrumented(program);
        counting = compile(build.program, build.counters);
      }
      const bodies = counting;
      const ledger = openLedger(program, call);
      const tally = new Tally(ledger);
      const meter = new Meter(tally);
      function* start(part: Part, task: Task): Generator<unknown, void> {
        if (part === task.parts[0]) tally.begin(task);
        yield* bodies[part.kind](ledger, meter, ...part.arguments);
        meter.settle();
      }
      await execute(ledger, start, { signal: call.signal });
      return tally.census();
    },
  };
}

/** One module, which exports `run` and imports nothing. */
export const printJavaScriptTasks = (
  program: TaskProgram,
  layout: Layout,
  name = program.name,
): Promise<SourceFile[]> =>
  Promise.resolve([{ name: `${fileStem(name)}.mjs`, text: printModule(program, layout) }]);
