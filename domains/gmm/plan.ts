// What a user can learn before any event is read: the chosen variant, its price and its source.
import type { SourceFile } from '../../emit/distributed/compiled.js';
import { inNode } from '../../emit/loops/host.js';
import { printJavaScript } from '../../emit/loops/js.js';
import type { LoopProgram } from '../../emit/loops/program.js';
import { checkTarget, printLoops } from '../../emit/loops/targets.js';
import type { MachineProfile } from '../../emit/profile/profile.js';
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import { InputError } from '../../src/errors.js';
import type { Inspection } from '../../src/index.js';
import type { InspectOption } from '../../src/options.js';
import { type Claim, claimAt } from '../../src/result/claim.js';
import { deadlineOf, type TimeLimit } from '../../src/result/plain.js';
import { compileVariant } from './compile.js';
import { deviceFor } from './device.js';
import { type CheckedEvents, checkCount, checkProblem } from './input.js';
import { lowerMixture } from './lower/index.js';
import { Passes } from './passes.js';
import { Recent } from './recent.js';
import { type Search, searchVariants } from './search.js';
import type { Covariance, Problem, Variant } from './variant.js';

export interface MixtureSize {
  readonly events: number;
  readonly dimensions: number;
  readonly components: number;
  /** The default is `full`. */
  readonly covariance?: Covariance;
  /** The default is `f64`. */
  readonly type?: 'f64' | 'f32';
}

export interface MixtureOptions extends InspectOption, TimeLimit {
  /** The default is `openmp`, or else `js` with a warning. One that is named never falls back. */
  readonly target?: LoopTarget;
  /** The constants of the cost model, from `calibrate`. */
  readonly profile?: MachineProfile;
  /** Times this many of the cheapest variants on made-up events, and takes the fastest. */
  readonly tune?: number;
  readonly signal?: AbortSignal;
}

export interface RunOptions extends Omit<MixtureOptions, 'inspect'> {
  /** Runs this plan's variant, whatever the numbers of events and components are, with no search. */
  readonly plan?: MixturePlan;
}

export interface MixturePlan extends Claim {
  readonly size: Required<MixtureSize>;
  /** The one that was named, which is also the default of a call with this plan. */
  readonly target?: LoopTarget;
  readonly variant: Variant;
  /** The estimated seconds of one iteration. */
  readonly cost: number;
  /** The variants in the e-graph. */
  readonly implementations: bigint;
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
  /** The main source, and then the headers that go beside it. */
  emit(target: LoopTarget): Promise<SourceFile[]>;
}

const MOST_TUNED = 64;
const searches = new Recent<Search>(256, ({ optimal }) => optimal);
/** A variant decides the bounds of native loops, so only those that the rules made can run. */
const genuine = new WeakSet<MixturePlan>();

/** Chooses how EM runs on events of this size. */
export async function optimizeMixture(
  size: MixtureSize,
  options: MixtureOptions = {},
): Promise<MixturePlan> {
  const { events, dimensions, components, covariance = 'full', type = 'f64' } = size ?? {};
  const problem = { events, dimensions, components, covariance, type };
  const { target, profile, tune = 1, signal, inspect } = options;
  const deadline = deadlineOf(options);
  checkProblem(problem);
  checkCount('tune', tune, 1, MOST_TUNED);
  signal?.throwIfAborted();
  const device = await deviceFor(target ?? (inNode() ? 'openmp' : 'js'), profile);
  const find = (): Promise<Search> => searchVariants(problem, device, tune, deadline, inspect);
  // A remembered search has no e-graph, and none should keep one alive.
  const search = await (inspect ? find() : searches.get([problem, device, tune], find));
  const { choices, implementations } = search;
  const chosen =
    choices.length > 1
      ? await (await import('./tune.js')).fastestOf(problem, choices, target, signal)
      : choices[0];
  const rank = choices.indexOf(chosen);
  const found = { ...chosen, ...claimAt(search, rank), implementations };
  return planOf({ size: problem, target, ...found, ...search.inspected?.(rank) });
}

function planOf(facts: Omit<MixturePlan, 'emit'>): MixturePlan {
  const { size, variant } = facts;
  for (const part of [size, variant, ...Object.values(variant)]) Object.freeze(part);
  const plan = Object.freeze({
    ...facts,
    async emit(target: LoopTarget) {
      checkTarget(target);
      checkDevice(facts, target);
      const program = lowerMixture(size, variant, target);
      return target === 'js'
        ? [moduleOf(program)]
        : (await printLoops(program, target, 'gmm')).files;
    },
  });
  genuine.add(plan);
  return plan;
}

function moduleOf(program: LoopProgram): SourceFile {
  const { text, entries } = printJavaScript(program);
  const exported = `// Generators, to be run to their end.\nexport { ${entries.join(', ')} };\n`;
  return { name: 'gmm.mjs', text: `${text}\n${exported}` };
}

/** What a result says of the code behind it. */
export interface Ran {
  readonly variant: Variant;
  readonly target: LoopTarget;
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
  const { variant } = plan ?? (await optimizeMixture(rounded, options));
  const loops = await compileVariant(problem, variant, target, signal);
  // A fallback deserves a variant that was priced for it.
  if (!plan && !target && loops.target === 'js')
    return withPasses(events, problem, { ...options, target: 'js' }, work);
  const passes = new Passes(problem, variant, loops, events, signal);
  try {
    return { ...(await work(passes)), variant, target: loops.target };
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
  checkDevice(plan, target);
}

/** The blocks of a GPU's variant are far too large for a processor. */
function checkDevice(plan: Pick<MixturePlan, 'target'>, target?: LoopTarget): void {
  if ((plan.target === 'cuda') === (target === 'cuda')) return;
  const device = plan.target === 'cuda' ? 'a GPU' : 'a processor';
  throw new InputError(`the plan is for ${device}. Make another with the target ${target}`);
}
