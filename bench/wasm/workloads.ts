// The workloads of each part. All take and give ordinary typed arrays, so every call copies.
import { readFileSync } from 'node:fs';
import { fitMixture } from 'eggwright/gmm';
import { breadthFirstSearch, Graph, kroneckerEdges, shortestPaths } from 'eggwright/graph';
import { compileImage } from 'eggwright/image';
import { compileSolver } from 'eggwright/sparse';
import { einsum, optimizeTensors } from 'eggwright/tensor';
import { CASES, dataOf } from '../gmm/cases.js';
import { rootsOf } from '../graph/sides.js';
import { readExample } from '../image/pipelines.js';
import { inRepository } from '../peer-process.js';
import { grid, noise, varying } from '../sparse/matrices.js';
import type { Matrix, Workload } from './workload.js';

const BLUR = `input a : f32[rows, columns]
boundary clamp
mask smooth = [[1, 2, 1], [2, 4, 2], [1, 2, 1]] / 16
b = conv(a, smooth)
output b`;

const f64 = (shape: number[], seed: number): Matrix<Float64Array> => ({
  shape,
  data: noise(shape[0] * shape[1], seed),
});

const f32 = (shape: number[], seed: number): Matrix<Float32Array> => ({
  shape,
  data: new Float32Array(f64(shape, seed).data),
});

function product(type: 'f32' | 'f64', side: number): Workload {
  const [a, b] = [1, 2].map((seed) => (type === 'f32' ? f32 : f64)([side, side], seed));
  return {
    name: `product-${side}-${type}`,
    task: { kind: 'product', inputs: [a, b] },
    on: async (target) => async () => (await einsum('ij,jk->ik', a, b, { target })).data,
  };
}

function attention(length: number): Workload {
  const shape = [length, 64];
  const [Q, K, V] = [1, 2, 3].map((seed) => f32(shape, seed));
  return {
    name: `attention-${length}`,
    task: { kind: 'attention', inputs: [Q, K, V] },
    async on(target) {
      const text = readFileSync(inRepository('examples/fusion/attention.tensor'), 'utf8');
      const plan = await optimizeTensors(text, {
        shapes: { Q: shape, K: shape, V: shape },
        target,
      });
      const program = await plan.compile(target, { type: 'f32' });
      return async () => (await program.run({ Q, K, V })).O.data;
    },
  };
}

function image(kind: string, side: number): Workload {
  const a = f32([side, side], 1);
  return {
    name: `${kind}-${side}`,
    task: { kind, inputs: [a] },
    async on(target) {
      const text = kind === 'blur' ? BLUR : readExample(kind);
      const kernel = await compileImage(text, { shapes: { a: a.shape }, target });
      const output = { shape: a.shape, data: new Float32Array(a.data.length) };
      const outputs = { [kind === 'harris' ? 'response' : 'b']: output };
      return async () => (kernel.runSync({ a }, { outputs }), output.data);
    },
  };
}

function mixture(covariance: 'full' | 'diagonal', count: number): Workload {
  const { events, start } = dataOf({ ...CASES[0], covariance, events: count });
  const options = { start, iterationLimit: 2, tolerance: 0 };
  return {
    name: `em-${covariance}`,
    on: async (target) => async () =>
      (await fitMixture(events, { ...options, target })).mixture.means,
  };
}

function gradients(side: number): Workload {
  const [A, b] = [grid([side, side], false, varying), noise(side * side)];
  return {
    name: `cg-${side}`,
    async on(target) {
      const solver = await compileSolver(A, { target });
      return async () => (await solver.solve(b, { tolerance: 1e-14, iterationLimit: 20 })).x;
    },
  };
}

function searches(scale: number): Workload[] {
  const graph = Graph.fromEdges(kroneckerEdges(scale, { weighted: true }));
  const [root] = rootsOf(graph, 1);
  return [
    {
      name: `bfs-${scale}`,
      on: async (target) => async () => (await breadthFirstSearch(graph, root, { target })).levels,
    },
    {
      name: `paths-${scale}`,
      on: async (target) => async () => (await shortestPaths(graph, root, { target })).distances,
    },
  ];
}

/** @param shrink Divides each size. */
export const WORKLOADS: Readonly<Record<string, (shrink: number) => Workload[]>> = {
  products: (shrink) => [
    ...[128, 1024].map((side) => product('f32', side / shrink)),
    ...[128, 512].map((side) => product('f64', side / shrink)),
  ],
  tensors: (shrink) => [product('f32', 512 / shrink), attention(1024 / shrink)],
  images: (shrink) => ['blur', 'sobel', 'harris'].map((kind) => image(kind, 2048 / shrink)),
  mixtures: (shrink) => [mixture('full', 16_000 / shrink), mixture('diagonal', 64_000 / shrink)],
  sparse: (shrink) => [gradients(512 / shrink)],
  graphs: (shrink) => searches(16 - Math.log2(shrink)),
};
