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
/** To record, price and choose from a node takes about this many times as long as to add it. */
const EXTRACTION_FACTOR = 8;
/** Seconds to add a node, beyond which the time went to callbacks or to searching. */
const SLOWEST_NODE = 6e-7;

/** @internal */
export class Budget<Data> {
  private nextPause: number;
  private paused = 0;
  private readonly deadline: number;
  private readonly firstId: number;
  /** Quick callbacks run this many at a time between two readings of the clock. */
  private stride = 1;
  private callbacks = 0;
  private lastReading = -Infinity;

  constructor(
    private readonly store: Store<Data>,
    private readonly limits: Settings,
  ) {
    this.deadline = limits.start + limits.timeLimit;
    this.firstId = store.core.idCount();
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
    const now = this.limits.clock();
    return now >= this.deadline || this.isTooLarge(now) ? 'time-limit' : undefined;
  }

  /** Whether the steps of extraction that cannot be interrupted would take the rest of the time. */
  private isTooLarge(now: number): boolean {
    const { start, extractedWithin = Infinity } = this.limits;
    if (extractedWithin === Infinity) return false;
    const { core } = this.store;
    const added = core.idCount() - this.firstId;
    const eachNode = Math.min((now - start) / Math.max(added, 1), SLOWEST_NODE);
    return now + EXTRACTION_FACTOR * eachNode * core.nodeCount() >= start + extractedWithin;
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
