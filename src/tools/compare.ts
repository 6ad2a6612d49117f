// Two rule sets side by side: what each derives of the other, and how soon each reaches what cost.

import { checkDomain, type Domain } from '../domain.js';
import type { ExtractionOptions, SaturateOptions } from '../options.js';
import type { StopReason } from '../saturate/budget.js';
import { solve } from './ablate.js';
import { type Derivation, type DerivationOptions, derive, settingsOf } from './derive.js';
import { readSpecifications, type Specifications } from './specifications.js';

export interface RuleSetOptions
  extends
    Omit<SaturateOptions, 'until' | 'schedule'>,
    ExtractionOptions,
    Pick<DerivationOptions, 'from'> {}

export interface RuleSetStanding {
  /** Each rule of the other set, against this one. */
  readonly derives: readonly Derivation[];
  /** After at most 1, 2, 4... iterations, summed over the specifications. The seconds are of saturation. */
  readonly progress: readonly {
    readonly iterations: number;
    readonly seconds: number;
    readonly cost: number;
    readonly stopReasons: readonly StopReason[];
  }[];
}

const MOST_ITERATIONS = 64;

/** Each set has its own costs. The limits hold for each proof and each search apart. */
export async function compareRuleSets(
  sets: readonly [Domain, Domain],
  specifications: Specifications = [],
  options: RuleSetOptions = {},
): Promise<[RuleSetStanding, RuleSetStanding]> {
  sets.forEach((domain) => checkDomain(domain));
  const settings = settingsOf(options);
  async function standing(own: Domain, other: Domain): Promise<RuleSetStanding> {
    const progress = await progressOf(own, specifications, options);
    const derives: Derivation[] = [];
    for (const rule of other.rules) derives.push(await derive(own, rule, own.rules, settings));
    return { derives, progress };
  }
  return [await standing(sets[0], sets[1]), await standing(sets[1], sets[0])];
}

async function progressOf(
  domain: Domain,
  specifications: Specifications,
  options: RuleSetOptions,
): Promise<RuleSetStanding['progress']> {
  const { iterationLimit: most = MOST_ITERATIONS } = options;
  const problems = readSpecifications(domain, specifications);
  let points: RuleSetStanding['progress'] = [];
  if (problems.length === 0) return points;
  // The first search of a process also compiles the engine, which would count against the first set.
  await solve(domain, problems[0], { ...options, iterationLimit: 1 });
  for (let iterations = 1; ; iterations = Math.min(2 * iterations, most)) {
    const point = { iterations, seconds: 0, cost: 0, stopReasons: [] as StopReason[] };
    for (const roots of problems) {
      const outcome = await solve(domain, roots, { ...options, iterationLimit: iterations });
      options.signal?.throwIfAborted();
      point.seconds += outcome.seconds;
      point.cost += outcome.cost;
      point.stopReasons.push(outcome.stopReason);
    }
    // A search holds those with fewer iterations, so any more time that they took was noise.
    points = [
      ...points.map((it) => ({ ...it, seconds: Math.min(it.seconds, point.seconds) })),
      point,
    ];
    if (iterations >= most || !point.stopReasons.includes('iteration-limit')) return points;
  }
}
