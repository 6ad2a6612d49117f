// A task graph that has been checked and read.
import type { TaskProgram } from '../../emit/tasks/program.js';
import type { RangeDefinition } from './definition.js';

/** Comes from `defineTasks`. */
export interface TaskGraph {
  readonly name: string;
  /** @internal */
  readonly program: TaskProgram;
  /** @internal By the places of the program's ranges. */
  readonly ranges: readonly RangeDefinition[];
  /** @internal By the places of its arrays. */
  readonly typical: readonly (number | undefined)[];
}
