// Large-neighbourhood search: free a few neighbouring regions of the best extraction, hold the rest,
// and solve the small graph that is left by the same bound and dynamic program as the whole.

import type { Deadline } from '../deadline.js';
import { canSweep, Frontier, type SweepLimits } from './frontier.js';
import type { Incumbent } from '../incumbent.js';
import { type Network, varied } from '../network.js';
import { exclude, lift, presolve, unreduced } from '../presolve.js';
import { findRegions, type Regions } from './regions.js';
import { Relaxation } from './relaxation.js';
import { walk } from '../validate.js';

const STEPS = 12;
const MUCH_USED = 5;
const SWEEP: SweepLimits = { width: 48, terminals: 9, work: 1e7 };

/**
 * Covers the extraction with windows of `size` regions, again and again while that improves it.
 * The graph's unfolding must be complete.
 */
export async function improveByWindows(
  incumbent: Incumbent,
  size: number,
  deadline: Deadline,
): Promise<void> {
  const regions = findRegions(incumbent.network);
  /** How many windows have held each region since it last changed. */
  const visits = new Int32Array(regions.count);
  const tried = new Set<string>();
  for (let pending = true; pending;) {
    pending = false;
    await rerouteInputs(incumbent, regions, deadline);
    for (let seed = 0; seed < incumbent.network.classCount; seed++) {
      const before = incumbent.best.choices;
      if (before[seed] < 0 || visits[regions.regionOf[seed]] >= 2) continue;
      if (incumbent.proven || !(await deadline.proceed())) return;
      const window = growWindow(incumbent.network, regions, before, seed, size);
      for (const region of window) visits[region]++;
      const key = [...window].sort().join();
      if (tried.has(key)) continue;
      tried.add(key);
      await solveWindow(incumbent, regions, window, deadline);
      incumbent.best.choices.forEach((node, current) => {
        if (node === before[current]) return;
        visits[regions.regionOf[current]] = 0;
        tried.clear();
        pending = true;
      });
    }
  }
}

/** Solves the Steiner tree of each much-used region by itself, as no other window frees an input. */
async function rerouteInputs(
  incumbent: Incumbent,
  regions: Regions,
  deadline: Deadline,
): Promise<void> {
  for (let region = 0; region < regions.count; region++) {
    const members = regions.members.subarray(regions.first[region], regions.first[region + 1]);
    const used = members.filter((member) => incumbent.best.choices[member] >= 0).length;
    if (used < MUCH_USED || !(await deadline.proceed())) continue;
    await solveWindow(incumbent, regions, new Set([region]), deadline);
  }
}

/** The regions nearest to a class along the edges of the extraction, in either direction. */
function growWindow(
  { firstChild, children, firstParent, parents, owners }: Network,
  { regionOf }: Regions,
  choices: Int32Array,
  seed: number,
  size: number,
): Set<number> {
  const window = new Set<number>();
  const reached = new Set([seed]);
  for (const current of reached) {
    const node = choices[current];
    const operands = children.subarray(firstChild[node], firstChild[node + 1]);
    // A region is freed through the node that computes it. Inputs, which many use, stay held.
    if (operands.some((child) => regionOf[child] !== regionOf[current])) {
      if (window.add(regionOf[current]).size === size) break;
    }
    for (const child of operands) reached.add(child);
    for (const parent of parents.subarray(firstParent[current], firstParent[current + 1])) {
      if (choices[owners[parent]] === parent) reached.add(owners[parent]);
    }
  }
  return window;
}

async function solveWindow(
  incumbent: Incumbent,
  regions: Regions,
  window: Set<number>,
  deadline: Deadline,
): Promise<void> {
  const { keep, roots } = holdTheRest(incumbent.network, regions, incumbent.best.choices, window);
  const held = await deadline.run(
    exclude(unreduced(varied(incumbent.network, incumbent.network.costs, roots)), keep),
  );
  const reduction = await deadline.run(presolve(held));
  if (!reduction) return;
  const relaxation = await deadline.run(Relaxation.of(reduction.network));
  if (!canSweep(relaxation)) return;
  const cutoff = incumbent.cutoff - reduction.offset;
  for (let step = 0; step < STEPS && relaxation.bound < cutoff; step++) {
    await deadline.run(relaxation.step());
  }
  if (relaxation.bound >= cutoff) return;
  const frontier = new Frontier(relaxation);
  for (const once of [true, false]) {
    const { choices, horizon } = await frontier.sweep(
      incumbent.cutoff - reduction.offset,
      once ? { ...SWEEP, once, width: 8 } : SWEEP,
      deadline,
    );
    if (choices) incumbent.offer(lift(reduction, choices));
    if (horizon + reduction.offset >= incumbent.cutoff) return;
  }
}

/**
 * Outside the window, the chosen nodes that leave a region are held, with the steps that serve them.
 * Other steps stay open everywhere, and so do the regions that the extraction does not use.
 */
function holdTheRest(
  network: Network,
  { count, regionOf }: Regions,
  choices: Int32Array,
  window: Set<number>,
): { keep: Uint8Array; roots: Int32Array } {
  const { classCount, nodeCount, firstChild, children, owners } = network;
  const staysInside = (node: number): boolean =>
    firstChild[node] === firstChild[node + 1] ||
    regionOf[children[firstChild[node]]] === regionOf[owners[node]];
  const closed = new Uint8Array(count);
  const needed = new Uint8Array(classCount);
  const held = new Uint8Array(classCount);
  const roots: number[] = [];
  for (const current of walk(network, choices).order.reverse()) {
    const node = choices[current];
    if (window.has(regionOf[current])) continue;
    closed[regionOf[current]] = 1;
    if (staysInside(node) && !needed[current]) continue;
    held[current] = 1;
    roots.push(current);
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++)
      needed[children[slot]] = 1;
  }
  const keep = new Uint8Array(nodeCount);
  for (let node = 0; node < nodeCount; node++) {
    const owner = owners[node];
    const open = !held[owner] && (!closed[regionOf[owner]] || staysInside(node));
    if (open || choices[owner] === node) keep[node] = 1;
  }
  return { keep, roots: Int32Array.from(new Set([...network.roots, ...roots])) };
}
