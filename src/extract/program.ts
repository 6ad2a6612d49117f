// Extraction as an integer program. Column n says whether node n is chosen.

import type { Deadline } from './deadline.js';
import { Program, solveProgram } from './highs.js';
import type { Incumbent } from './incumbent.js';
import type { Network } from './network.js';
import { lift, type Reduction } from './presolve.js';
import { TreeSolver } from './tree.js';
import type { Unfolding } from './unfold.js';
import { walk } from './validate.js';

/**
 * Solves what is left of the incumbent's graph. With a complete unfolding of it the program is a
 * flow, which is tight and has no cycles to cut. Otherwise cycles are cut off as they turn up.
 */
export async function solveAsProgram(
  incumbent: Incumbent,
  reduction: Reduction,
  unfolding: Unfolding | undefined,
  deadline: Deadline,
): Promise<void> {
  const { network, offset, origins, original } = reduction;
  const program = new Program();
  for (const cost of network.costs) program.addColumn(cost);
  program.integerCount = network.nodeCount;
  if (unfolding) addFlows(program, unfolding);
  else {
    addChoices(program, network);
    for (const pair of findMutualPairs(network)) forbidCycle(program, network, pair);
  }

  const monotone = network.costs.every((cost) => cost >= 0);
  const solver = new TreeSolver(network);
  while (!incumbent.proven && (await deadline.proceed())) {
    const { choices: best } = incumbent.best;
    const hints = network.costs.map((cost, node) =>
      best[original.owners[origins[node]]] === origins[node] ? 0 : 1 + Math.abs(cost),
    );
    const start = new Float64Array(network.nodeCount);
    const near = solver.solve(hints).choices;
    for (const current of walk(network, near).order) start[near[current]] = 1;

    const { finished, point, lowerBound } = await solveProgram(program, start, deadline);
    incumbent.raise(lowerBound + offset);
    if (!point) return;
    const isChosen = (node: number): boolean => point[node] > 0.5;
    // This is the point itself if it is acyclic, and a repair of it if not.
    const detours = network.costs.map((cost, node) => (isChosen(node) ? 0 : 1 + Math.abs(cost)));
    incumbent.offer(lift(reduction, solver.solve(detours).choices));
    if (!finished) return;
    if (unfolding || !cutCycles(program, network, isChosen, monotone)) {
      return incumbent.raise(Infinity);
    }
  }
}

/** One unit flows from each root of the unfolding, and through a copy only if its node is chosen. */
function addFlows(program: Program, { network, origins }: Unfolding): void {
  const copyCounts = new Int32Array(program.costs.length);
  for (const node of origins) copyCounts[node]++;
  const columns = Array.from(origins, (node) => {
    if (copyCounts[node] === 1) return node;
    const flow = program.addColumn(0);
    program.addRow(-Infinity, [flow], [node], 0);
    return flow;
  });
  const roots = new Set(network.roots);
  for (let current = 0; current < network.classCount; current++) {
    const supply = columns.slice(network.firstNode[current], network.firstNode[current + 1]);
    const demand = usersOf(network, current).map((user) => columns[user]);
    const balance = roots.has(current) ? 1 : 0;
    program.addRow(balance, supply, demand, balance);
  }
}

/** A class is used if it has a chosen node, and that just when it is a root or has a chosen user. */
function addChoices(program: Program, network: Network): void {
  const { classCount, nodeCount, owners } = network;
  const roots = new Set(network.roots);
  const monotone = network.costs.every((cost) => cost >= 0);
  for (let current = 0; current < classCount; current++) program.addColumn(0);
  for (let current = 0; current < classCount; current++) {
    const used = nodeCount + current;
    program.addRow(0, nodesOf(network, current), [used], 0);
    if (roots.has(current)) {
      program.addRow(1, [used], [], 1);
      continue;
    }
    const users = usersOf(network, current);
    if (!monotone) program.addRow(-Infinity, [used], users, 0);
    // The users within one class exclude each other, so they add up.
    for (let start = 0, end = 0; start < users.length; start = end) {
      while (end < users.length && owners[users[end]] === owners[users[start]]) end++;
      program.addRow(-Infinity, users.slice(start, end), [used], 0);
    }
  }
}

/** Adds a row against each cycle among the chosen nodes, and tells whether there was any. */
function cutCycles(
  program: Program,
  network: Network,
  isChosen: (node: number) => boolean,
  monotone: boolean,
): boolean {
  const { classCount, nodeCount, owners, firstChild, children } = network;
  const choices = new Int32Array(classCount).fill(-1);
  for (let node = 0; node < nodeCount; node++) if (isChosen(node)) choices[owners[node]] = node;
  // A cycle that no root reaches matters only if it can lower the cost.
  const roots = monotone
    ? network.roots
    : choices.filter((node) => node >= 0).map((node) => owners[node]);
  const { cycles } = walk({ ...network, roots }, choices);
  for (const cycle of cycles) {
    forbidCycle(program, network, cycle);
    // If one class of a set is used, then some class of it has a node with no child in the set.
    const members = new Set(cycle);
    const escapes = cycle
      .flatMap((member) => nodesOf(network, member))
      .filter((node) =>
        children
          .subarray(firstChild[node], firstChild[node + 1])
          .every((child) => !members.has(child)),
      );
    for (const member of cycle) program.addRow(0, escapes, [nodeCount + member], Infinity);
  }
  return cycles.length > 0;
}

/** The edges chosen around a cycle of classes are no more than its used classes, any one left out. */
function forbidCycle(program: Program, network: Network, cycle: number[]): void {
  const edges = cycle.flatMap((member, index) =>
    usersOf(network, cycle[(index + 1) % cycle.length]).filter(
      (user) => network.owners[user] === member,
    ),
  );
  const used = cycle.map((member) => network.nodeCount + member);
  program.addRow(-Infinity, edges, used.slice(1), 0);
  program.addRow(-Infinity, edges, used.slice(0, -1), 0);
}

function findMutualPairs({ classCount, firstNode, firstChild, children }: Network): number[][] {
  const operands = Array.from(
    { length: classCount },
    (_, current) =>
      new Set(
        children.subarray(firstChild[firstNode[current]], firstChild[firstNode[current + 1]]),
      ),
  );
  return operands.flatMap((own, current) =>
    [...own]
      .filter((other) => other > current && operands[other].has(current))
      .map((other) => [current, other]),
  );
}

function nodesOf({ firstNode }: Network, current: number): number[] {
  const length = firstNode[current + 1] - firstNode[current];
  return Array.from({ length }, (_, index) => firstNode[current] + index);
}

function usersOf({ firstParent, parents }: Network, current: number): number[] {
  return [...new Set(parents.subarray(firstParent[current], firstParent[current + 1]))];
}
