// The options of a search, their defaults, and the checks on them.

import { InputError } from './errors.js';
import {
  defaultSeconds,
  strategyOf,
  type Extractor,
  type ExtractorName,
  type Tolerance,
} from './extract/extractor.js';
import type { Implementation } from './result/implementation.js';
import type { Schedule } from './saturate/schedule.js';
import type { SchedulerChoice } from './saturate/scheduler.js';
import type { Term } from './term.js';

export interface Progress {
  readonly phase: 'saturate' | 'extract';
  readonly iterations: number;
  readonly classes: number;
  readonly nodes: number;
  /** Since the call. */
  readonly seconds: number;
}

export interface Limits {
  /** Seconds for the whole call. The default is 10, of which `optimize` gives saturation half. */
  readonly timeLimit?: number;
  /** The default is a million. */
  readonly nodeLimit?: number;
  /** By default there is none. */
  readonly iterationLimit?: number;
  /** Megabytes that the e-graph may take, without its analysis data. The default is 1024. */
  readonly searchMemory?: number;
  /** An abort ends the search as a limit does: the best implementation so far is returned. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** @internal The time in seconds, for tests. */
  readonly clock?: () => number;
  /** @internal When the call began, by that clock, if some of its time went into reading. */
  readonly since?: number;
}

export interface InspectOption {
  /** Puts an `inspection` on the result: all that a report shows. It does not change the choice. */
  readonly inspect?: boolean;
}

export interface SaturateOptions extends Limits {
  /** The default is `simple`, which runs every rule in every iteration. */
  readonly scheduler?: SchedulerChoice;
  readonly schedule?: Schedule;
  /** False also tries the rules that derived types show can never match. */
  readonly pruning?: boolean;
  /** False looks at old matches again in each iteration. */
  readonly incremental?: boolean;
  /** Ends saturation once this holds. It is asked of the rebuilt e-graph between iterations. */
  readonly until?: () => boolean;
}

export interface ExtractionOptions extends Pick<Limits, 'timeLimit' | 'signal'> {
  /** @internal */
  readonly clock?: Limits['clock'];
  /** The default is `ilp`, which is exact if it has the time. */
  readonly extractor?: ExtractorName | Extractor;
  /** Where a proof does not come quickly, `ilp` may stop within this share of the optimum. The default is 0. */
  readonly gap?: number;
  /** @internal Lets `ilp` stop this close to the optimum at any stage, and not wait for a proof. */
  readonly tolerance?: Tolerance;
}

export interface ChoiceOptions<Data = unknown> extends ExtractionOptions {
  /** How many of the next cheapest implementations to find as well. The default is 0. */
  readonly alternatives?: number;
  /**
   * A constraint that is no sum of costs. It sees implementations from the cheapest up, and returns
   * true to reject one, or some of its nodes to reject every implementation that has them all.
   */
  readonly reject?: (
    roots: readonly Implementation<Data>[],
  ) => boolean | undefined | readonly Implementation<Data>[];
}

export interface OptimizeOptions<Data = unknown> extends SaturateOptions, ChoiceOptions<Data> {
  /** Ends saturation once this term is known to equal the first root. */
  readonly goal?: string | Term;
}

type Optional = 'goal' | 'signal' | 'onProgress' | 'schedule' | 'until' | 'tolerance' | 'since';

/** @internal `start` is the reading of the clock that `timeLimit` counts from. */
export type Settings = Required<Omit<OptimizeOptions, Optional | 'reject'>> &
  Pick<OptimizeOptions, Optional> & {
    readonly start: number;
    /** If the e-graph is then to be extracted from: the seconds from `start` by which that must be done. */
    readonly extractedWithin?: number;
    /** `local` takes all the time that it is given, so it gets no more than it was offered in so many words. */
    readonly mostExtractionSeconds: number;
  };

/** @internal */
export function withDefaults<Data>(options: OptimizeOptions<Data>, seconds = 10): Settings {
  const {
    extractor = 'ilp',
    gap = 0,
    scheduler = 'simple',
    pruning = true,
    incremental = true,
    alternatives = 0,
    timeLimit = seconds,
    nodeLimit = 1_000_000,
    iterationLimit = Infinity,
    searchMemory = 1024,
    clock = () => performance.now() / 1000,
  } = options;
  const limits = { timeLimit, nodeLimit, iterationLimit, searchMemory, gap, alternatives };
  for (const [name, value] of Object.entries(limits)) {
    if (typeof value !== 'number' || !(value >= 0)) {
      throw new InputError(`${name} must be a number that is not negative, but is ${value}`);
    }
  }
  // An unknown extractor is refused now, and not after the search.
  strategyOf(extractor);
  return {
    ...options,
    ...limits,
    extractor,
    scheduler,
    pruning,
    incremental,
    clock,
    start: options.since ?? clock(),
    since: undefined,
    mostExtractionSeconds:
      extractor === 'local' && options.timeLimit === undefined
        ? defaultSeconds(extractor)
        : Infinity,
  };
}

/** @internal The most of the time that saturation takes. The rest is for pricing and extraction. */
export const SATURATION_SHARE = 0.5;
