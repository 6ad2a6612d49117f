// A chain of rewrites as text, with its loops cut out.

import { formatTerm } from '../syntax/format.js';
import type { Term } from '../term.js';
import type { ExplanationStep } from './steps.js';

export interface Proof {
  readonly from: string;
  readonly steps: readonly ProofStep[];
}

export interface ProofStep {
  readonly rule: string;
  readonly direction: 'forward' | 'backward';
  /** The whole term after this step. */
  readonly term: string;
}

/** A proof can be exponentially longer than its e-graph. Both limits count the loops that are cut. */
const MOST_STEPS = 100_000;
const MOST_CHARACTERS = 10_000_000;

/** @internal */
export const TOO_LONG = 'too long to print: it passes 100,000 steps or 10,000,000 characters';

/** @internal With no term twice. Nothing, if it is too long. */
export function proofOf(
  start: Term,
  goal: Term,
  explanation: Iterable<ExplanationStep>,
): Proof | undefined {
  const [from, to] = [formatTerm(start), formatTerm(goal)];
  const steps: ProofStep[] = [];
  const stepsUpTo = new Map([[from, 0]]);
  let [count, characters] = [0, 0];
  for (const { rule, direction, term: whole } of from === to ? [] : explanation) {
    const term = formatTerm(whole);
    characters += term.length;
    if (++count > MOST_STEPS || characters > MOST_CHARACTERS) return undefined;
    const earlier = stepsUpTo.get(term);
    if (earlier === undefined) stepsUpTo.set(term, steps.push({ rule, direction, term }));
    else for (const cut of steps.splice(earlier)) stepsUpTo.delete(cut.term);
    // Whatever follows would be a loop back to here.
    if (term === to) break;
  }
  return { from, steps };
}

/** @internal */
export function describeProof({ from, steps }: Proof): string {
  const lines = steps.map(
    ({ rule, direction, term }) =>
      `= ${term}  # ${rule}${direction === 'backward' ? ', backward' : ''}\n`,
  );
  return `  ${from}\n${lines.join('')}`;
}
