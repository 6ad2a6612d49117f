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
  /** By place, as are the rows of steps, with the place that each leads to. */
  private readonly singletons: (Table | undefined)[];
  private readonly firstStep = [0];
  private readonly steps: number[] = [];
  private readonly targets: number[] = [];
  private everyClass: Table[] | undefined;
  private readonly heap = new Heap();

  constructor(
    private readonly network: Network,
    private readonly regions: Regions,
    private readonly region: number,
  ) {
    this.members = regions.members.subarray(regions.first[region], regions.first[region + 1]);
    this.singletons = new Array<undefined>(this.members.length).fill(undefined);
    this.members.forEach((member) => this.sortNodes(member));
  }

  /** The cost of deriving one class of the region from another. */
  distance(demanded: number, source: number): number {
    return this.singleton(demanded).costs[this.regions.places[source]];
  }

  /**
   * A tree from the leaves for any number of classes, not always the cheapest. It grows by shortest
   * paths: to the hub that saves the open classes most, or failing that to the nearest of them.
   */
  approximate(classes: readonly number[]): { cost: number; nodes: number[] } {
    const { owners } = this.network;
    const { places } = this.regions;
    const tables = (this.everyClass ??= Array.from(this.members, (it) => this.singleton(it)));
    const prices = Float64Array.from(tables, (table) => table.grounded);
    const sources = new Int32Array(tables.length).fill(-1);
    const built = new Uint8Array(tables.length);
    const gains = prices.slice();
    const nodes: number[] = [];
    let open = classes.map((demanded) => places[demanded]);
    let cost = 0;
    while (open.length > 0) {
      const nearest = cheapest(open, prices);
      if (prices[nearest] === Infinity) return { cost: Infinity, nodes };
      const hub = bestHub(tables, open, prices, built, gains);
      const goal = hub < 0 ? nearest : hub;
      cost += prices[goal];
      const { leaf, steps } = tables[goal];
      for (let node = sources[goal] < 0 ? leaf : steps[sources[goal]]; node >= 0;) {
        nodes.push(node);
        const place = places[owners[node]];
        built[place] = 1;
        offer(place, tables, prices, sources);
        node = steps[place];
      }
      open = open.filter((place) => !built[place]);
      this.work += tables.length * (open.length + 4);
    }
    return { cost, nodes };
  }

  /** The table of each subset of some classes in ascending order, by bit mask from 1. */
  tables(classes: readonly number[]): Table[] {
    const tables = new Array<Table>(1 << classes.length);
    for (let mask = 1; mask < tables.length; mask++) {
      const top = 31 - Math.clz32(mask);
      if (mask === 1 << top) {
        tables[mask] = this.singleton(classes[top]);
        continue;
      }
      const { larger } = tables[mask ^ (1 << top)];
      let table = larger.get(classes[top]);
      if (!table) larger.set(classes[top], (table = this.extend(this.fork(tables, mask))));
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

  private sortNodes(member: number): void {
    const { firstNode, firstChild, children } = this.network;
    const { regionOf, places } = this.regions;
    for (let node = firstNode[member]; node < firstNode[member + 1]; node++) {
      const arity = firstChild[node + 1] - firstChild[node];
      if (arity === 0) this.leaves.push(node);
      else if (arity > 1 || regionOf[children[firstChild[node]]] !== this.region)
        this.exits.push(node);
      else {
        this.steps.push(node);
        this.targets.push(places[children[firstChild[node]]]);
      }
    }
    this.firstStep.push(this.steps.length);
  }

  private emptyTable(): Table {
    const costs = new Float64Array(this.members.length).fill(Infinity);
    const steps = new Int32Array(costs.length).fill(-1);
    return { costs, steps, grounded: Infinity, leaf: -1, larger: new Map() };
  }

  private singleton(demanded: number): Table {
    const place = this.regions.places[demanded];
    const known = this.singletons[place];
    if (known) return known;
    const table = this.emptyTable();
    table.costs[place] = 0;
    return (this.singletons[place] = this.extend(table));
  }

  /** The trees that part at their source. */
  private fork(tables: Table[], mask: number): Table {
    const table = this.emptyTable();
    const { costs } = table;
    const rest = mask & (mask - 1);
    for (let part = rest; part > 0; part = (part - 1) & rest) {
      const left = tables[part].costs;
      const right = tables[mask ^ part].costs;
      for (let place = 0; place < costs.length; place++) {
        if (left[place] + right[place] < costs[place]) costs[place] = left[place] + right[place];
      }
      table.grounded = Math.min(
        table.grounded,
        tables[part].grounded + tables[mask ^ part].grounded,
      );
      this.work += costs.length >> 2;
    }
    return table;
  }

  /** Dijkstra's algorithm along the steps, and on to the leaves. */
  private extend(table: Table): Table {
    const { heap, firstStep, steps, targets, leaves } = this;
    const { costs: nodeCosts, owners } = this.network;
    const { costs } = table;
    for (let place = 0; place < costs.length; place++) {
      if (costs[place] < Infinity) heap.push(place, costs[place]);
    }
    while (heap.size > 0) {
      const cost = heap.leastKey;
      const place = heap.pop();
      if (cost > costs[place]) continue;
      for (let at = firstStep[place], end = firstStep[place + 1]; at < end; at++) {
        const through = cost + nodeCosts[steps[at]];
        if (through >= costs[targets[at]]) continue;
        table.steps[targets[at]] = steps[at];
        heap.push(targets[at], (costs[targets[at]] = through));
      }
    }
    for (let at = 0; at < leaves.length; at++) {
      const total = costs[this.regions.places[owners[leaves[at]]]] + nodeCosts[leaves[at]];
      if (total >= table.grounded) continue;
      table.grounded = total;
      table.leaf = leaves[at];
    }
    this.work += 200 + 20 * costs.length;
    return table;
  }
}

const cheapest = (places: readonly number[], prices: Float64Array): number =>
  places.reduce((best, place) => (prices[place] < prices[best] ? place : best));

/** The place that saves the open ones most beyond its own price, or -1. It overwrites `gains`. */
function bestHub(
  tables: readonly Table[],
  open: readonly number[],
  prices: Float64Array,
  built: Uint8Array,
  gains: Float64Array,
): number {
  for (let hub = 0; hub < gains.length; hub++) gains[hub] = -prices[hub];
  for (let at = 0; at < open.length; at++) {
    const { costs } = tables[open[at]];
    const price = prices[open[at]];
    for (let hub = 0; hub < gains.length; hub++)
      if (costs[hub] < price) gains[hub] += price - costs[hub];
  }
  let best = -1;
  for (let hub = 0, most = 0; hub < gains.length; hub++) {
    if (!(gains[hub] > most) || built[hub]) continue;
    best = hub;
    most = gains[hub];
  }
  return best;
}

/** Lowers the price of each place that is cheaper to derive from one that has been built. */
function offer(
  place: number,
  tables: readonly Table[],
  prices: Float64Array,
  sources: Int32Array,
): void {
  for (let other = 0; other < tables.length; other++) {
    if (tables[other].costs[place] >= prices[other]) continue;
    prices[other] = tables[other].costs[place];
    sources[other] = place;
  }
}
