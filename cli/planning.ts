// What `optimize` and `run` share: their options, and the way from a file to a plan.
import { type Command, Option } from 'commander';
import {
  COST_MODELS,
  optimizeTensors,
  paretoTensors,
  parseTensors,
  type Specification,
  type TensorOptions,
  type TensorPlan,
} from '../domains/tensor/index.js';
import { readProfile, type DenseArray, type DistributedTarget } from '../emit/index.js';
import { InputError } from '../src/errors.js';
import { readText } from './files.js';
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

export interface PlanOptions extends SearchOptions {
  readonly target?: DistributedTarget;
  readonly output?: string;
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
  readonly candidates?: number;
}

const TARGETS: readonly DistributedTarget[] = ['js', 'openmp', 'mpi', 'rote'];
const DEFAULT_SECONDS = 60;

/** Leaves the group of options about output open, for the command to add its own. */
export function addPlanOptions(command: Command, targetHelp: string): Command {
  command
    .argument('<spec>', 'a .tensor file, or - for standard input')
    .optionsGroup('Problem:')
    .option('--grid <sides>', 'the process grid, such as 2x3 (default: 1)', parseGrid)
    .addOption(
      new Option('--processes <count>', 'pick the best grid for this many processes')
        .argParser(count)
        .conflicts('grid'),
    )
    .option('--memory-limit <elements>', 'the most that a process may hold, such as 98e6', count)
    .option('--range <name=extent,...>', 'override the extents in the file', parseRanges)
    .option(
      '--inputs <file>',
      'FILE.npz or NAME=FILE.npy, whose shapes override the ranges; repeatable, and later files win',
      collect,
    )
    .addOption(
      new Option('--cost <model>', 'the cost model').choices(COST_MODELS).default('machine'),
    )
    .option('--profile <file>', 'the constants of the machine model, from eggwright calibrate')
    .option('--no-algebra', 'keep sums and products as written');
  return addSearchOptions(command, DEFAULT_SECONDS)
    .option('--candidates <count|all>', 'how many layouts each step keeps', countOrAll)
    .optionsGroup('Output:')
    .addOption(new Option('--target <name>', targetHelp).choices(TARGETS))
    .option('-o, --output <file>', 'write the code here, and its headers beside it')
    .option('--json', 'print the result as one JSON object');
}

export async function readSpecification(path: string): Promise<Specification> {
  const { text, file } = await readText(path);
  return parseTensors(text, { file });
}

type Arrays = Readonly<Record<string, DenseArray>>;

export const findPlan = (
  specification: Specification,
  arrays: Arrays,
  options: PlanOptions,
): Promise<TensorPlan> =>
  searching(arrays, options, (given) => optimizeTensors(specification, given));

export const findFront = (
  specification: Specification,
  arrays: Arrays,
  options: PlanOptions,
): Promise<TensorPlan[]> =>
  searching(arrays, options, (given) => paretoTensors(specification, given));

/** The files that a command reads, and so must not write. */
export const sourcesOf = (path: string, { profile }: PlanOptions): string[] =>
  profile === undefined ? [path] : [path, profile];

async function searching<Result>(
  arrays: Arrays,
  options: PlanOptions,
  search: (options: TensorOptions) => Promise<Result>,
): Promise<Result> {
  const { grid, processes, target } = options;
  const ranks = processes ?? grid?.reduce((all, side) => all * side, 1) ?? 1;
  if (target === 'openmp' && ranks > 1)
    throw new InputError(`the openmp target runs on one process, not ${ranks}. Use --target mpi.`);
  const shapes = Object.entries(arrays).map(([name, { shape }]) => [name, shape] as const);
  const source = options.profile === undefined ? undefined : await readText(options.profile);
  const profile = source && readProfile(source.text, { file: source.file });
  return withProgress('searching', (show) =>
    search({
      ...{ grid, processes, target, profile },
      ranges: options.range,
      shapes: Object.fromEntries(shapes),
      cost: options.cost,
      algebra: options.algebra,
      calls: options.calls,
      memoryLimit: options.memoryLimit,
      candidates: options.candidates,
      extractor: options.extractor,
      gap: options.gap,
      timeLimit: options.timeLimit,
      nodeLimit: options.nodeLimit,
      iterationLimit: options.iterationLimit,
      searchMemory: options.searchMemory,
      onProgress: (progress) => show(describeProgress(progress)),
    }),
  );
}
