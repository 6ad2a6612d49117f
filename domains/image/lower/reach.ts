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
const added = combine((a, b) => a + b);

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
      return widest(exact, boundary === 'mirror' ? { before: offset, after: exact.before } : noReach(rank));
    })
    .otherwise(() => noReach(rank));
}

/** One innermost loop: that of the results, or of one image that is kept in rows. */
export interface Stage {
  readonly roots: readonly number[];
  /** What it reads from rows that are kept. */
  readonly kept: ReadonlySet<number>;
  /** Around a tile, what it must compute. */
  readonly halo: Reach;
  /** Of the image, where it may meet the border. */
  readonly margin: Reach;
  /** Where it uses each node in the interior. */
  readonly reaches: ReadonlyMap<number, Reach>;
  /** How many rows before its newest are still read. */
  readonly history: number;
}

/** In running order, so the results come last. */
export function stagesOf(nodes: readonly Node[], pass: Pass, rank: number): Stage[] {
  const halos = new Map<number, Reach>();
  const oldest = new Map<number, number>();

  function stage(roots: readonly number[], kept: ReadonlySet<number>, halo: Reach): Omit<Stage, 'history'> {
    const walk = (atBorder: boolean): Map<number, Reach> => {
      const reaches = new Map(roots.map((root) => [root, noReach(rank)]));
      for (let id = Math.max(...roots); id >= 0; id--) {
        const [node, own] = [nodes[id], reaches.get(id)];
        if (!own || kept.has(id) || pass.sources.includes(id)) continue;
        const next = added(own, stepOf(node, rank, atBorder));
        for (const operand of node.operands) reaches.set(operand, widest(next, reaches.get(operand) ?? next));
      }
      return reaches;
    };
    for (const [id, reach] of walk(true)) {
      if (!kept.has(id)) continue;
      halos.set(id, widest(added(halo, reach), halos.get(id) ?? halo));
      oldest.set(id, Math.min(halo.after[0] - reach.before[0], oldest.get(id) ?? Infinity));
    }
    const reaches = walk(false);
    const margin = [...reaches].reduce((most, [id, reach]) => {
      const node = nodes[id];
      const isTested = node.op === 'within' && !kept.has(id) && !pass.sources.includes(id);
      return widest(most, isTested ? added(reach, node.box) : reach);
    }, noReach(rank));
    return { roots, kept, halo, margin, reaches };
  }

  const stages = [{ ...stage(pass.results, new Set(pass.rows), noReach(rank)), history: 0 }];
  for (const id of pass.rows.toReversed()) {
    const halo = halos.get(id);
    if (!halo) continue;
    const history = halo.after[0] - (oldest.get(id) ?? 0);
    stages.push({ ...stage([id], new Set(pass.rows.filter((row) => row < id)), halo), history });
  }
  return stages.reverse();
}
