// What `optimize` and `run` share: their options, and the way from a file to a plan.
import { type Command, Option } from 'commander';
import {
  optimizeTensors,
  parseTensors,
  type Specification,
  type TensorPlan,
} from '../domains/tensor/index.js';
import type { DenseArray, DistributedTarget } from '../emit/index.js';
import { readText } from './files.js';
import {
  addSearchOptions,
  collect,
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
  readonly cost?: 'dxter';
  readonly algebra: boolean;
  readonly candidates?: number;
}

const TARGETS: readonly DistributedTarget[] = ['js', 'mpi', 'rote'];
const DEFAULT_SECONDS = 60;

/** Leaves the group of options about output open, for the command to add its own. */
export function addPlanOptions(command: Command, targetHelp: string): Command {
  command
    .argument('<spec>', 'a .tensor file, or - for standard input')
    .optionsGroup('Problem:')
    .option('--grid <sides>', 'the process grid, such as 2x3 (default: 1)', parseGrid)
    .option('--range <name=extent,...>', 'override the extents in the file', parseRanges)
    .option(
      '--inputs <file>',
      'FILE.npz or NAME=FILE.npy, whose shapes override the ranges; repeatable, and later files win',
      collect,
    )
    .addOption(new Option('--cost <model>', 'the cost model').choices(['dxter']).default('dxter'))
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

export async function findPlan(
  specification: Specification,
  arrays: Readonly<Record<string, DenseArray>>,
  options: PlanOptions,
): Promise<TensorPlan> {
  const shapes = Object.entries(arrays).map(([name, { shape }]) => [name, shape] as const);
  return withProgress('searching', (show) =>
    optimizeTensors(specification, {
      grid: options.grid,
      ranges: options.range,
      shapes: Object.fromEntries(shapes),
      cost: options.cost,
      algebra: options.algebra,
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
