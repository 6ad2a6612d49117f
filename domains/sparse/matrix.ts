// What the front end demands of matrices and vectors, checked before any native code sees them.
import { checkSparse, type SparseMatrix } from '../../emit/arrays/sparse.js';
import { InputError } from '../../src/errors.js';

/** A square matrix of finite entries, whose index arrays no caller can reach. */
export interface Matrix {
  readonly rows: number;
  readonly rowStarts: Int32Array;
  readonly columnIndices: Int32Array;
  readonly values: Float64Array;
}

export function ownMatrix(given: SparseMatrix): Matrix {
  // The copies are what is checked, since another thread could change shared originals.
  const copy = (list: Int32Array): Int32Array => (ArrayBuffer.isView(list) ? list.slice() : list);
  const own = given && {
    rows: given.rows,
    columns: given.columns,
    values: given.values,
    rowStarts: copy(given.rowStarts),
    columnIndices: copy(given.columnIndices),
  };
  checkSparse(own);
  const { rows, columns, rowStarts, columnIndices } = own;
  if (rows !== columns)
    throw new InputError(`the matrix must be square, but has ${rows} rows and ${columns} columns`);
  const values = own.values ?? new Float64Array(columnIndices.length).fill(1);
  const at = firstNotFinite(values);
  if (at >= 0) {
    const row = rowStarts.findIndex((start) => start > at) - 1;
    throw new InputError(
      `entry (${row}, ${columnIndices[at]}) of the matrix is ${values[at]}; all must be finite`,
    );
  }
  return { rows, rowStarts, columnIndices, values };
}

export function firstNotFinite(values: Float64Array): number {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return at;
  return -1;
}

export function checkLength(name: string, vector: Float64Array, rows: number): void {
  if (!(vector instanceof Float64Array)) throw new InputError(`${name} must be a Float64Array`);
  if (vector.length !== rows)
    throw new InputError(`${name} has ${vector.length} elements, but the matrix has ${rows} rows`);
}

/** @returns The largest magnitude in it. */
export function checkVector(name: string, vector: Float64Array, rows: number): number {
  checkLength(name, vector, rows);
  let largest = 0;
  for (let at = 0; at < rows; at++) {
    const magnitude = Math.abs(vector[at]);
    if (magnitude <= largest) continue;
    if (!(magnitude < Infinity))
      throw new InputError(`element ${at} of ${name} is ${vector[at]}; all must be finite`);
    largest = magnitude;
  }
  return largest;
}

/** Assembly in another order leaves mirrored entries this far apart, relative to their diagonals. */
const ASYMMETRY = 1e-12;

/** Refuses what one pass shows to be unfit for conjugate gradients. */
export function checkSymmetricPositive(matrix: Matrix): void {
  const { rows, rowStarts, columnIndices, values } = matrix;
  const roots = new Float64Array(rows);
  /** For each row, its first entry above the diagonal that has not met its mirror image. */
  const next = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    let at = rowStarts[row];
    while (at < rowStarts[row + 1] && columnIndices[at] < row) at++;
    const diagonal = at < rowStarts[row + 1] && columnIndices[at] === row ? values[at] : 0;
    if (diagonal <= 0)
      throw new InputError(
        `the matrix is not positive definite: its diagonal entry (${row}, ${row}) is ${diagonal}`,
      );
    roots[row] = Math.sqrt(diagonal);
    next[row] = at + 1;
  }
  const compare = (row: number, column: number, above: number, below: number): void => {
    if (Math.abs(above - below) > ASYMMETRY * roots[row] * roots[column])
      throw new InputError(
        `conjugate gradients need a symmetric matrix, but entry (${row}, ${column}) is ${above} ` +
          `and entry (${column}, ${row}) is ${below}`,
      );
  };
  /** The entry at (row, column), after all before it have been found to lack a mirror image. */
  const advance = (row: number, column: number): number => {
    const end = rowStarts[row + 1];
    for (; next[row] < end && columnIndices[next[row]] < column; next[row]++)
      compare(row, columnIndices[next[row]], values[next[row]], 0);
    return next[row] < end && columnIndices[next[row]] === column ? values[next[row]++] : 0;
  };
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row]; columnIndices[at] < row; at++) {
      const column = columnIndices[at];
      const mirror = next[column];
      const isNext = mirror < rowStarts[column + 1] && columnIndices[mirror] === row;
      if (isNext && values[mirror] === values[at]) next[column]++;
      else compare(column, row, advance(column, row), values[at]);
    }
  for (let row = 0; row < rows; row++) advance(row, rows);
}

/** The plain product, which the tuner holds every variant to. */
export function multiply(matrix: Matrix, x: Float64Array): Float64Array {
  const { rows, rowStarts, columnIndices, values } = matrix;
  const y = new Float64Array(rows);
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row]; at < rowStarts[row + 1]; at++)
      y[row] += values[at] * x[columnIndices[at]];
  return y;
}
