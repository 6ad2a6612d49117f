// Proposes a few good orders for a network. The work that it does depends on the network alone.
import { NoImplementationError } from '../../../src/errors.js';
import { type Steps, withoutPause } from '../../../src/extract/deadline.js';
import { Random } from '../../../src/extract/random.js';
import { anneal } from './anneal.js';
import { improveSubtrees } from './exact.js';
import { greedyTree } from './greedy.js';
import { MOST_ELEMENTS, type Network } from './network.js';
import { partitionTree } from './partition.js';
import { Tree } from './tree.js';

const MOST_TREES = 3;
/** An order that is this much worse than the best has little to give to it. */
const WORST_RATIO = 2;

/**
 * The moves that annealing gets. A cheap product gets few, since no order could save the time of
 * more, and so does one of few operands, which has few orders.
 */
const MOVES = { leastPerOperand: 1000, perMultiplication: 0.25, mostPerTriple: 10, most: 2e7 };
/** The sweeps of a round double, so that a time limit finds some rounds finished. */
const SWEEPS = { first: 32, most: 8192 };
/** Each round starts from the best of one new order, and one more for every so many sweeps. */
const SWEEPS_PER_START = 256;
/** Where annealing starts: the lower, the less of the order that it starts from is left. */
const STRICTNESS = { least: 2, most: 8 };

/** The order that needs no search: the greedy one, or the written one. */
export function firstTree(network: Network): Tree {
  const [greedy, written] = [withoutPause(greedyTree(network)), Tree.asWritten(network)];
  const tree = written.cost < greedy.cost ? written : greedy;
  if (tree.largest < MOST_ELEMENTS) return tree;
  throw new NoImplementationError(
    `a product of ${tree.leaves} factors is too densely connected: its greedy order has an intermediate of over ${MOST_ELEMENTS} elements`,
  );
}

export class Proposals {
  /** Cheapest first. There is always one. */
  trees: readonly Tree[];
  /** Whether the best is no longer the first. */
  hasImproved = false;
  private readonly random = new Random();

  constructor(private readonly network: Network) {
    this.trees = [firstTree(network)];
  }

  /** It may be abandoned at any step. @param effort The share of the usual moves. */
  *search(effort: number): Steps<void> {
    const { network, random } = this;
    const { length } = network.operands;
    // A short time limit gains most from this.
    this.offer(yield* partitionTree(network, random));
    yield* this.polish(this.trees[0].copy());
    let spent = 0;
    for (let round = 0; spent < effort * movesFor(this.trees[0]); round++) {
      const left = Math.ceil((effort * movesFor(this.trees[0]) - spent) / length);
      const sweeps = Math.min(SWEEPS.first * 2 ** Math.floor(round / 3), SWEEPS.most, left);
      const tree = round % 3 === 2 ? this.trees[0].copy() : yield* this.start(round, sweeps);
      const { least, most } = STRICTNESS;
      yield* anneal(tree, sweeps, least * (most / least) ** random.fraction(), random);
      yield* this.polish(tree);
      spent += length * (sweeps + SWEEPS_PER_START);
    }
  }

  private *start(round: number, sweeps: number): Steps<Tree> {
    const make = round % 3 === 0 ? partitionTree : greedyTree;
    let best = yield* make(this.network, this.random);
    for (let count = SWEEPS_PER_START; count <= sweeps; count += SWEEPS_PER_START) {
      const tree = yield* make(this.network, this.random);
      if (tree.cost < best.cost) best = tree;
    }
    return best;
  }

  private *polish(tree: Tree): Steps<void> {
    yield* improveSubtrees(tree, this.random, 4);
    this.offer(tree);
  }

  private offer(tree: Tree): void {
    if (this.trees.some(({ cost }) => cost === tree.cost)) return;
    this.hasImproved ||= tree.cost < this.trees[0].cost;
    const ranked = [...this.trees, tree].sort((a, b) => a.cost - b.cost).slice(0, MOST_TREES);
    this.trees = ranked.filter(({ cost }) => cost <= WORST_RATIO * ranked[0].cost);
  }
}

export function movesFor({ leaves, cost }: Tree): number {
  const most = Math.min(MOVES.mostPerTriple * leaves ** 3, MOVES.most);
  return Math.max(MOVES.leastPerOperand * leaves, Math.min(MOVES.perMultiplication * cost, most));
}
