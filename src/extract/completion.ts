// The cheapest way to fill a hole of a selection, when what is already paid for is free.
//
// Dijkstra's algorithm gathers the unpaid classes nearest below the hole, and Knuth's algorithm
// prices them upwards. Classes that depend on the hole are barred, so no cycle can form.

import { findComponents } from './components.js';
import { Heap } from './heap.js';
import { isMonotone } from './network.js';
import type { Selection } from './selection.js';

export class Completion {
  /** The most classes that one search gathers. */
  reach = 0;
  /** Each cost is raised by up to this share, in a way that `salt` decides. */
  noise = 0;
  salt = 0;
  /** Classes and nodes looked at so far. */
  work = 0;
  /** Classes that may not be used. */
  readonly banned: Uint8Array;
  /** Among how many users the price of each class is expected to be split. */
  readonly shares: Float64Array;
  /** Where costs can be negative, a part of a term says nothing of the whole. */
  readonly monotone: boolean;
  private readonly componentOf: Int32Array;
  private readonly heap = new Heap();
  private readonly stack: Int32Array;
  // A mark counts only if it equals `epoch`, so that a search need not clear the last one's.
  private epoch = 0;
  private readonly above: Int32Array;
  private readonly seen: Int32Array;
  private readonly gathered: Int32Array;
  private readonly settled: Int32Array;
  private readonly distances: Float64Array;
  private readonly prices: Float64Array;
  private readonly picks: Int32Array;
  /** The gathered nodes that wait for a class, as a list of slots of `children`. */
  private readonly firstWaiter: Int32Array;
  private readonly nextWaiter: Int32Array;
  private readonly waiterAt: Int32Array;
  private readonly waiting: Int32Array;
  private readonly totals: Float64Array;

  constructor(private readonly selection: Selection) {
    const { classCount, nodeCount, children } = selection.network;
    this.monotone = isMonotone(selection.network);
    this.componentOf = findComponents(selection.network).componentOf;
    this.banned = new Uint8Array(classCount);
    this.shares = new Float64Array(classCount).fill(1);
    this.stack = new Int32Array(classCount);
    this.above = new Int32Array(classCount);
    this.seen = new Int32Array(classCount);
    this.gathered = new Int32Array(classCount);
    this.settled = new Int32Array(classCount);
    this.distances = new Float64Array(classCount);
    this.prices = new Float64Array(classCount);
    this.picks = new Int32Array(classCount);
    this.firstWaiter = new Int32Array(classCount);
    this.nextWaiter = new Int32Array(children.length);
    this.waiterAt = new Int32Array(children.length);
    this.waiting = new Int32Array(nodeCount);
    this.totals = new Float64Array(nodeCount);
  }

  /**
   * Fills a hole, with the node `only` unless that is -1, and never with `except`. No path that
   * costs more than the budget is followed. Changes nothing and returns false if it finds no term.
   */
  fill(hole: number, budget: number, only: number, except: number): boolean {
    if (++this.epoch === 2 ** 30) {
      for (const marks of [this.above, this.seen, this.gathered, this.settled]) marks.fill(0);
      this.epoch = 1;
    }
    this.markDependents(hole);
    if (!this.price(hole, this.gather(hole, budget, only, except))) return false;
    this.install(hole);
    return true;
  }

  /** Only those in the hole's own component can also lie below it. */
  private markDependents(hole: number): void {
    const { firstUse, nextUse, userAt } = this.selection;
    const { above, stack, componentOf, epoch } = this;
    above[hole] = epoch;
    stack[0] = hole;
    for (let size = 1; size > 0; this.work++) {
      for (let slot = firstUse[stack[--size]]; slot >= 0; slot = nextUse[slot]) {
        const user = userAt[slot];
        if (above[user] === epoch || componentOf[user] !== componentOf[hole]) continue;
        above[user] = epoch;
        stack[size++] = user;
      }
    }
  }

  /** Leaves the gathered classes in `stack`, and returns their number. */
  private gather(hole: number, budget: number, only: number, except: number): number {
    const { choices, references, network } = this.selection;
    const { firstNode, firstChild, children, costs } = network;
    const { heap, epoch, above, banned, seen, gathered, distances, prices, picks } = this;
    const { firstWaiter, nextWaiter, waiterAt, salt, monotone } = this;
    const noise = this.noise / 2 ** 16;
    let count = 0;
    heap.size = 0;
    heap.push(hole, 0);
    distances[hole] = 0;
    while (heap.size > 0 && count < this.reach) {
      const current = heap.pop();
      if (gathered[current] === epoch) continue;
      gathered[current] = epoch;
      this.stack[count++] = current;
      prices[current] = Infinity;
      const forced = current === hole && only >= 0;
      const start = forced ? only : firstNode[current];
      const end = forced ? only + 1 : firstNode[current + 1];
      this.work += 2 + end - start;
      for (let node = start; node < end; node++) {
        const cost = costs[node];
        const distance = distances[current] + Math.max(0, cost);
        if (node === except || (monotone && (distance > budget || cost >= prices[current])))
          continue;
        const last = firstChild[node + 1];
        let slot = firstChild[node];
        while (slot < last && above[children[slot]] !== epoch && !banned[children[slot]]) slot++;
        if (slot < last) continue;
        let unpaid = 0;
        for (slot = firstChild[node]; slot < last; slot++) {
          const child = children[slot];
          if (references[child] > 0 || choices[child] >= 0) continue;
          if (seen[child] !== epoch) {
            seen[child] = epoch;
            firstWaiter[child] = -1;
            distances[child] = Infinity;
          } else if (waiterAt[firstWaiter[child]] === node) continue;
          nextWaiter[slot] = firstWaiter[child];
          firstWaiter[child] = slot;
          waiterAt[slot] = node;
          unpaid++;
          if (distance < distances[child]) heap.push(child, (distances[child] = distance));
        }
        const total = cost * (1 + noise * (Math.imul(node ^ salt, 0x9e3779b1) >>> 16));
        this.waiting[node] = unpaid;
        this.totals[node] = total;
        if (unpaid > 0 || total >= prices[current]) continue;
        prices[current] = total;
        picks[current] = node;
      }
    }
    return count;
  }

  private price(hole: number, count: number): boolean {
    const { owners } = this.selection.network;
    const { heap, epoch, stack, settled, prices, picks, waiting, totals } = this;
    heap.size = 0;
    for (let index = 0; index < count; index++) {
      if (prices[stack[index]] < Infinity) heap.push(stack[index], prices[stack[index]]);
    }
    while (heap.size > 0) {
      const current = heap.pop();
      if (current === hole && this.monotone) break;
      if (current === hole || settled[current] === epoch) continue;
      settled[current] = epoch;
      const share = prices[current] / this.shares[current];
      for (let slot = this.firstWaiter[current]; slot >= 0; slot = this.nextWaiter[slot]) {
        const node = this.waiterAt[slot];
        const owner = owners[node];
        totals[node] += share;
        if (--waiting[node] > 0 || settled[owner] === epoch || totals[node] >= prices[owner])
          continue;
        picks[owner] = node;
        heap.push(owner, (prices[owner] = totals[node]));
      }
    }
    return prices[hole] < Infinity;
  }

  private install(hole: number): void {
    const { selection, stack, settled, picks, epoch } = this;
    const { firstChild, children } = selection.network;
    stack[0] = hole;
    for (let size = 1; size > 0;) {
      const current = stack[--size];
      const node = picks[current];
      selection.set(current, node);
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        if (settled[children[slot]] !== epoch) continue;
        settled[children[slot]] = 0;
        stack[size++] = children[slot];
      }
    }
  }
}
