// Edges in one direction, stored as *fans*: a list of neighbours that several states have in common.
// The graph of distributions is made of cliques and bicliques, so this is far smaller than its edges.
import { groupBy, rowOfEach, type Rows, translate } from '../../../src/extract/network.js';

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
export interface Fan<Kind> {
  readonly from: readonly number[];
  readonly to: readonly number[];
  readonly kind: Kind;
}

export function adjacencyOf<Kind>(states: number, all: readonly Fan<Kind>[]): Adjacency<Kind> {
  const sources = flattened(all.map(({ from }) => from));
  const { first: firstFan, members } = groupBy(sources.members, states);
  const { first: firstNeighbour, members: neighbour } = flattened(all.map(({ to }) => to));
  const fans = translate(members, rowOfEach(sources.first));
  return { firstFan, fans, fanKind: all.map(({ kind }) => kind), firstNeighbour, neighbour };
}

function flattened(lists: readonly (readonly number[])[]): Rows {
  const first = new Int32Array(lists.length + 1);
  const members: number[] = [];
  lists.forEach((list, at) => (first[at + 1] = members.push(...list)));
  return { first, members: new Int32Array(members) };
}

/** The edges from a state to those of some others. */
export function edgesAmong<Kind>(
  adjacency: Adjacency<Kind>,
  state: number,
  others: ReadonlySet<number>,
): { other: number; kind: Kind }[] {
  const { firstFan, fans, fanKind, firstNeighbour, neighbour } = adjacency;
  const edges = [];
  for (let at = firstFan[state]; at < firstFan[state + 1]; at++) {
    for (let edge = firstNeighbour[fans[at]]; edge < firstNeighbour[fans[at] + 1]; edge++) {
      const other = neighbour[edge];
      if (other !== state && others.has(other)) edges.push({ other, kind: fanKind[fans[at]] });
    }
  }
  return edges;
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
