// What a domain tells the driver about one problem, and what a program form tells it about targets.
import type { SourceFile } from '../emit/distributed/compiled.js';
import type { Machine } from '../emit/machine.js';
import type { Placement } from '../emit/placement.js';
import type { Target, Traits } from '../emit/targets/target.js';
import type { Deadline } from '../src/extract/deadline.js';
import type { Contender } from './race.js';

export interface Abortable {
  readonly signal?: AbortSignal;
}

export interface Loading extends Abortable, Placement {
  /** JSON for all that decides the program, which is then lowered and printed only once. */
  readonly key?: unknown;
  readonly mayFallBack?: boolean;
}

/** A kind of program, such as `kernels`, and the way from one to source or to loaded code. */
export interface Form<Program, Loaded> {
  /** @internal Whether a user may name this target at all. */
  takes(target: Target): boolean;
  /** @internal Why it cannot run this program, if it cannot. */
  refusal?(target: Target): string | undefined;
  print(program: Program, target: Target, name?: string): Promise<SourceFile[]>;
  load(lower: () => Promise<Program>, target: Target, loading: Loading): Promise<Loaded>;
  /** @internal Makes up inputs for a race, in which the first to enter says what is right. */
  referee?(signal?: AbortSignal): Promise<(loaded: Loaded) => Contender | Promise<Contender>>;
}

export interface SearchRequest {
  readonly machine: Machine;
  readonly traits: Traits;
  /** How many choices the tuner wants. */
  readonly count: number;
  readonly inspect: boolean;
  /** @internal */
  readonly deadline: Deadline;
}

export interface Actions<Callable, Name extends string = string> {
  /** The main source, and then the headers that go beside it. `name` names the file and its function. */
  emit(target: Name, options?: { readonly name?: string }): Promise<SourceFile[]>;
  /** With no target, as the option `target` says. */
  compile(target?: Name, options?: Abortable): Promise<Callable>;
}

export interface Tuning {
  /** With `tune`: how many plans were timed, and the rank of this one by the cost model. */
  readonly tuned?: { readonly candidates: number; readonly winner: number };
}

export type Plan<Choice, Callable> = Choice & Tuning & Actions<Callable>;

export interface Referee<Callable, Loaded> {
  /** JSON for all that decides the winner, the choices too, but for the machine. */
  readonly key: unknown;
  enter(callable: Callable, loaded: Loaded): Contender | Promise<Contender>;
}

/** The way from a choice to a callable. */
export interface Builder<Choice, Program, Loaded, Callable> {
  /** What it computes, in the plural. */
  readonly name: string;
  readonly form: Form<Program, Loaded>;
  lower(choice: Choice, traits: Traits): Program | Promise<Program>;
  /** Gives loaded code the calls that users want. */
  bind(
    loaded: Loaded,
    plan: Plan<Choice, Callable>,
    signal?: AbortSignal,
  ): Callable | Promise<Callable>;
  /** @internal See `Loading`. Only our own code is part of every key, so outside domains have none. */
  codeKey?(choice: Choice): unknown;
  /** @internal The option `target` only prices a plan, and is no default of its `compile`. */
  readonly isPortable?: boolean;
  /** @internal Whether `js` is the better default, since native code would not repay its compile. */
  staysPlain?(choice: Choice): Promise<boolean>;
}

/** One problem of a domain. */
export interface Specializer<Choice, Program, Loaded, Callable> extends Builder<
  Choice,
  Program,
  Loaded,
  Callable
> {
  /** The cheapest first. The fields of a choice become those of its plan. `explore` does it for an e-graph. */
  search(request: SearchRequest): Promise<readonly Choice[]>;
  /** How the tuner runs and checks a callable. A kernel needs none. */
  referee?(choices: readonly Choice[], signal?: AbortSignal): Promise<Referee<Callable, Loaded>>;
  /** @internal JSON for all that decides the search. The choice, which must be JSON, is then remembered. */
  readonly key?: unknown;
}
