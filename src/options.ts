// The options of `optimize`, their defaults, and the checks on them.

import { InputError } from './errors.js';
import type { ExtractorName } from './extract/index.js';
import type { Term } from './term.js';

export interface Progress {
  readonly phase: 'saturate' | 'extract';
  readonly iterations: number;
  readonly classes: number;
  readonly nodes: number;
  /** Since `optimize` was called. */
  readonly seconds: number;
}

export interface OptimizeOptions {
  /** The default is `ilp`, which is exact if it has the time. */
  readonly extractor?: ExtractorName;
  /** Seconds for the whole call, of which saturation may take half. The default is 10. */
  readonly timeLimit?: number;
  /** The default is a million. */
  readonly nodeLimit?: number;
  /** By default there is none. */
  readonly iterationLimit?: number;
  /** Megabytes that the e-graph may take, without its analysis data. The default is 1024. */
  readonly searchMemory?: number;
  /** Ends saturation once this term is known to equal the first root. */
  readonly goal?: string | Term;
  /** An abort ends the search as a limit does: the best implementation so far is returned. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** @internal The time in seconds, for tests. */
  readonly clock?: () => number;
}

const EXTRACTORS: readonly ExtractorName[] = ['tree', 'greedy', 'ilp'];

type Optional = 'goal' | 'signal' | 'onProgress';

/** @internal */
export type Settings = Required<Omit<OptimizeOptions, Optional>> & Pick<OptimizeOptions, Optional>;

/** @internal */
export function withDefaults(options: OptimizeOptions): Settings {
  const {
    extractor = 'ilp',
    timeLimit = 10,
    nodeLimit = 1_000_000,
    iterationLimit = Infinity,
    searchMemory = 1024,
    clock = () => performance.now() / 1000,
  } = options;
  const limits = { timeLimit, nodeLimit, iterationLimit, searchMemory };
  for (const [name, value] of Object.entries(limits)) {
    if (typeof value !== 'number' || !(value >= 0)) {
      throw new InputError(`${name} must be a number that is not negative, but is ${value}`);
    }
  }
  if (!EXTRACTORS.includes(extractor)) {
    throw new InputError(`there is no extractor "${extractor}": use ${EXTRACTORS.join(', ')}`);
  }
  return { ...options, ...limits, extractor, clock };
}
