// The constructs of the loop form that depend on data, on every target, against plain JavaScript.
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import * as build from './nodes.js';
import type { LoopData } from '../../emit/loops/load.js';
import type { LoopProgram, Statement } from '../../emit/loops/program.js';
import { type CompiledLoops, compileLoops, printLoops } from '../forms.js';
import { hasCilk, hasGpu, hasNvcc, hasOpenmp } from '../toolchains.js';
import { nvccMessages } from './cuda-devices.js';
import { array, ENTRIES, IRREGULAR } from './irregular-programs.js';
import { Random } from './random-programs.js';

const ARRAYS = { f64: Float64Array, f32: Float32Array, i32: Int32Array };
const numberOf = (name: keyof typeof ENTRIES): number => Object.keys(ENTRIES).indexOf(name);

describe.for([
  ['js', 'js', true],
  ['wasm', 'wasm', true],
  ['openmp', 'openmp', hasOpenmp],
  ['cilk', 'cilk', hasCilk],
  ['the emulation of CUDA', 'cuda', hasOpenmp],
  ['a GPU', 'cuda', hasGpu],
] as const)('on %s', ([place, target, isPresent]) => {
  if (!isPresent) return void it.skip('is not installed');
  let loaded: CompiledLoops;
  beforeAll(async () => {
    vi.stubEnv('OMP_NUM_THREADS', '4').stubEnv('CILK_NWORKERS', '4');
    vi.stubEnv('EGGWRIGHT_CUDA', place === 'a GPU' ? '' : 'emulate');
    if (target !== 'cuda') vi.stubEnv('CXXFLAGS', '-Wall -Wextra -Werror');
    loaded = await compileLoops(IRREGULAR, target);
  }, 120_000);
  afterAll(() => void vi.unstubAllEnvs());

  const run = (name: keyof typeof ENTRIES, size: number, ...arrays: LoopData[]): void =>
    loaded.callSync(numberOf(name), [Int32Array.of(size), ...arrays]);
  /** Long enough for threads that share a core to be preempted in the midst of an update. */
  const contested = ['wasm', 'openmp', 'cilk'].includes(target) ? 1_000_000 : 2000;

  it('uses all 32 bits', () => {
    const random = new Random(1);
    const given = Int32Array.from({ length: 200 }, () => random.below(2 ** 32));
    const out = new Int32Array(4 * given.length);
    run('bits', given.length, given, out);
    const expected = [...given].flatMap((word, n) => [
      (word & (n + 1)) | (1 << n),
      ((word >> n) & 255) + 1,
      (word << n) / 2,
      word & 4 ? n | 1 : -1,
    ]);
    expect(out).toEqual(Int32Array.from(expected));
  });

  it('repeats, and breaks out of the innermost loop', () => {
    const given = Int32Array.from({ length: 300 }, (_, n) => n + 1);
    const out = new Int32Array(given.length);
    run('collatz', given.length, given, out);
    const steps = (x: number): number => (x === 1 ? 0 : 1 + steps(x % 2 ? 3 * x + 1 : x / 2));
    const factor = (x: number): number => given.find((k) => k > 1 && k < x && x % k === 0) ?? 0;
    expect(out).toEqual(given.map((x) => 100 * factor(x) + Math.min(steps(x), 50)));
  });

  it('takes bounds from arrays, of any length', () => {
    const x = Float64Array.of(1, 10, 100);
    for (const rows of [0, 1, 150]) {
      const lists = Array.from({ length: rows }, (_, row) =>
        Array.from({ length: (row * row) % 41 }, (_, n) => (row + n * n) % 3),
      );
      const [starts, y] = [new Int32Array(rows + 1), new Float64Array(rows).fill(NaN)];
      lists.forEach(({ length }, row) => (starts[row + 1] = starts[row] + length));
      run('rowSums', rows, starts, Int32Array.from(lists.flat()), x, y);
      expect([...y]).toEqual(lists.map((list) => list.reduce((sum, at) => sum + x[at], 0)));
    }
  });

  it('loops around parallel work until the data say stop', () => {
    const out = Int32Array.of(91 * 32, 2 ** 20);
    run('rounds', 2, out);
    expect([...out]).toEqual([22, 2 ** 13]);
  });

  it('can be stopped in a while that would never end', async () => {
    const arrays = [Int32Array.of(1), new Int32Array(1)];
    const call = loaded.call(numberOf('endless'), arrays, AbortSignal.timeout(20), false);
    await expect(call).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  it.for([
    ['add i32', 'i32'],
    ['add f64', 'f64'],
    ['add f32', 'f32'],
    ['min i32', 'i32'],
    ['min f64', 'f64'],
    ['swap-if i32', 'i32'],
    ['swap-if i32 with a plain reload', 'i32'],
    ['swap-if f64', 'f64'],
    ['swap-if f32', 'f32'],
  ] as const)('loses no atomic %s when all passes want one element', ([name, type], { skip }) => {
    skip(place === 'a GPU' && name.endsWith('reload'), 'its caches are not coherent');
    const [first, last] = name.startsWith('add') ? [0, contested] : [contested, 0];
    const [cell, owners] = [ARRAYS[type].of(first), new Int32Array(contested).fill(-1)];
    run(name, contested, cell, owners);
    expect(cell[0]).toBe(last);
    const seen = new Uint8Array(contested);
    for (const owner of owners) seen[owner] = 1;
    expect(seen.indexOf(0)).toBe(-1);
  });

  it('lets exactly one pass set each bit', () => {
    const bits = 32 * Math.floor(contested / 64);
    const given = new Int32Array(2 * bits).map((_, n) => n >> 1);
    const [words, firsts] = [new Int32Array(bits / 32), new Int32Array(bits)];
    run('flags', given.length, given, words, firsts);
    expect(words.findIndex((word) => word !== -1)).toBe(-1);
    expect(firsts.findIndex((count) => count !== 1)).toBe(-1);
  });

  it.each([
    ['f64', -52, -1074, 1024],
    ['f32', -23, -149, 128],
  ] as const)('takes logarithms in %s within an ulp', (type, unit, least, most) => {
    const random = new Random(2);
    const x = new ARRAYS[type]([
      ...[NaN, Infinity, -Infinity, 0, -0, -1, -1e-40, 1, 2 ** least, Math.SQRT2, Math.SQRT1_2],
      ...Array.from({ length: 5000 }, () => 2 ** (least + (most - least) * random.next())),
      ...Array.from({ length: 5000 }, () => 1 + (random.next() - 0.4) * 2 ** -random.below(30)),
    ]);
    const y = new ARRAYS[type](x.length);
    run(`log ${type}`, x.length, x, y);
    const isClose = (given: number, n: number): boolean => {
      const exact = Math.log(given);
      if (!Number.isFinite(exact)) return Object.is(y[n], exact);
      return Math.abs(y[n] - exact) <= 2 ** (unit + Math.floor(Math.log2(Math.abs(exact))));
    };
    expect([...x].filter((given, n) => !isClose(given, n))).toEqual([]);
  });
});

it.skipIf(!hasNvcc)('nvcc has nothing to say about them', { timeout: 120_000 }, async () => {
  expect(nvccMessages(await printLoops(IRREGULAR, 'cuda', 'irregular'))).toBe('');
});

describe('what is refused', () => {
  const { assign, atomic, binary, breakLoop, element, literal, loops, variable, whileLoop } = build;
  const [whole, real, bytes] = [array('whole', 'i32'), array('real', 'f64'), array('bytes', 'u8')];
  const [fixed, old, one] = [array('fixed', 'i32', false), variable('old'), literal('f64', 1)];
  const programOf = (body: Statement[]): LoopProgram => ({
    ...IRREGULAR,
    entries: [{ name: 'f', comment: [], parameters: [whole, real, bytes, fixed], body }],
  });
  const loop = (schedule: 'parallel' | 'vector', ...body: Statement[]): Statement[] =>
    loops([{ counter: variable('n'), end: 4, schedule }], body);
  const count = atomic('add', element(whole, 0), 1, { old });

  it.each<[string, Statement[]]>([
    ['a break is in no loop', [breakLoop]],
    ['a break leaves the parallel loop', loop('parallel', breakLoop)],
    ['neither a comparison nor a break', [whileLoop([], [whileLoop([], [breakLoop])])]],
    ['holds an atomic', loop('vector', count)],
    ['i32 has no arithmetic', [assign(element(whole, 0), '+=', literal('i32', 1))]],
    ['& takes only indices', [assign(element(real, 0), '=', binary('&', one, one))]],
    ['takes only whole numbers', [atomic('or', element(real, 0), one)]],
    ['needs an expected value', [atomic('swap-if', element(whole, 0), 1)]],
    ['gives no index for old', [atomic('min', element(real, 0), one, { old })]],
    ['fixed may not be written', [atomic('add', element(fixed, 0), 1)]],
    ['old may not be written', [count, assign(old, '=', old)]],
    ['old is not in scope', [...loop('parallel', count), build.storeIndex(whole, 0, old)]],
  ])('%s', async (message, body) => {
    await expect(compileLoops(programOf(body), 'js')).rejects.toThrow(message);
  });

  it('on cuda, atomic bytes and much scratch in an irregular pass', async () => {
    const print = (...body: Statement[]): Promise<unknown> =>
      printLoops(programOf(loop('parallel', ...body)), 'cuda', 'f');
    await expect(print(atomic('or', element(bytes, 0), 1))).rejects.toThrow(
      'bytes in bytes. Use i32',
    );
    const own = array('own', 'i32');
    await expect(
      print({ kind: 'scratch', array: own, length: 9000 }, atomic('add', element(own, 0), 1)),
    ).rejects.toThrow('36000 bytes of scratch');
  });
});
