import { EggwrightError } from '../errors.js';

/** Seconds of work between two turns of the event loop, in which an abort can arrive. */
const SLICE = 0.02;

/** A long computation that yields wherever it may be paused or abandoned. */
export type Steps<Result> = Generator<void, Result, void>;

export function withoutPause<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Unwinds a search from the middle of a computation whose partial result is of no use. */
class OutOfTime extends EggwrightError {}

/** The result of some work, or nothing if the deadline ended one of its computations. */
export async function unlessLate<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof OutOfTime) return undefined;
    throw error;
  }
}

/** The time limit and the abort signal of one search. */
export class Deadline {
  /** Seconds: the most that `run` has had to wait for a computation to yield. */
  longestStep = 0;
  private lastPause: number;

  constructor(
    private readonly seconds: number,
    readonly signal?: AbortSignal,
    private readonly clock: () => number = () => performance.now() / 1000,
    /** By the clock. */
    public start = clock(),
  ) {
    this.lastPause = start;
  }

  get elapsed(): number {
    return this.clock() - this.start;
  }

  /** Seconds left. */
  get remaining(): number {
    return this.signal?.aborted ? 0 : Math.max(0, this.seconds - this.elapsed);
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

  /** For work that cannot pause: throws the abort, or to `unlessLate` if the time is up. */
  readonly check = (): void => {
    this.signal?.throwIfAborted();
    if (this.expired) throw new OutOfTime();
  };

  /** Runs a computation with pauses, and throws to `unlessLate` if the deadline comes first. */
  async run<Result>(steps: Steps<Result>): Promise<Result> {
    for (;;) {
      if (!(await this.proceed())) throw new OutOfTime();
      const due = Math.min(this.lastPause + SLICE, this.start + this.seconds);
      let now = this.clock();
      do {
        const step = steps.next();
        const start = now;
        now = this.clock();
        this.longestStep = Math.max(this.longestStep, now - start);
        if (step.done) return step.value;
      } while (now < due);
    }
  }

  /** Stops the clock for some work. */
  async without<Result>(work: () => Promise<Result>): Promise<Result> {
    const { elapsed } = this;
    return work().finally(() => (this.start = this.clock() - elapsed));
  }

  /** A deadline after a share of the time that is left, less a reserve in seconds. */
  portion(share: number, reserve = 0): Deadline {
    return new Deadline(share * this.remaining - reserve, this.signal, this.clock);
  }
}

/** A deadline that also ends after some calls of `proceed`, which makes a search repeatable. */
export class Allowance extends Deadline {
  constructor(
    private readonly outer: Deadline,
    private turns: number,
  ) {
    super(Infinity, outer.signal);
  }

  override get remaining(): number {
    return Math.min(this.outer.remaining, Math.max(0, this.turns));
  }

  override async proceed(): Promise<boolean> {
    return (await this.outer.proceed()) && this.turns-- > 0;
  }
}
