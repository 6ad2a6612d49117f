import { conv, defineTensors, optimizeTensors, parseTensors, tensor } from 'eggwright/tensor';
import { expect, test } from 'vitest';
import { type Arrays, convolve, distance, read, shapesOf, tabulate, waves } from './reference.js';

const X = waves([6, 6]);
const run = async (specification: Parameters<typeof optimizeTensors>[0], inputs: Arrays) =>
  (await (await optimizeTensors(specification, { shapes: shapesOf(inputs) })).compile('js')).run(
    inputs,
  );

test('masks take arithmetic, other masks and several lines, in any order', async () => {
  const text = `Y[i,j] = conv(X, wide)[j,i]
    d[i] = conv(X, [[1, 0, 3]] / (1 + 1))[i,i]
    mask wide = 2 *
      narrow + [[0, 0, 0],
                [0, sqrt(4), 0],
                [0, 0, 1]]
    expand
    mask narrow = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    boundary wrap`;
  const { Y, d } = await run(text, { X });
  const wide = convolve(
    X,
    [
      [2, 4, 6],
      [8, 12, 12],
      [14, 16, 19],
    ],
    'wrap',
  );
  const row = convolve(X, [[0.5, 0, 1.5]], 'wrap');
  expect(
    distance(
      Y,
      tabulate([6, 6], (i, j) => read(wide, j, i)),
    ),
  ).toBeLessThan(1e-14);
  expect(
    distance(
      d,
      tabulate([6], (i) => read(row, i, i)),
    ),
  ).toBeLessThan(1e-14);
});

test('one convolution may have two names, beside a tensor with the name that it would get', async () => {
  const text =
    'A[i,j] = conv(X, [[1, 2, 3]])[i,j]\nB[k,l] = conv(X, [[1, 2, 3]])[k,l]\nC[i,j] = conv(X, [[3, 2, 1]])[i,j] - X_conv[i,j]';
  const { A, B, C } = await run(text, { X, X_conv: X });
  for (const found of [A, B])
    expect(distance(found, convolve(X, [[1, 2, 3]], 'clamp'))).toBeLessThan(1e-14);
  expect(distance(C, convolve(X, [[3, 1, 1]], 'clamp'))).toBeLessThan(1e-14);
});

test('mask, boundary and conv are still names of tensors', async () => {
  const text =
    'mask[i] = conv[i] * boundary\nconv2 = mask[i]\n  * mask[i]\nboundary = 2\noutput mask, conv2';
  const { mask, conv2 } = await run(text, { conv: tabulate([2], (i) => i + 1) });
  expect([...mask.data, ...conv2.data]).toEqual([2, 4, 20]);
});

test('the builder has a boundary for each convolution', async () => {
  const [x, Y] = ['X', 'Y'].map(tensor);
  const [down, across] = [[[1], [2], [4]], [[1, -1, 3]]];
  const right = conv(x, down, { boundary: 'zero' })('i', 'j').minus(
    conv(x, across)('j', 'i').pow(2),
  );
  const found = await run(defineTensors({ equations: [Y('i', 'j').assign(right)] }), { X });
  const [a, b] = [convolve(X, down, 'zero'), convolve(X, across, 'clamp')];
  expect(
    distance(
      found.Y,
      tabulate([6, 6], (i, j) => read(a, i, j) - read(b, j, i) ** 2),
    ),
  ).toBeLessThan(1e-14);

  expect(() => conv(x, [1, 2])).toThrow('odd sides');
  expect(() => conv(x, [NaN])).toThrow('finite numbers');
  expect(() => conv(x('i') as never, [1])).toThrow('without its indices');
  expect(() => conv(conv(x, [1]), [1])).toThrow('a named tensor');
  expect(() => conv(x, [1], { boundary: 'edge' as never })).toThrow('clamp, zero, wrap or mirror');
  expect(() => conv(x, [1])('i').assign(1)).toThrow('cannot be assigned');
  const flat = defineTensors({ equations: [Y('i', 'j').assign(conv(x, [1])('i', 'j'))] });
  await expect(run(flat, { X })).rejects.toThrow('the mask has 1 dimension, but X has 2');
});

test.each([
  ['Y[i] = conv(X, m)[i]', '1:16: m is not defined'],
  ['Y[i] = conv(X, 3)[i]', '1:16: a mask is numbers in square brackets'],
  ['Y[i] = conv(X, [1, 2])[i]', '1:16: a mask has odd sides'],
  ['Y[i] = conv(X, [1, 2, 1], 2)[i]', '1:25: '],
  ['Y[i] = conv(X, [[1, 2, 1]])[i]', '1:13: the mask has 2 dimensions, but X has 1'],
  ['Y[i] = conv(X, [1, 2, 1])', '1:26: expected indices, as in conv(X, blur)[i,j]'],
  ['Y[i] = conv(X[i], [1, 2, 1])', '1:14: conv takes the name of a tensor and a mask'],
  ['Y[i] = conv(conv(X, [1]), [1])[i]', '1:17: conv takes the name of a tensor and a mask'],
  ['Y[i] = conv(X, [1, 2, 1]\nZ = 1', '1:12: this "(" is never closed'],
  ['Y[i] = conv(Y, [1])[i]', '1:13: Y depends on itself'],
  ['Y = 1\nmask m = [1, 2,\nZ = 2', '2:16: expected a name, a number'],
  ['Y = 1\nmask m = [1]\nmask m = [2]', '3:6: m is defined already (line 2)'],
  ['Y = 1\nmask m = 2 * m', '2:14: m depends on itself'],
  ['Y = 1\nmask m = [1] / 0', '2:14: this comes to Infinity'],
  ['Y = 1\nboundary edge', '2:10: expected clamp, zero, wrap or mirror'],
  ['Y = 1\nboundary wrap\nboundary zero', '3:1: the boundary is set already (line 2)'],
])('refuses %j', (text, message) => {
  expect(() => parseTensors(text, { file: 'a.tensor' })).toThrow(`a.tensor:${message}`);
});
