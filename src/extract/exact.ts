// The exact extractor: presolve, the search of `exact/search.ts`, and the way back.

import { OutOfTime, type Deadline } from './deadline.js';
import { Problem, project } from './exact/problem.js';
import { SCHEDULE } from './exact/schedule.js';
import { complete, search } from './exact/search.js';
import type { Extraction } from './graph.js';
import { findUnit, Incumbent, TOLERANCE } from './incumbent.js';
import type { Network } from './network.js';
import { lift, presolveInSteps, unreduced, type Reduction } from './presolve.js';
import { validate, type Solution } from './validate.js';

export { SCHEDULE, type Round, type Schedule } from './exact/schedule.js';

/** Returns an extraction that costs no more than `start`, and a true bound, whenever it ends. */
export async function extractExactly(
  network: Network,
  start: Solution,
  deadline: Deadline,
  schedule = SCHEDULE,
): Promise<Extraction> {
  const reduction = await reduce(network, deadline);
  if (!reduction || deadline.expired) {
    const floor = network.costs.reduce((sum, cost) => sum + Math.min(cost, 0), 0);
    return conclude(start, floor);
  }
  const { network: reduced, offset } = reduction;
  const near = project(reduction, start.choices);
  const incumbent = new Incumbent(
    reduced,
    near,
    offset,
    Math.max(findUnit(network.costs), findUnit(reduced.costs)),
  );
  const isEnough = (): boolean => incumbent.gap <= (schedule.gap ?? 0);
  if (await deadline.proceed()) {
    await complete(search(new Problem(incumbent), schedule, deadline), deadline, isEnough);
  }
  const found = validate(network, lift(reduction, incumbent.best.choices));
  const best = found.cost <= start.cost ? found : start;
  return conclude(best, incumbent.proven ? Infinity : incumbent.lowerBound + offset);
}

async function reduce(network: Network, deadline: Deadline): Promise<Reduction | undefined> {
  try {
    return await deadline.run(presolveInSteps(unreduced(network)));
  } catch (error) {
    if (error instanceof OutOfTime) return undefined;
    throw error;
  }
}

function conclude({ choices, cost }: Solution, bound: number): Extraction {
  const optimal = bound >= cost - TOLERANCE * Math.abs(cost);
  return { choices, cost, lowerBound: optimal ? cost : bound, optimal };
}
