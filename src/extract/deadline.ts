/** Seconds of work between two turns of the event loop, in which an abort can arrive. */
const SLICE = 0.05;

/** The time limit and the abort signal of one extraction. */
export class Deadline {
  private readonly end: number;
  private lastPause: number;

  constructor(
    seconds: number,
    readonly signal?: AbortSignal,
    private readonly clock: () => number = () => performance.now() / 1000,
  ) {
    this.lastPause = clock();
    this.end = this.lastPause + seconds;
  }

  /** Seconds left. */
  get remaining(): number {
    return this.signal?.aborted ? 0 : Math.max(0, this.end - this.clock());
  }

  get expired(): boolean {
    return this.remaining === 0;
  }

  /** Lets the event loop turn if it is due, and tells whether there is time to go on. */
  async proceed(): Promise<boolean> {
    if (this.clock() - this.lastPause >= SLICE) {
      await new Promise((resolve) => setTimeout(resolve));
      this.lastPause = this.clock();
    }
    return !this.expired;
  }
}
