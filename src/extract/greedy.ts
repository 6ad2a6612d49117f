// Knuth's algorithm with each term priced as a graph, so that a shared subterm counts once.

import { Heap } from './heap.js';
import type { Network } from './network.js';

/** Classes that the walks may visit in all, beyond `VISITS_FOR_EACH_NODE`. */
const FREE_VISITS = 2e7;
const VISITS_FOR_EACH_NODE = 16;

/** An acyclic choice for every class that has a finite term, and -1 for the others. */
export function chooseGreedily(network: Network): Int32Array {
  const { classCount, nodeCount, firstChild, children, firstParent, parents, owners } = network;
  const { costs } = network;
  const choices = new Int32Array(classCount).fill(-1);
  const totals = new Float64Array(classCount);
  const waiting = new Int32Array(nodeCount);
  const priced = new Uint8Array(nodeCount);
  const visitor = new Int32Array(classCount).fill(-1);
  const stack = new Int32Array(classCount + 1);
  const visitLimit = VISITS_FOR_EACH_NODE + FREE_VISITS / nodeCount;
  const heap = new Heap();

  // Past the limit a class counts with its whole term, which errs only by missing some sharing.
  function priceAsGraph(top: number): number {
    let total = 0;
    let visits = 0;
    let size = 0;
    stack[size++] = top;
    while (size > 0) {
      const node = stack[--size];
      total += costs[node];
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        const child = children[slot];
        if (visitor[child] === top) continue;
        visitor[child] = top;
        if (visits++ < visitLimit) stack[size++] = choices[child];
        else total += totals[child];
      }
    }
    return total;
  }

  // A node waits under its dearest child's price, so that most nodes are never walked.
  function enqueue(node: number): void {
    const arity = firstChild[node + 1] - firstChild[node];
    let dearest = arity === 0 ? 0 : -Infinity;
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
      dearest = Math.max(dearest, totals[children[slot]]);
    }
    if (arity <= 1) priced[node] = 1;
    heap.push(node, costs[node] + dearest);
  }

  for (let node = 0; node < nodeCount; node++) {
    waiting[node] = firstChild[node + 1] - firstChild[node];
    if (waiting[node] === 0) enqueue(node);
  }
  while (heap.size > 0) {
    const total = heap.leastKey;
    const node = heap.pop();
    const owner = owners[node];
    if (choices[owner] >= 0) continue;
    if (!priced[node]) {
      priced[node] = 1;
      heap.push(node, priceAsGraph(node));
      continue;
    }
    choices[owner] = node;
    totals[owner] = total;
    for (let slot = firstParent[owner]; slot < firstParent[owner + 1]; slot++) {
      const parent = parents[slot];
      if (--waiting[parent] === 0 && choices[owners[parent]] < 0) enqueue(parent);
    }
  }
  return choices;
}
