// Renumbers a matrix breadth first, as Cuthill and McKee do, so that a row's columns lie near it.
import type { Matrix } from '../matrix.js';

export interface Ordered {
  readonly matrix: Matrix;
  /** For each of the caller's rows, its row here. Absent if they are the same. */
  readonly rowOf?: Int32Array;
}

/** The entries of a row keep their order, and so are no longer sorted by column. */
export function breadthFirst({ rows, rowStarts, columnIndices, values }: Matrix): Ordered {
  const rowOf = new Int32Array(rows).fill(-1);
  const queue = new Int32Array(rows);
  const matrix = {
    rows,
    rowStarts: new Int32Array(rows + 1),
    columnIndices: new Int32Array(columnIndices.length),
    values: new Float64Array(values.length),
  };
  let found = 0;
  let seed = 0;
  let written = 0;
  for (let head = 0; head < rows; head++) {
    if (head === found) {
      while (rowOf[seed] >= 0) seed++;
      rowOf[seed] = found;
      queue[found++] = seed;
    }
    const row = queue[head];
    for (let at = rowStarts[row]; at < rowStarts[row + 1]; at++) {
      const column = columnIndices[at];
      if (rowOf[column] < 0) {
        rowOf[column] = found;
        queue[found++] = column;
      }
      matrix.columnIndices[written] = rowOf[column];
      matrix.values[written++] = values[at];
    }
    matrix.rowStarts[head + 1] = written;
  }
  return { matrix, rowOf };
}
