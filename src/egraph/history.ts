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
    let [low, high] = [0, this.firstIds.length];
    while (high - low > 1) {
      const middle = (low + high) >>> 1;
      if (this.firstIds[middle] <= id) low = middle;
      else high = middle;
    }
    return this.origins[low];
  }
}
