// Retiring nodes. A subsumed node stays in its class, so it still counts for congruence and for
// explanations, and no rule adds it again.

import { InputError } from '../errors.js';

/** What a node is retired from. `true` is both. */
export type Subsumption = boolean | 'matching' | 'extraction';

/** By the bits that the core has for each. */
const SUBSUMPTIONS: readonly Subsumption[] = [false, 'matching', 'extraction', true];

/** @internal */
export const FROM_EXTRACTION = 2;

/** @internal */
export function subsumptionBits(from: Subsumption | undefined, context: string): number {
  const bits = SUBSUMPTIONS.indexOf(from ?? false);
  if (bits >= 0) return bits;
  throw new InputError(
    `${context}: "subsume" is true, false, "matching" or "extraction", and not ${String(from)}`,
  );
}

/** @internal */
export const subsumptionOf = (bits: number): Subsumption => SUBSUMPTIONS[bits];

/** @internal From all that any of them names. */
export const anySubsumption = (all: readonly (Subsumption | undefined)[]): Subsumption =>
  subsumptionOf(all.reduce((bits, from) => bits | subsumptionBits(from, 'the analysis'), 0));
