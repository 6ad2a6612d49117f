// Runs the case that is named on the command line, and prints its row.
import { EggwrightError } from 'eggwright';
import { CASES } from './cases.js';

const [name] = process.argv.slice(2);
const call = CASES[name]();
const start = performance.now();
const { plan, check, seconds: own } = await call({ timeLimit: 1 });
const whole = (performance.now() - start) / 1000;
const { cost, stopReason, leftOut } = plan;
if (cost !== undefined && !(cost > 0 && cost < Infinity))
  throw new EggwrightError(`the plan costs ${cost}`);
const row = {
  name,
  seconds: own ?? whole,
  'with set-up': own === undefined ? undefined : whole,
  ending: leftOut.includes('all but the plain plan') ? 'plain plan' : stopReason,
  checked: await check(),
};
console.log(JSON.stringify(row));
