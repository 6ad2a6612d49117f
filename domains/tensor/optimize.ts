// The tensor domain's way through: equations, values, candidates, e-graph, implementation, program.
import { InputError } from '../../src/errors.js';
import { Deadline } from '../../src/extract/deadline.js';
import { defineDomain, optimize, type OptimizeOptions } from '../../src/index.js';
import { withDefaults, type Settings } from '../../src/options.js';
import { Problem } from './candidates/problem.js';
import { allCandidates, bestCandidates } from './candidates/select.js';
import { attributeOf, components, type Layout } from './components.js';
import { costModels, type CostModelName } from './cost.js';
import { decompose } from './decompose.js';
import { checkGrid } from './distribution.js';
import { lower } from './lower.js';
import { planOf, type TensorPlan } from './plan.js';
import { Refinements } from './rules.js';
import {
  checkSpecification,
  parseTensors,
  type Sizes,
  type Specification,
} from './syntax/index.js';

export interface TensorOptions extends Sizes, Omit<OptimizeOptions, 'goal'> {
  /** The side of each mode of the process grid. The default is one process. */
  readonly grid?: readonly number[];
  readonly cost?: CostModelName;
  /** False keeps sums and products as they are written. */
  readonly algebra?: boolean;
  /** How many of the best layouts each step keeps for the extractor. `Infinity` keeps them all. */
  readonly candidates?: number;
  /** Seconds for the whole call. The default is 60. */
  readonly timeLimit?: number;
}

const DEFAULT_CANDIDATES = 4;
/** The rules reach the inputs last, so there is no plan at all unless they have a moment to run. */
const LEAST_SEARCH_SECONDS = 1;

/** Finds the cheapest way to compute tensor equations on a process grid. */
export async function optimizeTensors(
  specification: string | Specification,
  options: TensorOptions = {},
): Promise<TensorPlan> {
  const { grid = [1], cost = 'dxter', candidates: breadth = DEFAULT_CANDIDATES } = options;
  const settings = withDefaults({ ...options, timeLimit: options.timeLimit ?? 60 });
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
  const refinements = new Refinements(problem, candidates);
  const domain = defineDomain<Layout>({
    name: 'tensor',
    components: components(problem),
    analysis: { make: ({ attribute }) => attributeOf(attribute).layout },
    rules: refinements.rules(),
  });
  const result = await optimize(domain, refinements.roots(), {
    ...settings,
    timeLimit: Math.max(LEAST_SEARCH_SECONDS, start + timeLimit - clock()),
  });
  return planOf(lower(problem, result.roots), { ...result, seconds: clock() - start });
}
