// A search that a time limit cannot leave without a plan: a few of the rules give a plain one first.

import { defineDomain, type DomainDefinition } from '../domain.js';
import type { EGraphOptions, OptimizeResult } from '../egraph/egraph.js';
import { NoImplementationError } from '../errors.js';
import { Deadline } from '../extract/deadline.js';
import { optimize } from '../optimize.js';
import { type OptimizeOptions, withDefaults } from '../options.js';
import type { Term } from '../term.js';
import { plainClaim } from './claim.js';

export interface TimeLimit {
  /** Seconds from the call until there is a plan. The time of a compiler or a tuner comes on top. */
  readonly timeLimit?: number;
}

/** @internal Starts the clock of a call. */
export const deadlineOf = (
  options: TimeLimit & { readonly signal?: AbortSignal },
  seconds = Infinity,
): Deadline =>
  new Deadline(withDefaults({ timeLimit: options.timeLimit }, seconds).timeLimit, options.signal);

/**
 * @internal An abort is thrown.
 * @param plainRules They must be quick to reach some implementation.
 */
export async function optimizeBy<Data>(
  deadline: Deadline,
  definition: DomainDefinition<Data>,
  plainRules: DomainDefinition<Data>['rules'],
  root: Term,
  options: Omit<OptimizeOptions<Data>, 'timeLimit' | 'signal'> & EGraphOptions,
): Promise<OptimizeResult<Data>> {
  const { signal } = deadline;
  const search = (
    rules: typeof plainRules,
    more: typeof options & TimeLimit,
  ): Promise<OptimizeResult<Data>> =>
    optimize(defineDomain({ ...definition, rules }), root, { ...more, signal }).finally(() =>
      signal?.throwIfAborted(),
    );
  const full = (): ReturnType<typeof search> =>
    search(definition.rules, { ...options, timeLimit: deadline.remaining });
  if (deadline.remaining === Infinity) return full();

  const { inspectLater } = options;
  const plain = await search(plainRules, {
    inspectLater,
    timeLimit: Infinity,
    extractor: 'greedy',
  });
  const found = await full().catch((error: unknown) => {
    if (!(error instanceof NoImplementationError)) throw error;
  });
  if (found && (found.optimal || found.cost <= plain.cost)) return found;
  return { ...plain, ...plainClaim('time-limit'), lowerBound: 0 };
}
