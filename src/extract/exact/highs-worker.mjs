// The entry of the thread that runs HiGHS, in Node or in a browser. It takes one job at a time.

import { runJob } from './highs-run.mjs';

const port = globalThis.process?.versions?.node
  ? (await import('node:worker_threads')).parentPort
  : globalThis;

port.addEventListener('message', ({ data: job }) => {
  runJob(job, (report) => port.postMessage(report)).catch(() => port.postMessage({ broken: true }));
});
