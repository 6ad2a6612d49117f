// What a search can claim. `optimal` has this one meaning in every domain.

import type { StopReason } from '../saturate/budget.js';

/** How complete a search was. */
export interface Coverage {
  readonly stopReason: StopReason;
  /** Whether a rule, or a step before the rules, left candidates out. */
  readonly droppedCandidates: boolean;
  /** In words: where something cheaper could still be. */
  readonly leftOut: readonly string[];
}

export interface Claim extends Coverage {
  /**
   * Nothing cheaper exists under the rules: the search saturated, nothing was dropped, and
   * extraction was proven. `leftOut` is then empty. Otherwise this is the cheapest that was found.
   */
  readonly optimal: boolean;
}

const STOPS: Record<Exclude<StopReason, 'saturated'>, string> = {
  goal: 'the goal was reached',
  'time-limit': 'the time limit',
  'node-limit': 'the node limit',
  'iteration-limit': 'the iteration limit',
  'search-memory': 'the limit on memory for the search',
  'schedule-ended': 'the last phase',
  aborted: 'the abort',
};

/** @internal */
export const coverageOf = (stopReason: StopReason, dropped: readonly string[] = []): Coverage => ({
  stopReason,
  droppedCandidates: dropped.length > 0,
  leftOut: [
    ...(stopReason === 'saturated' ? [] : [`what the rules would add after ${STOPS[stopReason]}`]),
    ...new Set(dropped),
  ],
});

/** @internal @param isProven Whether the choice is proven cheapest in the e-graph. */
export function claimOf(
  { stopReason, droppedCandidates, leftOut: before }: Coverage,
  isProven = true,
): Claim {
  const leftOut = isProven
    ? before
    : [...before, 'choices in the e-graph that extraction did not rule out'];
  return { optimal: leftOut.length === 0, stopReason, droppedCandidates, leftOut };
}

/** @internal The claim of a plan whose parts had a search each. */
export const claimOfAll = (parts: readonly Coverage[]): Claim =>
  claimOf({
    stopReason: parts.find((it) => it.stopReason !== 'saturated')?.stopReason ?? 'saturated',
    droppedCandidates: parts.some((it) => it.droppedCandidates),
    leftOut: [...new Set(parts.flatMap((it) => it.leftOut))],
  });

/** @internal The claim of a search that has also dropped these. */
export const dropping = (coverage: Coverage, dropped: Iterable<string>): Claim =>
  claimOfAll([coverage, coverageOf('saturated', [...dropped])]);

/** @internal The claim of a choice from a search, where rank 0 is the cheapest by the cost model. */
export function claimAt(coverage: Coverage, rank: number): Claim {
  const passed = rank === 0 ? [] : [`${rank} that the cost model prices no higher`];
  return claimOf({ ...coverage, leftOut: [...coverage.leftOut, ...passed] });
}

/** @internal The claim of the plan that stands because a limit ended the search. */
export const plainClaim = (stopReason: StopReason): Claim =>
  claimOf(coverageOf(stopReason, ['all but the plain plan']));
