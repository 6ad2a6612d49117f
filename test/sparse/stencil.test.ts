import { InputError } from 'eggwright';
import {
  compilePowers,
  compileSolver,
  conjugateGradients,
  matrixPowers,
  type SparseOptions,
  type Stencil,
  type StencilBoundary,
} from 'eggwright/sparse';
import { describe, expect, test } from 'vitest';
import { grid, hash, nearInverse, noise } from '../../bench/sparse/matrices.js';
import { hasOpenmp } from '../toolchains.js';
import { distance, fromEntries, norm, residualOf, textbook, times } from './reference.js';

type Listed = Extract<Stencil, { offsets: unknown }> & { boundary: StencilBoundary[] };

const BOUNDARIES = ['zero', 'clamp', 'wrap', 'mirror'] as const;

/** Walks back into the grid. */
function inside(at: number, extent: number, boundary: StencilBoundary): number {
  if (at >= 0 && at < extent) return at;
  if (boundary === 'zero') return NaN;
  if (boundary === 'clamp' || extent === 1) return at < 0 ? 0 : extent - 1;
  if (boundary === 'wrap') return inside(at - Math.sign(at) * extent, extent, boundary);
  return inside(at < 0 ? -at : 2 * (extent - 1) - at, extent, boundary);
}

function assembled({ shape, boundary, offsets, coefficients }: Listed) {
  const points = shape.reduce<number[][]>(
    (all, extent) =>
      all.flatMap((point) => Array.from({ length: extent }, (_, at) => [...point, at])),
    [[]],
  );
  const columnOf = (point: number[], offset: readonly number[]) =>
    shape.reduce(
      (sum, extent, n) => sum * extent + inside(point[n] + offset[n], extent, boundary[n]),
      0,
    );
  const entries = points.flatMap((point, row) =>
    offsets.map((offset, n) => [row, columnOf(point, offset), coefficients[n]]),
  );
  return fromEntries(
    points.length,
    entries.filter(([, column]) => column >= 0),
  );
}

const SHAPES = [
  [1],
  [2],
  [900],
  [1, 1, 1],
  [40, 1],
  [3, 450],
  [33, 35],
  [2, 1, 5],
  [9, 8, 37],
  [70, 5, 3],
];

function random(seed: number): Listed {
  let count = 0;
  const below = (end: number) => Math.floor(hash(seed, count++) * end);
  const [shape, reach] = [SHAPES[seed % SHAPES.length], [1, 2, 6][below(3)]];
  const offsets = Array.from({ length: below(10) }, () =>
    shape.map(() => below(2 * reach + 1) - reach),
  );
  const boundary = shape.map(() => BOUNDARIES[below(4)]);
  return { shape, boundary, offsets, coefficients: noise(offsets.length, seed) };
}

async function expectPowers(seeds: number, options: SparseOptions) {
  for (let seed = 0; seed < seeds; seed++) {
    const stencil = random(seed);
    const matrix = assembled(stencil);
    let expected: Float64Array = noise(matrix.rows);
    const { vectors, variant } = await matrixPowers(stencil, expected, 3, options);
    expect(variant).toMatchObject(options.variant ?? { tile: 'matrix-free' });
    for (const vector of vectors) {
      expected = times(matrix, expected);
      expect(distance(vector, expected), JSON.stringify(stencil)).toBeLessThan(1e-12);
    }
  }
}

describe("a stencil's powers are those of its matrix", () => {
  const free = { tile: 'matrix-free', threads: 3 } as const;
  test('with no matrix on js', () => expectPowers(80, { target: 'js' }));
  test('with no matrix on wasm', () => expectPowers(20, { target: 'wasm', variant: free }));
  test.each([
    { tile: 'csr' },
    { tile: 'diagonal', blockRows: 64, depth: 3 },
    { tile: '2x2', order: 'breadth-first' },
  ] as const)('assembled as %o', (variant) => expectPowers(10, { target: 'js', variant }));

  test('for a mask, whose first index is that of the first axis', async () => {
    const mask = [Float64Array.of(1, 2, 3, 4, 5), [0, 0, 0, 0, 0], [0, 0, 0, 0, 6]];
    const stencil = { shape: [3, 4], boundary: 'zero', mask } as const;
    const kernel = await compilePowers(stencil, 1, { target: 'js' });
    const { vectors } = await kernel.run(new Float64Array(12).with(6, 1));
    expect([...vectors[0]]).toEqual([6, 0, 0, 0, 0, 0, 0, 0, 5, 4, 3, 2]);
  });
});

describe('conjugate gradients on a stencil', () => {
  const offsets = [-1, 0, 1].flatMap((i) =>
    [-1, 0, 1].flatMap((j) => [-2, 0, 2].map((k) => [i, j, k])),
  );
  const coefficients = offsets.map(([i, j, k]) => (i || j || k ? -1 / (1 + i * i + k * k) : 12));
  const stencil: Listed = {
    shape: [7, 9, 40],
    boundary: ['clamp', 'wrap', 'zero'],
    offsets,
    coefficients,
  };
  const matrix = assembled(stencil);
  const b = noise(matrix.rows);

  async function expectSolved({ target }: SparseOptions) {
    const variant = { tile: 'matrix-free', threads: 2 } as const;
    for (const preconditioner of [undefined, 'jacobi', 'chebyshev', nearInverse(matrix)] as const) {
      const solver = await compileSolver(stencil, { target, variant, preconditioner });
      const early = { iterationLimit: 3, target: 'js', preconditioner } as const;
      const [ours, stored] = [
        await solver.solve(b, early),
        await conjugateGradients(matrix, b, early),
      ];
      const expected = preconditioner ? stored.x : textbook(matrix, b, 3);
      expect(distance(ours.x, expected)).toBeLessThan(1e-12 * norm(expected));
      expect(residualOf(matrix, (await solver.solve(b)).x, b)).toBeLessThan(1e-8);
    }
  }
  test.each(['js', 'wasm'] as const)('take the same steps on %s', (target) =>
    expectSolved({ target }),
  );
  test.skipIf(!hasOpenmp)('take the same steps on openmp', () =>
    expectSolved({ target: 'openmp' }),
  );

  test('assemble it only where its lines are short or they are told to, and can go in rounds', async () => {
    const mask = [
      [0, -1, 0],
      [-1, 4, -1],
      [0, -1, 0],
    ];
    const plane = { shape: [40, 50], boundary: 'zero', mask } as const;
    const [stored, side] = [grid([50, 40], false), noise(2000)];
    const tileFor = async (shape: number[]) =>
      (await compileSolver({ ...plane, shape }, { target: 'wasm' })).variant.tile;
    expect([await tileFor([300, 700]), await tileFor([700, 3])]).toEqual([
      'matrix-free',
      'diagonal',
    ]);
    for (const variant of [{ depth: 4 }, { tile: 'diagonal', values: 'f32' }] as const) {
      const solution = await conjugateGradients(plane, side, { target: 'js', variant });
      expect(residualOf(stored, solution.x, side)).toBeLessThan(1e-8);
      expect(solution.avoidingIterations > 0).toBe('depth' in variant);
    }
  });

  test('accept only stencils whose matrices are symmetric', async () => {
    let accepted = 0;
    for (let seed = 0; seed < 120; seed++) {
      const { shape, boundary, offsets: half, coefficients: weights } = random(seed);
      const offsets = [shape.map(() => 0), ...half, ...half.map((it) => it.map((step) => -step))];
      const coefficients = [20, ...Array.from(weights), ...Array.from(weights)];
      const both = { shape, boundary, offsets, coefficients };
      const [stored, options] = [assembled(both), { target: 'js' } as const];
      const side = noise(stored.rows);
      const solution = await conjugateGradients(both, side, options).catch((error: Error) => {
        expect(error.message).toMatch(/need a symmetric operator/);
      });
      if (!solution) continue;
      accepted++;
      expect(
        distance(solution.x, (await conjugateGradients(stored, side, options)).x),
      ).toBeLessThan(1e-7);
    }
    expect(accepted).toBeGreaterThan(40);
  });
});

test.each<[object, RegExp]>([
  [{ shape: [] }, /must list 1 to 3 extents/],
  [{ shape: [0] }, /shape\[0\] of the stencil must be a whole number from 1/],
  [{ shape: [2 ** 16, 2 ** 16] }, /number of points of the stencil must be/],
  [{ boundary: undefined }, /boundary of a stencil must be one of zero, clamp, wrap, mirror/],
  [{ boundary: ['zero', 'zero'] }, /list one for each of its 1 axes/],
  [{ mask: [1, 2] }, /mask of the stencil has 2 elements, but needs an odd number/],
  [
    { shape: [2, 2], mask: [[1], [1, 2, 3], [1]] },
    /mask\[1\] of the stencil has 3 elements, but needs 1/,
  ],
  [{ shape: [2, 2] }, /mask\[0\] of the stencil must be a list/],
  [{ mask: [0, NaN, 0] }, /mask\[1\] of the stencil is NaN/],
  [{ offsets: [[0]] }, /but not both/],
  [
    { mask: undefined, offsets: [[0]], coefficients: [] },
    /lists of offsets and coefficients of one length/,
  ],
  [
    { mask: undefined, offsets: [[0.5]], coefficients: [1] },
    /offsets\[0\]\[0\] of the stencil must be/,
  ],
  [{ mask: [-1, 3, -2] }, /the stencil has -1 at \[-1\] and -2 at \[1\]/],
  [{ boundary: 'mirror' }, /the boundary mirror of axis 0 gives none/],
  [{ mask: [1, -2, 1] }, /the stencil is not positive definite: its diagonal entry \(0, 0\) is -2/],
  [{ shape: [5] }, /has 4 elements, but the matrix has 5 rows/],
])('a bad stencil is refused: %j', async (fields, message) => {
  const stencil = { shape: [4], boundary: 'zero', mask: [-1, 2, -1], ...fields } as Stencil;
  const solving = conjugateGradients(stencil, noise(4), { target: 'js' });
  await expect(solving).rejects.toThrow(message);
  await expect(solving).rejects.toBeInstanceOf(InputError);
});

test('only a stencil does without a matrix', () =>
  expect(
    compileSolver(grid([3], false), { target: 'js', variant: { tile: 'matrix-free' } }),
  ).rejects.toThrow('which only a stencil can be'));
