// The intermediates that the search finds in equations as a derivation leaves them.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { optimizeTensors, parseTensors, type TensorOptions } from 'eggwright/tensor';
import { checkSpecification } from '../../domains/tensor/syntax/index.js';
import { symmetrize } from '../../emit/arrays/symmetry.js';
import { expectClose } from './agreement.js';
import { Random } from './random.js';

const count = async (text: string) =>
  (await optimizeTensors(text, { cost: 'multiplications' })).cost;

test.each([
  [
    'a product of two brackets',
    'R[i,j] = A[i,k]*C[k,j] + 3 * A[i,k]*D[j,k] - 2 * B[k,i]*C[k,j] - 6 * B[l,i]*D[j,l]',
    1,
  ],
  [
    'no such product where one coefficient is off',
    'R[i,j] = A[i,k]*C[k,j] + 3 * A[i,k]*D[j,k] - 2 * B[k,i]*C[k,j] - 5 * B[l,i]*D[j,l]',
    2,
  ],
  [
    'a common factor under antisymmetrizers',
    'R[i,j] = P(i,j) * A[i,k] * B[k,j] + 2 * P(i,j) * A[j,k] * C[k,i]',
    1,
  ],
  [
    'a common factor of named products',
    'X[i,j] = A[i,k] * B[k,j]\nY[i,j] = A[i,k] * C[k,j]\nR[i,j] = X[i,j] + X[j,i] - Y[i,j] - Y[j,i]',
    1,
  ],
  [
    'no way into a named sum',
    'X[i,j] = A[i,k] * B[k,j] - D[i,j]\nY[i,j] = A[i,k] * C[k,j] - D[j,i]\nR[i,j] = P(i,j) * X[i,j] + P(i,j) * Y[i,j]',
    2,
  ],
])('finds %s', async (_, text, products) => {
  expect(await count(`range n = 10 : i j k l\n${text}`)).toBe(1000 * products);
});

test('two equations that differ in one transposition share the rest', async () => {
  const text = `range n = 100 : a b c d e
    x = A[a,b] * T[d,c,a] * B[e,b] * U[c,d,e]
    y = A[a,b] * T[c,d,a] * B[e,b] * U[c,d,e]`;
  expect(await count(text)).toBe(100 ** 4 + 3 * 100 ** 3);
});

const read = (name: string) =>
  readFileSync(new URL(`../data/${name}.tensor`, import.meta.url), 'utf8');

describe.each([
  // Without g[l,k,c,d] = g[k,l,d,c], the quadratic ring term needs a product of its own.
  ['as printed', read('doubles-unfactored'), 3.95e11],
  ['with their symmetries', read('doubles-unfactored') + read('doubles-symmetries'), 3.81e11],
])('the 63 terms of the CCSD doubles, %s', (_, text, most) => {
  test('are factored', async () => expect(await count(text)).toBeLessThan(most));

  test('keep their value', async () => {
    const ranges = { o: 3, v: 7 };
    const random = new Random(1);
    const inputs = Object.fromEntries(
      checkSpecification(parseTensors(text), { ranges }).inputs.map(
        ({ name, shape, symmetries = [] }) => {
          const length = shape.reduce((a, b) => a * b);
          const array = { shape, data: Float64Array.from({ length }, () => random.next() - 0.5) };
          symmetrize(array, symmetries);
          return [name, array];
        },
      ),
    );
    const run = async (source: string, options: TensorOptions) =>
      (await (await optimizeTensors(source, { ranges, ...options })).compile('js')).run(inputs);
    const asWritten = await run(read('doubles-unfactored'), { timeLimit: 0, algebra: false });
    expectClose(await run(text, { cost: 'multiplications' }), asWritten, 1e-12);
  });
});
