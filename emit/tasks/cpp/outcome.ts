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

/** Reads what `jsonOf` has written, and throws its failure. One before any task is the runtime's. */
export function readOutcome(json: string, trace = false): TaskOutcome {
  const { failure, spans, ...outcome } = JSON.parse(json) as TaskOutcome & { failure: string };
  if (failure) throw outcome.tasks > 0 ? new TaskError(failure) : new ToolchainError(failure);
  return trace ? { ...outcome, spans } : outcome;
}
