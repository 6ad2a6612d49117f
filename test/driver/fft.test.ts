// The outside domain, against the definition of the transform. scripts/check-package.mjs installs it.
import { expect, test } from 'vitest';
import { defaultProfile } from 'eggwright/emit';
import { planFft } from '../../packages/fft/index.js';
import { nvccMessages } from '../emit/cuda-devices.js';
import { hasNvcc } from '../toolchains.js';
import { errorOf, ffts, type Options } from './domains.js';

test.each([2, 3, 16, 17, 38, 105, 360, 1024])('length %i is right', async (length) => {
  expect(errorOf(await ffts({ target: 'js' } as Options, length))).toBeLessThan(1e-10);
});

test('the plain plan is right', async () => {
  const solved = await ffts({ target: 'js', timeLimit: 0 } as Options, 34);
  expect([errorOf(solved) < 1e-10, solved.plan]).toMatchObject([true, { optimal: false }]);
});

test('the choice changes with the size and with the machine', async () => {
  const profile = { ...defaultProfile, cores: 4 };
  const variant = async (length: number, signals: number, target: string) =>
    (await planFft({ length, signals }, { target, profile })).variant;
  expect((await variant(4, 2, 'openmp')).threads).toBe(1);
  expect((await variant(256, 1000, 'openmp')).threads).toBe(4);
  expect((await variant(256, 1000, 'js')).threads).toBe(1);
  expect((await variant(17, 1, 'js')).passes).toMatchObject([{ radix: 17, isUnrolled: false }]);
  expect((await variant(1024, 1000, 'cuda')).passes).not.toEqual(
    (await variant(1024, 1000, 'js')).passes,
  );
});

test.skipIf(!hasNvcc)('its CUDA compiles clean (needs nvcc)', async () => {
  const plan = await planFft({ length: 1020, signals: 1000 }, { target: 'cuda' });
  expect(nvccMessages(await plan.emit('cuda'))).toBe('');
});

test('an emitted module refuses a transposed view', async () => {
  const [{ text }] = await (await planFft({ length: 2, signals: 2 }, { target: 'js' })).emit('js');
  const { run } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  const arrays = [0, 1, 2, 3].map(() => ({ shape: [2, 2], data: Float64Array.of(1, 2, 3, 5) }));
  run(arrays);
  expect([...arrays[2].data]).toEqual([3, -1, 8, -2]);
  expect(() => run(arrays.with(0, { ...arrays[0], stride: [1, 2] }))).toThrow('not in C order');
});
