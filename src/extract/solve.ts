// One run of one extractor on a graph less some nodes, with its result checked.

import { type Deadline, withoutPause } from './deadline.js';
import type { Strategy, Tolerance } from './extractor.js';
import type { Extraction } from './graph.js';
import { conclude } from './incumbent.js';
import { floorOf, type Network, restrict } from './network.js';
import { TreeSolver } from './tree.js';

/** The position among the roots of one that has no finite term. */
export interface Barren {
  readonly barrenRoot: number;
}

export interface Task {
  readonly network: Network;
  /** Marks the nodes that may be chosen. By default all may. */
  readonly allowed?: Uint8Array;
  readonly strategy: Strategy;
  readonly gap: number;
  readonly tolerance?: Tolerance;
}

export async function solve(task: Task, deadline: Deadline): Promise<Extraction | Barren> {
  const part = task.allowed && withoutPause(restrict(task.network, task.allowed));
  const { network } = part ?? task;
  const trees = new TreeSolver(network).solve(network.costs).choices;
  const barrenRoot = network.roots.findIndex((root) => trees[root] < 0);
  if (barrenRoot >= 0) return { barrenRoot };
  const found = await task.strategy(network, trees, deadline, task.gap, task.tolerance);
  const result = conclude(found, Math.max(found.lowerBound ?? -Infinity, floorOf(network)));
  if (!part) return result;
  const choices = new Int32Array(task.network.classCount).fill(-1);
  for (const node of result.choices)
    if (node >= 0) choices[task.network.owners[part.origins[node]]] = part.origins[node];
  return { ...result, choices };
}
