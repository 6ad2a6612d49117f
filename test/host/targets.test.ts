// The functions of the C header on the other targets that have one.
import { optimizeTensors } from 'eggwright/tensor';
import { expect, test } from 'vitest';
import type { SourceFile } from '../../emit/distributed/compiled.js';
import { loadCilkLibrary } from '../../emit/native/cilk.js';
import { loadEmulated } from '../../emit/native/cuda.js';
import type { NativeLibrary } from '../../emit/native/library.js';
import { nvccMessages } from '../emit/cuda-devices.js';
import { hasCilk, hasNvcc, hasOpenmp } from '../toolchains.js';

const TEXT = 'range n = 3 : i j\ny[i] = A[i,j] * A[i,j] * x[j]\nconstant A\n';
const EXPECTED = [1 + 9, 16 + 36, 49 + 81];

/** Adds a function that writes y, and gives the first error. The lines before the call set `data`. */
function withCaller([main, ...headers]: SourceFile[], before: string, after: string): SourceFile[] {
  const caller = `
extern "C" const char* eggwright_try(double* y) {
  double all[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 0, 1, 0, 0, 0}, *data = all;
  squares_arguments given = {};
  ${before}
  given.A = {data, {3, 3}}, given.x = {data + 9, {3}}, given.y = {data + 12, {3}};
  squares_plan* plan;
  const char* error = squares_prepare(&plan, &given);
  if (!error) error = squares_run(plan, &given);
  squares_release(plan);
  ${after}
  memcpy(y, all + 12, 3 * sizeof(double));
  return error;
}`;
  return [{ name: main.name, text: main.text + caller }, ...headers];
}

function expectSquares(library: NativeLibrary): void {
  const y = new Float64Array(3);
  expect(library.function('const char *eggwright_try(double *y)')(y)).toBeNull();
  expect([...y]).toEqual(EXPECTED);
}

test.skipIf(!hasCilk)('cilk, at another extent', async () => {
  const plan = await optimizeTensors(TEXT, { ranges: { n: 900 }, variable: ['n'] });
  const files = await plan.emit('cilk', { name: 'squares' });
  expect(files[0].text).toContain('cilk_for');
  expectSquares(await loadCilkLibrary(withCaller(files, 'given.extents.n = 3;', ''), {}));
});

const forCuda = async () => (await optimizeTensors(TEXT)).emit('cuda', { name: 'squares' });

test.skipIf(!hasOpenmp)('cuda, on the emulation', async () => {
  const up = `void* place;
  cudaMalloc(&place, sizeof all);
  cudaMemcpy(data = static_cast<double*>(place), all, sizeof all, cudaMemcpyHostToDevice);`;
  const down = 'cudaMemcpy(all, data, sizeof all, cudaMemcpyDeviceToHost), cudaFree(data);';
  expectSquares(await loadEmulated(withCaller(await forCuda(), up, down)));
});

test.skipIf(!hasNvcc)('nvcc compiles it with no warning', async () => {
  expect(nvccMessages(await forCuda())).toBe('');
});
