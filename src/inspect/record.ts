// What an e-graph notes while it is searched, so that it can be inspected afterwards. It only
// watches: rules are compiled and matched as they are without it. Matches stay integers until then.

import { isConditional, type Rule } from '../rule.js';
import type { Compiled } from '../saturate/compile.js';
import type { RuleReport } from '../saturate/runner.js';
import type { IterationReport, Saturation } from '../saturate/saturate.js';
import type { Term } from '../term.js';
import type { InspectedIteration, InspectedSearch } from './inspection.js';

/** That the class `id` equals a term. */
export interface Computed {
  readonly id: number;
  readonly after: Term;
  /** Where a rule's match starts in its batch. */
  readonly match?: { readonly batch: Uint32Array; readonly at: number };
  /** What an analysis gave as its reason. */
  readonly because?: { readonly rule: string; readonly before: Term };
}

/** What one variant of a rule, or the analysis, did in one go. */
export interface Run {
  readonly rule: string;
  readonly iteration: number;
  /** Nodes with lower ids were there before it. */
  readonly firstId: number;
  readonly compiled?: Compiled;
  readonly computed: readonly Computed[];
  /** The matches with which a pattern united classes. */
  readonly trace?: Uint32Array;
}

export class SearchRecord {
  readonly runs: Run[] = [];
  search: InspectedSearch | undefined;
  private readonly iterations: InspectedIteration[] = [];
  private start: InspectedSearch['start'] | undefined;
  private totals: readonly RuleReport[] = [];

  /** @param nextId A run that made no node explains none, and is forgotten. */
  ran(run: Run, nextId: number): void {
    if (nextId > run.firstId) this.runs.push(run);
  }

  started(size: InspectedSearch['start']): void {
    this.start ??= size;
  }

  iterated({ phase, ...growth }: IterationReport, totals: readonly RuleReport[]): void {
    const rules = totals.flatMap((now, at) => {
      const since = (field: Exclude<keyof RuleReport, 'name'>): number =>
        now[field] - (this.totals.at(at)?.[field] ?? 0);
      if (since('searches') === 0) return [];
      const [matches, nodes, unions] = [since('matches'), since('nodes'), since('unions')];
      return { name: now.name, matches, nodes, unions, seconds: since('seconds') };
    });
    this.iterations.push({ ...(phase !== undefined && { phase }), ...growth, rules });
    this.totals = totals;
  }

  /** @param rules In the order of the report's. */
  stopped<Data>(
    { report, stopReason, droppedCandidates }: Saturation,
    rules: readonly Rule<Data>[],
  ): void {
    this.search = {
      stopReason,
      droppedCandidates,
      start: this.start ?? { classes: report.classes, nodes: report.nodes },
      iterations: [...this.iterations],
      rules: rules.map((rule, at) => ({
        ...report.rules[at],
        left: rule.left.source.text.trim(),
        ...(typeof rule.right !== 'function' && { right: rule.right.source.text.trim() }),
        conditional: isConditional(rule),
      })),
      prunedRules: report.prunedRules,
      partitions: report.partitions,
    };
  }
}
