// The one way through: search, tune, lower, and print or load.
import type { Target } from '../emit/targets/target.js';
import type { Deadline } from '../src/extract/deadline.js';
import type { Claim } from '../src/result/claim.js';
import { cached } from './cache.js';
import { checkOptions, deadlineOf, type DriverOptions } from './options.js';
import type { Builder, Loading, Plan, Specializer, Tuning } from './specializer.js';
import {
  knownTarget,
  onTarget,
  placedTarget,
  portableTarget,
  requireHost,
  targetFor,
} from './targets.js';

/** Finds the cheapest choice, or with `tune` the fastest. Nothing else compiles until the plan is asked to. */
export async function plan<Choice extends Claim, Program, Loaded, Callable>(
  specializer: Specializer<Choice, Program, Loaded, Callable>,
  options: DriverOptions = {},
): Promise<Plan<Choice, Callable>> {
  checkOptions(options);
  const deadline = deadlineOf(options);
  const find = async (target: Target, mayFallBack = false): Promise<Plan<Choice, Callable>> => {
    const { choice } = await choose(specializer, target, { ...options, mayFallBack }, deadline);
    const again = (own: DriverOptions): Promise<Callable> => compile(specializer, own);
    return planOf(specializer, choice, options, mayFallBack ? again : undefined);
  };
  return specializer.isPortable && options.target !== undefined
    ? find(knownTarget(specializer, options.target))
    : onTarget(specializer, placedTarget(specializer, options.target, options), find);
}

/** Plans and compiles, or takes what an earlier call or process has left in the caches. */
export async function compile<Choice extends Claim, Program, Loaded, Callable>(
  specializer: Specializer<Choice, Program, Loaded, Callable>,
  options: DriverOptions = {},
): Promise<Callable> {
  checkOptions(options);
  const deadline = deadlineOf(options);
  const name = placedTarget(specializer, options.target, options);
  return onTarget(specializer, name, async (target, mayFallBack) => {
    const loading = { ...options, mayFallBack };
    const { choice, callable } = await choose(specializer, target, loading, deadline);
    const chosen = planOf(specializer, choice, options);
    const make = async (): Promise<Callable> =>
      (await build(specializer, chosen, target, loading)).callable;
    return callable ?? deadline.without(make);
  });
}

/**
 * @internal A choice with its ways to code.
 * @param again Searches and compiles anew, after a fall-back.
 */
export function planOf<Choice, Program, Loaded, Callable>(
  builder: Builder<Choice, Program, Loaded, Callable>,
  choice: Choice & Tuning,
  options: DriverOptions = {},
  again?: (options: DriverOptions) => Promise<Callable>,
): Plan<Choice, Callable> {
  const whole: Plan<Choice, Callable> = {
    ...choice,
    async emit(name, naming) {
      const target = targetFor(builder, String(name));
      return builder.form.print(await builder.lower(choice, target.traits), target, naming?.name);
    },
    async compile(named = builder.isPortable ? undefined : options.target, { signal } = {}) {
      signal?.throwIfAborted();
      const name = placedTarget(builder, named, options);
      const first = targetFor(builder, name);
      const isPlain = name === undefined && !choice.tuned && (await builder.staysPlain?.(choice));
      return onTarget(
        builder,
        isPlain ? portableTarget(builder)?.name : name,
        async (target, mayFallBack) =>
          again && target !== first && !isPlain
            ? again({ ...options, target: target.name, signal, since: undefined })
            : (await build(builder, whole, target, { ...options, signal, mayFallBack })).callable,
      );
    },
  };
  return whole;
}

async function build<Choice, Program, Loaded, Callable>(
  builder: Builder<Choice, Program, Loaded, Callable>,
  chosen: Plan<Choice, Callable>,
  target: Target,
  { signal, mayFallBack, hosts, launcher }: Loading,
): Promise<{ loaded: Loaded; callable: Callable }> {
  requireHost(target);
  const key = builder.codeKey && [builder.name, builder.codeKey(chosen)];
  const lower = async (): Promise<Program> => builder.lower(chosen, target.traits);
  const loaded = await builder.form.load(lower, target, {
    signal,
    key,
    mayFallBack,
    hosts,
    launcher,
  });
  return { loaded, callable: await builder.bind(loaded, chosen, signal) };
}

/** The callable is there if the tuner had to make it. */
async function choose<Choice extends Claim, Program, Loaded, Callable>(
  specializer: Specializer<Choice, Program, Loaded, Callable>,
  target: Target,
  options: DriverOptions & Loading,
  deadline: Deadline,
): Promise<{ choice: Choice & Tuning; callable?: Callable }> {
  const { name, key } = specializer;
  const { tune: count = 1, inspect = false, profile, timeLimit } = options;
  let callable: Callable | undefined;
  async function find(): Promise<Choice & Tuning> {
    const machine = await (await import('../emit/machine.js')).machineFor(target, profile);
    const request = { machine, traits: target.traits, count, inspect, deadline };
    const choices = (await specializer.search(request)).slice(0, count);
    options.signal?.throwIfAborted();
    if (count === 1) return choices[0];
    const ranked = choices.map((choice, winner) => ({
      ...choice,
      tuned: { candidates: choices.length, winner },
    }));
    const { fastestChoice } = await import('./tune.js');
    const make = (choice: Choice & Tuning): Promise<{ loaded: Loaded; callable: Callable }> =>
      build(specializer, planOf(specializer, choice, options), target, options);
    const raced = await deadline.without(() =>
      fastestChoice(specializer, ranked, target, make, options.signal),
    );
    callable = raced.callable;
    return ranked[raced.winner];
  }
  // A choice that the caller's limit has cut short must not stand in for a later, longer search.
  const isFinal = ({ stopReason }: Choice): boolean =>
    timeLimit === undefined || (stopReason === 'saturated' && !deadline.expired);
  const identity = ['choice', name, key, target.name, count, profile];
  if (key === undefined || inspect) return { choice: await find(), callable };
  const choice = { ...(await cached(identity, find, isFinal)), seconds: deadline.elapsed };
  return { choice, callable };
}
