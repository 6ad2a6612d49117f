// Packed contractions, Gram matrices and inputs that are handed over packed.
import { describe, expect, test } from 'vitest';
import { checkSoundness, formatSoundness } from 'eggwright';
import type { DenseArray, DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, type TensorOptions, type TensorPlan } from 'eggwright/tensor';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import { prepare } from '../../domains/tensor/search.js';
import { Deadline } from '../../src/extract/deadline.js';
import { nvccMessages, onEmulationAndGpu } from '../emit/cuda-devices.js';
import { hasCilk, hasMpi, hasNvcc, hasOpenmp, hasRote } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { underArbitraryPrices } from './arbitrary.js';
import { Random } from './random.js';
import { symmetricProblem, type SymmetricProblem } from './symmetric-problems.js';

const cost = 'multiplications';
const seeds = (first: number, count: number) =>
  Array.from({ length: count * Number(process.env.SAMPLES ?? 1) }, (_, offset) => first + offset);
const pairs = (side: number, sign: number) => (side * (side + sign)) / 2;

const RANGES = 'range o = 30 : i j\nrange v = 200 : a b e f\n';
const LADDER = `${RANGES}R[i,j,a,b] = 0.5 * t[i,j,e,f] * W[a,b,e,f]\nconstant W\n`;
const SPIN_ORBITAL = `${LADDER}
  symmetry t[i,j,a,b] = -t[j,i,a,b] = -t[i,j,b,a]
  symmetry W[a,b,e,f] = -W[b,a,e,f] = -W[a,b,f,e]`;
const CLOSED_SHELL = `${LADDER}
  symmetry t[i,j,a,b] = t[j,i,b,a]
  symmetry W[a,b,e,f] = W[e,b,a,f] = W[b,a,f,e]`;
const GRAM = 'range n = 100 : i j\nrange m = 5000 : q\nG[i,j] = B[q,i] * B[q,j]';

describe('the multiplications that are really done', () => {
  const done = ({ steps }: TensorPlan) => steps.reduce((sum, it) => sum + it.operations, 0) / 2;
  test.each([
    ['the spin-orbital ladder', SPIN_ORBITAL, pairs(30, -1) * pairs(200, -1) ** 2],
    [
      'the closed-shell ladder',
      CLOSED_SHELL,
      pairs(30, 1) * pairs(200, 1) ** 2 + pairs(30, -1) * pairs(200, -1) ** 2,
    ],
    ['a Gram matrix', GRAM, pairs(100, 1) * 5000],
    [
      'a Gram matrix of packed pairs',
      'range n = 9 : a b c d\nrange m = 7 : q\nV[a,b,c,d] = B[q,a,b] * B[q,c,d]\nsymmetry B[q,a,b] = B[q,b,a]',
      pairs(pairs(9, 1), 1) * 7,
    ],
    [
      'the square of a symmetric matrix',
      'range n = 9 : i j k\nC[i,j] = S[i,k] * S[k,j]\nsymmetry S[i,j] = S[j,i]',
      pairs(9, 1) * 9,
    ],
  ])('%s', async (_, text, expected) => {
    const plan = await optimizeTensors(text, { cost });
    expect([plan.cost, done(plan)]).toEqual([expected, expected]);
    // The machine model takes the same products where they are large.
    if (expected > 1e6) expect(done(await optimizeTensors(text))).toBe(expected);
  });

  test('a grid packs too', async () => {
    const [dense, packed] = await Promise.all(
      [LADDER, SPIN_ORBITAL].map((text) => optimizeTensors(text, { grid: [2, 2] })),
    );
    expect(done(packed)).toBeLessThan(0.15 * done(dense));
    expect(packed.peakMemory).toBeLessThan(2.5 * dense.peakMemory);
  });

  test('without the algebra, a product stays as it is written', async () => {
    expect((await optimizeTensors(GRAM, { cost, algebra: false })).cost).toBe(100 * 100 * 5000);
  });

  test('a symmetry that nobody declared is split only on request', async () => {
    const text = `${RANGES}R[i,j,a,b] = (x[i,j,e,f] + x[j,i,f,e]) * W[a,b,e,f]`;
    const dense = 30 ** 2 * 200 ** 4;
    expect((await optimizeTensors(text, { cost })).cost).toBe(dense);
    expect((await optimizeTensors(text, { cost, expand: true })).cost).toBeLessThan(0.51 * dense);
  });
});

describe('an input that is handed over packed', () => {
  test.each([SPIN_ORBITAL, CLOSED_SHELL])('never exists whole', async (text) => {
    const plan = await optimizeTensors(text, { packed: ['W'] });
    expect(plan.peakMemory).toBeLessThan(0.85 * 200 ** 4);
  });

  test.each([
    ['X', LADDER, /X cannot be packed: it is none of the inputs/],
    ['t', CLOSED_SHELL, /t cannot be packed: none of its symmetries exchanges just two modes/],
    [
      'T',
      'range n = 3 : i j k\nx[i] = T[i,j,k]\nsymmetry T[i,j,k] = T[j,i,k] = T[i,k,j]',
      /exchange one mode with two others/,
    ],
  ])('%s is refused', (name, text, message) =>
    expect(optimizeTensors(text, { packed: [name] })).rejects.toThrow(message),
  );

  test('is checked for the symmetries that packing leaves', async () => {
    const ranges = { o: 2, v: 2 };
    const plan = await optimizeTensors(CLOSED_SHELL, { ranges, packed: ['W'] });
    const program = await plan.compile('js');
    const t = { shape: [2, 2, 2, 2], data: new Float64Array(16) };
    const W = { shape: [3, 3], data: Float64Array.of(1, 2, 3, 2, 4, 5, 3, 6, 7) };
    await expect(program.run({ t, W })).rejects.toThrow(/W\[1,2\] is 5/);
    await program.dispose();
  });
});

type Planner = (text: string, options: TensorOptions) => Promise<TensorPlan>;
const counted: Planner = (text, options) => optimizeTensors(text, { ...options, cost });

/** Gives the kinds of packing that the plan has. */
async function agrees(
  { text, grid, packed, inputs, expected }: SymmetricProblem,
  planner: Planner,
  target: DistributedTarget,
): Promise<string[]> {
  const context = `on ${grid.join('x')}, with [${packed}] packed:\n${text}`;
  const explain = (error: Error) => Promise.reject(new Error(context, { cause: error }));
  const plan = await planner(text, { grid, packed }).catch(explain);
  const program = await plan.compile(target).catch(explain);
  try {
    for (let call = 0; call < 2; call++)
      expectClose(await program.run(inputs).catch(explain), expected, 1e-9, context);
  } finally {
    await program.dispose();
  }
  const stated = plan.program.steps.map((it) => ('symmetric' in it ? 'syrk' : it.equation)).join();
  return KINDS.filter((kind) => stated.includes(kind));
}

const KINDS = [', packed in', 'unpacked in', ')+', ')-', 'folded', 'half its diagonal', 'syrk'];
const inAll = (kinds: string[]) => KINDS.filter((kind) => kinds.includes(kind));

/** Many equations in one program, since a compile is slow. */
async function agreesOnMany(seed: number, grid: number[], target: DistributedTarget) {
  const problem = { ...symmetricProblem(seed, { equations: 14, sides: [2, 3] }), grid };
  expect(await agrees(problem, counted, target)).toEqual(KINDS);
}

/** Large enough for threads. Its answers are those of the plan that packs nothing. */
async function largeProblem(): Promise<Omit<SymmetricProblem, 'grid'>> {
  const random = new Random(1);
  const array = (...shape: number[]): DenseArray => ({
    shape,
    data: Float64Array.from({ length: shape.reduce((a, b) => a * b) }, () => random.next() - 0.5),
  });
  const inputs = {
    x: array(7, 7, 42, 42),
    w: array(9, 9, 42, 42),
    B: array(30, 301),
    D: array(9, 9001),
  };
  const text = `
    range o = 7 : i j
    range u = 9 : a b
    range v = 42 : e f
    range n = 301 : p r
    range m = 30 : q
    range l = 9001 : s
    t[i,j,e,f] = x[i,j,e,f] + x[j,i,f,e]
    W[a,b,e,f] = w[a,b,e,f] + w[b,a,f,e]
    R[i,j,a,b] = t[i,j,e,f] * W[a,b,e,f]
    S[a,b,e,f] = R[i,j,a,b] * t[i,j,e,f]
    G[p,r] = B[q,p] * B[q,r]
    H[a,b] = D[a,s] * D[b,s]
    output S, G, H`;
  const dense = await (await optimizeTensors(text, { algebra: false })).compile('js');
  const expected = await dense.run(inputs);
  await dense.dispose();
  return { text, packed: [], inputs, expected };
}

let large: ReturnType<typeof largeProblem> | undefined;

async function agreesWhenLarge(target: DistributedTarget, grid = [1]) {
  const problem = { ...(await (large ??= largeProblem())), grid };
  const planner: Planner = (text, options) => counted(text, { ...options, expand: true });
  expect(await agrees(problem, planner, target)).toEqual(KINDS);
}

describe('random symmetries give the dense values', () => {
  test('js, with the fewest multiplications', async () => {
    const kinds: string[] = [];
    for (const seed of seeds(0, 30))
      kinds.push(...(await agrees(symmetricProblem(seed), counted, 'js')));
    expect(inAll(kinds)).toEqual(KINDS);
  });

  test('js, under arbitrary prices', async () => {
    const kinds: string[] = [];
    for (const seed of seeds(1000, 20)) {
      const planner: Planner = (text, options) => underArbitraryPrices(text, options, seed);
      kinds.push(...(await agrees(symmetricProblem(seed), planner, 'js')));
    }
    expect(kinds).toContain('unpacked in');
  });

  test('js, in the plain plan', async () => {
    const plain: Planner = (text, options) => optimizeTensors(text, { ...options, timeLimit: 0 });
    const kinds: string[] = [];
    for (const seed of seeds(2000, 10))
      kinds.push(...(await agrees(symmetricProblem(seed), plain, 'js')));
    expect(kinds).toContain('unpacked in');
  });

  test('js, when large', () => agreesWhenLarge('js'));

  describe.each([
    ['openmp', hasOpenmp, [1]],
    ['cilk', hasCilk, [1]],
    ['mpi', hasMpi, [2]],
    ['rote', hasRote, [2]],
  ] as const)('%s', (target, isInstalled, grid) => {
    test.skipIf(!isInstalled).each(seeds(3000, 1))('seed %i', (seed) =>
      agreesOnMany(seed, [...grid], target),
    );
    test.skipIf(!isInstalled)('when large', () => agreesWhenLarge(target, [...grid]));
  });

  onEmulationAndGpu('cuda', () => {
    test.each(seeds(3000, 1))('seed %i', (seed) => agreesOnMany(seed, [1], 'cuda'));
    test('when large', () => agreesWhenLarge('cuda'));
  });
});

test.skipIf(!hasNvcc)('nvcc takes packing and SYRK without a warning', async () => {
  const plan = await optimizeTensors(`${CLOSED_SHELL}\nG[p,r] = B[q,p] * B[q,r]`, {
    shapes: { B: [500, 600] },
    ranges: { o: 10, v: 40 },
    cost,
  });
  const files = await plan.emit('cuda');
  expect(files[0].text).toContain('syrk<double>');
  expect(nvccMessages(files)).toBe('');
});

test('no rule has a counterexample on packed values', async () => {
  const evaluated = new Set<string>();
  for (const seed of seeds(4000, 6)) {
    const { text, packed } = symmetricProblem(seed, { sides: [2, 3] });
    const options = { grid: [1 + (seed % 2)], packed, cost } as const;
    const { task, settings } = readOptions(text, options, await requestFor({}));
    const { domain, outputs } = await prepare(task, settings, new Deadline(Infinity));
    const own = domain.evaluator!;
    const evaluate: typeof own.evaluate = (node, random) => (
      evaluated.add(node.component),
      own.evaluate(node, random)
    );
    const limits = { samples: 0, trials: 1, nodeLimit: 1e6 };
    const evaluator = { ...own, evaluate };
    const report = await checkSoundness(domain, { examples: [outputs], ...limits, evaluator });
    const unsound = report.rules.filter(({ verdict }) => verdict === 'unsound');
    expect(unsound.length, `${text}\n${formatSoundness(report)}`).toBe(0);
  }
  expect(evaluated).toContain('repack');
});
