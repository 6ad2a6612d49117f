// Extractions in order of cost, by Lawler's partition. Once an extraction with the nodes n₁ … nₖ has
// been taken or rejected, what is left splits into k branches: the i-th keeps n₁ … nᵢ₋₁ and excludes
// nᵢ. Both are exclusions of nodes, so any extractor can search a branch.

import { InputError, NoImplementationError } from '../errors.js';
import type { Deadline } from './deadline.js';
import type { Extraction } from './graph.js';
import { conclude } from './incumbent.js';
import type { Network } from './network.js';
import { solve, type Task } from './solve.js';
import { walk } from './validate.js';

/**
 * Returns false or nothing to accept an extraction, and true to reject it. A list of its nodes
 * rejects it too, and with it every extraction that has them all.
 */
export type Rejection = (extraction: Extraction) => boolean | undefined | readonly number[];

/** Its parent's extractions that have `cut[0 … position - 1]` and lack `cut[position]`. */
interface Branch {
  readonly parent: Branch | undefined;
  readonly cut: readonly number[];
  readonly position: number;
  bound: number;
  best?: Extraction;
}

/** A branch may take this many times its even share of the time, since most need far less. */
const GENEROSITY = 4;

/** Up to `count` extractions that are not rejected, and at least one. */
export async function rank(
  task: Task,
  first: Extraction,
  count: number,
  reject: Rejection | undefined,
  deadline: Deadline,
): Promise<Extraction[]> {
  const open: Branch[] = [
    { parent: undefined, cut: [], position: -1, bound: first.lowerBound, best: first },
  ];
  const accepted: Extraction[] = [];
  const seen = new Set<string>();
  let rejected = 0;
  while (accepted.length < count) {
    const next = await cheapest(task, open, count - accepted.length, deadline);
    if (!next?.best) break;
    const lowerBound = open.reduce((least, { bound }) => Math.min(least, bound), next.best.cost);
    const extraction = conclude(next.best, lowerBound);
    open.splice(open.indexOf(next), 1);

    // Parents come first, so that keeping a node also keeps its class in use, and branches do not overlap.
    const nodes = walk(task.network, extraction.choices)
      .order.reverse()
      .map((used) => extraction.choices[used]);
    const key = nodes.join();
    const verdict = seen.has(key) || (reject?.(extraction) ?? false);
    if (verdict === false) accepted.push(extraction);
    else if (!seen.has(key)) rejected++;
    seen.add(key);
    if (accepted.length === count) break;
    const isWhole = typeof verdict === 'boolean';
    const cut = isWhole ? nodes : chosenAmong(nodes, verdict);
    cut.forEach((node, position) => {
      // In a whole extraction the node's class is in use, so it cannot go unless it has a rival.
      if (!isWhole || hasRival(task.network, node))
        open.push({ parent: next, cut, position, bound: next.bound });
    });
    next.best = undefined;
  }
  // A quick extractor, or one short of time, may find a cheaper extraction after a dearer one.
  if (accepted.length > 0) return accepted.sort((a, b) => a.cost - b.cost);
  const ending = open.length === 0 ? 'there are no others' : 'then the search was stopped';
  throw new NoImplementationError(
    `${rejected} extraction${rejected === 1 ? ' was' : 's were'} rejected, and ${ending}`,
  );
}

/** Searches the branches that could hold the cheapest extraction, and returns the one that does. */
async function cheapest(
  task: Task,
  open: Branch[],
  wanted: number,
  deadline: Deadline,
): Promise<Branch | undefined> {
  let leader = open.reduce<Branch | undefined>(
    (a, b) => (costOf(b) < costOf(a) ? b : a),
    undefined,
  );
  const unsearched = open.filter(({ best }) => !best).sort((a, b) => a.bound - b.bound);
  for (const [done, branch] of unsearched.entries()) {
    if (branch.bound >= costOf(leader) || !(await deadline.proceed())) break;
    const share = Math.min(1 / 2, GENEROSITY / (wanted * (unsearched.length - done)));
    const result = await solve(
      { ...task, allowed: nodesOf(task, branch) },
      deadline.portion(share),
    );
    if ('barrenRoot' in result) {
      open.splice(open.indexOf(branch), 1);
      continue;
    }
    branch.best = result;
    branch.bound = Math.max(branch.bound, result.lowerBound);
    if (result.cost < costOf(leader)) leader = branch;
  }
  return leader;
}

const costOf = (branch: Branch | undefined): number => branch?.best?.cost ?? Infinity;

function chosenAmong(nodes: readonly number[], cut: readonly number[]): number[] {
  const named = new Set(cut);
  const chosen = nodes.filter((node) => named.has(node));
  if (chosen.length === named.size) return chosen;
  throw new InputError(
    '"reject" must return true, false, or nodes of the extraction that it was given',
  );
}

function hasRival({ firstNode, owners }: Network, node: number): boolean {
  return firstNode[owners[node] + 1] - firstNode[owners[node]] > 1;
}

function nodesOf({ network, allowed }: Task, branch: Branch): Uint8Array {
  const { nodeCount, firstNode, owners } = network;
  const nodes = allowed?.slice() ?? new Uint8Array(nodeCount).fill(1);
  for (let level = branch; level.parent; level = level.parent) {
    for (const kept of level.cut.slice(0, level.position)) {
      nodes.fill(0, firstNode[owners[kept]], kept).fill(0, kept + 1, firstNode[owners[kept] + 1]);
    }
    nodes[level.cut[level.position]] = 0;
  }
  return nodes;
}
