// The tensor domain's entry points: the cheapest plan, and the plans that trade time for memory.
import { plan } from '../../driver/plan.js';
import type { SearchRequest } from '../../driver/specializer.js';
import { peakElements } from '../../emit/distributed/demands.js';
import { product } from '../../emit/distributed/layout.js';
import type { Grid } from '../../emit/distributed/program.js';
import { InputError } from '../../src/errors.js';
import { Deadline } from '../../src/extract/deadline.js';
import type { Settings } from '../../src/options.js';
import { dropping } from '../../src/result/claim.js';
import { RULES_SHARE } from '../../src/result/summary.js';
import { declaredBy } from './equations.js';
import { rankGrids } from './grids.js';
import { inspectPlan } from './inspect.js';
import { paretoFront, type Point, Sweep, within } from './memory/sweep.js';
import { gridOf, readOptions, requestFor, type TensorOptions } from './options.js';
import { PlainPlan } from './plain.js';
import { choiceOf, type TensorChoice, type TensorPlan } from './plan.js';
import { search, type Found, type Task } from './search.js';
import { type Search, tensorPlan, tensors } from './specializer.js';
import type { TensorSpecification } from './syntax/index.js';
import { atTypicalExtents } from './variable.js';

export type { TensorOptions };

/** Under a memory limit, this many grids are tried before the search gives up. */
const MOST_GRIDS = 3;

/** For equations without a convolution. */
export const optimizeTensors = (
  specification: string | TensorSpecification,
  options: TensorOptions = {},
): Promise<TensorPlan> =>
  planBy((request) => cheapestChoices(specification, options, request), options);

export async function planBy(cheapest: Search, options: TensorOptions): Promise<TensorPlan> {
  const grid = gridOf(options);
  const isPricedForTarget =
    options.target === undefined &&
    product(grid) === 1 &&
    (options.cost ?? 'machine') === 'machine';
  const found = await plan(tensors(grid, cheapest), options);
  return tensorPlan(found, options, isPricedForTarget ? cheapest : undefined);
}

async function cheapestChoices(
  specification: string | TensorSpecification,
  options: TensorOptions,
  request: SearchRequest,
): Promise<TensorChoice[]> {
  const {
    count,
    deadline: { start: since, signal },
  } = request;
  const { task, settings } = readOptions(specification, { ...options, since, signal }, request);
  const { memoryLimit = Infinity } = options;
  const grids = await gridsFor(task, options, settings);
  const plain = new PlainPlan({ ...task, grid: grids[0] });
  if (memoryLimit === Infinity) {
    const timeLimit = Math.max(0, settings.timeLimit - elapsed(settings));
    const deadline = new Deadline(RULES_SHARE * timeLimit, signal, settings.clock);
    const limits = { ...settings, timeLimit, alternatives: count - 1 };
    const found = await search({ ...task, grid: grids[0] }, limits, deadline);
    const ranked = typeof found === 'string' ? [plain.after(found)] : found;
    return ranked.map((it) => finish(it, task, settings, grids));
  }
  const points: Point[] = [];
  const fits = ({ peak }: Point): boolean => peak <= memoryLimit;
  for (const grid of grids.slice(0, MOST_GRIDS)) {
    points.push(...(await sweep({ ...task, grid }, settings, fits, plain)));
    if (points.some(fits) || elapsed(settings) >= settings.timeLimit) break;
  }
  return within(points, memoryLimit)
    .slice(0, count)
    .map((it) => finish(it, task, settings, grids, memoryLimit));
}

/**
 * The Pareto front of cost against peak memory: the plans found that no other beats in both,
 * cheapest first. With `memoryLimit`, those that fit.
 */
export async function paretoTensors(
  specification: string | TensorSpecification,
  options: Omit<TensorOptions, 'tune' | 'variable'> = {},
): Promise<TensorPlan[]> {
  const { task, settings } = readOptions(specification, options, await requestFor(options));
  if (task.variable)
    throw new InputError('plans that trade cost for memory cannot have variable ranges');
  const { memoryLimit = Infinity } = options;
  const grids = await gridsFor(task, options, settings);
  const [grid] = grids;
  const plain = new PlainPlan({ ...task, grid });
  const front = paretoFront(await sweep({ ...task, grid }, settings, () => false, plain));
  return within(front, memoryLimit).map((it) =>
    tensorPlan(finish(it, task, settings, grids, it.peak)),
  );
}

const elapsed = ({ clock, start }: Settings): number => clock() - start;

/** The plans that were found on the way to one that is `enough`. */
async function sweep(
  task: Task,
  settings: Settings,
  enough: (point: Point) => boolean,
  plain: PlainPlan,
): Promise<Point[]> {
  const rounds = new Sweep(task, settings);
  await rounds.run(enough);
  if (!rounds.stopReason) return rounds.points;
  const found = plain.after(rounds.stopReason);
  return [...rounds.points, { ...found, peak: peakElements(found.program) }];
}

function gridsFor(task: Task, { processes }: TensorOptions, settings: Settings): Promise<Grid[]> {
  if (processes === undefined) return Promise.resolve([task.grid]);
  const { timeLimit, signal, clock } = settings;
  const deadline = new Deadline(timeLimit / 3 - elapsed(settings), signal, clock);
  return rankGrids({ ...task, inspect: false }, processes, deadline);
}

function finish(
  found: Found,
  { equations, variable }: Task,
  settings: Settings,
  grids: readonly Grid[],
  memoryLimit?: number,
): TensorChoice {
  const dropped = grids.length > 1 ? ['other grids'] : [];
  if (variable) dropped.push('plans that hold only for the typical extents');
  const summary = { ...found, ...dropping(found, dropped), seconds: elapsed(settings) };
  const program = variable ? atTypicalExtents(found.program, variable) : found.program;
  const choice = choiceOf({ ...program, ...declaredBy(equations), memoryLimit }, summary);
  return found.searched ? { ...choice, inspection: inspectPlan(found.searched, summary) } : choice;
}
