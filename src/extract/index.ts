// Extraction: from a priced e-graph to its cheapest acyclic choice of nodes.

import { InputError, NoImplementationError } from '../errors.js';
import { inspectExtraction } from '../inspect/priced.js';
import type { ExtractionOptions, InspectOption } from '../options.js';
import { Deadline } from './deadline.js';
import { defaultSeconds, strategyOf } from './extractor.js';
import type { Extraction, PricedGraph } from './graph.js';
import { toNetwork } from './network.js';
import { rank, type Rejection } from './ranking.js';
import type { NamedGraph } from './serialized.js';
import { solve } from './solve.js';

export type { Extractor, ExtractorName } from './extractor.js';
export type { Extraction, PricedGraph } from './graph.js';

export interface ExtractOptions extends InspectOption, Pick<ExtractionOptions, 'extractor'> {
  /** @internal */
  readonly tolerance?: ExtractionOptions['tolerance'];
  /** Seconds, after which the best so far is returned. The default is 10, or 1 for `local`. */
  readonly timeLimit?: number;
  /**
   * Where a proof does not come quickly, lets `ilp` stop within this share of the optimum. Unlike
   * the time limit, it gives the same result on every machine. The default is 0.
   */
  readonly gap?: number;
  /** An abort ends the search as the time limit does. */
  readonly signal?: AbortSignal;
  /** Nodes that must not be chosen. */
  readonly excluded?: Iterable<number>;
  /** A constraint that is no sum of costs. It sees extractions from the cheapest up. */
  readonly reject?: Rejection;
}

export async function extract(
  graph: PricedGraph,
  options: ExtractOptions = {},
): Promise<Extraction> {
  return (await extractCheapest(graph, 1, options))[0];
}

/**
 * Up to `count` different extractions, cheapest first, and at least one. The `lowerBound` and
 * `optimal` of each are about the extractions that do not come before it.
 */
export async function extractCheapest(
  graph: PricedGraph,
  count: number,
  options: ExtractOptions = {},
): Promise<Extraction[]> {
  const { extractor = 'ilp', timeLimit = defaultSeconds(extractor), gap = 0 } = options;
  const { tolerance, signal, excluded, reject } = options;
  checkOptions(count, timeLimit, gap);
  const strategy = strategyOf(extractor);
  const deadline = new Deadline(timeLimit, signal);
  checkGraph(graph);
  const allowed = excluded && allowedNodes(graph, excluded);
  const task = { network: toNetwork(graph), allowed, strategy, gap, tolerance };
  const isAll = count === 1 && !reject;
  const first = await solve(task, isAll ? deadline : new Deadline(timeLimit / 2, signal));
  if ('barrenRoot' in first) {
    const root = graph.roots[first.barrenRoot];
    const id = (graph as Partial<NamedGraph>).classIds?.[root];
    const name = id === undefined ? root : JSON.stringify(id);
    throw new NoImplementationError(
      `root class ${name} has no finite term${allowed ? ' without the excluded nodes' : ''}`,
    );
  }
  const inspected = (found: Extraction): Extraction =>
    options.inspect ? { ...found, inspection: inspectExtraction(graph, found, allowed) } : found;
  return (isAll ? [first] : await rank(task, first, count, reject, deadline)).map(inspected);
}

function allowedNodes({ costs }: PricedGraph, excluded: Iterable<number>): Uint8Array {
  const allowed = new Uint8Array(costs.length).fill(1);
  for (const node of excluded) {
    if (allowed[node] === undefined) throw new InputError(`the excluded node ${node} is no node`);
    allowed[node] = 0;
  }
  return allowed;
}

function checkOptions(count: number, timeLimit: number, gap: number): void {
  if (!(count >= 1) || count !== Math.floor(count)) {
    throw new InputError(
      `the number of extractions must be a whole number of at least 1, not ${count}`,
    );
  }
  if (!(timeLimit >= 0))
    throw new InputError(`the time limit must be 0 seconds or more, not ${timeLimit}`);
  if (!(gap >= 0)) throw new InputError(`the gap must be 0 or more, not ${gap}`);
}

function checkGraph(graph: PricedGraph): void {
  const { firstNode, firstChild, children, costs, roots } = graph ?? {};
  if (
    ![firstNode, firstChild, children, roots].every((array) => array instanceof Int32Array) ||
    !(costs instanceof Float64Array)
  ) {
    throw new InputError(
      'expected a priced graph of typed arrays. For egraph-serialize JSON, call readEGraph first',
    );
  }
  checkRows('firstNode', firstNode, costs.length);
  checkRows('firstChild', firstChild, children.length);
  if (firstChild.length !== costs.length + 1)
    throw new InputError('firstChild must have one more entry than costs');
  const isClass = (number: number): boolean => number >= 0 && number < firstNode.length - 1;
  for (const root of roots)
    if (!isClass(root)) throw new InputError(`the root ${root} is no class`);
  for (let node = 0; node < costs.length; node++) {
    if (!Number.isFinite(costs[node])) {
      throw new InputError(`node ${node} costs ${costs[node]}, but a cost must be a finite number`);
    }
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      if (!isClass(children[slot]))
        throw new InputError(`node ${node} has the child ${children[slot]}, which is no class`);
    }
  }
}

function checkRows(name: string, first: Int32Array, total: number): void {
  let rises = first[0] === 0 && first[first.length - 1] === total;
  for (let row = 1; rises && row < first.length; row++) rises = first[row] >= first[row - 1];
  if (!rises) throw new InputError(`${name} must rise from 0 to ${total}`);
}
