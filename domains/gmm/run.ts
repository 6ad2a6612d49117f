// From events and options to compiled passes, by a search or by a plan that the caller holds.
import type { DriverOptions } from '../../driver/options.js';
import { compile, planOf } from '../../driver/plan.js';
import { type LoopTarget, targetNamed } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { type CheckedEvents, checkProblem } from './input.js';
import { Passes } from './passes.js';
import type { MixturePlan } from './plan.js';
import { mixtureBuilder, mixtures } from './specializer.js';
import type { Problem, Variant } from './variant.js';

export type MixtureOptions = DriverOptions<LoopTarget>;

export interface RunOptions extends Omit<MixtureOptions, 'inspect'> {
  /** Runs this plan's variant, whatever the numbers of events and components are, with no search. */
  readonly plan?: MixturePlan;
}

/** What a result says of the code behind it. */
export interface Ran {
  readonly variant: Variant;
  readonly target: LoopTarget;
}

/** A variant decides the bounds of native loops, so only those that the rules made can run. */
export const genuine = new WeakSet<MixturePlan>();

export function frozen(variant: Variant): Variant {
  for (const part of Object.values(variant)) Object.freeze(part);
  return Object.freeze(variant);
}

/** Plans and compiles the passes over these events, and frees their memory after `work`. */
export async function withPasses<Result>(
  events: CheckedEvents,
  { components, covariance }: Pick<Problem, 'components' | 'covariance'>,
  options: RunOptions,
  work: (passes: Passes) => Promise<Result>,
): Promise<Result & Ran> {
  const { plan, target = plan?.target, signal } = options;
  const { dimensions, type } = events;
  const problem = { events: events.events, dimensions, components, covariance, type };
  checkProblem(problem);
  if (plan !== undefined) checkPlan(plan, problem, target);
  // A search takes longer than a pass over a few thousand events, so sizes that are close share one.
  const rounded = { ...problem, events: 2 ** Math.ceil(Math.log2(problem.events)) };
  const compiled = await (plan
    ? planOf(mixtureBuilder(problem), plan).compile(target, { signal })
    : compile(mixtures(rounded), options));
  const passes = new Passes(problem, compiled, events, signal);
  try {
    return {
      ...(await work(passes)),
      variant: frozen(compiled.variant),
      target: compiled.loops.target,
    };
  } finally {
    passes.dispose();
  }
}

function checkPlan(plan: MixturePlan, problem: Problem, target?: LoopTarget): void {
  if (!genuine.has(plan)) throw new InputError('plan must be one that optimizeMixture gave');
  const [planned, needed] = [plan.size, problem].map(
    (it) => `${it.covariance} covariance in ${it.dimensions} dimensions of ${it.type}`,
  );
  if (planned !== needed)
    throw new InputError(`the plan is for ${planned}, but this mixture has ${needed}`);
  checkDevice(plan.target, target);
}

/** The blocks of a GPU's variant are far too large for a processor. */
export function checkDevice(planned?: LoopTarget, target?: LoopTarget): void {
  const [own, other] = [planned, target].map((name) => targetNamed(name).traits.device);
  if (own === other) return;
  const device = own === 'gpu' ? 'a GPU' : 'a processor';
  throw new InputError(`the plan is for ${device}. Make another with the target ${target}`);
}
