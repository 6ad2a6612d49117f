// The exact extractor: presolve, the search of `exact/search.ts`, and the way back.

import { unlessLate, type Deadline } from './deadline.js';
import { Problem, project } from './exact/problem.js';
import { SCHEDULE } from './exact/schedule.js';
import { complete, search } from './exact/search.js';
import type { Extraction } from './graph.js';
import { conclude, findUnit, Incumbent } from './incumbent.js';
import { floorOf, type Network } from './network.js';
import { lift, presolve, unreduced } from './presolve.js';
import { validate, type Solution } from './validate.js';

export { SCHEDULE, type Round, type Schedule } from './exact/schedule.js';

/** The share of the time that goes to a proof. If none comes, the rest goes to local search. */
const PROOF_SHARE = 0.9;
/** What follows the last look at the clock takes up to so many of presolve's longest steps. */
const CLOSING_STEPS = 2;
/** Seconds of that which may fall after the deadline. */
const GRACE = 0.2;

/** Returns an extraction that costs no more than `start`, and a true bound, whenever it ends. */
export async function extractExactly(
  network: Network,
  start: Solution,
  deadline: Deadline,
  schedule = SCHEDULE,
): Promise<Extraction> {
  const reduction = await unlessLate(deadline.run(presolve(unreduced(network))));
  const near = reduction && (await unlessLate(deadline.run(project(reduction, start.choices))));
  if (!reduction || !near) return conclude(start, floorOf(network));
  const { network: reduced, offset } = reduction;
  const incumbent = new Incumbent(reduced, near, offset, findUnit(network.costs));
  const problem = new Problem(incumbent);
  const reserve = Math.max(0, CLOSING_STEPS * deadline.longestStep - GRACE);
  const proving = deadline.portion(schedule.turns ? PROOF_SHARE : 1, reserve);
  const { gap = 0, tolerance } = schedule;
  const isEnough = (hasWaited: boolean): boolean =>
    (hasWaited && incumbent.gap <= gap) ||
    (tolerance !== undefined &&
      (incumbent.gap <= tolerance.share ||
        incumbent.best.cost - incumbent.lowerBound <= tolerance.amount));
  await unlessLate(complete(search(problem, schedule, proving), proving, isEnough));
  if (proving.expired) await unlessLate(problem.polish(Infinity, deadline.portion(1, reserve)));

  const found = validate(network, lift(reduction, incumbent.best.choices));
  const best = found.cost <= start.cost ? found : start;
  return conclude(best, incumbent.proven ? Infinity : incumbent.lowerBound + offset);
}
