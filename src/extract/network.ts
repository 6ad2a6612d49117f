// A priced graph with the indexes that every pass needs.

import type { PricedGraph } from './graph.js';

export interface Network extends PricedGraph {
  readonly classCount: number;
  readonly nodeCount: number;
  /** The class of each node. */
  readonly owners: Int32Array;
  /** The nodes that use class c are `parents[firstParent[c]]` up to `parents[firstParent[c + 1]]`. */
  readonly firstParent: Int32Array;
  /** Node numbers, once for each time that the node names the class. */
  readonly parents: Int32Array;
}

export function toNetwork({ firstNode, firstChild, children, costs, roots }: PricedGraph): Network {
  const classCount = firstNode.length - 1;
  const nodeCount = costs.length;
  const owners = rowOfEach(firstNode);
  const { first: firstParent, members: parents } = groupBy(children, classCount);
  const users = rowOfEach(firstChild);
  for (let slot = 0; slot < parents.length; slot++) parents[slot] = users[parents[slot]];
  return {
    firstNode,
    firstChild,
    children,
    costs,
    roots,
    classCount,
    nodeCount,
    owners,
    firstParent,
    parents,
  };
}

/** Compressed rows: row r is `members[first[r]]` up to `members[first[r + 1]]`. */
export interface Rows {
  readonly first: Int32Array;
  readonly members: Int32Array;
}

/** For each key, the positions that hold it, in ascending order. */
export function groupBy(keys: Int32Array, keyCount: number): Rows {
  const first = new Int32Array(keyCount + 1);
  for (let position = 0; position < keys.length; position++) first[keys[position] + 1]++;
  for (let key = 0; key < keyCount; key++) first[key + 1] += first[key];
  const next = first.slice();
  const members = new Int32Array(keys.length);
  for (let position = 0; position < keys.length; position++) {
    members[next[keys[position]]++] = position;
  }
  return { first, members };
}

function rowOfEach(first: Int32Array): Int32Array {
  const rows = new Int32Array(first[first.length - 1]);
  for (let row = 0; row + 1 < first.length; row++) {
    for (let slot = first[row]; slot < first[row + 1]; slot++) rows[slot] = row;
  }
  return rows;
}
