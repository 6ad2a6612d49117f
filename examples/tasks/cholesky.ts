// Tiled Cholesky factorization: the lower triangle of a becomes l, where l l' = a.
//
// `main` is the sequential algorithm, with each operation on tiles made a task. Tasks use a tile in
// the order in which they were created, so no dependence is written down.
import type { DenseArray } from 'eggwright/emit';
import { defineTasks, reads, updates } from 'eggwright/tasks';
import { noise } from './noise.js';

export const cholesky = defineTasks({
  name: 'cholesky',
  ranges: { n: {} },
  arrays: { a: { axes: ['n', 'n'], role: 'update' } },
  // The priorities hurry the chain along the diagonal, which all else waits for.
  tasks: {
    potrf: {
      takes: { pivot: updates(2) },
      priority: 2,
      run: ({ pivot }, { blas }) => blas.potrf(pivot),
    },
    trsm: {
      takes: { pivot: reads(2), below: updates(2) },
      priority: 1,
      run: ({ pivot, below }, { blas }) =>
        blas.trsm(pivot, below, { side: 'right', transposeA: true }),
    },
    syrk: {
      takes: { left: reads(2), diagonal: updates(2) },
      priority: 1,
      run: ({ left, diagonal }, { blas }) => blas.syrk(left, diagonal, { alpha: -1 }),
    },
    gemm: {
      takes: { left: reads(2), right: reads(2), target: updates(2) },
      run: ({ left, right, target }, { blas }) =>
        blas.gemm(left, right, target, { alpha: -1, transposeB: true }),
    },
  },
  main({ ranges: { n }, arrays: { a }, create }) {
    for (let k = 0; k < n.tiles; k++) {
      create.potrf({ pivot: a.tile(k, k) });
      for (let row = k + 1; row < n.tiles; row++)
        create.trsm({ pivot: a.tile(k, k), below: a.tile(row, k) });
      for (let i = k + 1; i < n.tiles; i++) {
        create.syrk({ left: a.tile(i, k), diagonal: a.tile(i, i) });
        for (let j = k + 1; j < i; j++)
          create.gemm({ left: a.tile(i, k), right: a.tile(j, k), target: a.tile(i, j) });
      }
    }
  },
});

/** A symmetric matrix of noise, which its heavy diagonal makes positive definite. */
export function choleskyProblem(n: number): { ranges: { n: number }; inputs: { a: DenseArray } } {
  const next = noise(1);
  const data = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < i; j++) data[i * n + j] = data[j * n + i] = next();
    data[i * n + i] = n;
  }
  return { ranges: { n }, inputs: { a: { shape: [n, n], data } } };
}
