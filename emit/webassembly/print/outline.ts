// A nest of parallel loops as a procedure that runs any range of its passes.
import {
  declare,
  loops,
  minus,
  most,
  plus,
  quotient,
  remainder,
  times,
  variable,
} from '../../loops/build.js';
import { nestOf, takenBy } from '../../loops/inspect.js';
import type { Expression, For, Let, Procedure } from '../../loops/program.js';

export interface Outlined {
  /** What the caller works out first. */
  readonly bounds: readonly Let[];
  readonly passes: Expression;
  /** Its last two parameters bound its passes. */
  readonly task: Procedure;
}

export function outline(loop: For): Outlined {
  const bounds: Let[] = [];
  const once = (value: Expression): Expression =>
    value.kind === 'literal'
      ? value
      : bounds[bounds.push(declare(variable('bound'), value)) - 1].variable;
  const [pass, first, last] = ['pass', 'first', 'last'].map((name) => variable(name));
  const nest = nestOf(loop);
  let passes = plus(0, 1);
  const counters = nest.toReversed().map((it) => {
    const start = once(it.start);
    const count = once(most(quotient(plus(minus(it.end, start), it.step - 1), it.step), 0));
    const passed = quotient(pass, passes);
    passes = times(passes, count);
    const own = it === loop ? passed : remainder(passed, count);
    return declare(it.counter, plus(start, times(own, it.step)));
  });
  const inner = [...counters.reverse(), ...nest[nest.length - 1].body];
  const body = loops([{ counter: pass, start: first, end: last }], inner);
  const taken = takenBy(body).filter((it) => it !== first && it !== last);
  const task = { name: 'task', comment: [], parameters: [...taken, first, last], body };
  return { bounds, passes, task };
}
