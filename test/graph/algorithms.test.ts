// Searches by Graph500's validation, distances by SciPy, and clustering by counting pairs.
import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { grid } from '../../bench/graph/sides.js';
import { faultInSearch } from '../../bench/graph/validate.js';
import {
  breadthFirstSearch,
  clusteringCoefficients,
  type EdgeList,
  Graph,
  kroneckerEdges,
  NegativeCycleError,
  shortestPaths,
} from '../../domains/graph/index.js';
import { defaultProfile } from '../../driver/emit.js';
import { hasScipy } from '../toolchains.js';
import { levelsFrom, pathEdges, randomEdges, rowsOf, TARGETS, THREADS } from './graphs.js';

const js = { target: 'js' } as const;
const kronecker = kroneckerEdges(12, { weighted: true });
const EMPTY = Graph.fromEdges({ vertices: 0, sources: [], targets: [] });

describe.each(TARGETS)('on $target', ({ target, present }) => {
  const profile = { ...defaultProfile, cores: 3 };

  it.skipIf(!present)('searches pass the validation of Graph500', async () => {
    for (const edges of [kronecker, grid(40), randomEdges(100, 120, 1)]) {
      const graph = Graph.fromEdges(edges);
      for (const root of [edges.sources[0], edges.targets[7], edges.vertices - 1]) {
        const tree = await breadthFirstSearch(graph, root, { target, profile });
        expect(tree.target).toBe(target);
        expect(faultInSearch(edges, root, tree)).toBeUndefined();
      }
    }
  });

  it.skipIf(!present)('clustering coefficients equal a count of pairs', async () => {
    const dense = { ...profile, operation: profile.operation / 1e3, fork: 1e-12 };
    const seen = new Set<string>();
    for (const [edges, directed] of [
      [randomEdges(300, 4000, 2), false],
      [randomEdges(300, 1500, 3), true],
      [randomEdges(9000, 300, 4), false],
    ] as const) {
      const rows = rowsOf(edges, false).map(
        (row, vertex) => new Set([...row.keys()].filter((other) => other !== vertex)),
      );
      const triangles = rows.map(
        (row) => [...row].flatMap((a) => [...row].filter((b) => a < b && rows[a].has(b))).length,
      );
      const coefficients = rows.map(({ size }, vertex) =>
        size < 2 ? 0 : (2 * triangles[vertex]) / (size * (size - 1)),
      );
      for (const machine of [
        { ...profile, cores: 1 },
        dense,
        { ...dense, memory: 1e-7 },
        { ...dense, memory: 1e-5 },
      ]) {
        const result = await clusteringCoefficients(Graph.fromEdges(edges, { directed }), {
          target: target === 'js' ? THREADS : target,
          profile: machine,
        });
        expect([...result.triangles].join()).toBe(triangles.join());
        expect([...result.coefficients].join()).toBe(coefficients.join());
        seen.add(result.variants[0].variant);
      }
    }
    expect([...seen].sort()).toEqual([
      'mark[blocks]',
      'mark[serial]',
      'merge[blocks]',
      'merge[serial]',
    ]);
    expect((await clusteringCoefficients(EMPTY, { target })).coefficients).toHaveLength(0);
  });
});

describe('breadthFirstSearch', () => {
  it('is judged by a validation that can fail', async () => {
    const edges = pathEdges(4);
    const faultWith = (parents: number[], levels: number[]) =>
      faultInSearch(edges, 0, {
        parents: Int32Array.from(parents),
        levels: Int32Array.from(levels),
      });
    expect(faultWith([0, 0, 1, 2], [0, 1, 2, 3])).toBeUndefined();
    expect(faultWith([0, 0, 1, -1], [0, 1, 2, -1])).toMatch('only one end');
    expect(faultWith([0, 0, 1, 1], [0, 1, 2, 2])).toMatch('no edge');
    expect(faultWith([0, 0, 3, 2], [0, 1, 2, 3])).toMatch('not one level below');
  });

  it('follows directed edges from several sources', async () => {
    const edges = randomEdges(500, 2500, 5);
    const rows = rowsOf(edges, true);
    const { levels, parents } = await breadthFirstSearch(
      Graph.fromEdges(edges, { directed: true }),
      [200, 3, 200],
      js,
    );
    expect([...levels]).toEqual(levelsFrom(rows, [3, 200]));
    expect(parents.every((parent, vertex) => levels[vertex] < 1 || rows[parent].has(vertex))).toBe(
      true,
    );
  });

  it('takes the steps of a long path by a push that touches only the frontier', async () => {
    const { levels, variants } = await breadthFirstSearch(
      Graph.fromEdges(pathEdges(200_000)),
      0,
      js,
    );
    expect(levels.every((level, vertex) => level === vertex)).toBe(true);
    expect(variants).toEqual([{ variant: 'push-receive[serial]', steps: 200_000 }]);
  });

  it('names a vertex that is out of range', async () => {
    const graph = Graph.fromEdges(pathEdges(3));
    await expect(breadthFirstSearch(graph, 3)).rejects.toThrow(
      'the source is 3, but the vertices are 0 to 2',
    );
    await expect(shortestPaths(graph, [0, NaN])).rejects.toThrow('sources[1] is NaN');
    await expect(breadthFirstSearch(EMPTY, 0)).rejects.toThrow('the graph has no vertices');
    await expect(breadthFirstSearch({ ...graph } as Graph, 0)).rejects.toThrow(
      'must come from Graph.fromEdges',
    );
    expect((await breadthFirstSearch(EMPTY, [], js)).levels).toHaveLength(0);
  });
});

const SCIPY = `
import json, sys
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import shortest_path
for n, i, j, w, root in json.load(sys.stdin):
    print(*shortest_path(csr_matrix((w, (i, j)), shape=(n, n)), indices=root))
`;

/** Potentials make weights negative and leave every cycle as it was. */
function withPotentials(edges: ReturnType<typeof randomEdges>): EdgeList {
  const weights = edges.weights.map(
    (weight, edge) => weight + (edges.sources[edge] % 7) - (edges.targets[edge] % 7),
  );
  return { ...edges, weights };
}

describe('shortestPaths', () => {
  it.skipIf(!hasScipy)('gives the distances of SciPy, and a tree that has them', async () => {
    const cases = [
      { edges: kronecker, directed: false },
      { edges: grid(40), directed: false },
      { edges: randomEdges(400, 1500, 6), directed: true },
      { edges: withPotentials(randomEdges(400, 1500, 7)), directed: true },
      { edges: withPotentials(pathEdges(300)), directed: true },
      { edges: { ...randomEdges(400, 600, 8), weights: undefined }, directed: false },
    ].map((it) => ({ ...it, rows: rowsOf(it.edges, it.directed), root: it.edges.sources[1] }));
    const input = cases.map(({ rows, root }) => {
      const entries = rows.flatMap((row, from) => [...row].map((entry) => [from, ...entry]));
      return [rows.length, ...[0, 1, 2].map((part) => entries.map((entry) => entry[part])), root];
    });
    const lines = spawnSync('python3', ['-c', SCIPY], {
      input: JSON.stringify(input),
      encoding: 'utf8',
    }).stdout.split('\n');
    for (const [at, { edges, directed, rows, root }] of cases.entries()) {
      const graph = Graph.fromEdges(edges, { directed });
      const expected = lines[at]
        .split(' ')
        .map((word) => (word === 'inf' ? Infinity : Number(word)));
      const { distances, parents } = await shortestPaths(graph, root, { ...js, parents: true });
      expect([...distances]).toEqual(expected);
      const lengthTo = (vertex: number): number =>
        vertex === root
          ? 0
          : parents![vertex] < 0
            ? Infinity
            : lengthTo(parents![vertex]) + rows[parents![vertex]].get(vertex)!;
      expect(rows.map((_, vertex) => lengthTo(vertex))).toEqual(expected);
      if (at < 2) expect((await shortestPaths(graph, root)).distances).toEqual(distances);
    }
  });

  const cycleIn = (edges: EdgeList, directed: boolean) =>
    shortestPaths(Graph.fromEdges(edges, { directed }), 0, js).then(
      () => undefined,
      (error: unknown) => (error instanceof NegativeCycleError ? error : Promise.reject(error)),
    );

  it('names a negative cycle, long before as many steps as vertices', async () => {
    const { vertices, sources, targets, weights } = pathEdges(100_000);
    const error = await cycleIn(
      { vertices, sources: [...sources, 7], targets: [...targets, 5], weights: [...weights, -2.5] },
      true,
    );
    expect(error!.cycle.toSorted()).toEqual([5, 6, 7]);
    expect(error!.message).toMatch(
      /negative weight: (5 -> 6 -> 7 -> 5|6 -> 7 -> 5 -> 6|7 -> 5 -> 6 -> 7)$/,
    );
  });

  it('counts a negative loop or undirected edge, but no cycle that is out of reach', async () => {
    const edges = { vertices: 3, sources: [0, 2], targets: [1, 2], weights: [-1, -1] };
    expect(await cycleIn(edges, true)).toBeUndefined();
    expect((await cycleIn(edges, false))!.cycle.toSorted()).toEqual([0, 1]);
    expect((await cycleIn({ ...edges, targets: [2, 2] }, true))!.cycle).toEqual([2]);
  });
});
