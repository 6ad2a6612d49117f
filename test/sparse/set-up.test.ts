import { EGraph } from 'eggwright';
import { defaultProfile } from 'eggwright/emit';
import { conjugateGradients, matrixPowers, type SolverOptions } from 'eggwright/sparse';
import { describe, expect, test, vi } from 'vitest';
import {
  grid,
  hash,
  inverseDiagonal,
  type Matrix,
  nearInverse,
  noise,
  shifted,
  shuffled,
  triangles,
  varying,
} from '../../bench/sparse/matrices.js';
import { Crew } from '../../domains/sparse/cg/crew.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import { distance, fromEntries, norm, residualOf, textbook, times } from './reference.js';

const TARGETS = [
  ...(['js', 'wasm'] as const),
  ...(hasOpenmp ? (['openmp'] as const) : []),
  ...(hasCilk ? (['cilk'] as const) : []),
];

// Large enough for the set-up to take threads.
const mesh = shuffled(triangles(80));
const b = noise(mesh.rows);
const rowOf = (at: number) => mesh.rowStarts.findIndex((start) => start > at) - 1;

describe.each(TARGETS)('the checks on %s', (target) => {
  const check = (changes: Partial<Matrix>) =>
    conjugateGradients({ ...mesh, ...changes }, b, { target, iterationLimit: 0 });
  const { rowStarts, columnIndices, values } = mesh;
  /** At both ends, where batches and parts meet, and anywhere. */
  const places = [1, 1023, 1024, rowStarts[mesh.rows / 2], values.length - 2, 30_001];
  const beside = places.map((at) => (columnIndices[at] === rowOf(at) ? at + 1 : at));

  test('name any one entry that differs from its mirror image', async () => {
    for (const [n, at] of beside.entries()) {
      const value = values[at] * [-1, 2, 1 + 1e-10][n % 3];
      await expect(check({ values: values.with(at, value) })).rejects.toThrow(
        `entry (${rowOf(at)}, ${columnIndices[at]}) is ${value}`,
      );
    }
  });

  test('see two entries that have changed places, and one that has moved', async () => {
    const [first, second] = beside.slice(-2);
    const swapped = values.with(first, values[second]).with(second, values[first]);
    await expect(check({ values: swapped })).rejects.toThrow('need a symmetric matrix');
    const at = rowStarts[mesh.rows - 9];
    const moved = columnIndices.with(at, columnIndices[at] - 1);
    await expect(check({ columnIndices: moved })).rejects.toThrow(/ is 0( |$)/);
  });

  test('accept what only rounding has made unsymmetric', async () => {
    const rounded = values.map((value, at) => value * (1 + 1e-14 * hash(at, 0)));
    expect((await check({ values: rounded })).iterations).toBe(0);
  });

  test('name a value that is not finite, and a diagonal that is not positive', async () => {
    for (const [n, at] of places.entries())
      await expect(check({ values: values.with(at, n % 2 ? NaN : -Infinity) })).rejects.toThrow(
        `entry (${rowOf(at)}, ${columnIndices[at]}) of the matrix is`,
      );
    const negative = values.with(columnIndices.indexOf(6000, rowStarts[6000]), -0.5);
    await expect(check({ values: negative })).rejects.toThrow('entry (6000, 6000) is -0.5');
  });

  test('name each fault of the structure', async () => {
    for (const at of places) {
      for (const column of [-1, mesh.rows, -(2 ** 31)])
        await expect(check({ columnIndices: columnIndices.with(at, column) })).rejects.toThrow(
          `row ${rowOf(at)} has column ${column}`,
        );
      const neighbour = columnIndices[rowOf(at - 1) === rowOf(at) ? at - 1 : at + 1];
      await expect(check({ columnIndices: columnIndices.with(at, neighbour) })).rejects.toThrow(
        'twice',
      );
    }
    for (const start of [-5, 0, 2 ** 31 - 1])
      await expect(check({ rowStarts: rowStarts.with(3200, start) })).rejects.toThrow(
        /row 3\d+ starts at/,
      );
  });
});

test('rows far longer than a batch or the table of tiles are laid out whole', async () => {
  const entries = Array.from({ length: 9000 }, (_, n) => [
    [n % 3, n, hash(n, 1)],
    [3, n, hash(n, 2)],
    [n, n, 1],
  ]);
  const [matrix, x] = [fromEntries(9000, entries.flat()), noise(9000)];
  for (const tile of ['ell', 'diagonal', '2x2'] as const) {
    const { vectors } = await matrixPowers(matrix, x, 1, { target: 'js', variant: { tile } });
    expect(distance(vectors[0], times(matrix, x))).toBeLessThan(1e-11);
  }
});

describe('one solve', () => {
  const plain = { order: 'given', tile: 'csr', values: 'f64', blockRows: 0, depth: 1 };
  const searches = vi.spyOn(EGraph, 'create');

  test('that is short stays on the plain plan, and never searches', async () => {
    searches.mockClear();
    const easy = shifted(mesh, 100);
    const { x, variant } = await conjugateGradients(easy, b, { target: 'wasm' });
    expect(residualOf(easy, x, b)).toBeLessThan(1e-8);
    expect(variant).toMatchObject(plain);
    expect(searches).not.toHaveBeenCalled();
  });

  // On this machine scattered reads are slow, and even these matrices overflow the caches.
  const { memory, jump } = defaultProfile;
  const slow: SolverOptions = {
    target: 'wasm',
    caches: { own: 2 ** 13, shared: 2 ** 14 },
    profile: { ...defaultProfile, memory: 1e3 * memory, jump: 1e4 * jump },
  };

  test('that is long moves to another order, and goes on where it was', async () => {
    const [mesh, b] = [shuffled(triangles(170)), noise(170 ** 2)];
    const [inverse, scales] = [nearInverse(mesh), inverseDiagonal(mesh)];
    for (const [preconditioner, apply] of [
      ['jacobi', (r: Float64Array) => r.map((value, row) => value * scales[row])],
      [inverse, (r: Float64Array) => times(inverse, r)],
    ] as const) {
      const options = { ...slow, preconditioner, iterationLimit: 40 };
      const { x, variant, products } = await conjugateGradients(mesh, b, options);
      expect([variant.order, products]).toEqual(['breadth-first', 41]);
      expect(distance(x, textbook(mesh, b, 40, apply))).toBeLessThan(1e-10 * norm(x));
    }
  });

  test('moves on to rounds in cache blocks too', async () => {
    // Only rounding sets its triangles apart, which is enough to have both stored.
    const even = grid([160, 160], false, varying);
    const plane = { ...even, values: even.values.with(1, even.values[1] * (1 + 1e-15)) };
    const options = { ...slow, caches: { own: 2 ** 18, shared: 2 ** 18 }, iterationLimit: 90 };
    const side = noise(plane.rows);
    const { x, variant, avoidingIterations } = await conjugateGradients(plane, side, options);
    expect([variant.blockRows > 0, avoidingIterations > 30]).toEqual([true, true]);
    expect(distance(x, textbook(plane, side, 90))).toBeLessThan(1e-9 * norm(x));
  });

  test('gives the same bits when its search is remembered, also from a matrix that is alike', async () => {
    const options = { ...slow, preconditioner: 'jacobi', iterationLimit: 20 } as const;
    const first = await conjugateGradients(mesh, b, options);
    searches.mockClear();
    expect(await conjugateGradients(mesh, b, options)).toEqual(first);
    expect((await conjugateGradients(shifted(mesh, 1e-3), b, options)).variant).toEqual(
      first.variant,
    );
    expect(searches).not.toHaveBeenCalled();
    await conjugateGradients(mesh, b, { ...options, timeLimit: 100 });
    expect(searches).toHaveBeenCalled();
  });

  test('sees new values in arrays that an earlier one has read', async () => {
    const matrix = shifted(mesh, 100);
    for (const factor of [1, 3]) {
      matrix.values.set(matrix.values.map((value) => value * factor));
      const { x } = await conjugateGradients(matrix, b, { target: 'wasm' });
      expect(residualOf(matrix, x, b)).toBeLessThan(1e-8);
    }
  });

  test.skipIf(!hasOpenmp)(
    'outlives a caller who spoils or transfers the arrays that it reads',
    async () => {
      function solveWith(change: (matrix: Matrix) => unknown) {
        const matrix = { ...shifted(mesh, 0), columnIndices: mesh.columnIndices.slice() };
        const preconditioner = (r: Float64Array) => (change(matrix), r);
        return conjugateGradients(matrix, b, {
          target: 'openmp',
          preconditioner,
          iterationLimit: 3,
        });
      }
      for (const column of [-1, 2 ** 30])
        await expect(solveWith((it) => it.columnIndices.fill(column))).rejects.toThrow(
          'positive definite',
        );
      await expect(
        solveWith(({ values }) =>
          structuredClone(values, { transfer: [values.buffer as ArrayBuffer] }),
        ),
      ).rejects.toThrow('transferred or resized');
    },
  );
});

describe('the threads of plain steps', () => {
  /** The milliseconds of 5,000 steps that take 0.1 on one thread. */
  async function timeOf(threaded: (step: number) => number) {
    let [now, done] = [0, 0];
    const crew = new Crew(2e5, 2, () => now);
    while (done < 5000)
      await crew.call(5000 - done, async (steps, isAlone) => {
        for (let step = 0; step < steps; step++, done++) now += isAlone ? 0.1 : threaded(done);
        return steps;
      });
    return now;
  }

  test('rest while they stall', async () => expect(await timeOf(() => 8)).toBeLessThan(1000));

  test('go on after a rare stall', async () =>
    expect(await timeOf((step) => (step % 1000 === 0 ? 5 : 0.05))).toBeLessThan(280));
});

describe('one triangle of a symmetric matrix', () => {
  const variant = { tile: 'symmetric', threads: 3 } as const;
  const ring = fromEntries(
    1000,
    Array.from({ length: 1000 }, (_, row) => [
      [row, row, 3 + hash(row, 0)],
      [row, (row + 1) % 1000, -1],
      [(row + 1) % 1000, row, -1],
    ]).flat(),
  );
  const matrices = [
    ring,
    grid([23, 19, 5], true, varying),
    grid([384, 3], false, varying),
    triangles(30),
  ];

  async function expectTextbook(matrix: Matrix, options: SolverOptions) {
    const [side, inverse] = [noise(matrix.rows), nearInverse(matrix)];
    const preconditioner = options.variant?.values || options.variant?.depth ? undefined : inverse;
    const { x } = await conjugateGradients(matrix, side, {
      ...options,
      preconditioner,
      iterationLimit: 16,
      tolerance: 0,
    });
    const expected = textbook(matrix, side, 16, preconditioner && ((r) => times(inverse, r)));
    expect(distance(x, expected)).toBeLessThan(1e-11 * norm(x));
  }

  test.each(TARGETS.filter((it) => it !== 'cilk'))('gives the same steps on %s', async (target) => {
    for (const matrix of matrices) await expectTextbook(matrix, { target, variant });
  });

  test('does so in f32, and in rounds', async () => {
    await expectTextbook(grid([40, 41], true), {
      target: 'js',
      variant: { ...variant, values: 'f32' },
    });
    await expectTextbook(triangles(30), { target: 'js', variant: { ...variant, depth: 2 } });
  });

  test('is not stored for the powers, many diagonals, or a matrix that rounding made unsymmetric', async () => {
    const options = { target: 'js', variant } as const;
    const rounded = { ...ring, values: ring.values.with(1, -1 - 1e-15) };
    for (const call of [
      () => matrixPowers(ring, noise(1000), 1, options),
      () => conjugateGradients(mesh, b, options),
      () => conjugateGradients(rounded, noise(1000), options),
    ])
      await expect(call()).rejects.toThrow(
        'variant.tile is symmetric, which only a solver can store',
      );
  });
});
