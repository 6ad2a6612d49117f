// The options of a search for a grain.
import type { DriverOptions } from '../../driver/options.js';
import type { TaskTarget } from '../../emit/targets/index.js';
import type { TaskArrays } from './arrays.js';
import type { PinnedGrain } from './grain.js';

export interface TaskOptions extends DriverOptions<TaskTarget> {
  /** The extents of the ranges. */
  readonly ranges?: Readonly<Record<string, number>>;
  /** Their shapes give the extents that `ranges` leaves out, and the tuner runs on them. */
  readonly inputs?: TaskArrays;
  /** The threads of each process. By default, this machine's cores are shared out. */
  readonly workers?: number;
  /** More than 1 runs `starpu` over MPI. */
  readonly processes?: number;
  readonly grain?: PinnedGrain;
  /** How many of the next cheapest plans to find as well, each with other tiles. */
  readonly alternatives?: number;
}
