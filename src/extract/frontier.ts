// Dynamic programming over regions, from the roots down.
//
// Once all the users of a region are settled, all that matters of them is which classes they demand.
// So a state is the set of classes still demanded, and equal sets merge. A state goes if its cost and
// the relaxation's estimate of the rest reach the cutoff, or if another state dominates it. When more
// states remain than the width allows, the least promising go too, and what is left is a beam search
// whose lower bound is the best estimate that it dropped.

import { Crossings, type Crossing } from './crossings.js';
import type { Deadline } from './deadline.js';
import { Heap } from './heap.js';
import type { Network } from './network.js';
import type { Regions } from './regions.js';
import type { Relaxation } from './relaxation.js';
import { TreeSolver } from './tree.js';

export interface SweepLimits {
  /** States kept after each region. */
  readonly width: number;
  /** Classes that one state may demand of one region. The work grows as 3 to this power. */
  readonly terminals: number;
  /** Elementary operations, about 10^8 a second. */
  readonly work: number;
}

export interface Sweep {
  /** The best extraction found below the cutoff. */
  readonly choices?: Int32Array;
  /** No extraction costs less than this, that one or the cutoff, whichever is least. */
  readonly horizon: number;
}

/** The crossings behind a state, last first. */
interface Trail {
  readonly region: number;
  readonly crossing: Crossing;
  readonly earlier: Trail | undefined;
}

interface State {
  /** Unfolded classes, in order of original class. */
  readonly demands: readonly number[];
  readonly cost: number;
  /** The cost, and the estimates of the demands. */
  readonly bound: number;
  readonly trail: Trail | undefined;
}

/** How many of the best states are tried as a dominator of each other state. */
const RIVALS = 16;
/** The width at which a sweep goes on to the end once its work is spent. */
const LAST_WIDTH = 8;
/** The largest Steiner tree from leaves that is solved exactly once the proof is lost. */
const FEW_TERMINALS = 4;

/** Needs a complete unfolding. Its Steiner tables last from one sweep to the next. */
export class Frontier {
  private readonly order: number[];
  private readonly crossings: Crossings[];
  private readonly trees: TreeSolver;
  private readonly classOf: Int32Array;
  private readonly regionOf: Int32Array;
  private horizon = Infinity;
  private workLeft = 0;

  constructor(private readonly relaxation: Relaxation) {
    const { network, unfolding } = relaxation;
    this.order = orderRegions(network, unfolding.regions);
    this.crossings = this.order.map((_, region) => new Crossings(relaxation, region));
    this.trees = new TreeSolver(network).solve(network.costs);
    this.classOf = unfolding.classOrigins;
    this.regionOf = unfolding.regions.regionOf;
  }

  async sweep(cutoff: number, limits: SweepLimits, deadline: Deadline): Promise<Sweep> {
    const { network, unfolding, bound } = this.relaxation;
    const demands = Array.from(unfolding.network.roots);
    demands.sort((a, b) => this.classOf[a] - this.classOf[b]);
    let states: State[] = [{ demands, cost: 0, bound, trail: undefined }];
    this.horizon = Infinity;
    this.workLeft = limits.work;
    for (const region of this.order) {
      if (!(await deadline.proceed())) return { horizon: Math.min(this.horizon, states[0].bound) };
      const width = this.workLeft < 0 ? Math.min(limits.width, LAST_WIDTH) : limits.width;
      states = this.cross(region, states, cutoff, { ...limits, width }, deadline);
      if (states.length === 0) return { horizon: this.horizon };
    }
    // Trees may overlap, and then any term within their union costs no more.
    const costs = new Float64Array(network.nodeCount).fill(Infinity);
    for (let { trail } = states[0]; trail; trail = trail.earlier) {
      for (const node of this.crossings[trail.region].nodesOf(trail.crossing)) {
        costs[node] = network.costs[node];
      }
    }
    return { choices: new TreeSolver(network).solve(costs).choices, horizon: this.horizon };
  }

  private drop(bound: number): void {
    this.horizon = Math.min(this.horizon, bound);
  }

  /** Takes and returns states in order of bound. */
  private cross(
    region: number,
    states: State[],
    cutoff: number,
    { width, terminals }: SweepLimits,
    deadline: Deadline,
  ): State[] {
    const { classOf, regionOf } = this;
    const crossings = this.crossings[region];
    const lists = new Map<string, ReturnType<Crossings['list']>>();
    let next = new StateSet(classOf);
    let ceiling = cutoff;
    const narrow = (): State[] => {
      const kept = this.dropDominated(next.sorted());
      if (kept.length > width) this.drop((ceiling = kept.splice(width)[0].bound));
      return kept;
    };

    for (const [rank, state] of states.entries()) {
      if (state.bound >= ceiling) break;
      if ((this.workLeft < 0 && rank >= LAST_WIDTH) || (rank % 16 === 0 && deadline.expired)) {
        this.drop(state.bound);
        break;
      }
      const here: number[] = [];
      const elsewhere: number[] = [];
      for (const demand of state.demands) {
        (regionOf[classOf[demand]] === region ? here : elsewhere).push(demand);
      }
      this.workLeft -= 50 + 2 * state.demands.length;
      if (here.length === 0) {
        next.add(state);
        continue;
      }
      const key = here.join();
      let list = lists.get(key);
      if (!list) {
        const roughly = this.horizon < ceiling && crossings.steiner.exits.length === 0;
        const allowance = ceiling - state.bound;
        crossings.steiner.work = 0;
        list = crossings.list(here, allowance, 4 * width, roughly ? Math.min(terminals, FEW_TERMINALS) : terminals);
        this.workLeft -= crossings.steiner.work;
        lists.set(key, list);
        // Later states have higher bounds, so this one alone decides what the list has lost.
        if (list.horizon < allowance) this.drop(state.bound + list.horizon);
      }
      for (const crossing of list.crossings) {
        const bound = state.bound + crossing.excess;
        if (bound >= ceiling) break;
        const demands = merge(elsewhere, crossing.demands, classOf);
        const trail = { region, crossing, earlier: state.trail };
        next.add({ demands, cost: state.cost + crossing.cost, bound, trail });
        this.workLeft -= 30 + 3 * demands.length;
      }
      if (next.size > 4 * width) next = new StateSet(classOf, narrow());
    }
    return narrow();
  }

  private dropDominated(states: State[]): State[] {
    const kept: State[] = [];
    for (const state of states) {
      const rivals = Math.min(RIVALS, kept.length);
      let rival = 0;
      while (rival < rivals && !this.dominates(kept[rival], state)) rival++;
      if (rival === rivals) kept.push(state);
      this.workLeft -= rival * (5 + state.demands.length);
    }
    return kept;
  }

  /** Whether the rival has saved enough to derive all its demands from those of the state. */
  private dominates(rival: State, state: State): boolean {
    const { classOf, regionOf } = this;
    const { demands } = state;
    let savings = state.cost - rival.cost;
    let previous = -1;
    let cursor = 0;
    for (const demand of rival.demands) {
      if (savings < 0) return false;
      const wanted = classOf[demand];
      if (wanted === previous) continue;
      previous = wanted;
      while (cursor < demands.length && classOf[demands[cursor]] < wanted) cursor++;
      if (cursor < demands.length && classOf[demands[cursor]] === wanted) continue;
      let price = this.trees.inside[wanted];
      const region = regionOf[wanted];
      for (const other of demands) {
        if (regionOf[classOf[other]] !== region) continue;
        price = Math.min(price, this.crossings[region].steiner.distance(wanted, classOf[other]));
      }
      savings -= price;
    }
    return savings >= 0;
  }
}

/** Holds the cheapest state for each set of original classes. */
class StateSet {
  private readonly states = new Map<number, State>();

  constructor(
    private readonly classOf: Int32Array,
    states: State[] = [],
  ) {
    for (const state of states) this.add(state);
  }

  get size(): number {
    return this.states.size;
  }

  add(state: State): void {
    const { classOf } = this;
    let hash = 0;
    let previous = -1;
    for (const demand of state.demands) {
      if (classOf[demand] === previous) continue;
      previous = classOf[demand];
      hash = Math.imul(hash ^ (hash >>> 15) ^ (previous + 1), 0x2c1b3c6d);
    }
    for (let key = hash >>> 2; ; key++) {
      const known = this.states.get(key);
      if (known && !this.sameClasses(known.demands, state.demands)) continue;
      if (!known || state.cost < known.cost) this.states.set(key, state);
      return;
    }
  }

  sorted(): State[] {
    return [...this.states.values()].sort((a, b) => a.bound - b.bound);
  }

  private sameClasses(left: readonly number[], right: readonly number[]): boolean {
    const { classOf } = this;
    let leftIndex = 0;
    let rightIndex = 0;
    while (leftIndex < left.length && rightIndex < right.length) {
      const current = classOf[left[leftIndex]];
      if (classOf[right[rightIndex]] !== current) return false;
      while (leftIndex < left.length && classOf[left[leftIndex]] === current) leftIndex++;
      while (rightIndex < right.length && classOf[right[rightIndex]] === current) rightIndex++;
    }
    return leftIndex === left.length && rightIndex === right.length;
  }
}

function merge(left: readonly number[], right: readonly number[], classOf: Int32Array): number[] {
  const merged: number[] = [];
  let cursor = 0;
  for (const demand of left) {
    while (cursor < right.length && classOf[right[cursor]] < classOf[demand]) {
      merged.push(right[cursor++]);
    }
    merged.push(demand);
  }
  while (cursor < right.length) merged.push(right[cursor++]);
  return merged;
}

/** Users first, and of the regions that are ready the lowest, which keeps few demands open. */
function orderRegions(network: Network, { count, first, members, regionOf }: Regions): number[] {
  const { firstNode, firstChild, children } = network;
  const forEachUsed = (region: number, visit: (used: number) => void): void => {
    for (const member of members.subarray(first[region], first[region + 1])) {
      const end = firstChild[firstNode[member + 1]];
      for (let slot = firstChild[firstNode[member]]; slot < end; slot++) {
        if (regionOf[children[slot]] !== region) visit(regionOf[children[slot]]);
      }
    }
  };
  const waiting = new Int32Array(count);
  for (let region = 0; region < count; region++) forEachUsed(region, (used) => waiting[used]++);
  const ready = new Heap();
  waiting.forEach((users, region) => users === 0 && ready.push(region, -region));
  const order: number[] = [];
  while (ready.size > 0) {
    const region = ready.pop();
    order.push(region);
    forEachUsed(region, (used) => --waiting[used] === 0 && ready.push(used, -used));
  }
  return order;
}
