// Components and PageRank, against references that share nothing with them.
import { expect, it } from 'vitest';
import { connectedComponents, Graph, pageRank } from '../../domains/graph/index.js';
import { levelsFrom, randomEdges, randomFrom, rowsOf } from './graphs.js';

const HERE = { target: 'js' } as const;

it.each([1, 2, 3, 4, 5, 6])('finds the weak components of graph %i', async (seed) => {
  const edges = randomEdges(300, 50 * seed, seed);
  const rows = rowsOf(edges, false);
  const least = rows.map((_, vertex) =>
    levelsFrom(rows, [vertex]).findIndex((level) => level >= 0),
  );
  const graph = Graph.fromEdges(edges, { directed: seed % 2 === 0 });
  const { labels, count } = await connectedComponents(graph, HERE);
  expect([[...labels], count]).toEqual([least, new Set(least).size]);
});

it('joins a long path of any directions in few steps', async () => {
  const random = randomFrom(1);
  const order = Array.from({ length: 4096 }, (_, at) => (at * 1237) % 4096);
  const pairs = order.slice(1).map((end, at) => (random(2) ? [end, order[at]] : [order[at], end]));
  const [sources, targets] = [0, 1].map((end) => pairs.map((pair) => pair[end]));
  const graph = Graph.fromEdges({ vertices: 4096, sources, targets }, { directed: true });
  const { count, variants } = await connectedComponents(graph, HERE);
  expect(count).toBe(1);
  expect(variants.length).toBeLessThan(30);
});

it.each([
  [0.85, 1e-2],
  [0.5, 1e-9],
  [0, 1e-9],
])('ranks with damping %d to within %d', async (damping, tolerance) => {
  const edges = randomEdges(80, 200, 7);
  const rows = rowsOf(edges, true);
  let expected = rows.map(() => 1 / 80);
  for (let step = 0; step < 300; step++) {
    const next = rows.map(() => (1 - damping) / 80);
    rows.forEach((row, from) => {
      const ends = [...(row.size > 0 ? row : rows).keys()];
      for (const to of ends) next[to] += (damping * expected[from]) / ends.length;
    });
    expected = next;
  }
  const graph = Graph.fromEdges(edges, { directed: true });
  const { ranks } = await pageRank(graph, { ...HERE, damping, tolerance });
  expect(ranks.reduce((sum, rank, at) => sum + Math.abs(rank - expected[at]), 0)).toBeLessThan(
    tolerance,
  );
  await expect(pageRank(graph, { damping: 1 })).rejects.toThrow('damping must be');
});
