// Counts the implementations in a priced graph: a sum over nodes of a product over children.
//
// With cycles there are infinitely many trees, and counting the acyclic ones is #P-hard. So the
// classes are put in an order, and a node counts only if its children come before its class. The
// order is depth-first from the roots, children first, which on a graph without cycles loses
// nothing. A class that has no countable node when its turn comes waits until it has one. So every
// class counts at least one tree, and only nodes that lie on a cycle are left out.

import { upwardIndexes } from '../extract/network.js';
import type { Shape } from './table.js';

export interface Count {
  readonly count: bigint;
  /** False if nodes that close a cycle were left out, or the count reached its ceiling. */
  readonly exact: boolean;
}

/** Sharing can square the count at every level, which would soon fill the memory. */
const CEILING = 10n ** 4000n;

/** Every class that the roots reach must have a finite term. */
export function countImplementations(graph: Shape): Count {
  const { firstNode, firstChild, children, roots } = graph;
  const { owners, firstParent, parents } = upwardIndexes(graph);
  const counts = new Array<bigint>(firstNode.length - 1).fill(0n);
  const waiting = new Uint8Array(counts.length);
  const uncounted = owners.map((_, node) => firstChild[node + 1] - firstChild[node]);
  let exact = true;

  const multiply = (a: bigint, b: bigint): bigint => {
    if (a === CEILING || b === CEILING) return CEILING;
    const product = a * b;
    return product < CEILING ? product : CEILING;
  };
  const sumOverNodes = (id: number): bigint => {
    let sum = 0n;
    for (let node = firstNode[id]; node < firstNode[id + 1] && sum < CEILING; node++) {
      if (uncounted[node] > 0) {
        exact = false;
        continue;
      }
      const first = firstChild[node];
      let product = first < firstChild[node + 1] ? counts[children[first]] : 1n;
      for (let edge = first + 1; edge < firstChild[node + 1]; edge++) {
        product = multiply(product, counts[children[edge]]);
      }
      sum += product;
    }
    return sum < CEILING ? sum : CEILING;
  };

  for (const turn of childrenFirst(graph)) {
    const ready = [turn];
    for (const id of ready) {
      counts[id] = sumOverNodes(id);
      if (counts[id] === 0n) {
        waiting[id] = 1;
        continue;
      }
      for (let use = firstParent[id]; use < firstParent[id + 1]; use++) {
        const user = parents[use];
        if (--uncounted[user] > 0 || !waiting[owners[user]]) continue;
        waiting[owners[user]] = 0;
        ready.push(owners[user]);
      }
    }
  }
  const count = [...new Set(roots)].reduce((product, root) => multiply(product, counts[root]), 1n);
  return { count, exact: exact && count < CEILING };
}

function childrenFirst({ firstNode, firstChild, children, roots }: Shape): number[] {
  const order: number[] = [];
  // The edges of a class's nodes are consecutive. -1 marks a class that has not been met.
  const nextEdge = new Int32Array(firstNode.length - 1).fill(-1);
  const path: number[] = [];
  const enter = (id: number): void => {
    if (nextEdge[id] >= 0) return;
    nextEdge[id] = firstChild[firstNode[id]];
    path.push(id);
  };
  for (const root of roots) {
    for (enter(root); path.length > 0;) {
      const id = path[path.length - 1];
      if (nextEdge[id] < firstChild[firstNode[id + 1]]) {
        enter(children[nextEdge[id]++]);
      } else {
        order.push(id);
        path.pop();
      }
    }
  }
  return order;
}
