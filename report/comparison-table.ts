// A comparison of extractors as text.

import { table } from '../src/columns.js';
import type { Comparison } from '../src/index.js';

const LONGEST_NAME = 48;

const figure = (value: number | undefined, digits: number): string =>
  value === undefined || Number.isNaN(value) ? '' : value.toFixed(digits);
const percent = (share: number | undefined): string =>
  share === undefined || Number.isNaN(share) ? '' : `${(100 * share).toFixed(2)}%`;

function label(name: string): string {
  const text = name.replace(/\p{Cc}/gu, ' ');
  return text.length > LONGEST_NAME ? `…${text.slice(1 - LONGEST_NAME)}` : text;
}

/** The first two columns are names, and the others figures. Both tables end in the same four. */
const align = (headings: readonly string[], lines: readonly (readonly string[])[]): string =>
  table([[...headings, 'cost/best', 'gap', 'proven', 'seconds'], ...lines], [2, 3, 4, 5, 6, 7]);

/** Each graph, then each suite, then what went wrong. */
export function comparisonTable({ rows, summaries }: Comparison): string {
  const graphs = rows.map((row) => [
    label(row.name),
    label(row.extractor),
    String(row.nodes),
    row.cost === undefined ? 'failed' : String(Number(row.cost.toPrecision(10))),
    figure(row.ratio, 4),
    percent(row.gap),
    row.optimal ? 'yes' : '',
    figure(row.seconds, 4),
  ]);
  const suites = summaries.map((summary) => [
    label(summary.suite ?? 'all'),
    label(summary.extractor),
    String(summary.graphs),
    String(summary.failed),
    figure(summary.ratio, 4),
    percent(summary.gap),
    String(summary.proven),
    figure(summary.seconds, 4),
  ]);
  const failures = rows.flatMap(({ name, extractor, error }) =>
    error === undefined ? [] : `${label(extractor)} on ${label(name)}: ${error}\n`,
  );
  return [
    align(['graph', 'extractor', 'nodes', 'cost'], graphs),
    align(['suite', 'extractor', 'graphs', 'failed'], suites),
    ...(failures.length > 0 ? [failures.join('')] : []),
  ].join('\n');
}
