// The tensor domain's entry points: the cheapest plan, and the plans that trade time for memory.
import type { Grid } from '../../emit/distributed/program.js';
import { Deadline } from '../../src/extract/deadline.js';
import type { Settings } from '../../src/options.js';
import { rankGrids } from './grids.js';
import { inspectPlan } from './inspect.js';
import { cheapestWithin, paretoFront, plansToward, type Point } from './memory/sweep.js';
import { readOptions, type TensorOptions } from './options.js';
import { planOf, type TensorPlan } from './plan.js';
import { search, type Found, type Task } from './search.js';
import type { TensorSpecification } from './syntax/index.js';

export type { TensorOptions };

/** Under a memory limit, this many grids are tried before the search gives up. */
const MOST_GRIDS = 3;

/**
 * Finds the cheapest way to compute tensor equations on a process grid.
 * @throws NoImplementationError if no plan was found within `memoryLimit`.
 */
export async function optimizeTensors(
  specification: string | TensorSpecification,
  options: TensorOptions = {},
): Promise<TensorPlan> {
  const { task, settings } = readOptions(specification, options);
  const { memoryLimit = Infinity } = options;
  const grids = await gridsFor(task, options, settings);
  if (memoryLimit === Infinity) {
    const timeLimit = Math.max(0, settings.timeLimit - elapsed(settings));
    return finish(await search({ ...task, grid: grids[0] }, { ...settings, timeLimit }), settings);
  }
  const points: Point[] = [];
  for (const grid of grids.slice(0, MOST_GRIDS)) {
    points.push(...(await plansToward({ ...task, grid }, memoryLimit, settings)));
    const fits = points.some(({ peak }) => peak <= memoryLimit);
    if (fits || elapsed(settings) >= settings.timeLimit) break;
  }
  return finish(cheapestWithin(points, memoryLimit), settings, memoryLimit);
}

/**
 * The Pareto front of cost against peak memory: the plans found that no other beats in both,
 * cheapest first. With `memoryLimit`, those that fit.
 */
export async function paretoTensors(
  specification: string | TensorSpecification,
  options: TensorOptions = {},
): Promise<TensorPlan[]> {
  const { task, settings } = readOptions(specification, options);
  const { memoryLimit = Infinity } = options;
  const [grid] = await gridsFor(task, options, settings);
  const front = await paretoFront({ ...task, grid }, settings);
  const { peak: most } = cheapestWithin(front, memoryLimit);
  return front
    .filter(({ peak }) => peak <= most)
    .map((point) => finish(point, settings, point.peak));
}

const elapsed = ({ clock, start }: Settings): number => clock() - start;

function gridsFor(task: Task, { processes }: TensorOptions, settings: Settings): Promise<Grid[]> {
  if (processes === undefined) return Promise.resolve([task.grid]);
  const { timeLimit, signal, clock } = settings;
  const deadline = new Deadline(timeLimit / 3, signal, clock);
  return rankGrids({ ...task, inspect: false }, processes, () => deadline.proceed());
}

function finish(found: Found, settings: Settings, memoryLimit?: number): TensorPlan {
  const plan = planOf({ ...found.program, memoryLimit }, { ...found, seconds: elapsed(settings) });
  return found.searched ? { ...plan, inspection: inspectPlan(found.searched, found) } : plan;
}
