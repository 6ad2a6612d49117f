// The tensor domain's entry points: the cheapest plan, and the plans that trade time for memory.
import { peakElements } from '../../emit/distributed/demands.js';
import type { Grid } from '../../emit/distributed/program.js';
import { Deadline } from '../../src/extract/deadline.js';
import type { Settings } from '../../src/options.js';
import { dropping } from '../../src/result/claim.js';
import { RULES_SHARE } from '../../src/result/summary.js';
import { rankGrids } from './grids.js';
import { inspectPlan } from './inspect.js';
import { cheapestWithin, paretoFront, type Point, Sweep } from './memory/sweep.js';
import { readOptions, type TensorOptions } from './options.js';
import { PlainPlan } from './plain.js';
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
  const plain = new PlainPlan({ ...task, grid: grids[0] });
  const passedOver = grids.length > 1 ? ['other grids'] : [];
  if (memoryLimit === Infinity) {
    const timeLimit = Math.max(0, settings.timeLimit - elapsed(settings));
    const deadline = new Deadline(RULES_SHARE * timeLimit, settings.signal, settings.clock);
    const found = await search({ ...task, grid: grids[0] }, { ...settings, timeLimit }, deadline);
    return finish(typeof found === 'string' ? plain.after(found) : found, settings, passedOver);
  }
  const points: Point[] = [];
  const fits = ({ peak }: Point): boolean => peak <= memoryLimit;
  for (const grid of grids.slice(0, MOST_GRIDS)) {
    points.push(...(await sweep({ ...task, grid }, settings, fits, plain)));
    if (points.some(fits) || elapsed(settings) >= settings.timeLimit) break;
  }
  return finish(cheapestWithin(points, memoryLimit), settings, passedOver, memoryLimit);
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
  const [grid, ...others] = await gridsFor(task, options, settings);
  const plain = new PlainPlan({ ...task, grid });
  const front = paretoFront(await sweep({ ...task, grid }, settings, () => false, plain));
  const { peak: most } = cheapestWithin(front, memoryLimit);
  return front
    .filter(({ peak }) => peak <= most)
    .map((point) => finish(point, settings, others.length > 0 ? ['other grids'] : [], point.peak));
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
  settings: Settings,
  dropped: readonly string[],
  memoryLimit?: number,
): TensorPlan {
  const summary = { ...found, ...dropping(found, dropped), seconds: elapsed(settings) };
  const plan = planOf({ ...found.program, memoryLimit }, summary);
  return found.searched ? { ...plan, inspection: inspectPlan(found.searched, summary) } : plan;
}
