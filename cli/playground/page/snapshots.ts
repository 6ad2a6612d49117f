// The first iterations of a search, for as long as the e-graph is small enough to draw.
// An inspection does not say when classes merged, so the search is run again up to each iteration.
import { type Domain, EGraph, type Term } from '../../../src/index.js';
import type { InspectedGraph } from '../../../src/inspect/inspection.js';

const [MOST_NODES, MOST_ITERATIONS, SECONDS] = [60, 12, 0.25];

export async function snapshotsOf<Data>(
  domain: Domain<Data>,
  term: Term,
  iterations: number,
  nodeLimit: number,
): Promise<InspectedGraph[]> {
  const snapshots: InspectedGraph[] = [];
  for (let count = 0; count <= Math.min(iterations, MOST_ITERATIONS); count++) {
    const egraph = await EGraph.create(domain, { inspect: true });
    try {
      const root = egraph.add(term);
      const limits = { iterationLimit: count, nodeLimit, timeLimit: SECONDS };
      const reached = count > 0 && (await egraph.saturate({ ...limits, scheduler: 'backoff' }));
      if (reached && reached.stopReason === 'time-limit') break;
      const [graph] = egraph.inspect(root).graphs;
      if (graph.nodes.label.length > MOST_NODES) break;
      snapshots.push(graph);
    } finally {
      egraph.dispose();
    }
  }
  return snapshots;
}
