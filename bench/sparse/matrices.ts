// Seeded symmetric positive definite matrices, each the Laplacian of a weighted graph.
import type { SparseMatrix } from 'eggwright/emit';

export type Matrix = Required<SparseMatrix>;

/** A number from 0 to below 1 for each pair of whole numbers. */
export function hash(a: number, b: number): number {
  let bits = Math.imul(a + 1, 0x9e3779b1) ^ Math.imul(b + 1, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

export function noise(length: number, seed = 1): Float64Array {
  const vector = new Float64Array(length);
  for (let at = 0; at < length; at++) vector[at] = hash(at, -1 - seed) - 0.5;
  return vector;
}

/** The weight of the edge between two points, the lower first. One of 0 is no edge. */
export type Weight = (low: number, high: number) => number;

export const constant: Weight = () => 1;
export const varying: Weight = (low, high) => 0.5 + hash(low, high);

/**
 * On a grid that is held at zero all around.
 * @param corners Whether points that touch only at an edge or a corner are joined too.
 */
export function grid(sides: readonly number[], corners: boolean, weight = constant): Matrix {
  const [nx, ny = 1, nz = 1] = sides;
  const rows = nx * ny * nz;
  const steps = (axis: number): number[] => (axis < sides.length ? [-1, 0, 1] : [0]);
  const offsets = steps(2)
    .flatMap((dz) => steps(1).flatMap((dy) => steps(0).map((dx) => ({ dx, dy, dz }))))
    .filter(({ dx, dy, dz }) => corners || Math.abs(dx) + Math.abs(dy) + Math.abs(dz) <= 1);
  const rowStarts = new Int32Array(rows + 1);
  const columnIndices = new Int32Array(rows * offsets.length);
  const values = new Float64Array(rows * offsets.length);
  let at = 0;
  for (let row = 0; row < rows; row++) {
    const [x, y, z] = [row % nx, Math.floor(row / nx) % ny, Math.floor(row / nx / ny)];
    let diagonal = 0;
    let sum = 0;
    for (const { dx, dy, dz } of offsets) {
      const inside =
        x + dx >= 0 && x + dx < nx && y + dy >= 0 && y + dy < ny && z + dz >= 0 && z + dz < nz;
      const column = row + dx + nx * (dy + ny * dz);
      if (!inside) sum += 1;
      else if (column === row) columnIndices[(diagonal = at++)] = row;
      else {
        const edge = weight(Math.min(row, column), Math.max(row, column));
        if (edge === 0) continue;
        sum += edge;
        columnIndices[at] = column;
        values[at++] = -edge;
      }
    }
    values[diagonal] = sum;
    rowStarts[row + 1] = at;
  }
  return {
    rows,
    columns: rows,
    rowStarts,
    columnIndices: columnIndices.subarray(0, at),
    values: values.subarray(0, at),
  };
}

/** Squares that are each cut along a random diagonal, so that points have 4 to 8 neighbours. */
export const triangles = (side: number): Matrix =>
  grid([side, side], true, (low, high) => {
    const rising = high - low === side + 1;
    if (!rising && high - low !== side - 1) return varying(low, high);
    return hash(rising ? low : low - 1, -1) < 0.5 === rising ? varying(low, high) : 0;
  });

/** The same matrix, with its rows and columns in a random order. */
export function shuffled(matrix: Matrix): Matrix {
  const { rows } = matrix;
  const order = new Int32Array(rows);
  for (let row = 0; row < rows; row++) {
    const other = Math.floor(hash(row, -2) * (row + 1));
    order[row] = order[other];
    order[other] = row;
  }
  const rowOf = new Int32Array(rows);
  order.forEach((old, row) => (rowOf[old] = row));
  const rowStarts = new Int32Array(rows + 1);
  const columnIndices = new Int32Array(matrix.values.length);
  const values = new Float64Array(matrix.values.length);
  for (let row = 0, end = 0; row < rows; rowStarts[++row] = end)
    for (let at = matrix.rowStarts[order[row]]; at < matrix.rowStarts[order[row] + 1]; at++) {
      const column = rowOf[matrix.columnIndices[at]];
      let to = end++;
      for (; to > rowStarts[row] && columnIndices[to - 1] > column; to--) {
        columnIndices[to] = columnIndices[to - 1];
        values[to] = values[to - 1];
      }
      columnIndices[to] = column;
      values[to] = matrix.values[at];
    }
  return { rows, columns: rows, rowStarts, columnIndices, values };
}

/** A new value for each entry. */
function mapped(
  matrix: Matrix,
  map: (value: number, row: number, column: number) => number,
): Matrix {
  const { rows, rowStarts, columnIndices } = matrix;
  const values = matrix.values.slice();
  for (let row = 0; row < rows; row++)
    for (let at = rowStarts[row]; at < rowStarts[row + 1]; at++)
      values[at] = map(values[at], row, columnIndices[at]);
  return { ...matrix, values };
}

/** A + shift I, as in an implicit time step. */
export const shifted = (matrix: Matrix, shift: number): Matrix =>
  mapped(matrix, (value, row, column) => (row === column ? value + shift : value));

/** D A D */
export const scaled = (matrix: Matrix, scale: (row: number) => number): Matrix =>
  mapped(matrix, (value, row, column) => value * (scale(row) * scale(column)));

export function inverseDiagonal({ rows, rowStarts, columnIndices, values }: Matrix): Float64Array {
  const inverse = new Float64Array(rows);
  for (let row = 0; row < rows; row++)
    inverse[row] = 1 / values[columnIndices.indexOf(row, rowStarts[row])];
  return inverse;
}

/**
 * D⁻¹ - damping D⁻¹ (A - D) D⁻¹, the start of a series for A⁻¹. It is positive definite if the
 * eigenvalues of D⁻¹ A are below 1 + 1 / damping.
 */
export function nearInverse(matrix: Matrix, damping = 0.5): Matrix {
  const inverse = inverseDiagonal(matrix);
  return mapped(matrix, (value, row, column) =>
    row === column ? inverse[row] : -damping * value * (inverse[row] * inverse[column]),
  );
}

/** Each entry becomes a dense square, as where a point of a mesh has several unknowns. */
export function coupled(matrix: Matrix, side: number): Matrix {
  const rows = matrix.rows * side;
  const rowStarts = new Int32Array(rows + 1);
  const columnIndices = new Int32Array(matrix.values.length * side * side);
  const values = new Float64Array(columnIndices.length);
  for (let row = 0, end = 0; row < rows; rowStarts[++row] = end) {
    const point = Math.floor(row / side);
    for (let at = matrix.rowStarts[point]; at < matrix.rowStarts[point + 1]; at++)
      for (let across = 0; across < side; across++) {
        columnIndices[end] = matrix.columnIndices[at] * side + across;
        values[end++] = matrix.values[at] * 0.3 ** Math.abs(across - (row % side));
      }
  }
  return { rows, columns: rows, rowStarts, columnIndices, values };
}
