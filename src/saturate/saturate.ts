// Equality saturation. In each iteration every rule matches against the same snapshot.

import type { Store } from '../egraph/store.js';
import type { Settings } from '../options.js';
import { type Coverage, coverageOf } from '../result/claim.js';
import type { Rule } from '../rule.js';
import { Budget, type StopReason } from './budget.js';
import { independenceOf } from './independence.js';
import type { RuleReport, Runner } from './runner.js';
import { inPhase, type Phase, phasesOf } from './schedule.js';
import { type Scheduler, startScheduler } from './scheduler.js';

export interface PartitionReport {
  readonly components: readonly string[];
  readonly rules: readonly string[];
  /** The iterations in which none of its rules searched. */
  readonly slept: number;
}

export interface IterationReport {
  readonly phase?: string;
  /** The size of the e-graph after it. */
  readonly classes: number;
  readonly nodes: number;
  readonly seconds: number;
}

export interface SearchReport {
  /** The size of the whole e-graph, interfaces included. */
  readonly classes: number;
  readonly nodes: number;
  /** Those begun, the last of which a limit may have cut short. */
  readonly iterations: number;
  readonly growth: readonly IterationReport[];
  /** Every rule of the domain, over the life of the e-graph. */
  readonly rules: readonly RuleReport[];
  /** The rules that the specification's derived types showed could never match. */
  readonly prunedRules: readonly string[];
  readonly partitions: readonly PartitionReport[];
}

export interface Saturation extends Coverage {
  readonly report: SearchReport;
}

interface Part<Data> {
  readonly components: readonly string[];
  readonly runners: readonly Runner<Data>[];
  slept: number;
}

type Check = () => StopReason | undefined;

/** @internal Applies rules until nothing is new or a limit is hit. It leaves the e-graph rebuilt. */
export async function saturate<Data>(
  store: Store<Data>,
  runners: readonly Runner<Data>[],
  settings: Settings,
  reachedGoal: () => boolean,
): Promise<Saturation> {
  const rules = runners.map(({ rule }) => rule);
  const phases = phasesOf(settings.schedule, rules);
  store.rebuild();
  store.record?.started(store.size());
  const independence = settings.pruning ? independenceOf(store) : { live: rules, partitions: [] };
  const live = new Set(independence.live);
  const runnerOf = new Map(runners.map((runner) => [runner.rule, runner]));
  const runnersOf = (chosen: Iterable<Rule<Data>>): Runner<Data>[] =>
    [...chosen].map((rule) => runnerOf.get(rule)).filter((runner) => !!runner);
  const parts = independence.partitions.map(({ components, rules }) => ({
    components,
    runners: runnersOf(rules),
    slept: 0,
  }));

  const search = new Search(store, settings, parts, reachedGoal);
  const stopReason = await search.run(phases, runnersOf(live));
  const saturation = {
    ...coverageOf(stopReason, [
      ...runners.flatMap((runner) => runner.leftOut),
      ...(store.core.hasHidden() ? ['what the rules would make of subsumed nodes'] : []),
    ]),
    report: {
      ...store.size(),
      iterations: search.growth.length,
      growth: search.growth,
      rules: runners.map((runner) => runner.report()),
      prunedRules: rules.filter((rule) => !live.has(rule)).map(({ name }) => name),
      partitions: parts.map(({ components, runners, slept }) => ({
        components: [...components],
        rules: runners.map(({ rule }) => rule.name),
        slept,
      })),
    },
  };
  store.record?.stopped(saturation, rules);
  return saturation;
}

class Search<Data> {
  readonly growth: IterationReport[] = [];
  private readonly budget: Budget<Data>;
  private readonly scheduler: Scheduler;
  private iteration = 0;
  private readonly anyLimit: Check = () => this.budget.interruption() ?? this.budget.overflow();

  constructor(
    private readonly store: Store<Data>,
    private readonly settings: Settings,
    private readonly parts: readonly Part<Data>[],
    private readonly reachedGoal: () => boolean,
  ) {
    this.budget = new Budget(store, settings);
    this.scheduler = startScheduler(settings.scheduler);
  }

  async run(phases: readonly Phase[], runners: readonly Runner<Data>[]): Promise<StopReason> {
    let stopped = await this.settle(runners);
    for (const phase of phases) stopped ??= await this.runPhase(phase, runners);
    // Only a rule that has searched the last snapshot to its end can vouch for saturation.
    return (
      stopped ??
      (runners.every((runner) => runner.isCurrent || !runner.mayMatch())
        ? 'saturated'
        : 'schedule-ended')
    );
  }

  private async runPhase(
    phase: Phase,
    all: readonly Runner<Data>[],
  ): Promise<StopReason | undefined> {
    const { store, settings, scheduler, budget } = this;
    const runners = all.filter(({ rule }) => inPhase(rule, phase));
    for (let count = 0, generation = -1; count < (phase.iterations ?? Infinity); count++) {
      if (runners.every((runner) => runner.isCurrent)) break;
      const limit = this.iteration >= settings.iterationLimit ? 'iteration-limit' : this.anyLimit();
      if (limit) return limit;
      const start = budget.working();
      const stalled = generation === store.generation;
      generation = store.generation;
      this.iteration++;
      store.iterations++;
      this.progress();
      if (stalled) scheduler.stalled?.(this.iteration);
      const cutShort = await this.drive(
        this.applyRules(runners, stalled && !scheduler.stalled),
        this.anyLimit,
      );
      for (const part of this.parts)
        if (part.runners.every((runner) => runner.searchedIn !== store.iterations)) part.slept++;
      const stopped = await this.settle(all, cutShort);
      const grown = { phase: phase.name, ...store.size(), seconds: budget.working() - start };
      this.growth.push(grown);
      store.record?.iterated(
        grown,
        all.map((runner) => runner.report()),
      );
      if (stopped) return stopped;
    }
    return undefined;
  }

  private *applyRules(runners: readonly Runner<Data>[], inFull: boolean): Generator<void> {
    const { scheduler, iteration, budget, settings } = this;
    for (const runner of runners) {
      if (runner.isCurrent) continue;
      const most = inFull ? Infinity : scheduler.matchLimit(runner.rule.name, iteration);
      if (!(most > 0)) continue;
      if (settings.incremental && !runner.mayMatch()) runner.sleep();
      else if (!(yield* runner.run(budget, settings.incremental, most)))
        scheduler.exceeded?.(runner.rule.name, iteration);
    }
    // An iteration in which no rule ran must still give the event loop its turn.
    yield;
  }

  /** Rebuilds, and takes the next snapshot unless the search is over. */
  private async settle(
    runners: readonly Runner<Data>[],
    cutShort?: StopReason,
  ): Promise<StopReason | undefined> {
    const { store } = this;
    const unsettled = store.isAnalysed
      ? await this.drive(store.settle(), this.anyLimit)
      : undefined;
    store.rebuild();
    if (this.reachedGoal()) return 'goal';
    if (cutShort ?? unsettled) return cutShort ?? unsettled;
    store.takeSnapshot();
    for (const runner of runners) runner.prepare();
    return undefined;
  }

  private async drive(slices: Iterable<void>, check: Check): Promise<StopReason | undefined> {
    // Leaving the loop closes the generator, which then commits what it has gathered.
    // eslint-disable-next-line @typescript-eslint/no-unused-vars
    for (const _ of slices) {
      if (this.budget.isDue()) {
        this.progress();
        await this.budget.pause();
      }
      const reason = check();
      if (reason) return reason;
    }
    return undefined;
  }

  private progress(): void {
    const { iteration: iterations, settings, store } = this;
    settings.onProgress?.({
      phase: 'saturate',
      iterations,
      ...store.size(),
      seconds: settings.clock() - settings.start,
    });
  }
}
