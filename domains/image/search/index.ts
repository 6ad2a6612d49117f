// The search for one pipeline: e-graph, cheapest implementations, schedules.
import type { SearchRequest } from '../../../driver/specializer.js';
import { EGraph } from '../../../src/egraph/egraph.js';
import { NoImplementationError } from '../../../src/errors.js';
import type { ExtractionOptions, Limits } from '../../../src/index.js';
import { withDefaults } from '../../../src/options.js';
import { claimAt, claimOf } from '../../../src/result/claim.js';
import { plainSummary, RULES_SHARE } from '../../../src/result/summary.js';
import type { Pipeline } from '../pipeline.js';
import { choiceOf, type ImageChoice } from '../plan.js';
import { imageDomain } from './domain.js';
import { PHASES } from './rules.js';

const DEFAULT_SECONDS = 60;
/** The share of the time after which nests stop growing. Scheduling them takes up to twice as long again. */
const GROWTH_SHARE = 0.25;
/** The roofline is far rougher than this. */
const PRECISION = { share: 0.005, amount: 0 };

export async function searchPipeline(
  pipeline: Pipeline,
  options: Limits & ExtractionOptions,
  { machine, count, inspect, deadline }: SearchRequest,
): Promise<ImageChoice[]> {
  const tolerance = options.gap === undefined ? PRECISION : undefined;
  const call = { since: deadline.start, signal: deadline.signal };
  const settings = withDefaults({ ...options, ...call, tolerance }, DEFAULT_SECONDS);
  const { clock, start, timeLimit, signal } = settings;
  const left = (): number => Math.max(0, start + timeLimit - clock());
  let isCutShort = false;
  const isLate = (): boolean => (isCutShort ||= left() < (1 - GROWTH_SHARE) * timeLimit);
  const { domain, root, scheduleOf, plain } = imageDomain(pipeline, machine, isLate);
  const fallback = plain();
  const egraph = await EGraph.create(domain, { inspectLater: inspect });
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
      return [choiceOf(fallback, summary)];
    }
    const stopReason = isCutShort ? 'time-limit' : saturation.stopReason;
    const claim = claimOf({ ...saturation, stopReason }, result.optimal);
    const summary = { ...result, ...saturation, seconds: clock() - start };
    return [result, ...result.alternatives].map(({ implementation, roots }, rank) => {
      const priced = scheduleOf(implementation);
      const choice = choiceOf(priced, { ...summary, ...claimAt(claim, rank) });
      const inspection = result.inspector?.inspect({
        choice: { ...choice, roots },
        steps: priced.nodes,
      });
      return inspection ? { ...choice, inspection } : choice;
    });
  } finally {
    egraph.dispose();
  }
}
