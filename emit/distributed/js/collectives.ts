// Collectives among simulated ranks. A rank reads only from the group that MPI would give it.
import { groupModes } from '../layout.js';
import type { Grid, Move, Reduction } from '../program.js';
import {
  type Block,
  coordinatesOf,
  copyBox,
  cursorAt,
  positionAlong,
  progressionLength,
  select,
} from './blocks.js';

/** Fills the block of one rank from the source's blocks in its group. */
export function receive(
  grid: Grid,
  move: Move,
  sources: readonly Block[],
  rank: number,
  block: Block,
): void {
  const { shape, distribution } = move.source;
  const group = groupModes(move);
  const sender = coordinatesOf(grid, rank);
  const allModes = [...grid.keys()];
  // Of two periods one divides the other, so what one sender gives is a progression in each mode.
  const periods = block.periods.map((period, mode) => Math.max(period, sources[0].periods[mode]));
  const firsts = shape.map(() => 0);

  const choose = (mode: number): void => {
    if (mode === shape.length) {
      const source = sources[positionAlong(grid, sender, allModes)];
      const extents = shape.map((end, m) => progressionLength(firsts[m], periods[m], end));
      return copyBox(extents, cursorAt(source, firsts, periods), cursorAt(block, firsts, periods));
    }
    const end = Math.min(shape[mode], periods[mode]);
    for (let first = block.shifts[mode]; first < end; first += block.periods[mode]) {
      firsts[mode] = first;
      let rest = first;
      for (const gridMode of distribution[mode]) {
        const owner = rest % grid[gridMode];
        if (group.includes(gridMode)) sender[gridMode] = owner;
        else if (sender[gridMode] !== owner)
          throw new Error(`${move.op}: rank ${rank} needs data from outside its group`);
        rest = (rest - owner) / grid[gridMode];
      }
      choose(mode + 1);
    }
  };
  if (block.data.length > 0) choose(0);
}

/** The ranks, split into the groups that differ only along the given grid modes. */
export function groupsAlong(grid: Grid, modes: readonly number[], rankCount: number): number[][] {
  const others = [...grid.keys()].filter((mode) => !modes.includes(mode));
  const groups: number[][] = [];
  for (let rank = 0; rank < rankCount; rank++)
    (groups[positionAlong(grid, coordinatesOf(grid, rank), others)] ??= []).push(rank);
  return groups;
}

/** Sums the partial results of one group, and gives each member its share of the sum. */
export function reduce(
  { accumulate }: Reduction,
  group: readonly number[],
  sources: readonly Block[],
  targets: readonly Block[],
): void {
  const data = sources[group[0]].data.slice();
  for (const member of group.slice(1)) {
    const addend = sources[member].data;
    for (let i = 0; i < data.length; i++) data[i] += addend[i];
  }
  const sum = { ...sources[group[0]], data };
  for (const member of group) select(sum, targets[member], accumulate);
}
