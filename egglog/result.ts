// What a program leaves behind, whether or not it comes to its end.

import { EggwrightError, locate, type Place } from '../src/errors.js';
import type { Inspection } from '../src/inspect/inspection.js';

export interface EgglogResult {
  /** What egglog prints: one text for each command that prints, without its last line break. */
  readonly outputs: readonly string[];
  /** One for each term of `extract` and `output`. An `extract` of variants has none. */
  readonly extractions: readonly EgglogExtraction[];
  /** The paths that the program wrote to. */
  readonly files: readonly string[];
  readonly seconds: number;
  /** With the option `inspect`: the e-graph of each extraction, or if there is none, the last. */
  readonly inspection?: Inspection;
}

/** All but the first two need the option `extractor` or `inspect`. */
export interface EgglogExtraction {
  readonly term: string;
  /** What egglog minimizes: each use of a subterm is paid for. */
  readonly treeCost: number;
  /** A shared subterm is paid for once. */
  readonly cost?: number;
  /** The `cost` of the term that egglog itself extracts. */
  readonly egglogCost?: number;
  /** No term of the class has a lower `cost`. */
  readonly lowerBound?: number;
  readonly optimal?: boolean;
}

/** A valid program did not come to its end. The command line exits with 1. */
export class EgglogError extends EggwrightError {
  override name = 'EgglogError';

  constructor(
    message: string,
    /**
     * `check`: a `check`, `prove` or `fail` does not hold. `failed`: another command could not be
     * carried out. `crashed`: a fault in egglog. With that and the limits, the e-graph is lost.
     */
    readonly stopReason: 'check' | 'failed' | 'time-limit' | 'search-memory' | 'crashed',
    /** Up to that point. */
    readonly result: EgglogResult,
    readonly place?: Place,
  ) {
    super(place ? locate(message, place) : message);
  }
}
