// Directed Steiner trees within one region, by Dreyfus and Wagner's recurrence over subsets.
// Tables are kept by set of classes, so that sets which overlap share their work.

import { Heap } from '../heap.js';
import type { Network } from '../network.js';
import type { Regions } from './regions.js';

/** All about one set of demanded classes. Arrays go by place in the region. */
export interface Table {
  /** The least cost of steps that derive the whole set from the class at this place. */
  readonly costs: Float64Array;
  /** The step that uses that class, or -1 where the tree forks or ends. */
  readonly steps: Int32Array;
  /** The least cost of deriving the whole set from leaves of the region. */
  grounded: number;
  /** The leaf that does so, or -1 if it takes several. */
  leaf: number;
  /** The tables of this set and one greater class. */
  readonly larger: Map<number, Table>;
}

export class SteinerTrees {
  /** Elementary operations so far. */
  work = 0;
  /** The nodes that leave the region for other regions. */
  readonly exits: number[] = [];
  private readonly leaves: number[] = [];
  private readonly members: Int32Array;
  private readonly singletons = new Map<number, Table>();
  private everyClass: Table[] | undefined;
  private readonly heap = new Heap();

  constructor(
    private readonly network: Network,
    private readonly regions: Regions,
    private readonly region: number,
  ) {
    const { firstNode, firstChild } = network;
    this.members = regions.members.subarray(regions.first[region], regions.first[region + 1]);
    for (const member of this.members) {
      for (let node = firstNode[member]; node < firstNode[member + 1]; node++) {
        if (firstChild[node] === firstChild[node + 1]) this.leaves.push(node);
        else if (this.stepTarget(node) < 0) this.exits.push(node);
      }
    }
  }

  /** The cost of deriving one class of the region from another. */
  distance(demanded: number, source: number): number {
    const table = this.singletons.get(demanded) ?? this.tables([demanded])[1];
    return table.costs[this.regions.places[source]];
  }

  /**
   * A tree from the leaves for any number of classes, not always the cheapest. It grows by shortest
   * paths: to the hub that saves the open classes most, or failing that to the nearest of them.
   */
  approximate(classes: readonly number[]): { cost: number; nodes: number[] } {
    const { owners } = this.network;
    const { places } = this.regions;
    const tables = (this.everyClass ??= Array.from(
      this.members,
      (member) => this.tables([member])[1],
    ));
    const prices = tables.map((table) => table.grounded);
    const sources = tables.map(() => -1);
    const built = new Set<number>();
    const nodes: number[] = [];
    let open = classes.map((demanded) => places[demanded]);
    let cost = 0;
    while (open.length > 0) {
      const gains = prices.map((price) => -price);
      for (const place of open) {
        const { costs } = tables[place];
        for (let hub = 0; hub < gains.length; hub++) {
          if (costs[hub] < prices[place]) gains[hub] += prices[place] - costs[hub];
        }
      }
      let goal = open.reduce((best, place) => (prices[place] < prices[best] ? place : best));
      if (prices[goal] === Infinity) return { cost: Infinity, nodes };
      for (let hub = 0, most = 0; hub < gains.length; hub++) {
        if (gains[hub] > most && !built.has(hub)) [goal, most] = [hub, gains[hub]];
      }
      cost += prices[goal];
      const { leaf, steps } = tables[goal];
      for (let node = sources[goal] < 0 ? leaf : steps[sources[goal]]; node >= 0;) {
        nodes.push(node);
        const place = places[owners[node]];
        built.add(place);
        for (let other = 0; other < tables.length; other++) {
          if (tables[other].costs[place] >= prices[other]) continue;
          prices[other] = tables[other].costs[place];
          sources[other] = place;
        }
        node = steps[place];
      }
      open = open.filter((place) => !built.has(place));
      this.work += tables.length * (open.length + 4);
    }
    return { cost, nodes };
  }

  /** The table of each subset of some classes in ascending order, by bit mask from 1. */
  tables(classes: readonly number[]): Table[] {
    const tables = new Array<Table>(1 << classes.length);
    for (let mask = 1; mask < tables.length; mask++) {
      const top = 31 - Math.clz32(mask);
      const known = mask === 1 << top ? this.singletons : tables[mask ^ (1 << top)].larger;
      let table = known.get(classes[top]);
      if (!table) known.set(classes[top], (table = this.tabulate(tables, mask, classes[top])));
      tables[mask] = table;
    }
    this.work += 8 * tables.length;
    return tables;
  }

  /** The nodes of the tree that derives `classes` from `source`, or from leaves if that is -1. */
  trace(classes: readonly number[], source: number): number[] {
    const { owners } = this.network;
    const tables = this.tables(classes);
    const nodes: number[] = [];
    const stack = [[tables.length - 1, source]];
    for (let task = stack.pop(); task; task = stack.pop()) {
      const [mask, from] = task;
      const place = from < 0 ? -1 : this.regions.places[from];
      const node = from < 0 ? tables[mask].leaf : tables[mask].steps[place];
      if (node >= 0) {
        nodes.push(node);
        stack.push([mask, owners[node]]);
        continue;
      }
      const costOf = (part: number): number =>
        from < 0 ? tables[part].grounded : tables[part].costs[place];
      for (let part = (mask - 1) & mask; part > 0; part = (part - 1) & mask) {
        if (costOf(part) + costOf(mask ^ part) !== costOf(mask)) continue;
        stack.push([part, from], [mask ^ part, from]);
        break;
      }
    }
    return nodes;
  }

  private tabulate(tables: Table[], mask: number, greatest: number): Table {
    const { places } = this.regions;
    const size = this.members.length;
    const costs = new Float64Array(size).fill(Infinity);
    const steps = new Int32Array(size).fill(-1);
    const table: Table = { costs, steps, grounded: Infinity, leaf: -1, larger: new Map() };
    const rest = mask & (mask - 1);
    if (rest === 0) costs[places[greatest]] = 0;
    for (let part = rest; part > 0; part = (part - 1) & rest) {
      const left = tables[part].costs;
      const right = tables[mask ^ part].costs;
      for (let place = 0; place < size; place++) {
        if (left[place] + right[place] < costs[place]) costs[place] = left[place] + right[place];
      }
      table.grounded = Math.min(
        table.grounded,
        tables[part].grounded + tables[mask ^ part].grounded,
      );
      this.work += size >> 2;
    }
    this.extend(table);
    for (const leaf of this.leaves) {
      const total = costs[places[this.network.owners[leaf]]] + this.network.costs[leaf];
      if (total < table.grounded) [table.grounded, table.leaf] = [total, leaf];
    }
    this.work += 200 + 20 * size;
    return table;
  }

  /** Dijkstra's algorithm along the steps. */
  private extend({ costs, steps }: Table): void {
    const { firstNode, costs: nodeCosts } = this.network;
    const { heap, members } = this;
    for (let place = 0; place < costs.length; place++) {
      if (costs[place] < Infinity) heap.push(place, costs[place]);
    }
    while (heap.size > 0) {
      const cost = heap.leastKey;
      const place = heap.pop();
      if (cost > costs[place]) continue;
      for (let node = firstNode[members[place]]; node < firstNode[members[place] + 1]; node++) {
        const target = this.stepTarget(node);
        if (target < 0 || cost + nodeCosts[node] >= costs[target]) continue;
        costs[target] = cost + nodeCosts[node];
        steps[target] = node;
        heap.push(target, costs[target]);
      }
    }
  }

  /** The place of a step's child, or -1 for any other node. */
  private stepTarget(node: number): number {
    const { firstChild, children } = this.network;
    if (firstChild[node + 1] - firstChild[node] !== 1) return -1;
    const child = children[firstChild[node]];
    return this.regions.regionOf[child] === this.region ? this.regions.places[child] : -1;
  }
}
