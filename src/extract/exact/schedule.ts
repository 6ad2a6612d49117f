// How hard each stage of the exact search tries. Any schedule is exact.

import type { Tolerance } from '../extractor.js';

import type { SweepLimits } from './frontier.js';
import type { UnfoldingLimits } from './unfold.js';

export interface Round extends SweepLimits {
  /** Steps of the relaxation. */
  readonly steps: number;
  /** The width of a first sweep, which only looks for a better extraction. */
  readonly beam: number;
  /** Regions in a window, or 0 for no windows. */
  readonly window: number;
}

/** A stage that is left out is skipped. */
export interface Schedule {
  readonly rounds: readonly Round[];
  readonly unfolding?: UnfoldingLimits;
  /** The largest unfolding, in nodes, that is stated as a flow. */
  readonly flowLimit: number;
  /** Whether to presolve by what terms must contain. */
  readonly necessity?: boolean;
  /** Elementary operations for the landmarks of each core. */
  readonly landmarkWork?: number;
  /** The most turns of each local search. */
  readonly turns?: number;
  /** Rounds of cuts on the linear relaxation. */
  readonly cutRounds?: number;
  /** After the first rounds, stop once the cost is shown to be within this share of the optimum. */
  readonly gap?: number;
  /** Stop this close to the optimum after any stage. */
  readonly tolerance?: Tolerance;
}

export const SCHEDULE: Schedule = {
  rounds: [
    { steps: 20, beam: 8, width: 64, terminals: 7, work: 2e7, window: 0 },
    { steps: 40, beam: 32, width: 512, terminals: 8, work: 6e7, window: 8 },
    { steps: 100, beam: 128, width: 2048, terminals: 9, work: 2e8, window: 20 },
    { steps: 200, beam: 256, width: 16384, terminals: 10, work: 1e9, window: 0 },
  ],
  flowLimit: 5e4,
  necessity: true,
  landmarkWork: 2e8,
  turns: 2000,
  cutRounds: 200,
};
