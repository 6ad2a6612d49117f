// The options of a search for a grain, and the checks on them.
import { inNode } from '../../emit/loops/host.js';
import type { MachineProfile } from '../../emit/profile/profile.js';
import type { TaskTarget } from '../../emit/tasks/runner.js';
import { InputError } from '../../src/errors.js';
import type { InspectOption } from '../../src/options.js';
import type { TimeLimit } from '../../src/result/plain.js';
import { checkWhole } from '../../src/whole.js';
import type { TaskArrays } from './arrays.js';
import { extentsOf, type PinnedGrain, pinsOf } from './grain.js';
import type { TaskGraph } from './graph.js';
import { machineFor } from './search/machine.js';
import { Space } from './search/space.js';

export interface TaskOptions extends InspectOption, TimeLimit {
  /** The extents of the ranges. */
  readonly ranges?: Readonly<Record<string, number>>;
  /** Their shapes give the extents that `ranges` leaves out, and the tuner runs on them. */
  readonly inputs?: TaskArrays;
  /** The default is `starpu`, or else `js` with a warning. One that is named never falls back. */
  readonly target?: TaskTarget;
  /** The threads of each process. By default, this machine's cores are shared out. */
  readonly workers?: number;
  /** More than 1 runs `starpu` over MPI. */
  readonly processes?: number;
  /** The constants of the cost model, from `calibrate`. */
  readonly profile?: MachineProfile;
  readonly grain?: PinnedGrain;
  /** How many of the next cheapest plans to find as well, each with other tiles. */
  readonly alternatives?: number;
  readonly signal?: AbortSignal;
}

export const MOST_PLANS = 64;
const MOST_WORKERS = 1024;
const TARGETS: readonly TaskTarget[] = ['js', 'starpu', 'ocr'];

export function checkTarget(target: TaskTarget, processes: number): TaskTarget {
  if (!TARGETS.includes(target))
    throw new InputError(`tasks have no target ${target}; choose one of ${TARGETS.join(', ')}`);
  if (processes > 1 && target !== 'starpu')
    throw new InputError(`the ${target} target runs on one process; use starpu for ${processes}`);
  return target;
}

export async function spaceFor(graph: TaskGraph, options: TaskOptions): Promise<Space> {
  if (!Array.isArray(graph?.program?.kinds))
    throw new InputError('the graph must be one that defineTasks gave');
  const { workers, processes = 1, profile, signal } = options;
  signal?.throwIfAborted();
  if (workers !== undefined) checkWhole('workers', workers, 1, MOST_WORKERS);
  checkWhole('processes', processes, 1, MOST_WORKERS);
  const target = checkTarget(options.target ?? (inNode() ? 'starpu' : 'js'), processes);
  const extents = extentsOf(graph, options.ranges, options.inputs);
  const pins = pinsOf(graph, options.grain);
  return new Space(graph, extents, pins, await machineFor({ target, workers, processes, profile }));
}
