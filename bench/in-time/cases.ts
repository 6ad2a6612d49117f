// The inputs of the suite. A plan whose arrays fit in memory is run, on inputs for which the result
// is known in closed form. Any other is emitted, which validates its program.
import { type Claim, EggwrightError } from 'eggwright';
import { fitMixture, type MixtureSize, optimizeMixture } from 'eggwright/gmm';
import { breadthFirstSearch, Graph } from 'eggwright/graph';
import { defineImage, type ImageSpecification, optimizeImage } from 'eggwright/image';
import { compileSolver, compilePowers } from 'eggwright/sparse';
import { type Block, defineTasks, optimizeTasks, type TaskGraph, updates } from 'eggwright/tasks';
import { optimizeTensors, type TensorOptions } from 'eggwright/tensor';
import { cholesky } from '../../examples/tasks/cholesky.js';
import { dynamics } from '../../examples/tasks/dynamics.js';
import { radar } from '../../examples/tasks/radar.js';
import { stencil } from '../../examples/tasks/stencil.js';
import { example } from '../ccsd/problem.js';
import { grid, type Matrix, shuffled, triangles } from '../sparse/matrices.js';

interface Planned {
  readonly plan: Claim & { readonly cost?: number };
  /** Until the plan, where the call goes on to compile it. */
  readonly seconds?: number;
  readonly check: () => Promise<'ran' | 'emitted'>;
}

/** Makes the input, and gives the call that is timed. */
type Case = () => (limit: { readonly timeLimit: number }) => Promise<Planned>;

const MOST = 2 ** 31 - 1;
const list = (count: number, item: (n: number) => string, separator = '\n'): string =>
  Array.from({ length: count }, (_, n) => item(n)).join(separator);
const filled = (
  shape: readonly number[],
  value: number,
): { shape: readonly number[]; data: Float64Array } => ({
  shape,
  data: new Float64Array(shape.reduce((a, b) => a * b, 1)).fill(value),
});

function expect(found: ArrayLike<number>, right: number): 'ran' {
  const wrong = Array.from(found).find((value) => !(Math.abs(value / right - 1) < 1e-6));
  if (wrong !== undefined) throw new EggwrightError(`the plan gives ${wrong}, and not ${right}`);
  return 'ran';
}

/** @param known The value of every element of every input, and then of every output. */
const tensor =
  (make: () => string, options: TensorOptions = {}, known?: [number, number]): Case =>
  () => {
    const text = make();
    return async (limit) => {
      const plan = await optimizeTensors(text, { ...options, ...limit });
      const check: Planned['check'] = async () => {
        if (!known) return plan.emit('mpi').then(() => 'emitted');
        const program = await plan.compile('js');
        const inputs = Object.entries(options.shapes ?? {}).map(
          ([name, shape]) => [name, filled(shape, known[0])] as const,
        );
        const outputs = await program.run(Object.fromEntries(inputs));
        await program.dispose();
        return expect(
          Object.values(outputs).flatMap(({ data }) => [...data]),
          known[1],
        );
      };
      return { plan, check };
    };
  };

/** @param known What an input of ones gives. */
const image =
  (make: () => string | ImageSpecification, shape: number[], known?: number): Case =>
  () => {
    const specification = make();
    return async (limit) => {
      const plan = await optimizeImage(specification, { shapes: { a: shape }, ...limit });
      const check: Planned['check'] = async () => {
        if (!known) return plan.emit('openmp').then(() => 'emitted');
        const { b } = await (await plan.compile('js')).run({ a: filled(shape, 1) });
        return expect(b.data, known);
      };
      return { plan, check };
    };
  };

const mixture =
  (size: MixtureSize): Case =>
  () =>
  async (limit) => {
    const plan = await optimizeMixture(size, { target: 'js', ...limit });
    const check: Planned['check'] = async () => {
      const events = filled([40, size.dimensions], 1);
      events.data.fill(3, 20 * size.dimensions);
      const fit = await fitMixture(events, { ...size, components: 1, plan, iterationLimit: 1 });
      return expect(fit.mixture.means, 2);
    };
    return { plan, check };
  };

const tasks =
  (make: () => TaskGraph, ranges: Record<string, number>): Case =>
  () => {
    const graph = make();
    return async (limit) => {
      const plan = await optimizeTasks(graph, { ranges, workers: 64, ...limit });
      return { plan, check: () => plan.emit('starpu').then(() => 'emitted') };
    };
  };

const sparse =
  (make: () => Matrix, powers?: number): Case =>
  () => {
    const matrix = make();
    const { rows, rowStarts, values } = matrix;
    const sums = Float64Array.from({ length: rows }, (_, row) =>
      values.subarray(rowStarts[row], rowStarts[row + 1]).reduce((a, b) => a + b, 0),
    );
    return async (limit) => {
      const options = { target: 'js', ...limit } as const;
      const plan = await (powers
        ? compilePowers(matrix, powers, options)
        : compileSolver(matrix, options));
      const check: Planned['check'] = async () => {
        const again = await compilePowers(matrix, 1, { target: 'js', variant: plan.variant });
        const { vectors } = await again.run(new Float64Array(rows).fill(1));
        return expect(
          [vectors[0].reduce((sum, value, row) => sum + Math.abs(value - sums[row]), 1)],
          1,
        );
      };
      return { plan, seconds: plan.seconds, check };
    };
  };

/** A step's e-graph does not grow with the graph, so there is no limit to give, and the whole search is timed. */
const search =
  (vertices: number): Case =>
  () => {
    const targets = Int32Array.from({ length: vertices - 1 }, (_, n) => n + 1);
    const graph = Graph.fromEdges({
      vertices,
      sources: targets.map((vertex) => (vertex - 1) >> 1),
      targets,
    });
    return async () => {
      const plan = await breadthFirstSearch(graph, 0, { target: 'js' });
      const check: Planned['check'] = () =>
        Promise.resolve(expect(plan.levels.slice(-1), Math.floor(Math.log2(vertices))));
      return { plan, check };
    };
  };

const chain = (): string => list(1999, (n) => `T${n + 1}[i,j] = T${n}[i,k] * A[k,j]`);
const square = { T0: [8, 8], A: [8, 8] };
const modes = list(32, (n) => `i${n}`, ',');
const many = (count: number, shape: number[]): Record<string, number[]> =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`x${n}`, shape]));

const BLUR = '[[1,2,1],[2,4,2],[1,2,1]] / 16';
const blurs =
  (count: number, mask = BLUR) =>
  (): string =>
    `input a : f64[rows, columns]\nmask m = ${mask}\ns0 = a\n${list(count, (n) => `s${n + 1} = conv(s${n}, m)`)}\nb = s${count}`;
const LARGE_MASK = `[${list(99, (row) => `[${list(101, (column) => String(1 + ((row * column) % 7)), ',')}]`, ',')}] / 40000`;
const heat = (): ImageSpecification =>
  defineImage({ dimensions: ['n'], steps: { count: 1e6, feeds: { a: 'b' } } }, ({ input }) => ({
    b: input('a', 'f64').conv([0.25, 0.5, 0.25]),
  }));

/** Each kind of task has a loop of its own, over one of 16 ranges and one of 64 arrays. */
function mostKinds(): TaskGraph {
  const named = <Value>(
    count: number,
    letter: string,
    make: (n: number) => Value,
  ): Record<string, Value> =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`${letter}${n}`, make(n)]));
  const loops = list(
    256,
    (n) =>
      `for (let t = 0; t < ranges.r${n % 16}.tiles; t++) create.k${n}({ x: arrays.a${n % 64}.tile(t) });`,
  );
  return defineTasks({
    ranges: named(16, 'r', () => ({})),
    arrays: named(64, 'a', (n) => ({ axes: [`r${n % 16}`], role: 'update' as const })),
    tasks: named(256, 'k', () => ({
      takes: { x: updates(1) },
      run({ x }: { x: Block<1> }) {
        for (let i = 0; i < x.length; i++) x[i] += 1;
      },
    })),
    main: new Function('{ ranges, arrays, create }', loops) as () => void,
  });
}

// prettier-ignore
export const CASES: Readonly<Record<string, Case>> = {
  'tensor: CCSD at 10 times the extents, 8x8x8x8': tensor(() => example('ccsd'), { ranges: { occupied: 500, virtual: 5000 }, grid: [8, 8, 8, 8] }),
  'tensor: CCSD, any grid of 40,960': tensor(() => example('ccsd'), { ranges: { occupied: 500, virtual: 5000 }, processes: 40_960 }),
  'tensor: CCSD under a memory limit': tensor(() => example('ccsd'), { ranges: { occupied: 50, virtual: 500 }, grid: [8, 8], memoryLimit: 1e11 }),
  'tensor: 1,999 products in a row': tensor(chain, { shapes: square }, [1 / 8, 1 / 8]),
  'tensor: the same on 2x2': tensor(chain, { shapes: square, grid: [2, 2] }, [1 / 8, 1 / 8]),
  'tensor: 1,000 addends': tensor(() => `y[i] = ${list(1000, (n) => `x${n}[i,k] * x${(n * 7 + 1) % 1000}[k,i]`, ' + ')}`, { shapes: many(1000, [4, 4]) }, [1, 4000]),
  'tensor: 1,000,000 characters': tensor(() => list(110, (n) => `y${n}[i] = ${list(1000, (m) => `x${(m * (n + 1)) % 997}[i]`, '+')}`), { shapes: many(997, [4]) }, [1, 1000]),
  'tensor: the same with products': tensor(() => list(60, (n) => `y${n}[i] = ${list(1000, (m) => `x${(m * (n + 1)) % 997}[i]*x${(m * 7 + n) % 997}[k]`, '+')}`), { shapes: many(997, [4]) }, [1, 4000]),
  'tensor: the same with 58,000 contractions': tensor(() => list(58, (n) => `y${n} = ${list(1000, (m) => `x${(m * (n + 1)) % 997}[k]*x${(m * 7 + n) % 997}[k]`, '+')}`), { shapes: many(997, [4]) }, [1, 4000]),
  'tensor: the same with 480,000 scalars': tensor(() => list(2000, (n) => `a${n}=b${'*b'.repeat(60)}${'+b'.repeat(180)}`), { shapes: { b: [] } }, [1, 181]),
  'tensor: 1,000 factors': tensor(() => `s = ${list(1000, (n) => `x${n}[i${n},i${(n + 1) % 1000}]`, ' * ')}`, { shapes: many(1000, [4, 4]) }, [1 / 4, 1]),
  'tensor: 32 modes': tensor(() => `range n = 2 : ${modes.replaceAll(',', ' ')}\ny[${modes}] = x[${modes}] * z[${list(32, (n) => `i${31 - n}`, ',')}]`, { grid: [2, 2] }),
  'tensor: brackets 32 deep': tensor(() => `y[i] = ${list(32, (n) => `x${n}[i] * (1 + `, '')}x0[i]${')'.repeat(32)}`, { shapes: many(32, [4]) }, [1, 33]),
  'tensor: extents of 2^31 - 1': tensor(() => `range n = ${MOST} : i\ns = x[i] * y[i]`, { grid: [64] }),
  'image: 100 blurs, 4096 x 4096': image(blurs(100), [4096, 4096]),
  'image: 100 blurs, 64 x 64': image(blurs(100), [64, 64], 1),
  'image: 5,000 operations': image(blurs(4998), [16, 16], 1),
  'image: 200,000 names and operations': image(() => `input a : f64[n]\n${list(39_000, (n) => `u${n} = a + a`)}\nb = u0\noutput b`, [64], 2),
  'image: 1,000,000 weights': image(blurs(98, LARGE_MASK), [512, 512]),
  'image: 1,000,000 time steps': image(heat, [32], 1),
  'image: 2^31 - 1 points': image(blurs(3), [46_340, 46_340]),
  'gmm: 10^7 events, 1,280 components': mixture({ events: 1e7, dimensions: 19, components: 1280 }),
  'gmm: 1,024 dimensions, 2^24 components': mixture({ events: MOST, dimensions: 1024, components: 2 ** 24 }),
  'gmm: 4,096 dimensions, diagonal': mixture({ events: MOST, dimensions: 4096, components: 2 ** 24, covariance: 'diagonal' }),
  'tasks: Cholesky of 30,720': tasks(() => cholesky, { n: 30_720 }),
  'tasks: stencil of 2^31 - 1': tasks(() => stencil, { n: MOST }),
  'tasks: radar of 2,560 x 2,560': tasks(() => radar, { rows: 2560, columns: 2560, pulses: 1280 }),
  'tasks: dynamics of 120^3 cells': tasks(() => dynamics, { x: 120, y: 120, z: 120, times: 41 }),
  'tasks: 256 kinds, 64 arrays, 16 ranges': tasks(mostKinds, Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`r${n}`, 1e7]))),
  'sparse: shuffled mesh of 10^6 rows': sparse(() => shuffled(triangles(1000))),
  'sparse: grid of 10^7 rows': sparse(() => grid([3163, 3163], false)),
  'sparse: 2^20 powers': sparse(() => grid([1000, 1000], false), 2 ** 20),
  'graph: search of a tree of 2^23 vertices': search(2 ** 23),
};
