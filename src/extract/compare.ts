// Runs several extractors on several graphs, and holds each result against the best known.

import { EggwrightError, InputError, messageOf } from '../errors.js';
import type { Extractor, ExtractorName } from './extractor.js';
import type { PricedGraph } from './graph.js';
import { extract } from './index.js';

export interface ComparisonCase {
  readonly name: string;
  readonly suite?: string;
  readonly graph: PricedGraph;
  /** A cost that some extraction is known to reach. */
  readonly bestKnown?: number;
}

export interface Contestant {
  readonly name: string;
  readonly extractor: ExtractorName | Extractor;
  /** The default is that of `extract`. */
  readonly timeLimit?: number;
}

export interface ComparisonRow {
  readonly name: string;
  readonly suite: string;
  readonly extractor: string;
  readonly nodes: number;
  readonly seconds: number;
  readonly optimal: boolean;
  /** The rest are absent if there is an `error`: it threw, or gave an invalid result or a false bound. */
  readonly cost?: number;
  readonly lowerBound?: number;
  readonly bestKnown?: number;
  /** 1, and what it costs beyond the best known as a share of that. */
  readonly ratio?: number;
  /** The share of its cost that its own bound does not account for, and at most 1. */
  readonly gap?: number;
  readonly error?: string;
}

export interface ComparisonSummary {
  /** Absent for the summary over all suites. */
  readonly suite?: string;
  readonly extractor: string;
  readonly graphs: number;
  readonly failed: number;
  readonly proven: number;
  /** Geometric means over the valid results. */
  readonly ratio: number;
  readonly seconds: number;
  /** The arithmetic mean. */
  readonly gap: number;
}

export interface Comparison {
  readonly rows: readonly ComparisonRow[];
  readonly summaries: readonly ComparisonSummary[];
}

export interface ComparisonOptions {
  /** Ends the comparison after the graph that is under way, and leaves that one out. */
  readonly signal?: AbortSignal;
  readonly onRow?: (row: ComparisonRow) => void;
}

const TOLERANCE = 1e-9;
/** A time below the clock's resolution would make a geometric mean zero. */
const SHORTEST_SECONDS = 1e-6;

/** The cases may be made one at a time, so that only one graph is in memory. */
export async function compareExtractors(
  cases: Iterable<ComparisonCase> | AsyncIterable<ComparisonCase>,
  contestants: readonly (ExtractorName | Contestant)[] = ['tree', 'greedy', 'local', 'ilp'],
  { signal, onRow }: ComparisonOptions = {},
): Promise<Comparison> {
  const entries = contestants.map((entry) =>
    typeof entry === 'string' ? { name: entry, extractor: entry } : entry,
  );
  if (new Set(entries.map(({ name }) => name)).size < entries.length)
    throw new InputError('two extractors have the same name');
  const rows: ComparisonRow[] = [];
  for await (const each of cases) {
    const runs: ComparisonRow[] = [];
    for (const entry of entries) runs.push(await run(each, entry, signal));
    if (signal?.aborted) break;
    const bestKnown = Math.min(
      each.bestKnown ?? Infinity,
      ...runs.map(({ cost }) => cost ?? Infinity),
    );
    for (const row of runs.map((found) => judge(found, bestKnown))) {
      rows.push(row);
      onRow?.(row);
    }
  }
  const suites = [...new Set(rows.map(({ suite }) => suite)), undefined];
  return {
    rows,
    summaries: suites.flatMap((suite) => entries.map(({ name }) => summarize(rows, suite, name))),
  };
}

async function run(
  { name, suite = '', graph }: ComparisonCase,
  contestant: Contestant,
  signal?: AbortSignal,
): Promise<ComparisonRow> {
  const { extractor, timeLimit } = contestant;
  const row = { name, suite, extractor: contestant.name, nodes: graph.costs.length };
  // A user's extractor gets arrays of its own, so that it cannot spoil the graph that it is judged on.
  const guarded: typeof extractor =
    typeof extractor === 'function'
      ? (given, limits) => extractor(structuredClone(given), limits)
      : extractor;
  const start = performance.now();
  const seconds = (): number => (performance.now() - start) / 1000;
  try {
    const { cost, lowerBound, optimal } = await extract(graph, {
      extractor: guarded,
      timeLimit,
      signal,
    });
    return { ...row, seconds: seconds(), optimal, cost, lowerBound };
  } catch (error) {
    if (
      error instanceof InputError ||
      (typeof extractor === 'string' && !(error instanceof EggwrightError))
    )
      throw error;
    return { ...row, seconds: seconds(), optimal: false, error: messageOf(error) };
  }
}

function judge({ cost, lowerBound, ...row }: ComparisonRow, bestKnown: number): ComparisonRow {
  if (cost === undefined || lowerBound === undefined) return row;
  const scale = Math.abs(bestKnown) || 1;
  if (lowerBound > bestKnown + TOLERANCE * Math.max(1, scale)) {
    return {
      ...row,
      optimal: false,
      error: `its lower bound is ${lowerBound}, but an extraction costs ${bestKnown}`,
    };
  }
  const gap = row.optimal ? 0 : Math.min(1, (cost - lowerBound) / Math.abs(cost));
  return { ...row, cost, lowerBound, bestKnown, ratio: 1 + (cost - bestKnown) / scale, gap };
}

function summarize(
  rows: readonly ComparisonRow[],
  suite: string | undefined,
  extractor: string,
): ComparisonSummary {
  const own = rows.filter(
    (row) => row.extractor === extractor && (suite === undefined || row.suite === suite),
  );
  const valid = own.filter(({ error }) => error === undefined);
  const mean = (read: (row: ComparisonRow) => number): number =>
    valid.reduce((sum, row) => sum + read(row), 0) / valid.length;
  return {
    suite,
    extractor,
    graphs: own.length,
    failed: own.length - valid.length,
    proven: valid.filter(({ optimal }) => optimal).length,
    ratio: Math.exp(mean(({ ratio = 1 }) => Math.log(ratio))),
    seconds: Math.exp(mean(({ seconds }) => Math.log(Math.max(seconds, SHORTEST_SECONDS)))),
    gap: mean(({ gap = 0 }) => gap),
  };
}
