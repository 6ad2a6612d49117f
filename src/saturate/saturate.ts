// Equality saturation. In each iteration every rule matches against the same snapshot.

import type { EGraph } from '../egraph/egraph.js';
import type { Rule } from '../rule.js';
import { Budget, type Limits, type StopReason } from './budget.js';
import { Matcher } from './matcher.js';

export interface SaturateOptions {
  readonly limits: Limits;
  /** Asked of the rebuilt e-graph between iterations. */
  readonly reachedGoal?: () => boolean;
  /** Called as an iteration starts, and at each pause within it. */
  readonly onProgress?: (iterations: number) => void;
}

export interface Saturation {
  readonly stopReason: StopReason;
  /** Those begun, the last of which a limit may have cut short. */
  readonly iterations: number;
  readonly droppedCandidates: boolean;
}

/** Applies rules until nothing is new or a limit is hit. It leaves the e-graph rebuilt. */
export async function saturate<Data>(
  egraph: EGraph<Data>,
  rules: readonly Rule<Data>[],
  { limits, reachedGoal, onProgress }: SaturateOptions,
): Promise<Saturation> {
  const budget = new Budget(egraph, limits);
  const matchers = rules.map((rule) => new Matcher(egraph, rule));
  const interruption = (): StopReason | undefined => budget.interruption();
  const anyLimit = (): StopReason | undefined => budget.interruption() ?? budget.overflow();
  let iterations = 0;

  async function drive(
    slices: Iterable<void>,
    check: typeof anyLimit,
  ): Promise<StopReason | undefined> {
    // Leaving the loop closes the generator, which then commits what it has gathered.
    // eslint-disable-next-line @typescript-eslint/no-unused-vars
    for (const _ of slices) {
      if (budget.isDue()) {
        onProgress?.(iterations);
        await budget.pause();
      }
      const reason = check();
      if (reason) return reason;
    }
    return undefined;
  }

  function* applyRules(): Generator<void> {
    for (const matcher of matchers) yield* matcher.run(budget);
  }

  /** Restores congruence, then brings the analysis to its fixed point, which may not exist. */
  function* settle(): Generator<void> {
    egraph.rebuild();
    while (egraph.propagate()) yield;
  }

  async function search(): Promise<StopReason> {
    for (let cutShort: StopReason | undefined; ;) {
      const unsettled = await drive(settle(), interruption);
      if (reachedGoal?.()) return 'goal';
      const stopped = cutShort ?? unsettled;
      if (stopped) return stopped;
      // Only here, after every rule has searched to its end, does "nothing new" prove saturation.
      if (!egraph.takeSnapshot() && iterations > 0) return 'saturated';
      const limit = iterations >= limits.iterations ? 'iteration-limit' : anyLimit();
      if (limit) return limit;
      iterations++;
      onProgress?.(iterations);
      cutShort = await drive(applyRules(), anyLimit);
    }
  }

  const stopReason = await search();
  const droppedCandidates = matchers.some((matcher) => matcher.droppedCandidates);
  return { stopReason, iterations, droppedCandidates };
}
