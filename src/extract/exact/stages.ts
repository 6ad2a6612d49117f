// The stages that bound a problem and shrink its core, with what they hand on to each other.

import type { Deadline } from '../deadline.js';
import { canSweep, Frontier } from './frontier.js';
import { Landmarks } from './landmarks.js';
import { strengthen } from './necessity.js';
import type { Problem } from './problem.js';
import { Formulation } from './program.js';
import { Relaxation } from './relaxation.js';
import type { Round, Schedule } from './schedule.js';
import { improveByWindows } from './windows.js';

/** Elimination starts a bound afresh, so it must leave at most this share of the nodes. */
const WORTH_RESTARTING = { relaxation: 0.5, landmarks: 0.9 };
/** The largest core, in nodes, that is handed to HiGHS, whose memory ends at 2 GiB. */
const LARGEST_PROGRAM = 3e5;
/** Nodes for each turn of a short local search. */
const NODES_A_TURN = 10;

export class Stages {
  /** Each holds only while its network is that of the core. */
  private relaxation?: Relaxation;
  private landmarks?: Landmarks;

  constructor(
    private readonly problem: Problem,
    private readonly schedule: Schedule,
    private readonly deadline: Deadline,
  ) {}

  get isMonotone(): boolean {
    return this.problem.core.network.costs.every((cost) => cost >= 0);
  }

  /** Whether the last round found the core fit for the dynamic program. */
  get isLayered(): boolean {
    return this.relaxation?.network === this.problem.core.network && canSweep(this.relaxation);
  }

  async runRound(round: Round, withWindows = false): Promise<void> {
    const { problem, deadline } = this;
    const { incumbent } = problem;
    const relaxation = await this.tighten(round.steps);
    if (incumbent.proven || !canSweep(relaxation)) return;
    const frontier = new Frontier(relaxation);
    for (const limits of [{ ...round, once: true, width: round.beam }, round]) {
      const { choices, horizon } = await frontier.sweep(problem.cutoff, limits, deadline);
      if (choices) problem.offer(choices);
      incumbent.raise(horizon + problem.core.offset);
      if (incumbent.proven) return;
    }
    if (withWindows && round.window > 0) await improveByWindows(incumbent, round.window, deadline);
  }

  /** Presolves harder, then bounds by landmarks and eliminates for as long as that pays. */
  async shrink(): Promise<void> {
    const { problem, deadline } = this;
    const { incumbent } = problem;
    const { necessity = false, landmarkWork = 0 } = this.schedule;
    if (necessity) problem.adopt(await deadline.run(strengthen(problem.core)));
    if (!this.isMonotone) return this.polish(1);
    while (landmarkWork > 0 && !incumbent.proven) {
      const { network, offset } = problem.core;
      const landmarks = (this.landmarks = new Landmarks(network));
      try {
        await deadline.run(landmarks.ascend(problem.cutoff, landmarkWork));
      } finally {
        incumbent.raise(landmarks.bound + offset);
      }
      if (incumbent.proven || deadline.expired) return;
      const guide = landmarks.residuals.map(
        (residual, node) => residual + network.costs[node] / 16,
      );
      await this.polish(1, problem.follow(guide));
      if (incumbent.proven || deadline.expired) return;
      const bounds = landmarks.boundNodes();
      const share = WORTH_RESTARTING.landmarks;
      if (!(await deadline.run(problem.eliminate(bounds, share, necessity)))) return;
    }
  }

  /** Local search, for a time in proportion to the core's size. */
  polish(effort: number, start?: Int32Array): Promise<void> {
    const turns = Math.ceil((effort * this.problem.core.network.nodeCount) / NODES_A_TURN);
    return this.problem.polish(Math.min(turns, this.schedule.turns ?? 0), this.deadline, start);
  }

  /** Returns nothing if the core is too large for an integer program. */
  async formulate(): Promise<Formulation | undefined> {
    const { problem, schedule, deadline, landmarks } = this;
    const { network } = problem.core;
    if (network.nodeCount > LARGEST_PROGRAM) return undefined;
    const unfolding = this.isMonotone ? (await this.relax()).unfolding : undefined;
    const asFlow = unfolding?.complete && unfolding.network.nodeCount <= schedule.flowLimit;
    const formulation = new Formulation(problem, asFlow ? unfolding : undefined);
    await deadline.run(formulation.write(landmarks?.network === network ? landmarks.cuts : []));
    return formulation;
  }

  private async relax(): Promise<Relaxation> {
    const { network } = this.problem.core;
    if (this.relaxation?.network === network) return this.relaxation;
    return (this.relaxation = await this.deadline.run(
      Relaxation.of(network, this.schedule.unfolding),
    ));
  }

  private async tighten(steps: number): Promise<Relaxation> {
    const { problem, deadline } = this;
    const { incumbent } = problem;
    for (;;) {
      const relaxation = await this.relax();
      // With children left out, the bound is too weak to be worth improving.
      const count = relaxation.unfolding.complete ? steps : 1;
      for (let step = 0; step < count && !incumbent.proven; step++) {
        await deadline.run(relaxation.step());
        incumbent.raise(relaxation.bound + problem.core.offset);
        if ((step === 0 || step === count - 1) && !deadline.expired)
          problem.follow(relaxation.guide());
      }
      if (incumbent.proven) return relaxation;
      const elimination = problem.eliminate(
        relaxation.nodeBounds,
        WORTH_RESTARTING.relaxation,
        false,
      );
      if (!(await deadline.run(elimination)) || incumbent.proven) return relaxation;
    }
  }
}
