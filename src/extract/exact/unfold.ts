// Unfolds a graph into one where no term can use a class twice, so that tree cost is exact on it.
//
// Each region is copied once for each use that a term can make of it at the same time. Uses that
// exclude each other share a copy: the fewer the copies, the tighter the bound built on them.
// Every extraction of the graph, written out as a tree, is a term of the unfolding that meets each
// copy of a node at most once.

import type { Steps } from '../deadline.js';
import { identity, NetworkBuilder, toNetwork, type Derived, type Network } from '../network.js';
import { findRegions, type Regions } from './regions.js';

export interface Unfolding extends Derived {
  /** False if some children were left out, so that a term may stand for no extraction. */
  readonly complete: boolean;
  readonly regions: Regions;
  /** For each unfolded class, the class that it is a copy of. It has all its nodes, in order. */
  readonly classOrigins: Int32Array;
  /** The copy of `original` that lies in the same copy of a region as the unfolded class `near`. */
  copyNear(near: number, original: number): number;
}

/** Past these sizes further uses are left out, which weakens the bound but keeps it true. */
export interface UnfoldingLimits {
  readonly nodes: number;
  readonly branches: number;
}

const LIMITS: UnfoldingLimits = { nodes: 4e6, branches: 2 ** 14 };
export const MOST_COPIES = 256;

/**
 * A branch is one child position of one exit of one copy. These are sets of branches, as bits: those
 * that can lie on the way from the roots, and their siblings. Two places can occur in one term just
 * when the way to one meets a sibling of the way to the other.
 */
interface Context {
  way: bigint;
  siblings: bigint;
}

interface Copy extends Context {
  readonly region: number;
  /** For each exit of the region and each child position, the copy that it leads to. */
  readonly targets: (Copy | undefined)[][];
  /** The unfolded class of each class of the region, or -1 where no term gets. */
  readonly numbers: Int32Array;
}

interface Use {
  readonly from: Context;
  readonly targets: (Copy | undefined)[];
  readonly position: number;
  /** The bit of position 0. */
  readonly firstBranch: number;
}

/** The roots must reach every class. */
export function* unfold(network: Network, limits = LIMITS): Steps<Unfolding> {
  const regions = findRegions(network);
  yield;
  const { exits, exitOf } = yield* findExits(network, regions);
  const uses = Array.from({ length: regions.count }, (): Use[] => []);
  let [nodeCount, branchCount] = [0, 0];

  function branchOut(from: Context, childRegions: number[]): (Copy | undefined)[] {
    const targets = childRegions.map((): Copy | undefined => undefined);
    if (branchCount + targets.length > limits.branches) return targets;
    childRegions.forEach((region, position) => {
      uses[region].push({ from, targets, position, firstBranch: branchCount });
    });
    branchCount += targets.length;
    return targets;
  }

  const rootRegions = Array.from(network.roots, (root) => regions.regionOf[root]);
  const rootTargets = branchOut({ way: 0n, siblings: 0n }, rootRegions);
  for (let region = 0; region < regions.count; region++) {
    if (region % 256 === 255) yield;
    const members = regions.members.subarray(regions.first[region], regions.first[region + 1]);
    const { firstNode } = network;
    const size = members.reduce(
      (sum, member) => sum + firstNode[member + 1] - firstNode[member],
      0,
    );
    const copies: Copy[] = [];
    for (const use of uses[region]) {
      const { way, siblings } = contextOf(use);
      let copy = copies.find((other) => (other.way & siblings) === 0n);
      if (!copy) {
        if (copies.length > 0 && nodeCount + size > limits.nodes) continue;
        if (copies.length === MOST_COPIES) continue;
        nodeCount += size;
        const numbers = new Int32Array(members.length).fill(-1);
        copies.push((copy = { region, way: 0n, siblings: 0n, targets: [], numbers }));
      }
      copy.way |= way;
      copy.siblings |= siblings;
      use.targets[use.position] = copy;
    }
    for (const copy of copies) {
      for (const exit of exits[region]) copy.targets.push(branchOut(copy, exit));
    }
  }
  return yield* write(network, regions, exitOf, rootTargets);
}

function contextOf({ from, targets, position, firstBranch }: Use): Context {
  if (targets.length === 1) return from;
  const own = 1n << BigInt(firstBranch + position);
  const all = ((1n << BigInt(targets.length)) - 1n) << BigInt(firstBranch);
  return { way: from.way | own, siblings: from.siblings | (all ^ own) };
}

/**
 * An exit is a list of child regions, shared by all the nodes that leave a region that way.
 * `exitOf` is -1 for a step.
 */
function* findExits(
  { nodeCount, firstChild, children, owners }: Network,
  { count, regionOf }: Regions,
): Steps<{ exits: number[][][]; exitOf: Int32Array }> {
  const exits = Array.from({ length: count }, (): number[][] => []);
  const exitOf = new Int32Array(nodeCount).fill(-1);
  const known = new Map<string, number>();
  for (let node = 0; node < nodeCount; node++) {
    if (node % 4096 === 4095) yield;
    const region = regionOf[owners[node]];
    const childRegions: number[] = [];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      childRegions.push(regionOf[children[slot]]);
    }
    if (childRegions.includes(region)) continue;
    const key = `${region}:${childRegions.join()}`;
    const exit = known.get(key) ?? exits[region].push(childRegions) - 1;
    known.set(key, exit);
    exitOf[node] = exit;
  }
  return { exits, exitOf };
}

/** Writes out the classes that the roots reach, in the order in which they are met. */
function* write(
  network: Network,
  regions: Regions,
  exitOf: Int32Array,
  rootTargets: (Copy | undefined)[],
): Steps<Unfolding> {
  const { firstNode, firstChild, children, costs } = network;
  const { regionOf, places } = regions;
  const queuedClasses: number[] = [];
  const queuedCopies: Copy[] = [];
  const numberOf = (current: number, copy: Copy): number => {
    if (copy.numbers[places[current]] < 0) {
      copy.numbers[places[current]] = queuedClasses.push(current) - 1;
      queuedCopies.push(copy);
    }
    return copy.numbers[places[current]];
  };

  const roots = rootTargets.flatMap((copy, index) =>
    copy ? [numberOf(network.roots[index], copy)] : [],
  );
  let complete = roots.length === rootTargets.length;
  const builder = new NetworkBuilder();
  for (let index = 0; index < queuedClasses.length; index++) {
    if (index % 1024 === 1023) yield;
    const current = queuedClasses[index];
    const copy = queuedCopies[index];
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      let stepped = false;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        const child = children[slot];
        let target: Copy | undefined;
        if (exitOf[node] >= 0) target = copy.targets[exitOf[node]][slot - firstChild[node]];
        // A step can be taken many times in one copy, so it keeps one child and no more.
        else if (!stepped && regionOf[child] === copy.region) target = copy;
        stepped ||= target === copy;
        if (target) builder.addChild(numberOf(child, target));
        else complete = false;
      }
      builder.endNode(costs[node], node);
    }
    builder.endClass();
  }
  const { graph, origins } = builder.finish(roots, identity(queuedClasses.length));
  return {
    network: toNetwork(graph),
    origins,
    complete,
    regions,
    classOrigins: new Int32Array(queuedClasses),
    copyNear: (near, original) => queuedCopies[near].numbers[places[original]],
  };
}
