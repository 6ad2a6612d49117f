// What `optimize` and `run` share: their options, and the way from a file to a plan and its code.
import { parse } from 'node:path';
import { type Command, Option } from 'commander';
import { COST_MODELS, type TensorOptions } from '../domains/tensor/options.js';
import type { SourceFile } from '../driver/emit.js';
import { MOST_TUNED } from '../driver/options.js';
import { readProfile } from '../emit/profile/file.js';
import { TARGETS } from '../emit/targets/index.js';
import { cleanText } from '../src/text.js';
import { placeCode } from './code.js';
import { checkDestinations, outputPath } from './destinations.js';
import { interruptibly } from './exit.js';
import { type OutputFile, readText } from './files.js';
import { type Inputs, readInputs } from './inputs.js';
import type { Found, Job } from './jobs/job.js';
import {
  addSearchOptions,
  collect,
  count,
  countOrAll,
  parseGrid,
  parseRanges,
  refuse,
} from './options.js';
import { describeProgress, withProgress } from './progress.js';
import { reportFiles, reportOption } from './report.js';

/** Most options have the names that the library gives them, and are handed on as they are. */
export interface PlanOptions extends Omit<TensorOptions, 'profile'> {
  readonly profile?: string;
  readonly range?: Record<string, number>;
  readonly inputs?: readonly string[];
  readonly grey?: boolean;
  readonly pareto?: boolean;
  readonly name?: string;
  readonly output?: string;
  readonly out?: string;
  readonly report?: string;
  readonly json?: boolean;
}

interface Problem {
  readonly job: Job;
  readonly inputs: Inputs;
  /** @param calls How many calls share a tensor plan's work on constants. */
  search(calls?: number): Promise<Found>;
}

const TARGET_NAMES = TARGETS.filter((it) => it.loops ?? it.distributed).map(({ name }) => name);
const DEFAULT_SECONDS = 60;

/** Leaves the group of options about output open, for the command to add its own. */
export function addPlanOptions(command: Command, targetHelp: string): Command {
  command
    .argument('<spec>', 'a .tensor or .image file, or - for standard input')
    .optionsGroup('Problem:')
    .option('--range <name=extent,...>', 'set or override the extents in the file', parseRanges)
    .option(
      '--inputs <file>',
      'FILE.npz, NAME=FILE.npy, NAME=FILE.png or NAME=NUMBER; shapes override the ranges; repeatable, and later files win',
      collect,
    )
    .option('--grey', 'read pictures as grey from 0 to 255, without alpha')
    .option('--profile <file>', 'the constants of the machine model, from eggwright calibrate')
    .optionsGroup('Tensors only:')
    .option('--grid <sides>', 'the process grid, such as 2x3 (default: 1)', parseGrid)
    .addOption(
      new Option('--processes <count>', 'pick the best grid for this many processes')
        .argParser(count)
        .conflicts('grid'),
    )
    .option('--memory-limit <elements>', 'the most that a process may hold, such as 98e6', count)
    .addOption(
      new Option('--cost <model>', 'the cost model').choices(COST_MODELS).default('machine'),
    )
    .option('--variable <range,...>', 'let the C caller give these extents at run time', names)
    .option('--no-algebra', 'keep sums and products as written')
    .option('--expand', 'also multiply sums out, which can be faster and can lose digits')
    .option(
      '--packed <input>',
      'take this symmetric input with its pairs packed; repeatable',
      collect,
    )
    .option('--candidates <count|all>', 'how many layouts each step keeps', countOrAll);
  return addSearchOptions(command, DEFAULT_SECONDS)
    .option('--tune <count>', 'time this many of the cheapest plans, and take the fastest', tuned)
    .optionsGroup('Output:')
    .addOption(new Option('--target <name>', targetHelp).choices(TARGET_NAMES))
    .option('-o, --output <file>', 'write the code here, and its headers beside it', codePath)
    .option('--name <name>', "of the emitted function (default: the file's)", functionName)
    .addOption(reportOption())
    .option('--json', 'print the result as one JSON object');
}

export async function readProblem(path: string, options: PlanOptions): Promise<Problem> {
  const { text, file } = await readText(path);
  // The time limit counts from when the specification has arrived.
  const since = performance.now() / 1000;
  const domain = hasImages(path, text) ? import('./jobs/image.js') : import('./jobs/tensor.js');
  const job = (await domain).openJob(text, file, options);
  const inputs = await readInputs(options.inputs ?? [], job.inputs, options.grey);

  async function search(calls = options.calls): Promise<Found> {
    const { out, output, report, profile: profilePath, range: ranges } = options;
    const sources = [path, profilePath ?? [], inputs.paths].flat();
    await checkDestinations({ '--out': out, '-o': output, '--report': report }, sources);
    const source = profilePath === undefined ? undefined : await readText(profilePath);
    const profile = source && readProfile(source.text, { file: source.file });
    const given = { ...options, calls, since, profile, ranges, inspect: report !== undefined };
    return withProgress('searching', (show) => {
      const run = (signal?: AbortSignal): Promise<Found> =>
        job.search(inputs, { ...given, signal, onProgress: (at) => show(describeProgress(at)) });
      // A tuner has compilers to end.
      return options.tune === undefined ? run() : interruptibly(run);
    });
  }
  return { job, inputs, search };
}

/** By default the code is named after the specification, so it is the same wherever it is written. */
export const emitCode = (
  { plan }: Found,
  target: string,
  path: string,
  { name = path === '-' ? undefined : parse(path).name }: PlanOptions,
): Promise<SourceFile[]> => plan.emit(target, { name });

/** Those of `-o` and `--report`. */
export async function filesOf(
  { plan, front }: Found,
  code: readonly SourceFile[] | undefined,
  path: string,
  { output, report }: PlanOptions,
): Promise<OutputFile[]> {
  const sources = code && output !== undefined ? await placeCode(code, output) : [];
  return [...sources, ...(await reportFiles(report, path, () => plan, { code, pareto: front }))];
}

/** By the file's suffix, or else by an `input` line, which every `.image` has and no `.tensor`. */
function hasImages(path: string, text: string): boolean {
  const suffix = /\.(image|tensor)$/i.exec(path)?.[1].toLowerCase();
  return suffix ? suffix === 'image' : /^ *input +[\p{L}_]/mu.test(cleanText(text));
}

function codePath(value: string): string {
  if (!/\.(npz|npy|png|html?)$/i.test(value)) return outputPath(value);
  refuse(
    'It names the file for the code. Arrays and pictures go to --out of run, and a page to --report.',
  );
}

const functionName = (value: string): string =>
  /^\p{L}[\p{L}\p{M}\p{N}_]{0,99}$/u.test(value)
    ? value
    : refuse('It must be a letter and then up to 99 letters, digits and underscores.');

function names(value: string, earlier: readonly string[] = []): string[] {
  const given = cleanText(value)
    .split(',')
    .map((name) => name.trim());
  if (given.includes('')) refuse('Give the names of ranges, as in virtual,occupied.');
  return [...earlier, ...given];
}

const tuned = (value: string): number =>
  count(value) <= MOST_TUNED ? count(value) : refuse(`It must be at most ${MOST_TUNED}.`);
