import { SATURATION_SHARE } from '../../src/options.js';
import type { Command } from 'commander';
import { defaultSeconds } from '../../src/extract/extractor.js';
import { EGraph, formatTerm } from '../../src/index.js';
import { withProgress } from '../progress.js';
import {
  addRewritingOptions,
  DEFAULT_SECONDS,
  readProblem,
  type RewritingOptions,
  TERM_HELP,
} from '../rewriting/arguments.js';
import { describeProof, proofBetween } from '../rewriting/proof.js';
import { type Conclusion, runSearch } from '../rewriting/search.js';

interface SimplifyOptions extends RewritingOptions {
  readonly explain?: boolean;
}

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
    .option('--explain', 'show the rewrites from the term to the result')
    .description('Find the cheapest term that the rules make equal to a given one.')
    .addHelpText('after', EXAMPLES)
    .action(simplify);
}

async function simplify(path: string, argument: string, options: SimplifyOptions): Promise<void> {
  const { explain, extractor, gap, timeLimit = DEFAULT_SECONDS } = options;
  const { domain, terms } = await readProblem(path, [argument], options);
  const deadline = performance.now() / 1000 + timeLimit;
  const egraph = await EGraph.create(domain, { explain, inspect: options.report !== undefined });
  const roots = [egraph.add(terms[0])];

  async function conclude(_: unknown, signal?: AbortSignal): Promise<Conclusion> {
    const left = Math.max(0, deadline - performance.now() / 1000);
    const timeLimit = Math.min(left, options.timeLimit ?? defaultSeconds(extractor ?? 'ilp'));
    const result = await withProgress('extracting', () =>
      egraph.extract(roots, { extractor, gap, timeLimit, signal }),
    );
    const { implementation, cost, lowerBound, optimal } = result;
    const term = formatTerm(implementation);
    const steps = explain ? proofBetween(egraph, terms[0], implementation) : undefined;
    const standing = optimal
      ? 'proven cheapest in this e-graph'
      : `not proven cheapest; the lower bound is ${shortened(lowerBound)}`;
    return {
      fields: { term, cost, lowerBound, optimal, steps },
      text: steps ? `${term}\n\n${describeProof(terms[0], steps)}` : `${term}\n`,
      remark: `cost ${shortened(cost)}, ${standing}`,
      result,
    };
  }
  await runSearch(
    { path, egraph, roots, timeLimit: SATURATION_SHARE * timeLimit, conclude },
    options,
  );
}

/** Without the rounding errors of a sum. */
function shortened(cost: number): number {
  return Number(cost.toPrecision(12));
}
