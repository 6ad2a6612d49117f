import type { Command } from 'commander';
import { describeProof } from '../../src/explain/proof.js';
import { defaultSeconds } from '../../src/extract/extractor.js';
import { EGraph, formatTerm, type Saturation } from '../../src/index.js';
import { SATURATION_SHARE } from '../../src/options.js';
import { claimOf } from '../../src/result/claim.js';
import { withProgress } from '../progress.js';
import {
  addRewritingOptions,
  DEFAULT_SECONDS,
  readProblem,
  type RewritingOptions,
  TERM_HELP,
} from '../rewriting/arguments.js';
import { proofBetween } from '../rewriting/proof.js';
import { type Conclusion, runSearch, showingContradiction } from '../rewriting/search.js';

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
    .action((path: string, argument: string, options: SimplifyOptions) =>
      showingContradiction(path, options, () => simplify(path, argument, options)),
    );
}

async function simplify(path: string, argument: string, options: SimplifyOptions): Promise<void> {
  const { explain, assume, extractor, gap, timeLimit = DEFAULT_SECONDS } = options;
  const { domain, terms } = await readProblem(path, [argument], options);
  const deadline = performance.now() / 1000 + timeLimit;
  const egraph = await EGraph.create(domain, {
    explain,
    assume,
    inspect: options.report !== undefined,
  });
  const roots = [egraph.add(terms[0])];

  async function conclude(saturation: Saturation, signal?: AbortSignal): Promise<Conclusion> {
    const left = Math.max(0, deadline - performance.now() / 1000);
    const timeLimit = Math.min(left, options.timeLimit ?? defaultSeconds(extractor ?? 'ilp'));
    const result = await withProgress('extracting', () =>
      egraph.extract(terms, { extractor, gap, timeLimit, signal }),
    );
    const { implementation, cost, lowerBound, assumptions } = result;
    const { optimal, leftOut } = claimOf(saturation, result.optimal);
    const term = formatTerm(implementation);
    const proof = explain ? proofBetween(egraph, terms[0], implementation) : undefined;
    const steps = explain ? (proof?.steps ?? null) : undefined;
    const standing = optimal
      ? 'proven cheapest under the rules'
      : `the cheapest found; nothing in the e-graph is below ${shortened(lowerBound)}\nleft out: ${leftOut.join('; ')}`;
    return {
      fields: { term, cost, lowerBound, optimal, leftOut, steps },
      text: proof ? `${term}\n\n${describeProof(proof)}` : `${term}\n`,
      remark: `cost ${shortened(cost)}, ${standing}`,
      result: { ...result, optimal, leftOut },
      proof,
      assumptions,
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
