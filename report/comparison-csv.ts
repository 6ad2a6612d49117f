// A comparison of extractors for a spreadsheet.

import type { Comparison, ComparisonRow } from '../src/index.js';

const COLUMNS: readonly (keyof ComparisonRow)[] = [
  'suite',
  'name',
  'extractor',
  'nodes',
  'cost',
  'bestKnown',
  'ratio',
  'lowerBound',
  'gap',
  'optimal',
  'seconds',
  'error',
];

function cell(value: string | number | boolean | undefined): string {
  if (typeof value !== 'string') return String(value ?? '');
  // A spreadsheet would run a text that starts like a formula.
  const text = /^[\s]*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One line for each graph and extractor. */
export function comparisonCsv({ rows }: Comparison): string {
  return [COLUMNS, ...rows.map((row) => COLUMNS.map((column) => cell(row[column])))]
    .map((line) => `${line.join(',')}\n`)
    .join('');
}
