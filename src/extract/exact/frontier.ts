// Dynamic programming over regions, from the roots down.
//
// Once all the users of a region are settled, all that matters of them is which classes they demand.
// So a state is the set of classes still demanded, and equal sets merge. A state goes if its cost and
// the relaxation's estimate of the rest reach the cutoff, or if another state dominates it. When more
// states remain than the width allows, the least promising go too, and what is left is a beam search
// whose lower bound is the best estimate that it dropped.

import { type Crossing, Crossings } from './crossings.js';
import type { Deadline } from '../deadline.js';
import { Heap } from '../heap.js';
import type { Network } from '../network.js';
import type { Regions } from './regions.js';
import type { Relaxation } from './relaxation.js';
import { merge, mix, StateSet, type State } from './states.js';
import { TreeSolver } from '../tree.js';

export interface SweepLimits {
  /** States kept after each region. */
  readonly width: number;
  /** Classes that one state may demand of one region. The work grows as 3 to this power. */
  readonly terminals: number;
  /** Elementary operations, about 10^8 a second. */
  readonly work: number;
  /**
   * Search for a good extraction and not for a proof: compute each value once where that is
   * possible, and prefer the states that share their inputs.
   */
  readonly once?: boolean;
}

export interface Sweep {
  /** The best extraction found below the cutoff. */
  readonly choices?: Int32Array;
  /** No extraction costs less than this, that one or the cutoff, whichever is least. */
  readonly horizon: number;
}

/** The crossing of one region by all states. */
interface Front extends Required<Omit<SweepLimits, 'work'>> {
  readonly region: number;
  /** By the demands on the region. */
  readonly lists: Map<string, readonly Crossing[]>;
  next: StateSet;
  /** No state with this bound is kept. */
  ceiling: number;
}

/** How many of the best states are tried as a dominator of each other state. */
const RIVALS = 16;
/** The crossings tried from each state under `once`. */
const BRANCHING = 24;
/** The width at which a sweep goes on to the end once its work is spent. */
const LAST_WIDTH = 8;
/** The largest Steiner tree from leaves that is solved exactly once the proof is lost. */
const FEW_TERMINALS = 4;

/** Work between two looks at the deadline, and the most that may pass with no chance of one. */
const WORK_BETWEEN_LOOKS = 1e5;
const LONGEST_STEP = 4e7;

/** Whether the unfolding is complete, and no region is too large for a table of all its distances. */
export function canSweep({ network: { firstNode }, unfolding }: Relaxation): boolean {
  const { count, first, regionOf } = unfolding.regions;
  const nodes = new Float64Array(count);
  regionOf.forEach(
    (region, current) => (nodes[region] += firstNode[current + 1] - firstNode[current]),
  );
  const fits = (size: number, region: number): boolean =>
    size * (first[region + 1] - first[region]) <= LONGEST_STEP / 2;
  return unfolding.complete && nodes.every(fits);
}

function tableWork({ unfolding }: Relaxation, region: number, terminals: number): number {
  const { first } = unfolding.regions;
  return (3 ** terminals / 4 + 20 * 2 ** terminals) * (first[region + 1] - first[region]);
}

/** Needs `canSweep`. Its Steiner tables last from one sweep to the next. */
export class Frontier {
  private readonly order: number[];
  private readonly crossings: Crossings[];
  private readonly trees: TreeSolver;
  private readonly classOf: Int32Array;
  private readonly regionOf: Int32Array;
  /** Approximate Steiner trees by the hash of their classes. A collision only spoils a ranking. */
  private readonly prices = new Map<number, number>();
  /** What each class costs from the demands of a state, and the number of the state that this is for. */
  private readonly derivations: Float64Array;
  private readonly derivedFor: Float64Array;
  private judged = 0;
  private horizon = Infinity;
  /** What the last sweep has left of its work. */
  workLeft = 0;

  constructor(private readonly relaxation: Relaxation) {
    const { network, unfolding } = relaxation;
    this.order = orderRegions(network, unfolding.regions);
    this.crossings = this.order.map((_, region) => new Crossings(relaxation, region));
    this.trees = new TreeSolver(network).solve(network.costs);
    this.derivations = new Float64Array(network.classCount);
    this.derivedFor = new Float64Array(network.classCount);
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
      let { terminals } = limits;
      while (terminals > 1 && tableWork(this.relaxation, region, terminals) > LONGEST_STEP)
        terminals--;
      const { once = false } = limits;
      const next = new StateSet(this.classOf);
      const front = { region, width, terminals, once, lists: new Map(), next, ceiling: cutoff };
      states = await this.cross(front, states, deadline);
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
  private async cross(front: Front, states: State[], deadline: Deadline): Promise<State[]> {
    let lookAt = this.workLeft - WORK_BETWEEN_LOOKS;
    for (let rank = 0; rank < states.length && states[rank].bound < front.ceiling; rank++) {
      const isLate = lookAt > this.workLeft && !(await deadline.proceed());
      if (lookAt > this.workLeft) lookAt = this.workLeft - WORK_BETWEEN_LOOKS;
      if ((this.workLeft < 0 && rank >= LAST_WIDTH) || isLate) {
        this.drop(states[rank].bound);
        break;
      }
      this.advance(front, states[rank]);
    }
    return this.narrow(front);
  }

  private advance(front: Front, state: State): void {
    const { classOf, regionOf } = this;
    const { region, next } = front;
    const here: number[] = [];
    const elsewhere: number[] = [];
    for (let at = 0; at < state.demands.length; at++) {
      const demand = state.demands[at];
      (regionOf[classOf[demand]] === region ? here : elsewhere).push(demand);
    }
    this.workLeft -= 50 + 2 * state.demands.length;
    if (here.length === 0) return next.add(state);
    const key = here.join();
    const crossings = front.lists.get(key) ?? this.list(front, here, state.bound);
    front.lists.set(key, crossings);
    for (let at = 0; at < crossings.length; at++) {
      const crossing = crossings[at];
      const bound = state.bound + crossing.excess;
      if (bound >= front.ceiling) break;
      const demands = merge(elsewhere, crossing.demands, classOf);
      const trail = { region, crossing, earlier: state.trail };
      next.add({ demands, cost: state.cost + crossing.cost, bound, trail });
      this.workLeft -= 30 + 3 * demands.length;
    }
    if (!front.once && next.size > 4 * front.width)
      front.next = new StateSet(classOf, this.narrow(front));
  }

  /** Later states have higher bounds, so the first with these demands decides what the list has lost. */
  private list(front: Front, demands: number[], bound: number): Crossing[] {
    const { region, ceiling, width, once } = front;
    const { steiner } = this.crossings[region];
    const roughly = this.horizon < ceiling && steiner.exits.length === 0;
    const terminals = roughly ? Math.min(front.terminals, FEW_TERMINALS) : front.terminals;
    const allowance = ceiling - bound;
    steiner.work = 0;
    const { crossings, horizon } = this.crossings[region].list(
      demands,
      allowance,
      4 * width,
      terminals,
      once,
    );
    this.workLeft -= steiner.work;
    if (horizon < allowance) this.drop(bound + horizon);
    if (once && crossings.length > BRANCHING)
      this.drop(bound + crossings.splice(BRANCHING)[0].excess);
    return crossings;
  }

  private narrow(front: Front): State[] {
    const { next, width } = front;
    if (front.once) return this.keepLikeliest(next.sorted(), width);
    const kept = this.dropDominated(next.sorted());
    if (kept.length > width) this.drop((front.ceiling = kept.splice(width)[0].bound));
    return kept;
  }

  /**
   * A bound hopes that others will pay the remaining shares of each demand on an input. A state
   * that demands few layouts is a safer bet, so here its demands count at nearer their whole price.
   */
  private keepLikeliest(states: State[], width: number): State[] {
    if (states.length <= width) return states;
    const ranked = states.map((state) => ({ state, score: state.bound + this.unpaid(state) / 2 }));
    ranked.sort((a, b) => a.score - b.score);
    for (const { state } of ranked.splice(width)) this.drop(state.bound);
    return ranked.map(({ state }) => state).sort((a, b) => a.bound - b.bound);
  }

  /** What a state's demands on inputs cost by themselves, beyond their estimates. */
  private unpaid({ demands }: State): number {
    const { classOf, regionOf, prices } = this;
    const hashes = new Map<number, number>();
    let total = 0;
    let previous = -1;
    for (const demand of demands) {
      const wanted = classOf[demand];
      if (this.crossings[regionOf[wanted]].steiner.exits.length > 0) continue;
      total -= this.relaxation.inside[demand];
      if (wanted !== previous)
        hashes.set(regionOf[wanted], mix(hashes.get(regionOf[wanted]) ?? 0, wanted));
      previous = wanted;
    }
    for (const [region, hash] of hashes) {
      let price = prices.get(hash >>> 2);
      if (price === undefined) {
        const classes = demands
          .map((demand) => classOf[demand])
          .filter((wanted) => regionOf[wanted] === region);
        price = this.crossings[region].steiner.approximate([...new Set(classes)]).cost;
        prices.set(hash >>> 2, price);
      }
      total += price;
    }
    return total;
  }

  private dropDominated(states: State[]): State[] {
    const kept: State[] = [];
    for (let at = 0; at < states.length; at++) {
      const state = states[at];
      const rivals = Math.min(RIVALS, kept.length);
      let rival = 0;
      this.judged++;
      while (rival < rivals && !this.dominates(kept[rival], state)) rival++;
      if (rival === rivals) kept.push(state);
      this.workLeft -= rival * (5 + state.demands.length);
    }
    return kept;
  }

  /** Whether the rival has saved enough to derive all its demands from those of the state. */
  private dominates({ cost, demands }: State, state: State): boolean {
    const { classOf, derivations, derivedFor, judged } = this;
    let savings = state.cost - cost;
    for (let at = 0, previous = -1; at < demands.length && savings >= 0; at++) {
      const wanted = classOf[demands[at]];
      if (wanted === previous) continue;
      previous = wanted;
      if (derivedFor[wanted] !== judged)
        derivations[wanted] = this.priceFrom(state.demands, wanted);
      derivedFor[wanted] = judged;
      savings -= derivations[wanted];
    }
    return savings >= 0;
  }

  /** The cost of a class, if some demands have been met. */
  private priceFrom(demands: readonly number[], wanted: number): number {
    const { classOf, regionOf } = this;
    const region = regionOf[wanted];
    let price = this.trees.inside[wanted];
    for (let at = 0; at < demands.length; at++) {
      const other = classOf[demands[at]];
      if (other === wanted) return 0;
      if (regionOf[other] !== region) continue;
      price = Math.min(price, this.crossings[region].steiner.distance(wanted, other));
    }
    return price;
  }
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
