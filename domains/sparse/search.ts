// From a problem to its cheapest variants: e-graph, saturation, extraction.
import {
  defineDomain,
  formatTerm,
  type Implementation,
  type Inspection,
  optimize,
  term,
} from '../../src/index.js';
import { inspectionOf } from '../../src/inspect/inspector.js';
import { choiceOf, type Choices, choices, componentsFor, labels } from './components.js';
import { Prices, type Problem } from './cost.js';
import { rulesFor } from './rules.js';
import type { SparseVariant } from './variant.js';

export interface SparsePlan {
  readonly variant: SparseVariant;
  /** The term that the extractor chose. */
  readonly implementation: string;
  /** The estimated seconds of the set-up and all expected products. */
  readonly cost: number;
  /** How many implementations the e-graph held. */
  readonly implementations: bigint;
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
}

const choicesIn = ({ component, attribute, children }: Implementation): Choices => ({
  ...(children.length > 0 && choicesIn(children[0])),
  ...choiceOf(component, attribute),
});

/** Up to `count` plans, the cheapest first. */
export async function cheapestPlans(
  problem: Problem,
  pinned: Choices,
  count: number,
  signal?: AbortSignal,
  inspect = false,
): Promise<SparsePlan[]> {
  const prices = new Prices(problem);
  const domain = defineDomain<Choices>({
    name: 'sparse',
    components: componentsFor(prices, pinned),
    analysis: choices,
    rules: rulesFor(problem, prices, pinned),
    labels,
  });
  const root = term(problem.powers === undefined ? 'solve' : 'powers', [term('matrix')]);
  // The e-graph is small. A limit would only make the choice depend on how long the samples take.
  const options = { alternatives: count - 1, timeLimit: Infinity, signal, inspectLater: inspect };
  const result = await optimize(domain, root, options).finally(() => signal?.throwIfAborted());
  return [result, ...result.alternatives].map(({ implementation, cost }, rank) => ({
    variant: choicesIn(implementation) as SparseVariant,
    implementation: formatTerm(implementation),
    cost,
    implementations: result.implementations,
    ...inspectionOf(result, rank),
  }));
}
