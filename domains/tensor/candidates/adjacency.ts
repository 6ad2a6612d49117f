// Edges in one direction, stored as *fans*: a list of neighbours that several states have in common.
// The graph of distributions is made of cliques and bicliques, so this is far smaller than its edges.

export interface Adjacency<Kind> {
  /** The fans of state s are `fans[firstFan[s]]` up to `fans[firstFan[s + 1]]`. */
  readonly firstFan: Int32Array;
  readonly fans: Int32Array;
  readonly fanKind: readonly Kind[];
  /** The neighbours in fan f, likewise. A state may be in a fan of its own, which means nothing. */
  readonly firstNeighbour: Int32Array;
  readonly neighbour: Int32Array;
}

export class AdjacencyBuilder<Kind> {
  private readonly fansOf: number[][];
  private readonly fanKind: Kind[] = [];
  private readonly firstNeighbour = [0];
  private readonly neighbour: number[] = [];

  constructor(states: number) {
    this.fansOf = Array.from({ length: states }, () => []);
  }

  add(states: readonly number[], neighbours: readonly number[], kind: Kind): void {
    if (neighbours.length === 0) return;
    for (const state of states) this.fansOf[state].push(this.fanKind.length);
    for (const next of neighbours) this.neighbour.push(next);
    this.fanKind.push(kind);
    this.firstNeighbour.push(this.neighbour.length);
  }

  build(): Adjacency<Kind> {
    const firstFan = new Int32Array(this.fansOf.length + 1);
    this.fansOf.forEach((fans, state) => (firstFan[state + 1] = firstFan[state] + fans.length));
    const fans = new Int32Array(firstFan[this.fansOf.length]);
    this.fansOf.forEach((own, state) => fans.set(own, firstFan[state]));
    return {
      firstFan,
      fans,
      fanKind: this.fanKind,
      firstNeighbour: Int32Array.from(this.firstNeighbour),
      neighbour: Int32Array.from(this.neighbour),
    };
  }
}

export function* neighboursOf<Kind>(
  adjacency: Adjacency<Kind>,
  state: number,
): Generator<[number, Kind]> {
  const { firstFan, fans, fanKind, firstNeighbour, neighbour } = adjacency;
  for (const fan of fans.subarray(firstFan[state], firstFan[state + 1])) {
    for (const next of neighbour.subarray(firstNeighbour[fan], firstNeighbour[fan + 1])) {
      if (next !== state) yield [next, fanKind[fan]];
    }
  }
}

/** The kind of the edge between two different states, if there is one. */
export function kindBetween<Kind>(
  adjacency: Adjacency<Kind>,
  state: number,
  other: number,
): Kind | undefined {
  const { firstFan, fans, fanKind, firstNeighbour, neighbour } = adjacency;
  for (let at = firstFan[state]; at < firstFan[state + 1]; at++) {
    for (let edge = firstNeighbour[fans[at]]; edge < firstNeighbour[fans[at] + 1]; edge++) {
      if (neighbour[edge] === other) return fanKind[fans[at]];
    }
  }
  return undefined;
}
