// What functions are turned into. Pipelines run on the plain evaluation here, which is quick and
// exact; specialize.test.ts runs them on the real targets.
import { Grid } from 'eggwright/image';
import ts from 'typescript';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { evaluatePipeline, type PlainInputs } from '../../domains/image/evaluate.js';
import type { Pipeline } from '../../domains/image/pipeline.js';
import type { KernelArray } from '../../emit/kernel.js';
import { bilateral, gaussianTable, heat, laplacian } from '../../examples/image/stencils.js';
import { checker, compileText, filled } from './specialize-oracle.js';
import { randomFunction } from './specialize-random.js';

const compiled = vi.hoisted((): Pipeline[] => []);

vi.mock('../../domains/image/compile.js', () => ({
  async compilePipeline(pipeline: Pipeline) {
    compiled.push(pipeline);
    function runSync(inputs: PlainInputs, { outputs }: { outputs: Record<string, KernelArray> }) {
      const read = Object.values(inputs).map((input) => typeof input === 'object' && input.data);
      for (const [name, { data }] of Object.entries(evaluatePipeline(pipeline, inputs, outputs))) {
        expect(read.includes(outputs[name].data), `${name} is also an input`).toBe(false);
        outputs[name].data.set(data);
      }
    }
    return { target: 'js', runSync, run: runSync };
  },
}));

beforeEach(() => void (compiled.length = 0));

const SHAPE = [7, 8];
const usual = (): unknown[] => [
  filled(1, SHAPE, 1, Float64Array, 6),
  filled(2, SHAPE),
  1.5,
  Float64Array.of(3, 0, NaN, -1),
];
const whole = (body: string) => compileText(`function f(a, b, s, t) { ${body} }`);
const each = (body: string) => `for (const x of b.interiorPoints()) { ${body} }`;
const all = (body: string) => `for (const x of b.points()) { ${body} }`;
const store = (value: string) => each(`b.data[x] = ${value};`);

describe('inside the subset', () => {
  it.each(
    Object.entries({
      'a conditional write': each('if (a.data[x] > 3) b.data[x] = 0;'),
      'sums into the output': each('for (const y of a.neighbors(x)) b.data[x] += s * a.data[y];'),
      'a neighbourhood': each(
        'for (const y of a.neighbors(x, [[1, 1], [0, -1]])) b.data[x] -= a.data[y];',
      ),
      'arithmetic on points': store('a.data[x + 1] - a.data[x - a.strides[0]] + x'),
      'a gather': store('a.data[x + Math.floor(a.data[x] * 9)]'),
      'an upwind point': store('a.data[a.data[x] > 3 ? x - 1 : x + 1]'),
      'counted loops': each(
        'for (let i = -1; i <= 1; i++) { let j = -1; while (j < 2) b.data[x] += i * a.data[a.neighbor(x, i, j++)]; }',
      ),
      'labelled jumps': each(
        'rows: for (const i of [-1, 1]) for (const j of [-1, 1]) { const v = a.data[a.neighbor(x, i, j)]; if (v > 5) break rows; if (v < 2) continue rows; b.data[x] += v; }',
      ),
      'inner functions': `function limit(v, top = 4) { if (v > top) return top; return v; } const { sqrt } = Math; ${store('sqrt(limit(a.data[x]))')}`,
      'array methods': store(
        'Math.max(...a.window(x, 1).map((y) => a.data[y])) + a.neighbors(x).reduce((sum, y) => sum + a.distance(x, y), 0)',
      ),
      'a look-up out of range': store('t[Math.round(a.data[x]) - 1] + t[a.data[x]] ** 0'),
      'undefined and NaN from a table': each(
        'const v = t[a.data[x] | 0]; b.data[x] = (v === undefined) + 2 * Number.isNaN(v) + 4 * isNaN(v) + 8 * (v === t[9]) + 16 * (v == null) + 32 * ((v ?? 0) === 0);',
      ),
      'any function of scalars': store('Math.sin(s) * a.data[x] + (s % 1) + Math.log(t[0])'),
      'reads that coordinates guard': all(
        'const j = a.coordinate(x, 1); b.data[x] = j > 0 && j < a.shape[1] - 1 ? a.data[x - 1] + a.data[x + 1] : 0;',
      ),
      'a border of its own': `${store('a.data[x + 1]')} for (const x of b.borderPoints()) b.data[x] = s;`,
      'loops in a row': `${store('a.data[x + 1]')} ${each('a.data[x] = b.data[x - 1];')}`,
      'grids that read each other': all(
        'const old = a.data[x]; a.data[x] = b.data[x]; b.data[x] += old;',
      ),
      'fill and set': 'b.data.set(a.data); a.data.fill(s);',
      'a loop that a scalar turns on': `if (s < 0) throw new Error('negative'); if (s > 1) ${store('s')}`,
      'a variable that all passes share': `var v, x; for (x of b.points()) { v = a.data[x]; b.data[x] = v; }`,
      'a result': `${store('s')} return [b, 2 * s, s > 1, t[7], { rank: a.shape.length }, t];`,
      'steps that differ': `for (let n = 0; n < 60; n++) { ${store('a.data[x - 1] / 2 + Math.sin(n)')} [a, b] = [b, a]; }`,
      'minified code':
        'for(const x of b.points()){let v=a.data[x];v>2&&(b.data[x]=v,!0)||(v=void 0),b.data[x]+=v!=null?v:1/0}',
      'kept names': `const g = __name((v) => -v, 'g'); ${store('g(a.data[x])')}`,
    }),
  )('%s', async (_, body) => {
    const plain = compileText(`((__name) => function f(a, b, s, t) { ${body} })((f) => f)`);
    const { fast, warnings, check } = checker(plain);
    await check(usual);
    expect(warnings).toEqual([]);
    expect(fast.target).toBe('js');
  });

  it.each(['ES2015', 'ES2022'] as const)('what tsc makes for %s', async (target) => {
    const text = `const f = (a: Grid, b: Grid, { by = 2, mode }: Options, t: Float64Array) => {
      for (const x of b.points()) b.data[x] = (t[a.data[x] | 0] ?? by) ** 2 + (mode === 'up' ? 1 : 0) }`;
    const code = ts.transpile(text, { target: ts.ScriptTarget[target] });
    const { warnings, check } = checker(compileText(`(() => { ${code}; return f; })()`));
    for (const options of [{ mode: 'up' }, { by: 3, mode: 'down' }])
      await check(() => usual().with(2, options));
    expect(warnings).toEqual([]);
  });

  it('agrees on seeded random functions', async () => {
    const count = 120 * Number(process.env.RANDOM_ROUNDS ?? 1);
    for (let seed = 0; seed < count; seed++) {
      const { text, make } = randomFunction(seed);
      const { warnings, check } = checker(compileText(text));
      await check(make).catch((cause: Error) => {
        throw new Error(`seed ${seed}: ${cause.message}\n${text}`, { cause });
      });
      expect(warnings, text).toEqual([]);
    }
    expect(compiled.filter(({ steps }) => steps).length).toBeGreaterThan(count / 30);
  });
});

describe('outside the subset', () => {
  it.each([
    ['the variable Date from outside', store('Date.length')],
    ['Math.log on a value that varies', store('Math.log(a.data[x])')],
    ['the operator % on a value that varies', store('a.data[x] % 3')],
    ['Math.random', store('0 * Math.random()')],
    ['a switch statement', each('switch (s) { default: b.data[x] = 1; }')],
    ['a try statement', `try { ${store('1')} } finally {}`],
    ['the operator new', `const c = new Float64Array(9); ${store('c[0]')}`],
    ['the variable sum, which carries', `let sum = 0; ${each('sum += a.data[x];')} return sum;`],
    [
      'the variable last, which carries',
      `let last = 0; ${each('b.data[x] = last; last = a.data[x];')}`,
    ],
    ['left by break or return', each('if (a.data[x] > 5) break; b.data[x] = 1;')],
    ['as the test of a loop', each('let v = a.data[x]; while (v > 1) v /= 2; b.data[x] = v;')],
    [
      'passes depends on data',
      each('let v = a.data[x]; for (;;) { if (v < 1) break; v /= 2; } b.data[x] = v;'),
    ],
    ['an in-place stencil, which writes b', store('b.data[x - 1] + 1')],
    ['an in-place stencil, which writes b', each('b.data[x] = 1; a.data[x] = b.data[x + 1];')],
    ['a write to b anywhere but', each('b.data[x + 1] = a.data[x];')],
    ['a write to b anywhere but', 'for (let i = 0; i < 4; i++) b.data[i] = i;'],
    ['a read of b, which is also written', store('b.data[9] + 1')],
    ['2 away, with a ghost depth of 1', store('a.data[a.neighbor(x, 0, 2)]')],
    ['beyond the edge', all('b.data[x] = a.coordinate(x, 0) > 0 ? a.data[x - 1] : 0;')],
    ['t, of 4 values, in a loop over 7x8', store('t[x]')],
    ['within another', each('for (const y of a.points()) b.data[x] += a.data[y];')],
    ['depends on data to run', `if (t[0] > 0) ${store('1')}`],
    ['an index into a plain array', store('[1, 2][a.data[x] | 0]')],
    ['a change to an array', `const c = [0]; ${each('c[0] = a.data[x]; b.data[x] = c[0];')}`],
    ['either a boolean or a number', store('(a.data[x] > 3 ? true : 2) === 1')],
  ])('%s', async (construct, body) => {
    const { fast, warnings, check } = checker(whole(body));
    await check(usual);
    await check(usual, 'sync');
    expect(warnings).toEqual([expect.stringContaining(construct)]);
    expect(warnings[0]).toMatch(/^f:1:\d+: /);
    expect(fast.target).toBe('plain');
  });

  it('shows the place', async () => {
    const { warnings, check } = checker(whole(`\n${all('\n  b.data[x] = 2 * Math.cos(x);\n')}`));
    await check(usual);
    expect(warnings).toEqual([
      'f:3:19: cannot specialize Math.cos on a value that varies by point, so it runs as plain JavaScript\n' +
        '    b.data[x] = 2 * Math.cos(x);\n' +
        '                    ^',
    ]);
  });

  it('sees a free variable change', async () => {
    let gain = 1;
    const { warnings, check } = checker((a: Grid) => {
      for (const x of a.points()) a.data[x] *= gain;
    });
    for (gain of [2, 3]) await check(usual);
    expect(warnings).toEqual([expect.stringContaining('the variable gain from outside')]);
  });

  class Lonely extends Grid {
    override neighbors(x: number): number[] {
      return [x];
    }
  }
  const halves = (): unknown[] => {
    const data = filled(1, [60]).data;
    return [0, 4].map((at) => new Grid(SHAPE, { ghost: 1, data: data.subarray(at, at + 56) }));
  };
  it.each([
    ['an in-place stencil', () => Array<unknown>(2).fill(filled(1, SHAPE))],
    ['overlaps another', halves],
    ['a ghost depth of 0', () => [filled(1, SHAPE), filled(2, SHAPE, 0)]],
    ['a subclass of Grid', () => [new Lonely(SHAPE, filled(1, SHAPE)), filled(2, SHAPE)]],
    ['of 64 values', () => [filled(1, [8, 8]), filled(2, SHAPE)]],
  ])('one call of a good function: %s', async (construct, grids) => {
    const { fast, warnings, check } = checker(laplacian);
    for (let round = 0; round < 2; round++) {
      await check(() => [...grids(), -6, 1]);
      expect(fast.target).toBe('plain');
      await check(() => [filled(1, SHAPE), filled(2, SHAPE), -6, 1]);
      expect(fast.target).toBe('js');
    }
    expect(warnings).toEqual([expect.stringContaining(construct)]);
  });

  it.each([
    ['cannot be read', laplacian.bind(null)],
    ['an async function', compileText('async (a) => { a.data[0] = await 1; return 2; }')],
  ])('a function: %s', async (construct, plain) => {
    const { warnings, check } = checker(plain);
    await check(() => [filled(1, SHAPE), filled(2, SHAPE), -6, 1]);
    expect(warnings).toEqual([expect.stringContaining(construct)]);
  });

  it('throws what the function throws, and goes on', async () => {
    const { fast, check } = checker(whole(`if (s < 0) throw new RangeError('no'); ${store('s')}`));
    await expect(fast(...usual().with(2, -1))).rejects.toThrow(RangeError);
    await check(usual);
    expect(fast.target).toBe('js');
  });
});

describe('pipelines', () => {
  const volumes = (radius: number, sigma: number) => (): unknown[] => [
    filled(1, [6, 6, 7], 2, Float32Array, 255),
    filled(2, [6, 6, 7], 2, Float32Array),
    ...[radius, sigma, gaussianTable(40)],
  ];

  it('are made anew for a radius, but not for another scalar', async () => {
    const { check } = checker(bilateral);
    await check(volumes(1, 1));
    await check(volumes(1, 2.5), 'sync');
    expect(compiled).toHaveLength(1);
    await expect(check(volumes(2, 1), 'sync')).rejects.toThrow(/bilateral is not compiled/);
    await check(volumes(2, 1));
    await check(volumes(1, 3), 'sync');
    expect(compiled).toHaveLength(2);
  });

  it('serve both outcomes of a test on scalars, and all scalars that give one radius', async () => {
    const { check } = checker(
      whole(
        each('for (const y of a.window(x, Math.ceil(s))) b.data[x] += s < 0.5 ? a.data[y] : s;'),
      ),
    );
    for (const s of [0.2, 0.9, 1]) await check(() => usual().with(2, s));
    expect(compiled).toHaveLength(1);
  });

  it('are lean for the bilateral filter', async () => {
    await checker(bilateral).check(volumes(1, 1));
    const [{ nodes, parameters }] = compiled;
    const count = (wanted: string) => nodes.filter(({ op }) => op === wanted).length;
    expect(parameters).toEqual(['sigma']);
    expect(['exp', 'shift', 'lookup', 'select'].map(count)).toEqual([4, 26, 27, 0]);
    expect(nodes.length).toBeLessThan(27 * 9 + 25);
  });

  it.each([0, 1, 2, 5, 6, 7, 200])('leave both grids right after %i time steps', async (steps) => {
    const { warnings, check } = checker(heat);
    await check(() => [filled(1, SHAPE), filled(2, SHAPE), 0.1, steps]);
    expect(warnings).toEqual([]);
    const blocked = compiled.flatMap((pipeline) => pipeline.steps ?? []);
    const count = Math.floor(steps / 2) - 1;
    expect(blocked).toEqual(steps < 6 ? [] : [{ count, feeds: [{ input: 0, output: 0 }] }]);
    expect(compiled.length).toBeLessThanOrEqual(2);
  });

  it('join loops in a row', async () => {
    const plain = compileText(`(a, b, c) => {
      for (const x of b.interiorPoints(1)) b.data[x] = a.data[x - 1] + a.data[x + 1];
      for (const x of c.interiorPoints(2)) c.data[x] = b.data[x - 8] + b.data[x + 8]; }`);
    await checker(plain).check(() => [1, 2, 3].map((seed) => filled(seed, SHAPE)));
    expect(compiled.map(({ outputs }) => outputs.map(({ name }) => name))).toEqual([['b', 'c']]);
  });

  it('compute in f32 only if asked, and never for an f64 grid', async () => {
    const grids = (Type: typeof Float32Array | typeof Float64Array) => () => [
      filled(1, SHAPE, 1, Type),
      filled(2, SHAPE, 1, Type),
      -6,
      1,
    ];
    await checker(laplacian).check(grids(Float32Array));
    await checker(laplacian, { precision: 'f32' }, 1e-5).check(grids(Float32Array));
    await checker(laplacian, { precision: 'f32' }).check(grids(Float64Array));
    expect(compiled.map(({ precision }) => precision)).toEqual(['f64', 'f32', 'f64']);
  });
});
