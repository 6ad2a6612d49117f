// The stages of the search on one presolved graph. Each runs only if those before it leave a gap:
//
//   parts -> rounds of (bound, eliminate, dynamic program, windows) -> landmarks -> cuts -> branching
//
// Every stage is limited by a count of its work, so only the deadline can change the result.

import { OutOfTime, type Deadline } from '../deadline.js';
import { findUnit, Incumbent } from '../incumbent.js';
import type { Derived } from '../network.js';
import { split } from './parts.js';
import { Problem, project } from './problem.js';
import type { Schedule } from './schedule.js';
import { Stages } from './stages.js';

/**
 * Yields between stages, so that independent parts take turns: true where the search may stop
 * within `gap`. It is resumed with the deadline for its next stage.
 */
export type Search = AsyncGenerator<boolean, void, Deadline>;

/** `gap` waits for the rounds that often end in a proof: three, or two past this many nodes. */
const LARGE = 10_000;

export async function* search(problem: Problem, schedule: Schedule, deadline: Deadline): Search {
  const { incumbent } = problem;
  if (incumbent.proven || (yield* searchParts(problem, schedule, deadline))) return;
  problem.follow(problem.core.network.costs);

  const stages = new Stages(problem, schedule, deadline);
  const [first, ...later] = stages.isMonotone ? schedule.rounds : [];
  if (first) await stages.runRound(first);
  if (incumbent.proven) return;
  yield false;

  const isLayered = stages.isLayered;
  if (!isLayered || !first) {
    await stages.shrink();
    if (incumbent.proven || (yield* searchParts(problem, schedule, deadline))) return;
    if (first) await stages.runRound(first);
  }
  for (const [number, round] of later.entries()) {
    if (incumbent.proven || !stages.isLayered) break;
    await stages.runRound(round, isLayered);
    yield number > 0 || incumbent.network.nodeCount > LARGE;
  }
  if (incumbent.proven) return;
  const formulation = await stages.formulate();
  await formulation?.cut(schedule.cutRounds ?? 0, deadline);
  await stages.polish(4);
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
  isEnough: () => boolean,
): Promise<void> {
  try {
    for (let step = await stages.next(deadline); !step.done; step = await stages.next(deadline)) {
      if ((step.value && isEnough()) || !(await deadline.proceed())) break;
    }
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
  } finally {
    await stages.return();
  }
}

/** Searches the independent parts of the core in turns, and tells whether it had several. */
async function* searchParts(
  problem: Problem,
  schedule: Schedule,
  deadline: Deadline,
): AsyncGenerator<boolean, boolean, Deadline> {
  const { incumbent, core } = problem;
  const pieces = await deadline.run(split(core.network));
  if (pieces.length === 0) return false;
  const choices = problem.project();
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
      if (!(await deadline.proceed())) return true;
      const start = project({ ...piece, original: core.network }, choices);
      const own = new Incumbent(
        piece.network,
        start,
        outside,
        Math.max(incumbent.unit, findUnit(piece.network.costs)),
      );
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
