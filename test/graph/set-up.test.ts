// Graphs that are made on every target, in several parts, and at once.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { sideOf } from '../../domains/graph/graph.js';
import {
  breadthFirstSearch,
  type EdgeList,
  generateKronecker,
  Graph,
  kroneckerEdges,
} from '../../domains/graph/index.js';
import { defaultProfile, sparseFromEntries, transposeSparse } from '../../driver/emit.js';
import { isUnshared } from '../../emit/arrays/unshared.js';
import { pathEdges, randomEdges, TARGETS, THREADS } from './graphs.js';

const digest = (...arrays: unknown[]): string =>
  createHash('sha256').update(arrays.join(';')).digest('hex').slice(0, 16);
const digestOf = ({ sources, targets, weights }: EdgeList): string =>
  digest(sources, targets, weights);

/** From the generator that drew each stream on one thread, from its start. */
const KRONECKER = [
  [12, { seed: 7, edgeFactor: 13, weighted: true }, '5c1f8839887a30e6'],
  [3, { seed: 2 ** 32 - 1, edgeFactor: 5, weighted: true }, 'a5e6294255feb057'],
] as const;

/** Tenths, whose sum depends on their order. */
function inTenths(vertices: number, count: number): ReturnType<typeof randomEdges> {
  const edges = randomEdges(vertices, count, count);
  return { ...edges, weights: edges.weights.map((weight) => weight / 10) };
}

const star = { ...inTenths(50_000, 40_000), sources: new Array<number>(40_000).fill(49_999) };
/**
 * Dense, with one hub, in order, with so many vertices that keys take all 32 bits, with short rows that
 * have repeats, and nearly in order but for one long row that descends.
 */
const CASES = [
  [inTenths(300, 50_000), false, 'sum'],
  [inTenths(5000, 50_000), true, 'first'],
  [star, false, 'min'],
  [{ ...pathEdges(40_000), weights: undefined }, false, 'sum'],
  [inTenths(2 ** 20 + 1, 3000), false, 'min'],
  [inTenths(20, 150), false, 'sum'],
  [inTenths(20, 150), true, 'first'],
  [
    {
      ...inTenths(100, 100),
      sources: Array(100).fill(50),
      targets: [...Array(100).keys()].reverse(),
    },
    false,
    'min',
  ],
] as const;

const EXPECTED = CASES.map(([{ vertices, sources, targets, weights }, directed, duplicates]) => {
  const entries = sources.flatMap((source, edge) => {
    const entry = [source, targets[edge], edge];
    return directed || source === targets[edge] ? [entry] : [entry, [targets[edge], source, edge]];
  });
  const [i, j] = [0, 1].map((end) => entries.map((entry) => entry[end]));
  const values = weights && entries.map(([, , edge]) => weights[edge]);
  const matrix = sparseFromEntries(vertices, vertices, i, j, values, { duplicates });
  return { out: matrix, into: transposeSparse(matrix) };
});

const isSame = (a?: ArrayLike<number>, b?: Int32Array | Float64Array): boolean =>
  a?.length === b?.length && (b?.every((value, at) => value === a![at]) ?? true);

describe.each(TARGETS)('on $target', ({ target, present }) => {
  const options = {
    target: target === 'js' ? THREADS : target,
    profile: { ...defaultProfile, cores: 3, fork: 1e-12 },
  };

  it.skipIf(!present)('rows and their transposes equal those of a sparse matrix', async () => {
    for (const [at, [edges, directed, duplicates]] of CASES.entries()) {
      const graph = Graph.fromEdges(edges, { directed, duplicates });
      for (const side of ['out', 'into'] as const) {
        const { starts, neighbors, weights } = await sideOf(graph, side, options);
        const { rowStarts, columnIndices, values } = EXPECTED[at][side];
        expect(
          [isSame(starts, rowStarts), isSame(neighbors, columnIndices), isSame(weights, values)],
          `case ${at}, ${side}`,
        ).toEqual([true, true, true]);
      }
    }
  });

  it.skipIf(!present)('a seed gives the Kronecker graph that it always has', async () => {
    for (const [scale, given, expected] of KRONECKER)
      expect(digestOf(await generateKronecker(scale, { ...given, ...options }))).toBe(expected);
  });
});

describe('a graph that has not been built', () => {
  const js = { target: 'js' } as const;

  it('keeps the edges that it was given', () => {
    const [sources, targets, weights] = [Int32Array.of(0), Int32Array.of(1), Float64Array.of(2)];
    const graph = Graph.fromEdges({ vertices: 2, sources, targets, weights }, { directed: true });
    for (const array of [sources, targets, weights]) array.fill(1e9);
    expect(graph.toMatrix()).toEqual(sparseFromEntries(2, 2, [0], [1], [2]));
  });

  it('serves calls that overlap, of which one is aborted', async () => {
    const [graph, abort] = [Graph.fromEdges(pathEdges(5)), new AbortController()];
    const aborted = breadthFirstSearch(graph, 0, { ...js, signal: abort.signal });
    const others = [0, 4].map((root) => breadthFirstSearch(graph, root, js));
    abort.abort();
    await expect(aborted).rejects.toThrow('aborted');
    expect(graph.edges).toBe(4);
    expect((await Promise.all(others)).map(({ levels }) => levels.join(''))).toEqual([
      '01234',
      '43210',
    ]);
  });

  it('comes from edges that a later call pins, since their caller can transfer them', () => {
    expect(isUnshared(kroneckerEdges(11).sources.buffer)).toBe(false);
  });

  it('throws its errors at once', () => {
    const twice = { vertices: 2, sources: Int32Array.of(0, 1), targets: Int32Array.of(1, 0) };
    const huge = { ...twice, weights: Float64Array.of(1e308, 1e308) };
    expect(() => Graph.fromEdges(huge, { duplicates: 'sum' })).toThrow(
      'a repeated edge is Infinity',
    );
    expect(Graph.fromEdges(huge, { duplicates: 'sum', directed: true }).edges).toBe(2);
    expect(() => Graph.fromEdges({ ...twice, weights: Float64Array.of(1, NaN) })).toThrow(
      'edge 1 is NaN',
    );
    for (const vertex of [2, -1, -(2 ** 31), 2 ** 31 - 1])
      expect(() => Graph.fromEdges({ ...twice, targets: Int32Array.of(1, vertex) })).toThrow(
        `targets[1] is ${vertex}`,
      );
  });

  it('is built at once where no code may be made from text', () => {
    const [scale, given, expected] = KRONECKER[1];
    const script = `import { Graph, kroneckerEdges } from 'eggwright/graph';
      const edges = kroneckerEdges(${scale}, ${JSON.stringify(given)});
      console.log([edges.sources, edges.targets, edges.weights].join(';'));
      console.log(Graph.fromEdges(edges).toMatrix().columnIndices.join());`;
    const flags = ['--disallow-code-generation-from-strings', '--input-type=module'];
    const { stdout, stderr } = spawnSync(process.execPath, [...flags, '-e', script], {
      encoding: 'utf8',
    });
    const [drawn, columns] = stdout.split('\n');
    expect(digest(drawn), stderr).toBe(expected);
    expect(columns).toBe(
      Graph.fromEdges(kroneckerEdges(scale, given)).toMatrix().columnIndices.join(),
    );
  });
});
