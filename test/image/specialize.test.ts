// Specialized functions on the real targets, against the plain functions.
import { Grid, specialize } from 'eggwright/image';
import { describe, expect, it, vi } from 'vitest';
import {
  bilateral,
  divergence,
  gaussianTable,
  heat,
  laplacian,
} from '../../examples/image/stencils.js';
import { hasOpenmp } from '../toolchains.js';
import { checker, compileText, filled } from './specialize-oracle.js';
import { randomFunction } from './specialize-random.js';

const SHAPE = [9, 10, 21];

const HARD_VALUES = [
  0,
  0.3,
  0.49999999999999994,
  0.5,
  1,
  1 - 2 ** -53,
  1 + 2 ** -24,
  1 + 3 * 2 ** -24,
]
  .concat([
    2,
    2.5,
    3,
    254.5,
    300.7,
    2 ** 31,
    2 ** 32 + 5,
    2 ** 52 + 1,
    2 ** 128 - 2 ** 103,
    3.4028235e38,
  ])
  .concat([1e300, 3 * 2 ** -150, 1e-40, 1e-60, Infinity, NaN])
  .flatMap((value) => [value, -value]);

const EXACT = `Math.max(u, v); Math.min(u, v); Math.max(u, 0); Math.min(0, u); Math.round(u); Math.ceil(u);
  Math.sign(u); Math.fround(u); u | 0; ~u; u >> 3; u & 255; u % 2; u ** 2; u ** 0.5; u || v; t[u]; t[u] ?? v;
  isFinite(u); (single[x] = u, single[x]); (wrapped[x] = u, wrapped[x]); (clamped[x] = u, clamped[x])`;

/** Stores each expression to a grid of its own, for every pair of hard values. */
function onHardValues(expressions: string[]) {
  const stores = expressions.map((text, at) => `out[${at}][x] = ${text};`).join('\n');
  const plain = compileText(`(a, b, t, single, wrapped, clamped, out) => {
    for (const x of a.points()) { const u = a.data[x], v = b[x]; ${stores} } }`);
  const size = HARD_VALUES.length ** 2;
  const make = (): unknown[] => [
    new Grid([size], { data: Float64Array.from(HARD_VALUES.flatMap(() => HARD_VALUES)) }),
    Float64Array.from(HARD_VALUES.flatMap((value) => HARD_VALUES.map(() => value))),
    Float32Array.of(5, NaN, 7),
    ...[Float32Array, Uint8Array, Uint8ClampedArray].map((Type) => new Type(size)),
    expressions.map(() => new Float64Array(size)),
  ];
  return { plain, make };
}

for (const target of ['js', 'wasm', 'openmp'] as const)
  describe.skipIf(target === 'openmp' && !hasOpenmp)(`on ${target}`, () => {
    const grids = (count: number) =>
      Array.from({ length: count }, (_, seed) => filled(seed, SHAPE));
    const volumes = () => [255, 1].map((scale) => filled(scale, SHAPE, 1, Float32Array, scale));

    it.each([
      ['laplacian', laplacian, () => [...grids(2), -6, 1], 1e-14],
      ['divergence', divergence, () => [...grids(4), 0.5], 1e-14],
      ['bilateral', bilateral, () => [...volumes(), 1, 1.5, gaussianTable(30)], 2 ** -22],
      ['heat', heat, () => [filled(1, [40, 41]), filled(2, [40, 41]), 0.2, 9], 1e-14],
    ])('runs the example %s', async (_, plain, make, tolerance) => {
      const { fast, warnings, check } = checker(plain, { target }, tolerance);
      expect(await fast.prepare(...make())).toBe(target);
      expect(fast.target).toBeUndefined();
      await check(make, 'sync');
      await check(make);
      expect([fast.target, warnings]).toEqual([target, []]);
    });

    it.each([
      ['exactly', EXACT, 0],
      ['to within rounding', 'u ** v; u ** 3; Math.hypot(u, v); Math.exp(u)', 1e-15],
    ])(
      'gives what JavaScript gives for NaN, infinities, -0 and ties, %s',
      async (_, list, tolerance) => {
        const { plain, make } = onHardValues(list.split(';'));
        const { warnings, check } = checker(plain, { target }, tolerance);
        await check(make);
        expect(warnings).toEqual([]);
      },
    );
  });

it('agrees on seeded random functions, through the search and the lowering', async () => {
  for (let seed = 0; seed < 10 * Number(process.env.RANDOM_ROUNDS ?? 1); seed++) {
    const { text, make } = randomFunction(seed);
    const { warnings, check } = checker(compileText(text));
    await check(make).catch((cause: Error) => {
      throw new Error(`seed ${seed}: ${cause.message}\n${text}`, { cause });
    });
    expect(warnings).toEqual([]);
  }
});

describe('calls', () => {
  function scale(grid: Grid, by: number, plus: number): number {
    for (const x of grid.points()) grid.data[x] = grid.data[x] * by + plus;
    return by;
  }

  it('take effect in order, also when they are long enough to leave the thread', async () => {
    const fast = specialize(scale, { target: hasOpenmp ? 'openmp' : 'js' });
    const grid = new Grid([600, 600]);
    expect(await Promise.all([fast(grid, 1, 1), fast(grid, 10, 2), fast(grid, 100, 3)])).toEqual([
      1, 10, 100,
    ]);
    expect(grid.data.every((value) => value === 1203)).toBe(true);
  });

  it('change nothing when they are only prepared, or refused as unprepared', async () => {
    const fast = specialize(scale, { target: 'js', tune: 2 });
    const grid = new Grid([3]);
    expect(() => fast.runSync(grid, 2, 1)).toThrow(/scale is not compiled .* Await prepare/);
    await fast.prepare(grid, 2, 1);
    expect([...grid.data]).toEqual([0, 0, 0]);
    expect(fast.runSync(grid, 2, 5)).toBe(2);
    expect([...grid.data]).toEqual([5, 5, 5]);
  });

  it('warn through the process by default', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    expect(await specialize(() => Date.length)()).toBe(7);
    expect(warn.mock.calls).toEqual([
      [expect.stringContaining('the variable Date'), 'EggwrightWarning'],
    ]);
    warn.mockRestore();
  });

  it('refuse wrong options and grids', async () => {
    expect(() => specialize(3 as never)).toThrow('specialize takes a function');
    expect(() => specialize(scale, { target: 'gpu' as never })).toThrow('no target gpu');
    expect(() => specialize(scale, { precision: 'f16' as never })).toThrow('no precision f16');
    await expect(specialize(scale, { tune: 0 })(new Grid([3]), 1, 1)).rejects.toThrow('tune must');
    expect(() => new Grid([2, 0])).toThrow('not [2,0]');
    expect(() => new Grid([2], { data: new Float32Array(3) })).toThrow('has 2 values, not 3');
  });
});
