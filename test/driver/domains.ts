// One small problem of each domain, through public imports, with its answer by plain loops.
import type { Inspection } from 'eggwright';
import { type SourceFile, sparseFromEntries } from 'eggwright/emit';
import { optimizeMixture } from 'eggwright/gmm';
import { breadthFirstSearch, Graph, kroneckerEdges } from 'eggwright/graph';
import { optimizeImage } from 'eggwright/image';
import { compilePowers } from 'eggwright/sparse';
import { optimizeTasks } from 'eggwright/tasks';
import { optimizeTensors } from 'eggwright/tensor';
import { planFft } from '../../packages/fft/index.js';
import { plainIteration, range, sample } from '../gmm/reference.js';
import { scaling } from '../tasks/scaling.js';

export interface Options {
  target?: never;
  tune?: number;
  inspect?: boolean;
  signal?: AbortSignal;
}

export interface Solved {
  plan: {
    cost?: number;
    tuned?: { candidates: number };
    inspection?: Inspection;
    emit(target: never): Promise<SourceFile[]>;
  };
  target: string;
  found: ArrayLike<number>;
  right: ArrayLike<number>;
}

const wave = (length: number, phase = 0) =>
  Float64Array.from({ length }, (_, n) => Math.sin(n * n + phase));
const sum = (count: number, term: (n: number) => number) =>
  range(count).reduce((all, n) => all + term(n), 0);

async function tensors({ target, signal, ...rest }: Options, grid = [1]): Promise<Solved> {
  // With no target, only much work is compiled.
  const n = target ? 12 : 400 + 150 * grid[0];
  const text = `range n = ${n} : i j k\nC[i,j] = A[i,k] * B[k,j] + A[j,i]`;
  const plan = await optimizeTensors(text, { target, signal, grid, ...rest });
  const program = await plan.compile(target, { signal });
  const [a, b] = [wave(n * n), wave(n * n, 1)];
  const inputs = { A: { shape: [n, n], data: a }, B: { shape: [n, n], data: b } };
  const { C } = await program.run(inputs, { signal }).finally(() => program.dispose());
  const right = range(144).map((at) => {
    const [i, j] = [Math.floor(at / n), at % n];
    return sum(n, (k) => a[i * n + k] * b[k * n + j]) + a[j * n + i];
  });
  return { plan, target: program.target, found: C.data.subarray(0, 144), right };
}

async function images({ target, signal, ...rest }: Options): Promise<Solved> {
  const text = `input a : f64[n]
    mask blur = [1, 2, 1]
    boundary zero
    b = conv(a * a, blur)
    output b`;
  const plan = await optimizeImage(text, { ranges: { n: 300 }, target, signal, ...rest });
  const kernel = await plan.compile(target, { signal });
  const a = wave(300);
  const { b } = await kernel.run({ a: { shape: [300], data: a } }, { signal });
  const square = (n: number) => (a[n] ?? 0) ** 2;
  const right = range(300).map((n) => square(n - 1) + 2 * square(n) + square(n + 1));
  return { plan, target: kernel.target, found: b.data, right };
}

async function mixtures(options: Options): Promise<Solved> {
  const size = {
    events: 200,
    dimensions: 2,
    components: 2,
    covariance: 'full',
    type: 'f64',
  } as const;
  const { events, start } = sample(size);
  const plan = await optimizeMixture(size, options);
  const { fit } = await plan.compile(undefined, options);
  const { mixture, target } = await fit(events, { start, iterationLimit: 1 });
  return { plan, target, found: mixture.means, right: plainIteration(start, events).means };
}

async function sparse(options: Options): Promise<Solved> {
  const [rows, x] = [range(40), wave(40)];
  const next = (row: number) => (row + 7) % 40;
  const values = [...rows.map(() => 3), ...rows.map(() => 0.5)];
  const matrix = sparseFromEntries(
    40,
    40,
    [...rows, ...rows],
    [...rows, ...rows.map(next)],
    values,
  );
  const plan = await compilePowers(matrix, 2, options);
  const { vectors } = await plan.run(x, options);
  const right = rows.map((row) => 9 * x[row] + 3 * x[next(row)] + x[next(next(row))] / 4);
  return { plan, target: plan.target, found: vectors[1], right };
}

async function graphs(options: Options): Promise<Solved> {
  const edges = kroneckerEdges(7);
  const run = await breadthFirstSearch(Graph.fromEdges(edges), edges.sources[0], options);
  const right = range(edges.vertices).map((vertex): number =>
    vertex === edges.sources[0] ? 0 : -1,
  );
  for (let level = 0; right.includes(level); level++)
    edges.sources.forEach((source, n) => {
      for (const [from, to] of [
        [source, edges.targets[n]],
        [edges.targets[n], source],
      ])
        if (right[from] === level && right[to] < 0) right[to] = level + 1;
    });
  return { plan: run, target: run.target, found: run.levels, right };
}

const doubling = scaling();

async function tasks(options: Options): Promise<Solved> {
  const inputs = { x: { shape: [20_000], data: wave(20_000) } };
  const plan = await optimizeTasks(doubling, { ...options, inputs });
  const compiled = await plan.compile(undefined, options);
  const { outputs } = await compiled.run(inputs, { signal: options.signal });
  const right = inputs.x.data.map((value) => 2 * value);
  return { plan, target: compiled.target, found: outputs.y.data, right };
}

export async function ffts(options: Options, length = 24): Promise<Solved> {
  const plan = await planFft({ length, signals: 3 }, options);
  const kernel = await plan.compile(undefined, options);
  const arrays = kernel.parameters.map(kernel.allocate);
  const [re, im] = [wave(3 * length), wave(3 * length, 1)];
  [re, im].forEach((part, n) => arrays[n].data.set(part));
  await kernel.run(arrays, options);
  const part = (shift: number) =>
    range(3 * length).map((at) =>
      sum(length, (n) => {
        const [from, angle] = [
          at - (at % length) + n,
          shift - (2 * Math.PI * ((n * at) % length)) / length,
        ];
        return re[from] * Math.cos(angle) - im[from] * Math.sin(angle);
      }),
    );
  const found = [...arrays[2].data, ...arrays[3].data];
  return { plan, target: kernel.target, found, right: [...part(0), ...part(-Math.PI / 2)] };
}

const CPUS = ['js', 'openmp', 'cilk', 'wasm'];

/** With the targets that each has. */
export const DOMAINS: [string, (options: Options) => Promise<Solved>, string[]][] = [
  ['tensors', tensors, [...CPUS, 'cuda']],
  ['tensors on a grid', (options) => tensors(options, [2]), ['js', 'mpi', 'rote']],
  ['images', images, [...CPUS, 'cuda']],
  ['mixtures', mixtures, [...CPUS, 'cuda']],
  ['sparse matrices', sparse, CPUS],
  ['graphs', graphs, CPUS],
  ['tasks', tasks, ['js', 'starpu', 'ocr']],
  ['FFTs, from outside', ffts, [...CPUS, 'cuda']],
];

export function errorOf({ found, right }: Solved): number {
  if (found.length !== right.length || right.length === 0) return Infinity;
  return Array.from(right).reduce(
    (most, value, n) => Math.max(most, Math.abs(value - found[n])),
    0,
  );
}
