// Shortest paths through the graph of distributions, from many starting costs at once.
import type { Space } from './space.js';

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

/** Paths of no length. Takes over `cost`. */
export const stay = (cost: Float64Array): Paths => ({
  cost,
  link: new Int32Array(cost.length).fill(-1),
});

/**
 * Dijkstra's algorithm, which takes over `cost`. Forward, it gives the cost of bringing a tensor
 * to each state; backward, the cost of taking it from each state to where it is wanted.
 */
export function shortestPaths(
  { space, sizes, weight, tolls }: Rates,
  cost: Float64Array,
  direction: 'forward' | 'backward',
): Paths {
  const forward = direction === 'forward';
  const { firstFan, fans, fanKind, firstNeighbour, neighbour } = forward
    ? space.outgoing
    : space.incoming;
  const { link } = stay(cost);
  const queue = new Queue(cost);
  // States with the same neighbours share a fan, which only the cheapest of them needs to open.
  const opened = new Float64Array(fanKind.length).fill(Infinity);
  for (let state = queue.pop(); state >= 0; state = queue.pop()) {
    for (let at = firstFan[state]; at < firstFan[state + 1]; at++) {
      const fan = fans[at];
      const { fixed, perElement, perSource } = fanKind[fan];
      // Going backward, this state is the target of the edge.
      const own = weight * (fixed + (forward ? perSource : perElement) * sizes[state]);
      const base = cost[state] + own + (forward ? 0 : tolls[state]);
      if (base >= opened[fan]) continue;
      opened[fan] = base;
      const rate = weight * (forward ? perElement : perSource);
      for (let edge = firstNeighbour[fan], end = firstNeighbour[fan + 1]; edge < end; edge++) {
        const next = neighbour[edge];
        const through = base + rate * sizes[next] + (forward ? tolls[next] : 0);
        if (through >= cost[next]) continue;
        cost[next] = through;
        link[next] = state;
        queue.lower(next);
      }
    }
  }
  return { cost, link };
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
    const { heap, cost } = this;
    let at = this.slot[state] < 0 ? this.size++ : this.slot[state];
    while (at > 0 && cost[heap[(at - 1) >> 1]] > cost[state]) {
      this.put(heap[(at - 1) >> 1], at);
      at = (at - 1) >> 1;
    }
    this.put(state, at);
  }

  /** The cheapest state, or -1. */
  pop(): number {
    if (this.size === 0) return -1;
    const { heap, cost } = this;
    const top = heap[0];
    const last = heap[--this.size];
    let at = 0;
    for (let child = 1; child < this.size; child = 2 * at + 1) {
      if (child + 1 < this.size && cost[heap[child + 1]] < cost[heap[child]]) child++;
      if (cost[heap[child]] >= cost[last]) break;
      this.put(heap[child], at);
      at = child;
    }
    this.put(last, at);
    this.slot[top] = -1;
    return top;
  }

  private put(state: number, at: number): void {
    this.heap[at] = state;
    this.slot[state] = at;
  }
}
