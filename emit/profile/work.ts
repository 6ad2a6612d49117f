// The time of one core's work. The cost model prices with these formulas and calibration fits them,
// which is why each is linear in the times.
import type { Times } from './profile.js';

/** A cache line is fetched before it is written, so a write moves an element twice. */
export const WRITE = 2;
/** A copy reads and writes. */
export const COPY = 1 + WRITE;

/** The side of the tiles in which a transposition runs. */
const TILE = 32;

/** A loop that reads and writes so many elements of memory. */
export const loopSeconds = (
  times: Times,
  read: number,
  written: number,
  operations: number,
): number => times.memory * (read + WRITE * written) + times.operation * operations;

/** One product of an m by k and a k by n matrix, once its operands are in the cache. */
export function productSeconds(times: Times, m: number, n: number, k: number): number {
  // A product with a vector streams through the matrix, and packs nothing.
  if (m === 1 || n === 1) return times.call + times.operation * 2 * m * n * k;
  return times.call + times.flop * 2 * m * n * k + times.packing * (m * k + k * n + m * n);
}

/**
 * The surcharge for reading `size` elements in another order than they are stored in.
 * @param run How many elements follow each other in both orders. The next modes of the two orders
 * differ, and have the extents `stored` and `read`.
 */
export function reorderingSeconds(
  times: Times,
  size: number,
  run: number,
  stored: number,
  read: number,
): number {
  if (run > 1) return (size * times.jump) / run;
  return size * (times.stride + times.jump / Math.min(TILE, stored, read));
}

/** Every collective takes the rounds of a tree. MPI leaves it only for messages that dwarf them. */
export const roundsSeconds = (times: Times, processes: number): number =>
  times.latency * Math.ceil(Math.log2(processes));
