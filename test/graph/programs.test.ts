// The two styles with a user's functions, inside the subset and outside it.
import { describe, expect, it } from 'vitest';
import { components, pageRank } from '../../examples/graph/programs.js';
import {
  Graph,
  multiply,
  runVertexProgram,
  type Semiring,
  type SemiringName,
  type VertexProgram,
} from '../../domains/graph/index.js';
import { hasOpenmp } from '../toolchains.js';
import { levelsFrom, pathEdges, randomEdges, rowsOf } from './graphs.js';

const js = { target: 'js' } as const;
const edges = randomEdges(200, 900, 1);
const [graph, rows] = [Graph.fromEdges(edges, { directed: true }), rowsOf(edges, true)];
const x = Float64Array.from(rows, (_, vertex) => (vertex % 9) - 2);

const REFERENCES: Record<Exclude<SemiringName, 'any-index'>, Semiring> = {
  'plus-times': { add: (a, b) => a + b, multiply: (a, b) => a * b },
  'min-plus': { add: Math.min, multiply: (a, b) => a + b, zero: Infinity },
  'max-plus': { add: Math.max, multiply: (a, b) => a + b, zero: -Infinity },
  'max-min': { add: Math.max, multiply: (a, b) => Math.min(a, b), zero: -Infinity },
  'or-and': { add: Math.max, multiply: (a, b) => (a && b ? 1 : 0) },
  'any-pair': { add: () => 1, multiply: () => 1 },
};

function product(
  { add, multiply: times }: Semiring,
  indices: number[],
  transpose = false,
): Map<number, number> {
  const y = new Map<number, number>();
  for (const [from, row] of rows.entries())
    for (const [to, weight] of row) {
      const [i, j] = transpose ? [to, from] : [from, to];
      const term = indices.includes(j) ? times(weight, x[j], i, j) : undefined;
      if (term !== undefined) y.set(i, y.has(i) ? add(y.get(i)!, term) : term);
    }
  return y;
}

async function expectProducts(
  given: Semiring | SemiringName,
  reference: Semiring,
  options: object = js,
): Promise<string> {
  const dense = await multiply(graph, x, given, options);
  const all = product(reference, [...rows.keys()]);
  expect(dense.values.join()).toBe(rows.map((_, i) => all.get(i) ?? reference.zero ?? 0).join());
  const mask = Uint8Array.from(rows, (_, vertex) => vertex % 3);
  for (const [indices, complement, transpose] of [
    [[17, 2, 60], false, true],
    [[...rows.keys()].slice(1), true, false],
    [[], false, false],
  ] as [number[], boolean, boolean][]) {
    const y = await multiply(graph, { indices, values: indices.map((j) => x[j]) }, given, {
      ...options,
      mask,
      complement,
      transpose,
    });
    const expected = [...product(reference, indices, transpose)]
      .filter(([i]) => !mask[i] === complement)
      .sort(([a], [b]) => a - b);
    expect([...y.indices].map((i, at) => [i, y.values[at]]).join()).toBe(expected.join());
  }
  return dense.target;
}

describe('multiply', () => {
  it.each(Object.entries(REFERENCES))('has %s', (name, reference) =>
    expectProducts(name as SemiringName, reference),
  );

  it('gives some neighbour with any-index', async () => {
    const { values } = await multiply(graph, x, 'any-index', js);
    expect(values.every((j, i) => (rows[i].size > 0 ? rows[i].has(j) : j === -1))).toBe(true);
  });

  it('inlines a semiring that filters edges', async () => {
    const semiring: Semiring = {
      add: (a, b) => a + b,
      multiply: (a, value, i, j) => (i < j && a > 1 ? a * value + i : undefined),
    };
    expect(await expectProducts(semiring, semiring)).toBe('js');
  });

  it('runs a function outside the subset as it is, with one warning', async () => {
    const [warnings, scale] = [[] as string[], { by: 3 }];
    const semiring: Semiring = {
      add: (a, b) => a + b,
      multiply: (a, value) => scale.by * a * value,
    };
    expect(
      await expectProducts(semiring, semiring, {
        onWarning: (text: string) => warnings.push(text),
      }),
    ).toBe('plain');
    expect(warnings).toHaveLength(1);
    expect(warnings[0]).toMatch(
      /^multiply:1:\d+: cannot specialize the variable scale from outside the function/,
    );
  });

  it.each([
    [
      () => multiply(graph, new Float64Array(3), 'min-plus'),
      'x has 3 elements, but the graph has 200 vertices',
    ],
    [() => multiply(graph, { indices: [200], values: [1] }, 'min-plus'), 'x.indices[0] is 200'],
    [
      () => multiply(graph, { indices: [4, 4], values: [1, 1] }, 'min-plus'),
      'x.indices has 4 twice',
    ],
    [() => multiply(graph, x, 'plus' as 'min-plus'), 'there is no semiring plus'],
    [() => multiply(graph, x, 'min-plus', { mask: new Uint8Array(1) }), 'the mask has 1 elements'],
    [
      () => multiply(graph, x, 'min-plus', { target: 'cuda' as 'js' }),
      'there is no target cuda for graphs',
    ],
  ])('refuses bad input (%#)', (call, message) => expect(call()).rejects.toThrow(message));
});

describe('runVertexProgram', () => {
  it('ranks pages as the power method does', async () => {
    let ranks = rows.map(() => 1 / 200);
    for (let step = 0; step < 30; step++) {
      const next = rows.map(() => 0.15 / 200);
      rows.forEach((row, from) =>
        row.forEach((_, to) => (next[to] += (0.85 * ranks[from]) / row.size)),
      );
      ranks = next;
    }
    (await pageRank(graph, js)).forEach((rank, vertex) =>
      expect(rank).toBeCloseTo(ranks[vertex], 14),
    );
  });

  it('labels components', async () => {
    const sample = randomEdges(200, 150, 2);
    const both = rowsOf(sample, false);
    const least = both.map((_, vertex) =>
      levelsFrom(both, [vertex]).findIndex((level) => level >= 0),
    );
    expect([...(await components(Graph.fromEdges(sample), js))]).toEqual(least);
  });

  const FORMULAS = [
    'a % 7 + (a & 12) + (a ^ b) + (b << a) + (a >> 2) + ~u + (u | 0)',
    'a * b + (a < b ? 70000 : 0) * 70000',
    'Math.min(u, v, 3) - Math.max(a, b)',
    'Math.max(u, v)',
    'u < v ? u : v',
    'u > v ? u : v',
    'Math.round(u) + Math.ceil(v) * Math.sign(u)',
    'Math.fround(Math.sqrt(Math.abs(u))) + Math.trunc(v) / Math.floor(u)',
    'u ** 2 + (v === 1 || v === 0 ? v ** u : 0)',
    '(u && v) || -1',
    'isNaN(u) + 2 * isFinite(v) + 4 * (u !== v) + 8 * !u + 16 * (a >= b) + 32 * (u == undefined) + 64 * ((a < b) === 1)',
    '(() => { let n = 0; for (const k of [1, 2, 3]) { if (u > k) continue; if (v > k) break; n += k; } return n; })()',
  ];
  const NUMBERS = [
    0,
    1,
    -1,
    0.5,
    -2.5,
    0.49999999999999994,
    300.7,
    -(2 ** 31),
    2 ** 31 - 1,
    2 ** 40 + 3,
    NaN,
    Infinity,
    -Infinity,
  ];

  it.for(['js', 'wasm', 'openmp'] as const)(
    'computes and stores as JavaScript does, on %s',
    async (target, { skip }) => {
      if (target === 'openmp' && !hasOpenmp) skip();
      const vertices = NUMBERS.length ** 2;
      const [u, v] = [
        (at: number) => at % NUMBERS.length,
        (at: number) => Math.floor(at / NUMBERS.length),
      ].map((pick) => Float64Array.from({ length: vertices }, (_, at) => NUMBERS[pick(at)]));
      const stores = [
        ...FORMULAS.map((formula, at) => `it.f${at} = ${formula};`),
        'it.whole = u * v; if (a > 0) it.byte = u; it.sum = it.whole + it.byte; it.wrapped = a + b;',
      ];
      const receive = new Function(
        `return (it) => { const { u, v, a, b } = it; ${stores.join('\n')} }`,
      )();
      const fresh = (): Record<string, Float64Array | Int32Array | Uint8Array> => ({
        ...{
          u,
          v,
          a: Int32Array.from(u),
          b: Int32Array.from(v),
          whole: new Int32Array(vertices),
          wrapped: new Int32Array(vertices),
        },
        ...{ byte: new Uint8Array(vertices), sum: new Float64Array(vertices) },
        ...Object.fromEntries(FORMULAS.map((_, at) => [`f${at}`, new Float64Array(vertices)])),
      });
      const [state, expected] = [fresh(), fresh()];
      for (let at = 0; at < vertices; at++)
        receive(
          new Proxy(expected, {
            get: (fields, name: string) => fields[name][at],
            set: (fields, name: string, value) => ((fields[name][at] = value), true),
          }),
        );
      const alone = Graph.fromEdges({ vertices, sources: [], targets: [] });
      const result = await runVertexProgram(
        alone,
        { send: () => 0, combine: (a) => a, otherwise: 0, receive },
        { state, target },
      );
      expect(result.target).toBe(target);
      for (const name in state) expect(state[name].join(), name).toBe(expected[name].join());
    },
  );

  const path = Graph.fromEdges(pathEdges(5));
  const FOREVER: VertexProgram<never> = { send: () => 1, combine: (a) => a, receive: () => true };

  it('stops at stepLimit, and else reports a program that does not settle', async () => {
    const { steps, active } = await runVertexProgram(path, FOREVER, {
      ...js,
      state: {},
      active: [0],
      stepLimit: 3,
    });
    expect([steps, ...active]).toEqual([3, 1, 3]);
    await expect(runVertexProgram(path, FOREVER, { ...js, state: {} })).rejects.toThrow(
      'has not settled after 100050 steps',
    );
  });

  it('reports the vertices that wait for their priority', async () => {
    const program: VertexProgram<never> = { ...FOREVER, priority: (vertex) => vertex.id };
    for (const again of [false, true]) {
      const { active } = await runVertexProgram(path, program, {
        ...js,
        state: {},
        active: [2],
        stepLimit: 2,
      });
      expect([...active], String(again)).toEqual([0, 2, 3]);
    }
  });

  it.each([FOREVER, { ...FOREVER, combine: Math.min }])('can be aborted (%#)', async (program) => {
    const controller = new AbortController();
    const running = runVertexProgram(path, program, {
      ...js,
      state: {},
      stepLimit: Infinity,
      signal: controller.signal,
      onWarning: () => undefined,
    });
    setTimeout(() => controller.abort(new Error('enough')), 20);
    await expect(running).rejects.toThrow('enough');
  });

  it('keeps odd names of fields as text, and runs calls side by side', async () => {
    const program: VertexProgram<'*/ int'> = {
      send: () => 1,
      combine: (a, b) => a + b,
      receive: (vertex, sum) => void (vertex['*/ int'] = sum),
    };
    const counts = [new Int32Array(5), new Int32Array(5)];
    await Promise.all(
      counts.map((values) =>
        runVertexProgram(path, program, { ...js, state: { '*/ int': values } }),
      ),
    );
    expect(counts.join()).toBe('1,2,2,2,1,1,2,2,2,1');
  });

  const shared = new Float64Array(5);
  it.each([
    [
      { state: { a: new Float64Array(4) } },
      'the field a has 4 elements, but the graph has 5 vertices',
    ],
    [{ state: { a: [1, 2, 3, 4, 5] } }, 'the field a must be a Float64Array'],
    [{ state: { a: shared, b: shared } }, 'the fields a and b share memory'],
    [{ state: { id: shared } }, 'a field cannot be called id'],
    [{ state: {}, active: [5] }, 'active[0] is 5'],
    [{ state: {}, stepLimit: -1 }, 'stepLimit must be a whole number'],
    [{ state: {}, parameters: { k: '1' } }, 'the parameter k must be a number'],
  ])('refuses bad options (%#)', (options, message) =>
    expect(runVertexProgram(path, FOREVER, options as never)).rejects.toThrow(message),
  );
});
