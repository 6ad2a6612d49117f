// An order of contractions as a binary tree. The first nodes are the operands, and the last is the root.
import { depthFirst } from '../../../src/depth-first.js';
import { holdersOf, MOST_ELEMENTS, type Network, priceOf, sizeOf } from './network.js';

export class Tree {
  readonly leaves: number;
  readonly root: number;
  readonly left: Int32Array;
  readonly right: Int32Array;
  readonly marks: Uint8Array;
  /** The indices of each node's tensor. */
  readonly legs: (readonly number[])[];
  readonly sizes: Float64Array;
  /** Of each node's own step. */
  readonly costs: Float64Array;
  /** While the tree is built: for each index, how many of the nodes that have no parent have it. */
  private readonly holding: number[];

  /** It is whole once `join` has been called for all but one of the operands. */
  constructor(readonly network: Network) {
    const { operands } = network;
    const nodes = 2 * operands.length - 1;
    this.leaves = operands.length;
    this.root = nodes - 1;
    this.left = new Int32Array(nodes);
    this.right = new Int32Array(nodes);
    this.marks = new Uint8Array(nodes);
    this.sizes = new Float64Array(nodes);
    this.costs = new Float64Array(nodes);
    this.legs = operands.map(({ legs }) => legs);
    this.holding = holdersOf(network).map(({ length }) => length);
    operands.forEach(({ legs, marks }, leaf) => {
      this.marks[leaf] = marks;
      this.sizes[leaf] = sizeOf(network, legs);
    });
  }

  /** ((A B) C) D */
  static asWritten(network: Network): Tree {
    const tree = new Tree(network);
    for (let leaf = 1, node = 0; leaf < tree.leaves; leaf++) node = tree.join(node, leaf);
    return tree;
  }

  get cost(): number {
    return this.costs.reduce((sum, cost) => sum + cost, 0);
  }

  /** The elements of the largest intermediate. */
  get largest(): number {
    return this.sizes.subarray(this.leaves, this.root).reduce((a, b) => Math.max(a, b), 0);
  }

  /** The legs that `join` would give. */
  joinedLegs(a: number, b: number): number[] {
    const [one, other] = [this.legs[a], this.legs[b]];
    const { holding, network } = this;
    const legs: number[] = [];
    for (const index of one)
      if (index < network.open || holding[index] > (other.includes(index) ? 2 : 1))
        legs.push(index);
    for (const index of other)
      if ((index < network.open || holding[index] > 1) && !one.includes(index)) legs.push(index);
    return legs;
  }

  /** Gives two nodes that have no parent a new one. */
  join(a: number, b: number): number {
    const legs = this.joinedLegs(a, b);
    for (const child of [a, b]) for (const index of this.legs[child]) this.holding[index]--;
    for (const index of legs) this.holding[index]++;
    const node = this.legs.length;
    this.set(node, a, b, legs);
    return node;
  }

  set(node: number, a: number, b: number, legs: readonly number[]): void {
    const { network } = this;
    let touched = this.sizes[a];
    for (const index of this.legs[b])
      if (!this.legs[a].includes(index)) touched *= network.extents[index];
    this.left[node] = a;
    this.right[node] = b;
    this.legs[node] = legs;
    this.marks[node] = this.marks[a] & this.marks[b];
    this.sizes[node] = sizeOf(network, legs);
    touched = Math.min(touched, MOST_ELEMENTS);
    this.costs[node] = priceOf(network, this.marks[node], touched, this.sizes[node]);
  }

  /** The inner nodes, each after its children. */
  steps(): number[] {
    const isInner = (node: number): boolean => node >= this.leaves;
    return depthFirst([this.root].filter(isInner), (node) =>
      [this.left[node], this.right[node]].filter(isInner),
    );
  }

  /** The same order, perhaps for other extents and prices. */
  copy(network = this.network): Tree {
    const tree = new Tree(network);
    const copies = Int32Array.from(this.left.keys());
    for (const node of this.steps())
      copies[node] = tree.join(copies[this.left[node]], copies[this.right[node]]);
    return tree;
  }
}
