// The limits of a search, and the pauses that keep the event loop turning while it runs.

import type { Store } from '../egraph/store.js';
import type { Settings } from '../options.js';

export type StopReason =
  | 'saturated'
  | 'goal'
  | 'time-limit'
  | 'node-limit'
  | 'iteration-limit'
  | 'search-memory'
  | 'schedule-ended'
  | 'aborted';

const SECONDS_BETWEEN_PAUSES = 0.02;
const QUICK_CALLBACK = 5e-6;
const LONGEST_STRIDE = 16;
const LARGEST_ROOM = 2 ** 30;

/** @internal */
export class Budget<Data> {
  private nextPause: number;
  private paused = 0;
  private readonly deadline: number;
  /** Quick callbacks run this many at a time between two readings of the clock. */
  private stride = 1;
  private callbacks = 0;
  private lastReading = -Infinity;

  constructor(
    private readonly store: Store<Data>,
    private readonly limits: Settings,
  ) {
    this.deadline = limits.start + limits.timeLimit;
    this.nextPause = limits.clock() + SECONDS_BETWEEN_PAUSES;
  }

  /** How many more nodes would exceed the limit. */
  room(): number {
    const room = this.limits.nodeLimit - this.store.core.nodeCount() + 1;
    return Math.max(1, Math.min(room, LARGEST_ROOM));
  }

  /** Whether it is time to pause, if not to stop. */
  isDue(): boolean {
    return this.limits.clock() >= Math.min(this.nextPause, this.deadline);
  }

  /** `isDue`, for loops in which reading the clock would take as long as the work. */
  isDueAfterCallback(): boolean {
    if (++this.callbacks < this.stride) return false;
    const now = this.limits.clock();
    const wereQuick = now - this.lastReading < QUICK_CALLBACK * this.callbacks;
    this.stride = wereQuick ? Math.min(2 * this.stride, LONGEST_STRIDE) : 1;
    this.callbacks = 0;
    this.lastReading = now;
    return now >= Math.min(this.nextPause, this.deadline);
  }

  /** A clock that stands still while other work has the event loop. */
  working(): number {
    return this.limits.clock() - this.paused;
  }

  async pause(): Promise<void> {
    const start = this.limits.clock();
    await new Promise((resolve) => {
      if (typeof setImmediate === 'function') setImmediate(resolve);
      else setTimeout(resolve);
    });
    const now = this.limits.clock();
    this.paused += now - start;
    this.nextPause = now + SECONDS_BETWEEN_PAUSES;
  }

  /** An abort, or the end of the time. */
  interruption(): StopReason | undefined {
    if (this.limits.signal?.aborted) return 'aborted';
    return this.limits.clock() >= this.deadline ? 'time-limit' : undefined;
  }

  /** A limit that the e-graph's size has passed. */
  overflow(): StopReason | undefined {
    const { store, limits } = this;
    if (store.core.bytesInUse() > limits.searchMemory * 2 ** 20) return 'search-memory';
    if (store.core.nodeCount() <= limits.nodeLimit) return undefined;
    // The count includes duplicates until a rebuild.
    store.rebuild();
    return store.core.nodeCount() > limits.nodeLimit ? 'node-limit' : undefined;
  }
}
