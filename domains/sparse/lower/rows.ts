// How the set-up reads a matrix: through an order of its rows, with no reordered copy. The columns
// may be a caller's own array, so they are kept in range whatever that holds.
import { type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import { indices, size } from './sizes.js';

export const [rowStarts, columnIndices] = ['rowStarts', 'columnIndices'].map(indices);
export const entryValues = code.input('entryValues', 'f64');
/** The caller's row for each row in the order, and the other way round. */
export const [rowAt, rowOf] = ['rowAt', 'rowOf'].map(indices);

const isOrdered = size.isOrdered.ne(0);

export const givenColumn = (at: Value): Value =>
  columnIndices
    .at(at)
    .operate('&', 2 ** 31 - 1)
    .min(size.rows.minus(1));

export const orderedRow = (given: Value): Value => code.select(isOrdered, rowOf.at(given), given);

/** The entries of a row of the order. */
export function entriesOf(row: Value): { start: Value; end: Value } {
  const { start, end } = rowStarts.span(
    code.let('given', code.select(isOrdered, rowAt.at(row), row)),
  );
  return { start: code.let('start', start), end: code.let('end', end) };
}

export const columnAt = (at: Value): Value =>
  code.let('column', orderedRow(code.let('givenColumn', givenColumn(at))));

export const forColumns = (row: Value, body: (column: Value, at: Value) => void): void =>
  code.for('at', entriesOf(row), (at) => body(columnAt(at), at));

/** The rows of the granule with this number, as far as the matrix has them. */
export const rowsOf = (granule: Value): { start: Value; end: Value } => ({
  start: granule.times(size.granule),
  end: granule.plus(1).times(size.granule).min(size.rows),
});

/**
 * Rows in another order lie all over the memory, and each of these loads would wait for the last.
 * @param ahead The caller's row that is to be read so many rows from now.
 * @param byColumn If entries are to be copied, what will be looked up for each column.
 */
export function fetchAhead(ahead: (rows: number) => Value, byColumn?: ArrayView): void {
  rowStarts.at(ahead(24)).prefetch();
  const soon = rowStarts.span(code.let('soon', ahead(16)));
  for (const array of byColumn ? [columnIndices, entryValues] : [columnIndices])
    for (const at of [soon.start, soon.end]) array.at(at).prefetch();
  if (byColumn)
    code.for('later', rowStarts.span(code.let('next', ahead(8))), (at) =>
      byColumn.at(columnIndices.at(at)).prefetch(),
    );
}
