/** Union-find on the numbers below a size, with path halving. */
export class DisjointSets {
  private readonly leaders: Int32Array;

  constructor(size: number) {
    this.leaders = new Int32Array(size);
    for (let member = 0; member < size; member++) this.leaders[member] = member;
  }

  leaderOf(member: number): number {
    const { leaders } = this;
    while (leaders[member] !== member) member = leaders[member] = leaders[leaders[member]];
    return member;
  }

  /** The leader of `into` leads both sets. */
  join(member: number, into: number): void {
    this.leaders[this.leaderOf(member)] = this.leaderOf(into);
  }
}
