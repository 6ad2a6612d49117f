// The time of one core's work. The cost model prices with these formulas and calibration fits them,
// which is why each is linear in the times.
import type { Times } from './profile.js';

/** A cache line is fetched before it is written, so a write moves an element twice. */
export const WRITE = 2;
/** A copy reads and writes. */
export const COPY = 1 + WRITE;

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
 * @param run How many elements follow each other in both orders.
 * @param side If that is 1: the shorter side of the tiles that are transposed.
 */
export function reorderingSeconds(times: Times, size: number, run: number, side: number): number {
  if (run >= size) return 0;
  return run > 1 ? (size * times.jump) / run : size * (times.stride + times.jump / side);
}
