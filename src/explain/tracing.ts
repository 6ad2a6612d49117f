// Which assumptions a result or a contradiction rests on.

import type { Assumption } from '../knowledge/assumptions.js';
import type { Settings } from '../options.js';
import { formatTerm } from '../syntax/format.js';
import type { Term } from '../term.js';
import { type Conflict, ContradictionError } from './contradiction.js';
import type { ProofLog } from './log.js';
import { proofOf } from './proof.js';

/** What tracing may take after the time limit. */
const GRACE_SECONDS = 0.2;

/** Those by which each term equals its counterpart. If it gets late first, all may have been used. */
export function restingOn(
  assumed: readonly Assumption[],
  proofs: () => ProofLog,
  [terms, counterparts]: readonly [readonly Term[], readonly Term[]],
  settings?: Settings,
): string[] {
  if (assumed.length === 0) return [];
  const used = proofs().assumptions(
    terms.map((term, at) => [term, counterparts[at]]),
    settings && (() => settings.clock() > settings.start + settings.timeLimit + GRACE_SECONDS),
  );
  return assumed.map(({ text }) => text).filter((text) => used?.has(text) ?? true);
}

export function contradictionOf(
  { left, right, assumptions }: Conflict,
  log: ProofLog | undefined,
): ContradictionError {
  const shown = log?.areEqual(left, right) ? log : undefined;
  const used = new Set([...assumptions, ...(shown?.assumptions([[left, right]]) ?? [])]);
  const proof = shown && proofOf(left, right, shown.explain(left, right));
  return new ContradictionError(formatTerm(left), formatTerm(right), [...used], proof);
}
