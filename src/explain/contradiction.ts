// Rules that make two things equal which are known to differ.

import { EggwrightError } from '../errors.js';
import { formatTerm } from '../syntax/format.js';
import type { Term } from '../term.js';
import type { ProofLog } from './log.js';
import { describeProof, type Proof, proofOf } from './proof.js';

/** A message has a proof of up to this many characters whole, and else only the names of its rules. */
const LONGEST_SHOWN = 4000;

/** @internal What an analysis throws. The e-graph makes a `ContradictionError` of it. */
export class Conflict extends EggwrightError {
  /** @param assumptions Those by which the two differ. */
  constructor(
    readonly left: Term,
    readonly right: Term,
    readonly assumptions: readonly string[] = [],
  ) {
    super(`the rules are unsound: they prove that ${formatTerm(left)} = ${formatTerm(right)}`);
  }
}

/** The rules, with what was assumed, make two terms equal that are known to differ. */
export class ContradictionError extends EggwrightError {
  override name = 'ContradictionError';

  /** @internal */
  constructor(
    readonly left: string,
    readonly right: string,
    /** Those that the contradiction rests on. */
    readonly assumptions: readonly string[],
    /** From `left` to `right`. It is missing if it is too long, or could not be found again. */
    readonly proof?: Proof,
  ) {
    const claim = `prove that ${left} = ${right}`;
    const heading =
      assumptions.length === 0
        ? `the rules are unsound: they ${claim}`
        : `the rules ${claim}, so they or these assumptions are false: ${assumptions.join(', ')}`;
    super(proof ? `${heading}${shown(proof)}` : heading);
  }
}

/** @internal */
export function contradictionOf(
  { left, right, assumptions }: Conflict,
  log: ProofLog | undefined,
): ContradictionError {
  const known = log?.areEqual(left, right) ? log : undefined;
  const used = new Set([...assumptions, ...(known?.assumptions([[left, right]]) ?? [])]);
  const proof = known && proofOf(left, right, known.explain(left, right));
  return new ContradictionError(formatTerm(left), formatTerm(right), [...used], proof);
}

function shown(proof: Proof): string {
  const whole = describeProof(proof).trimEnd();
  if (whole.length <= LONGEST_SHOWN) return `\n${whole}`;
  const rules = new Set(proof.steps.map(({ rule }) => rule));
  return `\nThe proof has ${proof.steps.length} steps, by ${[...rules].join(', ')}.`;
}
