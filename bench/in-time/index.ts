// npm run bench -- in-time [PART OF A NAME]
// How long a call with a time limit of 1 s takes, on inputs of ten times the usual size and just
// inside each stated limit. Each case has a new process, so the loading of the core counts too.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';
import type { Row, Suite } from '../suite.js';
import { CASES } from './cases.js';

const MEASURE = fileURLToPath(new URL('measure.js', import.meta.url));
const ALLOWED_SECONDS = 1.5;

export const suite: Suite = async function* ([part = '']) {
  const rows = Object.keys(CASES)
    .filter((name) => name.includes(part))
    .map((name): Row => {
      const { status, stdout, stderr } = spawnSync(process.execPath, [MEASURE, name], {
        encoding: 'utf8',
      });
      if (status !== 0) throw new EggwrightError(`${name}: ${stderr}`);
      const row = JSON.parse(stdout) as Row;
      return { ...row, 'in time': Number(row.seconds) <= ALLOWED_SECONDS };
    });
  yield { title: 'Calls with a time limit of 1 s', rows };
};
