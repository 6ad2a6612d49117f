// The tensor domain's way through: equations, values, candidates, e-graph, implementation, program.
import { InputError } from '../../src/errors.js';
import { Deadline } from '../../src/extract/deadline.js';
import { EGraph, type ExtractionOptions, type Limits } from '../../src/index.js';
import { withDefaults, type Settings } from '../../src/options.js';
import { Problem } from './candidates/problem.js';
import { allCandidates, bestCandidates } from './candidates/select.js';
import { decompose } from './decompose.js';
import { checkGrid } from './distribution.js';
import { tensorDomain } from './domain.js';
import { lower } from './lower.js';
import { dxter } from './models/dxter.js';
import { planOf, type TensorPlan } from './plan.js';
import {
  checkSpecification,
  parseTensors,
  type Sizes,
  type Specification,
} from './syntax/index.js';

export interface TensorOptions extends Sizes, Limits, ExtractionOptions {
  /** The side of each mode of the process grid. The default is one process. */
  readonly grid?: readonly number[];
  readonly cost?: CostModelName;
  /** False keeps sums and products as they are written. */
  readonly algebra?: boolean;
  /** How many of the best layouts each step keeps for the extractor. `Infinity` keeps them all. */
  readonly candidates?: number;
  /** Seconds for the whole call. The default is 60. */
  readonly timeLimit?: number;
  /** Where a proof does not come quickly, stop within this share of the optimum. The default is 0.1. */
  readonly gap?: number;
}

const costModels = { dxter };
type CostModelName = keyof typeof costModels;
const DEFAULT_SECONDS = 60;
const DEFAULT_CANDIDATES = 4;
/** The rules reach the inputs last, so there is no plan at all unless they finish, or nearly. */
const LEAST_RULE_SECONDS = 20;
/** Large problems stay this close to their bound for far longer than anyone would wait for a proof. */
const DEFAULT_GAP = 0.1;

/** Finds the cheapest way to compute tensor equations on a process grid. */
export async function optimizeTensors(
  specification: string | Specification,
  options: TensorOptions = {},
): Promise<TensorPlan> {
  const { grid = [1], cost = 'dxter', candidates: breadth = DEFAULT_CANDIDATES } = options;
  const settings = withDefaults({ ...options, gap: options.gap ?? DEFAULT_GAP }, DEFAULT_SECONDS);
  checkGrid(grid);
  if (!Object.hasOwn(costModels, cost)) {
    throw new InputError(
      `there is no cost model "${cost}". Choose from: ${Object.keys(costModels).join(', ')}`,
    );
  }
  if (!(breadth >= 1) || breadth !== Math.floor(breadth)) {
    throw new InputError(`candidates must be a whole number of at least 1, but is ${breadth}`);
  }
  const parsed = typeof specification === 'string' ? parseTensors(specification) : specification;
  const problem = new Problem(
    decompose(checkSpecification(parsed, options)),
    [...grid],
    costModels[cost],
  );
  return search(problem, breadth, settings);
}

/** @internal */
export async function search(
  problem: Problem,
  breadth: number,
  settings: Settings,
): Promise<TensorPlan> {
  const { clock, timeLimit, signal } = settings;
  const start = clock();
  const bounding = new Deadline(timeLimit / 4, signal, clock);
  const pause = async (): Promise<boolean> => {
    const hasTime = await bounding.proceed();
    signal?.throwIfAborted();
    return hasTime;
  };
  const candidates =
    breadth === Infinity ? allCandidates(problem) : await bestCandidates(problem, breadth, pause);
  const { domain, outputs } = tensorDomain(problem, candidates);
  const egraph = await EGraph.create(domain);
  try {
    const roots = outputs.map((root) => egraph.add(root));
    const left = (): number => Math.max(0, start + timeLimit - clock());
    const saturation = await egraph.saturate({
      ...settings,
      timeLimit: Math.max(LEAST_RULE_SECONDS, left()),
    });
    signal?.throwIfAborted();
    const { classes, nodes, iterations } = saturation.report;
    settings.onProgress?.({
      phase: 'extract',
      iterations,
      classes,
      nodes,
      seconds: clock() - start,
    });
    const result = await egraph.extract(roots, {
      ...settings,
      timeLimit: Math.min(left(), settings.mostExtractionSeconds),
    });
    return planOf(lower(problem, result.roots), {
      ...result,
      ...saturation,
      seconds: clock() - start,
    });
  } finally {
    egraph.dispose();
  }
}
