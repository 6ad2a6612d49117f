// Trades time for memory: some summed indices are cut into blocks, and one loop goes over every
// choice of blocks. The order is then adapted to the extents that are left.
import type { Steps } from '../../../src/extract/deadline.js';
import { Random } from '../../../src/extract/random.js';
import { anneal } from './anneal.js';
import { improveSubtrees } from './exact.js';
import { UNSLICED } from './network.js';
import { movesFor } from './propose.js';
import type { Tree } from './tree.js';

const MOST_PASSES = 2 ** 31 - 1;
/** The share of a search's moves that goes into adapting an order. */
const EFFORT = 0.04;
const STRICTNESS = 6;

/**
 * An order whose largest intermediate is at most half as large. The extents of its network are those
 * of the blocks. There is none if the indices that would have to be cut are the result's, or `fixed`.
 */
export function* halved(start: Tree, fixed: ReadonlySet<number>): Steps<Tree | undefined> {
  const largest = start.largest / 2;
  let tree = start.copy({ ...start.network, largest: Infinity });
  while (tree.largest > largest) {
    const index = bestIndex(tree, largest, fixed);
    if (index === undefined) return undefined;
    tree = cut(tree, index);
    yield;
  }
  const adapted = tree.copy({ ...tree.network, largest });
  const random = new Random();
  yield* anneal(adapted, (EFFORT * movesFor(tree)) / tree.leaves, STRICTNESS, random);
  yield* improveSubtrees(adapted, random, 4);
  const priced = adapted.copy(tree.network);
  return priced.largest <= largest && priced.cost < tree.cost ? priced : tree;
}

/** Blocks divide an extent, so that none is padded. */
function leastFactor(extent: number): number {
  for (let factor = 2; factor * factor <= extent; factor++)
    if (extent % factor === 0) return factor;
  return extent;
}

/** The one that repeats the least work for what it takes off the intermediates that are too large. */
function bestIndex(tree: Tree, largest: number, fixed: ReadonlySet<number>): number | undefined {
  const { extents, open, passes } = tree.network;
  const { legs, left, right, sizes, costs, cost } = tree;
  const [spared, relief] = [0, 1].map(() => new Float64Array(extents.length));
  const factors = extents.map(leastFactor);
  for (let node = tree.leaves; node <= tree.root; node++) {
    for (const index of new Set([...legs[left[node]], ...legs[right[node]]]))
      spared[index] += costs[node];
    if (node === tree.root || sizes[node] <= largest) continue;
    for (const index of legs[node])
      relief[index] += Math.log(Math.min(factors[index], sizes[node] / largest));
  }
  let [best, least] = [undefined as number | undefined, Infinity];
  for (let index = open; index < extents.length; index++) {
    const factor = factors[index];
    if (relief[index] === 0 || fixed.has(index) || passes * factor > MOST_PASSES) continue;
    const repeated = Math.log(factor - ((factor - 1) * spared[index]) / cost);
    const score = (repeated + 0.01) / relief[index];
    if (score < least) [best, least] = [index, score];
  }
  return best;
}

function cut(tree: Tree, index: number): Tree {
  const { operands, extents, passes } = tree.network;
  const factor = leastFactor(extents[index]);
  return tree.copy({
    ...tree.network,
    operands: operands.map(({ legs, marks }) => ({
      legs,
      marks: legs.includes(index) ? marks & ~UNSLICED : marks,
    })),
    extents: extents.with(index, extents[index] / factor),
    passes: passes * factor,
  });
}
