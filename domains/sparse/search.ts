// From a problem to its cheapest variants: e-graph, saturation, extraction.
import type { Deadline } from '../../src/extract/deadline.js';
import { formatTerm, type Implementation, type Inspection, term } from '../../src/index.js';
import { inspectionOf } from '../../src/inspect/inspector.js';
import { type Claim, claimAt } from '../../src/result/claim.js';
import { optimizeBy } from '../../src/result/plain.js';
import { choiceOf, type Choices, choices, componentsFor, labels } from './components.js';
import { Prices, type Problem } from './cost.js';
import { rulesFor } from './rules.js';
import type { SparseVariant } from './variant.js';

export interface SparsePlan extends Claim {
  readonly variant: SparseVariant;
  /** The term that the extractor chose. */
  readonly implementation: string;
  /** The estimated seconds of the set-up and all expected products. */
  readonly cost: number;
  /** How many implementations the e-graph held. */
  readonly implementations: bigint;
  /** From the call until this plan, without the time of a compiler. */
  readonly seconds: number;
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
}

const choicesIn = ({ component, attribute, children }: Implementation): Choices => ({
  ...(children.length > 0 && choicesIn(children[0])),
  ...choiceOf(component, attribute),
});

const PLAIN: Choices = { order: 'given', tile: 'csr', blockRows: 0, depth: 1 };

/** Up to `count` plans, the cheapest first. */
export async function cheapestPlans(
  problem: Problem,
  pinned: Choices,
  count: number,
  deadline: Deadline,
  inspectLater = false,
): Promise<Omit<SparsePlan, 'seconds'>[]> {
  const prices = new Prices(problem);
  const result = await optimizeBy<Choices>(
    deadline,
    {
      name: 'sparse',
      components: componentsFor(prices, pinned),
      analysis: choices,
      rules: rulesFor(problem, prices, pinned, deadline),
      labels,
    },
    rulesFor(problem, prices, { ...PLAIN, ...pinned }, deadline),
    term(problem.powers === undefined ? 'solve' : 'powers', [term('matrix')]),
    { alternatives: count - 1, inspectLater },
  );
  return [result, ...result.alternatives].map(({ implementation, cost }, rank) => ({
    variant: choicesIn(implementation) as SparseVariant,
    implementation: formatTerm(implementation),
    cost,
    ...claimAt(result, rank),
    implementations: result.implementations,
    ...inspectionOf(result, rank),
  }));
}
