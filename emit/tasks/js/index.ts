// The `js` target of the task form: it runs a program on this thread, counts what its tasks do, and
// writes it as a module.
import type { SourceFile } from '../../distributed/compiled.js';
import { fileStem } from '../../text.js';
import type { Census } from '../census.js';
import type { Layout } from '../layout.js';
import type { TaskProgram } from '../program.js';
import type { TaskCall, TaskRunner } from '../runner.js';
import { printBodies } from './bodies.js';
import { Tally } from './census.js';
import { type Body, execute } from './execute.js';
import { type Counters, instrumented } from './instrument.js';
import { Ledger } from './ledger.js';
import { outlineOf } from './outline.js';

const compile = (program: TaskProgram, counters?: Counters): Body[] =>
  new Function(`'use strict';\nreturn ${printBodies(program, counters)};`)() as Body[];

function openLedger(program: TaskProgram, { layout, arrays, seed }: TaskCall): Ledger {
  program.arrays.forEach(({ role }, place) => {
    if (role === 'output' || role === 'workspace') arrays[place].fill(0);
  });
  return new Ledger(outlineOf(program, layout), arrays, seed);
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
      return execute(openLedger(program, call), (plain ??= compile(program)), call);
    },
    async count(call) {
      counting ??= compile(...instrumented(program));
      const ledger = openLedger(program, call);
      const tally = new Tally(ledger);
      const metered = (body: Body): Body =>
        function* (_, ...given) {
          tally.begin();
          yield* body(ledger, tally, ...given);
          tally.settle();
        };
      await execute(ledger, counting.map(metered), { signal: call.signal });
      return tally.census();
    },
  };
}

/** One module, which exports `run` and imports nothing. */
export async function printJavaScriptTasks(
  program: TaskProgram,
  layout: Layout,
  name = program.name,
): Promise<SourceFile[]> {
  const { printModule } = await import('./standalone.js');
  return [{ name: `${fileStem(name)}.mjs`, text: printModule(program, layout) }];
}
