// C++ for StarPU as a user gets it: built by its own instructions, and its BLAS calls against
// plain products, on triangles large enough to be halved.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineTasks, reads, updates, writes } from 'eggwright/tasks';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findStarpu } from '../../emit/native/starpu.js';
import type { TaskRunner } from '../../emit/tasks/runner.js';
import { loadTasks, printTasks } from '../forms.js';
import { Random } from '../random.js';
import { hasStarpu } from '../toolchains.js';

describe.skipIf(!hasStarpu)('a file for StarPU', () => {
  const graph = defineTasks({
    name: 'running "sums" */ \\',
    ranges: { n: {} },
    arrays: {
      int: { axes: ['n'], type: 'i32', role: 'input' },
      workers: { axes: [{ tilesOf: 'n' }] },
      Σ: { axes: [1], role: 'output' },
    },
    tasks: {
      'sum "%s"\n': {
        takes: { task: reads(1, 'i32'), ew: writes(1), unused: 'real' },
        run({ task, ew }, { fail }) {
          let Kind = 0;
          for (let i = 0; i < task.length; i++) {
            if (task[i] < 0) fail('é ', task[i] / 3, ' ', 1e21, ' ', 1.5e-7, ' ', 0.00012);
            Kind += task[i];
          }
          ew[0] = Kind;
        },
      },
      delete: {
        takes: { all: reads(1), total: updates(1) },
        run({ all, total }) {
          for (let i = 0; i < all.length; i++) total[0] += all[i];
        },
      },
    },
    main({ ranges: { n }, arrays, create }) {
      for (let t = 0; t < n.tiles; t++)
        create['sum "%s"\n']({ task: arrays.int.tile(t), ew: arrays.workers.tile(t), unused: 0.5 });
      create.delete({ all: arrays.workers, total: arrays.Σ.tile() });
    },
  });
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-starpu-'));
  afterAll(() => rmSync(folder, { recursive: true }));

  const MAIN = `#include "sums.cpp"
int main() {
  int32_t values[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  double total = 99;
  const auto sound = plans::sums(values, &total);
  printf("%g in %d tasks%s|", total, int(sound.tasks), sound.failure.c_str());
  values[7] = -1;
  printf("%s", plans::sums(values, &total, 1).failure.c_str());
}`;

  test('builds with no warning, keeps names as text, runs silently and exits', async () => {
    const layout = { extents: [10], tiles: [3], blocks: [[2], [1], [1]], fusion: [2] };
    const files = await printTasks(graph.program, layout, 'starpu', { name: 'sums' });
    for (const { name, text } of [...files, { name: 'main.cpp', text: MAIN }])
      writeFileSync(join(folder, name), text);
    const [compiler, ...words] = /^\/\/ +(g\+\+ .*) \$\(pkg-config/m
      .exec(files[0].text)![1]
      .split(' ');
    const { flags, libraries } = findStarpu();
    const quickly = ['-O0', '-Wall', '-Wextra', '-Werror'];
    execFileSync(compiler, [...words, ...quickly, ...flags, ...libraries], { cwd: folder });
    const env = { ...process.env, STARPU_HOME: folder };
    expect(spawnSync(join(folder, 'a.out'), { env, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
      stdout: `55 in 4 tasks|task sum "%s"\n(int[2], workers[2], 0.5) failed: é ${-1 / 3} 1e+21 1.5e-7 0.00012`,
    });
  });
});

describe.skipIf(!hasStarpu)('BLAS calls on StarPU', () => {
  const graph = defineTasks({
    ranges: { m: {}, n: {}, p: {}, q: {} },
    arrays: {
      which: { axes: [1], type: 'i32', role: 'input' },
      a: { axes: ['m', 'n'], role: 'update' },
      b: { axes: ['p', 'q'], role: 'update' },
      single: { axes: ['m', 'n'], type: 'f32', role: 'update' },
    },
    tasks: {
      call: {
        takes: { which: reads(1, 'i32'), a: updates(2), b: updates(2), single: updates(2, 'f32') },
        run({ which, a, b, single }, { blas }) {
          if (which[0] === 0) blas.trsm(a, b);
          if (which[0] === 1) blas.trsm(a, b, { transposeA: true });
          if (which[0] === 2) blas.trsm(a, b, { side: 'right' });
          if (which[0] === 3) blas.trsm(a, b, { side: 'right', transposeA: true });
          if (which[0] === 4) blas.potrf(a);
          if (which[0] === 5) blas.potrf(single);
          if (which[0] === 6) blas.syrk(b, a, { alpha: -2, beta: 0.5 });
          if (which[0] === 7) blas.gemm(b, b, a, { transposeA: true, alpha: 3, beta: 0 });
        },
      },
    },
    main({ arrays: { which, a, b, single }, create }) {
      create.call({
        which: which.tile(),
        a: a.tile(0, 0),
        b: b.tile(0, 0),
        single: single.tile(0, 0),
      });
    },
  });
  let runner: TaskRunner;
  beforeAll(async () => void (runner = await loadTasks(graph.program, 'starpu')));

  type Entry = (i: number, j: number) => number;
  const [N, SIDES] = [131, 37];
  const at =
    (data: ArrayLike<number>, columns = N): Entry =>
    (i, j) =>
      data[i * (columns + 1) + j];
  const lower =
    (a: Entry): Entry =>
    (i, j) =>
      j <= i ? a(i, j) : 0;
  const turned =
    (a: Entry): Entry =>
    (i, j) =>
      a(j, i);
  const times =
    (a: Entry, b: Entry, depth = N): Entry =>
    (i, j) => {
      let sum = 0;
      for (let k = 0; k < depth; k++) sum += a(i, k) * b(k, j);
      return sum;
    };

  function distance(found: Entry, expected: Entry, rows = N, columns = N): number {
    let most = 0;
    for (let i = 0; i < rows; i++)
      for (let j = 0; j < columns; j++)
        most = Math.max(most, Math.abs(found(i, j) - expected(i, j)));
    return most;
  }

  /** Each operand is the first tile of an array with one more row and column. */
  async function call(which: number, [p, q]: number[], spoil?: (a: Float64Array) => void) {
    const random = new Random(which);
    const a = new Float64Array((N + 1) ** 2).map((_, n) => random.next() + (n % (N + 2) ? 0 : 40));
    const b = new Float64Array((p + 1) * (q + 1)).map(() => random.next());
    spoil?.(a);
    const left = [a.slice(), b.slice(), Float32Array.from(a)];
    const tiles = [N, N, p, q];
    const blocks = [[1], [1, 1], [1, 1], [1, 1]];
    const layout = { extents: tiles.map((side) => side + 1), tiles, blocks, fusion: [] };
    await runner.run({ layout, arrays: [Int32Array.of(which), ...left], workers: 2 });
    const [newA, newB, newSingle] = [at(left[0]), at(left[1], q), at(left[2])];
    return { a: at(a), b: at(b, q), newA, newB, newSingle };
  }

  test.each([0, 1, 2, 3])('trsm solves in form %i, and only within its tile', async (which) => {
    const [p, q] = which < 2 ? [N, SIDES] : [SIDES, N];
    const { a, b, newB } = await call(which, [p, q]);
    const triangle = which % 2 ? turned(lower(a)) : lower(a);
    const product = which < 2 ? times(triangle, newB) : times(newB, triangle);
    const framed: Entry = (i, j) => (i < p && j < q ? product(i, j) : newB(i, j));
    expect(distance(framed, b, p + 1, q + 1)).toBeLessThan(1e-13);
  });

  test.each([
    { which: 4, result: 'newA', tolerance: 1e-12 },
    { which: 5, result: 'newSingle', tolerance: 1e-4 },
  ] as const)('potrf factors to $tolerance, and leaves the upper triangle', async (chosen) => {
    const { a, [chosen.result]: found } = await call(chosen.which, [1, 1]);
    const product = times(lower(found), turned(lower(found)));
    const both: Entry = (i, j) => (j <= i ? product(i, j) : found(i, j));
    expect(distance(both, a)).toBeLessThan(chosen.tolerance);
  });

  test.each([-1, NaN])('potrf fails at a pivot of %d', async (pivot) => {
    const spoil = (a: Float64Array): void => void (a[100 * (N + 2)] = pivot);
    await expect(call(4, [1, 1], spoil)).rejects.toThrow(/not positive definite.*\b10[01]\b/);
  });

  test('syrk and gemm scale and transpose', async () => {
    const one = await call(6, [N, SIDES]);
    const square = times(one.b, turned(one.b), SIDES);
    const updated: Entry = (i, j) => (j <= i ? one.a(i, j) / 2 - 2 * square(i, j) : one.a(i, j));
    expect(distance(one.newA, updated)).toBeLessThan(1e-12);
    const { b, newA } = await call(7, [SIDES, N], (a) => a.fill(NaN));
    expect(distance(newA, (i, j) => 3 * times(turned(b), b, SIDES)(i, j))).toBeLessThan(1e-12);
  });
});
