// Shortest paths through the graph of distributions, from many starting costs at once.
import type { Tariff } from '../cost.js';
import type { Adjacency } from './adjacency.js';
import type { Space } from './space.js';
import { infinite } from './vectors.js';

export interface Paths {
  readonly cost: Float64Array;
  /** The neighbour through which each state got its cost, or -1 where it kept its starting cost. */
  readonly link: Int32Array;
}

/** What moving one value costs. Each array has an entry for each state. */
export interface Rates {
  readonly space: Space;
  readonly sizes: Float64Array;
  /** Multiplies every tariff. */
  readonly weight: number;
  /** Added for a temporary in that state. */
  readonly tolls: Float64Array;
}

export type Direction = 'forward' | 'backward';

/** Paths of no length. Takes over `cost`. */
export const stay = (cost: Float64Array): Paths => ({
  cost,
  link: new Int32Array(cost.length).fill(-1),
});

/**
 * Dijkstra's algorithm, which takes over `cost`. Forward, it gives the cost of bringing a tensor
 * to each state; backward, the cost of taking it from each state to where it is wanted.
 */
export function shortestPaths(rates: Rates, cost: Float64Array, direction: Direction): Paths {
  const forward = direction === 'forward';
  const edges = forward ? rates.space.outgoing : rates.space.incoming;
  const paths = stay(cost);
  const queue = new Queue(cost);
  const opened = infinite(edges.fanKind.length);
  for (let state = queue.pop(); state >= 0; state = queue.pop())
    leave(state, forward, edges, rates, paths, opened, queue);
  return paths;
}

/** @param opened States with the same neighbours share a fan, which only the cheapest needs to open. */
function leave(
  state: number,
  forward: boolean,
  { firstFan, fans, fanKind, firstNeighbour, neighbour }: Adjacency<Tariff>,
  { sizes, weight, tolls }: Rates,
  { cost, link }: Paths,
  opened: Float64Array,
  queue: Queue,
): void {
  const start = cost[state];
  const size = sizes[state];
  const toll = tolls[state];
  for (let at = firstFan[state], last = firstFan[state + 1]; at < last; at++) {
    const fan = fans[at];
    const { fixed, perElement, perSource } = fanKind[fan];
    // Going backward, this state is the target of the edge.
    const own = weight * (fixed + (forward ? perSource : perElement) * size);
    const base = start + own + (forward ? 0 : toll);
    if (base >= opened[fan]) continue;
    opened[fan] = base;
    const rate = weight * (forward ? perElement : perSource);
    for (let edge = firstNeighbour[fan], end = firstNeighbour[fan + 1]; edge < end; edge++) {
      const next = neighbour[edge];
      if (base >= cost[next]) continue;
      const through = base + rate * sizes[next] + (forward ? tolls[next] : 0);
      if (through >= cost[next]) continue;
      cost[next] = through;
      link[next] = state;
      queue.lower(next);
    }
  }
}

/** The states from `state` to the start of its path. */
export function follow({ link }: Paths, state: number): number[] {
  const states = [state];
  for (let at = link[state]; at >= 0; at = link[at]) states.push(at);
  return states;
}

/** A binary heap of the states with a finite cost. */
class Queue {
  private readonly heap: Int32Array;
  private readonly slot: Int32Array;
  private size = 0;

  constructor(private readonly cost: Float64Array) {
    this.heap = new Int32Array(cost.length);
    this.slot = new Int32Array(cost.length).fill(-1);
    for (let state = 0; state < cost.length; state++) if (cost[state] < Infinity) this.lower(state);
  }

  lower(state: number): void {
    const { heap, slot, cost } = this;
    const key = cost[state];
    let at = slot[state] < 0 ? this.size++ : slot[state];
    for (; at > 0 && cost[heap[(at - 1) >> 1]] > key; at = (at - 1) >> 1)
      slot[(heap[at] = heap[(at - 1) >> 1])] = at;
    slot[(heap[at] = state)] = at;
  }

  /** The cheapest state, or -1. */
  pop(): number {
    if (this.size === 0) return -1;
    const { heap, slot, cost } = this;
    const size = --this.size;
    const top = heap[0];
    const last = heap[size];
    const key = cost[last];
    let at = 0;
    for (let child = 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size) child += +(cost[heap[child + 1]] < cost[heap[child]]);
      if (cost[heap[child]] >= key) break;
      slot[(heap[at] = heap[child])] = at;
      at = child;
    }
    slot[(heap[at] = last)] = at;
    slot[top] = -1;
    return top;
  }
}
