// One run of one extractor on a graph less some nodes, with its result checked.

import { EggwrightError } from '../errors.js';
import type { Deadline } from './deadline.js';
import type { Strategy } from './extractor.js';
import type { Extraction } from './graph.js';
import { Incumbent } from './incumbent.js';
import { type Network, restrict } from './network.js';
import { TreeSolver } from './tree.js';

/** The position among the roots of one that has no finite term. */
export interface Barren {
  readonly barrenRoot: number;
}

export interface Task {
  readonly network: Network;
  readonly strategy: Strategy;
  readonly gap: number;
}

/** `allowed` marks the nodes that may be chosen. By default all may. */
export async function solve(
  task: Task,
  allowed: Uint8Array | undefined,
  deadline: Deadline,
): Promise<Extraction | Barren> {
  if (!allowed) return solveWhole(task, deadline);
  const { network, origins } = restrict(task.network, allowed);
  const result = await solveWhole({ ...task, network }, deadline);
  if ('barrenRoot' in result) return result;
  const choices = new Int32Array(task.network.classCount).fill(-1);
  for (const node of result.choices)
    if (node >= 0) choices[task.network.owners[origins[node]]] = origins[node];
  return { ...result, choices };
}

async function solveWhole(
  { network, strategy, gap }: Task,
  deadline: Deadline,
): Promise<Extraction | Barren> {
  const trees = new TreeSolver(network).solve(network.costs).choices;
  const barrenRoot = network.roots.findIndex((root) => trees[root] < 0);
  if (barrenRoot >= 0) return { barrenRoot };
  const answer = await strategy(network, trees, deadline, gap);
  if (typeof answer?.choices?.length !== 'number')
    throw new EggwrightError('an extractor must return an object with "choices"');
  const incumbent = new Incumbent(
    network,
    answer.choices instanceof Int32Array ? answer.choices : toNodes(answer.choices),
  );
  const { cost } = incumbent.best;
  const { lowerBound = -Infinity } = answer;
  if (!(lowerBound <= cost + BOUND_SLACK * Math.max(1, Math.abs(cost)))) {
    throw new EggwrightError(
      `invalid extraction: it costs ${cost}, but its lower bound is ${lowerBound}`,
    );
  }
  incumbent.raise(lowerBound);
  const optimal = incumbent.proven;
  return { ...incumbent.best, lowerBound: optimal ? cost : incumbent.lowerBound, optimal };
}

/** What rounding may put between a solver's bound and our own sum. */
const BOUND_SLACK = 1e-6;

/** A hole or a fraction must not turn into node 0. */
const toNodes = (choices: ArrayLike<number>): Int32Array =>
  Int32Array.from(choices, (node) => (Number.isInteger(node) ? node : -1));
