// Our extractors and inspections, on an e-graph of egglog's.

import { defaultSeconds } from '../src/extract/extractor.js';
import type { Extraction } from '../src/extract/graph.js';
import { extract } from '../src/extract/index.js';
import type { NamedGraph } from '../src/extract/serialized.js';
import { validate } from '../src/extract/validate.js';
import type { InspectedGraph } from '../src/inspect/inspection.js';
import { inspectExtraction } from '../src/inspect/priced.js';
import type { Columns } from './messages.js';
import type { RunOptions } from './options.js';

type Graph = Omit<NamedGraph, 'nodeIds'>;

export const graphOf = (columns: Columns): Graph => ({
  ...columns,
  firstNode: Int32Array.from(columns.firstNode),
  firstChild: Int32Array.from(columns.firstChild),
  children: Int32Array.from(columns.children),
  costs: Float64Array.from(columns.costs),
  roots: Int32Array.from(columns.roots),
});

/** @param seconds What is left of the call, half of which stays for the commands that follow. */
export async function choose(
  graph: Graph,
  egglogChoices: readonly number[],
  { extractor, timeLimit, gap, signal }: RunOptions,
  seconds: number,
): Promise<Extraction & { readonly egglogCost: number }> {
  const own = validate(graph, Int32Array.from(egglogChoices));
  if (!extractor) return { ...own, lowerBound: 0, optimal: false, egglogCost: own.cost };
  const most =
    timeLimit === undefined || timeLimit === Infinity ? defaultSeconds(extractor) : timeLimit;
  const limits = { timeLimit: Math.min(seconds / 2, most), gap, signal };
  const found = await extract(graph, { extractor, ...limits });
  // The output departs from egglog's only where that gains something, or a caller's code says so.
  const keepsOwn = typeof extractor === 'string' && own.cost <= found.cost;
  return { ...found, ...(keepsOwn && own), egglogCost: own.cost };
}

export function inspect(graph: Graph, extraction: Extraction, name: string): InspectedGraph {
  const notes = [
    'egglog does not record which rule added a node. Functions, and rows that are subsumed or unextractable, are left out.',
  ];
  return { ...inspectExtraction(graph, extraction).graphs[0], name, notes };
}

/** Of an e-graph from which nothing was extracted. Every class is a root, so that all are priced. */
export function survey(graph: Graph, name: string): InspectedGraph {
  const roots = Int32Array.from(graph.classIds.keys());
  const classIds = graph.classIds.map((id, at) =>
    graph.firstNode[at] < graph.firstNode[at + 1] ? `${id}: ${graph.ops[graph.firstNode[at]]}` : id,
  );
  const nothing = { choices: roots.map(() => -1), cost: 0, lowerBound: 0, optimal: false };
  return { ...inspect({ ...graph, roots, classIds }, nothing, name), roots: [], choice: undefined };
}
