// One probe in a process of its own: `node probe-process.js TARGET PROCESSES ANSWER.json`.
import { writeFileSync } from 'node:fs';
import { probesOf, statusOf } from '../../driver/probe.js';

const [target, processes, answer] = process.argv.slice(2);
const controller = new AbortController();
process.on('SIGTERM', () => controller.abort());
// The doctor says once what is wrong with the cache.
process.removeAllListeners('warning');

const [probe] = probesOf([target]).filter((it) => it.processes === Number(processes));
try {
  writeFileSync(answer, JSON.stringify(await statusOf(probe, Infinity, controller.signal)));
} catch (error) {
  process.stderr.write(String(error));
  process.exitCode = 1;
}
