import type { Command } from 'commander';
import { extractCheapest, formatTerm, nameExtraction, readEGraph } from '../../src/index.js';
import type { ExtractionOptions } from '../../src/options.js';
import { checkDestinations } from '../destinations.js';
import { readText, writeAtomically } from '../files.js';
import { addExtractionOptions, collect, count } from '../options.js';
import { withProgress } from '../progress.js';
import { reportFiles, reportOption } from '../report.js';
import { describeWritten, figure, oneLine, print, printJson, tell } from '../terminal.js';

interface Options extends ExtractionOptions {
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
  const pages = await reportFiles(report, path, () => ({ ...extractions[0], seconds }));
  const files = await writeAtomically(pages);

  if (options.json) {
    const [best, ...alternatives] = extractions.map((extraction) => {
      const { cost, lowerBound, optimal } = extraction;
      const { treeCost, choices } = nameExtraction(graph, extraction);
      return { cost, treeCost, lowerBound, optimal, choices };
    });
    return printJson({ ...best, seconds, ...(options.count && { alternatives }), files });
  }
  for (const extraction of extractions) {
    const { cost, lowerBound, optimal } = extraction;
    const { treeCost, terms } = nameExtraction(graph, extraction);
    const proof = optimal ? 'proven cheapest' : `lower bound ${figure(lowerBound)}`;
    await print(`# cost ${figure(cost)} (${proof}), as a tree ${figure(treeCost)}\n`);
    for (const root of new Set(terms)) await print(`${oneLine(formatTerm(root))}\n`);
  }
  tell(describeWritten(files));
}
