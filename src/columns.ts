// Text in columns, for the command line, the tools and the reports.

/** Lines up columns. The last one is not padded, so it may hold any text. */
export function table(rows: readonly (readonly string[])[], rightAligned: number[]): string {
  const widths = rows[0].map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column].length), 0),
  );
  const pad = (cell: string, column: number): string =>
    rightAligned.includes(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => `${row.map(pad).join('  ').trimEnd()}\n`).join('');
}
