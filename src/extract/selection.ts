// A choice of nodes that can be edited, and restored, in time proportional to the edit.
//
// A class is *chosen* if it has a node, and *demanded* if it is a root or a chosen node uses it.
// Between two moves of a search these are the same classes. Within a move, a demanded class with
// no node is a *hole*.

import type { Network } from './network.js';

export class Selection {
  readonly choices: Int32Array;
  /** How often the roots and the chosen nodes name each class. */
  readonly references: Int32Array;
  /** The chosen classes, in no order. */
  readonly members: Int32Array;
  size = 0;
  cost = 0;
  /** Pairs of a class and the choice that it had before, oldest first. */
  journal = new Int32Array(256);
  journalLength = 0;
  /** The uses of a class form a list of slots of `children`, which ends with -1. */
  readonly firstUse: Int32Array;
  readonly nextUse: Int32Array;
  /** The class whose node holds a slot. */
  readonly userAt: Int32Array;
  private readonly previousUse: Int32Array;
  private readonly positions: Int32Array;

  constructor(readonly network: Network) {
    const { classCount, children, roots } = network;
    this.choices = new Int32Array(classCount).fill(-1);
    this.references = new Int32Array(classCount);
    this.members = new Int32Array(classCount);
    this.positions = new Int32Array(classCount);
    this.firstUse = new Int32Array(classCount).fill(-1);
    this.nextUse = new Int32Array(children.length);
    this.previousUse = new Int32Array(children.length);
    this.userAt = new Int32Array(children.length);
    for (const root of roots) this.references[root]++;
  }

  /** Takes the given choices and sums their cost afresh, which also sheds rounding errors. */
  load(choices: Int32Array): void {
    let cost = 0;
    for (let current = 0; current < choices.length; current++) {
      const node = choices[current];
      if (node !== this.choices[current]) this.write(current, node);
      if (node >= 0) cost += this.network.costs[node];
    }
    this.cost = cost;
    this.journalLength = 0;
  }

  /** Gives a class a node, or -1 for none. Nothing is done about the classes below it. */
  set(current: number, node: number): void {
    if (this.journalLength === this.journal.length) {
      const longer = new Int32Array(2 * this.journalLength);
      longer.set(this.journal);
      this.journal = longer;
    }
    this.journal[this.journalLength++] = current;
    this.journal[this.journalLength++] = this.choices[current];
    this.write(current, node);
  }

  /** Returns to the moment at which the journal had this length and the choice had this cost. */
  restore(length: number, cost: number): void {
    const { journal } = this;
    for (let entry = this.journalLength - 2; entry >= length; entry -= 2) {
      this.write(journal[entry], journal[entry + 1]);
    }
    this.journalLength = length;
    this.cost = cost;
  }

  private write(current: number, node: number): void {
    const { firstChild, children, costs } = this.network;
    const { references, firstUse, nextUse, previousUse, members, positions } = this;
    const old = this.choices[current];
    this.choices[current] = node;
    if (old >= 0) {
      this.cost -= costs[old];
      for (let slot = firstChild[old]; slot < firstChild[old + 1]; slot++) {
        const previous = previousUse[slot];
        const next = nextUse[slot];
        references[children[slot]]--;
        if (previous < 0) firstUse[children[slot]] = next;
        else nextUse[previous] = next;
        if (next >= 0) previousUse[next] = previous;
      }
      const last = members[--this.size];
      members[positions[current]] = last;
      positions[last] = positions[current];
    }
    if (node < 0) return;
    this.cost += costs[node];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      const child = children[slot];
      const next = firstUse[child];
      references[child]++;
      firstUse[child] = slot;
      nextUse[slot] = next;
      previousUse[slot] = -1;
      if (next >= 0) previousUse[next] = slot;
      this.userAt[slot] = current;
    }
    positions[current] = this.size;
    members[this.size++] = current;
  }
}
