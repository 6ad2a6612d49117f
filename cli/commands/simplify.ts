import type { Command } from 'commander';
import { describeProof } from '../../src/explain/proof.js';
import { defaultSeconds } from '../../src/extract/extractor.js';
import { formatTerm } from '../../src/index.js';
import { SATURATION_SHARE } from '../../src/options.js';
import { claimOf } from '../../src/result/claim.js';
import { NO_ANSWER } from '../exit.js';
import { withProgress } from '../progress.js';
import {
  addRewritingOptions,
  DEFAULT_SECONDS,
  type RewritingOptions,
  TERM_HELP,
} from '../rewriting/arguments.js';
import { ask, type Conclusion, proofBetween, type Reached } from '../rewriting/search.js';
import { figure } from '../terminal.js';

const EXAMPLES = String.raw`
Examples:
  printf 'commute: (+ ?a ?b) => (+ ?b ?a)\nzero: (+ ?a 0) => ?a\n' > sums.rules
  eggwright simplify sums.rules '(* (+ 0 x) y)' --explain

With files of your own:
  eggwright simplify algebra.rules @formula.txt --iteration-limit 10 --report why.html`;

export function define(command: Command): void {
  command
    .argument('<rules>', 'a .rules file, or - for standard input')
    .argument('<term>', TERM_HELP);
  addRewritingOptions(command)
    .option('--goal <pattern>', 'stop the search once the term equals one of this form')
    .option('--explain', 'show the rewrites from the term to the result')
    .description('Find the cheapest term that the rules make equal to a given one.')
    .addHelpText('after', EXAMPLES)
    .action(simplify);
}

function simplify(path: string, term: string, options: RewritingOptions): Promise<void> {
  const timeLimit = SATURATION_SHARE * (options.timeLimit ?? DEFAULT_SECONDS);
  const terms = options.goal === undefined ? [term] : [term, options.goal];
  return ask(path, { terms, timeLimit, conclude }, options);
}

async function conclude(
  { egraph, terms, saturation, seconds, signal }: Reached,
  { explain, report, goal, extractor = 'ilp', gap, timeLimit: given }: RewritingOptions,
): Promise<Conclusion> {
  const left = Math.max(0, (given ?? DEFAULT_SECONDS) - seconds);
  const timeLimit = Math.min(left, given ?? defaultSeconds(extractor));
  const result = await withProgress('extracting', () =>
    egraph.extract(terms[0], { extractor, gap, timeLimit, signal }),
  );
  const { implementation, cost, lowerBound, assumptions } = result;
  const { optimal, leftOut } = claimOf(saturation, result.optimal);
  const term = formatTerm(implementation);
  const proof = explain || report ? proofBetween(egraph, terms[0], implementation) : undefined;
  const steps = explain ? (proof?.steps ?? null) : undefined;
  const standing = optimal
    ? 'proven cheapest under the rules'
    : `the cheapest found; nothing in the e-graph is below ${figure(lowerBound)}\nleft out: ${leftOut.join('; ')}`;
  const goalMet = goal === undefined ? undefined : saturation.stopReason === 'goal';
  if (goalMet === false) process.exitCode = NO_ANSWER;
  return {
    fields: { goalMet, term, cost, lowerBound, optimal, leftOut, steps },
    text: explain && proof ? `${term}\n\n${describeProof(proof)}` : `${term}\n`,
    remark: `${goalMet === false ? 'The goal was not met.\n' : ''}cost ${figure(cost)}, ${standing}`,
    result: { ...result, optimal, leftOut },
    proof,
    assumptions,
  };
}
