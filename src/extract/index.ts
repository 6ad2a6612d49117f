// Extraction: from a priced e-graph to its cheapest acyclic choice of nodes.

import { InputError, NoImplementationError } from '../errors.js';
import { Deadline } from './deadline.js';
import { extractExactly, SCHEDULE } from './exact.js';
import type { Extraction, PricedGraph } from './graph.js';
import { chooseGreedily } from './greedy.js';
import { Incumbent } from './incumbent.js';
import { toNetwork } from './network.js';
import { TreeSolver } from './tree.js';

export type { Extraction, PricedGraph } from './graph.js';

const EXTRACTORS = ['tree', 'greedy', 'ilp'] as const;

export type ExtractorName = (typeof EXTRACTORS)[number];

export interface ExtractOptions {
  /** The default is `ilp`. */
  readonly extractor?: ExtractorName;
  /** Seconds, after which `ilp` returns the best that it has. The default is 10. */
  readonly timeLimit?: number;
  /**
   * Where a proof does not come quickly, lets `ilp` stop within this share of the optimum. Unlike
   * the time limit, it gives the same result on every machine. The default is 0.
   */
  readonly gap?: number;
  /** An abort ends the search as the time limit does. */
  readonly signal?: AbortSignal;
}

/** Each extractor starts from the result of the one before it, and so is never worse. */
export async function extract(
  graph: PricedGraph,
  { extractor = 'ilp', timeLimit = 10, gap = 0, signal }: ExtractOptions = {},
): Promise<Extraction> {
  checkOptions(extractor, timeLimit, gap);
  checkGraph(graph);
  const deadline = new Deadline(timeLimit, signal);
  const network = toNetwork(graph);
  const { choices } = new TreeSolver(network).solve(network.costs);
  const barren = graph.roots.find((root) => choices[root] < 0);
  if (barren !== undefined) {
    throw new NoImplementationError(`root class ${barren} has no finite term`);
  }
  const incumbent = new Incumbent(network, choices);
  if (extractor !== 'tree') incumbent.offer(chooseGreedily(network));
  const { best, lowerBound, proven } = incumbent;
  if (extractor === 'ilp') return extractExactly(network, best, deadline, { ...SCHEDULE, gap });
  return { ...best, lowerBound: proven ? best.cost : lowerBound, optimal: proven };
}

function checkOptions(extractor: ExtractorName, timeLimit: number, gap: number): void {
  if (!EXTRACTORS.includes(extractor)) {
    const known = `${EXTRACTORS.slice(0, -1).join(', ')} or ${EXTRACTORS.at(-1)}`;
    throw new InputError(`there is no extractor "${extractor}"; choose ${known}`);
  }
  if (!(timeLimit >= 0)) {
    throw new InputError(`the time limit must be 0 seconds or more, not ${timeLimit}`);
  }
  if (!(gap >= 0)) throw new InputError(`the gap must be 0 or more, not ${gap}`);
}

function checkGraph({ firstNode, firstChild, children, costs, roots }: PricedGraph): void {
  const isClass = (number: number): boolean => number >= 0 && number < firstNode.length - 1;
  for (const root of roots)
    if (!isClass(root)) throw new InputError(`the root ${root} is no class`);
  for (let node = 0; node < costs.length; node++) {
    if (!Number.isFinite(costs[node])) {
      throw new InputError(`node ${node} costs ${costs[node]}, but a cost must be a finite number`);
    }
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      if (isClass(children[slot])) continue;
      throw new InputError(`node ${node} has the child ${children[slot]}, which is no class`);
    }
  }
}
