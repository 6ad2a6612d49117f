// Arithmetic on element-cyclic distributions. Grid modes of side 1 split nothing, so no
// distribution here names them: layouts that differ only in such modes are one layout.
import { product } from '../../emit/distributed/layout.js';
import type { Distribution, Grid } from '../../emit/distributed/program.js';
import { InputError } from '../../src/errors.js';

const MAX_GRID_ORDER = 24;
const MAX_PROCESSES = 2 ** 30;

/** 0, 1, ..., length - 1: the natural local order, among other things. */
export const upTo = (length: number): number[] => [...new Array<unknown>(length).keys()];

export function checkGrid(grid: Grid): void {
  if (!Array.isArray(grid) || grid.length === 0 || grid.length > MAX_GRID_ORDER) {
    throw new InputError(`a grid is a list of 1 to ${MAX_GRID_ORDER} sides, such as [2, 3]`);
  }
  const wrong = grid.findIndex((side) => !Number.isInteger(side) || side < 1);
  if (wrong >= 0) {
    throw new InputError(
      `mode ${wrong} of the grid ${grid.join('x')} has side ${grid[wrong]}, but each side must be a whole number of at least 1`,
    );
  }
  if (product(grid) > MAX_PROCESSES) {
    throw new InputError(`the grid ${grid.join('x')} has more than the limit of 2^30 processes`);
  }
}

/** A set of grid modes as a bit mask. */
export const maskOf = (modes: readonly number[]): number =>
  modes.reduce((mask, mode) => mask | (1 << mode), 0);

export function processesInMask(grid: Grid, mask: number): number {
  return grid.reduce((count, side, mode) => (mask & (1 << mode) ? count * side : count), 1);
}

/** The layout of inputs and outputs: grid modes dealt out in order, earlier modes taking the surplus. */
export function defaultDistribution(grid: Grid, order: number): Distribution {
  const modes = upTo(grid.length);
  return upTo(order).map((mode) => {
    const share = Math.floor(grid.length / order) + (mode < grid.length % order ? 1 : 0);
    return modes.splice(0, share).filter((gridMode) => grid[gridMode] > 1);
  });
}

/** DxTer's notation, such as `[01,*,3]`. */
export function formatDistribution(distribution: Distribution): string {
  const separator = distribution.flat().some((mode) => mode > 9) ? '.' : '';
  return `[${distribution.map((tuple) => tuple.join(separator) || '*').join(',')}]`;
}
