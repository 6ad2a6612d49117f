import type { Command } from 'commander';
import {
  extractCheapest,
  type ExtractorName,
  formatTerm,
  nameExtraction,
  readEGraph,
} from '../../src/index.js';
import { checkDestinations } from '../destinations.js';
import { readText, writeAtomically } from '../files.js';
import { addExtractionOptions, collect, count } from '../options.js';
import { withProgress } from '../progress.js';
import { reportFiles, reportOption } from '../report.js';
import { describeWritten, oneLine, print, printJson, tell } from '../terminal.js';

interface Options {
  readonly extractor: ExtractorName;
  readonly timeLimit?: number;
  readonly gap?: number;
  readonly root?: string[];
  readonly count?: number;
  readonly report?: string;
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
    .addOption(reportOption())
    .option('--json', 'print the result as one JSON object');
  addExtractionOptions(command, 10).addHelpText('after', EXAMPLES).action(extract);
}

async function extract(path: string, options: Options): Promise<void> {
  const { text, file } = await readText(path, 'e-graph');
  const graph = readEGraph(text, { file, roots: options.root });
  const { report } = options;
  await checkDestinations({ '--report': report }, [path]);
  const start = performance.now();
  const extractions = await withProgress('extracting', () =>
    extractCheapest(graph, options.count ?? 1, { ...options, inspect: report !== undefined }),
  );
  const seconds = (performance.now() - start) / 1000;
  const results = extractions.map((extraction) => ({
    ...extraction,
    ...nameExtraction(graph, extraction),
  }));
  const pages = await reportFiles(report, path, () => ({
    subject: { ...extractions[0], seconds },
  }));
  await writeAtomically(pages);
  const files = pages.map((page) => page.path);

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
    return printJson({ ...best, seconds, ...(options.count && { alternatives }), files });
  }
  const figure = (value: number): number => Number(value.toPrecision(12));
  for (const { cost, treeCost, lowerBound, optimal, terms } of results) {
    const proof = optimal ? 'proven cheapest' : `lower bound ${figure(lowerBound)}`;
    await print(`# cost ${figure(cost)} (${proof}), as a tree ${figure(treeCost)}\n`);
    for (const root of new Set(terms)) await print(`${oneLine(formatTerm(root))}\n`);
  }
  tell(describeWritten(files));
}
