// Presolve by what terms must contain. A class needs itself, and whatever all its nodes need; a node
// needs whatever any of its children does. The greatest solution of these equations is true of every
// finite term, by induction on the term. From it:
//
// - what a root needs becomes a root;
// - a node that needs its own class is bound to close a cycle;
// - a node goes if another of its class, with the terms for what only that one needs, costs no more.

import type { Steps } from '../deadline.js';
import { isMonotone, type Network, varied } from '../network.js';
import { exclude, presolve, type Reduction } from '../presolve.js';
import { TreeSolver } from '../tree.js';

/** The sets are bits, so their memory and time grow as classes times edges. */
const MOST_WORDS = 2e7;
const MOST_ROUNDS = 8;
/** Nodes tried in the place of each node, and classes priced for each of them. */
const RIVALS = 24;
const LONGEST_TERM = 48;

/** Takes a presolved graph, and repeats both presolves while they help each other. */
export function* strengthen(start: Reduction): Steps<Reduction> {
  let current = (yield* presolve(start, true)) ?? start;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { network } = current;
    if ((network.classCount / 32) * (network.nodeCount + network.children.length) > MOST_WORDS)
      break;
    const needs = new Needs(network);
    yield* needs.solve();
    const keep = yield* needs.findUseful();
    const roots = needs.findForced();
    if (roots.length === network.roots.length && keep.every(Boolean)) break;
    const rooted = { ...current, network: varied(network, network.costs, roots) };
    const next = yield* presolve(yield* exclude(rooted, keep), true);
    if (!next) throw new Error('presolve lost the last term of a root');
    current = next;
    if (current.network.nodeCount > 0.99 * network.nodeCount) break;
  }
  return current;
}

class Needs {
  private readonly words: number;
  private readonly sets: Int32Array;
  /** What the node last gathered needs. */
  private readonly gathered: Int32Array;
  private readonly trees: TreeSolver;
  private readonly visits: Int32Array;
  private visit = 0;

  constructor(private readonly network: Network) {
    this.words = Math.ceil(network.classCount / 32);
    this.sets = new Int32Array(this.words * network.classCount);
    this.gathered = new Int32Array(this.words);
    this.trees = new TreeSolver(network).solve(network.costs);
    this.visits = new Int32Array(network.classCount);
  }

  *solve(): Steps<void> {
    const { classCount, nodeCount, firstChild, firstParent, parents, owners } = this.network;
    const { sets, words, gathered } = this;
    const known = new Uint8Array(classCount);
    const waiting = firstChild.subarray(1).map((end, node) => end - firstChild[node]);
    const queued = new Uint8Array(nodeCount);
    let queue = Array.from(waiting.keys()).filter((node) => waiting[node] === 0);
    sets.fill(-1);
    for (let count = 1; queue.length > 0;) {
      const next: number[] = [];
      for (const node of queue) {
        if (count++ % 1024 === 0) yield;
        queued[node] = 0;
        const owner = owners[node];
        this.gather(node);
        gathered[owner >> 5] |= 1 << (owner & 31);
        let lost = 0;
        for (let word = 0, at = owner * words; word < words; word++, at++) {
          lost |= sets[at] & ~gathered[word];
          sets[at] &= gathered[word];
        }
        if (known[owner] && lost === 0) continue;
        for (let slot = firstParent[owner]; slot < firstParent[owner + 1]; slot++) {
          const parent = parents[slot];
          if (!known[owner]) waiting[parent]--;
          if (waiting[parent] > 0 || queued[parent]) continue;
          queued[parent] = 1;
          next.push(parent);
        }
        known[owner] = 1;
      }
      queue = next.sort((a, b) => a - b);
    }
  }

  findForced(): Int32Array {
    const { classCount, roots } = this.network;
    this.gathered.fill(0);
    for (const root of roots) this.include(root);
    return Int32Array.from({ length: classCount }, (_, current) => current).filter((current) =>
      this.isGathered(current),
    );
  }

  /** The cheapest trees always stay, so every replacement is made of nodes that stay. */
  *findUseful(): Steps<Uint8Array> {
    const { classCount, nodeCount, firstNode, costs } = this.network;
    const monotone = isMonotone(this.network);
    const keep = new Uint8Array(nodeCount);
    for (let current = 0; current < classCount; current++) {
      const best = this.trees.choices[current];
      const rivals = [best];
      keep[best] = 1;
      for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
        if (node % 512 === 511) yield;
        if (node === best) continue;
        this.gather(node);
        if (this.isGathered(current)) continue;
        if (monotone && rivals.some((rival) => this.fitsIn(rival, costs[node]))) continue;
        keep[node] = 1;
        if (rivals.length < RIVALS) rivals.push(node);
      }
    }
    return keep;
  }

  /** Whether a node and the cheapest trees below it fit a budget when the gathered classes are free. */
  private fitsIn(top: number, budget: number): boolean {
    const { firstChild, children, costs } = this.network;
    const { visits } = this;
    const visit = ++this.visit;
    const term = [top];
    let total = costs[top];
    for (const node of term) {
      for (let slot = firstChild[node]; slot < firstChild[node + 1] && total <= budget; slot++) {
        const child = children[slot];
        if (visits[child] === visit || this.isGathered(child)) continue;
        visits[child] = visit;
        total += costs[this.trees.choices[child]];
        term.push(this.trees.choices[child]);
      }
      if (total > budget || term.length > LONGEST_TERM) return false;
    }
    return true;
  }

  private gather(node: number): void {
    const { firstChild, children } = this.network;
    this.gathered.fill(0);
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      this.include(children[slot]);
    }
  }

  private include(current: number): void {
    const { gathered, sets, words } = this;
    for (let word = 0, at = current * words; word < words; word++) gathered[word] |= sets[at++];
  }

  private isGathered(current: number): boolean {
    return (this.gathered[current >> 5] & (1 << (current & 31))) !== 0;
  }
}
