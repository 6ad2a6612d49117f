// The search for one pipeline: e-graph, cheapest implementations, schedules, plans.
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import type { MachineProfile } from '../../emit/profile/profile.js';
import {
  EGraph,
  type ExtractionOptions,
  type Limits,
  NoImplementationError,
} from '../../src/index.js';
import { type InspectOption, withDefaults } from '../../src/options.js';
import { claimOf } from '../../src/result/claim.js';
import { plainSummary, RULES_SHARE } from '../../src/result/summary.js';
import type { Pipeline } from './pipeline.js';
import { planOf, type ImagePlan } from './plan.js';
import { deviceFor } from './search/device.js';
import { imageDomain, type PricedSchedule } from './search/domain.js';
import { PHASES } from './search/rules.js';

export interface ImageOptions extends Limits, ExtractionOptions, InspectOption {
  /** The target that the plan is priced for. Any other can run it too. */
  readonly target?: LoopTarget;
  /** The constants of the cost model, from `calibrate`. */
  readonly profile?: MachineProfile;
}

const DEFAULT_SECONDS = 60;
/** The share of the time after which nests stop growing. Scheduling them takes up to twice as long again. */
const GROWTH_SHARE = 0.25;
/** The roofline is far rougher than this. */
const PRECISION = { share: 0.005, amount: 0 };

export async function optimizePipeline(
  pipeline: Pipeline,
  options: ImageOptions = {},
): Promise<ImagePlan> {
  return (await searchPipeline(pipeline, options, 1)).plan;
}

/** @param count How many schedules to give at most, of which the first is the plan's. */
export async function searchPipeline(
  pipeline: Pipeline,
  options: ImageOptions,
  count: number,
): Promise<{ plan: ImagePlan; schedules: PricedSchedule[] }> {
  const tolerance = options.gap === undefined ? PRECISION : undefined;
  const settings = withDefaults({ ...options, tolerance }, DEFAULT_SECONDS);
  const { clock, start, timeLimit, signal } = settings;
  const left = (): number => Math.max(0, start + timeLimit - clock());
  let isCutShort = false;
  const isLate = (): boolean => (isCutShort ||= left() < (1 - GROWTH_SHARE) * timeLimit);
  const { domain, root, scheduleOf, plain } = imageDomain(
    pipeline,
    await deviceFor(options),
    isLate,
  );
  const fallback = plain();
  const egraph = await EGraph.create(domain, { inspectLater: options.inspect });
  try {
    const roots = [egraph.add(root)];
    const saturation = await egraph.saturate({
      ...settings,
      schedule: PHASES,
      timeLimit: Math.max(0, left() - (1 - RULES_SHARE) * timeLimit),
    });
    signal?.throwIfAborted();
    const result = await egraph
      .extract(roots, {
        ...settings,
        alternatives: count - 1,
        timeLimit: Math.min(left(), settings.mostExtractionSeconds),
      })
      .catch((error: unknown) => {
        if (!(error instanceof NoImplementationError)) throw error;
      });
    if (!result) {
      const summary = { ...plainSummary(0, saturation.stopReason), seconds: clock() - start };
      return { plan: planOf(fallback, summary), schedules: [fallback] };
    }
    const stopReason = isCutShort ? 'time-limit' : saturation.stopReason;
    const claim = claimOf({ ...saturation, stopReason }, result.optimal);
    const schedules = [result, ...result.alternatives].map(({ implementation }) =>
      scheduleOf(implementation),
    );
    const plan = planOf(schedules[0], {
      ...result,
      ...saturation,
      ...claim,
      seconds: clock() - start,
    });
    const inspection = result.inspector?.inspect({
      choice: { ...plan, roots: result.roots },
      steps: schedules[0].nodes,
    });
    return { plan: inspection ? { ...plan, inspection } : plan, schedules };
  } finally {
    egraph.dispose();
  }
}
