// A chain of rewrites, as the commands print it.
import { type EGraph, formatTerm, type Term } from '../../src/index.js';
import { warn } from '../exit.js';

export interface Step {
  readonly rule: string;
  readonly direction: 'forward' | 'backward';
  /** The whole term after this step. */
  readonly term: string;
}

/** A proof can be exponentially longer than its e-graph. Both limits count the loops that are cut. */
const MOST_STEPS = 100_000;
const MOST_CHARACTERS = 10_000_000;

/** The steps from one term to an equal one, with no term twice; or null if they are too many. */
export function proofBetween(egraph: EGraph, from: Term, to: Term): Step[] | null {
  const [start, end] = [formatTerm(from), formatTerm(to)];
  const steps: Step[] = [];
  if (start === end) return steps;
  const stepsUpTo = new Map([[start, 0]]);
  let [count, characters] = [0, 0];
  for (const { rule, direction, term: whole } of egraph.explain(from, to)) {
    const term = formatTerm(whole);
    characters += term.length;
    if (++count > MOST_STEPS || characters > MOST_CHARACTERS) {
      warn(
        'the terms are equal, but the proof is too long to print: it passes 100,000 steps or ' +
          '10,000,000 characters. Prove it for their parts.',
      );
      return null;
    }
    const earlier = stepsUpTo.get(term);
    if (earlier === undefined) stepsUpTo.set(term, steps.push({ rule, direction, term }));
    else for (const cut of steps.splice(earlier)) stepsUpTo.delete(cut.term);
    // Whatever follows would be a loop back to here.
    if (term === end) break;
  }
  return steps;
}

export function describeProof(from: Term, steps: readonly Step[]): string {
  const lines = steps.map(
    ({ rule, direction, term }) =>
      `= ${term}  # ${rule}${direction === 'backward' ? ', backward' : ''}\n`,
  );
  return `  ${formatTerm(from)}\n${lines.join('')}`;
}
