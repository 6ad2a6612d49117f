// From the size of a problem to its cheapest variants: saturate, and extract.
import { defineDomain, type Implementation, optimize, term } from '../../src/index.js';
import { inspectionOf } from '../../src/inspect/inspector.js';
import { componentsOf, labels, variantOf } from './components.js';
import { CostModel } from './cost.js';
import type { Device } from './device.js';
import { rulesOf } from './rules.js';
import type { Problem, Variant } from './variant.js';

export interface Priced {
  readonly variant: Variant;
  /** The estimated seconds of one iteration. */
  readonly cost: number;
}

export interface Search {
  /** The cheapest first. */
  readonly choices: readonly Priced[];
  readonly optimal: boolean;
  readonly implementations: bigint;
  /** With `inspect`, the inspection of one of the choices. */
  readonly inspected?: (rank: number) => ReturnType<typeof inspectionOf>;
}

/** @param count How many variants to give at most. */
export async function searchVariants(
  problem: Problem,
  device: Device,
  count: number,
  signal?: AbortSignal,
  inspect = false,
): Promise<Search> {
  const costs = new CostModel(problem, device);
  const domain = defineDomain<unknown>({
    name: 'gmm',
    components: componentsOf(costs),
    rules: rulesOf(costs),
    labels,
  });
  const result = await optimize(domain, term('iteration'), {
    alternatives: count - 1,
    timeLimit: 60,
    inspectLater: inspect,
    signal,
  }).finally(() => signal?.throwIfAborted());
  const priced = (it: { implementation: Implementation; cost: number }): Priced => ({
    variant: variantOf(it.implementation),
    cost: it.cost,
  });
  const { alternatives, optimal, implementations } = result;
  return {
    ...{ choices: [result, ...alternatives].map(priced), optimal, implementations },
    ...(inspect && { inspected: (rank) => inspectionOf(result, rank) }),
  };
}
