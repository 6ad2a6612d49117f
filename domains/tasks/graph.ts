// A task graph that has been checked and read.
import type { TaskProgram } from '../../emit/tasks/program.js';
import type { RangeDefinition } from './definition.js';

/** Comes from `defineTasks`. Its members are internal. */
export interface TaskGraph {
  readonly program: TaskProgram;
  /** By the places of the program's ranges. */
  readonly ranges: readonly RangeDefinition[];
  /** By the places of its arrays. */
  readonly typical: readonly (number | undefined)[];
}
