// The instrumented build of task graphs, and the loops and formulas that stand for BLAS calls.
import { compileTasks, defineTasks, reads, updates } from 'eggwright/tasks';
import { describe, expect, test } from 'vitest';
import { blasWork } from '../../emit/tasks/blas.js';
import { allStatements, viewsOfCall } from '../../emit/tasks/inspect.js';
import { loadJavaScriptTasks } from '../../emit/tasks/js/index.js';
import { Random } from '../random.js';
import { callOf, creationCase } from './random-cases.js';
import { byCreation } from './random.js';

type Matrix = number[][];

const transposed = (a: Matrix): Matrix => a[0].map((_, j) => a.map((row) => row[j]));
const lower = (a: Matrix): Matrix => a.map((row, i) => row.map((x, j) => (j <= i ? x : 0)));
const product = (a: Matrix, b: Matrix): Matrix =>
  a.map((row) => transposed(b).map((column) => row.reduce((sum, x, k) => sum + x * column[k], 0)));
const combined = (alpha: number, a: Matrix, beta: number, b: Matrix): Matrix =>
  a.map((row, i) => row.map((x, j) => alpha * x + beta * b[i][j]));
const above = (a: Matrix): number[] => a.flatMap((row, i) => row.slice(i + 1));

function expectClose(found: Matrix, expected: Matrix): void {
  const errors = combined(1, found, -1, expected).flat();
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1e-10);
}

describe('BLAS calls', () => {
  const takes = { which: reads(1, 'i32'), a: updates(2), b: updates(2), c: updates(2) };
  const graph = defineTasks({
    ranges: { a0: {}, a1: {}, b0: {}, b1: {}, c0: {}, c1: {} },
    arrays: {
      which: { axes: [1], type: 'i32', role: 'input' },
      a: { axes: ['a0', 'a1'], role: 'update' },
      b: { axes: ['b0', 'b1'], role: 'update' },
      c: { axes: ['c0', 'c1'], role: 'update' },
    },
    tasks: {
      call: {
        takes,
        run({ which, a, b, c }, { blas }) {
          const chosen = which[0];
          if (chosen === 0) blas.gemm(a, b, c);
          if (chosen === 1) blas.gemm(a, b, c, { transposeA: true, alpha: 2, beta: 0 });
          if (chosen === 2) blas.gemm(a, b, c, { transposeB: true, alpha: -1, beta: 0.5 });
          if (chosen === 3)
            blas.gemm(a, b, c, { transposeA: true, transposeB: true, alpha: chosen, beta: chosen });
          if (chosen === 4) blas.syrk(a, c, { alpha: -1 });
          if (chosen === 5) blas.trsm(a, b);
          if (chosen === 6) blas.trsm(a, b, { transposeA: true });
          if (chosen === 7) blas.trsm(a, b, { side: 'right' });
          if (chosen === 8) blas.trsm(a, b, { side: 'right', transposeA: true });
          if (chosen === 9) blas.potrf(a);
        },
      },
    },
    main({ arrays: { which, a, b, c }, create }) {
      create.call({ which: which.tile(), a: a.tile(0, 0), b: b.tile(0, 0), c: c.tile(0, 0) });
    },
  });
  const runner = loadJavaScriptTasks(graph.program);
  const calls = allStatements(graph.program.kinds[1].body).filter((it) => it.kind === 'blas');

  type Operands = Record<'a' | 'b' | 'c', Matrix>;
  // Each gives the shapes of a, b and c, and two matrices that must be equal.
  const CASES: [string, number[], (given: Operands, left: Operands) => [Matrix, Matrix]][] = [
    ['gemm', [3, 5, 5, 4, 3, 4], ({ a, b, c }, left) => [left.c, combined(1, product(a, b), 1, c)]],
    [
      'gemm of a transposed',
      [5, 3, 5, 4, 3, 4],
      ({ a, b, c }, left) => [left.c, combined(2, product(transposed(a), b), 0, c)],
    ],
    [
      'gemm of b transposed',
      [3, 5, 4, 5, 3, 4],
      ({ a, b, c }, left) => [left.c, combined(-1, product(a, transposed(b)), 0.5, c)],
    ],
    [
      'gemm of both transposed',
      [5, 3, 4, 5, 3, 4],
      ({ a, b, c }, left) => [left.c, combined(3, transposed(product(b, a)), 3, c)],
    ],
    [
      'syrk',
      [4, 7, 1, 1, 4, 4],
      ({ a, c }, left) => [left.c, combined(-1, lower(product(a, transposed(a))), 1, c)],
    ],
    ['trsm', [5, 5, 5, 3, 1, 1], ({ a, b }, left) => [product(lower(a), left.b), b]],
    [
      'trsm transposed',
      [5, 5, 5, 3, 1, 1],
      ({ a, b }, left) => [product(transposed(lower(a)), left.b), b],
    ],
    ['trsm on the right', [5, 5, 3, 5, 1, 1], ({ a, b }, left) => [product(left.b, lower(a)), b]],
    [
      'trsm transposed on the right',
      [5, 5, 3, 5, 1, 1],
      ({ a, b }, left) => [product(left.b, transposed(lower(a))), b],
    ],
    [
      'potrf',
      [7, 7, 1, 1, 1, 1],
      ({ a }, left) => [lower(product(lower(left.a), transposed(lower(left.a)))), lower(a)],
    ],
  ];

  test.each(CASES.map(([name, shapes, sides], chosen) => ({ name, shapes, sides, chosen })))(
    '$name is right, and its formulas equal its counts',
    async ({ shapes, sides, chosen }) => {
      const random = new Random(chosen);
      const names = ['a', 'b', 'c'] as const;
      const shapeOf = (name: string): number[] => {
        const place = 2 * 'abc'.indexOf(name);
        return shapes.slice(place, place + 2);
      };
      // Each operand is the first tile of an array with one more row and column.
      const operands = (value: (name: string, i: number, j: number) => number): Operands => {
        const [a, b, c] = names.map((name) =>
          Array.from({ length: shapeOf(name)[0] }, (_, i) =>
            Array.from({ length: shapeOf(name)[1] }, (_, j) => value(name, i, j)),
          ),
        );
        return { a, b, c };
      };
      const given = operands((_, i, j) => random.next() + (i === j ? 8 : 0));
      const padded = names.map((name) => {
        const data = new Float64Array((shapeOf(name)[0] + 1) * (shapeOf(name)[1] + 1)).fill(NaN);
        // With a beta of 0, c must not be read.
        if (name !== 'c' || chosen !== 1)
          given[name].forEach((row, i) => data.set(row, i * (row.length + 1)));
        return data;
      });
      const blocks = [[1], [1, 1], [1, 1], [1, 1]];
      const layout = { extents: shapes.map((side) => side + 1), tiles: shapes, blocks, fusion: [] };
      const census = await runner.count({
        layout,
        arrays: [Int32Array.of(chosen), ...padded],
        workers: 1,
      });
      const left = operands(
        (name, i, j) => padded['abc'.indexOf(name)][i * (shapeOf(name)[1] + 1) + j],
      );
      expectClose(...sides(given, left));
      expect(above(left.a)).toEqual(above(given.a));

      const { flops, loads, stores } = blasWork(calls[chosen], ({ name }) => shapeOf(name));
      expect(census.tasks[1]).toMatchObject({
        flops,
        loads: loads.reduce((a, b) => a + b, 1),
        stores,
      });
      viewsOfCall(calls[chosen]).forEach((view, n, { length }) => {
        const block = census.blocks.find(({ name }) => name === `${view.name}[0,0]`);
        expect(block?.bytesAccessed).toBe(8 * (loads[n] + (n === length - 1 ? stores : 0)));
      });
    },
  );
});

test('only what is run is counted', async () => {
  const graph = defineTasks({
    ranges: { n: { extent: 6, tile: 6 } },
    arrays: { x: { axes: ['n'], role: 'update' } },
    tasks: {
      scan: {
        takes: { x: updates(1) },
        run({ x }, { block }) {
          const sum = block([1], 'f32');
          for (let i = 0; i < x.length; i++) {
            const value = x[i];
            if (value === 9) break;
            if (value > 0 && x[0] * value < 5) sum[0] = 1;
            x[i] += value < 0 ? -value : Math.sqrt(value) + x[0];
          }
        },
      },
    },
    main({ arrays: { x }, create }) {
      create.scan({ x: x.tile(0) });
    },
  });
  const { plan } = await compileTasks(graph, { target: 'js', workers: 1 });
  const data = Float64Array.of(0, -1, 4, -2, 9, 1);
  const { tasks, blocks } = await plan.count({ x: { shape: [6], data } });
  // Five values are seen and four added to. One is positive, and two are not negative.
  const [flops, loads, stores] = [4 + 1 + 2 * 2, 5 + 4 + 1 + 2, 4];
  expect(tasks[1]).toMatchObject({ name: 'scan(x[0])', flops, loads, stores: stores + 1 });
  expect(blocks).toEqual([
    { name: 'x[0]', bytes: 48, bytesAccessed: 8 * (loads + stores), tasks: 1 },
    { name: 'sum', bytes: 4, bytesAccessed: 4, tasks: 1 },
  ]);
});

test('counting changes no result, and the grain changes no work', async () => {
  const runner = loadJavaScriptTasks(byCreation.program);
  let fewer = 0;
  for (let number = 0; number < 20; number++) {
    const own = creationCase(number);
    const totals = [];
    for (const grain of [own.grain, { ...own.grain, blocks: {}, fusion: {} }]) {
      const call = callOf(byCreation, { ...own, grain });
      const { tasks } = await runner.count(call);
      expect(call.named.a).toEqual(own.expected.a);
      expect(tasks.every(({ after }, place) => after.every((it) => it < place))).toBe(true);
      const work = (['flops', 'loads', 'stores'] as const).map((part) =>
        tasks.reduce((sum, task) => sum + task[part], 0),
      );
      totals.push({ work, tasks: tasks.length });
    }
    expect(totals[0].work).toEqual(totals[1].work);
    if (totals[0].tasks < totals[1].tasks) fewer++;
  }
  expect(fewer).toBeGreaterThan(5);
});
