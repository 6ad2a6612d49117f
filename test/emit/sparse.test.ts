// Sparse matrices against a table of all their entries.
import { sparseFromEntries, type SparseMatrix, transposeSparse } from 'eggwright/emit';
import { checkSparse } from '../../emit/arrays/sparse.js';
import { expect, it } from 'vitest';
import { Random } from './random-programs.js';

const entriesOf = ({ rows, rowStarts, columnIndices, values }: SparseMatrix): number[][] =>
  Array.from({ length: rows }, (_, row) =>
    [...columnIndices.subarray(rowStarts[row], rowStarts[row + 1])].map((column, n) => [
      row,
      column,
      values?.[rowStarts[row] + n] ?? 1,
    ]),
  ).flat();

const inOrder = (entries: number[][]): number[][] =>
  entries.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);

const MERGES = {
  sum: (a: number, b: number) => a + b,
  min: Math.min,
  first: (a: number) => a,
};

it.each(['sum', 'min', 'first', undefined] as const)(
  'merges by %s, and transposes',
  (duplicates) => {
    const random = new Random(1);
    for (let round = 0; round < 40; round++) {
      const [rows, columns, length] = [
        1 + random.below(8),
        1 + random.below(50),
        random.below(200),
      ];
      const [i, j] = [rows, columns].map((side) =>
        Array.from({ length }, () => random.below(side)),
      );
      const values = duplicates && i.map(() => random.next());
      const table = new Map<string, number[]>();
      i.forEach((row, n) => {
        const [known, value] = [table.get(`${row} ${j[n]}`)?.[2], values?.[n] ?? 1];
        const merged = known === undefined ? value : MERGES[duplicates ?? 'first'](known, value);
        table.set(`${row} ${j[n]}`, [row, j[n], merged]);
      });
      const matrix = sparseFromEntries(rows, columns, i, j, values, { duplicates });
      const expected = inOrder([...table.values()]);
      expect(entriesOf(matrix)).toEqual(expected);
      const transposed = transposeSparse(matrix);
      checkSparse(transposed);
      expect(entriesOf(transposed)).toEqual(
        inOrder(expected.map(([a, b, value]) => [b, a, value])),
      );
    }
  },
);

it.each<[string, Parameters<typeof sparseFromEntries>]>([
  ['rows of a sparse matrix must be a whole number', [-1, 2, [], []]],
  ['lists of one length, not of 1, 1, 2', [2, 2, [0], [0], [1, 2]]],
  ['entry 1 has the column 2, which is out of range for 2 columns', [2, 2, [0, 0], [0, 2]]],
  ['entry 0 has the row NaN, which is no whole number', [2, 2, [NaN], [0]]],
])('refuses entries: %s', (message, given) => {
  expect(() => sparseFromEntries(...given)).toThrow(message);
});

it.each<[string, object]>([
  ['rowStarts must be an Int32Array', { rowStarts: [0, 2, 3] }],
  ['values must be a Float64Array', { values: new Float32Array(3) }],
  ['rowStarts has 3 elements, but 3 rows need 4', { rows: 3 }],
  ['there are 2 values for 3', { values: new Float64Array(2) }],
  ['must run from 0 to 3', { rowStarts: Int32Array.of(0, 2, 4) }],
  ['row 1 starts at 9, but ends at 3', { rowStarts: Int32Array.of(0, 9, 3) }],
  ['row 1 has column -1, which is out of range', { columnIndices: Int32Array.of(0, 1, -1) }],
  ['row 0 has column 1 twice', { columnIndices: Int32Array.of(1, 1, 0) }],
  ['row 0 has column 0 after column 1', { columnIndices: Int32Array.of(1, 0, 0) }],
])('refuses a matrix: %s', (message, change) => {
  const matrix = sparseFromEntries(2, 2, [0, 0, 1], [0, 1, 0]);
  expect(() => checkSparse({ ...matrix, ...change })).toThrow(message);
});
