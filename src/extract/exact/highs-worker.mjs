// The entry of the thread that runs HiGHS, in Node or in a browser. It takes one job at a time.
// Vite makes a worker a plain script, which cannot `await` at its top level.

import { runJob } from './highs-run.mjs';

function serve(port) {
  port.addEventListener('message', ({ data: job }) => {
    const post = (report) => port.postMessage(report);
    runJob(job, post).catch(() => post({ broken: true }));
  });
}

if (globalThis.process?.versions?.node)
  void import('node:worker_threads').then(({ parentPort }) => serve(parentPort));
else serve(globalThis);
