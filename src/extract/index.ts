// Extraction: from a priced e-graph to its cheapest acyclic choice of nodes.

import { NoImplementationError } from '../errors.js';
import { Deadline } from './deadline.js';
import { extractExactly } from './exact.js';
import type { Extraction, PricedGraph } from './graph.js';
import { chooseGreedily } from './greedy.js';
import { toNetwork } from './network.js';
import { TreeSolver } from './tree.js';
import { validate } from './validate.js';

export type { Extraction, PricedGraph } from './graph.js';

export type ExtractorName = 'tree' | 'greedy' | 'ilp';

export interface ExtractOptions {
  /** The default is `ilp`. */
  readonly extractor?: ExtractorName;
  /** Seconds, after which `ilp` returns the best that it has. The default is 10. */
  readonly timeLimit?: number;
  /** An abort ends the search as the time limit does. */
  readonly signal?: AbortSignal;
}

export async function extract(
  graph: PricedGraph,
  { extractor = 'ilp', timeLimit = 10, signal }: ExtractOptions = {},
): Promise<Extraction> {
  const deadline = new Deadline(timeLimit, signal);
  const network = toNetwork(graph);
  const { choices } = new TreeSolver(network).solve(network.costs);
  const barren = graph.roots.find((root) => choices[root] < 0);
  if (barren !== undefined) {
    throw new NoImplementationError(`root class ${barren} has no finite term`);
  }
  const lowerBound = graph.costs.reduce((sum, cost) => sum + Math.min(cost, 0), 0);
  const tree = validate(network, choices);
  if (extractor === 'tree') return { ...tree, lowerBound, optimal: tree.cost <= lowerBound };
  const greedy = validate(network, chooseGreedily(network));
  const best = greedy.cost < tree.cost ? greedy : tree;
  if (extractor === 'greedy') return { ...best, lowerBound, optimal: best.cost <= lowerBound };
  return extractExactly(network, best, deadline);
}
