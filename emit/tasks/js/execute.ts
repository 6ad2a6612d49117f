// Runs the bodies of a ledger's tasks on this thread, and lets the event loop in now and then.
import type { Span, TaskOutcome } from '../runner.js';
import type { Ledger } from './ledger.js';
import type { Part, Task } from './records.js';

/** @param start Gives the body of a part, which yields wherever it may be interrupted. */
export async function execute(
  ledger: Ledger,
  start: (part: Part, task: Task) => Iterator<unknown>,
  { trace, signal }: { readonly trace?: boolean; readonly signal?: AbortSignal },
): Promise<TaskOutcome> {
  const sliceMilliseconds = 50;
  signal?.throwIfAborted();
  const spans: Span[] = [];
  const first = performance.now();
  let now = first;
  let sliceEnd = now + sliceMilliseconds;
  for (let task = ledger.begin(); task; task = ledger.begin()) {
    const began = trace ? performance.now() : now;
    for (const part of task.parts) {
      const body = start((ledger.part = part), task);
      for (let done = false; !done;) {
        done = body.next().done === true;
        now = performance.now();
        if (now < sliceEnd) continue;
        await new Promise((resume) => setTimeout(resume));
        signal?.throwIfAborted();
        sliceEnd = performance.now() + sliceMilliseconds;
      }
    }
    if (trace) {
      const [from, to] = [(began - first) / 1000, (now - first) / 1000];
      spans.push({
        name: ledger.faults.taskName(task),
        process: 0,
        worker: 0,
        start: from,
        end: to,
      });
    }
    ledger.end();
  }
  return { tasks: ledger.begun, seconds: (now - first) / 1000, ...(trace && { spans }) };
}
