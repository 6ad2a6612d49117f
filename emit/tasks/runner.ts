// What every target of the task form gives: a way to run a program with any layout.
import { EggwrightError } from '../../src/errors.js';
import type { LoopData } from '../loops/load.js';
import type { Layout } from './layout.js';

/** A task has failed, or the graph is faulty. The message names the task. */
export class TaskError extends EggwrightError {
  override name = 'TaskError';
}

/** One task as it ran. Times are in seconds from the start of the run. */
export interface Span {
  readonly name: string;
  readonly process: number;
  readonly worker: number;
  readonly start: number;
  readonly end: number;
}

export interface TaskCall {
  readonly layout: Layout;
  /**
   * One for each array of the program, workspaces too, of the right type and length, and not
   * overlapping. Those that are `output` or `update` hold the results afterwards.
   */
  readonly arrays: readonly LoopData[];
  /** On each process. */
  readonly workers: number;
  /** On `js`, takes ready tasks in a random order. */
  readonly seed?: number;
  readonly trace?: boolean;
  readonly signal?: AbortSignal;
}

export interface TaskOutcome {
  /** How many tasks the runtime ran, with the first. A fused task counts once. */
  readonly tasks: number;
  /** From the start of the first task to the end of the last. */
  readonly seconds: number;
  /** The most bytes that the blocks which tasks have made took at one time. */
  readonly madeBytes: number;
  /** If `trace` was set. */
  readonly spans?: readonly Span[];
}

export interface TaskRunner {
  /** Rejects with a `TaskError`, a `ToolchainError`, or the signal's reason. */
  run(call: TaskCall): Promise<TaskOutcome>;
}
