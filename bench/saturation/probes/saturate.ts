// Runs the workload on standard input. Prints its measurement, and then its nodes.
import { readFileSync } from 'node:fs';
import {
  combine,
  type Domain,
  EGraph,
  type ENode,
  parseRules,
  rewrite,
  term,
  type Term,
} from 'eggwright';
import { peakMemory } from '../../memory.js';
import { domainOf } from '../domain.js';
import type { Usage } from '../measurement.js';
import { isNumeral, readWith } from '../read.js';
import { sums } from '../theories.js';
import type { Workload } from '../workloads.js';

export interface Request extends Workload {
  readonly pruning?: boolean;
  readonly incremental?: boolean;
  /** Takes the rules of `sums` with functions as their right-hand sides. */
  readonly computed?: boolean;
  /** The text of a `.rules` file, to take in place of the theories. */
  readonly rules?: string;
}

function computedSums(): Domain {
  const [commute, associate] = sums.laws;
  const options = { produces: ['+'] };
  return domainOf(sums).withRules([
    rewrite(commute[0], commute[1], (_, { classes: { a, b } }) => term('+', [b, a]), options),
    rewrite(
      associate[0],
      associate[1],
      (_, { classes: { a, b, c } }) => term('+', [term('+', [a, b]), c]),
      options,
    ),
  ]);
}

function domainFor({ theories, computed, rules }: Request): Domain {
  if (rules !== undefined) return parseRules(rules);
  if (computed) return computedSums();
  const [first, ...others] = theories.map(domainOf);
  return others.length > 0 ? (combine(first, ...(others as [Domain])) as Domain) : first;
}

/** As the peers spell it: a fraction as a double, and no name of a domain in front. */
function headOf({ component, attribute }: ENode): string {
  if (component !== 'number') return component.replace(/^\w+\./, '');
  const [numerator, denominator = 1] = String(attribute).split('/').map(Number);
  return String(numerator / denominator);
}

const request = JSON.parse(readFileSync(0, 'utf8')) as Request;
const { runs = 1, pruning, incremental, iterations: iterationLimit } = request;
const domain = domainFor(request);
// The peers too have parsed their terms before memory is measured. But the names of combined domains
// may go without their prefix only in text, and those terms are short.
const terms =
  request.theories.length > 1
    ? request.terms
    : readWith<Term>(request.terms.join(' '), (head, operands) =>
        isNumeral(head) ? term('number', [], Number(head)) : term(head, operands),
      );
const options = { pruning, incremental, iterationLimit, timeLimit: Infinity, nodeLimit: Infinity };

async function grow(egraph: EGraph): Promise<Usage> {
  for (const given of terms) egraph.add(given);
  egraph.rebuild();

  const start = performance.now();
  const { stopReason, report } = await egraph.saturate(options);
  const seconds = (performance.now() - start) / 1000;

  if (stopReason !== 'saturated' && stopReason !== 'iteration-limit')
    throw new Error(`saturation stopped with ${stopReason}`);
  return { seconds, iterations: report.iterations };
}

function record(egraph: EGraph): number {
  const start = performance.now();
  egraph.updateRecord();
  return (performance.now() - start) / 1000;
}

let egraph = await EGraph.create(domain);
const grown = await peakMemory(() => grow(egraph));
const recorded = await peakMemory(() => record(egraph));
const { result: first, peakMiB = NaN, addedMiB } = grown;
let [total, recording] = [first.seconds, recorded.result];
for (let run = 1; run < runs; run++) {
  egraph.dispose();
  egraph = await EGraph.create(domain);
  total += (await grow(egraph)).seconds;
  recording += record(egraph);
}
const usage: Usage = {
  ...first,
  seconds: total / runs,
  firstSeconds: first.seconds,
  bytes: addedMiB && addedMiB * 2 ** 20,
  recordedSeconds: (total + recording) / runs,
  recordedBytes: addedMiB && (addedMiB + Math.max(0, Number(recorded.peakMiB) - peakMiB)) * 2 ** 20,
};
const lines = egraph
  .classes()
  .flatMap(({ id, nodes }) => nodes.map((node) => [id, headOf(node), ...node.children].join('\t')));
console.log(`${JSON.stringify(usage)}\n${lines.join('\n')}`);
