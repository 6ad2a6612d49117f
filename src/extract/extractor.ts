// The one interface that every extractor has, ours and a user's alike, and our four.

import { InputError } from '../errors.js';
import type { Deadline } from './deadline.js';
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

/** Ours start from the indexes and the cheapest trees that were needed to check the graph. */
export type Strategy = (
  network: Network,
  trees: Int32Array,
  deadline: Deadline,
  gap: number,
) => Choices | Promise<Choices>;

function greedy(network: Network, trees: Int32Array, deadline: Deadline): Solution {
  const tree = validate(network, trees);
  const shared = validate(network, chooseGreedily(network, deadline));
  return shared.cost < tree.cost ? shared : tree;
}

/** Each starts from the result of a quicker one, and so is never worse. */
const STRATEGIES: Readonly<Record<ExtractorName, Strategy>> = {
  tree: (_, choices) => ({ choices }),
  greedy,
  async local(network, trees, deadline) {
    const { improveLocally } = await import('./local.js');
    return {
      choices: await improveLocally(network, greedy(network, trees, deadline).choices, deadline),
    };
  },
  async ilp(network, trees, deadline, gap) {
    const { extractExactly, SCHEDULE } = await import('./exact.js');
    const start = greedy(network, trees, deadline);
    return deadline.expired && network.nodeCount > SMALL
      ? start
      : extractExactly(network, start, deadline, { ...SCHEDULE, gap });
  },
};

/** Below this many nodes, even a search with no time left may look for what is free to find. */
const SMALL = 20_000;

export const EXTRACTOR_NAMES = Object.keys(STRATEGIES) as readonly ExtractorName[];

/** `local` uses all the time that it has, so it gets less. */
export const defaultSeconds = (extractor: ExtractorName | Extractor): number =>
  extractor === 'local' ? 1 : 10;

export function strategyOf(extractor: ExtractorName | Extractor): Strategy {
  if (typeof extractor === 'function') {
    return ({ firstNode, firstChild, children, costs, roots }, _, deadline, gap) =>
      extractor(
        { firstNode, firstChild, children, costs, roots },
        { timeLimit: deadline.remaining, gap, signal: deadline.signal },
      );
  }
  if (Object.hasOwn(STRATEGIES, extractor)) return STRATEGIES[extractor];
  const known = `${EXTRACTOR_NAMES.slice(0, -1).join(', ')} or ${EXTRACTOR_NAMES.at(-1)}`;
  throw new InputError(`there is no extractor "${extractor}"; choose ${known}`);
}
