// What printed code and the code that calls it agree on.
import type { KernelParameter } from '../kernel.js';
import type { ArrayType } from '../loops/program.js';

export const PAGE_BYTES = 2 ** 16;
/** All that 32 bits can address, but for a page, so that every size fits them too. */
export const MOST_PAGES = 2 ** 16 - 1;

/** No array lies below this address, so an instruction may add any smaller offset to a pointer. */
export const LOW_BYTES = 2 ** 20;

/** Arrays start on a cache line, and a vector may read this far past their end. */
export const LINE_BYTES = 64;
export const inLines = (bytes: number): number => Math.ceil(bytes / LINE_BYTES) * LINE_BYTES;

/**
 * The words of a *job*, the record of one call: a flag that stops it, its threads, the address and the
 * bytes of the first thread's stack, and the address of each array. Its constants follow.
 */
export const JOB = { stop: 0, threads: 1, stacks: 2, stackBytes: 3, arrays: 4 } as const;

export interface ArrayUse {
  readonly type: ArrayType;
  readonly role: KernelParameter['role'];
}

/**
 * A module as JSON, with bytes in base 64. It exports `entry0(job, stack)` and so on, and for each
 * parallel loop `task0(job, stack, frame, first, end)`. It imports functions of `Math`, and from `host`
 * its `memory`, `remainder`, and `fork(job, stack, frame, task, passes, isUneven)`.
 */
export interface WasmModule {
  readonly bytes: string;
  /** The positions and bytes, in turn, that make it use relaxed SIMD. */
  readonly relaxed: readonly number[];
  readonly constants: string;
  /** The bytes of a job before its constants. */
  readonly constantsAt: number;
  readonly stackBytes: number;
  readonly hasTasks: boolean;
  readonly entries: readonly (readonly ArrayUse[])[];
}
