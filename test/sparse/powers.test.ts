import { InputError } from 'eggwright';
import type { SparseMatrix } from 'eggwright/emit';
import {
  compilePowers,
  matrixPowers,
  type SparseOptions,
  type SparseVariant,
} from 'eggwright/sparse';
import { describe, expect, test } from 'vitest';
import {
  coupled,
  grid,
  hash,
  noise,
  shuffled,
  triangles,
  varying,
} from '../../bench/sparse/matrices.js';
import { TILE_NAMES } from '../../domains/sparse/variant.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import { diagonal, distance, fromEntries, norm, times } from './reference.js';

/** Unsymmetric, with empty rows, a full row, and a size that no tile divides. */
const ragged = fromEntries(
  211,
  Array.from({ length: 211 * 4 }, (_, n) => {
    const row = n < 211 ? 100 : Math.floor(hash(n, 1) * 70) * 3;
    const near = Math.min(210, row + Math.floor(hash(n, 2) * 9));
    return [row, n < 211 ? n : near, hash(n, 3) - 0.5];
  }),
);

const MATRICES: SparseMatrix[] = [
  ragged,
  grid([37, 23], false, varying),
  shuffled(coupled(triangles(9), 3)),
  diagonal(1, () => 3),
  fromEntries(5, []),
  fromEntries(0, []),
];

async function expectPowers(matrix: SparseMatrix, count: number, options: SparseOptions) {
  const kernel = await compilePowers(matrix, count, options);
  expect(kernel.variant).toMatchObject(options.variant ?? {});
  // The second call finds whatever the first has left behind.
  for (const size of [1e30, 1]) {
    let expected: Float64Array = noise(matrix.rows).map((value) => value * size);
    const { vectors, target } = await kernel.run(expected);
    expect([vectors.length, target]).toEqual([count, options.target]);
    for (const vector of vectors) {
      expected = times(matrix, expected);
      expect(distance(vector, expected)).toBeLessThanOrEqual(1e-13 * norm(expected));
    }
  }
}

async function expectOnAll(target: SparseOptions['target'], variant: Partial<SparseVariant>) {
  for (const [n, matrix] of MATRICES.entries()) {
    const order = n % 2 === 0 && n > 0 ? 'breadth-first' : 'given';
    const rest = { order, depth: 3, threads: n < 2 ? 3 : 1, values: 'f64' } as const;
    await expectPowers(matrix, 7, { target, variant: { ...rest, ...variant } });
  }
}

describe('matrix powers match repeated products', () => {
  test.each(TILE_NAMES)('in %s tiles on js', async (tile) => {
    for (const blockRows of [0, 50]) await expectOnAll('js', { tile, blockRows });
  });

  test.each(TILE_NAMES)('in %s tiles on wasm', async (tile) => {
    for (const blockRows of [0, 50]) await expectOnAll('wasm', { tile, blockRows });
  });

  test.skipIf(!hasOpenmp).each([
    { tile: 'diagonal', blockRows: 50 },
    { tile: 'ell', blockRows: 50 },
    { tile: '3x3', blockRows: 0 },
  ] as const)('on openmp as %o', (variant) => expectOnAll('openmp', variant));

  test.skipIf(!hasCilk)('on cilk', () => expectOnAll('cilk', { tile: 'diagonal', blockRows: 50 }));

  test('over several blocks without ghosts, and with blocks of one row', async () => {
    const variant = { blockRows: 0, threads: 2 };
    await expectPowers(grid([70, 70], true, varying), 2, { target: 'js', variant });
    await expectPowers(ragged, 8, { target: 'js', variant: { blockRows: 1, depth: 8 } });
  });

  test('for a pattern, whose ones are stored in f32', async () => {
    const pattern = { ...ragged, values: undefined };
    await expectPowers(pattern, 3, { target: 'js', variant: { values: 'f32' } });
  });

  test('in one call, into given arrays', async () => {
    const [x, into] = [noise(211), [new Float64Array(211), new Float64Array(211)]];
    const { vectors } = await matrixPowers(ragged, x, 2, { target: 'js', into });
    expect(vectors[1]).toBe(into[1]);
    expect(distance(into[1], times(ragged, times(ragged, x)))).toBeLessThan(1e-13);
  });

  test('when calls overlap, and after the matrix has been changed', async () => {
    const matrix = grid([9, 9], false, varying);
    const xs = [noise(81, 1), noise(81, 2)];
    const expected = xs.map((x) => times(matrix, x));
    const compiling = compilePowers(matrix, 1, { target: 'js' });
    matrix.columnIndices.fill(2 ** 30);
    const kernel = await compiling;
    matrix.values.fill(NaN);
    const results = await Promise.all(xs.map((x) => kernel.run(x)));
    results.forEach(({ vectors }, n) =>
      expect(distance(vectors[0], expected[n])).toBeLessThan(1e-13),
    );
  });
});

describe('bad input', () => {
  const two = diagonal(2, () => 1);
  const x = Float64Array.of(1, 2);
  const given = (options: object) => () => matrixPowers(two, x, 1, { target: 'js', ...options });
  test.each([
    [() => matrixPowers(fromEntries(2, [], 3), x, 1), /must be square, but has 2 rows and 3/],
    [
      () =>
        matrixPowers(
          diagonal(2, (i) => (i ? NaN : 1)),
          x,
          1,
        ),
      /entry \(1, 1\) of the matrix is NaN/,
    ],
    [() => matrixPowers({ ...two, columnIndices: Int32Array.of(0, 2) }, x, 1), /out of range/],
    [() => matrixPowers(two, Float64Array.of(1, Infinity), 1), /element 1 of x is Infinity/],
    [() => matrixPowers(two, new Float64Array(3), 1), /x has 3 elements, but the matrix has 2/],
    [() => matrixPowers(two, x, 0), /number of powers must be a whole number from 1/],
    [given({ into: [new Float64Array(1)] }), /into\[0\] has 1 elements/],
    [
      given({ target: 'cuda' }),
      /no target cuda for sparse matrices; choose one of js, wasm, openmp, cilk/,
    ],
    [given({ variant: { depth: 9 } }), /variant.depth must be a whole number from 1 to 8/],
    [given({ variant: { tiles: 'csr' } }), /a field of variant must be one of/],
    [() => compilePowers(ragged, 1, { variant: { values: 'f32' } }), /would round entries/],
  ])('is refused: %#', async (call, message) => {
    const error = await call().catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect((error as Error).message).toMatch(message);
  });

  test('an overflow or a NaN is an error, and spoils no later call', async () => {
    const variant = { tile: 'diagonal', blockRows: 8, depth: 3 } as const;
    const kernel = await compilePowers(
      diagonal(20, () => 1e100),
      3,
      { target: 'js', variant },
    );
    const filled = (value: number) => new Float64Array(20).fill(value);
    await expect(kernel.run(filled(1e200))).rejects.toThrow('A^2 x overflows');
    await expect(kernel.run(filled(NaN))).rejects.toThrow('element 0 of x is NaN');
    expect((await kernel.run(filled(1e-300))).vectors[2][19]).toBeCloseTo(1, 12);
  });
});
