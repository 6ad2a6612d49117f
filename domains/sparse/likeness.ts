// A matrix's structure in round numbers. A search that sees only these has one answer for all
// matrices that are alike, so it can be remembered, and no result depends on what came before.
import type { Facts, Prices } from './cost.js';
import type { Structure } from './structure.js';
import { TILE_NAMES } from './variant.js';

/** The nearest of so many steps to each power of two. */
export const near = (value: number, steps: number): number =>
  2 ** (Math.round(Math.log2(value) * steps) / steps);

export function likenessOf(structure: Structure): Facts {
  const rows = near(structure.rows, 2);
  const inAllRows = (count: number, steps: number): number =>
    rows * near(count / structure.rows, steps);
  const entries = inAllRows(structure.entries, 4);
  const forAllEntries = (count: number): number => entries * near(count / structure.entries, 8);
  return {
    rows,
    entries,
    taps: structure.taps && near(structure.taps, 4),
    isNarrow: structure.isNarrow,
    tiles: (order, name) => forAllEntries(structure.tiles(order, name)),
    jumps: (order) => inAllRows(structure.jumps(order), 1),
    reach: (...block) => structure.reach(...block),
  };
}

/** JSON for all of a likeness that a search asks for, unless it samples cache blocks too. */
export function keyOf(facts: Facts, prices: Prices): unknown {
  if (prices.mayRepayBlocks()) return undefined;
  const { rows, entries, taps, isNarrow } = facts;
  const tiles =
    taps === undefined
      ? [...TILE_NAMES, 'symmetric' as const]
      : (['diagonal', 'ell', 'matrix-free'] as const);
  const orders = (['given', 'breadth-first'] as const)
    .slice(0, prices.mayRepayReordering() ? 2 : 1)
    .map((order) => [prices.scatter(order, 1), tiles.map((tile) => facts.tiles(order, tile))]);
  return [rows, entries, taps, isNarrow, orders];
}
