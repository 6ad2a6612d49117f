// The specializer through its public entry point: the checks, the calls and the fallback.
import { runInNewContext } from 'node:vm';
import { InputError, ToolchainError } from 'eggwright';
import {
  compileKernel,
  type CompiledKernel,
  type KernelArray,
  probeTargets,
  type SourceKernel,
} from 'eggwright/emit';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { hardware } from '../../emit/native/machine.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

/** Counts its calls, in a workspace and in `calls`. */
const doubling: SourceKernel = {
  parameters: [
    { name: 'x', type: 'f64', shape: [2, 3], role: 'input' },
    { name: 'count', type: 'u8', shape: [1], role: 'workspace' },
    { name: 'y', type: 'f64', shape: [2, 3], role: 'output' },
    { name: 'calls', type: 'u8', shape: [1], role: 'update' },
  ],
  openmp: `void kernel(const double* x, uint8_t* count, double* y, uint8_t* calls) {
    for (int i = 0; i < 6; i++) y[i] = 2 * x[i];
    *calls = ++*count;
  }`,
  js(x, count, y, calls) {
    for (let i = 0; i < 6; i++) y[i] = 2 * x[i];
    calls[0] = ++count[0];
  },
};

const matrix = (data: unknown, shape = [2, 3]) => ({ shape, data }) as KernelArray;
const fresh = (): KernelArray[] => [
  matrix(Float64Array.of(1, 2, 3, 4, 5, 6)),
  matrix(new Float64Array(6)),
  matrix(new Uint8Array(1), [1]),
];

function detached(): Float64Array {
  const data = new Float64Array(6);
  structuredClone(data.buffer, { transfer: [data.buffer] });
  return data;
}

class Boasting extends Float64Array {
  override get length(): number {
    return 6;
  }
}

const memory = new Float64Array(12);
const shared = new SharedArrayBuffer(48);
const BAD_CALLS: [string, unknown, unknown, RegExp][] = [
  ['another type', matrix(new Float32Array(6)), null, /x is a Float32Array, but must be a Float64/],
  ['a plain list', matrix([1, 2, 3, 4, 5, 6]), null, /x must be \{ shape/],
  ['a bare typed array', new Float64Array(6), null, /x must be \{ shape/],
  ['nothing', undefined, null, /x must be \{ shape/],
  ['another shape', matrix(new Float64Array(6), [3, 2]), null, /shape \[3, 2\], but must have/],
  ['another rank', matrix(new Float64Array(6), [2, 3, 1]), null, /x has shape \[2, 3, 1\]/],
  ['too few elements', null, matrix(new Float64Array(5)), /y has 5 elements/],
  ['a length that is not true', null, matrix(new Boasting(1)), /y has 1 elements/],
  ['a transferred buffer', null, matrix(detached()), /y has been transferred/],
  ['one array twice', matrix(memory.subarray(6)), matrix(memory.subarray(6)), /y is written/],
  ['one shared element', matrix(memory.subarray(5, 11)), matrix(memory.subarray(0, 6)), /overlaps/],
  [
    'two handles on shared memory',
    matrix(new Float64Array(shared)),
    matrix(new Float64Array(structuredClone(shared))),
    /y is written, and overlaps the array x/,
  ],
];

for (const target of ['js', 'openmp'] as const) {
  describe.skipIf(target === 'openmp' && !hasOpenmp)(`a kernel on ${target}`, () => {
    let kernel: CompiledKernel;
    beforeAll(async () => void (kernel = await compileKernel(doubling, target)));

    function callsSoFar(): number {
      const arrays = fresh();
      kernel.runSync(arrays);
      return arrays[2].data[0];
    }

    it('runs either way, takes turns, and keeps its workspace', async () => {
      const calls = [fresh(), fresh(), fresh()];
      kernel.runSync(calls[0]);
      await Promise.all([kernel.run(calls[1]), kernel.run(calls[2])]);
      for (const [, y] of calls) expect([...y.data]).toEqual([2, 4, 6, 8, 10, 12]);
      expect(calls.map((arrays) => arrays[2].data[0])).toEqual([1, 2, 3]);
    });

    it.each(BAD_CALLS)('runs no code for %s', async (_, x, y, message) => {
      const arrays = fresh().map((good, n) => ([x, y, null][n] === null ? good : [x, y][n]));
      const before = callsSoFar();
      expect(() => kernel.runSync(arrays as KernelArray[])).toThrow(InputError);
      await expect(kernel.run(arrays as KernelArray[])).rejects.toThrow(message);
      expect(callsSoFar()).toBe(before + 1);
    });

    it('counts the arrays', () => {
      expect(() => kernel.runSync(fresh().slice(1))).toThrow('takes 3 arrays (x, y, calls)');
    });

    it('takes neighbours in one buffer, clamped bytes, and arrays of another realm', () => {
      const both = runInNewContext('new Float64Array(12).fill(1)') as Float64Array;
      const calls = matrix(new Uint8ClampedArray(1), [1]);
      kernel.runSync([matrix(both.subarray(0, 6)), matrix(both.subarray(6)), calls]);
      expect([...both.subarray(5, 7)]).toEqual([1, 2]);
    });

    it('checks again after a wait, and drops a call that is aborted in its wait', async () => {
      const [lost, controller, before] = [fresh(), new AbortController(), callsSoFar()];
      const calls = Promise.allSettled([
        kernel.run(fresh()),
        kernel.run(lost),
        kernel.run(fresh(), { signal: controller.signal }),
      ]);
      structuredClone(lost[1].data, { transfer: [lost[1].data.buffer as ArrayBuffer] });
      controller.abort(new Error('enough'));
      expect(await calls).toMatchObject([
        { status: 'fulfilled' },
        { reason: { message: expect.stringContaining('y has been transferred') } },
        { reason: { message: 'enough' } },
      ]);
      expect(callsSoFar()).toBe(before + 2);
    });

    it('takes a buffer that can shrink only while the caller waits', async () => {
      const buffer = Reflect.construct(ArrayBuffer, [48, { maxByteLength: 48 }]);
      const arrays = fresh().with(1, matrix(new Float64Array(buffer)));
      await expect(kernel.run(arrays)).rejects.toThrow('resizable');
      kernel.runSync(arrays);
      expect(arrays[1].data[5]).toBe(12);
    });
  });
}

describe('compileKernel', () => {
  const [x] = doubling.parameters;
  it.each([
    [null, 'js', 'a kernel must be an object'],
    [{}, 'js', 'needs a list of parameters'],
    [{ parameters: [{ ...x, type: 'f16' }] }, 'js', 'x has the type f16'],
    [{ parameters: [{ ...x, role: 'in' }] }, 'js', 'x has the role in'],
    [{ parameters: [{ ...x, shape: [-1] }] }, 'js', 'x needs a shape'],
    [doubling, 'fortran', 'there is no target fortran'],
    [doubling, 'cilk', 'no source for the cilk target'],
  ])('refuses a bad kernel or target (%#)', async (kernel, target, message) => {
    const compiled = compileKernel(kernel as SourceKernel, target as 'js');
    await expect(compiled).rejects.toThrow(InputError);
    await expect(compiled).rejects.toThrow(message);
  });

  it('falls back to js with one warning, unless a target is named or there is no js', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockReturnValue();
    vi.stubEnv('CXX', 'absent++');
    const kernels = [await compileKernel(doubling), await compileKernel(doubling)];
    expect(kernels.map(({ target }) => target)).toEqual(['js', 'js']);
    expect(warn.mock.calls).toEqual([
      [expect.stringMatching(/run as JavaScript.*CXX=absent\+\+/), 'EggwrightWarning'],
    ]);
    await expect(compileKernel(doubling, 'openmp')).rejects.toThrow(ToolchainError);
    await expect(compileKernel({ ...doubling, js: undefined })).rejects.toThrow(ToolchainError);
  });

  it.skipIf(!hasOpenmp).each([
    ['a fault in its source', '\n\nint broken = ;', /kernel\.cpp:3:/],
    ['another element type', 'void kernel(const float*, uint8_t*, double*, uint8_t*) {}', /float/],
    ['a writable input', 'void kernel(double*, uint8_t*, double*, uint8_t*) {}', /const double/],
  ])('does not fall back from %s (needs C++)', (_, openmp, message) =>
    expect(compileKernel({ ...doubling, openmp })).rejects.toThrow(message),
  );
});

describe('this machine', () => {
  const targets = ['js', 'openmp', 'cilk', 'cuda'] as const;

  it('says why a target does not work', async () => {
    vi.stubEnv('CXX', 'absent++').stubEnv('CILK_CXX', 'absent-cilk');
    vi.stubEnv('NVCC', 'absent-nvcc').stubEnv('EGGWRIGHT_CUDA', '');
    expect(await probeTargets({ targets })).toMatchObject([
      { target: 'js', works: true },
      { target: 'openmp', works: false, reason: expect.stringContaining('absent++') },
      { target: 'cilk', works: false, reason: expect.stringContaining('absent-cilk') },
      { target: 'cuda', works: false, reason: expect.stringContaining('absent-nvcc') },
    ]);
  });

  it.skipIf(!hasCilk)('names the runtimes of those that do (needs Cilk)', async () => {
    vi.stubEnv('EGGWRIGHT_CUDA', 'emulate');
    expect((await probeTargets({ targets })).slice(1)).toMatchObject([
      { target: 'openmp', works: true, tools: { blas: expect.stringMatching(/blas/i) } },
      { target: 'cilk', works: true, runtime: expect.stringMatching(/Cilk|stand-in/) },
      { target: 'cuda', works: true, runtime: 'emulation' },
    ]);
  });

  it('has caches that grow from level to level, and vectors', () => {
    const { cacheBytes, vectorBytes } = hardware();
    expect(cacheBytes[0]).toBeGreaterThanOrEqual(8192);
    expect(cacheBytes[1]).toBeGreaterThan(cacheBytes[0]);
    expect([16, 32, 64]).toContain(vectorBytes);
  });
});
