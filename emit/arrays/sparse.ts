// Sparse matrices in compressed rows: their checks, and their construction from entries in any order.
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import { zeros } from './checks.js';

/** Compressed sparse rows. The columns of each row ascend, and none comes twice. */
export interface SparseMatrix {
  readonly rows: number;
  readonly columns: number;
  /** Row `i` has the entries from `rowStarts[i]` up to below `rowStarts[i + 1]`. */
  readonly rowStarts: Int32Array;
  readonly columnIndices: Int32Array;
  /** Without them, every entry is 1. */
  readonly values?: Float64Array;
}

/** The most rows, columns or entries. */
export const SPARSE_LIMIT = 2 ** 31 - 2;

/** Up to this length, a row is sorted by insertion. */
const SHORT_ROW = 24;

function checkSides(rows: number, columns: number, name: string): void {
  checkWhole(`the rows of ${name}`, rows, 0, SPARSE_LIMIT);
  checkWhole(`the columns of ${name}`, columns, 0, SPARSE_LIMIT);
}

/** Also for an array of another realm. */
const isTyped = (array: unknown, type: string): boolean =>
  ArrayBuffer.isView(array) && Reflect.get(array, Symbol.toStringTag) === type;

/** @internal What `checkSparse` can tell without a pass over the rows. */
export function checkSparseArrays(matrix: SparseMatrix, name: string): void {
  if (typeof matrix !== 'object' || matrix === null)
    throw new InputError(`${name} must be { rows, columns, rowStarts, columnIndices, values? }`);
  const { rows, columns, rowStarts, columnIndices, values } = matrix;
  const fault = (cause: string): InputError => new InputError(`in ${name}, ${cause}`);
  checkSides(rows, columns, name);
  for (const [field, array] of Object.entries({ rowStarts, columnIndices }))
    if (!isTyped(array, 'Int32Array')) throw fault(`${field} must be an Int32Array`);
  if (values !== undefined && !isTyped(values, 'Float64Array'))
    throw fault('values must be a Float64Array, or be left out');
  const count = columnIndices.length;
  if (rowStarts.length !== rows + 1)
    throw fault(`rowStarts has ${rowStarts.length} elements, but ${rows} rows need ${rows + 1}`);
  if (values && values.length !== count)
    throw fault(`there are ${values.length} values for ${count} columnIndices`);
  if (rowStarts[0] !== 0 || rowStarts[rows] !== count) {
    throw fault(
      `rowStarts runs from ${rowStarts[0]} to ${rowStarts[rows]}, but must run from 0 to ${count}, ` +
        'the length of columnIndices',
    );
  }
}

/**
 * Throws an `InputError` at the first fault in the structure. The values may be any numbers.
 * @param name What messages call the matrix.
 */
export function checkSparse(matrix: SparseMatrix, name = 'the matrix'): void {
  checkSparseArrays(matrix, name);
  const { rows, columns, rowStarts, columnIndices } = matrix;
  const fault = (cause: string): InputError => new InputError(`in ${name}, ${cause}`);
  for (let row = 0; row < rows; row++)
    if (rowStarts[row + 1] < rowStarts[row])
      throw fault(`row ${row} starts at ${rowStarts[row]}, but ends at ${rowStarts[row + 1]}`);
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row], end = rowStarts[row + 1], last = -1; at < end; at++) {
      const column = columnIndices[at];
      if (column < 0 || column >= columns)
        throw fault(
          `row ${row} has column ${column}, which is out of range for ${columns} columns`,
        );
      if (column <= last) {
        const how = column === last ? 'twice' : `after column ${last}`;
        throw fault(
          `row ${row} has column ${column} ${how}. sparseFromEntries sorts and merges entries`,
        );
      }
      last = column;
    }
}

const NO_ROOM = 'There is no memory for a sparse matrix of this size';

/**
 * Where each group starts, one place late: filling group `k` from `starts[k + 1]` on leaves the true
 * starts behind, with no second array of cursors.
 */
function lateStarts(groups: number, keys: ArrayLike<number>): Int32Array {
  const starts = zeros(Int32Array, groups + 1, NO_ROOM);
  for (let n = 0; n < keys.length; n++) starts[keys[n] + 1]++;
  for (let group = 1, total = 0; group <= groups; group++) {
    const size = starts[group];
    starts[group] = total;
    total += size;
  }
  return starts;
}

function checkIndices(indices: ArrayLike<number>, side: string, limit: number): void {
  for (let n = 0; n < indices.length; n++) {
    const at = indices[n];
    if (Number.isInteger(at) && at >= 0 && at < limit) continue;
    const cause = Number.isInteger(at) ? `out of range for ${limit} ${side}s` : 'no whole number';
    throw new InputError(`entry ${n} has the ${side} ${String(at)}, which is ${cause}`);
  }
}

/**
 * Entry `n` is `values[n]` at row `i[n]` and column `j[n]`, counted from 0. Zeros are kept. Without
 * values the result is a pattern, in which an entry that comes twice counts once.
 */
export function sparseFromEntries(
  rows: number,
  columns: number,
  i: ArrayLike<number>,
  j: ArrayLike<number>,
  values?: ArrayLike<number>,
  { duplicates = 'sum' }: { readonly duplicates?: 'sum' | 'min' | 'first' } = {},
): SparseMatrix {
  checkSides(rows, columns, 'a sparse matrix');
  if (!['sum', 'min', 'first'].includes(duplicates))
    throw new InputError(`duplicates must be sum, min or first, not ${duplicates}`);
  const lengths = (values === undefined ? [i, j] : [i, j, values]).map((list) => list?.length);
  const [count] = lengths;
  if (!Number.isInteger(count) || lengths.some((length) => length !== count))
    throw new InputError(
      `the entries must be lists of one length, not of ${lengths.map(String).join(', ')}`,
    );
  if (count > SPARSE_LIMIT)
    throw new InputError(`a sparse matrix holds up to ${SPARSE_LIMIT} entries, not ${count}`);
  checkIndices(i, 'row', rows);
  checkIndices(j, 'column', columns);

  const rowStarts = lateStarts(rows, i);
  const columnIndices = zeros(Int32Array, count, NO_ROOM);
  const placed = values && zeros(Float64Array, count, NO_ROOM);
  for (let n = 0; n < count; n++) {
    const at = rowStarts[i[n] + 1]++;
    columnIndices[at] = j[n];
    if (!placed) continue;
    if (typeof values[n] !== 'number') throw new InputError(`the value of entry ${n} is no number`);
    placed[at] = values[n];
  }
  for (let row = 0; row < rows; row++)
    sortRow(columnIndices, placed, rowStarts[row], rowStarts[row + 1]);
  return merged({ rows, columns, rowStarts, columnIndices, values: placed }, duplicates);
}

/** Equal columns keep their order. */
function sortRow(
  columns: Int32Array,
  values: Float64Array | undefined,
  start: number,
  end: number,
): void {
  let next = start + 1;
  while (next < end && columns[next - 1] <= columns[next]) next++;
  if (next >= end) return;
  if (end - start > SHORT_ROW) {
    const row = columns.subarray(start, end);
    if (values) sortPairs(row, values.subarray(start, end));
    else row.sort();
    return;
  }
  for (; next < end; next++) {
    const column = columns[next];
    const value = values ? values[next] : 1;
    let at = next;
    for (; at > start && columns[at - 1] > column; at--) {
      columns[at] = columns[at - 1];
      if (values) values[at] = values[at - 1];
    }
    columns[at] = column;
    if (values) values[at] = value;
  }
}

const LOW = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1 ? 0 : 1;

/** A column and a position make one key of 64 bits, which sorts with no call of a comparison. */
function sortPairs(columns: Int32Array, values: Float64Array): void {
  const keys = zeros(BigUint64Array, columns.length, NO_ROOM);
  const halves = new Int32Array(keys.buffer);
  for (let n = 0; n < columns.length; n++) {
    halves[2 * n + LOW] = n;
    halves[2 * n + 1 - LOW] = columns[n];
  }
  keys.sort();
  const sorted = new Float64Array(keys.buffer);
  for (let n = 0; n < columns.length; n++) {
    columns[n] = halves[2 * n + 1 - LOW];
    sorted[n] = values[halves[2 * n + LOW]];
  }
  values.set(sorted);
}

/** Merges equal neighbours, in place. */
function merged(matrix: SparseMatrix, duplicates: 'sum' | 'min' | 'first'): SparseMatrix {
  const { rows, columns, rowStarts, columnIndices, values } = matrix;
  let kept = 0;
  for (let row = 0, at = 0; row < rows; row++) {
    for (let end = rowStarts[row + 1], last = -1; at < end; at++) {
      if (columnIndices[at] !== last) {
        if (values) values[kept] = values[at];
        columnIndices[kept++] = last = columnIndices[at];
      } else if (values && duplicates === 'sum') values[kept - 1] += values[at];
      else if (values && duplicates === 'min')
        values[kept - 1] = Math.min(values[kept - 1], values[at]);
    }
    rowStarts[row + 1] = kept;
  }
  const isWhole = kept === columnIndices.length;
  return {
    rows,
    columns,
    rowStarts,
    columnIndices: isWhole ? columnIndices : columnIndices.slice(0, kept),
    ...(values && { values: isWhole ? values : values.slice(0, kept) }),
  };
}

export function transposeSparse(matrix: SparseMatrix): SparseMatrix {
  checkSparse(matrix);
  const { rows, columns, rowStarts, columnIndices, values } = matrix;
  const starts = lateStarts(columns, columnIndices);
  const indices = zeros(Int32Array, columnIndices.length, NO_ROOM);
  const moved = values && zeros(Float64Array, values.length, NO_ROOM);
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row], end = rowStarts[row + 1]; at < end; at++) {
      const to = starts[columnIndices[at] + 1]++;
      indices[to] = row;
      if (moved) moved[to] = values[at];
    }
  return {
    rows: columns,
    columns: rows,
    rowStarts: starts,
    columnIndices: indices,
    ...(moved && { values: moved }),
  };
}
