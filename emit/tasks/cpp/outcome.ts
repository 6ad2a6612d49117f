// What goes to a C++ back end and what comes back, in the forms of eggwright_task_run.hpp.
import { ToolchainError } from '../../../src/errors.js';
import type { Layout } from '../layout.js';
import { TaskError, type TaskOutcome } from '../runner.js';

/** A layout as the row of numbers that `Geometry` reads. */
export const layoutRow = ({ extents, tiles, blocks, fusion }: Layout): number[] => [
  ...extents,
  ...tiles,
  ...blocks.flat(),
  ...fusion,
];

type Written = TaskOutcome & { readonly failure: string };

/** A failure before any task is the runtime's. */
const errorOf = (failure: string, tasks: number): Error =>
  tasks > 0 ? new TaskError(failure) : new ToolchainError(failure);

/** From what `jsonOf` has written of a run that failed. */
export function failureOf(json: string): Error {
  const { failure, tasks } = JSON.parse(json) as Written;
  return errorOf(failure, tasks);
}

/** Reads what `jsonOf` has written, and throws its failure. */
export function readOutcome(json: string, trace = false): TaskOutcome {
  const { failure, spans, ...outcome } = JSON.parse(json) as Written;
  if (failure) throw errorOf(failure, outcome.tasks);
  return trace ? { ...outcome, spans } : outcome;
}
