// The usual search of a domain: saturate its e-graph, and extract the cheapest few implementations.
import { defineDomain, type DomainDefinition, type Rules } from '../src/domain.js';
import type { OptimizeResult } from '../src/egraph/egraph.js';
import { NoImplementationError } from '../src/errors.js';
import type { Inspection } from '../src/inspect/inspection.js';
import { inspectionOf } from '../src/inspect/inspector.js';
import { optimize } from '../src/optimize.js';
import type { ChoiceOptions, OptimizeOptions } from '../src/options.js';
import { type Claim, claimAt, plainClaim } from '../src/result/claim.js';
import type { Implementation } from '../src/result/implementation.js';
import { formatTerm } from '../src/syntax/format.js';
import type { Term } from '../src/term.js';
import type { SearchRequest } from './specializer.js';

export interface SearchSpace<Data, Variant>
  extends DomainDefinition<Data>, Pick<ChoiceOptions<Data>, 'reject'> {
  readonly root: Term;
  /** Rules that are quick to reach some implementation, so that no time limit leaves a call without one. */
  readonly plainRules?: Rules<Data>;
  /** From an implementation to what the lowering needs. */
  decode(implementation: Implementation<Data>): Variant;
  /** The nodes that a report lists as steps. */
  steps?(implementation: Implementation<Data>, variant: Variant): readonly Implementation<Data>[];
}

export interface Explored<Variant> extends Claim {
  readonly variant: Variant;
  /** The term that the extractor chose. */
  readonly implementation: string;
  readonly cost: number;
  /** How many implementations the e-graph held. */
  readonly implementations: bigint;
  /** From the call until this plan, without the time of a compiler. */
  readonly seconds: number;
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
}

/** The cheapest first. An abort is thrown. */
export async function explore<Data, Variant>(
  space: SearchSpace<Data, Variant>,
  request: SearchRequest,
): Promise<Explored<Variant>[]> {
  const result = await search(space, request);
  return [result, ...result.alternatives].map(({ implementation, cost }, rank) => {
    const variant = space.decode(implementation);
    return {
      variant,
      implementation: formatTerm(implementation),
      cost,
      ...claimAt(result, rank),
      implementations: result.implementations,
      seconds: request.deadline.elapsed,
      ...inspectionOf(result, rank, space.steps?.(implementation, variant)),
    };
  });
}

async function search<Data>(
  space: SearchSpace<Data, unknown>,
  { count, inspect: inspectLater, deadline }: SearchRequest,
): Promise<OptimizeResult<Data>> {
  const { signal } = deadline;
  const { root, plainRules, reject } = space;
  const by = (rules: Rules<Data>, options: OptimizeOptions<Data>): Promise<OptimizeResult<Data>> =>
    optimize(defineDomain({ ...space, rules }), root, { ...options, inspectLater, signal }).finally(
      () => signal?.throwIfAborted(),
    );
  const full = (): Promise<OptimizeResult<Data>> =>
    by(space.rules, { alternatives: count - 1, reject, timeLimit: deadline.remaining });
  if (!plainRules || deadline.remaining === Infinity) return full();

  const plain = await by(plainRules, { timeLimit: Infinity, extractor: 'greedy' });
  const found = await full().catch((error: unknown) => {
    if (!(error instanceof NoImplementationError)) throw error;
  });
  if (found && (found.optimal || found.cost <= plain.cost)) return found;
  return { ...plain, ...plainClaim('time-limit') };
}
