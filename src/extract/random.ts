/** Mulberry32, from a fixed seed, so that a search repeats. */
export class Random {
  private state = 1;

  /** At least 0, and less than 1. */
  fraction(): number {
    const state = (this.state = (this.state + 0x6d2b79f5) | 0);
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  below(limit: number): number {
    return (this.fraction() * limit) | 0;
  }

  /** Exceeds x ≥ 1 with probability 1 / x, so work of this size is spread evenly over all scales. */
  scale(): number {
    return 1 / (1 - this.fraction());
  }
}
