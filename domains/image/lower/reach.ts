// How far the loops of a pass look around a point: the halos of what is kept in rows, and the margins
// outside which the border matters.
import { match } from 'ts-pattern';
import type { Box, Node } from '../pipeline.js';
import type { Pass } from '../schedule.js';

/** On each axis, the offsets from `-before` up to `after`. */
export type Reach = Box;

export const noReach = (rank: number): Reach => {
  const zeros = Array.from({ length: rank }, () => 0);
  return { before: zeros, after: zeros };
};

const combine =
  (operation: (a: number, b: number) => number) =>
  (a: Reach, b: Reach): Reach => ({
    before: a.before.map((own, axis) => operation(own, b.before[axis])),
    after: a.after.map((own, axis) => operation(own, b.after[axis])),
  });

export const widest = combine(Math.max);
export const narrowest = combine(Math.min);
const isSame = (a: Reach, b: Reach): boolean =>
  String([a.before, a.after]) === String([b.before, b.after]);
export const added = combine((a, b) => a + b);

/** @param atBorder There a step may end anywhere on its way, and a mirror may turn it round. */
function stepOf(node: Node, rank: number, atBorder: boolean): Reach {
  return match(node)
    .with({ op: 'conv' }, ({ mask }) => {
      const radii = mask.shape.map((side) => side >> 1);
      return { before: radii, after: radii };
    })
    .with({ op: 'shift' }, ({ offset, boundary }) => {
      const exact = { before: offset.map((step) => -step), after: offset };
      if (!atBorder) return exact;
      return widest(
        exact,
        boundary === 'mirror' ? { before: offset, after: exact.before } : noReach(rank),
      );
    })
    .otherwise(() => noReach(rank));
}

/** One innermost loop: that of the results, or of some images that are kept in rows. */
export interface Stage {
  readonly roots: readonly number[];
  /** What it may read from rows that are kept. */
  readonly kept: ReadonlySet<number>;
  /** Around a tile, what it must compute. */
  readonly halo: Reach;
  /** Of the image, where it may meet the border. */
  readonly margin: Reach;
  /** Where it uses each node in the interior. */
  readonly reaches: ReadonlyMap<number, Reach>;
}

/** What the readers of an image need of its rows. */
export interface Demand {
  readonly halo: Reach;
  /** How many rows before the newest are still read. */
  readonly history: number;
}

/**
 * The stages in running order, so the results come last. Images with one halo share a stage, and so
 * their loads, unless one needs the other.
 */
export function stagesOf(
  nodes: readonly Node[],
  pass: Pass,
  rank: number,
): { stages: Stage[]; demands: Map<number, Demand> } {
  const isLoaded = (id: number, kept: ReadonlySet<number>): boolean =>
    kept.has(id) || pass.sources.includes(id);
  const keptFor = (roots: readonly number[]): Set<number> =>
    new Set(pass.rows.filter((id) => roots === pass.results || !roots.includes(id)));
  function walk(roots: readonly number[], atBorder: boolean): Map<number, Reach> {
    const kept = keptFor(roots);
    const reaches = new Map(roots.map((root) => [root, noReach(rank)]));
    for (let id = Math.max(...roots); id >= 0; id--) {
      const own = reaches.get(id);
      if (!own || isLoaded(id, kept)) continue;
      const next = added(own, stepOf(nodes[id], rank, atBorder));
      for (const operand of nodes[id].operands)
        reaches.set(operand, widest(next, reaches.get(operand) ?? next));
    }
    return reaches;
  }

  // Backwards from the results. A reader is known by the position of its group.
  const groups = [{ roots: pass.results, halo: noReach(rank) }];
  const needs = new Map<number, { halo: Reach; oldest: number; reader: number }>();
  function read(roots: readonly number[], reader: number): void {
    const { halo } = groups[reader];
    const kept = keptFor(roots);
    for (const [id, reach] of walk(roots, true)) {
      if (!kept.has(id)) continue;
      const known = needs.get(id) ?? { halo, oldest: Infinity, reader };
      needs.set(id, {
        halo: widest(added(halo, reach), known.halo),
        oldest: Math.min(halo.after[0] - reach.before[0], known.oldest),
        reader: Math.max(reader, known.reader),
      });
    }
  }
  read(pass.results, 0);
  const demands = new Map<number, Demand>();
  for (const id of pass.rows.toReversed()) {
    const need = needs.get(id);
    if (!need) continue;
    const { halo, oldest, reader } = need;
    demands.set(id, { halo, history: halo.after[0] - oldest });
    let at = groups.findIndex((group, position) => position > reader && isSame(group.halo, halo));
    if (at < 0) at = groups.push({ roots: [], halo }) - 1;
    groups[at].roots = [id, ...groups[at].roots];
    read([id], at);
  }

  const stages = groups.reverse().map(({ roots, halo }) => {
    const [kept, reaches] = [keptFor(roots), walk(roots, false)];
    const margin = [...reaches].reduce((most, [id, reach]) => {
      const node = nodes[id];
      return widest(
        most,
        node.op === 'within' && !isLoaded(id, kept) ? added(reach, node.box) : reach,
      );
    }, noReach(rank));
    return { roots, kept, halo, margin, reaches };
  });
  return { stages, demands };
}
