import { spawnSync } from 'node:child_process';
import { compileSolver, conjugateGradients, type SparseOptions } from 'eggwright/sparse';
import { beforeAll, describe, expect, test } from 'vitest';
import { grid, noise, varying } from '../../bench/sparse/matrices.js';
import { Governor } from '../../domains/sparse/cg/depth.js';
import { chebyshevFor, spectrumOf, stepsWithin } from '../../domains/sparse/cg/round.js';
import { hasCilk, hasOpenmp, hasScipy } from '../toolchains.js';
import { diagonal, distance, fromEntries, HARD, residualOf, SMOOTH, times } from './reference.js';

const deep = { tile: 'ell', values: 'f64', blockRows: 400, depth: 4, threads: 1 } as const;
const inJs: SparseOptions = { target: 'js', variant: deep };

/** Counts through an operator, so that no product escapes. */
const SCIPY = `
import json, sys, numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import cg, LinearOperator
def solve(values, columns, starts, b):
    A, b, calls = csr_array((values, columns, starts), dtype=float), np.array(b), []
    counted = LinearOperator(A.shape, lambda v: calls.append(1) or A @ v, dtype=float)
    x, _ = cg(counted, b, rtol=1e-8, maxiter=10**5)
    return len(calls), np.linalg.norm(b - A @ x) / np.linalg.norm(b)
print(json.dumps([solve(*system) for system in json.load(sys.stdin)]))`;

describe.skipIf(!hasScipy || !hasOpenmp)(
  "reaches SciPy's residual in at most 10% more products",
  () => {
    const systems = Object.entries({ ...SMOOTH, ...HARD }).map(([name, make], at) => {
      const matrix = make();
      return { name, at, matrix, b: noise(matrix.rows) };
    });
    let theirs: [products: number, residual: number][];
    beforeAll(() => {
      const lists = systems.map(({ matrix: { values, columnIndices, rowStarts }, b }) =>
        [values, columnIndices, rowStarts, b].map((array) => [...array]),
      );
      const { stdout, stderr } = spawnSync('python3', ['-c', SCIPY], {
        input: JSON.stringify(lists),
      });
      if (stdout.length === 0) throw new Error(String(stderr));
      theirs = JSON.parse(String(stdout));
    });

    test.each(systems)('$name', async ({ name, at, matrix, b }) => {
      const [products, tolerance] = theirs[at];
      // The last digits of the two residuals differ where both stop at the same step.
      const options = { tolerance: 1.001 * tolerance, iterationLimit: 1e5 };
      const ours = await conjugateGradients(matrix, b, {
        target: 'openmp',
        variant: deep,
        ...options,
      });
      expect(ours.converged).toBe(true);
      expect(residualOf(matrix, ours.x, b) / ours.residual).toBeCloseTo(1, 1);
      expect(ours.products).toBeLessThanOrEqual(1.1 * products);
      if (name in SMOOTH) expect(ours.avoidingIterations).toBeGreaterThan(0.6 * ours.iterations);
    });
  },
);

describe('conjugate gradients', () => {
  const matrix = grid([30, 27], false, varying);
  const x = noise(matrix.rows);
  const b = times(matrix, x);

  async function expectSolved(options: SparseOptions) {
    const solution = await conjugateGradients(matrix, b, { ...options, tolerance: 1e-12 });
    expect(solution).toMatchObject({ stopReason: 'converged', target: options.target });
    expect(residualOf(matrix, solution.x, b)).toBeLessThan(1.01e-12);
    expect(distance(solution.x, x)).toBeLessThan(1e-8);
    expect(solution.products).toBeGreaterThan(solution.iterations);
    expect(solution.avoidingIterations > solution.iterations / 2).toBe(solution.variant.depth > 1);
  }

  test.each([
    { depth: 1 },
    { depth: 2, tile: '3x3', blockRows: 100, threads: 2 },
    { depth: 3, tile: 'csr', blockRows: 0, order: 'breadth-first' },
    { depth: 8, tile: 'diagonal', blockRows: 200, threads: 3 },
  ] as const)('solve on js as %o', (variant) => expectSolved({ target: 'js', variant }));

  const native = { depth: 6, tile: 'diagonal', blockRows: 200, threads: 2 } as const;
  test('solve on wasm', () => expectSolved({ target: 'wasm', variant: native }));
  test.skipIf(!hasOpenmp)('solve on openmp', () =>
    expectSolved({ target: 'openmp', variant: native }),
  );
  test.skipIf(!hasCilk)('solve on cilk', () => expectSolved({ target: 'cilk', variant: native }));

  test('stop at the iteration limit, with the iterate of plain steps and its true residual', async () => {
    const solvers = await Promise.all(
      [inJs, { ...inJs, variant: { depth: 1 } }].map((options) => compileSolver(matrix, options)),
    );
    for (const iterationLimit of [0, 1, 30, 31]) {
      const [ours, plain] = await Promise.all(
        solvers.map((one) => one.solve(b, { iterationLimit })),
      );
      expect(ours).toMatchObject({ converged: false, stopReason: 'iteration-limit' });
      expect(ours.iterations).toBe(iterationLimit);
      expect(ours.residual / residualOf(matrix, ours.x, b)).toBeCloseTo(1, 9);
      expect(distance(ours.x, plain.x)).toBeLessThan(1e-10);
    }
  });

  test('use a start, and leave it alone', async () => {
    const solver = await compileSolver(matrix, inJs);
    expect(await solver.solve(b, { start: x })).toMatchObject({ iterations: 0, products: 1, x });
    const start = x.map((value, at) => value + 1e-6 * Math.sin(at));
    const copy = start.slice();
    const [warm, cold] = [await solver.solve(b, { start }), await solver.solve(b)];
    expect(residualOf(matrix, warm.x, b)).toBeLessThan(1e-8);
    expect(warm.products).toBeLessThan(cold.products / 2);
    expect(start).toEqual(copy);
  });

  test('give zero for a zero right-hand side, whatever the start', async () => {
    const zero = new Float64Array(matrix.rows);
    const solution = await conjugateGradients(matrix, zero, { ...inJs, start: x });
    expect(solution).toMatchObject({ x: zero, residual: 0, converged: true, products: 0 });
  });

  test('solve systems of one row and of none', async () => {
    const one = await conjugateGradients(
      diagonal(1, () => 4),
      Float64Array.of(2),
      inJs,
    );
    expect(one).toMatchObject({ x: Float64Array.of(0.5), residual: 0, iterations: 1 });
    expect(
      (await conjugateGradients(fromEntries(0, []), new Float64Array(0), inJs)).converged,
    ).toBe(true);
  });

  test.each([
    [1, 1e300],
    [1, 1e-300],
    [1e100, 1],
    [1e-100, 1],
  ])('solve with A times %d and b times %d', async (ofA, ofB) => {
    const scaled = { ...matrix, values: matrix.values.map((value) => value * ofA) };
    const solution = await conjugateGradients(
      scaled,
      b.map((value) => value * ofB),
      inJs,
    );
    expect(
      distance(
        solution.x.map((value) => (value / ofB) * ofA),
        x,
      ),
    ).toBeLessThan(1e-4);
  });

  test('say so when rounding keeps the true residual above the tolerance', async () => {
    const { stopReason, residual, iterations } = await conjugateGradients(
      matrix,
      noise(matrix.rows, 5),
      { ...inJs, tolerance: 0 },
    );
    expect(stopReason).toBe('stagnated');
    expect(residual).toBeGreaterThan(1e-17);
    expect(residual).toBeLessThan(1e-14);
    expect(iterations).toBeLessThan(2 * matrix.rows);
  });

  test('end after an abort, and can be called again', async () => {
    const solver = await compileSolver(matrix, inJs);
    const controller = new AbortController();
    const solving = solver.solve(b, { signal: controller.signal });
    for (let turn = 0; turn < 200; turn++) await Promise.resolve();
    controller.abort(new Error('enough'));
    await expect(solving).rejects.toThrow('enough');
    expect((await solver.solve(b)).converged).toBe(true);
  });

  test.each([
    [
      [
        [0, 0, 1],
        [1, 1, -2],
      ],
      /not positive definite: its diagonal entry \(1, 1\) is -2/,
    ],
    [[[1, 1, 1]], /not positive definite: its diagonal entry \(0, 0\) is 0/],
    [
      [
        [0, 0, 1],
        [0, 1, 3],
        [1, 0, 3],
        [1, 1, 1],
      ],
      /not positive definite: step 1 found/,
    ],
    [
      [
        [0, 0, 1],
        [0, 1, 0.5],
        [1, 1, 1],
      ],
      /symmetric matrix, but entry \(0, 1\) is 0.5 and entry \(1, 0\) is 0/,
    ],
    [
      [
        [0, 0, 1],
        [1, 0, 0.5],
        [1, 1, 1],
      ],
      /entry \(0, 1\) is 0 and entry \(1, 0\) is 0.5/,
    ],
    [
      [
        [0, 0, 1],
        [1, 1, NaN],
      ],
      /entry \(1, 1\) of the matrix is NaN/,
    ],
  ])('refuse the matrix %j', (entries, message) =>
    expect(
      conjugateGradients(fromEntries(2, entries), Float64Array.of(1, -1), inJs),
    ).rejects.toThrow(message),
  );

  test('find a negative eigenvalue that only shows after many rounds', async () => {
    const laplacian = grid([40, 40], false);
    const values = laplacian.values.map((value) => (value > 0 ? value - 0.02 : value));
    await expect(conjugateGradients({ ...laplacian, values }, noise(1600), inJs)).rejects.toThrow(
      /not positive definite: step [2-9]\d found/,
    );
  });

  test('refuse bad vectors and options', async () => {
    const solver = await compileSolver(matrix, inJs);
    await expect(solver.solve(b.with(7, NaN))).rejects.toThrow(
      'element 7 of the right-hand side is NaN',
    );
    await expect(solver.solve(b, { start: x.with(0, NaN) })).rejects.toThrow(
      'element 0 of the start',
    );
    await expect(solver.solve(b.subarray(1))).rejects.toThrow('has 809 elements');
    await expect(solver.solve(b, { tolerance: NaN })).rejects.toThrow('tolerance must be');
    await expect(solver.solve(b, { iterationLimit: -1 })).rejects.toThrow('iterationLimit must be');
  });
});

describe('a round that breaks down', () => {
  const history = Array.from({ length: 24 }, (_, slot) => ({
    slot,
    rho: 1,
    alpha: 1,
    beta: 1,
    error: [1],
  }));
  const singular = Array.from({ length: 9 }, () => new Array<number>(9).fill(1));
  const round = stepsWithin(singular, history, chebyshevFor(spectrumOf(history), 4), 0, () => [1]);

  test('takes no step', () => expect(round.steps).toEqual([]));

  test('makes the next ones shallower, for a while', () => {
    const governor = new Governor(4);
    const depthAt = (iteration: number) => governor.depthFor(iteration, history, 1e10);
    expect(depthAt(200)).toBe(4);
    governor.review(200, 4, round);
    expect([201, 207, 300, 302].map(depthAt)).toEqual([1, 1, 2, 4]);
  });
});
