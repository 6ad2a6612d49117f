// What a benchmark suite is, and how its rows are shown.

export type Cell = string | number | boolean | undefined;

/** `speedup` is the peer's time over ours, both taken in this run. */
export interface Row {
  readonly name: string;
  readonly peer?: string;
  readonly speedup?: number;
  readonly maxError?: number;
  readonly [field: string]: Cell;
}

export interface Table {
  readonly title: string;
  readonly rows: readonly Row[];
  /** What to show in place of the rows. */
  readonly text?: string;
}

/** Takes the words that follow its name on the command line. */
export type Suite = (parameters: readonly string[]) => AsyncIterable<Table>;

export const geometricMean = (numbers: readonly number[]): number =>
  Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);

function formatCell(cell: Cell): string {
  if (typeof cell !== 'number') return String(cell ?? '');
  if (Number.isInteger(cell) && Math.abs(cell) < 1e7) return String(cell);
  return Math.abs(cell) >= 1e4 || Math.abs(cell) < 1e-3 ? cell.toExponential(3) : cell.toFixed(3);
}

export function formatTable({ title, rows, text }: Table): string {
  if (text !== undefined) return `${title}\n\n${text}\n`;
  const fields = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [fields, ...rows.map((row) => fields.map((field) => formatCell(row[field])))];
  const widths = fields.map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  const align = (text: string, column: number): string =>
    column === 0 ? text.padEnd(widths[column]) : text.padStart(widths[column]);
  return [title, '', ...lines.map((line) => line.map(align).join('  ').trimEnd()), ''].join('\n');
}

/** As a share of the largest magnitude that is expected. */
export function largestError(found: Float64Array, expected: Float64Array): number {
  let [error, largest] = [0, 0];
  for (let at = 0; at < expected.length; at++) {
    error = Math.max(error, Math.abs(found[at] - expected[at]));
    largest = Math.max(largest, Math.abs(expected[at]));
  }
  return error / largest;
}
