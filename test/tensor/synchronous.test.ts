// `runSync` of a compiled tensor program.
import { expect, test } from 'vitest';
import { optimizeTensors } from 'eggwright/tensor';
import { hasOpenmp } from '../toolchains.js';

const SOURCE = 'constant A\ny[i] = A[i,j] * A[j,k] * x[k]';
const shapes = { A: [2, 2], x: [2] };
const A = [
  [1, 2],
  [3, 4],
];

test.for(['js', 'wasm', 'openmp'] as const)(
  'on %s it shares its constants with run',
  async (target, { skip }) => {
    if (target === 'openmp' && !hasOpenmp) skip();
    const program = await (await optimizeTensors(SOURCE, { shapes })).compile(target);
    expect([...program.runSync({ A, x: [1, 0] }).y.data]).toEqual([7, 15]);
    expect([...(await program.run({ x: [0, 1] })).y.data]).toEqual([10, 22]);
    await program.run({
      A: [
        [2, 0],
        [0, 3],
      ],
      x: [0, 0],
    });
    expect([...program.runSync({ x: [1, 1] }).y.data]).toEqual([4, 9]);
    expect([...program.runSync({ A, x: [1, 1] }).y.data]).toEqual([17, 37]);
    await program.dispose();
    expect(() => program.runSync({ x: [1, 1] })).toThrow('has been disposed of');
  },
);

test('it is refused while a call is in progress, and not after', async () => {
  const program = await (await optimizeTensors(SOURCE, { shapes })).compile('js');
  const call = program.run({ A, x: [1, 0] });
  expect(() => program.runSync({ A, x: [0, 1] })).toThrow('in progress');
  expect([...(await call).y.data]).toEqual([7, 15]);
  expect([...program.runSync({ x: [0, 1] }).y.data]).toEqual([10, 22]);
});

test('it is refused on a grid', async () => {
  const program = await (await optimizeTensors(SOURCE, { shapes, grid: [2] })).compile('js');
  expect(() => program.runSync({ A, x: [1, 0] })).toThrow('runs on js with the grid 2. Await run');
});
