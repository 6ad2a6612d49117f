// A target is one file and one line.
import { expect, test, vi } from 'vitest';
import { probeTargets } from 'eggwright/emit';
import { compileImage } from 'eggwright/image';
import { optimizeTensors } from 'eggwright/tensor';
import { PLAIN, TARGETS } from '../../emit/targets/index.js';
import { DOMAINS, errorOf } from './domains.js';
import { calls, toy } from './toy-target.js';

TARGETS.push(toy);

const target = 'toy' as never;

test.each(DOMAINS.filter(([, , targets]) => targets.includes('openmp')))(
  '%s run on a new target, and are tuned and printed for it',
  async (_, solve) => {
    calls.length = 0;
    const solved = await solve({ target, tune: 2 });
    expect([solved.target, errorOf(solved) < 1e-9, calls.length > 0]).toEqual(['toy', true, true]);
    expect((await solved.plan.emit(target))[0].text).toMatch(/^\/\/ toy\n/);
  },
);

test('a new target is probed', async () => {
  expect(await probeTargets({ targets: [target] })).toMatchObject([{ target: 'toy', works: true }]);
});

test('a named js simulates ranks only if there are several', async () => {
  const simulator = vi.spyOn(PLAIN.distributed!, 'load');
  for (const grid of [[1], [2]]) {
    const plan = await optimizeTensors('range n = 4 : i j\ny[i] = A[i,j] * x[j]', { grid });
    await plan.compile('js');
    expect(simulator).toHaveBeenCalledTimes(grid[0] - 1);
  }
});

test('many calls at once with no signal give no warning', async () => {
  const warn = vi.spyOn(process, 'emitWarning');
  const kernel = await compileImage('input a : f64[n]\nb = a * 6', {
    ranges: { n: 1 },
    target: 'js',
  });
  const call = (value: number) => kernel.run({ a: { shape: [1], data: Float64Array.of(value) } });
  const results = await Promise.all(Array.from({ length: 30 }, (_, n) => call(n)));
  expect(results[29].b.data[0]).toBe(174);
  expect(warn).not.toHaveBeenCalled();
});
