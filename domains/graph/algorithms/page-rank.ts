// PageRank by the power method, as a vertex program.
import { InputError } from '../../../src/errors.js';
import { type AnyGraph, checkAnyGraph } from '../distributed/graph.js';
import { type GraphOptions, type GraphRun, resultOf } from '../job.js';
import { MOST_STEPS } from '../program.js';
import { runVertexProgram, type VertexProgram } from '../vertex-program.js';

export interface PageRankOptions extends GraphOptions {
  /** The chance that the walk follows an edge, from 0 to below 1. The default is 0.85. */
  readonly damping?: number;
  /** A bound on the sum of the errors of all ranks, but for rounding. The default is 1e-6. */
  readonly tolerance?: number;
}

export interface PageRank extends GraphRun {
  /** They add up to 1. */
  readonly ranks: Float64Array;
  readonly steps: number;
}

const WALK: VertexProgram<'rank', 'damping'> = {
  send: (source) => source.rank / source.outDegree,
  combine: (a, b) => a + b,
  otherwise: 0,
  receive(vertex, sum, { damping }) {
    vertex.rank = 1 + damping * sum;
    return true;
  },
};

/** Weights are ignored. From a vertex with no edge out, the walk goes to any vertex. */
export async function pageRank(graph: AnyGraph, options: PageRankOptions = {}): Promise<PageRank> {
  checkAnyGraph(graph);
  const { damping = 0.85, tolerance = 1e-6 } = options;
  if (typeof damping !== 'number' || !(damping >= 0 && damping < 1))
    throw new InputError(`damping must be a number from 0 to below 1, but is ${String(damping)}`);
  if (typeof tolerance !== 'number' || !(tolerance > 0))
    throw new InputError(`tolerance must be a number above 0, but is ${String(tolerance)}`);
  // The ranks are in proportion to the sum of (d A)^k 1. The terms after k steps are at most d^(k + 1) of
  // that sum, and scaling the others up at most doubles the error.
  const terms = Math.log(Math.min(tolerance, 1) / 2) / Math.log(damping);
  const rank = new Float64Array(graph.vertices).fill(1);
  const outcome = await runVertexProgram(graph, WALK, {
    ...options,
    state: { rank },
    active: undefined,
    parameters: { damping },
    stepLimit: Math.min(Math.max(0, Math.ceil(terms) - 1), MOST_STEPS),
  });
  const total = rank.reduce((sum, it) => sum + it, 0);
  return resultOf({ ranks: rank.map((it) => it / total), steps: outcome.steps }, outcome);
}
