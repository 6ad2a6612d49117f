// Runs the bodies of a ledger's tasks on this thread, and lets the event loop in now and then.
import { pauser } from '../../host.js';
import type { Span, TaskOutcome } from '../runner.js';
import type { Ledger } from './ledger.js';

/** It yields wherever it may be interrupted. */
export type Body = (ledger: Ledger, ...given: unknown[]) => Generator<unknown, void>;

/** @param bodies By the places of the kinds. */
export async function execute(
  ledger: Ledger,
  bodies: readonly Body[],
  { trace, signal }: { readonly trace?: boolean; readonly signal?: AbortSignal },
): Promise<TaskOutcome> {
  signal?.throwIfAborted();
  const spans: Span[] = [];
  const first = performance.now();
  let now = first;
  const pause = pauser(signal);
  for (let task = ledger.begin(); task; task = ledger.begin()) {
    const began = trace ? performance.now() : now;
    for (const part of task.parts) {
      ledger.part = part;
      const body = bodies[part.kind](ledger, ...part.arguments);
      for (let done = false; !done;) {
        done = body.next().done === true;
        const paused = pause((now = performance.now()));
        if (paused) await paused;
      }
    }
    if (trace) {
      const [start, end] = [(began - first) / 1000, (now - first) / 1000];
      spans.push({ name: ledger.faults.taskName(task), process: 0, worker: 0, start, end });
    }
    ledger.end();
  }
  const { begun: tasks, madeBytes } = ledger;
  return { tasks, seconds: (now - first) / 1000, madeBytes, ...(trace && { spans }) };
}
