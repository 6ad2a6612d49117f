import { type Command, Option } from 'commander';
import {
  Egglog,
  EgglogError,
  type EgglogExtraction,
  type EgglogOptions,
  type RunOptions,
} from '../../egglog/index.js';
import { DEFAULT_MEGABYTES, DEFAULT_SECONDS } from '../../egglog/options.js';
import { programText } from '../../egglog/source.js';
import { EXTRACTOR_NAMES } from '../../src/extract/extractor.js';
import { checkDestinations, outputPath } from '../destinations.js';
import { warn } from '../exit.js';
import { type OutputFile, readText, writeAtomically } from '../files.js';
import { gapOption, positive } from '../options.js';
import { reportFiles, reportOption } from '../report.js';
import { describeWritten, figure, print, printJson, tell } from '../terminal.js';

interface Options extends EgglogOptions, RunOptions {
  readonly egraph?: string;
  readonly report?: string;
  readonly json?: boolean;
}

const EXAMPLES = `
Examples:
  echo '(datatype E (X) (Neg E)) (rewrite (Neg (Neg e)) e) (let $e (Neg (Neg (X)))) (run 1) (extract $e)' | eggwright egglog -

With files of your own:
  eggwright egglog rules.egg --time-limit 600 --egraph rules.json
  eggwright egglog rules.egg --extractor ilp --report rules.html`;

export function define(command: Command): void {
  const extractor = new Option(
    '--extractor <name>',
    "pay once for shared subterms (default: egglog's own, for trees)",
  );
  command
    .description('Run a program in the language of egglog.')
    .argument('<program>', 'an .egg file, or - for standard input')
    .option('--proofs', "egglog's mode for proofs, which prove needs")
    .option('--egraph <file.json>', 'write the e-graph as egraph-serialize JSON', outputPath)
    .addOption(reportOption())
    .option('--json', 'print the result as one JSON object')
    .optionsGroup('Search:')
    .addOption(extractor.choices(EXTRACTOR_NAMES))
    .addOption(gapOption())
    .option('--time-limit <seconds>', `stop after this (default: ${DEFAULT_SECONDS})`, positive)
    .option(
      '--search-memory <MB>',
      `stop at this much memory (default: ${DEFAULT_MEGABYTES})`,
      positive,
    )
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run(path: string, options: Options): Promise<void> {
  const { text, file } = await readText(path, 'text', programText);
  const { egraph, report, json } = options;
  await checkDestinations({ '--egraph': egraph, '--report': report }, [path]);
  const egglog = await Egglog.create(options);
  let failure: EgglogError | undefined;
  const result = await egglog
    .run(text, {
      ...options,
      file,
      inspect: report !== undefined,
      onOutput: json ? undefined : (output) => void print(`${output}\n`),
      onWarning: (message, place) =>
        warn(place ? `${place.file}:${place.line}: ${message}` : message),
    })
    .catch((error: unknown) => {
      if (!(error instanceof EgglogError)) throw error;
      failure = error;
      return error.result;
    });

  // A check that fails is when one most wants to see the e-graph.
  const survives = !failure || failure.stopReason === 'check' || failure.stopReason === 'failed';
  const code = [{ name: file, text }];
  const wanted: OutputFile[] = [
    ...(survives ? await serialized(egglog, options) : []),
    ...(survives || result.inspection?.graphs.length
      ? await reportFiles(report, path, () => result, { code })
      : []),
  ];
  const files = [...result.files, ...(await writeAtomically(wanted))];

  const { outputs, extractions, seconds } = result;
  if (json) {
    const { stopReason, message: error } = failure ?? {};
    await printJson({ outputs, extractions, seconds, files, stopReason, error });
  } else {
    if (options.extractor) tell(extractions.map(describe).join(''));
    tell(describeWritten(files));
  }
  if (failure) throw failure;
}

async function serialized(egglog: Egglog, { egraph, timeLimit }: Options): Promise<OutputFile[]> {
  if (egraph === undefined) return [];
  // A program that has used its time well still gets its file.
  const limit = Math.max(timeLimit ?? 0, DEFAULT_SECONDS);
  return [{ path: egraph, content: await egglog.serialize({ timeLimit: limit }) }];
}

function describe(extraction: EgglogExtraction): string {
  const { cost, treeCost, egglogCost = 0, lowerBound = 0, optimal } = extraction;
  if (cost === undefined) return `egglog's own term, as a tree ${figure(treeCost)}\n`;
  const proof = optimal ? 'proven cheapest' : `lower bound ${figure(lowerBound)}`;
  return `cost ${figure(cost)} (${proof}), as a tree ${figure(treeCost)}; egglog's own term costs ${figure(egglogCost)}\n`;
}
