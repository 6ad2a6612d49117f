// Which rule made which node. Ids are issued in order, so one mark for each run of a rule is enough.

export interface Origin {
  readonly rule: string;
  readonly iteration: number;
}

export class History {
  private readonly firstIds: number[] = [0];
  private readonly origins: (Origin | undefined)[] = [undefined];

  /** The nodes from `firstId` on have this origin, or none if the caller adds them. */
  mark(firstId: number, origin: Origin | undefined): void {
    if (this.firstIds.at(-1) === firstId) this.origins[this.origins.length - 1] = origin;
    else if (origin !== this.origins.at(-1)) {
      this.firstIds.push(firstId);
      this.origins.push(origin);
    }
  }

  of(id: number): Origin | undefined {
    return this.origins[runOf(this.firstIds, id)];
  }
}

/** Of runs that begin at these ascending positions, the one that holds a position. */
export function runOf(starts: readonly number[], position: number): number {
  let [low, high] = [0, starts.length];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (starts[middle] <= position) low = middle;
    else high = middle;
  }
  return low;
}
