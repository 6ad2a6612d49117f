// The best order of a few operands, by dynamic programming over their subsets, which are bit masks.
import type { Steps } from '../../../src/extract/deadline.js';
import type { Random } from '../../../src/extract/random.js';
import { type Network, weightOf } from './network.js';
import type { Tree } from './tree.js';

export interface Subsets {
  /** The least cost of each subset, and one side of its last contraction. */
  readonly costs: Float64Array;
  readonly sides: Int32Array;
  /** The least cost of the whole, for each side of its last contraction. */
  readonly splits: readonly { readonly side: number; readonly cost: number }[];
  /** For each index, the operands that have it. */
  readonly holders: ReadonlyMap<number, number>;
}

/** @param isOpen Whether the result has an index. */
export function orderSubsets(network: Network, isOpen: (index: number) => boolean): Subsets {
  const { operands, extents, traffic } = network;
  const all = (1 << operands.length) - 1;
  const holders = new Map<number, number>();
  const marks = new Uint8Array(all + 1).fill(0xff);
  operands.forEach(({ legs, marks: own }, at) => {
    for (const index of legs) holders.set(index, (holders.get(index) ?? 0) | (1 << at));
    for (let set = 0; set < 1 << at; set++) marks[set | (1 << at)] = marks[set] & own;
  });
  // For each subset, the size of all its indices, and of those that are summed within it.
  const [touched, summed] = [0, 1].map(() => new Float64Array(all + 1).fill(1));
  for (const [index, held] of holders) {
    const extent = extents[index];
    for (let set = 1; set <= all; set++) if (held & set) touched[set] *= extent;
    if (isOpen(index)) continue;
    for (let set = held; set <= all; set = (set + 1) | held) summed[set] *= extent;
  }
  const [costs, sides] = [new Float64Array(all + 1), new Int32Array(all + 1)];
  const splits: { side: number; cost: number }[] = [];
  for (let set = 1; set <= all; set++) {
    const rest = set & (set - 1);
    if (rest === 0) continue;
    const share = weightOf(network, marks[set], touched[set] / summed[set], summed[set] > 1);
    const stored = (traffic * touched[set]) / summed[set];
    costs[set] = Infinity;
    for (let side = rest; side > 0; side = (side - 1) & rest) {
      const step = touched[set] / summed[side] / summed[set ^ side] + stored;
      const cost = costs[side] + costs[set ^ side] + share * step;
      if (set === all) splits.push({ side, cost });
      if (!(cost < costs[set])) continue;
      costs[set] = cost;
      sides[set] = side;
    }
  }
  return { costs, sides, splits, holders };
}

const SUBTREE_OPERANDS = 8;
/** A step with less than this share of the mean cost is not worth a look. */
const NEGLIGIBLE = 0.01;

/** Orders the top of each subtree exactly, again and again while that helps. */
export function* improveSubtrees(tree: Tree, random: Random, rounds: number): Steps<void> {
  for (let round = 0; round < rounds; round++) {
    const before = tree.cost;
    const least = (NEGLIGIBLE * before) / tree.leaves;
    for (let node = tree.leaves; node <= tree.root; node++) {
      improveSubtree(tree, node, least, random);
      yield;
    }
    if (tree.cost >= before) return;
  }
}

function improveSubtree(tree: Tree, top: number, least: number, random: Random): void {
  const { left, right, legs, costs, leaves } = tree;
  const [inner, tips] = [[] as number[], [top]];
  while (tips.length < SUBTREE_OPERANDS) {
    const keys = tips.map((node) => (node < leaves ? 0 : costs[node] * random.scale()));
    const at = keys.indexOf(Math.max(...keys));
    const node = tips[at];
    if (node < leaves) break;
    inner.push(node);
    tips.splice(at, 1, left[node], right[node]);
  }
  const cost = inner.reduce((sum, node) => sum + costs[node], 0);
  if (inner.length < 2 || cost < least) return;
  const open = new Set(legs[top]);
  const operands = tips.map((node) => ({ legs: legs[node], marks: tree.marks[node] }));
  const best = orderSubsets({ ...tree.network, operands }, (index) => open.has(index));
  const all = (1 << tips.length) - 1;
  if (!(best.costs[all] < cost * (1 - 1e-9))) return;

  const rebuild = (set: number): number => {
    if ((set & (set - 1)) === 0) return tips[31 - Math.clz32(set)];
    const node = inner.shift() as number;
    const own: number[] = [];
    for (const [index, held] of best.holders)
      if (held & set && (held & ~set || open.has(index))) own.push(index);
    tree.set(node, rebuild(best.sides[set]), rebuild(set ^ best.sides[set]), own);
    return node;
  };
  rebuild(all);
}
