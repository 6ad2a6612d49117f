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

interface Written {
  readonly failure: string;
  readonly tasks: number;
  readonly time: number;
  readonly spans: readonly [string, number, number, number, number][];
}

/** Reads what `jsonOf` has written, and throws its failure. One before any task is the runtime's. */
export function readOutcome(json: string, trace = false): TaskOutcome {
  const { failure, tasks, time, spans } = JSON.parse(json) as Written;
  if (failure) throw tasks > 0 ? new TaskError(failure) : new ToolchainError(failure);
  const seconds = time / 1e9;
  if (!trace) return { tasks, seconds };
  return {
    tasks,
    seconds,
    spans: spans.map(([name, process, worker, start, end]) => ({
      name,
      process,
      worker,
      start: start / 1e9,
      end: end / 1e9,
    })),
  };
}
