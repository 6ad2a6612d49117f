import type { Command } from 'commander';
import { counted } from '../../report/html/figures.js';
import { describeProof } from '../../src/explain/proof.js';
import { formatTerm, type StopReason } from '../../src/index.js';
import { NO_ANSWER } from '../exit.js';
import { addRewritingOptions, type RewritingOptions, TERM_HELP } from '../rewriting/arguments.js';
import { ask, type Conclusion, proofBetween, type Reached } from '../rewriting/search.js';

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
    .argument('<to>', 'likewise, or a pattern such as "(* 2 ?a)"');
  addRewritingOptions(command)
    .description('Show that the rules make two terms equal, one rewrite at a time.')
    .addHelpText('after', EXAMPLES)
    .action(prove);
}

function prove(path: string, from: string, to: string, options: RewritingOptions): Promise<void> {
  const { timeLimit } = options;
  return ask(path, { terms: [from, to], timeLimit, isProof: true, conclude }, options);
}

async function conclude({ egraph, terms: [from, to], saturation }: Reached): Promise<Conclusion> {
  if (saturation.stopReason !== 'goal') {
    process.exitCode = NO_ANSWER;
    const text = `Not proved: ${whyNot(saturation.stopReason)}.\n`;
    return { fields: { proved: false, steps: [] }, text, assumptions: [] };
  }
  const proof = proofBetween(egraph, from, to);
  return {
    fields: { proved: true, goal: formatTerm(to), steps: proof?.steps ?? null },
    text: proof
      ? `Proved in ${counted(proof.steps.length, 'step')}.\n${describeProof(proof)}`
      : 'Proved.\n',
    proof,
    assumptions: egraph.assumptions(from, to),
  };
}

function whyNot(stopReason: StopReason): string {
  if (stopReason === 'saturated')
    return 'the rules add nothing more, and the terms have not met. A rule may be missing, or need <=>';
  if (stopReason === 'aborted') return 'the search was interrupted';
  if (stopReason === 'schedule-ended') return 'the phases ended before the terms met';
  return `the terms had not met when the search reached its limit. Try a higher --${stopReason}`;
}
