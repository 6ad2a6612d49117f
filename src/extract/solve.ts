// One run of one extractor on a graph less some nodes, with its result checked.

import type { Deadline } from './deadline.js';
import type { Strategy, Tolerance } from './extractor.js';
import type { Extraction } from './graph.js';
import { TOLERANCE } from './incumbent.js';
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
  readonly tolerance?: Tolerance;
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
  { network, strategy, gap, tolerance }: Task,
  deadline: Deadline,
): Promise<Extraction | Barren> {
  const trees = new TreeSolver(network).solve(network.costs).choices;
  const barrenRoot = network.roots.findIndex((root) => trees[root] < 0);
  if (barrenRoot >= 0) return { barrenRoot };
  const {
    choices,
    cost,
    lowerBound = -Infinity,
  } = await strategy(network, trees, deadline, gap, tolerance);
  let floor = 0;
  for (const each of network.costs) if (each < 0) floor += each;
  const bound = Math.max(lowerBound, floor);
  const optimal = bound >= cost - TOLERANCE * Math.abs(cost);
  return { choices, cost, lowerBound: optimal ? cost : bound, optimal };
}
