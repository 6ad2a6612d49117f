// Threads wait for each other three times in a step. Where other programs keep the cores busy, each
// wait can take a time slice, and one thread is then many times faster. It takes the same parts one
// after another, so the clock decides nothing about the result.

/** In milliseconds: the length of a call, and the delay that counts as a stall. */
const [CALL, STALL] = [1, 1];
/** What one thread is taken to need for each entry and element, until that has been measured. */
const USUAL_PACE = 5e-7;
/** After this long without a stall, earlier ones are forgiven. */
const CALM = 20;
/** The longest rest from the threads, in multiples of what their last stall has cost. */
const LONGEST_REST = 16;

export class Crew {
  /** The milliseconds of a step on one thread, and on all. A first call on all takes one step. */
  private alonePace: number;
  private sharedPace = CALL;
  private rest = 0;
  private aloneUntil: number;
  private calm = 0;

  /** @param work The entries and elements of a step. */
  constructor(
    work: number,
    threads: number,
    private readonly clock = (): number => performance.now(),
  ) {
    this.alonePace = USUAL_PACE * work;
    this.aloneUntil = threads > 1 ? 0 : Infinity;
  }

  /** @param take Is told how many steps to take, up to `most`, and says how many it took. */
  async call(
    most: number,
    take: (steps: number, isAlone: boolean) => Promise<number>,
  ): Promise<void> {
    const start = this.clock();
    const isAlone = start < this.aloneUntil;
    const last = isAlone ? this.alonePace : this.sharedPace;
    const steps = await take(Math.min(most, Math.ceil(CALL / last)), isAlone);
    const end = this.clock();
    if (steps === 0) return;
    // A coarse clock may see no time at all.
    const pace = Math.max((end - start) / steps, last / 4);
    this[isAlone ? 'alonePace' : 'sharedPace'] = pace;
    if (isAlone) return;
    if (end - start > 1.5 * steps * this.alonePace + STALL) {
      this.aloneUntil = end + this.rest * (end - start - steps * this.alonePace);
      [this.rest, this.calm] = [Math.min(4 * this.rest + 1, LONGEST_REST), 0];
    } else if ((this.calm += end - start) > CALM) this.rest = 0;
  }
}
