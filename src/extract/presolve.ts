// Reductions that keep an optimum. Each round makes a smaller graph of the same kind:
//
// - a node goes if it has no finite term, names its own class, or is dominated;
// - a class that every solution uses becomes a root, and leaves the child lists outside its cycle;
// - a class that is a root, or used by one class only, hands its least cost up to its users;
// - such a class, or a free one, is merged into its users if it is left with one node.
//
// Dominance counts on less being cheaper, so it waits for non-negative costs.

import { type Components, findComponents } from './components.js';
import type { Steps } from './deadline.js';
import { type Candidate, Dominance } from './dominance.js';
import {
  identity,
  isMonotone,
  keepImplementable,
  NetworkBuilder,
  restrict,
  translate,
  type Derived,
  type Network,
} from './network.js';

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
/** The most children that a merged class hands to a node, lest a chain be copied again and again. */
const MOST_MERGED = 4;
/** Classes and nodes between two pauses. */
const BATCH = 4096;

export function unreduced(network: Network): Reduction {
  return {
    network,
    origins: identity(network.nodeCount),
    offset: 0,
    folded: new Int32Array(network.classCount).fill(-1),
    original: network,
  };
}

/** Leaves out the nodes that `keep` does not mark. */
export function* exclude(reduction: Reduction, keep: Uint8Array): Steps<Reduction> {
  const { network, origins } = yield* restrict(reduction.network, keep);
  const { offset, folded, original } = reduction;
  return { network, origins: translate(origins, reduction.origins), offset, folded, original };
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
    const { network } = current;
    const usable = withoutLoops(network);
    const implemented = keepImplementable(network, network, usable);
    if (network.roots.some((root) => !implemented[root])) return undefined;
    yield;
    const round = new Round(current, usable, hoists);
    do yield;
    while (!round.advance());
    const next = yield* round.finish();
    if (size(next) >= PROGRESS * size(current)) return next;
    current = next;
    yield;
  }
}

/** Writes the smaller graph class by class, children first. */
class Round {
  private readonly network: Network;
  private readonly components: Components;
  private readonly dominance: Dominance | undefined;
  private readonly forced: Uint8Array;
  private readonly folded: Int32Array;
  /** What a class adds to the cost of each node that uses it. */
  private readonly surcharges: Float64Array;
  /** The children that stand in for a folded class. */
  private readonly merged: (readonly number[] | undefined)[];
  private readonly lastUser: Int32Array;
  private readonly lastHeir: Int32Array;
  /** A class may change only before its users are written, so not from within a cycle. */
  private readonly named: Uint8Array;
  private readonly numbers: Int32Array;
  private readonly builder = new NetworkBuilder();
  private readonly roots: number[] = [];
  private offset: number;
  private done = 0;

  constructor(
    private readonly reduction: Reduction,
    private readonly usable: Uint8Array,
    private readonly hoists: boolean,
  ) {
    const { classCount } = (this.network = reduction.network);
    this.components = findComponents(this.network);
    this.dominance = isMonotone(this.network) ? new Dominance(classCount) : undefined;
    this.forced = findForced(this.network, usable);
    this.folded = reduction.folded.slice();
    this.surcharges = new Float64Array(classCount);
    this.merged = new Array<undefined>(classCount).fill(undefined);
    this.lastUser = new Int32Array(classCount).fill(-1);
    this.lastHeir = this.lastUser.slice();
    this.named = new Uint8Array(classCount);
    this.numbers = new Int32Array(classCount);
    this.offset = reduction.offset;
  }

  /** Works for one batch, and tells whether it has finished. */
  advance(): boolean {
    const { members } = this.components;
    for (let work = 0; work < BATCH && this.done < members.length; work++) {
      const current = members[this.done++];
      const candidates = this.candidatesOf(current);
      this.write(current, this.dominance?.filter(candidates) ?? candidates);
      work += candidates.length;
    }
    return this.done === members.length;
  }

  *finish(): Steps<Reduction> {
    const { graph, origins: written } = this.builder.finish(this.roots, this.numbers);
    yield;
    const { network, origins } = yield* restrict(graph, new Uint8Array(written.length).fill(1));
    const { offset, folded } = this;
    const { original } = this.reduction;
    translate(translate(origins, written), this.reduction.origins);
    return { network, origins, offset, folded, original };
  }

  private candidatesOf(current: number): Candidate[] {
    const { firstNode } = this.network;
    const candidates: Candidate[] = [];
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++)
      if (this.usable[node]) candidates.push(this.simplify(node, current));
    return candidates;
  }

  private simplify(node: number, owner: number): Candidate {
    const { firstChild, children, costs } = this.network;
    const { lastUser, lastHeir } = this;
    const { componentOf } = this.components;
    const remaining: number[] = [];
    let cost = costs[node];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      const child = children[slot];
      if (lastUser[child] === node) continue;
      lastUser[child] = node;
      cost += this.surcharges[child];
      const heirs = this.merged[child];
      const stays = componentOf[child] === componentOf[owner] || !this.forced[child];
      for (let at = 0; at < (heirs ? heirs.length : Number(stays)); at++) {
        const heir = heirs ? heirs[at] : child;
        if (lastHeir[heir] !== node) remaining.push(heir);
        lastHeir[heir] = node;
      }
    }
    return { node, cost, children: remaining };
  }

  private write(current: number, candidates: readonly Candidate[]): void {
    const { named, builder } = this;
    const forced = this.forced[current] === 1;
    name(candidates, named);
    const isPrivate = !named[current] && !forced && hasOneUser(this.network, current);
    const only = candidates.length === 1 ? candidates[0] : undefined;
    const handsUp = (isPrivate || forced) && (only?.children.length === 0 || this.hoists);
    const least = handsUp ? hoistable(candidates) : 0;
    if (forced) this.offset += least;
    else this.surcharges[current] = least;
    const most = forced ? 0 : isPrivate ? MOST_MERGED : 1;
    if (only && only.cost === least && !named[current] && only.children.length <= most) {
      const { origins, original } = this.reduction;
      this.merged[current] = only.children;
      this.folded[original.owners[origins[only.node]]] = origins[only.node];
      return;
    }
    for (let at = 0; at < candidates.length; at++) {
      const { node, cost, children } = candidates[at];
      for (let slot = 0; slot < children.length; slot++) builder.addChild(children[slot]);
      builder.endNode(cost - least, node);
    }
    this.numbers[current] = builder.endClass();
    if (forced) this.roots.push(current);
  }
}

function name(candidates: readonly Candidate[], named: Uint8Array): void {
  for (let at = 0; at < candidates.length; at++) {
    const { children } = candidates[at];
    for (let slot = 0; slot < children.length; slot++) named[children[slot]] = 1;
  }
}

/** The cost that a class can hand up to its users. */
function hoistable(candidates: readonly Candidate[]): number {
  let cheapest = Infinity;
  for (let at = 0; at < candidates.length; at++) cheapest = Math.min(cheapest, candidates[at].cost);
  // A large negative cost would round away those of its rivals.
  return candidates.length === 1 || cheapest >= 0 ? cheapest : 0;
}

/** Marks the nodes that do not name their own class. */
function withoutLoops({ nodeCount, firstChild, children, owners }: Network): Uint8Array {
  const usable = new Uint8Array(nodeCount).fill(1);
  for (let node = 0; node < nodeCount; node++) {
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++)
      if (children[slot] === owners[node]) usable[node] = 0;
  }
  return usable;
}

/** The roots, and every child that all the nodes of a forced class have. */
function findForced(network: Network, usable: Uint8Array): Uint8Array {
  const { classCount, firstNode, firstChild, children } = network;
  const forced = new Uint8Array(classCount);
  /** The last node that has a class for a child, as did all before it in its own class. */
  const streaks = new Int32Array(classCount).fill(-1);
  const stack = Array.from(network.roots);
  for (let current = stack.pop(); current !== undefined; current = stack.pop()) {
    if (forced[current]) continue;
    forced[current] = 1;
    let previous = -1;
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      if (!usable[node]) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++)
        if (previous < 0 || streaks[children[slot]] === previous) streaks[children[slot]] = node;
      previous = node;
    }
    for (let slot = firstChild[previous]; slot < firstChild[previous + 1]; slot++)
      if (streaks[children[slot]] === previous) stack.push(children[slot]);
  }
  return forced;
}

/** Whether all the nodes that use a class exclude each other, by lying in one class. */
function hasOneUser({ firstParent, parents, owners }: Network, current: number): boolean {
  return owners[parents[firstParent[current]]] === owners[parents[firstParent[current + 1] - 1]];
}
