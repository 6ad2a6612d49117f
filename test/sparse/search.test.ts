import { defaultProfile, type MachineProfile, type SparseMatrix } from 'eggwright/emit';
import { compilePowers, compileSolver } from 'eggwright/sparse';
import { describe, expect, test, vi } from 'vitest';
import { coupled, grid, noise, shuffled, triangles, varying } from '../../bench/sparse/matrices.js';
import { powersOf, solverOf } from '../../domains/sparse/specializer.js';
import { taskOn } from '../../domains/sparse/task.js';
import { requestFor } from '../forms.js';
import { distance, residualOf, times } from './reference.js';

/** A machine on which small matrices are larger than the cache. */
const caches = { own: 2 ** 18, shared: 2 ** 19 };
const slowMemory = { ...defaultProfile, memory: 8 * defaultProfile.memory };
const fastMemory = { ...defaultProfile, memory: defaultProfile.memory / 50 };

async function chosen(
  matrix: SparseMatrix,
  {
    powers,
    products = 1e5,
    profile = slowMemory,
  }: { powers?: number; products?: number; profile?: MachineProfile } = {},
) {
  return taskOn(matrix, { powers, isLent: true }, { caches, target: 'wasm' }).perform(
    async (task) => {
      const { search } = (powers ? powersOf : solverOf)(task, { products });
      return (await search(await requestFor('openmp', { profile })))[0].variant;
    },
  );
}

describe('the extractor chooses', () => {
  const plane = grid([400, 400], false, varying);
  const mesh = shuffled(triangles(400));

  test('tiles from the structure', async () => {
    const usual = { profile: defaultProfile };
    expect(await chosen(plane, usual)).toMatchObject({
      tile: 'symmetric',
      order: 'given',
      values: 'f64',
    });
    expect((await chosen(plane, { ...usual, powers: 1 })).tile).toBe('diagonal');
    expect((await chosen(coupled(shuffled(triangles(40)), 3))).tile).toBe('3x3');
    expect((await chosen(mesh)).tile).toMatch(/csr|ell/);
    expect((await chosen(grid([100, 100], false))).values).toBe('f32');
  });

  test('cache blocks where memory is slow, and plain products where it is fast', async () => {
    const { blockRows, depth } = await chosen(plane);
    expect([blockRows > 0, depth > 1]).toEqual([true, true]);
    expect(await chosen(plane, { profile: fastMemory })).toMatchObject({ blockRows: 0, depth: 1 });
  });

  test('plain products where ghosts would outnumber the rows', async () => {
    expect((await chosen(grid([30, 30, 30], true, varying))).blockRows).toBe(0);
  });

  test('blocks for rows in any order, but no set-up that one call cannot repay', async () => {
    expect((await chosen(mesh, { powers: 8 })).blockRows).toBeGreaterThan(0);
    const once = await chosen(mesh, { powers: 2, products: 2 });
    expect(once).toMatchObject({ order: 'given', blockRows: 0 });
  });

  test('another order for plain products with a shuffled matrix', async () => {
    expect((await chosen(mesh, { powers: 1 })).order).toBe('breadth-first');
  });

  test('threads only for enough work', async () => {
    expect((await chosen(plane)).threads).toBe(2);
    expect((await chosen(grid([5, 5], false))).threads).toBe(1);
  });
});

test('the tuner settles on a variant that is right, and remembers it', async () => {
  const matrix = grid([12, 12], false, varying);
  const [b, options] = [noise(144), { target: 'js', tune: 2 } as const];
  const [solver, kernel] = await Promise.all([
    compileSolver(matrix, options),
    compilePowers(matrix, 2, options),
  ]);
  expect(residualOf(matrix, (await solver.solve(b)).x, b)).toBeLessThan(1e-8);
  expect(distance((await kernel.run(b)).vectors[0], times(matrix, b))).toBeLessThan(1e-13);
  expect((await compileSolver(matrix, options)).variant).toEqual(solver.variant);
});

test('the example solves its Matrix Market file', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  const { argv } = process;
  process.argv = argv.slice(0, 2);
  try {
    await import('../../examples/sparse/solve.js');
    expect(log.mock.calls.join('\n')).toMatch(/108 rows.*converged.*largest error \d\.\de-1\d/s);
  } finally {
    process.argv = argv;
    log.mockRestore();
  }
});
