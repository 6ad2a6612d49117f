// One graph under search: its best extraction, and the core in which a better one must lie.

import { Allowance, withoutPause, type Deadline, type Steps } from '../deadline.js';
import { chooseGreedily } from '../greedy.js';
import type { Incumbent } from '../incumbent.js';
import { improveLocally } from '../local.js';
import { exclude, lift, presolve, unreduced, type Reduction } from '../presolve.js';
import { TreeSolver } from '../tree.js';
import { floorOf, type Network, varied } from '../network.js';
import { strengthen } from './necessity.js';

/** The greedy pass cannot be paused, so past this many nodes the tree pass stands in for it. */
const GREEDY_LIMIT = 1e5;

export class Problem {
  core: Reduction;

  constructor(readonly incumbent: Incumbent) {
    this.core = unreduced(incumbent.network);
  }

  /** Only extractions of the core that cost less than this are of interest. */
  get cutoff(): number {
    return this.incumbent.cutoff - this.core.offset;
  }

  offer(choices: Int32Array): void {
    this.incumbent.offer(lift(this.core, choices));
  }

  /** Offers the greedy extraction of the core under other costs. */
  *follow(costs: Float64Array): Steps<Int32Array> {
    const network = varied(this.core.network, costs, this.core.network.roots);
    const choices =
      network.nodeCount <= GREEDY_LIMIT
        ? chooseGreedily(network)
        : yield* chooseTrees(network, costs);
    this.offer(choices);
    return choices;
  }

  /** Offers the extraction that some nodes of the core form, or a repair if they form none. */
  prefer(isChosen: (node: number) => boolean): void {
    this.offer(withoutPause(chooseAmong(this.core.network, isChosen)));
  }

  /** An extraction of the core that is as near to the best one as the core allows. */
  project(): Steps<Int32Array> {
    return project(this.core, this.incumbent.best.choices);
  }

  /** Local search for a number of its turns, each some thousands of steps. */
  async polish(turns: number, deadline: Deadline, start?: Int32Array): Promise<void> {
    if (turns === 0 || this.incumbent.proven || deadline.expired) return;
    const choices = start ?? (await deadline.run(this.project()));
    this.offer(await improveLocally(this.core.network, choices, new Allowance(deadline, turns)));
  }

  /** Shrinks the core to the nodes whose bound is below the cutoff, if that is under `share` of them. */
  *eliminate(nodeBounds: Float64Array, share: number, thorough: boolean): Steps<boolean> {
    const { cutoff, incumbent } = this;
    const keep = new Uint8Array(nodeBounds.length).map((_, node) =>
      nodeBounds[node] < cutoff ? 1 : 0,
    );
    if (keep.reduce((sum, kept) => sum + kept, 0) >= share * keep.length) return false;
    const smaller = yield* presolve(yield* exclude(this.core, keep));
    if (smaller) this.adopt(thorough ? yield* strengthen(smaller) : smaller);
    else incumbent.raise(Infinity);
    return true;
  }

  adopt(core: Reduction): void {
    this.core = core;
    const { nodeCount, classCount } = core.network;
    if (nodeCount === 0) this.offer(new Int32Array(classCount));
    this.incumbent.raise(nodeCount === 0 ? Infinity : floorOf(core.network, core.offset));
  }
}

/** An extraction of a derived graph that keeps to the original's `choices` wherever it can. */
export function project(
  { network, origins, original }: Pick<Reduction, 'network' | 'origins' | 'original'>,
  choices: Int32Array,
): Steps<Int32Array> {
  return chooseAmong(network, (node) => choices[original.owners[origins[node]]] === origins[node]);
}

function chooseAmong(network: Network, isChosen: (node: number) => boolean): Steps<Int32Array> {
  const detours = network.costs.map((cost, node) => (isChosen(node) ? 0 : 1 + Math.abs(cost)));
  return chooseTrees(network, detours);
}

function* chooseTrees(network: Network, costs: Float64Array): Steps<Int32Array> {
  const solver = new TreeSolver(network);
  yield;
  solver.solve(costs);
  yield;
  return solver.choices;
}
