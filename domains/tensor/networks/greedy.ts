// Orders from the bottom up: the pair that shrinks most goes first.
import type { Steps } from '../../../src/extract/deadline.js';
import { Heap } from '../../../src/extract/heap.js';
import type { Random } from '../../../src/extract/random.js';
import { type Network, sizeOf } from './network.js';
import { Tree } from './tree.js';

/** An index that many operands have makes a pair of each with so many others. */
const MOST_PARTNERS = 6;

/** Without `random`, it is the plain greedy order. With it, each call weighs and errs in its own way. */
export function* greedyTree(network: Network, random?: Random): Steps<Tree> {
  const tree = new Tree(network);
  const { sizes, legs, root } = tree;
  const relief = random ? 4 ** (2 * random.fraction() - 1) : 1;
  const noise = random ? 100 ** -random.fraction() : 0;
  const holders = network.extents.map((): number[] => []);
  const isJoined = new Uint8Array(root + 1);
  const pairs = new Heap();

  function enter(node: number): void {
    const partners = new Set(legs[node].flatMap((index) => holders[index].slice(-MOST_PARTNERS)));
    for (const other of partners) {
      const size = sizeOf(network, tree.joinedLegs(node, other));
      const growth = size - relief * (sizes[node] + sizes[other]);
      const error = random ? noise * Math.log(random.scale()) : 0;
      pairs.push(node * root + other, Math.sign(growth) * Math.log1p(Math.abs(growth)) - error);
    }
    for (const index of legs[node]) holders[index].push(node);
  }

  for (let leaf = 0; leaf < tree.leaves; leaf++) enter(leaf);
  while (pairs.size > 0) {
    const pair = pairs.pop();
    const [a, b] = [pair % root, Math.floor(pair / root)];
    if (isJoined[a] || isJoined[b]) continue;
    for (const node of [a, b]) {
      isJoined[node] = 1;
      for (const index of legs[node]) holders[index].splice(holders[index].indexOf(node), 1);
    }
    const node = tree.join(a, b);
    if (node < root) enter(node);
    yield;
  }
  // What is left has no index in common, and the smallest go first.
  const rest = new Heap();
  for (const node of legs.keys()) if (!isJoined[node]) rest.push(node, sizes[node]);
  while (rest.size > 1) {
    const node = tree.join(rest.pop(), rest.pop());
    rest.push(node, sizes[node]);
  }
  return tree;
}
