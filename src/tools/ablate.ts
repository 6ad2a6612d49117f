// What each rule is worth: the best cost without it.

import { checkDomain, type Domain } from '../domain.js';
import { InputError, NoImplementationError } from '../errors.js';
import { withEGraph } from '../optimize.js';
import type { ExtractionOptions, SaturateOptions } from '../options.js';
import type { Rule } from '../rule.js';
import type { StopReason } from '../saturate/budget.js';
import type { Term } from '../term.js';
import { readSpecifications, type Specifications } from './specifications.js';

export interface AblationOptions extends SaturateOptions, ExtractionOptions {
  /** The rules to leave out in turn, by name. Those of an inner list go together. The default is each rule. */
  readonly without?: readonly (string | readonly string[])[];
}

export interface Ablation {
  /** Empty in the first row, which has all the rules. */
  readonly without: readonly string[];
  /** The sum of `costs`. */
  readonly cost: number;
  /** For each specification. `Infinity` where it has no implementation. */
  readonly costs: readonly number[];
  readonly stopReasons: readonly StopReason[];
  /** Whether these rules can do no better: every search saturated, dropped nothing, and was extracted optimally. */
  readonly exact: boolean;
}

interface Outcome {
  readonly cost: number;
  readonly stopReason: StopReason;
  readonly exact: boolean;
  /** Of saturation. */
  readonly seconds: number;
}

/** The limits hold for each saturation and each extraction apart. */
export async function ablateRules<Data>(
  domain: Domain<Data>,
  specifications: Specifications,
  options: AblationOptions = {},
): Promise<Ablation[]> {
  checkDomain(domain);
  const names = domain.rules.map(({ name }) => name);
  const groups = (options.without ?? names).map((group) => [group].flat());
  const stranger = groups.flat().find((name) => !names.includes(name));
  if (stranger !== undefined)
    throw new InputError(`"without" names "${stranger}", but the domain has no such rule`);
  const problems = readSpecifications(domain, specifications);
  if (problems.length === 0) throw new InputError('an ablation needs at least one specification');

  const rows: Ablation[] = [];
  for (const without of [[], ...groups]) {
    const rest = domain.withRules(leaveOut(domain.rules, without, options));
    const outcomes: Outcome[] = [];
    for (const roots of problems) {
      outcomes.push(await solve(rest, roots, options));
      options.signal?.throwIfAborted();
    }
    rows.push({
      without,
      cost: outcomes.reduce((sum, { cost }) => sum + cost, 0),
      costs: outcomes.map(({ cost }) => cost),
      stopReasons: outcomes.map(({ stopReason }) => stopReason),
      exact: outcomes.every(({ exact }) => exact),
    });
  }
  return rows;
}

/** A schedule may name only phases that have a rule, so under one a rule stays, and never applies. */
function leaveOut<Data>(
  rules: readonly Rule<Data>[],
  names: readonly string[],
  { schedule }: AblationOptions,
): Rule<Data>[] {
  return rules.flatMap((rule) => {
    if (!names.includes(rule.name)) return rule;
    return schedule ? { ...rule, when: () => false } : [];
  });
}

/** @internal */
export function solve<Data>(
  domain: Domain<Data>,
  terms: readonly Term[],
  options: AblationOptions,
): Promise<Outcome> {
  return withEGraph(domain, {}, async (egraph) => {
    const roots = terms.map((term) => egraph.add(term));
    const start = performance.now();
    const { stopReason, droppedCandidates } = await egraph.saturate(options);
    const seconds = (performance.now() - start) / 1000;
    const isComplete = stopReason === 'saturated' && !droppedCandidates;
    try {
      const { cost, optimal } = await egraph.extract(roots, options);
      return { cost, seconds, stopReason, exact: isComplete && optimal };
    } catch (error) {
      if (!(error instanceof NoImplementationError)) throw error;
      return { cost: Infinity, seconds, stopReason, exact: isComplete };
    }
  });
}
