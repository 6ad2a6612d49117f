// Reads a product as a network, and keeps what the searches of one specification have found for it.
import type { Equations, Index } from '../equations.js';
import { CONSTANT, DIVISOR, type Network, type Prices, UNSLICED } from './network.js';
import type { Proposals } from './propose.js';
import type { Tree } from './tree.js';

interface Factor {
  readonly indices: readonly Index[];
  readonly constant?: boolean;
  /** Whether it divides, and may not be turned into its reciprocal. */
  readonly divides?: boolean;
}

export interface Reading {
  readonly network: Network;
  /** The product's index for each of the network's. */
  readonly indices: readonly Index[];
  /** The network's indices that some factor has twice. */
  readonly diagonals: ReadonlySet<number>;
}

/** Indices are numbered as they appear, so the network is the same once lone indices are summed. */
export function readNetwork(
  factors: readonly Factor[],
  free: readonly Index[],
  extents: readonly number[],
  { traffic, setUp }: Pick<Prices, 'traffic' | 'setUp'>,
): Reading {
  const counts = new Int32Array(extents.length);
  for (const index of free) counts[index]++;
  // An index that one factor alone has is summed early, unless that factor divides.
  for (const { indices, divides } of factors)
    for (const index of new Set(indices)) counts[index] += divides ? 2 : 1;
  const shared = factors.flatMap(({ indices }) => indices).filter((index) => counts[index] > 1);
  const open = new Set(shared.filter((index) => free.includes(index)));
  const indices = [...new Set([...open, ...shared])];
  const numbers = new Map(indices.map((index, number) => [index, number]));
  const numbered = (own: readonly Index[]): number[] =>
    [...new Set(own)].flatMap((index) => numbers.get(index) ?? []);
  const operands = factors.map(({ indices: own, constant, divides }) => ({
    legs: numbered(own),
    marks: UNSLICED | (constant ? CONSTANT : 0) | (divides ? DIVISOR : 0),
  }));
  const repeated = factors.flatMap(({ indices: own }) =>
    own.filter((index, mode) => own.indexOf(index) < mode),
  );
  const prices = { traffic, setUp, passes: 1, largest: Infinity };
  return {
    network: { ...prices, operands, extents: indices.map((it) => extents[it]), open: open.size },
    indices,
    diagonals: new Set(numbered(repeated)),
  };
}

export interface Searched {
  readonly proposals: Proposals;
  /** Each has half the memory of the one before. The last is missing if there is no further one. */
  readonly leaner: (Tree | undefined)[];
  isLate?: boolean;
}

const searches = new WeakMap<Equations, Map<string, Searched>>();

/** By the network as JSON. Every grid and every round under a memory limit asks for the same ones. */
export function searchesOf(equations: Equations): Map<string, Searched> {
  const known = searches.get(equations) ?? new Map<string, Searched>();
  searches.set(equations, known);
  return known;
}

/** The best order that a search has found for these operands, at whatever prices. */
export function knownTree(equations: Equations, network: Network): Tree | undefined {
  const outline = ({ operands, extents, open }: Network): string =>
    JSON.stringify([operands.map(({ legs, marks }) => [legs, marks & DIVISOR]), extents, open]);
  const wanted = outline(network);
  return [...searchesOf(equations).values()]
    .map(({ proposals }) => proposals.trees[0])
    .find((tree) => tree.leaves === network.operands.length && outline(tree.network) === wanted);
}
