// Shortest paths on weights that suit no window, and on cycles whose weight is 0 but for rounding.
import { expect, test } from 'vitest';
import { grid } from '../../bench/graph/sides.js';
import { Graph, kroneckerEdges, multiply, shortestPaths } from '../../domains/graph/index.js';
import { defaultProfile } from '../../driver/emit.js';
import { Random } from '../random.js';
import { hasOpenmp } from '../toolchains.js';
import { FOR_STEPS, pathEdges, randomEdges, rowsOf, TARGETS, THREADS } from './graphs.js';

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
  const edges = Array.from({ length: 16_000 }, (_, at): Edge => [
    at >> 3,
    random.below(2000),
    random.next(),
  ]);
  const stepsWith = async (weight: number) => {
    const { variants } = await shortestPaths(graphOf(2001, [...edges, [2000, 0, weight]]), 0, {
      target: THREADS,
      profile: FOR_STEPS,
    });
    expect(variants.at(-1)!.variant).not.toBe('dijkstra');
    return variants.reduce((sum, { steps }) => sum + steps, 0);
  };
  expect(await stepsWith(1e12)).toBe(await stepsWith(1));
});

/** By relaxing from a queue, in no good order. */
function distancesFrom(rows: Map<number, number>[], roots: number[]): number[] {
  const distances = rows.map((_, vertex) => (roots.includes(vertex) ? 0 : Infinity));
  const queue = new Set(roots);
  for (const source of queue) {
    queue.delete(source);
    for (const [target, weight] of rows[source]) {
      if (distances[source] + weight >= distances[target]) continue;
      distances[target] = distances[source] + weight;
      queue.add(target);
    }
  }
  return distances;
}

const SPREAD = (() => {
  const random = new Random(2);
  const dense = randomEdges(700, 30_000, 3);
  return [kroneckerEdges(10), grid(30), dense, pathEdges(2000)].flatMap((edges, at) =>
    [() => random.below(4), () => random.next(), () => 1e12 ** random.next()].map((weight) => {
      const weighted = { ...edges, weights: Array.from(edges.sources, weight) };
      const [directed, roots] = [at % 2 === 0, [edges.sources[0], edges.targets[5]]];
      const rows = rowsOf(weighted, directed);
      return {
        graph: Graph.fromEdges(weighted, { directed }),
        rows,
        roots,
        expected: distancesFrom(rows, roots),
      };
    }),
  );
})();

for (const { target, present } of TARGETS)
  test.skipIf(!present)(
    `the heap, the steps, and one after the other agree on ${target}`,
    async () => {
      const seen = new Set<string>();
      for (const [at, { graph, rows, roots, expected }] of SPREAD.entries())
        for (const profile of [{ ...defaultProfile, cores: 1 }, FOR_STEPS]) {
          const { distances, parents, variants } = await shortestPaths(graph, roots, {
            target: target === 'js' ? THREADS : target,
            profile,
            parents: profile !== FOR_STEPS,
          });
          expect(distances.join(), `case ${at}`).toBe(expected.join());
          const through = (parent: number, vertex: number): number =>
            parent < 0
              ? Infinity
              : parent === vertex
                ? 0
                : expected[parent] + rows[parent].get(vertex)!;
          if (parents) expect(Array.from(parents, through).join()).toBe(expected.join());
          seen.add(
            [
              ...new Set(
                variants.map(({ variant }) => (variant === 'dijkstra' ? 'heap' : 'steps')),
              ),
            ].join(),
          );
        }
      expect(seen).toEqual(new Set(['heap', 'steps', 'steps,heap']));
    },
  );

test('a pile that is large beside each window does not end the steps', async () => {
  const edges = kroneckerEdges(15, { weighted: true });
  const { variants, optimal } = await shortestPaths(Graph.fromEdges(edges), edges.sources[0], {
    target: 'js',
  });
  expect(optimal).toBe(true);
  expect(variants.reduce((sum, { steps }) => sum + steps, 0)).toBeLessThan(300);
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
