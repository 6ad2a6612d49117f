// `symmetry` and `P`: what they mean, what follows from them, and what is refused.
import { describe, expect, test } from 'vitest';
import { InputError } from 'eggwright';
import {
  antisymmetrizer,
  defineTensors,
  optimizeTensors,
  parseTensors,
  tensor,
} from 'eggwright/tensor';
import { findValues } from '../../domains/tensor/algebra/index.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import { checkSpecification } from '../../domains/tensor/syntax/index.js';
import { Deadline } from '../../src/extract/deadline.js';
import { expectClose } from './agreement.js';
import { Random } from './random.js';

const RANGES = 'range n = 3 : i j k l m q\nrange v = 4 : a b c d\n';
const check = (text: string) => checkSpecification(parseTensors(text, { file: 'f' }));

async function run(text: string, options: object = {}) {
  const inputs = Object.fromEntries(
    check(RANGES + text).inputs.map(({ name, shape }) => {
      const random = new Random(name.charCodeAt(0));
      const length = shape.reduce((a, b) => a * b, 1);
      return [name, { shape, data: Float64Array.from({ length }, () => 1 + random.next()) }];
    }),
  );
  return (await (await optimizeTensors(RANGES + text, options)).compile('js')).run(inputs);
}

test.each([
  ['R[i,j] = P(i,j) * X[i,j]', 'R[i,j] = X[i,j] - X[j,i]'],
  ['R[i,j,k] = P(i/j,k) * X[i,j,k]', 'R[i,j,k] = X[i,j,k] - X[j,i,k] - X[k,j,i]'],
  ['R[i,j,k] = P(i,j/k) * X[i,j,k]', 'R[i,j,k] = X[i,j,k] - X[k,j,i] - X[i,k,j]'],
  ['R[i,j] = P(i,j) * x[i] + y[j]', 'R[i,j] = x[i] - x[j] + y[j]'],
  ['R[i,j] = -3 * (P(i,j) * x[i]) * y[j]', 'R[i,j] = -3 * (x[i] - x[j]) * y[j]'],
  ['R[i,j] = x[i] * P(i,j) * y[i] / z[j]', 'R[i,j] = x[i] * (y[i] / z[j] - y[j] / z[i])'],
  [
    'R[k] = A[i,j,k] * P(i,j) * X[i,l] * Y[l,j]',
    'R[k] = A[i,j,k] * (X[i,l] * Y[l,j] - X[j,l] * Y[l,i])',
  ],
  ['R[i] = P(i,j) * X[i,j]', 'R[i] = X[i,j] - X[j,i]'],
  ['R[i,j] = P(i,j) * P(i,j) * -X[i,j]', 'R[i,j] = 2 * X[j,i] - 2 * X[i,j]'],
  [
    'R[i,j,a,b] = 1 -\n P(i,j) * P(a,b) * X[i,a,j,b]',
    'R[i,j,a,b] = 1 - X[i,a,j,b] + X[j,a,i,b] + X[i,b,j,a] - X[j,b,i,a]',
  ],
  ['R[i,j] = P(i,j) * P[i,j] * R_term[j]', 'R[i,j] = P[i,j] * R_term[j] - P[j,i] * R_term[i]'],
  ['symmetry[i] = P * x[i]\nR = symmetry[i]', 'R = P * x[i]'],
])('%s', async (text, meaning) => {
  const expected = await run(meaning, { algebra: false });
  for (const options of [{}, { algebra: false }, { timeLimit: 0 }])
    expectClose(await run(text, options), expected, 1e-12);
});

test.each([
  ['symmetry A[i,j]', 'f:1:16: expected "=", as in symmetry A[i,j] = -A[j,i]'],
  ['symmetry A[i,j] = 2 * A[j,i]', 'f:1:19: expected a tensor'],
  ['symmetry A[i,j] = B[j,i]', 'f:1:19: a symmetry is about one tensor, but has A and B'],
  ['symmetry A[i,j] = A[j,k]', 'f:1:19: A[j,k] must have the indices of A[i,j], each once'],
  ['symmetry A[i,i] = A[i,i]', 'f:1:14: index i occurs twice in A[i,i]'],
  ['symmetry A[i,j] = -A[i,j]', 'f:1:20: A[i,j] permutes nothing'],
  [
    'symmetry A[i,j] = A[j,i] = -A[j,i]',
    'f:1:29: with this symmetry, every element of A would be zero',
  ],
  ['symmetry A[i,j,k] = A[j,i,k]', 'f:1:10: A has 3 indices here, but 2 indices elsewhere'],
  ['symmetry s[i,j] = s[j,i]', 'f:1:10: s is assigned, so its symmetries are derived'],
  ['symmetry C[i,j] = C[j,i]', 'f:1:10: C has a symmetry, but is never used'],
  [
    'symmetry B[i,j] = B[j,i]',
    'f:1:21: this symmetry exchanges the modes 0 and 1 of B, but they have the extents 3 and 4',
  ],
  ['R[i,a] = P(i,a) * B[i,a]', 'f:1:14: P exchanges i and a, but they have the extents 3 and 4'],
  ['R[i,j] = P(i,k) * A[i,j]', 'f:1:10: P exchanges k, but its addend has no such index'],
  ['R[i,j] = P(i,i) * A[i,j]', 'f:1:10: the indices of P must differ'],
  ['R[i,j] = A[i,j] * P(i,j)', 'f:1:10: P must multiply what it applies to'],
  ['R[i,j] = 1 / P(i,j) * A[i,j]', 'f:1:10: P must multiply what it applies to'],
  ['R[i,j] = P(i,j,k) * A[i,j]', 'f:1:10: P exchanges two indices'],
  ['R[i,j] = P(i,j) A[i,j]', 'f:1:17: expected an operator before "A"'],
  [`R[i,j] = ${'P(i,j) * '.repeat(33)}A[i,j]`, 'f:1:10: P is repeated more than 32 times'],
])('refuses %s', (line, message) => {
  expect(() => check(`${line}\n${RANGES}s[i,j] = A[i,j] + B[i,a]`)).toThrow(message);
});

test('TypeScript builds what the text says', () => {
  const [A, X, R] = ['A', 'X', 'R'].map(tensor);
  const definition = {
    ranges: { n: { extent: 3, indices: ['i', 'j', 'k'] } },
    equations: [
      R('i', 'j', 'k').assign(antisymmetrizer('i', 'j', 'k').times(A('j', 'k')).times(X('i'))),
    ],
    symmetries: [[A('i', 'j'), A('j', 'i').negated()]],
  };
  expect(checkSpecification(defineTensors(definition))).toEqual(
    check(`${RANGES}symmetry A[i,j] = -A[j,i]\nR[i,j,k] = P(i/j,k) * A[j,k] * X[i]`),
  );
  for (const line of [[A('i', 'j')], [A('i', 'j'), A('j', 'i').times(2)]])
    expect(() => defineTensors({ ...definition, symmetries: [line] })).toThrow(InputError);
});

async function valuesOf(text: string) {
  const { task } = readOptions(RANGES + text, {}, await requestFor({}));
  return (await findValues(task.equations, task, new Deadline(Infinity))).graph;
}

const ANTISYMMETRIC = ['+1032', '-0132', '-1023'];
test.each<[string, string[] | number]>([
  ['R[i,j] = B[q,i] * B[q,j]', ['+10']],
  ['R[i,j] = B[q,i] * C[q,j]', []],
  ['R[i,j] = P(i,j) * A[i,k] * B[k,j]', ['-10']],
  ['R[i,j] = P(i,j) * A[i,j] + B[i,j]', []],
  ['R[i,j] = x[i] + x[j]', ['+10']],
  ['R[i,j] = X[i,k] * S[k,l] * X[j,l]', []],
  ['R[i,j] = X[i,k] * S[k,l] * X[j,l]\nsymmetry S[i,j] = -S[j,i]', ['-10']],
  ['R[i,j] = S[i,k] * S[k,l] * S[l,j]\nsymmetry S[i,j] = S[j,i]', ['+10']],
  ['R[i,j] = 1 / S[i,j]\nsymmetry S[i,j] = -S[j,i]', []],
  ['R[i,j,k] = 2 * C[i,j,k]\nsymmetry C[i,j,k] = C[j,k,i]', ['+120', '+201']],
  ['R[i,j,a,b] = P(a,b) * t[i,a] * t[j,b]', ANTISYMMETRIC],
  ['R[i,j,a,b] = (P(i,j) * P(a,b) * X[i,j,a,b]) / (e[i] + e[j] - f[a] - f[b])', ANTISYMMETRIC],
  ['R[i,a,j,b] = B[q,i,a] * B[q,j,b]', ['+2301']],
  ['R[i,j,k,a,b,c] = P(i/j,k) * P(a/b,c) * t[i,a] * (P(j,k) * t[j,b] * t[k,c])', 35],
  ['R[i,j,k,l,m] = x[i] * x[j] * x[k] * x[l] * x[m]', 119],
])('derives the symmetries of %j', async (text, expected) => {
  const [{ symmetries }] = (await valuesOf(text)).outputs;
  const found = symmetries.map(
    ({ permutation, sign }) => (sign > 0 ? '+' : '-') + permutation.join(''),
  );
  expect(typeof expected === 'number' ? found.length : found.sort()).toEqual(expected);
});

test.each([
  [
    'products of two equations',
    'R[i,j] = S[i,k] * X[k,j] + Y[i,j]\nT[i,j] = S[k,j] * X[k,i] - Y[i,j]',
  ],
  ['common factors', 'R[i,j] = S[i,k] * X[k,j] + S[k,i] * Y[k,j]'],
])('%s that are equal under a symmetry are computed once', async (_, text) => {
  const products = async (line: string) => {
    const plan = await optimizeTensors(`${RANGES}${line}\n${text}`, { cost: 'multiplications' });
    return plan.cost / 3 ** 3;
  };
  expect(await products('')).toBeGreaterThan(1);
  expect(await products('symmetry S[i,j] = -S[j,i]')).toBeLessThanOrEqual(1);
});

describe('an input that breaks its symmetry', () => {
  const text = 'range n = 2 : i j\nsymmetry A[i,j] = -A[j,i]\ny[i] = A[i,j] * A[i,j]';
  const A = (...data: number[]) => ({ A: { shape: [2, 2], data: Float64Array.from(data) } });
  const MESSAGE =
    'the array A breaks its symmetry: A[0,1] is 2, but must equal -A[1,0], which is 3';

  test.each([
    {},
    { grid: [2] },
    { timeLimit: 0 },
    { algebra: false },
    { memoryLimit: 1000 },
    { tune: 2 },
  ])('is refused with the element named, under %j', async (options) => {
    const program = await (await optimizeTensors(text, options)).compile('js');
    await expect(program.run(A(0, 2, -3, 0))).rejects.toThrow(new InputError(MESSAGE));
    await expect(program.run(A(0, 2, -2, 1))).rejects.toThrow('A[1,1] is 1, but must equal zero');
    await expect(program.run(A(0, NaN, 1, 0))).rejects.toThrow('A[0,1] is NaN');
    expect((await program.run(A(1e-16, 2, -2 + 1e-15, 0))).y.data[1]).toBeCloseTo(4, 12);
    expect((await program.run(A(0, Infinity, -Infinity, 0))).y.data[0]).toBe(Infinity);
  });

  test('does not replace a constant', async () => {
    const program = await (await optimizeTensors(`${text}\nconstant A`)).compile('js');
    await program.run(A(0, 2, -2, 0));
    await expect(program.run(A(0, 2, -3, 0))).rejects.toThrow(MESSAGE);
    expect([...(await program.run({})).y.data]).toEqual([4, 4]);
  });

  test('is refused by the emitted modules', async () => {
    const plan = await optimizeTensors(text);
    const [source] = await plan.emit('js', { type: 'f32' });
    const { run } = await import(`data:text/javascript,${encodeURIComponent(source.text)}`);
    const narrow = (...data: number[]) => ({ A: { shape: [2, 2], data: Float32Array.from(data) } });
    expect([...(await run(narrow(0, 2, -2, 0))).y.data]).toEqual([4, 4]);
    await expect(run(narrow(0, 2, -3, 0))).rejects.toThrow(MESSAGE);
    expect((await plan.emit('js'))[0].text).toContain(
      'symmetries: [[{ permutation: [1, 0], sign: -1 }]]',
    );
  });
});
