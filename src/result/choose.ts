// From a finished e-graph to its cheapest implementation: price, extract, assemble.

import { type Extraction, extractCheapest, type PricedGraph } from '../extract/index.js';
import type { Inspection } from '../inspect/inspection.js';
import type { Inspector } from '../inspect/inspector.js';
import type { ChoiceOptions, Settings } from '../options.js';
import type { MemberNames } from '../part.js';
import type { Rule } from '../rule.js';
import type { StopReason } from '../saturate/budget.js';
import { countImplementations } from './count.js';
import { diagnose } from './diagnose.js';
import { assemble, type Implementation } from './implementation.js';
import { price } from './price.js';
import type { Table } from './table.js';

export interface Choice<Data = unknown> {
  /** That of the first root. */
  readonly implementation: Implementation<Data>;
  /** One for each term of the specification. They share nodes. */
  readonly roots: readonly Implementation<Data>[];
  /** The sum over the nodes of all roots, a shared node counted once. */
  readonly cost: number;
  /** Nothing in this e-graph costs less. */
  readonly lowerBound: number;
  /** From `extract`: proven cheapest in this e-graph. From `optimize`: under the rules, as in a `Claim`. */
  readonly optimal: boolean;
}

export interface ExtractResult<Data = unknown> extends Choice<Data> {
  /** As many as the option asked for and there are, cheapest first. Each is bounded among those left. */
  readonly alternatives: readonly Choice<Data>[];
  /** The number of trees of primitives in the e-graph, multiplied over the distinct roots. */
  readonly implementations: bigint;
  /** If false, there are more: nodes that close a cycle were left out, or there are over 10^4000. */
  readonly implementationsExact: boolean;
  /** Those of the assumptions that the result rests on. */
  readonly assumptions: readonly string[];
  /** What the extractor chose from. */
  readonly graph: PricedGraph;
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
  /** @internal With the option `inspectLater`. */
  readonly inspector?: Inspector<Data>;
  /** @internal If the domain is a combination. */
  readonly members?: MemberNames;
}

/** @internal `rules` and `stopReason` only serve to say why there is no implementation. */
export async function choose<Data>(
  table: Table<Data>,
  settings: Settings & Pick<ChoiceOptions<Data>, 'reject'>,
  rules: readonly Rule<Data>[],
  stopReason: StopReason | undefined,
): Promise<Omit<ExtractResult<Data>, 'assumptions'>> {
  const pricing = price(table);
  if (!('graph' in pricing)) throw diagnose(table, pricing.implemented, rules, stopReason);
  const { graph } = pricing;
  const { count, exact } = countImplementations(graph);
  const { extractor, gap, tolerance, signal, reject } = settings;
  const judge = (extraction: Extraction): boolean | undefined | number[] => {
    const { roots, nodeOf } = assemble(table, pricing, extraction.choices);
    const verdict = reject?.(roots);
    return typeof verdict === 'object' ? verdict.map(nodeOf) : verdict;
  };
  const left = Math.max(0, settings.start + settings.timeLimit - settings.clock());
  const timeLimit = Math.min(left, settings.mostExtractionSeconds);
  const extractions = await extractCheapest(graph, 1 + settings.alternatives, {
    extractor,
    gap,
    tolerance,
    signal,
    timeLimit,
    reject: reject && judge,
  });
  const [best, ...alternatives] = extractions.map(({ choices, cost, lowerBound, optimal }) => {
    const { roots } = assemble(table, pricing, choices);
    return { implementation: roots[0], roots, cost, lowerBound, optimal };
  });
  return { ...best, alternatives, implementations: count, implementationsExact: exact, graph };
}
