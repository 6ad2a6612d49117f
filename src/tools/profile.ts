// What each rule did, and what it cost, over some specifications.

import { table } from '../columns.js';
import { checkDomain, type Domain } from '../domain.js';
import { InputError } from '../errors.js';
import { withEGraph } from '../optimize.js';
import type { SaturateOptions } from '../options.js';
import type { StopReason } from '../saturate/budget.js';
import type { RuleReport } from '../saturate/runner.js';
import type { Saturation } from '../saturate/saturate.js';
import { readSpecifications, type Specifications } from './specifications.js';

export interface RuleProfile {
  /** In the domain's order. The figures are sums over the specifications. */
  readonly rules: readonly (RuleReport & {
    /**
     * `fired`: it changed an e-graph. `no-effect`: its matches failed its condition or said nothing
     * new. `pruned`: in every specification, the derived types showed that it could not match.
     */
    readonly outcome: 'fired' | 'no-effect' | 'never-matched' | 'pruned';
  })[];
  /** For each specification. Unless all are `saturated`, a rule that never fired still might. */
  readonly stopReasons: readonly StopReason[];
}

const FIGURES = ['searches', 'matches', 'nodes', 'unions', 'seconds'] as const;
type Figures = Record<(typeof FIGURES)[number], number>;

/** Saturates each specification apart, each under the limits. */
export async function profileRules<Data>(
  domain: Domain<Data>,
  specifications: Specifications,
  options: SaturateOptions = {},
): Promise<RuleProfile> {
  checkDomain(domain);
  const runs: Saturation[] = [];
  for (const roots of readSpecifications(domain, specifications)) {
    const run = await withEGraph(domain, {}, (egraph) => {
      for (const root of roots) egraph.add(root);
      return egraph.saturate(options);
    });
    options.signal?.throwIfAborted();
    runs.push(run);
  }
  if (runs.length === 0) throw new InputError('a profile needs at least one specification');

  const rules = domain.rules.map(({ name }, position): RuleProfile['rules'][number] => {
    const totals = Object.fromEntries(
      FIGURES.map((figure) => [
        figure,
        runs.reduce((sum, { report }) => sum + report.rules[position][figure], 0),
      ]),
    ) as Figures;
    if (totals.unions > 0) return { name, outcome: 'fired', ...totals };
    if (totals.matches > 0) return { name, outcome: 'no-effect', ...totals };
    const isPruned = runs.every(({ report }) => report.prunedRules.includes(name));
    return { name, outcome: isPruned ? 'pruned' : 'never-matched', ...totals };
  });
  return { rules, stopReasons: runs.map(({ stopReason }) => stopReason) };
}

/** @internal The names of the columns, and then the slowest rule first. */
export const profileRows = ({ rules }: RuleProfile): string[][] => [
  ['rule', 'outcome', 'matches', 'new nodes', 'unions', 'ms'],
  ...rules
    .toSorted((a, b) => b.seconds - a.seconds)
    .map(({ name, outcome, matches, nodes, unions, seconds }) => [
      name,
      outcome,
      ...[matches, nodes, unions].map(String),
      (1000 * seconds).toFixed(2),
    ]),
];

/** @internal */
export function unsaturated({ stopReasons }: RuleProfile): string | undefined {
  const limits = stopReasons.filter((reason) => reason !== 'saturated');
  if (limits.length === 0) return undefined;
  return `${limits.length} of ${stopReasons.length} searches did not saturate (${[...new Set(limits)].join(', ')}), so a rule that never fired still might.`;
}

/** A table with the slowest rule first. */
export const formatRuleProfile = (profile: RuleProfile): string =>
  `${table(profileRows(profile), [2, 3, 4, 5])}${unsaturated(profile) ?? ''}`.trimEnd();
