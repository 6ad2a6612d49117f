// What the plan of a domain says of the search that found it.

import type { OptimizeResult } from '../egraph/egraph.js';
import type { StopReason } from '../saturate/budget.js';
import { type Claim, claimOf, plainClaim } from './claim.js';

export type Summary = Claim &
  Pick<
    OptimizeResult,
    | 'cost'
    | 'lowerBound'
    | 'implementations'
    | 'implementationsExact'
    | 'seconds'
    | 'report'
    | 'graph'
    | 'inspection'
  >;

/** @internal The fields of a summary but its inspection, without all else that its source has. */
export function summaryOf(search: Summary): Summary {
  const { cost, lowerBound, implementations, implementationsExact, seconds, report, graph } =
    search;
  const counts = { implementations, implementationsExact };
  return { cost, lowerBound, ...claimOf(search), ...counts, seconds, report, graph };
}

/** @internal For a plan that needed no search, and stands because a limit ended the search. */
export const plainSummary = (cost: number, stopReason: StopReason): Summary => ({
  cost,
  lowerBound: 0,
  ...plainClaim(stopReason),
  implementations: 1n,
  implementationsExact: false,
  seconds: 0,
  report: {
    classes: 0,
    nodes: 0,
    iterations: 0,
    growth: [],
    rules: [],
    prunedRules: [],
    partitions: [],
  },
  graph: {
    firstNode: new Int32Array(1),
    firstChild: new Int32Array(1),
    children: new Int32Array(),
    costs: new Float64Array(),
    roots: new Int32Array(),
  },
});

/** @internal The share of a time limit by which the rules must have ended, if a plan is to follow. */
export const RULES_SHARE = 0.75;
