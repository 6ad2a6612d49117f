// Reductions that keep an optimum. Each round makes a smaller graph of the same kind:
//
// - a node goes if it has no finite term, names its own class, or is dominated;
// - a class that every solution uses becomes a root, and leaves the child lists outside its cycle;
// - a class that is a root, or used by one class only, hands its least cost up to its users;
// - such a class, or a free one, is merged into its users if it is left with one node.
//
// Dominance counts on less being cheaper, so it waits for non-negative costs.

import type { Steps } from './deadline.js';
import { isMonotone, NetworkBuilder, restrict, type Derived, type Network } from './network.js';
import { TreeSolver } from './tree.js';

/** A smaller problem, and the way back from its solutions. */
export interface Reduction extends Derived {
  /** What a solution costs in the original graph beyond its cost in this one. */
  readonly offset: number;
  /** The choices of the original classes that were folded away, and -1 for the others. */
  readonly folded: Int32Array;
  readonly original: Network;
}

/** Another round must follow one that left at most this share of the nodes and edges. */
const PROGRESS = 0.98;
/** How many cheaper nodes with a child in common are tried as a node's dominator. */
const RIVALS = 32;
/** The most children that a merged class hands to a node, lest a chain be copied again and again. */
const MOST_MERGED = 4;

export function unreduced(network: Network): Reduction {
  return {
    network,
    origins: new Int32Array(network.nodeCount).map((_, node) => node),
    offset: 0,
    folded: new Int32Array(network.classCount).fill(-1),
    original: network,
  };
}

/** Leaves out the nodes that `keep` does not mark. */
export function* exclude(reduction: Reduction, keep: Uint8Array): Steps<Reduction> {
  const { network, origins } = yield* restrict(reduction.network, keep);
  return { ...reduction, network, origins: origins.map((node) => reduction.origins[node]) };
}

/** Turns choices in the reduced graph into choices in the original one. */
export function lift({ origins, folded, original }: Reduction, choices: Int32Array): Int32Array {
  const lifted = folded.slice();
  for (const node of choices) if (node >= 0) lifted[original.owners[origins[node]]] = origins[node];
  return lifted;
}

/**
 * Returns nothing if a root has no finite term.
 *
 * `hoists` also hands up the least cost of a class that is not one leaf. That exposes more
 * dominance, but on layered graphs the relaxation and the beam do worse on the result.
 */
export function* presolve(start: Reduction, hoists = false): Steps<Reduction | undefined> {
  const size = ({ network }: Reduction): number => network.nodeCount + network.children.length;
  for (let current = start; ;) {
    const solver = new TreeSolver(current.network);
    yield;
    solver.solve(current.network.costs);
    yield;
    if (current.network.roots.some((root) => solver.choices[root] < 0)) return undefined;
    const next = yield* reduceOnce(current, solver, hoists);
    if (size(next) >= PROGRESS * size(current)) return next;
    current = next;
    yield;
  }
}

interface Candidate {
  readonly node: number;
  readonly cost: number;
  /** Without repeats. */
  readonly children: number[];
}

function* reduceOnce(reduction: Reduction, solver: TreeSolver, hoists: boolean): Steps<Reduction> {
  const { network, origins, original } = reduction;
  const { classCount, firstNode, firstChild, children, costs } = network;
  const { members, componentOf } = solver.components;
  const monotone = isMonotone(network);
  const usable = findUsable(network, solver.choices);
  const forced = yield* findForced(network, usable);
  const folded = reduction.folded.slice();
  /** What a class adds to the cost of each node that uses it. */
  const surcharges = new Float64Array(classCount);
  /** The children that stand in for a folded class. */
  const merged = new Array<number[] | undefined>(classCount).fill(undefined);
  const lastUser = new Int32Array(classCount).fill(-1);
  const lastHeir = lastUser.slice();
  const numbers = new Int32Array(classCount);
  const builder = new NetworkBuilder();
  const roots: number[] = [];
  let { offset } = reduction;

  function simplify(node: number, owner: number): Candidate {
    const remaining: number[] = [];
    let cost = costs[node];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      const child = children[slot];
      if (lastUser[child] === node) continue;
      lastUser[child] = node;
      cost += surcharges[child];
      const heirs = merged[child];
      if (heirs) {
        for (const heir of heirs) {
          if (lastHeir[heir] !== node) remaining.push(heir);
          lastHeir[heir] = node;
        }
      } else if (!forced[child] || componentOf[child] === componentOf[owner]) {
        if (lastHeir[child] !== node) remaining.push(child);
        lastHeir[child] = node;
      }
    }
    return { node, cost, children: remaining };
  }

  // A class may change only before its users are written, so not from within a cycle.
  const named = new Uint8Array(classCount);
  let work = 0;
  for (const current of members) {
    work += 1 + firstNode[current + 1] - firstNode[current];
    if (work > 4096) {
      work = 0;
      yield;
    }
    let candidates: Candidate[] = [];
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      if (usable[node]) candidates.push(simplify(node, current));
    }
    if (monotone && candidates.length > 1) candidates = dropDominated(candidates);
    for (const candidate of candidates) for (const child of candidate.children) named[child] = 1;
    const isPrivate = !named[current] && !forced[current] && hasOneUser(network, current);
    const isLeaf = candidates.length === 1 && candidates[0].children.length === 0;
    const least = (isPrivate || forced[current]) && (hoists || isLeaf) ? hoistable(candidates) : 0;
    if (forced[current]) offset += least;
    else surcharges[current] = least;
    if (candidates.length === 1 && candidates[0].cost === least && !named[current]) {
      const [{ node, children: heirs }] = candidates;
      if (heirs.length <= (forced[current] ? 0 : isPrivate ? MOST_MERGED : 1)) {
        merged[current] = heirs;
        folded[original.owners[origins[node]]] = origins[node];
        continue;
      }
    }
    for (const candidate of candidates) {
      for (const child of candidate.children) builder.addChild(child);
      builder.endNode(candidate.cost - least, origins[candidate.node]);
    }
    numbers[current] = builder.endClass();
    if (forced[current]) roots.push(current);
  }
  const reduced = { ...builder.finish(roots, numbers), offset, folded, original };
  yield;
  return yield* exclude(reduced, new Uint8Array(reduced.network.nodeCount).fill(1));
}

/** The cost that a class can hand up to its users. */
function hoistable(candidates: readonly Candidate[]): number {
  const cheapest = candidates.reduce((least, { cost }) => Math.min(least, cost), Infinity);
  // A large negative cost would round away those of its rivals.
  return cheapest >= 0 || candidates.length === 1 ? cheapest : 0;
}

function findUsable(network: Network, choices: Int32Array): Uint8Array {
  const { nodeCount, firstChild, children, owners } = network;
  const usable = new Uint8Array(nodeCount).fill(1);
  for (let node = 0; node < nodeCount; node++) {
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      if (choices[children[slot]] < 0 || children[slot] === owners[node]) usable[node] = 0;
    }
  }
  return usable;
}

/** The roots, and every child that all the nodes of a forced class have. */
function* findForced(network: Network, usable: Uint8Array): Steps<Uint8Array> {
  const { classCount, firstNode, firstChild, children } = network;
  const forced = new Uint8Array(classCount);
  const stack = Array.from(network.roots);
  for (let current = stack.pop(); current !== undefined; current = stack.pop()) {
    if (forced[current]) continue;
    forced[current] = 1;
    if (current % 1024 === 1023) yield;
    let shared: Set<number> | undefined;
    for (
      let node = firstNode[current];
      node < firstNode[current + 1] && shared?.size !== 0;
      node++
    ) {
      if (!usable[node]) continue;
      const earlier = shared;
      const own = children.subarray(firstChild[node], firstChild[node + 1]);
      shared = new Set(earlier ? own.filter((child) => earlier.has(child)) : own);
    }
    for (const child of shared ?? []) stack.push(child);
  }
  return forced;
}

/** Whether all the nodes that use a class exclude each other, by lying in one class. */
function hasOneUser({ firstParent, parents, owners }: Network, current: number): boolean {
  return owners[parents[firstParent[current]]] === owners[parents[firstParent[current + 1] - 1]];
}

/** A node is dominated by one that costs no more and needs no other children. */
function dropDominated(candidates: Candidate[]): Candidate[] {
  candidates.sort((a, b) => a.cost - b.cost || a.children.length - b.children.length);
  const kept: Candidate[] = [];
  const byFirstChild = new Map<number, Candidate[]>();
  for (const candidate of candidates) {
    const { children } = candidate;
    const dominates = (rival: Candidate): boolean =>
      rival.children.length <= RIVALS && rival.children.every((child) => children.includes(child));
    if (children.some((child) => byFirstChild.get(child)?.some(dominates))) continue;
    kept.push(candidate);
    if (children.length === 0) break;
    const rivals = byFirstChild.get(children[0]);
    if (!rivals) byFirstChild.set(children[0], [candidate]);
    else if (rivals.length < RIVALS) rivals.push(candidate);
  }
  return kept;
}
