// What the front end demands of matrices. One threaded pass checks all of it, and only where that
// finds a fault does JavaScript look for the place.
import { checkSparse, checkSparseArrays, type SparseMatrix } from '../../emit/arrays/sparse.js';
import { placed } from '../../emit/loops/arrays.js';
import { InputError } from '../../src/errors.js';
import type { Arrays, Sizes } from './kernels.js';
import { MATRIX_SURVEY, PRINT_MODULUS } from './lower/survey.js';
import { findings, type SetUp } from './set-up.js';

/** A square matrix. No caller can reach `rowStarts`. */
export interface Matrix {
  readonly rows: number;
  readonly rowStarts: Int32Array;
  readonly columnIndices: Int32Array;
  readonly values: Float64Array;
}

/** A matrix or a stencil that has been checked. */
export interface Operator {
  readonly rows: number;
  readonly entries: number;
  /** Whether `f32` holds every entry exactly. */
  readonly isNarrow: boolean;
  /** Whether a solver has found a matrix symmetric bit for bit. */
  readonly isMirrored?: boolean;
  /** The inverse of the diagonal, and a bound on the eigenvalues of its product with the matrix. */
  readonly scales?: Float64Array;
  readonly bound?: number;
  /** What the kernels need of a stencil, and their work on a point, counted in taps. */
  readonly stencil?: { readonly sizes: Sizes; readonly arrays: Arrays; readonly work: number };
  /** A stencil is assembled when it is first asked for this. */
  matrix(): Matrix;
}

/** What a task needs. Each includes those before it. */
export const NEEDS = { finite: 0, symmetric: 1, scales: 2, bound: 3 } as const;

const isPlain = ({ buffer }: Int32Array): boolean =>
  Reflect.get(buffer, Symbol.toStringTag) === 'ArrayBuffer';

/**
 * Takes hold of a matrix, before the caller can change it.
 * @param isLent Whether its entries are read in place, which they are only during one call.
 */
export function holdMatrix(given: SparseMatrix, name: string, isLent: boolean): Matrix {
  checkSparseArrays(given, name);
  const { rows, columns, rowStarts, columnIndices, values } = given;
  if (rows !== columns)
    throw new InputError(`${name} must be square, but has ${rows} rows and ${columns} columns`);
  // Another thread could change shared originals. A new view is not mistaken for an earlier call's.
  return {
    rows,
    rowStarts: rowStarts.slice(),
    columnIndices:
      isLent && isPlain(columnIndices) ? columnIndices.subarray() : columnIndices.slice(),
    values: values?.subarray() ?? new Float64Array(columnIndices.length).fill(1),
  };
}

/** For a call that starts at once: a caller may have transferred or shrunk its buffers meanwhile. */
export function arraysOf({ rows, rowStarts, columnIndices, values }: Matrix): Arrays {
  if (columnIndices.length !== rowStarts[rows] || values.length !== rowStarts[rows])
    throw new InputError(
      'the arrays of the matrix have been transferred or resized since the call',
    );
  return { rowStarts, columnIndices, entryValues: values };
}

export function checkDiagonal(found: readonly Float64Array[], name: string): void {
  const [row, entry] = found.find(([first]) => first >= 0) ?? [];
  if (row !== undefined)
    throw new InputError(
      `${name} is not positive definite: its diagonal entry (${row}, ${row}) is ${entry}`,
    );
}

function refuseValue({ rowStarts, columnIndices, values }: Matrix, name: string): never {
  const at = values.findIndex((value) => !Number.isFinite(value));
  const row = rowStarts.findIndex((start) => start > at) - 1;
  throw new InputError(
    `entry (${row}, ${columnIndices[at]}) of ${name} is ${values[at]}; all must be finite`,
  );
}

export async function surveyMatrix(
  held: Matrix,
  name: string,
  needs: number,
  setUp: SetUp,
): Promise<Operator> {
  const kernels = await setUp.load(MATRIX_SURVEY);
  const { rows } = held;
  const entries = held.rowStarts[rows];
  const matrix = {
    rows,
    rowStarts: placed(kernels.loops, held.rowStarts),
    columnIndices: placed(kernels.loops, held.columnIndices),
    values: placed(kernels.loops, held.values),
  };
  let scales: Float64Array | undefined = undefined;
  const run = (entry: keyof typeof MATRIX_SURVEY.entries, side = 0): Promise<Float64Array[]> => {
    const [arrays, { buffer, byteOffset }] = [arraysOf(matrix), matrix.values];
    const sizes = { rows, entries, side, parts: setUp.partsFor(entries), wantsScales: 1 };
    const words = new Int32Array(buffer, byteOffset, 2 * entries);
    return findings(kernels, entry, sizes, { ...arrays, words, scales });
  };
  const sum = (found: readonly Float64Array[], at: number): number =>
    found.reduce((total, part) => total + part[at], 0);

  const found = await run('survey');
  const [faults, positives, lost, print] = [0, 1, 2, 3].map((at) => sum(found, at));
  if (faults > 0) {
    checkSparse({ ...matrix, columns: rows }, name);
    throw new InputError(`${name} has changed since the call`);
  }
  if (Number.isNaN(lost)) refuseValue(matrix, name);
  const isMirrored = needs >= NEEDS.symmetric && print % PRINT_MODULUS === 0;
  const operator = { rows, entries, isNarrow: lost === 0, isMirrored, matrix: () => matrix };
  if (needs < NEEDS.symmetric) return operator;
  if (needs === NEEDS.symmetric && isMirrored && positives === rows) return operator;

  scales = kernels.zeros(Float64Array, rows);
  checkDiagonal(await run('diagonal'), name);
  if (!isMirrored) {
    // Those above the diagonal need a look only if some were not met from below.
    for (const side of [-1, 1]) {
      const compared = await run('mirrors', side);
      const fault = compared.find(([row]) => row >= 0);
      if (fault) refuseAsymmetry(fault, name);
      if (sum(compared, 4) === 0) break;
    }
  }
  if (needs < NEEDS.bound) return needs < NEEDS.scales ? operator : { ...operator, scales };
  const boundBy = async (side: number): Promise<number> =>
    Math.max(...(await run('bound', side)).map(([most]) => most));
  const bound = await boundBy(0);
  // Rows of unlike sizes spoil the bound from one side.
  return { ...operator, scales, bound: bound > 2.001 ? Math.min(bound, await boundBy(1)) : bound };
}

function refuseAsymmetry([row, column, value, mirror]: Float64Array, name: string): never {
  const pair = [`(${row}, ${column}) is ${value}`, `(${column}, ${row}) is ${mirror}`];
  const [above, below] = row < column ? pair : pair.reverse();
  throw new InputError(
    `conjugate gradients need a symmetric ${name.replace('the ', '')}, but entry ${above} and entry ${below}`,
  );
}
