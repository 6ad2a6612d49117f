// From a specification to its cheapest implementation: add, prune, saturate, price, extract.

import { checkPattern, type Domain } from './domain.js';
import { EGraph } from './egraph/egraph.js';
import { InputError } from './errors.js';
import { extract, type PricedGraph } from './extract/index.js';
import { type OptimizeOptions, type Settings, withDefaults } from './options.js';
import { countImplementations } from './result/count.js';
import { diagnose } from './result/diagnose.js';
import { assemble, type Implementation } from './result/implementation.js';
import { price } from './result/price.js';
import { type Table, tabulate } from './result/table.js';
import type { StopReason } from './saturate/budget.js';
import { pruneRules } from './saturate/derived-types.js';
import { saturate, type Saturation } from './saturate/saturate.js';
import { parsePattern, toTerm } from './syntax.js';
import type { Term } from './term.js';

export interface SearchReport {
  /** The size of the whole e-graph, interfaces included. */
  readonly classes: number;
  readonly nodes: number;
  readonly iterations: number;
  /** The rules that the specification's derived types showed could never match. */
  readonly prunedRules: readonly string[];
}

export interface OptimizeResult<Data = unknown> {
  /** That of the first root. */
  readonly implementation: Implementation<Data>;
  /** One for each term of the specification. They share nodes. */
  readonly roots: readonly Implementation<Data>[];
  /** The sum over the nodes of all roots, a shared node counted once. */
  readonly cost: number;
  /** Nothing in this e-graph costs less. */
  readonly lowerBound: number;
  /** Proven cheapest in this e-graph. `stopReason` and `droppedCandidates` say if it is complete. */
  readonly optimal: boolean;
  readonly stopReason: StopReason;
  readonly droppedCandidates: boolean;
  /** The number of trees of primitives in the e-graph, multiplied over the distinct roots. */
  readonly implementations: bigint;
  /** If false, there are more: nodes that close a cycle were left out, or there are over 10^4000. */
  readonly implementationsExact: boolean;
  readonly seconds: number;
  readonly report: SearchReport;
  /** What the extractor chose from. */
  readonly graph: PricedGraph;
}

/** The rest is for the last rebuild, pricing and extraction, which all grow with the e-graph. */
const SATURATION_SHARE = 0.5;

/**
 * Finds the cheapest implementation of a specification, or of several together. After a limit or
 * an abort it returns the best so far, and throws a `NoImplementationError` if there is none.
 */
export async function optimize<Data>(
  domain: Domain<Data>,
  specification: string | Term | readonly Term[],
  options: OptimizeOptions = {},
): Promise<OptimizeResult<Data>> {
  if (!(domain?.components instanceof Map)) {
    throw new InputError('optimize needs a domain that defineDomain made');
  }
  const settings = withDefaults(options);
  const { extractor, timeLimit, signal, clock, onProgress } = settings;
  const start = clock();
  const terms = readSpecification(domain, specification);

  const { table, report, stopReason, droppedCandidates } = await EGraph.with(domain, (egraph) =>
    explore(egraph, domain, terms, settings, start),
  );
  const { classes, nodes, iterations } = report;
  onProgress?.({ phase: 'extract', iterations, classes, nodes, seconds: clock() - start });

  const pricing = price(table);
  if (!('graph' in pricing)) throw diagnose(table, pricing.implemented, domain.rules, stopReason);
  const { graph } = pricing;
  const { count, exact } = countImplementations(graph);
  const { choices, cost, lowerBound, optimal } = await extract(graph, {
    extractor,
    timeLimit: Math.max(0, start + timeLimit - clock()),
    signal,
  });
  const roots = assemble(table, pricing, choices);
  return {
    implementation: roots[0],
    roots,
    cost,
    lowerBound,
    optimal,
    stopReason,
    droppedCandidates,
    implementations: count,
    implementationsExact: exact,
    seconds: clock() - start,
    report,
    graph,
  };
}

async function explore<Data>(
  egraph: EGraph<Data>,
  domain: Domain<Data>,
  terms: readonly Term[],
  settings: Settings,
  start: number,
): Promise<Saturation & { table: Table<Data>; report: SearchReport }> {
  const { clock, goal, signal, onProgress } = settings;
  const roots = egraph.add(terms);
  const { live, pruned } = pruneRules(domain.rules, egraph.components());
  const saturation = await saturate(egraph, live, {
    limits: {
      clock,
      deadline: start + SATURATION_SHARE * settings.timeLimit,
      nodes: settings.nodeLimit,
      iterations: settings.iterationLimit,
      bytes: settings.searchMemory * 2 ** 20,
      signal,
    },
    reachedGoal:
      goal === undefined ? undefined : egraph.holds(roots[0], readTerm(domain, goal, 'the goal')),
    onProgress: (iterations) =>
      onProgress?.({ phase: 'saturate', iterations, ...egraph.size(), seconds: clock() - start }),
  });
  const prunedRules = pruned.map(({ name }) => name);
  const report = { ...egraph.size(), iterations: saturation.iterations, prunedRules };
  return { ...saturation, table: tabulate(egraph, roots), report };
}

function readSpecification<Data>(
  domain: Domain<Data>,
  specification: string | Term | readonly Term[],
): readonly Term[] {
  const terms = [specification].flat();
  if (terms.length === 0) throw new InputError('the specification has no terms');
  return terms.map((term) => readTerm(domain, term, 'the specification'));
}

function readTerm<Data>(domain: Domain<Data>, source: string | Term, context: string): Term {
  if (typeof source !== 'string') return source;
  const pattern = parsePattern(source, context);
  checkPattern(domain, pattern, context);
  return toTerm(pattern, context);
}
