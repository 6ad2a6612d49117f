import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { readNpy, writeNpz } from 'eggwright/emit';
import { optimizeTensors } from 'eggwright/tensor';
import { describe, expect, test } from 'vitest';
import { shellWith } from '../cli/shell.js';
import { onEmulationAndGpu } from '../emit/cuda-devices.js';
import { hasCilk, hasOpenmp } from '../toolchains.js';
import { convolve, distance, multiply, read, shapesOf, tabulate, waves } from './reference.js';

const [BLUR, RING] = [
  [
    [1, 2, 1],
    [2, 4, 2],
    [1, 2, 1],
  ],
  [
    [0, 1, 0],
    [1, -4, 1],
    [0, 1, 0],
  ],
];

/** A mask that moves, a set-up, and a pass with a scalar and functions between two products. */
const TEXT = `boundary mirror
mask blur = ${JSON.stringify(BLUR)}
constant A, B
X[i,j] = U[i,k] * V[k,j]
Y[i,j] = conv(X, blur)[i,j]
E[i,j] = log(1 + s * abs(tanh(conv(Y, ${JSON.stringify(RING)})[i,j])))
Z[i,j] = A[i,k] * B[k,l] * E[l,j]`;

const inputs = {
  U: waves([70, 3]),
  V: waves([3, 300], 1),
  A: waves([20, 60], 2),
  B: waves([60, 70], 3),
  s: tabulate([], () => 0.7),
};
const rings = convolve(convolve(multiply(inputs.U, inputs.V), BLUR, 'mirror'), RING, 'mirror');
const E = tabulate(rings.shape, (i, j) =>
  Math.log(1 + 0.7 * Math.abs(Math.tanh(read(rings, i, j)))),
);
const expected = multiply(multiply(inputs.A, inputs.B), E);
const shapes = shapesOf(inputs);

async function agrees(target: 'js' | 'openmp' | 'cilk' | 'cuda'): Promise<void> {
  const program = await (await optimizeTensors(TEXT, { shapes, target })).compile(target);
  await program.run({ ...inputs, U: waves([70, 3], 9) });
  const { Z } = await program.run({ U: inputs.U, V: inputs.V, s: inputs.s });
  expect(distance(Z, expected)).toBeLessThan(1e-12);
  await program.dispose();
}

test('one program runs on js', () => agrees('js'));
test.skipIf(!hasOpenmp)('one program runs on openmp', () => agrees('openmp'));
test.skipIf(!hasCilk)('one program runs on cilk', () => agrees('cilk'));
onEmulationAndGpu('one program', () => test('runs', () => agrees('cuda')));

test('it runs in single precision', async () => {
  const narrow = Object.entries(inputs).map(([name, { shape, data }]) => [
    name,
    { shape, data: Float32Array.from(data) },
  ]);
  const program = await (await optimizeTensors(TEXT, { shapes })).compile('js', { type: 'f32' });
  const { Z } = await program.run(Object.fromEntries(narrow));
  expect(Z.data).toBeInstanceOf(Float32Array);
  expect(distance(Z, expected)).toBeLessThan(1e-4);
});

describe('the commands', () => {
  const {
    at,
    read: file,
    succeed,
    refuse,
    json,
  } = shellWith({ 'a.tensor': TEXT, 'in.npz': writeNpz(inputs) });

  test('run a mixed specification, and report on it', () => {
    const { steps } = json(
      'run a.tensor --inputs in.npz --target js --out z.npy --report plan.html',
    );
    expect(new Set(steps.map(({ op }: { op: string }) => op))).toContain('pass');
    expect(distance(readNpy(file('z.npy')), expected)).toBeLessThan(1e-12);
    refuse('optimize a.tensor --inputs in.npz --grid 2x2', 'a convolution runs on one process');
  });

  test('write a module that needs nothing else', async () => {
    writeFileSync(at('plan.mjs'), succeed('optimize a.tensor --inputs in.npz --target js'));
    const { run } = await import(/* @vite-ignore */ pathToFileURL(at('plan.mjs')).href);
    expect(distance((await run(inputs)).Z, expected)).toBeLessThan(1e-12);
  });
});
