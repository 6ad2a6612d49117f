// node dist/examples/graph/main.js [SCALE]: a Graph500 graph of 2^SCALE vertices, in both styles.
import { breadthFirstSearch, Graph, kroneckerEdges, multiply } from 'eggwright/graph';
import { components, pageRank } from './programs.js';

const graph = Graph.fromEdges(kroneckerEdges(Number(process.argv[2] ?? 16), { weighted: true }));
console.log(
  `${graph.vertices} vertices, ${graph.edges} edges, ${new Set(await components(graph)).size} components`,
);

const ranks = await pageRank(graph);
const hub = ranks.reduce((best, rank, vertex) => (rank > ranks[best] ? vertex : best), 0);
const { variants, target } = await breadthFirstSearch(graph, hub);
console.log(`A search from ${hub}, the vertex of highest rank, on ${target}:`);
for (const { variant, steps } of variants) console.log(`  ${steps} × ${variant}`);

// A semiring of our own: the most reliable route of two edges, over those that are sound enough.
const reliability = {
  add: (a: number, b: number) => Math.max(a, b),
  multiply: (edge: number, route: number) => (edge > 0.99 ? edge * route : undefined),
};
const first = await multiply(graph, { indices: [hub], values: [1] }, reliability);
const second = await multiply(graph, first, reliability);
console.log(
  `Sound routes reach ${first.indices.length} vertices in one edge, and ${second.indices.length} in two.`,
);
