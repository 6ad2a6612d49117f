// Collectives among simulated ranks. A rank reads only from the group that MPI would give it.
import { groupModes, product } from '../layout.js';
import type { Grid, Move, Reduction } from '../program.js';
import {
  type Block,
  coordinatesOf,
  copyBox,
  type Cursor,
  cursorAt,
  positionAlong,
  progressionLength,
} from './blocks.js';

/** Copies, or adds, the sum of some boxes to another, in rounds that fit in a message buffer. */
function relay(
  extents: readonly number[],
  sources: readonly Cursor[],
  target: Cursor,
  buffer: Float64Array,
  add = false,
): void {
  if (buffer.length === 0)
    return sources.forEach((source, n) => copyBox(extents, source, target, add || n > 0));
  if (product(extents) <= buffer.length) {
    const strides = extents.map((_, mode) => product(extents.slice(0, mode)));
    const message = { data: buffer, offset: 0, strides };
    sources.forEach((source, n) => copyBox(extents, source, message, n > 0));
    return copyBox(extents, message, target, add);
  }
  const mode = extents.findLastIndex((extent) => extent > 1);
  const half = Math.ceil(extents[mode] / 2);
  const later = (at: Cursor): Cursor => ({ ...at, offset: at.offset + half * at.strides[mode] });
  relay(extents.with(mode, half), sources, target, buffer, add);
  relay(extents.with(mode, extents[mode] - half), sources.map(later), later(target), buffer, add);
}

/** Fills the block of one rank from the source's blocks in its group. */
export function receive(
  grid: Grid,
  move: Move,
  sources: readonly Block[],
  rank: number,
  block: Block,
  buffer: Float64Array,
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
      const from = cursorAt(source, firsts, periods);
      return relay(extents, [from], cursorAt(block, firsts, periods), buffer);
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
export function groupsAlong(grid: Grid, modes: readonly number[]): number[][] {
  const others = [...grid.keys()].filter((mode) => !modes.includes(mode));
  const groups: number[][] = [];
  for (let rank = 0; rank < product(grid); rank++)
    (groups[positionAlong(grid, coordinatesOf(grid, rank), others)] ??= []).push(rank);
  return groups;
}

/** Sums the partial results of one group, and gives each member its share of the sum. */
export function reduce(
  { op, accumulate }: Reduction,
  group: readonly number[],
  sources: readonly Block[],
  targets: readonly Block[],
  buffer: Float64Array,
): void {
  const first = targets[group[0]];
  for (const member of group) {
    const { shifts, periods, extents } = targets[member];
    // Where all members get the same sum, it is formed once.
    const shared = op === 'allReduce' && !accumulate && member !== group[0];
    const addends = shared ? [first] : group.map((rank) => sources[rank]);
    const cursors = addends.map((addend) => cursorAt(addend, shifts, periods));
    relay(extents, cursors, cursorAt(targets[member], shifts, periods), buffer, accumulate);
  }
}
