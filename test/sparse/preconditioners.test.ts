import { InputError } from 'eggwright';
import {
  type ChebyshevPolynomial,
  compileSolver,
  conjugateGradients,
  matrixPowers,
  type SolverOptions,
} from 'eggwright/sparse';
import { describe, expect, test } from 'vitest';
import {
  coupled,
  grid,
  hash,
  inverseDiagonal,
  type Matrix,
  nearInverse,
  noise,
  scaled,
  shifted,
  shuffled,
  triangles,
} from '../../bench/sparse/matrices.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import { diagonal, distance, fromEntries, norm, residualOf, textbook, times } from './reference.js';

const uneven = scaled(shuffled(triangles(31)), (row) => 100 ** hash(row, 0));
const [b, scales] = [noise(uneven.rows), inverseDiagonal(uneven)];

const jacobi = (matrix: Matrix) => {
  const inverse = inverseDiagonal(matrix);
  return (r: Float64Array) => r.map((value, row) => value * inverse[row]);
};

/** With t = (middle - D⁻¹A) / half, it is Σ c(j) T(j, t) D⁻¹ r, by interpolation at Chebyshev's nodes. */
function chebyshev(matrix: Matrix, { degree, low, high }: ChebyshevPolynomial) {
  const [middle, half, count] = [(high + low) / 2, (high - low) / 2, degree + 1];
  const angles = Array.from({ length: count }, (_, n) => (Math.PI * (n + 0.5)) / count);
  const weightOf = (j: number) =>
    angles.reduce((sum, it) => sum + Math.cos(j * it) / (middle - half * Math.cos(it)), 0) *
    ((j === 0 ? 1 : 2) / count);
  const scale = jacobi(matrix);
  const t = (v: Float64Array) =>
    scale(times(matrix, v)).map((it, n) => (middle * v[n] - it) / half);
  return (r: Float64Array) => {
    const terms = [scale(r), t(scale(r))];
    for (let j = 2; j < count; j++)
      terms.push(t(terms[j - 1]).map((it, n) => 2 * it - terms[j - 2][n]));
    const weights = terms.map((_, j) => weightOf(j));
    return r.map((_, n) => terms.reduce((sum, term, j) => sum + weights[j] * term[n], 0));
  };
}

async function expectTextbook(options: SolverOptions) {
  const inverse = nearInverse(uneven);
  const written = (r: Float64Array, z: Float64Array) => z.set(times(inverse, r));
  const cases: [SolverOptions, ((r: Float64Array) => Float64Array)?][] = [
    [{ preconditioner: 'jacobi' }, jacobi(uneven)],
    [{ preconditioner: 'chebyshev' }],
    [{ preconditioner: 'chebyshev', degree: 1 }],
    [{ preconditioner: 'chebyshev', degree: 4 }],
    [{ preconditioner: inverse }, (r) => times(inverse, r)],
    [{ preconditioner: written }, (r) => times(inverse, r)],
    [{ preconditioner: async (r) => jacobi(uneven)(r) }, jacobi(uneven)],
  ];
  for (const [own, given] of cases) {
    const solver = await compileSolver(uneven, { ...options, ...own });
    const { x, polynomial, products } = await solver.solve(b, { iterationLimit: 6 });
    expect(polynomial?.degree).toBe(given ? undefined : (own.degree ?? 7));
    expect(products).toBe(1 + 6 * (1 + (polynomial?.degree ?? 0)));
    const expected = textbook(uneven, b, 6, given ?? chebyshev(uneven, polynomial!));
    expect(distance(x, expected)).toBeLessThan(1e-10 * norm(expected));

    const solution = await solver.solve(b, { tolerance: 1e-10, start: x });
    expect(solution).toMatchObject({ converged: true, target: options.target });
    expect(residualOf(uneven, solution.x, b) / solution.residual).toBeCloseTo(1, 2);
    // With no preconditioner it takes thousands.
    expect(solution.iterations).toBeLessThan(130);
  }
}

describe("each preconditioner takes the textbook's steps", () => {
  const plain = { tile: 'csr', order: 'given', threads: 2 } as const;
  test.each([
    ['js', plain],
    ['js', { tile: '3x3', order: 'breadth-first', threads: 3 }],
    ['wasm', { tile: 'ell', order: 'breadth-first', threads: 2 }],
  ] as const)('on %s as %o', (target, variant) => expectTextbook({ target, variant }));
  test.skipIf(!hasOpenmp)('on openmp', () => expectTextbook({ target: 'openmp', variant: plain }));
  test.skipIf(!hasCilk)('on cilk', () => expectTextbook({ target: 'cilk', variant: plain }));
});

describe("Chebyshev's polynomial", () => {
  const solve = (matrix: Matrix) =>
    conjugateGradients(matrix, noise(matrix.rows), { target: 'js', preconditioner: 'chebyshev' });

  test('has an interval that the scales of the rows do not widen', async () => {
    const equilibrated = scaled(uneven, (row) => Math.sqrt(scales[row]));
    const [own, best] = [await solve(uneven), await solve(equilibrated)];
    expect(own.polynomial?.high).toBeCloseTo(best.polynomial!.high, 9);
  });

  test('has a low degree where the diagonal dominates', async () => {
    const { polynomial } = await solve(shifted(grid([9, 9], false), 4));
    expect(polynomial).toEqual({ degree: 2, low: 0.5, high: 1.5 });
    expect(await solve(diagonal(9, (row) => 1 + row))).toMatchObject({ iterations: 1 });
  });

  test('stays positive definite where eigenvalues pass twice the diagonal', async () => {
    const matrix = coupled(triangles(12), 4);
    const { x, polynomial } = await solve(matrix);
    expect(polynomial?.high).toBeGreaterThan(3);
    expect(residualOf(matrix, x, noise(matrix.rows))).toBeLessThan(1e-8);
  });
});

test("a function gets the caller's own residual, and zeros to write to", async () => {
  const [large, seen] = [b.map((value) => 1e30 * value), [] as Float64Array[]];
  const preconditioner = (r: Float64Array, z: Float64Array) => {
    seen.push(r.slice(), z.slice());
    z.set(r);
  };
  const variant = { order: 'breadth-first' } as const;
  await conjugateGradients(uneven, large, {
    target: 'js',
    variant,
    preconditioner,
    iterationLimit: 2,
  });
  expect([seen[0], norm(seen[3]), seen.length]).toEqual([large, 0, 4]);
});

describe('a bad preconditioner', () => {
  test.skipIf(!hasOpenmp)('that transfers its arguments gets an error', async () => {
    const preconditioner = (r: Float64Array) => {
      const copy = r.slice();
      structuredClone(r, { transfer: [r.buffer as ArrayBuffer] });
      return copy;
    };
    await expect(
      conjugateGradients(uneven, b, { target: 'openmp', preconditioner }),
    ).rejects.toThrow("transferred the solver's own arrays");
  });

  const two = fromEntries(2, [
    [0, 0, 2],
    [1, 1, 3],
  ]);
  const full = (...values: number[]) =>
    fromEntries(
      2,
      values.map((it, n) => [n >> 1, n & 1, it]),
    );
  test.each<[object, RegExp]>([
    [
      { preconditioner: 'ilu' },
      /must be jacobi, chebyshev, a sparse matrix or a function, but is ilu/,
    ],
    [{ preconditioner: 'jacobi', degree: 2 }, /degree is only for the preconditioner chebyshev/],
    [{ preconditioner: 'chebyshev', degree: 0 }, /degree must be a whole number from 1/],
    [
      { preconditioner: 'jacobi', variant: { depth: 2 } },
      /preconditioner, variant.depth can only be 1/,
    ],
    [{ preconditioner: {} }, /the rows of the preconditioner must be/],
    [{ preconditioner: diagonal(3, () => 1) }, /has 3 rows, but the matrix has 2/],
    [{ preconditioner: full(1, 0, 0, NaN) }, /entry \(1, 1\) of the preconditioner is NaN/],
    [{ preconditioner: full(1, 0.5, 0, 1) }, /symmetric preconditioner, but entry \(0, 1\) is 0.5/],
    [
      { preconditioner: full(1, 0, 0, -1) },
      /preconditioner is not positive definite: its diagonal/,
    ],
    [
      { preconditioner: full(1, 3, 3, 1) },
      /preconditioner is not positive definite: step 1 .* -2.00/,
    ],
    [{ preconditioner: full(1e308, 0, 0, 1e308) }, /preconditioner overflowed in step 1/],
    [
      { preconditioner: () => undefined },
      /preconditioner is not positive definite: step 1 .* 0.00/,
    ],
    [
      { preconditioner: () => Float64Array.of(1, NaN) },
      /element 1 of the preconditioner's result in step 1 is NaN/,
    ],
    [{ preconditioner: () => Float64Array.of(1) }, /result in step 1 has 1 elements/],
    [{ preconditioner: () => [1, 1] }, /result in step 1 must be a Float64Array/],
  ])('is refused: %#', async (options, message) => {
    const solving = conjugateGradients(two, Float64Array.of(1, -1), { target: 'js', ...options });
    await expect(solving).rejects.toThrow(message);
    await expect(solving).rejects.toBeInstanceOf(InputError);
  });

  test('is refused by the powers', () =>
    expect(matrixPowers(two, noise(2), 1, { preconditioner: 'jacobi' } as object)).rejects.toThrow(
      'matrix powers take no preconditioner',
    ));

  test('that throws ends one solve, and spoils no other', async () => {
    let calls = 0;
    const preconditioner = (r: Float64Array) => {
      if (++calls === 3) throw new Error('mine');
      return jacobi(uneven)(r);
    };
    const solver = await compileSolver(uneven, { target: 'js', preconditioner });
    await expect(solver.solve(b)).rejects.toThrow('mine');
    expect(residualOf(uneven, (await solver.solve(b)).x, b)).toBeLessThan(1e-8);
  });
});
