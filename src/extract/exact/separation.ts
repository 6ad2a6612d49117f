// Finds cuts that a fractional point breaks.
//
// Take any set of classes. If one of them is used, the lowest used one has a node with no child in
// the set. So those nodes sum to at least the use of each member. This forbids cycles, and keeps a
// demand from thinning out over many ways to one expensive class. Once each node leans on just one
// of its children, the weakest set around a class is a minimum cut between it and the leaves.

import type { Steps } from '../deadline.js';
import { Heap } from '../heap.js';
import type { Network } from '../network.js';
import { Random } from '../random.js';

export interface Cut {
  /** These sum to at least the use of the class `target`. */
  readonly nodes: number[];
  readonly target: number;
}

const ZERO = 1e-6;
const LEAST_VIOLATION = 0.02;
const MOST_CUTS = 200;
const MOST_WORK = 1e7;
const LEAF = -1;

/** `point` holds the value of each node. Another `seed` leans the nodes in other ways. */
export function* separate(network: Network, point: Float64Array, seed: number): Steps<Cut[]> {
  const flows = new Flows(network, point);
  const random = new Random();
  for (let count = 0; count < 97 * seed; count++) random.fraction();
  const cuts: Cut[] = [];
  const seen = new Set<string>();
  for (let attempt = 0; attempt < 4 && cuts.length < MOST_CUTS / 4; attempt++) {
    const covered = new Uint8Array(network.classCount);
    for (const target of flows.lean(attempt + (seed % 2) === 0 ? undefined : random)) {
      if (cuts.length === MOST_CUTS || flows.work > MOST_WORK) return cuts;
      if (covered[target]) continue;
      const members = flows.findWeakSet(target);
      yield;
      if (!members) continue;
      for (const member of members)
        if (flows.uses[member] <= flows.uses[target]) covered[member] = 1;
      const nodes = findEscapes(network, members);
      const key = `${target}:${nodes.length}:${nodes.reduce((sum, node) => sum + node * node, 0)}`;
      if (!seen.has(key)) cuts.push({ nodes, target });
      seen.add(key);
    }
  }
  return cuts;
}

/** The nodes of some classes that have no child among them. */
export function findEscapes(
  { firstNode, firstChild, children }: Network,
  classes: number[],
): number[] {
  const members = new Set(classes);
  const nodes: number[] = [];
  for (const member of classes) {
    for (let node = firstNode[member]; node < firstNode[member + 1]; node++) {
      let slot = firstChild[node];
      while (slot < firstChild[node + 1] && !members.has(children[slot])) slot++;
      if (slot === firstChild[node + 1]) nodes.push(node);
    }
  }
  return nodes;
}

class Flows {
  work = 0;
  readonly uses: Float64Array;
  /** The nodes of each class that have a value, and those that lean on it. */
  private readonly own: number[][];
  private leaning: number[][] = [];
  private readonly supports: Int32Array;
  private readonly flows: Float64Array;
  /** How much can flow from a class to the leaves, as far as is known. */
  private readonly capacities: Float64Array;
  private readonly visits: Int32Array;
  /** The node by which the search came to a class, complemented if it went against the flow. */
  private readonly arrivals: Int32Array;
  private visit = 0;

  constructor(
    private readonly network: Network,
    private readonly point: Float64Array,
  ) {
    const { classCount, nodeCount, owners } = network;
    this.uses = new Float64Array(classCount);
    this.own = Array.from({ length: classCount }, () => []);
    for (let node = 0; node < nodeCount; node++) {
      if (point[node] < ZERO) continue;
      this.own[owners[node]].push(node);
      this.uses[owners[node]] += point[node];
    }
    this.supports = new Int32Array(nodeCount);
    this.flows = new Float64Array(nodeCount);
    this.capacities = new Float64Array(classCount);
    this.visits = new Int32Array(classCount);
    this.arrivals = new Int32Array(classCount);
  }

  /**
   * Settles the used classes from the leaves up, first those whose value is best accounted for by
   * nodes with settled children, and leans each node on its last child. Returns the order.
   */
  lean(random?: Random): number[] {
    const { classCount, firstChild, children, firstParent, parents, owners } = this.network;
    const { own, uses, point, supports } = this;
    const waiting = firstChild.subarray(1).map((end, node) => end - firstChild[node]);
    const grounded = new Float64Array(classCount);
    const settled = new Uint8Array(classCount);
    const order: number[] = [];
    const heap = new Heap();
    let turn = 0;
    const ground = (node: number): void => {
      const owner = owners[node];
      grounded[owner] += point[node];
      const lack = Math.round(1e3 * (1 - grounded[owner] / uses[owner]));
      heap.push(owner, lack + (random ? random.fraction() : 1 - 1 / ++turn));
    };
    supports.fill(LEAF);
    this.capacities.fill(0);
    own.forEach((nodes, current) => {
      if (nodes.length > 0) heap.push(current, 1e4);
      for (const node of nodes) if (waiting[node] === 0) ground(node);
    });
    while (heap.size > 0) {
      const current = heap.pop();
      if (settled[current]) continue;
      settled[current] = 1;
      order.push(current);
      for (let slot = firstParent[current]; slot < firstParent[current + 1]; slot++) {
        const node = parents[slot];
        supports[node] = current;
        if (--waiting[node] === 0 && point[node] >= ZERO) ground(node);
      }
    }
    this.leaning = own.map(() => []);
    for (const node of own.flat()) {
      if (random && random.fraction() < 0.3 && supports[node] !== LEAF) {
        const arity = firstChild[node + 1] - firstChild[node];
        const other = children[firstChild[node] + Math.floor(random.fraction() * arity)];
        if (own[other].length > 1) supports[node] = other;
      }
      if (supports[node] !== LEAF) this.leaning[supports[node]].push(node);
    }
    return order;
  }

  /** The classes on the target's side of a cut that carries less than its use, if there is one. */
  findWeakSet(target: number): number[] | undefined {
    const { flows, supports, point, arrivals, uses } = this;
    const { owners } = this.network;
    const demand = uses[target] - LEAST_VIOLATION;
    const touched: number[] = [];
    let total = 0;
    let members: number[] | undefined;
    while (total < demand && !members) {
      const reached = [target];
      const last = this.search(reached, demand);
      if (last === undefined) {
        members = reached;
        break;
      }
      const path = [last];
      for (let at = owners[last]; at !== target;) {
        const arrival = arrivals[at];
        path.push(arrival);
        at = arrival >= 0 ? owners[arrival] : supports[~arrival];
      }
      const room = (edge: number): number => (edge >= 0 ? point[edge] - flows[edge] : flows[~edge]);
      const amount = path.reduce((least, edge) => Math.min(least, room(edge)), Infinity);
      for (const edge of path) {
        flows[edge >= 0 ? edge : ~edge] += edge >= 0 ? amount : -amount;
        if (edge >= 0) touched.push(edge);
      }
      total += amount;
    }
    for (const node of touched) flows[node] = 0;
    // A weak class counts as sound too, so that the cuts above it are other cuts.
    this.capacities[target] = uses[target];
    return members;
  }

  /** Breadth first, to a node with room that is a leaf or leans on a class that can take it all. */
  private search(reached: number[], demand: number): number | undefined {
    const { flows, supports, point, arrivals, visits, capacities } = this;
    const { owners } = this.network;
    const visit = (visits[reached[0]] = ++this.visit);
    const enter = (next: number, arrival: number): void => {
      if (visits[next] === visit) return;
      visits[next] = visit;
      arrivals[next] = arrival;
      reached.push(next);
    };
    for (const current of reached) {
      this.work += 1 + this.own[current].length + this.leaning[current].length;
      for (const node of this.own[current]) {
        if (point[node] - flows[node] < ZERO) continue;
        if (supports[node] === LEAF || capacities[supports[node]] >= demand) return node;
        enter(supports[node], node);
      }
      for (const node of this.leaning[current]) if (flows[node] >= ZERO) enter(owners[node], ~node);
    }
    return undefined;
  }
}
