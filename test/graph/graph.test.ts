// The making of graphs, and the Graph500 generator.
import { describe, expect, it } from 'vitest';
import { breadthFirstSearch, Graph, kroneckerEdges } from '../../domains/graph/index.js';
import { readMatrixMarket } from '../../driver/emit.js';
import { InputError } from '../../src/errors.js';
import { randomEdges, rowsOf } from './graphs.js';

function entriesOf(graph: Graph): [number, number][][] {
  const { rowStarts, columnIndices, values } = graph.toMatrix();
  return Array.from({ length: graph.vertices }, (_, row) =>
    [...columnIndices.subarray(rowStarts[row], rowStarts[row + 1])].map((column, at) => [
      column,
      values?.[rowStarts[row] + at] ?? 1,
    ]),
  );
}

describe('Graph', () => {
  it.each([
    [5000, 40_000, false],
    [70_000, 300, true],
    [33, 400, true],
  ])('sorts and merges %i vertices and %i edges', (vertices, count, directed) => {
    const edges = randomEdges(vertices, count, count);
    const graph = Graph.fromEdges(edges, { directed });
    const expected = rowsOf(edges, directed).map((row) => [...row].sort(([a], [b]) => a - b));
    expect(JSON.stringify(entriesOf(graph))).toBe(JSON.stringify(expected));
    expect(graph.edges).toBe(
      expected.flatMap((row, from) => row.filter(([to]) => directed || from <= to)).length,
    );
    expect(Graph.fromMatrix(graph.toMatrix()).directed).toBe(directed);
  });

  it.each([
    ['min', 1, 2],
    ['sum', 8, 9],
    ['first', 3, 7],
  ] as const)('takes the %s of repeated edges', (duplicates, edge, loop) => {
    const edges = {
      vertices: 2,
      sources: [0, 1, 0, 1, 1],
      targets: [1, 0, 1, 1, 1],
      weights: [3, 1, 4, 7, 2],
    };
    expect([...Graph.fromEdges(edges, { duplicates }).toMatrix().values!]).toEqual([
      edge,
      edge,
      loop,
    ]);
  });

  it('comes from Matrix Market, and keeps its own arrays', async () => {
    const matrix = readMatrixMarket(
      '%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2\n',
    );
    const graph = Graph.fromMatrix(matrix);
    for (const array of [matrix.columnIndices, graph.toMatrix().columnIndices, graph.neighbors(1)])
      array.fill(1e9);
    expect(graph).toMatchObject({ vertices: 4, edges: 2, directed: false, weighted: false });
    expect([...(await breadthFirstSearch(graph, 2, { target: 'js' })).levels]).toEqual([
      2, 1, 0, -1,
    ]);
  });

  it('may be empty', () => {
    expect(Graph.fromEdges({ vertices: 0, sources: [], targets: [] })).toMatchObject({
      vertices: 0,
      edges: 0,
    });
  });

  const one = { vertices: 3, sources: [0], targets: [1] };
  const matrix = Graph.fromEdges({ ...one, weights: [2] }, { directed: true }).toMatrix();
  it.each([
    [
      () => Graph.fromEdges({ ...one, targets: [3] }),
      'targets[0] is 3, but the vertices are 0 to 2',
    ],
    [() => Graph.fromEdges({ ...one, sources: [-1] }), 'sources[0] is -1'],
    [() => Graph.fromEdges({ ...one, sources: [0.5] }), 'sources[0] is 0.5'],
    [() => Graph.fromEdges({ ...one, targets: [] }), 'targets has 0 elements, but needs 1'],
    [() => Graph.fromEdges({ ...one, weights: [NaN] }), 'the weight of edge 0 is NaN'],
    [
      () => Graph.fromEdges({ ...one, vertices: 2 ** 31 }),
      'vertices must be a whole number from 0',
    ],
    [() => Graph.fromMatrix({ ...matrix, columns: 4 }), 'must be square, but is 3 by 4'],
    [() => Graph.fromMatrix({ ...matrix, columnIndices: Int32Array.of(7) }), 'out of range'],
    [
      () => Graph.fromMatrix({ ...matrix, values: Float64Array.of(NaN) }),
      'the edge from 0 to 1 is NaN',
    ],
    [
      () => Graph.fromMatrix(matrix, { directed: false }),
      'the entry at (0, 1) has no equal at (1, 0)',
    ],
    [() => Graph.fromMatrix(matrix).neighbors(3), 'the vertex is 3'],
    [() => kroneckerEdges(40), 'scale must be a whole number'],
  ])('refuses bad input (%#)', (make, message) => {
    expect(make).toThrow(InputError);
    expect(make).toThrow(message);
  });
});

describe('kroneckerEdges', () => {
  it('depends only on its seed', () => {
    const { weights, ...edges } = kroneckerEdges(6, { seed: 5, weighted: true });
    expect(edges).toEqual(kroneckerEdges(6, { seed: 5 }));
    expect(edges).not.toEqual(kroneckerEdges(6, { seed: 6 }));
    expect(weights!.every((weight) => weight >= 0 && weight < 1)).toBe(true);
    expect(edges.sources).toHaveLength(16 * 64);
  });

  it.each([1, 5, 7])('has the chances of the specification at scale %i', (scale) => {
    const { vertices, sources, targets } = kroneckerEdges(scale, { edgeFactor: 2 ** (18 - scale) });
    const near = (count: number, chance: number) =>
      expect(Math.abs(count - chance * sources.length)).toBeLessThan(
        5 * Math.sqrt(chance * sources.length),
      );
    near(sources.filter((source, edge) => source === targets[edge]).length, (0.57 + 0.05) ** scale);
    const degrees = new Int32Array(vertices);
    for (const source of sources) degrees[source]++;
    const hub = degrees.indexOf(Math.max(...degrees));
    near(degrees[hub], (0.57 + 0.19) ** scale);
    near(targets.filter((target) => target === hub).length, (0.57 + 0.19) ** scale);
    near(
      sources.filter((source, edge) => source === hub && targets[edge] === hub).length,
      0.57 ** scale,
    );
  });

  it('renames the vertices', () => {
    const hubs = [1, 2, 3, 4, 5, 6, 7, 8].map((seed) => {
      const degrees = new Int32Array(256);
      for (const source of kroneckerEdges(8, { seed }).sources) degrees[source]++;
      return degrees.indexOf(Math.max(...degrees));
    });
    expect(new Set(hubs).size).toBeGreaterThan(5);
  });
});
