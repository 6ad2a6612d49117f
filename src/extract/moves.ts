// The moves of the local search. Each takes the nodes from a few classes, releases what only they
// needed, and fills the holes again from what is still paid for.

import { Completion } from './completion.js';
import type { Random } from './random.js';
import type { Selection } from './selection.js';

/** The least number of classes that a move may release, and that a completion may gather. */
const REACH = 64;
/** The least and the greatest limit on the holes that an eviction may open. */
const HOLES = 8;
const MOST_HOLES = 1000;
/** How many possible users of its new classes a move tries to win over. */
const FOLLOWERS = 8;
/** The least number of classes that a rebuild adds to its first two. */
const PATCH = 3;
/** The most classes that one step of a move may touch, so that the clock is never far away. */
const LONGEST = 30_000;
/** The shares of the moves. The rest are swaps. */
const EVICTIONS = 0.05;
const REBUILDS = 0.1;
/** The share of the losing moves that look for followers before they are undone. */
const ATTRACTIONS = 0.15;

export class Moves {
  private readonly completion: Completion;
  private readonly holes: number[] = [];
  /** Classes that lost their last user, but have not been released yet. */
  private readonly loose: number[] = [];
  /** Classes whose share or ban must be reset when the move ends. */
  private readonly touched: number[] = [];
  private readonly isRoot: Uint8Array;
  private steps = 0;

  constructor(
    private readonly selection: Selection,
    private readonly random: Random,
  ) {
    const { classCount, roots } = selection.network;
    this.completion = new Completion(selection);
    this.isRoot = new Uint8Array(classCount);
    for (const root of roots) this.isRoot[root] = 1;
  }

  /** A count of elementary steps, which stands for time and is the same on every machine. */
  get work(): number {
    return this.steps + this.completion.work;
  }

  /** Makes a random move, and keeps it if it adds no more than the allowance to the cost. */
  attempt(allowance: number): void {
    const { selection, random, completion } = this;
    const { firstNode } = selection.network;
    const { cost } = selection;
    const ceiling = cost + allowance;
    const current = selection.members[random.below(selection.size)];
    const rivals = firstNode[current + 1] - firstNode[current] - 1;
    const kind = random.fraction();
    this.steps++;
    completion.reach = Math.min(REACH * random.scale(), LONGEST);
    completion.noise = random.fraction() ** 2;
    completion.salt = random.below(2 ** 30);
    let done: boolean;
    if (kind < EVICTIONS) {
      if (this.isRoot[current]) return;
      done = this.evict(current, ceiling, Math.min(HOLES * random.scale(), MOST_HOLES));
    } else if (kind < EVICTIONS + REBUILDS) done = this.rebuild(current, ceiling);
    else if (rivals === 0) return;
    else if (random.below(2) === 0) done = this.swap(current, -1, ceiling);
    else {
      const node = firstNode[current] + random.below(rivals);
      done = this.swap(current, node < selection.choices[current] ? node : node + 1, ceiling);
    }
    if (done && selection.cost > ceiling && random.fraction() < ATTRACTIONS) this.attract();
    this.conclude(done && selection.cost <= ceiling, cost);
  }

  /** Tries a class's best other node, then doing without the class. Keeps only a gain. */
  improve(current: number): void {
    const { selection, completion } = this;
    const { firstNode } = selection.network;
    const { cost } = selection;
    completion.reach = REACH;
    completion.noise = 0;
    this.steps++;
    if (firstNode[current + 1] - firstNode[current] > 1) {
      const done = this.swap(current, -1, cost);
      if (this.conclude(done && selection.cost < cost, cost)) return;
    }
    if (selection.references[current] < 2 || this.isRoot[current]) return;
    const done = this.evict(current, cost, HOLES);
    this.conclude(done && selection.cost < cost, cost);
  }

  private conclude(kept: boolean, formerCost: number): boolean {
    this.steps += this.selection.journalLength;
    if (!kept) this.selection.restore(0, formerCost);
    return kept;
  }

  /** Gives a class the stated node, or for -1 the best one that it does not have now. */
  private swap(current: number, node: number, ceiling: number): boolean {
    const old = this.selection.choices[current];
    this.vacate(current);
    this.release(this.completion.reach / 2);
    // A stated node may be worth more than the ceiling allows, once other users follow it.
    const budget = node < 0 ? this.budget(ceiling) : Infinity;
    return this.finish(this.completion.fill(current, budget, node, old));
  }

  /** Makes all the users of a class do without it. A shared class is not saved until the last does. */
  private evict(current: number, ceiling: number, limit: number): boolean {
    if (this.selection.references[current] > limit) return false;
    this.ban(current);
    return this.finish(this.refill(ceiling, limit));
  }

  /** Chooses afresh for a connected patch of classes. */
  private rebuild(start: number, ceiling: number): boolean {
    const { selection, random, holes } = this;
    const { firstChild, children } = selection.network;
    const size = Math.min(2 + PATCH * random.scale(), MOST_HOLES);
    holes.push(start);
    const join = (current: number): void => {
      if (holes.length < size && selection.choices[current] >= 0 && random.below(4) > 0)
        holes.push(current);
    };
    for (let index = 0; index < holes.length; index++) {
      const current = holes[index];
      const node = selection.choices[current];
      if (node < 0) continue;
      for (let slot = selection.firstUse[current]; slot >= 0; slot = selection.nextUse[slot]) {
        join(selection.userAt[slot]);
      }
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) join(children[slot]);
      this.vacate(current);
    }
    this.completion.reach += 2 * holes.length;
    return this.finish(this.refill(ceiling, 0));
  }

  /** Offers the classes that the move has brought in to others, which may now share their cost. */
  private attract(): void {
    const { selection, random } = this;
    const { firstParent, parents, owners } = selection.network;
    const { choices } = selection;
    let tries = FOLLOWERS;
    this.completion.reach = REACH;
    this.completion.noise = 0;
    for (let entry = 0; entry < selection.journalLength && tries > 0; entry += 2) {
      const added = selection.journal[entry];
      if (selection.journal[entry + 1] >= 0 || this.wasChosen(added, entry)) continue;
      const count = firstParent[added + 1] - firstParent[added];
      const offset = random.below(count);
      for (let index = 0; index < Math.min(count, 64) && tries > 0; index++) {
        const node = parents[firstParent[added] + ((offset + index) % count)];
        const owner = owners[node];
        if (choices[added] < 0 || choices[owner] < 0 || choices[owner] === node) continue;
        const { cost, journalLength } = selection;
        tries--;
        if (this.swap(owner, node, cost) && selection.cost <= cost) continue;
        this.steps += selection.journalLength - journalLength;
        selection.restore(journalLength, cost);
      }
    }
  }

  /** Whether a class lost its node shortly before an entry of the journal. */
  private wasChosen(current: number, entry: number): boolean {
    const { journal } = this.selection;
    for (let earlier = Math.max(0, entry - 128); earlier < entry; earlier += 2) {
      if (journal[earlier] === current) return true;
    }
    return false;
  }

  /** Fills the holes in random order. One that cannot be filled is banned in turn, up to a limit. */
  private refill(ceiling: number, limit: number): boolean {
    const { selection, completion, holes } = this;
    const end = this.work + 10 * LONGEST;
    let spare = limit;
    this.release(completion.reach / 2);
    while (holes.length > 0) {
      const index = this.random.below(holes.length);
      const hole = holes[index];
      holes[index] = holes[holes.length - 1];
      holes.pop();
      if (this.work > end) return false;
      if (selection.references[hole] === 0 || selection.choices[hole] >= 0) continue;
      if (completion.fill(hole, this.budget(ceiling), -1, -1)) continue;
      spare -= selection.references[hole];
      if (spare < 0 || this.isRoot[hole]) return false;
      this.ban(hole);
      this.release(completion.reach / 2);
    }
    return true;
  }

  private ban(current: number): void {
    const { firstUse, userAt } = this.selection;
    this.completion.banned[current] = 1;
    this.touched.push(current);
    while (firstUse[current] >= 0) {
      this.holes.push(userAt[firstUse[current]]);
      this.vacate(userAt[firstUse[current]]);
    }
  }

  private budget(ceiling: number): number {
    return this.loose.length === 0 ? ceiling - this.selection.cost : Infinity;
  }

  /** Takes the node from a class. Its children are expected to be shared as widely as they were. */
  private vacate(current: number): void {
    const { choices, references, network } = this.selection;
    const { firstChild, children } = network;
    const { shares } = this.completion;
    const node = choices[current];
    this.selection.set(current, -1);
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      const child = children[slot];
      if (references[child] === 0) this.loose.push(child);
      else {
        shares[child] += 1;
        this.touched.push(child);
      }
    }
  }

  private release(limit: number): void {
    const { choices, references } = this.selection;
    for (let left = limit; left > 0; left--) {
      const current = this.loose.pop();
      if (current === undefined) return;
      if (references[current] === 0 && choices[current] >= 0) this.vacate(current);
    }
  }

  private finish(done: boolean): boolean {
    const { banned, shares } = this.completion;
    if (done) this.release(LONGEST);
    const whole = done && this.loose.length === 0;
    for (let current = this.touched.pop(); current !== undefined; current = this.touched.pop()) {
      banned[current] = 0;
      shares[current] = 1;
    }
    if (this.holes.length > 0) this.holes.length = 0;
    if (this.loose.length > 0) this.loose.length = 0;
    return whole;
  }
}
