// No default rewrite may worsen the error bound of the equation as written. Plans run in single
// precision on ill-conditioned inputs, and the reference has doubles with a running bound.
import { describe, expect, test } from 'vitest';
import type { DenseArray, DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, type TensorOptions } from 'eggwright/tensor';
import { hasOpenmp } from '../toolchains.js';
import { underArbitraryPrices } from './arbitrary.js';
import { type Arithmetic, Random, randomProblem } from './random.js';

const ROUNDING = 2 ** -24;
/** For constants that a first-order bound leaves out. Multiplying out misses by thousands. */
const SLACK = 8;

const BOUNDED: Arithmetic<{ value: number; error: number }> = {
  of: (value) => ({ value, error: Math.abs(Math.fround(value) - value) || 0 }),
  sum(terms) {
    const total = (of: (term: (typeof terms)[0]) => number) =>
      terms.reduce((sum, it) => sum + of(it), 0);
    const value = total((it) => it.value);
    // Two terms have one order, and more may be added in any.
    const rounded = terms.length < 3 ? Math.abs(value) : total((it) => Math.abs(it.value));
    return { value, error: total((it) => it.error) + (terms.length - 1) * ROUNDING * rounded };
  },
  times(a, b, divides) {
    const [value, size] = [divides ? a.value / b.value : a.value * b.value, Math.abs(b.value)];
    const isExact = [a, b].some((it) => Math.abs(it.value) === 1 && it.error === 0) && !divides;
    const carried = divides
      ? (a.error + Math.abs(value) * b.error) / Math.max(0, size - SLACK * b.error)
      : a.error * (size + b.error) + Math.abs(a.value) * b.error;
    return { value, error: carried + (isExact ? 0 : ROUNDING * Math.abs(value)) };
  },
};

const SPECIAL = [0, -0, Infinity, -Infinity, NaN];
const KINDS: ((random: Random) => number)[] = [
  (random) => 1000 + random.next(),
  (random) => random.pick([-1, 1]) * (1 + random.below(8) * 2 ** -20),
  (random) => (random.chance(0.05) ? random.pick(SPECIAL) : 100 + random.next()),
];

async function check(seed: number, target: DistributedTarget, options: TensorOptions = {}) {
  const { text, inputs: shapes, evaluate } = randomProblem(900_000 + seed);
  const plan = await underArbitraryPrices(text, options, seed, false);
  const program = await plan.compile(target, { type: 'f32' });
  const random = new Random(seed);
  const misses: string[] = [];
  for (const draw of KINDS) {
    const inputs = Object.fromEntries(
      Object.entries(shapes).map(([name, { shape, data }]) => [
        name,
        { shape, data: Float32Array.from(data, () => draw(random)) },
      ]),
    );
    const found = await program.run(inputs);
    const wide = inputs as unknown as Record<string, DenseArray>;
    for (const [name, entries] of Object.entries(evaluate(BOUNDED, wide)))
      entries.forEach(({ value, error }, at) => {
        const ours = found[name].data[at];
        const isRight = Number.isFinite(value)
          ? !(error < 1e20) || Math.abs(ours - value) <= SLACK * error + 1e-30
          : !Number.isFinite(ours);
        if (!isRight)
          misses.push(`seed ${seed}: ${name}[${at}] is ${ours}, not ${value} ± ${error}\n${text}`);
      });
  }
  await program.dispose();
  return misses.slice(0, 1);
}

const seeds = (count: number) => [...Array(count * Number(process.env.SAMPLES ?? 1)).keys()];
const vector = (...data: number[]) => ({ shape: [data.length], data: Float64Array.from(data) });

describe.each<[DistributedTarget, number, boolean]>([
  ['js', 150, true],
  ['openmp', 6, hasOpenmp],
])('on %s', (target, count, isInstalled) => {
  test.skipIf(!isInstalled)('random equations keep their error bounds', async () => {
    const misses = [];
    for (const seed of seeds(count)) misses.push(...(await check(seed, target)));
    expect(misses).toEqual([]);
  });

  test.skipIf(!isInstalled)('element-wise equations give what JavaScript gives', async () => {
    const text = `range n = 5 : i
      p[i] = (a[i] - b[i]) / c[i]
      q[i] = a[i] * (b[i] + c[i])
      r[i] = a[i] / 10
      s[i] = a[i] * a[i] - b[i] * c[i]`;
    const [a, b, c] = [
      [2, 1e308, 3, 0.1, NaN],
      [1, 3, 0.7, 0.1, 1],
      [0, -2, Infinity, 0.1, 1],
    ];
    const program = await (await optimizeTensors(text)).compile(target);
    expect(await program.run({ a: vector(...a), b: vector(...b), c: vector(...c) })).toEqual({
      p: vector(...a.map((x, i) => (x - b[i]) / c[i])),
      q: vector(...a.map((x, i) => x * (b[i] + c[i]))),
      r: vector(...a.map((x) => x / 10)),
      s: vector(...a.map((x, i) => x * x - b[i] * c[i])),
    });
  });

  test.skipIf(!isInstalled).each([
    ['bracketed', 'D[i,j] = (X[i,k] - Y[j,k]) * (X[i,k] - Y[j,k])'],
    ['named', 'e[i,j,k] = X[i,k] - Y[j,k]\nD[i,j] = e[i,j,k] * e[i,j,k]'],
  ])('a %s difference of timestamps is not multiplied out', async (_, equations) => {
    const [text, n] = [`range n = 200 : i j k\n${equations}`, 200];
    const points = (step: number) => ({
      shape: [n, n],
      data: new Float64Array(n * n).fill(1.7e9 + step),
    });
    const distance = async (options: TensorOptions) => {
      const program = await (await optimizeTensors(text, options)).compile(target);
      return (await program.run({ X: points(0.5), Y: points(2) })).D.data[0];
    };
    expect(await distance({})).toBe(n * 1.5 ** 2);
    expect(await distance({ expand: true })).not.toBe(n * 1.5 ** 2);
  });
});

test('the check can fail: multiplying out breaks some bounds', async () => {
  const misses = [];
  for (const seed of seeds(150))
    if (misses.length === 0) misses.push(...(await check(seed, 'js', { expand: true })));
  expect(misses).not.toEqual([]);
});
