// Lends threads that run HiGHS. HiGHS cannot be stopped on time from within, but a thread can.

import type { Job, Report } from './highs.js';

export interface Thread {
  /** Hears the reports on the present job. */
  listener?: (report: Report) => void;
  post(job: Job): void;
  terminate(): void;
}

let spare: Thread | undefined;

/** Returns nothing where there are no workers. */
export async function borrowThread(): Promise<Thread | undefined> {
  const warm = spare;
  spare = undefined;
  try {
    return warm ?? (globalThis.process?.versions?.node ? await startInNode() : startInBrowser());
  } catch {
    return undefined;
  }
}

/** One idle thread is kept, since starting HiGHS takes as long as fifty small solves. */
export function returnThread(thread: Thread): void {
  thread.listener = undefined;
  if (spare) thread.terminate();
  else spare = thread;
}

function fail(thread: Thread): void {
  if (spare === thread) spare = undefined;
  thread.listener?.({ broken: true });
}

async function startInNode(): Promise<Thread> {
  const { Worker } = await import('node:worker_threads');
  // Flags such as --input-type, which a worker would inherit, are errors there.
  const worker = new Worker(new URL('./highs-worker.mjs', import.meta.url), { execArgv: [] });
  const thread: Thread = {
    post: (job) => worker.postMessage(job),
    terminate: () => void worker.terminate(),
  };
  worker.on('message', (report: Report) => thread.listener?.(report));
  worker.on('error', () => fail(thread));
  worker.on('exit', () => fail(thread));
  // While a job runs, the timer that watches the deadline keeps the process alive.
  worker.unref();
  return thread;
}

function startInBrowser(): Thread {
  // Bundlers recognize a worker by this very expression.
  const worker = new Worker(new URL('./highs-worker.mjs', import.meta.url), { type: 'module' });
  const thread: Thread = {
    post: (job) => worker.postMessage(job),
    terminate: () => worker.terminate(),
  };
  worker.onmessage = ({ data }: MessageEvent<Report>) => thread.listener?.(data);
  worker.onerror = () => fail(thread);
  return thread;
}
