// From the size of a problem to its cheapest variants: saturate, and extract.
import type { Deadline } from '../../src/extract/deadline.js';
import { type Implementation, term } from '../../src/index.js';
import { inspectionOf } from '../../src/inspect/inspector.js';
import { type Claim, claimAt } from '../../src/result/claim.js';
import { optimizeBy } from '../../src/result/plain.js';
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

export interface Search extends Claim {
  /** The cheapest first. */
  readonly choices: readonly Priced[];
  readonly implementations: bigint;
  /** With `inspect`, the inspection of one of the choices. */
  readonly inspected?: (rank: number) => ReturnType<typeof inspectionOf>;
}

const PLAIN_RULES = ['block-events', 'densities-by-loops', 'moments-by-cells'];

/** @param count How many variants to give at most. */
export async function searchVariants(
  problem: Problem,
  device: Device,
  count: number,
  deadline: Deadline,
  inspect = false,
): Promise<Search> {
  const costs = new CostModel(problem, device);
  const rules = rulesOf(costs);
  const result = await optimizeBy(
    deadline,
    { name: 'gmm', components: componentsOf(costs), rules, labels },
    rules.filter(({ name }) => PLAIN_RULES.includes(name)),
    term('iteration'),
    { alternatives: count - 1, inspectLater: inspect },
  );
  const priced = (it: { implementation: Implementation; cost: number }): Priced => ({
    variant: variantOf(it.implementation),
    cost: it.cost,
  });
  const { alternatives, implementations } = result;
  return {
    ...{ choices: [result, ...alternatives].map(priced), ...claimAt(result, 0), implementations },
    ...(inspect && { inspected: (rank) => inspectionOf(result, rank) }),
  };
}
