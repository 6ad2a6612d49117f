// Saturates the workload on standard input, and prints a measurement.
import { existsSync, readFileSync } from 'node:fs';
import { combine, type Domain, EGraph, rewrite, term } from 'eggwright';
import { domainOf } from '../domain.js';
import type { Measurement } from '../measurement.js';
import { sums } from '../theories.js';
import type { Workload } from '../workloads.js';

export interface Request extends Workload {
  readonly pruning?: boolean;
  readonly incremental?: boolean;
  /** Takes the rules of `sums` with functions as their right-hand sides. */
  readonly computed?: boolean;
}

const STATUS = '/proc/self/status';

/** Not `resourceUsage`, whose peak starts from that of the parent process. */
function peakMegabytes(): number | undefined {
  const kilobytes = existsSync(STATUS) && /VmHWM:\s*(\d+)/.exec(readFileSync(STATUS, 'utf8'))?.[1];
  return kilobytes ? Number(kilobytes) / 1024 : undefined;
}

function computedSums(): Domain {
  const [commute, associate] = sums.laws;
  const options = { produces: ['add'] };
  return domainOf(sums, [
    rewrite(commute[0], commute[1], (_, { classes: { a, b } }) => term('add', [b, a]), options),
    rewrite(
      associate[0],
      associate[1],
      (_, { classes: { a, b, c } }) => term('add', [term('add', [a, b]), c]),
      options,
    ),
  ]);
}

const request = JSON.parse(readFileSync(0, 'utf8')) as Request;
const { theories, terms, pruning, incremental, computed } = request;
const [first, ...others] = computed ? [computedSums()] : theories.map((each) => domainOf(each));
const egraph = await EGraph.create(
  others.length > 0 ? (combine(first, ...(others as [Domain])) as Domain) : first,
);
for (const text of terms) egraph.add(text);
egraph.rebuild();

const start = performance.now();
const { stopReason, report } = await egraph.saturate({
  pruning,
  incremental,
  timeLimit: Infinity,
  nodeLimit: Infinity,
});
const seconds = (performance.now() - start) / 1000;
if (stopReason !== 'saturated') throw new Error(`saturation stopped with ${stopReason}`);
const { classes, nodes, iterations } = report;
const measurement: Measurement = {
  seconds,
  classes,
  nodes,
  iterations,
  megabytes: peakMegabytes(),
};
console.log(JSON.stringify(measurement));
