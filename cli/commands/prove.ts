import type { Command } from 'commander';
import { EGraph, type StopReason } from '../../src/index.js';
import { NO_ANSWER } from '../exit.js';
import {
  addRewritingOptions,
  readProblem,
  type RewritingOptions,
  TERM_HELP,
} from '../rewriting/arguments.js';
import { describeProof, proofBetween } from '../rewriting/proof.js';
import { type Conclusion, counted, runSearch } from '../rewriting/search.js';

const EXAMPLES = String.raw`
Examples:
  printf 'commute: (+ ?a ?b) => (+ ?b ?a)\nzero: (+ ?a 0) => ?a\n' > sums.rules
  eggwright prove sums.rules '(+ 0 (+ x y))' '(+ y x)'

With files of your own:
  eggwright prove algebra.rules @left.txt @right.txt --json`;

export function define(command: Command): void {
  command
    .argument('<rules>', 'a .rules file, or - for standard input')
    .argument('<from>', TERM_HELP)
    .argument('<to>', 'likewise');
  addRewritingOptions(command)
    .description('Show that the rules make two terms equal, one rewrite at a time.')
    .addHelpText('after', EXAMPLES)
    .action(prove);
}

async function prove(
  path: string,
  first: string,
  second: string,
  options: RewritingOptions,
): Promise<void> {
  const { domain, terms } = await readProblem(path, [first, second], options);
  const [from, to] = terms;
  const egraph = await EGraph.create(domain, {
    explain: true,
    inspect: options.report !== undefined,
  });
  const roots = terms.map((term) => egraph.add(term));
  const until = (): boolean => egraph.areEqual(roots[0], roots[1]);

  async function conclude(stopReason: StopReason): Promise<Conclusion> {
    if (stopReason !== 'goal') {
      process.exitCode = NO_ANSWER;
      return { fields: { proved: false, steps: [] }, text: `Not proved: ${whyNot(stopReason)}.\n` };
    }
    const steps = proofBetween(egraph, from, to);
    return {
      fields: { proved: true, steps },
      text: steps
        ? `Proved in ${counted(steps.length, 'step')}.\n${describeProof(from, steps)}`
        : 'Proved.\n',
    };
  }
  await runSearch({ path, egraph, roots, timeLimit: options.timeLimit, until, conclude }, options);
}

function whyNot(stopReason: StopReason): string {
  if (stopReason === 'saturated')
    return 'the rules add nothing more, and the terms have not met. A rule may be missing, or need <=>';
  if (stopReason === 'aborted') return 'the search was interrupted';
  if (stopReason === 'schedule-ended') return 'the phases ended before the terms met';
  return `the terms had not met when the search reached its limit. Try a higher --${stopReason}`;
}
