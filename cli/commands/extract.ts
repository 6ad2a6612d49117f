import type { Command } from 'commander';
import {
  extractCheapest,
  type ExtractorName,
  formatTerm,
  nameExtraction,
  readEGraph,
} from '../../src/index.js';
import { readText } from '../files.js';
import { addExtractionOptions, collect, count } from '../options.js';
import { withProgress } from '../progress.js';

interface Options {
  readonly extractor: ExtractorName;
  readonly timeLimit?: number;
  readonly gap?: number;
  readonly root?: string[];
  readonly count?: number;
  readonly json?: boolean;
}

const EXAMPLES = `
Examples:
  echo '(* ?a 2) => (+ ?a ?a)' | eggwright simplify - '(* x 2)' --egraph egraph.json
  eggwright extract egraph.json --count 2

With files of your own:
  eggwright extract large.json --time-limit 15 --report choice.html
  eggwright extract large.json --extractor greedy --root 42 --json`;

export function define(command: Command): void {
  command
    .description('Choose the cheapest term of an e-graph in egraph-serialize JSON.')
    .argument('<egraph>', 'a JSON file, or - for standard input')
    .option('--root <class>', "extract this class, and not the file's roots; repeatable", collect)
    .option('--count <count>', 'find this many of the cheapest extractions', count)
    .option('--json', 'print the result as one JSON object');
  addExtractionOptions(command, 10).addHelpText('after', EXAMPLES).action(extract);
}

async function extract(path: string, options: Options): Promise<void> {
  const { text, file } = await readText(path, 'e-graph');
  const graph = readEGraph(text, { file, roots: options.root });
  const start = performance.now();
  const extractions = await withProgress('extracting', () =>
    extractCheapest(graph, options.count ?? 1, options),
  );
  const seconds = (performance.now() - start) / 1000;
  const results = extractions.map((extraction) => ({
    ...extraction,
    ...nameExtraction(graph, extraction),
  }));

  if (options.json) {
    const [best, ...alternatives] = results.map(
      ({ cost, treeCost, lowerBound, optimal, choices }) => ({
        cost,
        treeCost,
        lowerBound,
        optimal,
        choices,
      }),
    );
    process.stdout.write(
      `${JSON.stringify({ ...best, seconds, ...(options.count && { alternatives }) })}\n`,
    );
    return;
  }
  const figure = (value: number): number => Number(value.toPrecision(12));
  for (const { cost, treeCost, lowerBound, optimal, terms } of results) {
    const proof = optimal ? 'proven cheapest' : `lower bound ${figure(lowerBound)}`;
    process.stdout.write(`# cost ${figure(cost)} (${proof}), as a tree ${figure(treeCost)}\n`);
    for (const root of new Set(terms)) process.stdout.write(`${formatTerm(root)}\n`);
  }
}
