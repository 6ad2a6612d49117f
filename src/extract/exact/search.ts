// The stages of the search on one presolved graph. Each runs only if those before it leave a gap:
//
//   parts -> quick rounds -> necessity -> landmarks -> parts -> more rounds -> cuts -> branching
//
// A round is a bound on the unfolding, elimination, the dynamic program and windows.
//
// Every stage is limited by a count of its work, so only the deadline can change the result.

import type { Deadline } from '../deadline.js';
import { Incumbent } from '../incumbent.js';
import type { Derived } from '../network.js';
import { split } from './parts.js';
import { Problem, project } from './problem.js';
import { hasBranchingCycle } from './regions.js';
import type { Schedule } from './schedule.js';
import { Stages } from './stages.js';

/**
 * Yields between stages, so that independent parts take turns: true where the search may stop
 * within `gap`. It is resumed with the deadline for its next stage.
 */
export type Search = AsyncGenerator<boolean, void, Deadline>;

/** The rounds that come before any costlier presolve. */
const QUICK_ROUNDS = 2;
/** `gap` waits for the rounds that often end in a proof: three, or two past this many nodes. */
const LARGE = 10_000;
/** The share of their work that landmarks get at first, where the dynamic program applies too. */
const BRIEF = 0.01;
/** A part repeats the stages so far, so a late split must leave it at most this share of the nodes. */
const WORTH_SPLITTING = 0.9;

export async function* search(problem: Problem, schedule: Schedule, deadline: Deadline): Search {
  const { incumbent } = problem;
  if (incumbent.proven || (yield* searchParts(problem, schedule, deadline))) return;
  await deadline.run(problem.follow(problem.core.network.costs));

  const stages = new Stages(problem, schedule, deadline);
  const { rounds } = schedule;
  let done = 0;
  if (stages.isMonotone && !hasBranchingCycle(problem.core.network)) {
    while (done < Math.min(QUICK_ROUNDS, rounds.length) && (done === 0 || stages.isLayered)) {
      await stages.runRound(rounds[done++], true);
      if (incumbent.proven) return;
      yield done === QUICK_ROUNDS && incumbent.network.nodeCount > LARGE;
    }
  }
  const { isLayered } = stages;
  await stages.strengthen();
  if (!incumbent.proven && !isLayered) {
    await stages.shrink();
    done = 0;
  } else if (!incumbent.proven && (await stages.suitsLandmarks())) {
    // The first ascents gain the most, and may leave a core that the quick rounds can settle.
    await stages.shrink(BRIEF);
    for (const round of rounds.slice(0, QUICK_ROUNDS))
      if (!incumbent.proven) await stages.runRound(round);
    await stages.shrink();
  }
  if (incumbent.proven || (yield* searchParts(problem, schedule, deadline, WORTH_SPLITTING)))
    return;
  while (done < rounds.length && stages.isMonotone) {
    await stages.runRound(rounds[done++], isLayered);
    if (incumbent.proven) return;
    if (!stages.isLayered) break;
    yield done > QUICK_ROUNDS;
  }
  const formulation = await stages.formulate();
  await formulation?.cut(schedule.cutRounds ?? 0, deadline);
  await stages.polish(12);
  while (!incumbent.proven) {
    const allotted = yield true;
    if (await formulation?.branch(allotted)) continue;
    // The program is beyond HiGHS, so the time that is left can only buy a better extraction.
    return problem.polish(Infinity, allotted);
  }
}

/** Takes a search through its stages, until it ends, time is up or `isEnough` says so. */
export async function complete(
  stages: Search,
  deadline: Deadline,
  isEnough: (hasWaited: boolean) => boolean,
): Promise<void> {
  try {
    for (let step = await stages.next(deadline); !step.done; step = await stages.next(deadline)) {
      if (isEnough(step.value) || !(await deadline.proceed())) break;
    }
  } finally {
    await stages.return();
  }
}

/** Searches the independent parts of the core in turns, and tells whether it had several. */
async function* searchParts(
  problem: Problem,
  schedule: Schedule,
  deadline: Deadline,
  largestShare = 1,
): AsyncGenerator<boolean, boolean, Deadline> {
  const { incumbent, core } = problem;
  const pieces = await deadline.run(split(core.network));
  const largest = pieces.at(-1)?.network.nodeCount ?? Infinity;
  if (largest > largestShare * core.network.nodeCount) return false;
  const choices = await deadline.run(problem.project());
  // The parts share the tolerance of what is paid outside them.
  const outside = (incumbent.offset + core.offset) / pieces.length;
  const parts: { piece: Derived; own: Incumbent; stages: Search }[] = [];
  const gather = (): void => {
    let bound = core.offset;
    for (const { piece, own } of parts) {
      bound += own.proven ? own.best.cost : own.lowerBound;
      for (const node of own.best.choices) {
        if (node >= 0) choices[core.network.owners[piece.origins[node]]] = piece.origins[node];
      }
    }
    problem.offer(choices);
    if (parts.length < pieces.length) return;
    incumbent.raise(parts.every(({ own }) => own.proven) ? Infinity : bound);
  };
  try {
    for (const piece of pieces) {
      const start = await deadline.run(project({ ...piece, original: core.network }, choices));
      const own = new Incumbent(piece.network, start, outside, incumbent.unit);
      parts.push({ piece, own, stages: search(new Problem(own), schedule, deadline) });
    }
    for (let open = parts, allotted = deadline; open.length > 0 && !incumbent.proven;) {
      let mayStop = true;
      const unfinished = [];
      for (const part of open) {
        if (!(await allotted.proceed())) {
          unfinished.push(part);
          continue;
        }
        // Branching has no limit of its own, so one part must leave time for the larger ones.
        const step = await part.stages.next(
          part === open.at(-1) ? allotted : allotted.portion(0.5),
        );
        if (!step.done) unfinished.push(part);
        if (step.value === false) mayStop = false;
      }
      open = unfinished;
      gather();
      if (open.length > 0) allotted = yield mayStop;
    }
  } finally {
    for (const { stages } of parts) await stages.return();
    gather();
  }
  return true;
}
