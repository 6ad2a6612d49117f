// The stages that bound a problem and shrink its core, with what they hand on to each other.

import type { Deadline } from '../deadline.js';
import { isMonotone } from '../network.js';
import { Random } from '../random.js';
import { canSweep, Frontier, type SweepLimits } from './frontier.js';
import { Landmarks } from './landmarks.js';
import { strengthen } from './necessity.js';
import type { Problem } from './problem.js';
import { Formulation } from './program.js';
import { Relaxation } from './relaxation.js';
import { hasBranchingCycle } from './regions.js';
import type { Round, Schedule } from './schedule.js';
import { improveByWindows } from './windows.js';

/** Elimination starts a bound afresh, so it must leave at most this share of the nodes. */
const WORTH_RESTARTING = { relaxation: 0.5, landmarks: 0.9, presolve: 0.8 };
/** The factor between the widths of a round's sweeps. */
const WIDENING = 4;
/** The largest unfolding, in nodes, whose relaxation is started afresh for any gain. */
const QUICK_RESTART = 2e4;
/** The largest core, in nodes, that is handed to HiGHS, whose memory ends at 2 GiB. */
const LARGEST_PROGRAM = 3e5;
/** Nodes for each turn of a short local search. */
const NODES_A_TURN = 30;

/** Ascents in a row that may gain nothing, and ascents for each extraction that one guides. */
const PATIENCE = 48;
const GUIDE_PERIOD = 6;
/** The share of the gap or of the open nodes that counts as a gain. */
const LEAST_GAIN = 0.01;
/** The share of their work in which landmarks must beat the bound of a complete unfolding. */
const TRIAL = 0.03;
/** The share of the gap that they must close in it. */
const CLEAR_GAIN = 0.1;
/** The share of the best bound at which another one is worth improving. */
const RIVALRY = 0.9;

export class Stages {
  private readonly random = new Random();
  /** Each holds only while its network is that of the core. */
  private relaxation?: Relaxation;
  private landmarks?: Landmarks;

  constructor(
    private readonly problem: Problem,
    private readonly schedule: Schedule,
    private readonly deadline: Deadline,
  ) {}

  get isMonotone(): boolean {
    return isMonotone(this.problem.core.network);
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
    const sweep = async (limits: SweepLimits): Promise<void> => {
      if (incumbent.proven) return;
      const { choices, horizon } = await frontier.sweep(problem.cutoff, limits, deadline);
      if (choices) problem.offer(choices);
      incumbent.raise(horizon + problem.core.offset);
    };
    const { width, terminals, work } = round;
    await sweep({ width: round.beam, terminals, work, once: true });
    await sweep({ width, terminals, work, once: false });
    if (!withWindows || round.window === 0) return;
    // Windows prove nothing, so a sweep that lacked only width gets more before they start.
    if (frontier.workLeft > work / 2)
      await sweep({ width: WIDENING * width, terminals, work: frontier.workLeft, once: false });
    if (!incumbent.proven) await improveByWindows(incumbent, round.window, deadline);
  }

  /** Whether one short ascent closes much of the gap that the stages so far have left. */
  async suitsLandmarks(): Promise<boolean> {
    const { problem, deadline } = this;
    const landmarks = new Landmarks(problem.core.network);
    const work = TRIAL * (this.schedule.landmarkWork ?? 0);
    await deadline.run(landmarks.ascend(problem.cutoff, work));
    const bound = problem.incumbent.lowerBound - problem.core.offset;
    return landmarks.bound >= bound + CLEAR_GAIN * (problem.cutoff - bound);
  }

  /** Presolves harder, unless the gain is not worth the loss of a large relaxation. */
  async strengthen(): Promise<void> {
    const { problem, deadline } = this;
    if (!this.schedule.necessity) return;
    const core = await deadline.run(strengthen(problem.core));
    const share = core.network.nodeCount / problem.core.network.nodeCount;
    const copies = this.isLayered ? (this.relaxation?.unfolding.network.nodeCount ?? 0) : 0;
    if (copies <= QUICK_RESTART || share < WORTH_RESTARTING.presolve) problem.adopt(core);
  }

  /** Bounds by landmarks and eliminates for as long as that pays, each time with a share of the work. */
  async shrink(effort = 1): Promise<void> {
    const { problem, deadline } = this;
    const { incumbent } = problem;
    const { necessity = false, landmarkWork = 0 } = this.schedule;
    if (!this.isMonotone) return this.polish(3);
    while (landmarkWork > 0 && !incumbent.proven) {
      const bounds = new Float64Array(problem.core.network.nodeCount);
      await this.ascend(bounds, effort * landmarkWork);
      if (incumbent.proven) return;
      const share = WORTH_RESTARTING.landmarks;
      if (!(await deadline.run(problem.eliminate(bounds, share, necessity)))) return;
    }
  }

  /** Ascends again and again from a part of the best landmarks, until that stops paying. */
  private async ascend(bounds: Float64Array, workLimit: number): Promise<void> {
    const { problem, deadline, random } = this;
    const { incumbent } = problem;
    const { network, offset } = problem.core;
    const countOpen = (): number =>
      bounds.reduce((sum, bound) => sum + (bound < problem.cutoff ? 1 : 0), 0);
    let best: Landmarks | undefined;
    let open = network.nodeCount;
    for (let work = 0, idle = 0, count = 0; work < workLimit && idle < PATIENCE; count++) {
      const share = random.fraction() ** 0.5;
      const known = best?.cuts.filter(() => random.fraction() < share);
      const landmarks: Landmarks = new Landmarks(network, known, best && random);
      try {
        await deadline.run(landmarks.ascend(problem.cutoff, workLimit - work));
      } finally {
        incumbent.raise(landmarks.bound + offset);
      }
      if (incumbent.proven) return;
      await deadline.run(landmarks.boundNodes(bounds));
      // Good extractions lie among the nodes that the landmarks have paid for.
      const guide = landmarks.residuals.map(
        (residual, node) => residual + network.costs[node] / 16,
      );
      const cost = incumbent.best.cost;
      if (count % GUIDE_PERIOD === 0) {
        const guided = await deadline.run(problem.follow(guide));
        if (count === 0) await this.polish(1, guided);
      }
      if (incumbent.proven) return;
      const left = countOpen();
      const floor = best?.bound ?? 0;
      const gains =
        landmarks.bound - floor > LEAST_GAIN * (problem.cutoff - floor) ||
        incumbent.best.cost < cost ||
        left < (1 - LEAST_GAIN) * open;
      idle = gains ? 0 : idle + 1;
      if (gains) open = left;
      if (landmarks.bound >= floor) this.landmarks = best = landmarks;
      work += landmarks.work;
      if (left < WORTH_RESTARTING.relaxation * network.nodeCount) return;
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
    const unfolding =
      this.isMonotone && !hasBranchingCycle(network) ? (await this.relax()).unfolding : undefined;
    const asFlow = unfolding?.complete && unfolding.network.nodeCount <= schedule.flowLimit;
    const formulation = new Formulation(problem, asFlow ? unfolding : undefined);
    await deadline.run(
      formulation.write(
        landmarks?.network === network ? landmarks.cuts.map(({ nodes }) => nodes) : [],
      ),
    );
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
      for (let step = 0; step < steps && !incumbent.proven; step++) {
        await deadline.run(relaxation.step());
        incumbent.raise(relaxation.bound + problem.core.offset);
        // With children left out, the bound is often far below that of the landmarks.
        const isWeak = relaxation.bound < RIVALRY * (incumbent.lowerBound - problem.core.offset);
        if (isWeak && !relaxation.unfolding.complete) return relaxation;
        if (step === 0 || step === steps - 1)
          await deadline.run(problem.follow(relaxation.guide()));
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
