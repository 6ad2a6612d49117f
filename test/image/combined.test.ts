import { expect, test } from 'vitest';
import { combine, optimize, rewrite, term } from 'eggwright';
import { imagePart } from 'eggwright/image';
import { tensorPart } from 'eggwright/tensor';
import { edgesOfProduct } from '../../examples/combined/edges-of-product.js';
import { hasOpenmp } from '../toolchains.js';

const [ROWS, DEPTH, COLUMNS] = [23, 7, 31];
const matrix = (rows: number, columns: number) => ({
  shape: [rows, columns],
  data: Float64Array.from({ length: rows * columns }, (_, at) => Math.sin(at * at)),
});
const [u, v] = [matrix(ROWS, DEPTH), matrix(DEPTH, COLUMNS)];

function picture(row: number, column: number) {
  const clamp = (at: number, extent: number) => Math.min(Math.max(at, 0), extent - 1);
  const [i, j] = [clamp(row, ROWS), clamp(column, COLUMNS)];
  let sum = 0;
  for (let k = 0; k < DEPTH; k++) sum += u.data[i * DEPTH + k] * v.data[k * COLUMNS + j];
  return sum;
}

for (const target of ['js', 'wasm', 'openmp'] as const) {
  test.skipIf(target === 'openmp' && !hasOpenmp)(
    `a product feeds a convolution on ${target}`,
    async () => {
      const { edges } = await edgesOfProduct(u, v, target);
      expect(edges.shape).toEqual([ROWS, COLUMNS]);
      edges.data.forEach((value, at) => {
        const [i, j] = [Math.floor(at / COLUMNS), at % COLUMNS];
        const slope = (row: number) => picture(row, j + 1) - picture(row, j - 1);
        expect(value).toBeCloseTo(Math.abs(slope(i - 1) + 2 * slope(i) + slope(i + 1)), 10);
      });
    },
  );
}

test("neither domain's rules are tried on the other's part", async () => {
  const product = await tensorPart('c[i,j] = u[i,k] * v[k,j]', {
    shapes: { u: u.shape, v: v.shape },
  });
  const filter = await imagePart('input c : f64[23, 31]\nd = conv(c, [[1, 2, 1]])');
  const both = combine(product.domain, filter.domain);
  const { report } = await optimize(
    both,
    [filter.term(...product.terms), ...product.terms],
    filter,
  );
  const domainsOf = (names: readonly string[]) => [
    ...new Set(names.map((name) => name.split('.')[0])),
  ];
  const parts = report.partitions.filter(({ rules }) => rules.length > 0);
  expect(domainsOf(parts.flatMap(({ rules }) => rules)).sort()).toEqual(['image', 'tensor']);
  for (const { components, rules } of parts) {
    expect(domainsOf(rules)).toHaveLength(1);
    expect(domainsOf(components)).toEqual(domainsOf(rules));
  }
});

test('several parts of one domain keep their own plans, in any order', async () => {
  const product = await tensorPart('c[i,j] = u[i,k] * v[k,j]', {
    shapes: { u: u.shape, v: v.shape },
  });
  const double = await tensorPart('c[i,j] = 2 * u[i,j]', { shapes: { u: u.shape } });
  const [raise, lower] = await Promise.all(
    ['+', '-'].map((sign) => imagePart(`input u : f64[23, 7]\nd = u ${sign} 1`)),
  );
  // A rule may give the terms of a part too.
  const bridges = {
    components: { wanted: { interface: true } as const },
    rules: [
      rewrite('want', 'wanted', () => double.terms[0], {
        produces: ['tensor.placed', 'tensor2.placed'],
      }),
    ],
  };
  const roots = [...product.terms, term('wanted'), raise.term(), lower.term()];
  const domains = [product, double, raise, lower].map(({ domain }) => domain);
  for (const order of [domains, domains.toReversed()]) {
    const result = await optimize(combine(...order, bridges), roots, raise);
    const [c, twice, up, down] = await Promise.all(
      [product, double, raise, lower].map(async (part) => {
        const found = await (await part.plan(result).compile('js')).run({ u, v });
        return Object.values(found)[0].data[COLUMNS + 2];
      }),
    );
    const given = u.data[COLUMNS + 2];
    expect(c).toBeCloseTo(picture(1, 2), 12);
    expect([twice, up, down]).toEqual([2 * given, given + 1, given - 1]);
    expect(result.report.rules.map(({ name }) => name)).toContain('image2.define');
  }
  expect(() => combine(product.domain, product.domain)).toThrow('each part once');
});

test('a part that was left out of the search says so', async () => {
  const product = await tensorPart('c[i] = a[i] * 2', { shapes: { a: [4] } });
  const filter = await imagePart('input c : f64[n]\nd = c + 1\noutput d', { shapes: { c: [4] } });
  const result = await optimize(combine(product.domain, filter.domain), filter.term(), filter);
  expect(filter.plan(result).steps).toHaveLength(1);
  expect(() => product.plan(result)).toThrow(/0 roots of the domain tensor/);
});
