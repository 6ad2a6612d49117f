// Tensor steps as a GPU gets them: their launches and accesses at full size, and their values at small ones.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { optimizeTensors } from '../../domains/tensor/index.js';
import { slideOnGrid } from '../../emit/distributed/loops/gpu/slide.js';
import { lowerToLoops } from '../../emit/distributed/loops/lower.js';
import { printCuda } from '../../emit/loops/cuda/print.js';
import { code, type LoopProgram } from '../../emit/loops/index.js';
import { printJavaScript } from '../../emit/loops/js.js';
import { loadJavaScript } from '../../emit/loops/load.js';
import { compileLoops, traitsOf } from '../forms.js';
import { counted, onEmulationAndGpu, together } from './cuda-devices.js';
import { type Case, firstWrong, loopsFor, randomCase, titleOf } from './gpu-cases.js';
import { launchesOf } from './warps.js';

const ROUNDS = Number(process.env.RANDOM_ROUNDS ?? 1);
const titled = <Row extends readonly [Case, ...unknown[]]>(rows: readonly Row[]) =>
  rows.map((row) => [titleOf(row[0]), ...row] as const);

/** The threads that the 132 multiprocessors of an H100 hold at once. */
const FULL = 132 * 2048;

describe('a step for a GPU', () => {
  it.each(
    titled<[Case]>([
      [['k,k->', { k: 1e9 }, 'product']],
      [['k->', { k: 2 ** 33 + 5 }, 'max']],
      [['ik->i', { i: 3, k: 1e8 }]],
      [['ki->i', { i: 3, k: 1e8 }, 'min']],
      [['ik,k->i', { i: 1000, k: 1e5 }, 'product']],
      [['ki,k->i', { i: 1000, k: 1e5 }, 'product']],
      [['ik->i', { i: 1e7, k: 3 }]],
      [['ik->i', { i: 1e6, k: 100 }, 'max']],
      [['kil->i', { i: 64, k: 256, l: 3136 }]],
      [['ikj->ji', { i: 10, j: 7, k: 1e6 }, 'max']],
      [['ij,ji->', { i: 1e4, j: 1e4 }, 'product']],
      [['abij,baji->', { a: 500, b: 500, i: 50, j: 50 }]],
      [['ij,j->ij', { i: 1e5, j: 1e5 }]],
      [['ij->ji', { i: 8192, j: 8192 }]],
      [['ij->ji', { i: 1e7, j: 3 }]],
      [['ij->ji', { i: 3, j: 1e7 }]],
      [['abij->jiba', { a: 500, b: 500, i: 10, j: 10 }]],
      [['ijk,jki,kij->ijk', { i: 400, j: 400, k: 400 }]],
      [['bik,bkj->bij', { b: 1e7, i: 3, j: 3, k: 3 }, 'product']],
    ]),
  )('fills the device and coalesces: %s', (_, given) => {
    for (const type of ['f64', 'f32'] as const) {
      const { launches, hostLoops } = launchesOf(loopsFor(given, type));
      expect([hostLoops, launches.length <= 2]).toEqual([0, true]);
      const [{ blocks, threads, scatter, conflicts }] = launches;
      expect(blocks * threads).toBeGreaterThanOrEqual(FULL);
      expect(blocks).toBeLessThan(2 ** 31);
      expect(scatter).toBeLessThanOrEqual(2);
      expect(conflicts).toBeLessThanOrEqual(3);
    }
  });

  it("transposes with no conflict, where a processor's tiles scatter", () => {
    const transpose: Case = ['ij->ji', { i: 8000, j: 8000 }];
    expect(launchesOf(loopsFor(transpose)).launches).toMatchObject([{ scatter: 1, conflicts: 1 }]);
    expect(launchesOf(loopsFor(transpose, 'f64', 'openmp')).launches[0].scatter).toBe(4);
  });

  it.each([
    ['ccsd/ccsd', { virtual: 200, occupied: 20 }],
    ['ccsd/spin-orbital', {}],
    ['fusion/attention', {}],
  ])(
    'has aligned temporaries, no launch in a loop and no large kernel that scatters, in %s',
    async (name, ranges) => {
      const text = readFileSync(`examples/${name}.tensor`, 'utf8');
      const { program } = await optimizeTensors(text, { ranges, target: 'cuda' });
      const { loops } = lowerToLoops(program, 'f64', 'plan', traitsOf('cuda'));
      const { launches, hostLoops } = launchesOf(loops);
      const large = launches.filter(({ blocks }) => blocks > 100);
      expect([hostLoops, large.length > 2]).toEqual([0, true]);
      expect(large.filter(({ scatter }) => scatter > 2)).toEqual([]);
      const offsets = printCuda(loops, 'plan.cu').text.match(/(?<=workspace \+ )\d+/g)!;
      expect(offsets.filter((it) => Number(it) % 64 !== 0)).toEqual([]);
    },
  );

  it('counts the products of a batch in 64 bits', () => {
    const { text } = printCuda(
      loopsFor(['abik,abkj->abij', { a: 2 ** 17, b: 2 ** 16, i: 9, j: 9, k: 9 }, 'product']),
      'plan.cu',
    );
    expect(text).toContain(`{{${2 ** 33}, 81, 81, 81}});`);
  });

  it('adds products in several batches, if copies for all would be too large', () => {
    const given: Case = ['lik,ljk->ij', { l: 5, i: 1200, j: 1170, k: 5 }, 'product'];
    const loops = loopsFor(given);
    expect(printCuda(loops, 'plan.cu').text).toContain('pass < 5; pass += 2');
    expect(firstWrong(given, 'f64', loadJavaScript(printJavaScript(loops)))).toBe(-1);
  });

  it('gives the right values for random subscripts, when its loops run in JavaScript', () => {
    for (let seed = 0; seed < 60 * ROUNDS; seed++) {
      const [given, type] = [randomCase(seed), seed % 2 ? 'f32' : ('f64' as const)] as const;
      const loaded = loadJavaScript(printJavaScript(loopsFor(given, type)));
      expect(firstWrong(given, type, loaded), titleOf(given)).toBe(-1);
    }
  });
});

/** With the cuBLAS calls and the launches of each. Every second is in `f32`. */
const STEPS: [Case, number, number][] = [
  [['bik,bkj->bij', { b: 200, i: 14, j: 15, k: 16 }, 'product'], 1, 0],
  [['abik,abkj->abij', { a: 4, b: 5, i: 8, j: 9, k: 10 }, 'product'], 1, 0],
  [['abik,bakj->abij', { a: 4, b: 5, i: 8, j: 9, k: 10 }, 'product'], 1, 1],
  [['aik,cbkj->bacij', { a: 2, b: 3, c: 4, i: 8, j: 9, k: 10 }, 'adds'], 1, 2],
  [['ik,bkj->bij', { b: 7, i: 8, j: 9, k: 10 }, 'product'], 1, 0],
  [['ibk,kbj->ibj', { b: 7, i: 8, j: 9, k: 10 }, 'product'], 1, 0],
  [['lik,ljk->ij', { i: 9, j: 11, k: 71, l: 77 }, 'adds'], 1, 2],
  [['bik,bjk->bij', { b: 6, i: 9, j: 9, k: 10 }, 'gram'], 1, 0],
  [['ik,jk->ij', { i: 530, j: 530, k: 2 }, 'gram'], 1, 1],
  [['bik,bkj->bij', { b: 500, i: 3, j: 3, k: 3 }, 'product'], 0, 1],
  [['k,k->', { k: 70_001 }, 'adds'], 0, 3],
  [['ki->i', { i: 3, k: 9001 }, 'min'], 0, 2],
  [['kil->i', { i: 37, k: 9, l: 41 }, 'max'], 0, 1],
  [['ij,ji->', { i: 150, j: 131 }], 0, 2],
  [['ik->i', { i: 1500, k: 5 }], 0, 1],
  [['ijk,kij->jki', { i: 37, j: 21, k: 43 }], 0, 1],
  [['ik->i', { i: 5, k: 0 }, 'max'], 0, 1],
];
const typeAt = (entry: number) => (entry % 2 ? 'f32' : 'f64');

/** The length, and the distance by which it moves. */
const SLIDES = [
  [5003, 7],
  [5003, 1000],
  [100, 300],
];

const slides = SLIDES.map(([length, distance]): LoopProgram => {
  const workspace = code.array('workspace', 'f64');
  const slide = () => slideOnGrid(workspace, { offset: 2 + distance, length, to: 2 });
  return code.program([code.entry('slide', [workspace], slide)]);
});

const BATCHES_OF_500: Case = ['abik,bakj->abij', { a: 500, b: 500, i: 9, j: 9, k: 8 }, 'product'];
const all = together([
  ...STEPS.map(([given], n) => loopsFor(given, typeAt(n))),
  ...slides,
  loopsFor(BATCHES_OF_500, 'f32'),
]);

onEmulationAndGpu('a step', (isEmulated) => {
  let loading: ReturnType<typeof compileLoops> | undefined;
  const loaded = () => (loading ??= compileLoops(all, 'cuda'));

  it.each(titled(STEPS))('is right, in few calls: %s', async (_, given, blasCalls, launches) => {
    const [own, entry] = [await loaded(), STEPS.findIndex(([it]) => it === given)];
    const check = (): void => expect(firstWrong(given, typeAt(entry), own, entry)).toBe(-1);
    if (!isEmulated) return check();
    expect(await counted(check)).toMatchObject({ blasCalls, launches });
  });

  it.each(SLIDES)('slides %i elements down by %i', async (length, distance) => {
    const values = Float64Array.from({ length: length + distance + 9 }, (_, at) => at);
    const expected = values.slice().copyWithin(2, 2 + distance, 2 + distance + length);
    const entry = SLIDES.findIndex((it) => it[0] === length && it[1] === distance);
    (await loaded()).callSync(STEPS.length + entry, [values]);
    expect(values).toEqual(expected);
  });

  it('is one call for two batch indices of 500', async () => {
    const own = await loaded();
    const count = 500 * 500;
    const [a, b] = [7, 11].map((period) =>
      new Float32Array(72 * count).map((_, at) => at % period),
    );
    const c = new Float32Array(81 * count);
    const call = (): void => own.callSync(all.entries.length - 1, [a, b, c, new Float32Array(0)]);
    if (isEmulated) expect(await counted(call)).toMatchObject({ blasCalls: 1, launches: 1 });
    else call();
    // One element of each product.
    let wrong = 0;
    for (let at = 0; at < count; at++) {
      const [i, j, twin] = [at % 9, (at % 83) % 9, (at % 500) * 500 + Math.floor(at / 500)];
      let sum = 0;
      for (let k = 0; k < 8; k++) sum += a[72 * at + 8 * i + k] * b[72 * twin + 9 * k + j];
      wrong += Number(c[81 * at + 9 * i + j] !== sum);
    }
    expect(wrong).toBe(0);
  });
});
