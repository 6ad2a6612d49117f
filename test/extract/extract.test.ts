import { describe, expect, test } from 'vitest';
import { InputError, NoImplementationError } from '../../src/errors.js';
import { extract, type ExtractorName } from '../../src/extract/index.js';
import { validate } from '../../src/extract/validate.js';
import { graphOf, layeredGraph, tangledGraph, type Node } from './graphs.js';
import { exhaustiveOptimum, priceOf } from './oracle.js';

const LARGE = { inputs: 6, results: 80, layouts: 24, conversions: 3, variants: 24, decades: 0 };

describe.each(['tree', 'greedy', 'local', 'ilp'] as const)('%s', (extractor) => {
  test('finds the way out of a cycle whichever edge closes it (egg #207)', async () => {
    // a = f(b) | x and b = g(a): banning the edge from b to a would leave b with no term.
    const classes: Node[][] = [[[1, 1], [5]], [[1, 0]]];
    expect((await extract(graphOf(classes, [0, 1]), { extractor })).cost).toBe(6);
  });

  test('takes no free cycle for a term', async () => {
    const classes: Node[][] = [
      [[0, 1], [7]],
      [[0, 0], [9]],
    ];
    expect((await extract(graphOf(classes, [1, 1]), { extractor })).cost).toBe(7);
  });

  test('names a root that has no finite term', async () => {
    const graph = graphOf(
      [
        [[1]],
        [
          [1, 1],
          [1, 2],
        ],
        [],
      ],
      [0, 1],
    );
    await expect(extract(graph, { extractor })).rejects.toThrow(
      new NoImplementationError('root class 1 has no finite term'),
    );
  });

  test('chooses nothing for no roots', async () => {
    const { choices, cost } = await extract(graphOf([[[1]]], []), { extractor });
    expect([[...choices], cost]).toEqual([[-1], 0]);
  });

  test('handles a chain too deep to recurse on, whose tree cost overflows a double', async () => {
    const length = 50_000;
    const classes = Array.from({ length }, (_, at): Node[] => [
      at === 0 ? [1] : [1, at - 1, at - 1],
    ]);
    expect((await extract(graphOf(classes, [length - 1]), { extractor })).cost).toBe(length);
  });
});

test.each([
  { classes: 9, cyclic: true, leastCost: 0 },
  { classes: 9, cyclic: false, leastCost: -6 },
])('tree has the least tree cost on %o', async (shape) => {
  for (let seed = 0; seed < 1500; seed++) {
    const graph = tangledGraph(seed, shape);
    const optimum = exhaustiveOptimum(graph, false);
    const result = extract(graph, { extractor: 'tree' });
    if (optimum === Infinity) await expect(result).rejects.toThrow(NoImplementationError);
    else expect(priceOf(graph, (await result).choices, false), `seed ${seed}`).toBe(optimum);
  }
});

test('greedy pays once for a shared subterm, and tree twice', async () => {
  const graph = graphOf([[[1, 1, 2], [15]], [[1, 3]], [[1, 3]], [[10]]], [0]);
  expect((await extract(graph, { extractor: 'tree' })).cost).toBe(15);
  expect((await extract(graph, { extractor: 'greedy' })).cost).toBe(13);
});

test('ilp saves 1 under a cost of 10^11 that every solution pays', async () => {
  const graph = graphOf([[[1e11, 1, 2]], [[2], [0, 3]], [[2], [0, 3]], [[3]]], [0]);
  expect(await extract(graph)).toMatchObject({ cost: 1e11 + 3, optimal: true });
});

test('ilp gives the same choices every time', async () => {
  const graph = layeredGraph(3, { ...LARGE, results: 8 });
  expect(await extract(graph)).toEqual(await extract(graph));
});

test('a gap ends a search that has no time limit', async () => {
  const options = { gap: 0.5, timeLimit: Infinity };
  const { cost, lowerBound, optimal } = await extract(layeredGraph(0, LARGE), options);
  expect(optimal).toBe(false);
  expect(lowerBound).toBeGreaterThanOrEqual(0.5 * cost);
});

test('an abort ends a search that has no time limit, no worse than greedy', async () => {
  const graph = layeredGraph(0, LARGE);
  const greedy = await extract(graph, { extractor: 'greedy' });
  const controller = new AbortController();
  setTimeout(() => controller.abort());
  const result = await extract(graph, { timeLimit: Infinity, signal: controller.signal });
  expect(result.optimal).toBe(false);
  expect(result.cost).toBeLessThanOrEqual(greedy.cost);
  expect(result.lowerBound).toBeLessThan(result.cost);
});

test.each([
  [graphOf([[[1, 4]]], [0]), {}, 'node 0 has the child 4, which is no class'],
  [graphOf([[[1]]], [2]), {}, 'the root 2 is no class'],
  [graphOf([[[NaN]]], [0]), {}, 'node 0 costs NaN, but a cost must be a finite number'],
  [graphOf([[[1]]], [0]), { timeLimit: -1 }, 'the time limit must be 0 seconds or more, not -1'],
  [
    graphOf([[[1]]], [0]),
    { extractor: 'best' as ExtractorName },
    'there is no extractor "best"; choose tree, greedy, local or ilp',
  ],
])('bad input %# is named', async (graph, options, message) => {
  await expect(extract(graph, options)).rejects.toThrow(new InputError(message));
});

test.each([
  [[0, 2], /cycle/],
  [[0, -1], /class 1 is needed/],
  [[0, 1], /class 1 is needed, but has choice 1/],
])('validation refuses the choices %j', (choices, message) => {
  const graph = graphOf([[[1, 1], [5]], [[1, 0]]], [0]);
  expect(() => validate(graph, Int32Array.from(choices))).toThrow(message);
});
