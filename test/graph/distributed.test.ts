// Graphs over MPI, against one process.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import {
  type AnyGraph,
  breadthFirstSearch,
  clusteringCoefficients,
  connectedComponents,
  DistributedGraph,
  generateKronecker,
  Graph,
  type GraphOptions,
  type GraphRun,
  kroneckerEdges,
  multiply,
  NegativeCycleError,
  pageRank,
  readSnap,
  runVertexProgram,
  shortestPaths,
  type SnapOptions,
} from '../../domains/graph/index.js';
import { launchEnvironment } from '../../emit/native/launch.js';
import { defaultProfile } from '../../emit/profile/profile.js';
import { InputError } from '../../src/errors.js';
import { marked } from '../hosts/processes.js';
import { hasMpi } from '../toolchains.js';
import { pathEdges, randomEdges, randomFrom, rowsOf, type Sample } from './graphs.js';

const HERE = { target: 'js' } as const;
const EDGE = Graph.fromEdges(pathEdges(2));

const GRIDS = [1, 2, 3, 4].flatMap((processes) =>
  [1, 2, 3, 4].flatMap((columns) =>
    processes % columns === 0 ? [[processes / columns, columns] as const] : [],
  ),
);
const VARIANTS = GRIDS.flatMap((grid) =>
  (['push', 'pull'] as const).flatMap((direction) =>
    (['sparse', 'dense'] as const).map((frontier) => ({ grid, direction, frontier })),
  ),
);

const counting = (graph: AnyGraph, modulus: number): Float64Array =>
  Float64Array.from({ length: graph.vertices }, (_, vertex) => (vertex * 7) % modulus);

type Algorithm = (graph: AnyGraph, options: GraphOptions) => Promise<[GraphRun, ...unknown[]]>;

/** Each gives its run, and what must not depend on the processes. All sums but PageRank's are exact. */
const ALGORITHMS: Record<string, Algorithm> = {
  async search(graph, options) {
    const run = await breadthFirstSearch(graph, [0, 1], options);
    return [run, run.levels];
  },
  async paths(graph, options) {
    const run = await shortestPaths(graph, [0, 1], { ...options, parents: true });
    return [run, run.distances];
  },
  async components(graph, options) {
    const run = await connectedComponents(graph, options);
    return [run, run.labels];
  },
  async pageRank(graph, options) {
    const run = await pageRank(graph, { ...options, tolerance: 0.9 });
    return [run, Float32Array.from(run.ranks)];
  },
  async denseProduct(graph, options) {
    const run = await multiply(graph, counting(graph, 5), 'plus-times', options);
    return [run, run.values];
  },
  async filteredProduct(graph, options) {
    const indices = [...counting(graph, 3).keys()].filter((at) => at % 3 === 0).reverse();
    const run = await multiply(
      graph,
      { indices, values: indices.map((at) => at / 2) },
      {
        add: (a, b) => Math.max(a, b),
        multiply: (weight, x, i, j) => (weight > 0.5 ? weight * x - i + 2 * j : undefined),
      },
      { ...options, mask: Uint8Array.from(counting(graph, 2)), complement: true, transpose: true },
    );
    return [run, run.indices, run.values];
  },
  async everyFeature(graph, options) {
    const state = {
      heat: counting(graph, 9),
      listens: Int32Array.from(counting(graph, 4)),
      seen: new Uint8Array(graph.vertices).fill(254),
      unused: counting(graph, 6),
    };
    const run = await runVertexProgram(
      graph,
      {
        listens: (vertex, { most }) => vertex.listens < most,
        send: (source, target, weight, { step }) =>
          (source.id + target.seen + step) % 3 === 0
            ? undefined
            : source.heat -
              target.heat +
              weight * source.outDegree +
              target.inDegree -
              source.listens,
        combine: (a, b) => a + b,
        otherwise: -2,
        receive(vertex, sum, { most, step }) {
          vertex.heat = ((sum + most * vertex.outDegree) | 0) % 64;
          if (sum > 0) vertex.listens++;
          vertex.seen += step + 1;
          return (vertex.id + step) % 4 !== 0;
        },
      },
      { ...options, state, active: [0, graph.vertices - 1], parameters: { most: 3 }, stepLimit: 4 },
    );
    return [run, state, run.active, run.steps];
  },
};

/** Weights of both signs, around no negative cycle. */
function tilted(edges: Sample, seed: number): Sample {
  const random = randomFrom(seed);
  const heights = Array.from({ length: edges.vertices }, () => random(16));
  const { sources, targets, weights } = edges;
  return {
    ...edges,
    weights: weights.map((it, at) => it + heights[sources[at]] - heights[targets[at]]),
  };
}

/** Each parent must lie one edge nearer, and lead to a root. */
function expectTree(
  rows: Map<number, number>[],
  parents: Int32Array,
  reach: ArrayLike<number>,
  lengthOf: (weight: number) => number,
): void {
  const isSound = (parent: number, vertex: number): boolean => {
    if (parent < 0) return reach[vertex] === Infinity || (lengthOf(7) === 1 && reach[vertex] < 0);
    if (parent === vertex) return vertex < 2 && reach[vertex] === 0;
    let top = vertex;
    for (let climbs = 0; climbs < parents.length && parents[top] !== top; climbs++)
      top = parents[top];
    const weight = rows[parent].get(vertex);
    return (
      parents[top] === top &&
      weight !== undefined &&
      reach[parent] + lengthOf(weight) === reach[vertex]
    );
  };
  expect(parents.findIndex((parent, vertex) => !isSound(parent, vertex))).toBe(-1);
}

/** The entries as a product sees them, each by a weight of its own. */
async function fingerprint(graph: AnyGraph): Promise<unknown> {
  const x = Float64Array.from({ length: graph.vertices }, (_, vertex) => vertex + 1);
  const semiring = {
    add: (a: number, b: number) => a ^ b,
    multiply: (weight: number, own: number) => ((weight * 2 ** 30) | 0) ^ ((own * 40503) | 0),
  };
  const { values } = await multiply(graph, x, semiring, graph instanceof Graph ? HERE : {});
  const { vertices, edges, directed, weighted } = graph;
  return { vertices, edges, directed, weighted, values };
}

it.each<[GraphOptions, string]>([
  [{ processes: 2, target: 'js' }, 'the js target runs in this process; for 2 processes, use mpi'],
  [{ direction: 'pull', target: 'wasm' }, 'for the option direction, use mpi'],
  [
    { target: 'rote' as never },
    'no target rote for graphs; choose one of js, wasm, openmp, cilk, mpi',
  ],
  [{ processes: 0 }, 'processes must be'],
  [{ grid: [4] as never }, 'grid must be [rows, columns]'],
  [{ grid: [2, 2], processes: 3 }, 'the grid 2x2 has 4 processes, but processes is 3'],
  [{ frontier: 'list' as never }, 'frontier must be sparse or dense, but is list'],
  [{ processes: 2, tune: 2 }, 'tune times plans only on one process'],
])('refuses %j', (options, message) =>
  expect(breadthFirstSearch(EDGE, 0, options)).rejects.toThrow(message),
);

it('refuses what cannot run on processes', async () => {
  const table = [1];
  const closure = { add: Math.max, multiply: (weight: number) => table[weight] };
  await expect(multiply(EDGE, counting(EDGE, 2), closure, { processes: 2 })).rejects.toThrow(
    /^multiply:1:\d+: cannot specialize .*table.*, so it cannot run on processes/,
  );
  await expect(clusteringCoefficients(EDGE, { target: 'mpi' })).rejects.toThrow(
    'in this process only',
  );
  await expect(generateKronecker(3, { target: 'mpi' })).rejects.toThrow(
    'DistributedGraph.kronecker',
  );
});

describe.skipIf(!hasMpi)('graphs on MPI', () => {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-graphs-'));
  const mark = randomUUID();
  const ranks = () => marked(mark).filter(([, command]) => /^[^\0]*\0--serve/.test(command));
  /** They keep each launch alive between the tests. */
  let anchors: DistributedGraph[];
  beforeAll(async () => {
    anchors = await Promise.all(
      [1, 2, 3, 4].map((processes) => DistributedGraph.from(EDGE, { processes })),
    );
  });
  afterAll(async () => {
    await Promise.all(anchors.map((graph) => graph.dispose()));
    rmSync(folder, { recursive: true });
  });

  it.each(VARIANTS.map((variant, seed) => [variant, seed] as const))(
    'equals one process with %j',
    async (variant, seed) => {
      // The second has processes with no vertex or no edge. Each grid takes it, in another variant.
      const samples = [randomEdges(150 + seed, 450, seed), randomEdges(3, 2, seed)];
      const directed = (seed + (seed >> 2) + (seed >> 1)) % 2 === 0;
      for (const edges of samples.slice(0, seed % 4 === (seed >> 2) % 4 ? 2 : 1)) {
        const graph = Graph.fromEdges(edges, { directed });
        for (const [name, algorithm] of Object.entries(ALGORITHMS)) {
          const [run, ...found] = await algorithm(graph, variant);
          expect(found, name).toEqual((await algorithm(graph, HERE)).slice(1));
          expect(run).toMatchObject({
            target: 'mpi',
            traffic: { grid: variant.grid },
            optimal: false,
          });
          const other = { push: /pull/, pull: /push/, sparse: /dense/, dense: /sparse/ };
          const ran = run.variants.map((it) => it.variant).join();
          for (const pin of [variant.direction, variant.frontier])
            expect(ran).not.toMatch(other[pin]);
          const { parents, levels, distances } = run as never as Record<string, Int32Array>;
          if (parents)
            expectTree(rowsOf(edges, directed), parents, levels ?? distances, (it) =>
              levels ? 1 : it,
            );
        }
      }

      const edges = tilted(samples[0], seed);
      const [graph, roots] = [Graph.fromEdges(edges, { directed: true }), [0, 1]];
      const { distances, parents } = await shortestPaths(graph, roots, {
        ...variant,
        parents: true,
      });
      expect(distances).toEqual((await shortestPaths(graph, roots, HERE)).distances);
      expectTree(rowsOf(edges, true), parents!, distances, (weight) => weight);

      const cyclic = Graph.fromEdges(
        { ...edges, weights: edges.weights.map((it) => it - 2) },
        { directed },
      );
      const [there, here] = await Promise.all(
        [variant, HERE].map((options) =>
          shortestPaths(cyclic, roots, options).catch((error) => error),
        ),
      );
      expect(there).toBeInstanceOf(NegativeCycleError);
      expect(there.cycle).toEqual(here.cycle);
    },
  );

  it('takes graphs with no vertex and no edge, and runs with no step', async () => {
    const none = Graph.fromEdges({ vertices: 0, sources: [], targets: [], weights: [] });
    expect((await connectedComponents(none, { processes: 3 })).count).toBe(0);
    const lone = Graph.fromEdges({ vertices: 2, sources: [], targets: [], weights: [] });
    expect([...(await shortestPaths(lone, 1, { processes: 3 })).distances]).toEqual([Infinity, 0]);
    expect([...(await shortestPaths(lone, [], { processes: 3 })).distances]).toEqual([
      Infinity,
      Infinity,
    ]);
  });

  it('tells a cycle that weighs 0 but for rounding from a negative one', async () => {
    const ring = {
      vertices: 3,
      sources: [0, 1, 2],
      targets: [1, 2, 0],
      weights: [0.3, -0.1, -0.2],
    };
    const { distances } = await shortestPaths(Graph.fromEdges(ring, { directed: true }), 0, {
      processes: 2,
    });
    expect([...distances]).toEqual([0, 0.3, 0.3 - 0.1]);
  });

  it('narrows a window that does not suit the weights', async () => {
    // The median weight is that of a far clique, and within its window each hop of a ladder is found anew.
    const [rungs, far] = [300, 60];
    const edges = {
      vertices: rungs + far,
      sources: [] as number[],
      targets: [] as number[],
      weights: [] as number[],
    };
    const add = (from: number, to: number, weight: number) =>
      void [edges.sources.push(from), edges.targets.push(to), edges.weights.push(weight)];
    for (let at = 1; at < rungs; at++) [add(at - 1, at, 1), add(0, at, 2 * at)].join();
    for (let at = 0; at < far * far; at++)
      add(rungs + (at % far), rungs + Math.floor(at / far), 1e6);
    for (let at = 0; at < 10 * rungs; at++)
      add(at % rungs, (at % rungs) >> (1 + Math.floor(at / rungs)), 1e6);
    const graph = Graph.fromEdges(edges, { directed: true });
    const { distances } = await shortestPaths(graph, 0, { processes: 2 });
    expect([...distances.subarray(0, rungs)]).toEqual([...Array(rungs).keys()]);
  });

  // Each grid of four processes, with each direction and each form.
  it.each(VARIANTS.slice(-12).filter((_, at) => [0, 3, 5, 6, 8, 11].includes(at)))(
    'sends the bytes that the model predicts with %j',
    async (variant) => {
      const graph = variant.direction === 'push' ? DIRECTED : UNDIRECTED;
      for (const [name, algorithm] of Object.entries(ALGORITHMS)) {
        const [{ traffic }] = await algorithm(graph, variant);
        expect(Math.abs(traffic!.sentBytes / traffic!.predictedBytes - 1), name).toBeLessThan(0.2);
      }
    },
  );
  const UNDIRECTED = Graph.fromEdges(randomEdges(2000, 30_000, 1));
  const DIRECTED = Graph.fromEdges(kroneckerEdges(11, { weighted: true, seed: 3 }), {
    directed: true,
  });

  it('counts the bytes of a known step', async () => {
    const graph = Graph.fromEdges({ ...pathEdges(100) });
    const options = { grid: [3, 1], direction: 'pull', frontier: 'sparse' } as const;
    const { traffic } = await multiply(graph, counting(graph, 5), 'plus-times', options);
    expect(traffic!.sentBytes).toBe(100 * 2 * (4 + 8));
  });

  it('chooses by latency and bandwidth', async () => {
    const choice = async (latency: number, send: number) => {
      const profile = { ...defaultProfile, latency, send };
      const graph = Graph.fromEdges(kroneckerEdges(10, { weighted: true }));
      const run = await breadthFirstSearch(graph, [0, 1, 2, 3], {
        processes: 4,
        profile,
        inspect: true,
      });
      expect(run.optimal).toBe(true);
      expect(run.inspection?.graphs.length).toBeGreaterThan(2);
      return [run.traffic!.grid.join('x'), run.variants.map((it) => it.variant).join()];
    };
    // Two rounds among two processes beat one among four only if each message is dear.
    expect((await choice(1e-3, 1e-12))[0]).toBe('2x2');
    const [grid, variants] = await choice(1e-12, 1e-8);
    expect(grid).not.toBe('2x2');
    for (const part of ['push', 'pull', 'sparse', 'dense']) expect(variants).toContain(part);
  });

  it.each([
    [0, {}, 2],
    [3, { edgeFactor: 0, weighted: true }, 4],
    [7, { edgeFactor: 900, weighted: true, duplicates: 'sum', seed: 2 ** 32 - 1 }, 3],
    [13, { edgeFactor: 9, weighted: true, duplicates: 'first', directed: true }, 2],
    [12, { weighted: true }, 4],
  ] as const)(
    'generates the Kronecker graph of scale %i with %j',
    async (scale, options, processes) => {
      const graph = await DistributedGraph.kronecker(scale, { ...options, processes });
      const whole = Graph.fromEdges(kroneckerEdges(scale, options), options as never);
      expect(await fingerprint(graph)).toEqual(await fingerprint(whole));
      await graph.dispose();
    },
  );

  it('balances parts whose hubs lie at even distances', async () => {
    const sources = Array.from({ length: 40_000 }, (_, edge) => 4 * (edge % 400));
    const targets = sources.map((_, edge) => 4 * ((edge * 7) % 4999));
    const edges = Graph.fromEdges({ vertices: 20_000, sources, targets }, { directed: true });
    for (const grid of [
      [4, 1],
      [2, 2],
      [1, 4],
    ] as const) {
      const graph = await DistributedGraph.from(edges, { grid });
      expect(Math.max(...graph.entries) / (graph.edges / 4)).toBeLessThan(1.25);
      await graph.dispose();
    }
  });

  describe('a SNAP file', () => {
    const path = join(folder, 'edges.txt');
    const random = randomFrom(5);
    const lines = Array.from({ length: 9000 }, () => [
      random(300) ** 6,
      random(700) * 1000,
      random(90) / 7,
    ]);
    const listed = (between: string) => lines.map((line) => `${line.join(between)}\n`).join('');
    const PUBLISHED = `# Directed graph: a.txt\n${'# A long preface\n'.repeat(2000)}${listed('\t')}`;
    const open = (content: string | Uint8Array, options?: SnapOptions) => {
      writeFileSync(path, content);
      return DistributedGraph.readSnap(path, { ...options, duplicates: 'sum', processes: 3 });
    };

    it.each<[string, string | Uint8Array, SnapOptions?]>([
      ['tabs', PUBLISHED, { weight: 3 }],
      ['gzip in two members', Buffer.concat([PUBLISHED, '7 7 7'].map((it) => gzipSync(it)))],
      ['a mark, CRLF and comments', `\ufeff${listed('  ').replaceAll('\n', ' # é\r\n\r\n')}`],
      ['CR', listed(' ').replaceAll('\n', '\r').trim()],
      [
        'a spreadsheet',
        `;;\n"to";"from";w;\n"1" ; 2;"3";\n;;\n`,
        { source: 'from', target: 1, weight: 'w' },
      ],
      [
        'odd numerals',
        `+1,2.0,1.5D2,nan\n1e1,-0,.5-001,-inf\n${2 ** 53 - 1},3,5.,1q2\n\x1a`,
        { weight: 3 },
      ],
      ['only comments', '# Nothing\n'],
    ])('is read with %s', async (_, content, options) => {
      const [graph, edges] = [await open(content, options), readSnap(content, options)];
      expect(graph.ids).toEqual(edges.ids);
      const whole = Graph.fromEdges(edges, { directed: edges.directed, duplicates: 'sum' });
      expect(await fingerprint(graph)).toEqual(await fingerprint(whole));
      await graph.dispose();
    });

    it.each<[string | Uint8Array, SnapOptions?]>([
      [''],
      [`${PUBLISHED}3 4`],
      ['# c\r\n1 2\r\n\r\n3\r\n4 5\r\n'],
      ['1 2\n3\r\n'],
      ['1 2\n3 4 5\n'],
      ['a,b\n1,2\n3,,4\n'],
      ['1 x'],
      ['1 2\n0x1 2\n'],
      ['1 2\n1 9007199254740993\n'],
      ['1 2\n-1 2.5\n'],
      [`1 2\n${'1'.repeat(5000)} 2\n`],
      ['1 2 3\n1 2 inf\n', { weight: 3 }],
      ['a,b\n1,2\n', { weight: 'w' }],
      ['%%MatrixMarket matrix coordinate pattern general\n'],
      [Buffer.from('PK\x03\x04')],
    ])('has the error of readSnap for fault %#', async (content, options) => {
      const expected = await (async () => readSnap(content, { ...options, file: path }))().catch(
        (it) => it,
      );
      expect(expected).toBeInstanceOf(InputError);
      await expect(open(content, options)).rejects.toThrow(expected);
    });

    it('names what only processes can meet, and warns of missing edges', async () => {
      const packed = gzipSync(PUBLISHED);
      for (const damaged of [packed.subarray(0, -3), Buffer.concat([packed, Buffer.from('1 2\n')])])
        await expect(open(damaged)).rejects.toThrow(
          'edges.txt is a truncated or damaged gzip file',
        );
      await expect(open(Buffer.from('\ufeff1 2', 'utf16le'))).rejects.toThrow('is in UTF-16');
      await expect(open('1 2\n3\u00a04\n')).rejects.toThrow(
        'edges.txt:2:2: processes read only ASCII',
      );
      await expect(open('1 2 1e308\n2 1 1e308\n', { weight: 3 })).rejects.toThrow('finite sum');
      for (const [name, cause] of [
        ['absent', 'cannot be read: No such file'],
        ['.', 'not a regular file'],
      ])
        await expect(
          DistributedGraph.readSnap(join(folder, name), { processes: 3 }),
        ).rejects.toThrow(cause);
      const onWarning = vi.fn();
      await (await open('# Nodes: 2 Edges: 2\n1 2\n', { onWarning })).dispose();
      expect(onWarning.mock.calls).toEqual([
        [`${path} states 2 edges, but has 1. It may be truncated`],
      ]);
    });
  });

  it('keeps parts until an abort, makes them again, and ends with its last graph', async () => {
    vi.stubEnv('MACHINE', mark);
    const path = join(folder, 'kept.txt');
    writeFileSync(path, '10 20 1\n20 30 1\n');
    const graph = await DistributedGraph.readSnap(path, { processes: 5, weight: 3 });
    const levels = async () => [...(await breadthFirstSearch(graph, 0)).levels];
    writeFileSync(path, '10 30 1\n20 30 1\n');
    expect(await levels()).toEqual([0, 1, 2]);
    await expect(breadthFirstSearch(graph, 0, { processes: 2 })).rejects.toThrow(
      'the call has processes 2, but the graph was made with 5',
    );

    const endless = { damping: 1 - 1e-9, signal: AbortSignal.timeout(200) };
    await expect(pageRank(graph, endless)).rejects.toThrow('timeout');
    await expect(levels()).rejects.toThrow('kept.txt has changed since it was first read');
    writeFileSync(path, '10 20 1\n20 30 1\n');
    expect(await levels()).toEqual([0, 1, 2]);

    await breadthFirstSearch(Graph.fromEdges(pathEdges(9)), 0, { processes: 5 });
    await graph.dispose();
    await expect(levels()).rejects.toThrow('the graph has been disposed of');
    expect(ranks()).toHaveLength(5);
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    await vi.waitUntil(() => (collect(), marked(mark).length === 0), { timeout: 60_000 });
    vi.unstubAllEnvs();
  });

  it("emits a source for a user's own program", async () => {
    const { emit } = await breadthFirstSearch(EDGE, 0, HERE);
    for (const { name, text } of await emit('mpi', { name: 'search' }))
      writeFileSync(join(folder, name), text);
    writeFileSync(
      join(folder, 'main.cpp'),
      `#include <cstdio>
#include "search.cpp"
using namespace eggwright::graphs;
int main() {
  MPI_Init(nullptr, nullptr);
  {
    Part part(MPI_COMM_WORLD, {6}, 2, [](Builder& edges) { for (int at = 0; at < 4; ++at) edges.keep(at, at + 1); });
    Run run(part, search_operators);
    const int32_t* ids = run.column<int32_t>(idColumn);
    int32_t *parents = run.column<int32_t>(firstField), *levels = run.column<int32_t>(firstField + 1);
    for (int at = 0; at < run.owned(); ++at)
      if (ids[at] == 1) run.frontier.add(at);
      else parents[at] = levels[at] = -1;
    for (run.start(); run.sizes.frontier > 0;) run.step({run.steps % 2 == 0});
    for (int at = 0; at < run.owned(); ++at) std::printf("%d:%d\\n", ids[at], levels[at]);
  }
  MPI_Finalize();
}`,
    );
    const { MPICXX, MPIRUN } = process.env;
    const within = { cwd: folder, env: launchEnvironment(folder), encoding: 'utf8' } as const;
    execFileSync(
      MPICXX || 'mpicxx',
      '-std=c++17 -Wall -Wextra -Werror main.cpp -o main'.split(' '),
      within,
    );
    const said = execFileSync(MPIRUN || 'mpirun', ['-n', '2', './main'], within);
    expect(said.trim().split('\n').sort().join(' ')).toBe('0:1 1:0 2:1 3:2 4:3 5:-1');
  });
});
