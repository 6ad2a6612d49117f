// The time of one core's work. The cost model prices with these formulas and calibration fits them,
// which is why each is linear in the times.
import type { Times } from './profile.js';

/** A cache line is fetched before it is written, so a write moves an element twice. */
const WRITE = 2;
/** Elements that lie 2 to this power apart share neither a page nor a prefetched stream. */
const FAR_BITS = 10;

/** A loop that reads and writes so many elements of memory. */
export const loopSeconds = (
  times: Times,
  read: number,
  written: number,
  operations: number,
): number => times.memory * (read + WRITE * written) + times.operation * operations;

/**
 * One product of an m by k and a k by n matrix, once its operands are in the cache. The result is
 * updated where it lies, which takes half as long as packing.
 */
export const productSeconds = (times: Times, m: number, n: number, k: number): number =>
  times.call + times.flop * 2 * m * n * k + times.packing * (m * k + k * n + (m * n) / 2);

/** The surcharge for each element of a copy whose two orders share only runs of this length. */
export const runsSeconds = (times: Times, run: number): number => times.jump / run;

/**
 * The surcharge for each element of a copy whose two orders start with different modes. The strides
 * are those of each order's first mode in the other. Tiles hide the misses if either is short.
 */
export const crossingSeconds = (times: Times, oneStride: number, otherStride: number): number =>
  times.stride * farness(oneStride) * farness(otherStride);

const farness = (stride: number): number => Math.min(1, Math.log2(stride) / FAR_BITS);

/** Every collective takes the rounds of a tree. MPI leaves it only for messages that dwarf them. */
export const roundsSeconds = (times: Times, processes: number): number =>
  times.latency * Math.ceil(Math.log2(processes));
