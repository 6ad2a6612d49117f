// Among the nodes of one class, one is dominated by another that costs no more and needs no other children.

export interface Candidate {
  readonly node: number;
  readonly cost: number;
  /** Without repeats. */
  readonly children: readonly number[];
}

/** How many cheaper nodes with a child in common are tried as a node's dominator. */
const RIVALS = 32;

const cheaperFirst = (a: Candidate, b: Candidate): number =>
  a.cost - b.cost || a.children.length - b.children.length;

export class Dominance {
  /** For each class, the last candidate that had it for a child. */
  private readonly users: Int32Array;
  /** The kept candidates with one first child form a list, by their positions plus one, newest first. */
  private readonly newest: Int32Array;
  private readonly lengths: Uint8Array;

  constructor(classCount: number) {
    this.users = new Int32Array(classCount).fill(-1);
    this.newest = new Int32Array(classCount);
    this.lengths = new Uint8Array(classCount);
  }

  /** Those that are not dominated, cheapest first. */
  filter(candidates: Candidate[]): Candidate[] {
    if (candidates.length < 2) return candidates;
    const { newest, lengths } = this;
    const kept: Candidate[] = [];
    const older: number[] = [];
    candidates.sort(cheaperFirst);
    for (let at = 0; at < candidates.length; at++) {
      const { children } = candidates[at];
      if (this.isDominated(candidates[at], kept, older)) continue;
      kept.push(candidates[at]);
      if (children.length === 0) break;
      older.push(newest[children[0]]);
      if (lengths[children[0]] === RIVALS) continue;
      lengths[children[0]]++;
      newest[children[0]] = kept.length;
    }
    for (let at = 0; at < older.length; at++)
      newest[kept[at].children[0]] = lengths[kept[at].children[0]] = 0;
    return kept;
  }

  private isDominated(
    { node, children }: Candidate,
    kept: readonly Candidate[],
    older: readonly number[],
  ): boolean {
    const { users, newest } = this;
    for (let slot = 0; slot < children.length; slot++) users[children[slot]] = node;
    for (let slot = 0; slot < children.length; slot++) {
      for (let rival = newest[children[slot]]; rival > 0; rival = older[rival - 1]) {
        const needs = kept[rival - 1].children;
        let met = 0;
        while (met < needs.length && met < RIVALS && users[needs[met]] === node) met++;
        if (met === needs.length) return true;
      }
    }
    return false;
  }
}
