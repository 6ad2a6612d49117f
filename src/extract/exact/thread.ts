// Runs HiGHS in a thread. HiGHS cannot be stopped on time from within, but a thread can.

import type { Deadline } from '../deadline.js';
import type { Job, Report } from './highs-run.mjs';

type Listener = (report: Report) => void;

interface Thread {
  readonly worker: { postMessage(job: Job): void; terminate(): unknown };
  /** Hears the reports on the present job. */
  listener?: Listener;
}

/** Milliseconds between two looks at the deadline while HiGHS runs. */
const WATCH = 10;

/** One idle thread is kept, since starting HiGHS takes as long as fifty small solves. */
let spare: Thread | undefined;

/** Returns the last report, which says `broken` also where there are no workers. */
export async function runInThread(job: Job, deadline: Deadline, listen: Listener): Promise<Report> {
  const warm = spare;
  spare = undefined;
  const thread = warm ?? (await startThread().catch(() => undefined));
  if (!thread) return { broken: true };
  return new Promise((resolve, reject) => {
    const watch = setInterval(() => deadline.expired && end({ finished: false }), WATCH);
    const end = (last: Report): void => {
      clearInterval(watch);
      thread.listener = undefined;
      if (last.finished && !spare) spare = thread;
      else void thread.worker.terminate();
      resolve(last);
    };
    thread.listener = (report) => {
      try {
        listen(report);
        if (report.finished !== undefined || report.broken) end(report);
      } catch (error) {
        reject(error);
        end({ finished: false });
      }
    };
    thread.worker.postMessage(job);
  });
}

async function startThread(): Promise<Thread> {
  const start = globalThis.process?.versions?.node ? startInNode : startInBrowser;
  const thread: Thread = {
    worker: await start((report) => {
      if (report.broken && spare === thread) spare = undefined;
      thread.listener?.(report);
    }),
  };
  return thread;
}

async function startInNode(hear: Listener): Promise<Thread['worker']> {
  const { Worker } = await import('node:worker_threads');
  // Flags such as --input-type, which a worker would inherit, are errors there.
  const worker = new Worker(new URL('./highs-worker.mjs', import.meta.url), { execArgv: [] });
  worker.on('message', hear);
  worker.on('error', () => hear({ broken: true }));
  worker.on('exit', () => hear({ broken: true }));
  // While a job runs, the timer that watches the deadline keeps the process alive.
  worker.unref();
  return worker;
}

function startInBrowser(hear: Listener): Thread['worker'] {
  // Bundlers recognize a worker by this very expression.
  const worker = new Worker(new URL('./highs-worker.mjs', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<Report>) => hear(data);
  worker.onerror = () => hear({ broken: true });
  return worker;
}
