// Extraction as an integer program. Column n says whether node n is chosen.

import { withoutPause, type Deadline, type Steps } from '../deadline.js';
import { TOLERANCE } from '../incumbent.js';
import { isMonotone, type Network } from '../network.js';
import { walk } from '../validate.js';
import type { Basis, Report } from './highs-run.mjs';
import { Program, solveProgram } from './highs.js';
import type { Problem } from './problem.js';
import { findEscapes, separate } from './separation.js';
import type { Unfolding } from './unfold.js';

/** Cutting stops after so many rounds in a row that close less than this share of the gap. */
const PATIENCE = 5;
const LEAST_GAIN = 0.003;
/** What HiGHS cannot tell apart, as a share of the largest cost that it sees. */
const BLUR = 1e-13;

/**
 * With a complete unfolding the program is a flow, which is tight and has no cycles to cut. Otherwise
 * it starts from landmarks, and cuts are added as fractional and whole points break them.
 */
export class Formulation {
  private readonly program = new Program();
  private readonly network: Network;
  private basis?: Basis;
  /** No better extraction has a node whose cost has this magnitude, or more. */
  private ceiling = Infinity;

  /** The problem's core must stay as it is from here on. */
  constructor(
    private readonly problem: Problem,
    private readonly unfolding?: Unfolding,
  ) {
    this.network = problem.core.network;
  }

  *write(landmarks: readonly number[][]): Steps<void> {
    const { program, network, unfolding } = this;
    for (const cost of network.costs) program.addColumn(cost);
    if (unfolding) yield* addFlows(program, unfolding);
    else {
      yield* addChoices(program, network);
      for (const pair of yield* findMutualPairs(network)) {
        forbidCycle(program, network, pair);
        yield;
      }
    }
    for (const landmark of landmarks) {
      program.addRow(1, landmark, [], Infinity);
      yield;
    }
  }

  /**
   * Gives the nodes that no better extraction has a cost that just rules them out, lest they drown
   * the others. Returns the largest magnitude.
   */
  private price(): number {
    const { network, program, problem, ceiling } = this;
    const floor = network.costs.reduce(
      (sum, cost) => (cost < 0 && -cost < ceiling ? sum + cost : sum),
      0,
    );
    const cap = 2 * Math.max(0, problem.incumbent.best.cost - problem.core.offset - floor);
    return network.costs.reduce((largest, cost, node) => {
      program.costs[node] = Math.abs(cost) < ceiling ? Math.min(cost, cap) : cap;
      return Math.max(largest, Math.abs(program.costs[node]));
    }, 0);
  }

  /** Solves the linear relaxation again and again, adding the cuts that its point breaks. */
  async cut(rounds: number, deadline: Deadline): Promise<void> {
    const { problem, program, network } = this;
    const { incumbent, core } = problem;
    const request = { integerCount: 0, unit: incumbent.unit };
    if (this.unfolding) return;
    for (let round = 0, idle = 0, last = -Infinity; round < rounds && idle < PATIENCE; round++) {
      const blur = BLUR * this.price();
      const report = await solveProgram(program, { ...request, basis: this.basis }, deadline);
      const { point, lowerBound = -Infinity } = report;
      if (!point) return;
      this.basis = report.basis;
      incumbent.raise(lowerBound - blur + core.offset);
      await deadline.run(
        problem.follow(
          network.costs.map((cost, node) => Math.max(0, 1 - point[node]) * Math.abs(cost)),
        ),
      );
      if (incumbent.proven) return;
      idle = lowerBound - last > LEAST_GAIN * (problem.cutoff - lowerBound) ? 0 : idle + 1;
      last = lowerBound;
      const cuts = await deadline.run(separate(network, point, round));
      if (cuts.length === 0) return;
      for (const { nodes, target } of cuts) {
        program.addRow(0, nodes, [network.nodeCount + target], Infinity);
      }
    }
  }

  /** Ends with a proof unless time runs out. Returns false if HiGHS fails, as for lack of memory. */
  async branch(deadline: Deadline): Promise<boolean> {
    const { problem, program, network, unfolding } = this;
    const { incumbent, core } = problem;
    while (!incumbent.proven && !deadline.expired) {
      let isCyclic = false;
      const largest = this.price();
      const listen = ({ point, lowerBound = -Infinity }: Report): void => {
        incumbent.raise(lowerBound - BLUR * largest + core.offset);
        if (!point) return;
        const isChosen = (node: number): boolean => point[node] > 0.5;
        problem.prefer(isChosen);
        isCyclic = !unfolding && cutCycles(program, network, isChosen);
      };
      const start = new Float64Array(network.nodeCount);
      const near = withoutPause(problem.project());
      for (const current of walk(network, near).order) start[near[current]] = 1;
      const { nodeCount: integerCount } = network;
      const request = { integerCount, unit: incumbent.unit, start };
      const { finished, failure } = await solveProgram(program, request, deadline, listen);
      if (!finished) return failure === undefined;
      if (isCyclic) continue;
      if (BLUR * largest <= incumbent.best.cost - incumbent.cutoff) incumbent.raise(Infinity);
      // The proof holds for extractions with nodes so large that the blur is within their own tolerance.
      else this.ceiling = Math.min(this.ceiling / 2, (largest * BLUR) / TOLERANCE);
    }
    return true;
  }
}

/** One unit flows from each root of the unfolding, and through a copy only if its node is chosen. */
function* addFlows(program: Program, { network, origins }: Unfolding): Steps<void> {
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
    if (current % 1024 === 1023) yield;
    const supply = columns.slice(network.firstNode[current], network.firstNode[current + 1]);
    const demand = usersOf(network, current).map((user) => columns[user]);
    const balance = roots.has(current) ? 1 : 0;
    program.addRow(balance, supply, demand, balance);
  }
}

/** A class is used if it has a chosen node, and that just when it is a root or has a chosen user. */
function* addChoices(program: Program, network: Network): Steps<void> {
  const { classCount, nodeCount, owners } = network;
  const roots = new Set(network.roots);
  const monotone = isMonotone(network);
  for (let current = 0; current < classCount; current++) program.addColumn(0);
  for (let current = 0; current < classCount; current++) {
    if (current % 1024 === 1023) yield;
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
): boolean {
  const { classCount, nodeCount, owners } = network;
  const choices = new Int32Array(classCount).fill(-1);
  for (let node = 0; node < nodeCount; node++) if (isChosen(node)) choices[owners[node]] = node;
  // A cycle that no root reaches matters only if it can lower the cost.
  const roots = isMonotone(network)
    ? network.roots
    : choices.filter((node) => node >= 0).map((node) => owners[node]);
  const { cycles } = walk({ ...network, roots }, choices);
  for (const cycle of cycles) {
    forbidCycle(program, network, cycle);
    // If one class of a set is used, then some class of it has a node with no child in the set.
    const escapes = findEscapes(network, cycle);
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

function* findMutualPairs(network: Network): Steps<number[][]> {
  const { classCount, firstNode, firstChild, children, owners } = network;
  const userOf = new Int32Array(classCount).fill(-1);
  const pairs: number[][] = [];
  for (let current = 0; current < classCount; current++) {
    if (current % 1024 === 1023) yield;
    for (const user of usersOf(network, current)) userOf[owners[user]] = current;
    const end = firstChild[firstNode[current + 1]];
    for (const other of children.subarray(firstChild[firstNode[current]], end)) {
      if (other > current && userOf[other] === current) pairs.push([current, other]);
      userOf[other] = -1;
    }
  }
  return pairs;
}

function nodesOf({ firstNode }: Network, current: number): number[] {
  const length = firstNode[current + 1] - firstNode[current];
  return Array.from({ length }, (_, index) => firstNode[current] + index);
}

function usersOf({ firstParent, parents }: Network, current: number): number[] {
  return [...new Set(parents.subarray(firstParent[current], firstParent[current + 1]))];
}
