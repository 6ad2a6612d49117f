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

/** Edges from each of some states to each of some others. */
export type Fan<Kind> = readonly [from: readonly number[], to: readonly number[], kind: Kind];

export function adjacencyOf<Kind>(states: number, all: readonly Fan<Kind>[]): Adjacency<Kind> {
  const fansOf = Array.from({ length: states }, (): number[] => []);
  all.forEach(([from], fan) => from.forEach((state) => fansOf[state].push(fan)));
  const [firstFan, fans] = flattened(fansOf);
  const [firstNeighbour, neighbour] = flattened(all.map(([, to]) => to));
  return { firstFan, fans, fanKind: all.map(([, , kind]) => kind), firstNeighbour, neighbour };
}

function flattened(lists: readonly (readonly number[])[]): [firsts: Int32Array, all: Int32Array] {
  const firsts = new Int32Array(lists.length + 1);
  lists.forEach((list, at) => (firsts[at + 1] = firsts[at] + list.length));
  const all = new Int32Array(firsts[lists.length]);
  lists.forEach((list, at) => all.set(list, firsts[at]));
  return [firsts, all];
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
