// A call computes on the values that it is given, and nothing that a caller does ends the process.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { readNpy, readPng, writeNpy, writePng } from 'eggwright/emit';
import { fitMixture } from 'eggwright/gmm';
import { compileImage, Grid, specialize } from 'eggwright/image';
import { einsum, optimizeTensors } from 'eggwright/tensor';
import { Random } from '../random.js';
import { hasOpenmp } from '../toolchains.js';

const data = Float64Array.of(1, 2, 3, 4, 5, 6);

describe.each([
  ['a transposed ndarray', { data, shape: [3, 2], stride: [1, 3], offset: 0 }, [1, 4, 2, 5, 3, 6]],
  ['a reversed one', { data, shape: [2, 3], stride: [-3, 1], offset: 3 }, [4, 5, 6, 1, 2, 3]],
  [
    'a slice in the manner of stdlib',
    { data, shape: [2, 2], strides: [3, 1], offset: 1 },
    [2, 3, 5, 6],
  ],
])('%s', (_, view, values) => {
  const { shape } = view;
  test.each<[string, () => Promise<{ data: ArrayLike<number> }> | { data: ArrayLike<number> }]>([
    ['einsum', () => einsum('ij->ij', view, { target: 'js' })],
    [
      'a tensor plan',
      async () => {
        const plan = await optimizeTensors('y[i,j] = x[i,j]', { shapes: { x: shape } });
        return (await (await plan.compile('js')).run({ x: view })).y;
      },
    ],
    [
      'an image',
      async () => {
        const kernel = await compileImage('input a : f64[m, n]\nb = a * 1', {
          shapes: { a: shape },
          target: 'js',
        });
        return (await kernel.run({ a: view })).b;
      },
    ],
    ['writeNpy', () => readNpy(writeNpy(view))],
    ['writePng', () => readPng(writePng(view))],
  ])('gives its values to %s', async (_, compute) => {
    expect(Array.from((await compute()).data)).toEqual(values);
  });

  test('gives its values to a mixture', async () => {
    const options = { components: 1, target: 'js' } as const;
    const plain = await fitMixture({ shape, data: Float64Array.from(values) }, options);
    expect((await fitMixture(view, options)).mixture).toEqual(plain.mixture);
  });
});

test('a view that reaches outside its buffer is refused', async () => {
  const view = { data, shape: [2, 3], stride: [4, 1], offset: 0 };
  await expect(einsum('ij->ij', view)).rejects.toMatchObject({ name: 'InputError' });
});

describe.each([
  ['js', true],
  ['wasm', true],
  ['openmp', hasOpenmp],
] as const)('on %s', (target, isInstalled) => {
  const it = test.skipIf(!isInstalled);

  it('a constant that was changed in place gives the new answer', async () => {
    const text =
      'range n = 200 : i j\ny[i] = (A[i,j] + B[i,j]) * x[j] + A[i,j] * x[j] * x[i]\nconstant A, B';
    const program = await (await optimizeTensors(text)).compile(target);
    const ones = (...shape: number[]) => ({
      shape,
      data: new Float64Array(200 ** shape.length).fill(1),
    });
    const inputs = { A: ones(200, 200), B: ones(200, 200), x: ones(200) };
    const first = async (given: object) => (await program.run(given as typeof inputs)).y.data[0];
    expect(await first(inputs)).toBe(600);
    inputs.A.data.fill(2);
    expect([await first(inputs), await first({ x: inputs.x })]).toEqual([1000, 1000]);
  });

  const random = new Random(7);
  const special = [0, -0, NaN, Infinity, -Infinity, 0.1, 1e30];
  const [a, b] = [0, 1].map(() =>
    Array.from({ length: 512 }, () =>
      random.chance(0.3) ? random.pick(special) : 1000 + random.next(),
    ),
  );

  it.each([
    ['f64', Float64Array, (x: number) => x],
    ['f32', Float32Array, Math.fround],
  ] as const)(
    'a pipeline in %s rounds each operation, and passes NaN through min and max',
    async (type, Type, round) => {
      const text = `input a, b : ${type}[n]\np = a * a - b * b\nq = max(a, b)\nr = min(a, 0) * b + a / 10\ns = sqrt(a * a - a * a)\nt = (a / 1000)^40`;
      const [x, y] = [Type.from(a), Type.from(b)];
      const kernel = await compileImage(text, { ranges: { n: 512 }, target });
      const found = await kernel.run({
        a: { shape: [512], data: x },
        b: { shape: [512], data: y },
      });
      expect(['p', 'q', 'r', 's'].map((name) => found[name].data)).toEqual([
        x.map((it, i) => round(it * it) - round(y[i] * y[i])),
        x.map((it, i) => Math.max(it, y[i])),
        x.map((it, i) => round(Math.min(it, 0) * y[i]) + round(it / 10)),
        x.map((it) => Math.sqrt(round(it * it) - round(it * it))),
      ]);
      const powers = x.map((it) => round(it / 1000) ** 40);
      expect(
        powers.filter((power, i) => Math.abs(found.t.data[i] / power - 1) > 3e-16),
      ).toHaveLength(0);
    },
  );

  const isNaN = (value: number) => value > 1000.5;
  it.each([
    (p: Grid, q: Grid, out: Grid) => {
      for (const x of out.points())
        out.data[x] = Math.sqrt(p.data[x] * p.data[x] - q.data[x] * q.data[x]);
    },
    (p: Grid, q: Grid, out: Grid) => {
      for (const x of out.points())
        out.data[x] = 0.299 * p.data[x] + 0.587 * Math.max(q.data[x], 0);
    },
    (p: Grid, q: Grid, out: Grid) => {
      for (const x of out.points()) out.data[x] = isNaN(p.data[x]) ? q.data[x] : 0;
    },
  ])('specialized function %# gives what it gives in JavaScript', async (plain) => {
    const grids = () =>
      [a, b, a].map((it) => new Grid([512], { data: Float64Array.from(it) })) as [Grid, Grid, Grid];
    const [expected, found] = [grids(), grids()];
    plain(...expected);
    await specialize(plain, { target, onWarning: () => undefined })(...found);
    expect(found[2].data).toEqual(expected[2].data);
  });
});

describe.skipIf(!hasOpenmp)('a process survives', () => {
  const cwd = fileURLToPath(new URL('../..', import.meta.url));
  function outputOf(script: string, env: object = {}): string {
    const flags = ['--expose-gc', '--input-type=module', '-e', script];
    const { status, stdout, stderr } = spawnSync(process.execPath, flags, {
      cwd,
      env: { ...process.env, ...env },
      encoding: 'utf8',
    });
    expect(status, stderr).toBe(0);
    return stdout.trim();
  }

  test('the transfer of a buffer that native code is reading', () => {
    const script = `import { einsum } from 'eggwright/tensor';
      const ones = () => ({ shape: [2100, 2100], data: new Float64Array(2100 ** 2).fill(1) });
      const multiply = (a) => einsum('ij,jk->ik', a, ones(), { target: 'openmp' });
      await multiply(ones());
      const a = ones();
      const product = multiply(a).then(({ data }) => data.at(-1), ({ name }) => name);
      await new Promise((resolve) => setTimeout(resolve, 30));
      structuredClone(a.data.buffer, { transfer: [a.data.buffer] });
      gc(); gc();
      console.log(String(await product));`;
    expect(outputOf(script)).toMatch(/^(2100|InputError)$/);
  });

  test('threads with small stacks', () => {
    const script = `import { fitMixture } from 'eggwright/gmm';
      import { compileImage } from 'eggwright/image';
      const data = Float64Array.from({ length: 4000 * 200 }, (_, n) => Math.sin(n * n));
      const fit = await fitMixture({ shape: [4000, 200], data }, { components: 2, iterationLimit: 1, target: 'openmp' });
      const text = 'input a : f64[m, n]\\nmask k = [[1,2,1],[2,4,2],[1,2,1]] / 16\\nb = conv(conv(conv(a, k), k), k)';
      const a = { shape: [400, 2000], data: data.map(() => 1) };
      const { b } = await (await compileImage(text, { shapes: { a: a.shape }, target: 'openmp' })).run({ a });
      console.log(Number.isFinite(fit.logLikelihood), b.data.at(-1));`;
    expect(outputOf(script, { OMP_STACKSIZE: '64K' })).toBe('true 1');
  });
});
