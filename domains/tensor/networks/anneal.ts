// Simulated annealing on a tree, whose one move is (A B) C = (A C) B.
import type { Steps } from '../../../src/extract/deadline.js';
import type { Random } from '../../../src/extract/random.js';
import { MOST_ELEMENTS, priceOf } from './network.js';
import type { Tree } from './tree.js';

/** A move that makes its two steps r times as dear is taken with probability r ^ -strictness. */
const LAST_STRICTNESS = 24;

/** A sweep tries one move at each node. Strictness rises from `first` on. */
export function* anneal(tree: Tree, sweeps: number, first: number, random: Random): Steps<void> {
  const sweep = sweeper(tree, random);
  for (let count = 0; count < sweeps; count++) {
    sweep(first * (LAST_STRICTNESS / first) ** (count / sweeps));
    if (count % 8 === 0) yield;
  }
}

function sweeper(tree: Tree, random: Random): (strictness: number) => void {
  const { network, left, right, legs, sizes, costs, marks, leaves, root } = tree;
  const extents = Float64Array.from(network.extents);
  // A move has three stamps: for the legs of its top, for those of B, and for those that it has met.
  const stamps = new Int32Array(extents.length);
  const kept = new Int32Array(extents.length);
  let stamp = 0;

  function rotate(top: number, strictness: number): void {
    const choice = random.below(4);
    const isLeft = right[top] < leaves || (left[top] >= leaves && choice < 2);
    const pair = isLeft ? left[top] : right[top];
    if (pair < leaves) return;
    const c = isLeft ? right[top] : left[top];
    const a = choice & 1 ? left[pair] : right[pair];
    const b = choice & 1 ? right[pair] : left[pair];

    stamp += 3;
    for (const index of legs[top]) stamps[index] = stamp;
    for (const index of legs[b]) stamps[index] = stamp + 1;
    let count = 0;
    let size = 1;
    let below = 1;
    let above = sizes[b];
    for (let side = 0; side < 2; side++) {
      for (const index of legs[side === 0 ? a : c]) {
        const seen = stamps[index] - stamp;
        if (seen === 2) continue;
        stamps[index] = stamp + 2;
        below *= extents[index];
        if (seen < 0) continue;
        kept[count++] = index;
        size *= extents[index];
        if (seen === 0) above *= extents[index];
      }
    }
    size = Math.min(size, MOST_ELEMENTS);
    const lower = priceOf(network, marks[a] & marks[c], Math.min(below, MOST_ELEMENTS), size);
    const upper = priceOf(network, marks[top], Math.min(above, MOST_ELEMENTS), sizes[top]);
    const ratio = (lower + upper) / (costs[pair] + costs[top]);
    if (ratio > 1 && strictness * Math.log(ratio) > -Math.log(random.fraction())) return;

    const own = new Array<number>(count);
    for (let at = 0; at < count; at++) own[at] = kept[at];
    legs[pair] = own;
    left[pair] = a;
    right[pair] = c;
    marks[pair] = marks[a] & marks[c];
    sizes[pair] = size;
    costs[pair] = lower;
    left[top] = pair;
    right[top] = b;
    costs[top] = upper;
  }

  return (strictness) => {
    for (let node = root; node >= leaves; node--) rotate(node, strictness);
  };
}
