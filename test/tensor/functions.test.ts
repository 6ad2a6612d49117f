// Functions and reductions: what they mean, and what they give at the edges of the numbers.
import { describe, expect, test } from 'vitest';
import type { DistributedTarget } from 'eggwright/emit';
import { defineTensors, optimizeTensors, tensor, type TensorSpecification } from 'eggwright/tensor';
import { hasMpi, hasOpenmp } from '../toolchains.js';

const vector = (...values: number[]) => ({
  shape: [values.length],
  data: Float64Array.from(values),
});
const inputs = {
  x: vector(1, 2, 3),
  y: vector(4, 0, 2),
  A: { shape: [2, 3], data: Float64Array.of(1, 5, 2, 7, 0, 3) },
};

async function valuesOf(
  specification: string | TensorSpecification,
  given = inputs,
  target: DistributedTarget = 'js',
) {
  const shapes = Object.fromEntries(
    Object.entries(given).map(([name, { shape }]) => [name, shape]),
  );
  const program = await (await optimizeTensors(specification, { shapes })).compile(target);
  const outputs = await program.run(given).finally(() => program.dispose());
  return Object.values(outputs).map(({ data }) => [...data]);
}

test.each([
  ['s = x[j] ^ 2', [14]],
  ['s[j] = -x[j] ^ 2', [-1, -4, -9]],
  ['s[j] = 2 ^ -x[j] * 8', [4, 2, 1]],
  ['s = 2 ^ 3 ^ 2 * x[j]', [3072]],
  ['s = sum(j: x[j] - y[j]) ^ 2', [0]],
  ['s = sum(j: (x[j] - y[j]) ^ 2)', [14]],
  ['s = sum(j: x[j] + 1)', [9]],
  ['s = sqrt(x[j] * y[j] - 1)', [3]],
  ['s = y[j] * abs(x[j] - 2)', [6]],
  ['s[j] = x[j] - max(j: x[j])', [-2, -1, 0]],
  ['s[i] = sum(j: A[i,j] + max(j: y[j]))', [20, 22]],
  ['s = min(i, j: A[i,j] - x[j])', [-2]],
  ['s = max(i: A[i,j] * x[j])', [17]],
  ['s[i,j] = max(A[i,j], 2 * x[j])', [2, 5, 6, 7, 4, 6]],
  ['max[j] = x[j]\nexp = 2\ns = exp * max(j: max[j])', [6]],
])('%s', async (text, expected) => {
  expect(await valuesOf(text)).toEqual([expected]);
});

test('the builder has them too', async () => {
  const [A, x, s] = ['A', 'x', 's'].map(tensor);
  const inner = A('i', 'j').minus(x('j')).abs().pow(2).max(1).min(30).sqrt().log().exp().tanh();
  const equations = [s().assign(inner.maxOver('j').minOver('i').plus(x('j').pow(2).sumOver('j')))];
  const [[value]] = await valuesOf(defineTensors({ equations }));
  expect(value).toBeCloseTo(Math.tanh(3) + 14, 12);
});

describe.each<[DistributedTarget, boolean]>([
  ['js', true],
  ['wasm', true],
  ['openmp', hasOpenmp],
  ['mpi', hasMpi],
])('on %s', (target, isInstalled) => {
  test.skipIf(!isInstalled)(
    'they give what JavaScript does, and a NaN passes through an extreme',
    async () => {
      const edges = [
        0,
        -0,
        5e-324,
        1e-300,
        -1e-9,
        0.3,
        -0.55,
        19,
        -25,
        709,
        800,
        -800,
        1e300,
        Infinity,
        -Infinity,
        NaN,
      ];
      const x = [...edges, ...Array.from({ length: 400 }, (_, n) => (-1.04) ** (n - 300))];
      const rows = [0, 77, 202].map((at) =>
        Array.from({ length: 203 }, (_, n) => (n === at ? NaN : n)),
      );
      rows.push(Array(203).fill(-Infinity), rows[0].with(0, 5).with(201, 1e3));
      const names = ['exp', 'log', 'sqrt', 'abs', 'tanh'] as const;
      const text = [
        ...names.map((name) => `${name}s[n] = ${name}(x[n])`),
        'cubes[n] = x[n] ^ 3\nroots[n] = x[n] ^ 0.5\nclamped[n] = min(max(x[n], -1), 0)',
        'highest[i] = max(j: A[i,j])\nlowest[j] = min(i: A[i,j])',
      ].join('\n');
      const given = {
        ...inputs,
        x: vector(...x),
        A: { shape: [5, 203], data: Float64Array.from(rows.flat()) },
      };
      const expected = [
        ...names.map((name) => x.map((it) => Math[name](it))),
        ...[
          (it: number) => it ** 3,
          (it: number) => it ** 0.5,
          (it: number) => Math.min(Math.max(it, -1), 0),
        ].map((own) => x.map(own)),
        rows.map((row) => Math.max(...row)),
        rows[0].map((_, j) => Math.min(...rows.map((row) => row[j]))),
      ];
      const found = await valuesOf(text, given, target);
      const nearest = expected.map((all, n) =>
        all.map((it, at) =>
          Math.abs(found[n][at] / it - 1) <= 4 * Number.EPSILON ? found[n][at] : it,
        ),
      );
      expect(found).toEqual(nearest);
    },
  );
});
