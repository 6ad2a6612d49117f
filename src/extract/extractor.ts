// The one interface that every extractor has, ours and a user's alike, and our four.

import { EggwrightError, InputError } from '../errors.js';
import type { Deadline } from './deadline.js';
import { hasTimeToSearch } from './descent.js';
import type { PricedGraph } from './graph.js';
import { chooseGreedily } from './greedy.js';
import type { Network } from './network.js';
import { type Solution, validate } from './validate.js';

export interface ExtractorLimits {
  /** In seconds. */
  readonly timeLimit: number;
  readonly gap: number;
  readonly signal: AbortSignal | undefined;
}

export interface Choices {
  /** A node for each class that the roots need. The entries of other classes are ignored. */
  readonly choices: ArrayLike<number>;
  /** If given, nothing costs less. One that reaches the cost of `choices` is a proof. */
  readonly lowerBound?: number;
}

/** Every root has a finite term, and excluded nodes are already gone. The result is validated. */
export type Extractor = (graph: PricedGraph, limits: ExtractorLimits) => Choices | Promise<Choices>;

export type ExtractorName = 'tree' | 'greedy' | 'local' | 'ilp';

/** How precise the costs are: a share of the total, or an amount if that is more. */
export interface Tolerance {
  readonly share: number;
  readonly amount: number;
}

/** Ours start from the indexes and the cheapest trees that were needed to check the graph. */
export type Strategy = (
  network: Network,
  trees: Int32Array,
  deadline: Deadline,
  gap: number,
  tolerance?: Tolerance,
) => Checked | Promise<Checked>;

/** What `validate` returned, and perhaps a bound. */
type Checked = Solution & { readonly lowerBound?: number };

function greedy(network: Network, trees: Int32Array, deadline: Deadline): Solution {
  const tree = validate(network, trees);
  if (!hasTimeToSearch(network, deadline)) return tree;
  const shared = validate(network, chooseGreedily(network, deadline));
  return shared.cost < tree.cost ? shared : tree;
}

/** Each starts from the result of a quicker one, and so, given the time for that, is never worse. */
const STRATEGIES: Readonly<Record<ExtractorName, Strategy>> = {
  tree: (network, trees) => validate(network, trees),
  greedy,
  async local(network, trees, deadline) {
    const { improveLocally } = await import('./local.js');
    const start = greedy(network, trees, deadline);
    if (!hasTimeToSearch(network, deadline)) return start;
    return validate(network, await improveLocally(network, start.choices, deadline));
  },
  async ilp(network, trees, deadline, gap, tolerance) {
    const { extractExactly, SCHEDULE } = await import('./exact.js');
    const start = greedy(network, trees, deadline);
    if (!hasTimeToSearch(network, deadline)) return start;
    return extractExactly(network, start, deadline, { ...SCHEDULE, gap, tolerance });
  },
};

export const EXTRACTOR_NAMES = Object.keys(STRATEGIES) as readonly ExtractorName[];

/** `local` uses all the time that it has, so it gets less. */
export const defaultSeconds = (extractor: ExtractorName | Extractor): number =>
  extractor === 'local' ? 1 : 10;

export function strategyOf(extractor: ExtractorName | Extractor): Strategy {
  if (typeof extractor === 'function') return adapt(extractor);
  if (Object.hasOwn(STRATEGIES, extractor)) return STRATEGIES[extractor];
  const known = `${EXTRACTOR_NAMES.slice(0, -1).join(', ')} or ${EXTRACTOR_NAMES.at(-1)}`;
  throw new InputError(`there is no extractor "${extractor}"; choose ${known}`);
}

/** What rounding may put between a solver's bound and our own sum. */
const BOUND_SLACK = 1e-6;

function adapt(extractor: Extractor): Strategy {
  return async (network, _, { remaining: timeLimit, signal }, gap) => {
    const { firstNode, firstChild, children, costs, roots } = network;
    const answer = await extractor(
      { firstNode, firstChild, children, costs, roots },
      { timeLimit, gap, signal },
    );
    if (typeof answer?.choices?.length !== 'number')
      throw new EggwrightError('an extractor must return an object with "choices"');
    // A hole or a fraction must not turn into node 0.
    const solution = validate(
      network,
      Int32Array.from(answer.choices, (node) => (Number.isInteger(node) ? node : -1)),
    );
    const { lowerBound = -Infinity } = answer;
    if (lowerBound <= solution.cost + BOUND_SLACK * Math.max(1, Math.abs(solution.cost)))
      return { ...solution, lowerBound };
    throw new EggwrightError(
      `invalid extraction: it costs ${solution.cost}, but its lower bound is ${lowerBound}`,
    );
  };
}
