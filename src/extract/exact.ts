// The exact extractor. Each stage runs only if those before it have left a gap:
//
//   presolve -> rounds of (bound, eliminate, dynamic program, windows) -> integer program
//
// Every stage is limited by a count of its work, so only the deadline can change the result.

import type { Deadline } from './deadline.js';
import { Frontier, type SweepLimits } from './frontier.js';
import type { Extraction } from './graph.js';
import { chooseGreedily } from './greedy.js';
import { Incumbent, TOLERANCE } from './incumbent.js';
import type { Network } from './network.js';
import { exclude, lift, presolve, unreduced, type Reduction } from './presolve.js';
import { solveAsProgram } from './program.js';
import { Relaxation } from './relaxation.js';
import type { UnfoldingLimits } from './unfold.js';
import { validate, type Solution } from './validate.js';
import { improveByWindows } from './windows.js';

export interface Round extends SweepLimits {
  /** Steps of the relaxation. */
  readonly steps: number;
  /** The width of a first sweep, which only looks for a better extraction. */
  readonly beam: number;
  /** Regions in a window, or 0 for no windows. */
  readonly window: number;
}

/** How hard each stage tries. Any schedule is exact. */
export interface Schedule {
  readonly rounds: readonly Round[];
  readonly unfolding?: UnfoldingLimits;
  /** The largest unfolding, in nodes, that is stated as a flow. */
  readonly flowLimit: number;
  /** After the first rounds, stop once the cost is shown to be within this share of the optimum. */
  readonly gap?: number;
}

export const SCHEDULE: Schedule = {
  rounds: [
    { steps: 20, beam: 8, width: 64, terminals: 7, work: 2e7, window: 0 },
    { steps: 40, beam: 32, width: 512, terminals: 8, work: 6e7, window: 8 },
    { steps: 100, beam: 128, width: 2048, terminals: 9, work: 2e8, window: 20 },
    { steps: 200, beam: 256, width: 16384, terminals: 10, work: 1e9, window: 0 },
  ],
  flowLimit: 5e4,
};

/** `gap` waits for the rounds that are quick and often end in a proof: three, or two on a large graph. */
const patience = ({ nodeCount }: Network): number => (nodeCount > 10_000 ? 2 : 3);

/** Elimination starts the relaxation afresh, so it must leave at most this share of the nodes. */
const WORTH_RESTARTING = 0.5;

export async function extractExactly(
  network: Network,
  start: Solution,
  deadline: Deadline,
  schedule = SCHEDULE,
): Promise<Extraction> {
  const reduction =
    (deadline.expired ? undefined : presolve(unreduced(network))) ?? unreduced(network);
  const { network: reduced, offset } = reduction;
  const incumbent = new Incumbent(reduced, chooseGreedily(reduced), offset);
  await search(incumbent, schedule, deadline);

  const found = validate(network, lift(reduction, incumbent.best.choices));
  const best = found.cost <= start.cost ? found : start;
  const bound = incumbent.lowerBound + offset;
  const optimal = incumbent.proven || bound >= best.cost - TOLERANCE * Math.abs(best.cost);
  return { ...best, lowerBound: optimal ? best.cost : bound, optimal };
}

async function search(incumbent: Incumbent, schedule: Schedule, deadline: Deadline): Promise<void> {
  const isOver = async (): Promise<boolean> => incumbent.proven || !(await deadline.proceed());
  let core: Reduction = unreduced(incumbent.network);
  if (await isOver()) return;
  if (core.network.costs.some((cost) => cost < 0)) {
    return solveAsProgram(incumbent, core, undefined, deadline);
  }

  let relaxation = new Relaxation(core.network, schedule.unfolding);
  const layered = relaxation.unfolding.complete;
  for (const [number, round] of schedule.rounds.entries()) {
    for (;;) {
      await tighten(incumbent, core, relaxation, round.steps, deadline);
      if (await isOver()) return;
      const cutoff = incumbent.cutoff - core.offset;
      const keep = Uint8Array.from(relaxation.nodeBounds, (bound) => (bound < cutoff ? 1 : 0));
      if (keep.reduce((sum, kept) => sum + kept, 0) >= WORTH_RESTARTING * keep.length) break;
      const smaller = presolve(exclude(core, keep));
      if (!smaller) return incumbent.raise(Infinity);
      core = smaller;
      relaxation = new Relaxation(core.network, schedule.unfolding);
    }
    if (!relaxation.unfolding.complete) break;
    const frontier = new Frontier(relaxation);
    for (const limits of [{ ...round, once: true, width: round.beam }, round]) {
      const cutoff = incumbent.cutoff - core.offset;
      const { choices, horizon } = await frontier.sweep(cutoff, limits, deadline);
      if (choices) incumbent.offer(lift(core, choices));
      incumbent.raise(horizon + core.offset);
      if (incumbent.proven) return;
    }
    if (layered && round.window > 0) await improveByWindows(incumbent, round.window, deadline);
    if (
      (await isOver()) ||
      (number + 1 >= patience(incumbent.network) && incumbent.gap <= (schedule.gap ?? 0))
    )
      return;
  }
  const { unfolding } = relaxation;
  const asFlow = unfolding.complete && unfolding.network.nodeCount <= schedule.flowLimit;
  await solveAsProgram(incumbent, core, asFlow ? unfolding : undefined, deadline);
}

async function tighten(
  incumbent: Incumbent,
  core: Reduction,
  relaxation: Relaxation,
  steps: number,
  deadline: Deadline,
): Promise<void> {
  for (let step = 0; step < steps && !incumbent.proven && (await deadline.proceed()); step++) {
    relaxation.step();
    if (step === 0 || step === steps - 1) incumbent.offer(lift(core, relaxation.round()));
    incumbent.raise(relaxation.bound + core.offset);
  }
}
