// What `optimize` and `run` share: their options, and the way from a file to its domain.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { COST_MODELS, type TensorOptions } from '../domains/tensor/options.js';
import { type DriverOptions, MOST_TUNED } from '../driver/options.js';
import { readProfile } from '../emit/profile/file.js';
import { type DistributedTarget, TARGETS } from '../emit/targets/index.js';
import type { ExtractionOptions, Limits } from '../src/options.js';
import { cleanText } from '../src/text.js';
import { outputPath } from './destinations.js';
import { interruptibly } from './exit.js';
import { readText } from './files.js';
import type { Job } from './jobs/job.js';
import {
  addSearchOptions,
  collect,
  count,
  countOrAll,
  parseGrid,
  parseRanges,
  type SearchOptions,
} from './options.js';
import { describeProgress, withProgress } from './progress.js';
import { reportOption } from './report.js';

export interface PlanOptions extends SearchOptions {
  readonly target?: DistributedTarget;
  readonly output?: string;
  readonly report?: string;
  readonly inputs?: readonly string[];
  readonly json?: boolean;
  readonly grid?: number[];
  readonly range?: Record<string, number>;
  readonly processes?: number;
  readonly cost?: TensorOptions['cost'];
  readonly profile?: string;
  readonly memoryLimit?: number;
  readonly calls?: number;
  readonly algebra: boolean;
  readonly expand?: boolean;
  readonly grey?: boolean;
  readonly candidates?: number;
  readonly pareto?: boolean;
  readonly tune?: number;
  /** When the specification had arrived. The time limit counts from then. */
  readonly since?: number;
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
    .option('--no-algebra', 'keep sums and products as written')
    .option('--expand', 'also multiply sums out, which can be faster and can lose digits')
    .option('--candidates <count|all>', 'how many layouts each step keeps', countOrAll);
  return addSearchOptions(command, DEFAULT_SECONDS)
    .option('--tune <count>', 'time this many of the cheapest plans, and take the fastest', tuned)
    .optionsGroup('Output:')
    .addOption(new Option('--target <name>', targetHelp).choices(TARGET_NAMES))
    .option('-o, --output <file>', 'write the code here, and its headers beside it', codePath)
    .addOption(reportOption())
    .option('--json', 'print the result as one JSON object');
}

/** @param usualCalls How many calls share a tensor plan's work on constants, unless `--calls` says. */
export async function openJob(
  path: string,
  options: PlanOptions,
  usualCalls?: number,
): Promise<Job> {
  const { text, file } = await readText(path);
  const timed = { ...options, since: performance.now() / 1000 };
  return hasImages(path, text)
    ? (await import('./jobs/image.js')).openJob(text, file, timed)
    : (await import('./jobs/tensor.js')).openJob(text, file, timed, usualCalls);
}

/** The files that a command reads, and so must not write. */
export const sourcesOf = (path: string, { profile }: PlanOptions): string[] =>
  profile === undefined ? [path] : [path, profile];

/** Runs a search with the options that mean the same in every domain, and shows its progress. */
export async function searching<Plan>(
  options: PlanOptions,
  search: (shared: Limits & ExtractionOptions & DriverOptions<never>) => Promise<Plan>,
): Promise<Plan> {
  const { extractor, gap, timeLimit, nodeLimit, iterationLimit, searchMemory, since, tune } =
    options;
  const source = options.profile === undefined ? undefined : await readText(options.profile);
  const profile = source && readProfile(source.text, { file: source.file });
  const limits = { timeLimit, nodeLimit, iterationLimit, searchMemory, since };
  const shared = {
    ...limits,
    extractor,
    gap,
    tune,
    profile,
    inspect: options.report !== undefined,
  };
  return withProgress('searching', (show) => {
    const run = (signal?: AbortSignal): Promise<Plan> =>
      search({ ...shared, signal, onProgress: (at) => show(describeProgress(at)) });
    // A tuner has compilers to end.
    return tune === undefined ? run() : interruptibly(run);
  });
}

/** By the file's suffix, or else by an `input` line, which every `.image` has and no `.tensor`. */
function hasImages(path: string, text: string): boolean {
  const suffix = /\.(image|tensor)$/i.exec(path)?.[1].toLowerCase();
  return suffix ? suffix === 'image' : /^ *input +[\p{L}_]/mu.test(cleanText(text));
}

function codePath(value: string): string {
  if (!/\.(npz|npy|png|html?)$/i.test(value)) return outputPath(value);
  throw new InvalidArgumentError(
    'It names the file for the code. Arrays and pictures go to --out of run, and a page to --report.',
  );
}

function tuned(value: string): number {
  if (count(value) <= MOST_TUNED) return count(value);
  throw new InvalidArgumentError(`It must be at most ${MOST_TUNED}.`);
}
