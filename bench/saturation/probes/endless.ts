// Optimizes a term whose e-graph never stops growing, under the time limit on standard input.
import { readFileSync } from 'node:fs';
import { optimize } from 'eggwright';
import { domainOf } from '../domain.js';
import { ring } from '../theories.js';
import { sumOf } from '../workloads.js';

const domain = domainOf({
  name: 'endless',
  laws: [...ring.laws, ['halve', '(+ ?a ?b)', '(+ (half ?a) (+ (half ?a) ?b))']],
});
const timeLimit = Number(readFileSync(0, 'utf8'));
const start = performance.now();
const { stopReason, report } = await optimize(domain, `(* ${sumOf(4, 'a')} ${sumOf(4, 'b')})`, {
  timeLimit,
  nodeLimit: Infinity,
});
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, stopReason, nodes: report.nodes }));
