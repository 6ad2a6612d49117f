// The limits of a search, and the pauses that keep the event loop turning while it runs.

import type { EGraph } from '../egraph/egraph.js';

export type StopReason =
  | 'saturated'
  | 'goal'
  | 'time-limit'
  | 'node-limit'
  | 'iteration-limit'
  | 'search-memory'
  | 'aborted';

export interface Limits {
  /** The time in seconds, from any origin. */
  readonly clock: () => number;
  /** A reading of `clock`. */
  readonly deadline: number;
  readonly nodes: number;
  readonly iterations: number;
  readonly bytes: number;
  readonly signal: AbortSignal | undefined;
}

const SECONDS_BETWEEN_PAUSES = 0.02;
/** A rebuild that leaves the e-graph fuller than this would soon be followed by another. */
const NEARLY_FULL = 0.98;
const LARGEST_ROOM = 2 ** 30;

export class Budget<Data> {
  private nextPause: number;

  constructor(
    private readonly egraph: EGraph<Data>,
    private readonly limits: Limits,
  ) {
    this.nextPause = limits.clock() + SECONDS_BETWEEN_PAUSES;
  }

  /** How many more nodes would exceed the limit. */
  room(): number {
    const room = this.limits.nodes - this.egraph.core.nodeCount() + 1;
    return Math.max(1, Math.min(room, LARGEST_ROOM));
  }

  /** Whether it is time to pause, if not to stop. Cheap enough to ask after every callback. */
  isDue(): boolean {
    return this.limits.clock() >= Math.min(this.nextPause, this.limits.deadline);
  }

  async pause(): Promise<void> {
    await new Promise((resolve) => {
      if (typeof setImmediate === 'function') setImmediate(resolve);
      else setTimeout(resolve);
    });
    this.nextPause = this.limits.clock() + SECONDS_BETWEEN_PAUSES;
  }

  /** A reason to stop that does not depend on the e-graph. */
  interruption(): StopReason | undefined {
    if (this.limits.signal?.aborted) return 'aborted';
    return this.limits.clock() >= this.limits.deadline ? 'time-limit' : undefined;
  }

  /** A limit that the e-graph's size has passed. */
  overflow(): StopReason | undefined {
    const { egraph, limits } = this;
    if (egraph.core.bytesInUse() > limits.bytes) return 'search-memory';
    if (egraph.core.nodeCount() <= limits.nodes) return undefined;
    // The count includes duplicates until a rebuild.
    egraph.rebuild();
    return egraph.core.nodeCount() > NEARLY_FULL * limits.nodes ? 'node-limit' : undefined;
  }
}
