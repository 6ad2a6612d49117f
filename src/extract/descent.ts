// A few sweeps of the local search's moves over the chosen classes, with work linear in the graph.

import type { Deadline } from './deadline.js';
import { Moves } from './moves.js';
import type { Network } from './network.js';
import { Random } from './random.js';
import { Selection } from './selection.js';
import { validate } from './validate.js';

const SWEEPS = 3;
/** Steps that the sweeps may take for each node. */
const STEPS_FOR_EACH_NODE = 16;
/** The cap on those steps, beyond one for each node. */
const MOST_STEPS = 1e6;
/** Steps between two looks at the clock. */
const BATCH = 50_000;
/** Building the indexes cannot be interrupted, and takes at most about this long for each node. */
const SETUP_SECONDS = 1e-6;
/** So much of the setup may fall after the deadline. */
const GRACE_SECONDS = 0.05;

export const hasTimeToSearch = ({ nodeCount }: Network, deadline: Deadline): boolean =>
  deadline.remaining + GRACE_SECONDS > SETUP_SECONDS * nodeCount;

/** If every chosen class has one node, there is no other extraction. */
export const hasRivals = ({ firstNode }: Network, choices: Int32Array): boolean =>
  choices.some((node, current) => node >= 0 && firstNode[current + 1] - firstNode[current] > 1);

/** Returns choices that cost no more than the given ones. */
export function descend(network: Network, choices: Int32Array, deadline?: Deadline): Int32Array {
  if (deadline && !hasTimeToSearch(network, deadline)) return choices;
  const start = validate(network, choices);
  if (!Number.isFinite(start.cost) || !hasRivals(network, start.choices)) return start.choices;
  const selection = new Selection(network);
  selection.load(start.choices);
  const moves = new Moves(selection, new Random());
  const { nodeCount } = network;
  const limit = nodeCount + Math.min(STEPS_FOR_EACH_NODE * nodeCount, MOST_STEPS);
  let nextLook = BATCH;
  for (let sweep = 0, before = Infinity; sweep < SWEEPS && selection.cost < before; sweep++) {
    before = selection.cost;
    for (const current of selection.members.slice(0, selection.size)) {
      if (selection.choices[current] >= 0) moves.improve(current);
      selection.journalLength = 0;
      if (moves.work > limit) return selection.choices;
      if (moves.work < nextLook) continue;
      if (deadline?.expired) return selection.choices;
      nextLook = moves.work + BATCH;
    }
  }
  return selection.choices;
}
