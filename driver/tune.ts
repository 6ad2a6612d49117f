// The auto-tuner: a cost model names the best few, the machine picks among them, and the pick is remembered.
import type { Target } from '../emit/targets/target.js';
import { InputError } from '../src/errors.js';
import { stored, toText } from './cache.js';
import { type Contender, faultOf, race } from './race.js';
import type { Referee, Specializer } from './specializer.js';

/**
 * The place of the fastest.
 * @param key JSON for all that decides that, besides the machine.
 * @param field Is not called if the winner is remembered.
 */
export const fastest = (
  key: unknown,
  field: () => Promise<readonly (Contender | string)[]>,
  signal?: AbortSignal,
): Promise<number> =>
  stored(toText(['winner', key]), async () => (await race(await field(), { signal })).winner);

/** For a race in which the first result says what is right. */
export function againstFirst<Result>(
  difference: (found: Result, right: Result) => string | undefined,
): (run: () => Promise<Result>) => Contender {
  let right: Result | undefined;
  return (run) => {
    let [found, isChecked]: [Result | undefined, boolean] = [undefined, false];
    return {
      async call() {
        const result = await run();
        if (!isChecked) found = result;
      },
      check() {
        const fault = found && difference(found, (right ??= found));
        [found, isChecked] = [undefined, true];
        return fault;
      },
    };
  };
}

/** It gives the winner's callable, unless that was never made or has been disposed of. */
export async function fastestChoice<Choice, Program, Loaded, Callable>(
  specializer: Specializer<Choice, Program, Loaded, Callable>,
  choices: readonly Choice[],
  target: Target,
  build: (choice: Choice) => Promise<{ loaded: Loaded; callable: Callable }>,
  signal?: AbortSignal,
): Promise<{ winner: number; callable?: Callable }> {
  if (choices.length === 1) return { winner: 0 };
  const referee = await (specializer.referee?.(choices, signal) ??
    refereeOfForm(specializer, choices, target, signal));
  const field: (Contender | string)[] = [];
  const callables: Callable[] = [];
  async function enterAll(): Promise<typeof field> {
    const building = choices.map((choice) => build(choice).catch(faultOf));
    // All that was built must enter, or nothing would dispose of it.
    for (const [rank, it] of (await Promise.allSettled(building)).entries()) {
      if (it.status === 'rejected') continue;
      if (typeof it.value === 'string') field[rank] = it.value;
      else {
        const contender = await referee.enter(it.value.callable, it.value.loaded);
        if (!contender.dispose) callables[rank] = it.value.callable;
        field[rank] = contender;
      }
    }
    await Promise.all(building);
    return field;
  }
  try {
    const key = [specializer.name, target.name, referee.key];
    const winner = await fastest(key, enterAll, signal);
    return { winner, callable: callables[winner] };
  } finally {
    await Promise.all(field.map((it) => typeof it !== 'string' && it.dispose?.()));
  }
}

async function refereeOfForm<Choice, Program, Loaded, Callable>(
  { name, form, lower }: Specializer<Choice, Program, Loaded, Callable>,
  choices: readonly Choice[],
  target: Target,
  signal?: AbortSignal,
): Promise<Referee<Callable, Loaded>> {
  const enter = await form.referee?.(signal);
  if (!enter) throw new InputError(`${name} cannot be tuned without a referee`);
  const print = async (choice: Choice): Promise<unknown> =>
    form.print(await lower(choice, target.traits), target);
  return { key: await Promise.all(choices.map(print)), enter: (_, loaded) => enter(loaded) };
}
