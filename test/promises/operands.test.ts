// Nested lists, `ImageData` and integers are taken wherever arrays are inputs.
import { describe, expect, expectTypeOf, test } from 'vitest';
import { InputError } from 'eggwright';
import { type ArrayOperand, compileKernel } from 'eggwright/emit';
import { fitMixture } from 'eggwright/gmm';
import { compileImage, Grid, specialize } from 'eggwright/image';
import { einsum, optimizeTensors } from 'eggwright/tensor';

const shape = [2, 3];
const values = [1, 2, 3, 4, 5, 6];
const js = { target: 'js' } as const;
const pixels = (...bytes: number[]) => ({
  width: 2,
  height: 1,
  data: Uint8ClampedArray.from(bytes),
});

async function copyingKernel(type: 'f64' | 'f32' | 'u8', sides = shape) {
  const x = { name: 'x', type, shape: sides, role: 'input' } as const;
  return compileKernel(
    { parameters: [x, { ...x, name: 'y', role: 'output' }], js: (from, to) => to.set(from) },
    'js',
  );
}

async function copied(type: 'f64' | 'f32' | 'u8', x: ArrayOperand, sides = shape) {
  const kernel = await copyingKernel(type, sides);
  const y = kernel.allocate({ type, shape: sides });
  await kernel.run([x, y]);
  return y.data;
}

describe.each<[string, (x: ArrayOperand) => Promise<ArrayLike<number>>]>([
  ['einsum', async (x) => (await einsum('ij->ij', x, js)).data],
  [
    'a tensor program',
    async (x) => {
      const plan = await optimizeTensors('y[i,j] = x[i,j]', { shapes: { x: shape } });
      return (await (await plan.compile('js', { type: 'f32' })).run({ x: x as number[][] })).y.data;
    },
  ],
  ['a kernel', (x) => copied('f64', x)],
  ['a kernel on bytes', (x) => copied('u8', x)],
  [
    'an image pipeline',
    async (x) => (await compileImage('input x : f64[2, 3]\ny = x + 0', js)).runSync({ x }).y.data,
  ],
  ['a grid', async (x) => Grid.from(x).data],
])('%s', (_, copy) => {
  test.each<[string, ArrayOperand]>([
    ['nested lists', [values.slice(0, 3), values.slice(3)]],
    ['typed rows', [Float32Array.of(1, 2, 3), BigInt64Array.of(4n, 5n, 6n)]],
    ['integers', { shape, data: Int32Array.from(values) }],
    ['big integers', { shape, data: BigUint64Array.from(values, BigInt) }],
    [
      'a view of integers',
      { shape, data: Int8Array.of(1, 4, 2, 5, 3, 6), stride: [1, 2] } as ArrayOperand,
    ],
  ])('takes %s', async (_, x) => expect(Array.from(await copy(x))).toEqual(values));

  const endless: unknown[] = [];
  endless.push(endless);
  test.each<[unknown, string]>([
    [
      [
        [1, 2, 3],
        [4, 5],
      ],
      'has a list of 2 at [1], where a list of 3, like the first, belongs',
    ],
    [[[1, 2, 3], 4], 'has 4 at [1], where a list of 3'],
    [
      [
        [1, 2, 3],
        [4, '5', 6],
      ],
      'has a string at [1][1], where a number belongs',
    ],
    [
      [
        [1, 2, [3]],
        [4, 5, 6],
      ],
      'has a list of 1 at [0][2], where a number belongs',
    ],
    [[[1, 2, 3], Array(3)], 'has undefined at [1][0]'],
    [endless, 'more than 64 deep'],
    [
      { shape, data: BigInt64Array.of(1n, 2n ** 53n + 1n, 3n, 4n, 5n, 6n) },
      'has 9007199254740993 at element 1',
    ],
  ])('refuses %#, and names the place', async (x, message) => {
    const call = copy(x as ArrayOperand);
    await expect(call).rejects.toThrow(InputError);
    await expect(call).rejects.toThrow(message);
  });
});

test('no integer is rounded or wrapped', async () => {
  await expect(copied('f32', Int32Array.of(2 ** 24 + 1), [1])).rejects.toThrow(
    'a Float32Array cannot hold',
  );
  await expect(copied('u8', Int8Array.of(-1), [1])).rejects.toThrow('has -1 at element 0');
  await expect(copied('u8', [0, 0.5], [2])).rejects.toThrow('has 0.5 at [1]');
  expect([...(await copied('f64', BigInt64Array.of(2n ** 60n), [1]))]).toEqual([2 ** 60]);
  expect([...(await copied('f32', [0.1, NaN], [2]))]).toEqual([Math.fround(0.1), NaN]);
});

test('what is written is never a copy', async () => {
  const kernel = await copyingKernel('f64', [1]);
  expect(() => kernel.runSync([[1], [0]])).toThrow('y is a list, and cannot be written to');
  expect(() => kernel.runSync([[1], new Int32Array(1)])).toThrow('must be a Float64Array');
});

test("einsum gives NumPy's types", async () => {
  const single = Float32Array.of(1, 2);
  const narrow = await einsum('i,i', single, Int16Array.of(3, 4), js);
  expectTypeOf(narrow.data).toEqualTypeOf<Float32Array>();
  expect(narrow.data).toEqual(Float32Array.of(11));
  expect((await einsum('i,i', single, Int32Array.of(3, 4), js)).data).toEqual(Float64Array.of(11));
  expect((await einsum(single, [0], [3, 4], [0], js)).data).toEqual(Float64Array.of(11));
  expect((await einsum('i->', Uint8Array.of(200, 200), js)).data).toEqual(Float64Array.of(400));
  expect(await einsum('ij->ji', [[], []], js)).toEqual({
    shape: [0, 2],
    data: new Float64Array(0),
  });
});

test('an ImageData is read and written in place', async () => {
  const [x, y] = [pixels(1, 2, 3, 4, 5, 6, 7, 200), pixels(...Array<number>(8).fill(0))];
  expect([...(await einsum('hwc->c', x, js)).data]).toEqual([6, 8, 10, 204]);

  (await copyingKernel('u8', [1, 2, 4])).runSync([x, y]);
  expect(y.data).toEqual(x.data);

  const image = await compileImage('input x : u8[1, 2, 4]\ny = 2 * x\noutput y : u8', js);
  expect(image.runSync({ x }, { outputs: { y } }).y).toEqual({ shape: [1, 2, 4], data: y.data });
  expect([...y.data]).toEqual([2, 4, 6, 8, 10, 12, 14, 255]);

  const invert = specialize((from: Grid, to: Grid) => {
    for (const point of from.points()) to.data[point] = 255 - from.data[point];
  }, js);
  await invert(Grid.from(x), Grid.from(y));
  expect([invert.target, y.data[7]]).toEqual(['js', 55]);
});

test('the events of a mixture may be rows or integers', async () => {
  const options = { components: 1, ...js };
  const { mixture } = await fitMixture({ shape: [3, 2], data: Float64Array.from(values) }, options);
  for (const events of [
    [
      [1, 2],
      [3, 4],
      [5, 6],
    ],
    { shape: [3, 2], data: Int16Array.from(values) },
  ])
    expect((await fitMixture(events, options)).mixture).toEqual(mixture);
});
