// Graphs over MPI: the memory of a process on 4 against that on 1, the bytes sent, and times beside `openmp`.
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import {
  type AnyGraph,
  breadthFirstSearch,
  connectedComponents,
  DistributedGraph,
  type EdgeList,
  generateKronecker,
  Graph,
  type GraphOptions,
  type GraphRun,
  multiply,
  pageRank,
  shortestPaths,
} from 'eggwright/graph';
import type { Row } from '../suite.js';
import { awaited, inTurn } from '../turns.js';
import { largestDifference, OURS, rootsOf } from './sides.js';

type Work = (graph: AnyGraph, options?: GraphOptions) => Promise<[GraphRun, ArrayLike<number>]>;

function worksFrom(root: number, vertices: number): Record<string, Work> {
  const x = Float64Array.from({ length: vertices }, (_, vertex) => Math.sin(vertex));
  const taking =
    <Run extends GraphRun>(
      call: (graph: AnyGraph, options?: GraphOptions) => Promise<Run>,
      answer: (run: Run) => ArrayLike<number>,
    ): Work =>
    (graph, options) =>
      call(graph, options).then((run) => [run, answer(run)]);
  return {
    search: taking(
      (graph, options) => breadthFirstSearch(graph, root, options),
      (it) => it.levels,
    ),
    'shortest paths': taking(
      (graph, options) => shortestPaths(graph, root, options),
      (it) => it.distances,
    ),
    components: taking(connectedComponents, (it) => it.labels),
    PageRank: taking(
      (graph, options) => pageRank(graph, { ...options, tolerance: 0.35 }),
      (it) => it.ranks,
    ),
    'min-plus': taking(
      (graph, options) => multiply(graph, x, 'min-plus', options),
      (it) => it.values,
    ),
  };
}

const LINES = 2 ** 18;
const [TAB, LF, ZERO] = Buffer.from('\t\n0');

/** In members of gzip, with gaps between the ids. */
function writeSnap(path: string, { vertices, sources, targets }: EdgeList): void {
  const width = String(3 * vertices).length + 1;
  const text = Buffer.alloc(2 * width * LINES);
  for (let first = 0; first < sources.length; first += LINES) {
    let start = text.length;
    for (let end = 2 * Math.min(first + LINES, sources.length) - 1; end >= 2 * first; end--) {
      text[--start] = end % 2 ? LF : TAB;
      let id = 3 * (end % 2 ? targets : sources)[end >> 1];
      do text[--start] = ZERO + (id % 10);
      while ((id = (id / 10) | 0) > 0);
    }
    appendFileSync(path, gzipSync(text.subarray(start), { level: 1 }));
  }
}

/** Each graph has a launch of its own, so its peak is that of making it, and then of every algorithm too. */
export async function memoryOfRanks(scale: number): Promise<Row[]> {
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-edges-'));
  const path = join(folder, 'edges.txt.gz');
  const makers = {
    generated: (processes: number) => DistributedGraph.kronecker(scale, { processes }),
    'from a file': (processes: number) => DistributedGraph.readSnap(path, { processes }),
  };
  const rows: Row[] = [];
  try {
    writeSnap(path, await generateKronecker(scale, OURS));
    await (await DistributedGraph.kronecker(0)).dispose();
    for (const [name, make] of Object.entries(makers)) {
      let onOne: number[] | undefined;
      for (const processes of [1, 4]) {
        const start = performance.now();
        const graph = await make(processes);
        const [seconds, built] = [(performance.now() - start) / 1000, graph.peakMemory];
        const { labels } = await connectedComponents(graph);
        const root = labels.find((label, vertex) => label !== vertex) ?? 0;
        for (const work of Object.values(worksFrom(root, graph.vertices))) await work(graph);
        const { peakMemory: peak, entries } = graph;
        onOne ??= [built, peak];
        rows.push({
          name: `scale ${scale}, ${name}, on ${processes}`,
          seconds,
          buildingMiB: built / 2 ** 20,
          peakMiB: peak / 2 ** 20,
          buildingShare: built / onOne[0],
          peakShare: peak / onOne[1],
          imbalance: (Math.max(...entries) * processes) / entries.reduce((sum, it) => sum + it),
        });
        await graph.dispose();
      }
    }
    return rows;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function timesOfRanks(scale: number): Promise<Row[]> {
  const recipe = { weighted: true };
  const whole = Graph.fromEdges(await generateKronecker(scale, { ...OURS, ...recipe }));
  await whole.build(OURS);
  const graphs: DistributedGraph[] = [];
  for (const processes of [2, 4])
    graphs.push(await DistributedGraph.kronecker(scale, { ...recipe, processes }));
  const rows: Row[] = [];
  for (const [name, work] of Object.entries(worksFrom(rootsOf(whole, 1)[0], whole.vertices))) {
    const [, expected] = await work(whole, OURS);
    const results = [];
    for (const graph of graphs) results.push(await work(graph));
    const sides = [() => work(whole, OURS), ...graphs.map((graph) => () => work(graph))];
    const [threads, ...times] = await inTurn(
      sides.map((side) => awaited(side)),
      { rounds: 5 },
    );
    for (const [at, [{ traffic }, found]] of results.entries())
      rows.push({
        name: `${name}, scale ${scale}, on ${traffic?.grid.join('x')}`,
        peer: 'openmp',
        speedup: threads.seconds / times[at].seconds,
        maxError: largestDifference(found, expected),
        seconds: times[at].seconds,
        peerSeconds: threads.seconds,
        sentBytes: traffic?.sentBytes,
        predictedBytes: traffic?.predictedBytes,
      });
  }
  for (const graph of graphs) await graph.dispose();
  return rows;
}
