// Shortest paths on weights that suit no window, and on cycles whose weight is 0 but for rounding.
import { expect, test } from 'vitest';
import { Graph, multiply, shortestPaths } from 'eggwright/graph';
import { Random } from '../random.js';
import { hasOpenmp } from '../toolchains.js';

type Edge = [source: number, target: number, weight: number];
const graphOf = (vertices: number, edges: Edge[]) => {
  const [sources, targets, weights] = [0, 1, 2].map((part) => edges.map((edge) => edge[part]));
  return Graph.fromEdges({ vertices, sources, targets, weights }, { directed: true });
};

test('a path with a dear shortcut to each vertex takes few steps', async () => {
  const n = 20_000;
  const edges = Array.from({ length: n - 1 }, (_, i): Edge[] => [
    [i, i + 1, 1],
    [0, i + 1, 2 * (i + 1)],
  ]).flat();
  const { distances, parents, variants } = await shortestPaths(graphOf(n, edges), 0, {
    target: 'js',
    parents: true,
  });
  expect([...distances]).toEqual([...Array(n).keys()]);
  expect([...parents!]).toEqual([0, ...Array(n - 1).keys()]);
  // Each of its steps would look at nearly every vertex.
  expect(variants.reduce((sum, { steps }) => sum + steps, 0)).toBeLessThan(1000);
});

test('one huge weight does not move the window', async () => {
  const random = new Random(1);
  const edges = Array.from({ length: 1960 }, (_, at) =>
    [1, 40].map((step): Edge => [at, at + step, random.next()]),
  ).flat();
  const stepsWith = async (weight: number) => {
    const { variants } = await shortestPaths(graphOf(2001, [...edges, [2000, 0, weight]]), 0, {
      target: 'js',
    });
    return variants.reduce((sum, { steps }) => sum + steps, 0);
  };
  expect(await stepsWith(1e12)).toBe(await stepsWith(1));
});

test('parents form a tree where cycles weigh 0 in tenths', async () => {
  const small = await shortestPaths(
    graphOf(3, [
      [0, 1, 0.1],
      [1, 2, 0.7],
      [2, 1, -0.7],
    ]),
    0,
    { target: 'js', parents: true },
  );
  expect([...small.parents!]).toEqual([0, 0, 1]);
  for (let seed = 0; seed < 100; seed++) {
    const [random, n] = [new Random(seed), 60];
    const heights = Array.from({ length: n }, () => random.below(50));
    const tenths = Array.from({ length: 2 * n }, (_, at): Edge => {
      const [source, target] = at < n ? [at, (at + 1) % n] : [random.below(n), random.below(n)];
      return [source, target, heights[target] - heights[source] + random.pick([0, 0, 0, 3])];
    });
    const exact = heights.map((_, vertex) => (vertex === 0 ? 0 : Infinity));
    for (let round = 0; round < n; round++)
      for (const [source, target, weight] of tenths)
        exact[target] = Math.min(exact[target], exact[source] + weight);
    const graph = graphOf(
      n,
      tenths.map(([source, target, weight]) => [source, target, weight / 10]),
    );
    const { distances, parents } = await shortestPaths(graph, 0, { target: 'js', parents: true });
    expect([...distances], `seed ${seed}`).toEqual(exact.map((it) => expect.closeTo(it / 10, 9)));
    for (let vertex = 1; vertex < n; vertex++) {
      const parent = parents![vertex];
      expect(tenths).toContainEqual([parent, vertex, exact[vertex] - exact[parent]]);
      let root = vertex;
      for (let step = 0; step < n; step++) root = parents![root];
      expect(root, `seed ${seed}`).toBe(0);
    }
  }
});

test.skipIf(!hasOpenmp)("a semiring's operations are not fused", async () => {
  const weights = Array.from({ length: 50 }, (_, n) => n / 10);
  const graph = graphOf(
    50,
    weights.map((weight, n) => [n, n, weight]),
  );
  const semiring = {
    zero: 0,
    add: (a: number, b: number) => a + b,
    multiply: (w: number, x: number) => Math.sqrt(w * w - x * x),
  };
  const { values } = await multiply(graph, Float64Array.from(weights), semiring, {
    target: 'openmp',
  });
  expect([...values]).toEqual(weights.map(() => 0));
});
