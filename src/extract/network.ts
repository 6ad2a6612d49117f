// A priced graph with the indexes that every pass needs.

import { withoutPause, type Steps } from './deadline.js';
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

export function toNetwork(graph: PricedGraph): Network {
  const { firstNode, firstChild, children, costs, roots } = graph;
  const counts = { classCount: firstNode.length - 1, nodeCount: costs.length };
  return { firstNode, firstChild, children, costs, roots, ...counts, ...upwardIndexes(graph) };
}

/** The ways from a node to its class, and from a class to the nodes that use it. */
export function upwardIndexes({
  firstNode,
  firstChild,
  children,
}: Omit<PricedGraph, 'costs'>): Pick<Network, 'owners' | 'firstParent' | 'parents'> {
  const { first: firstParent, members: parents } = groupBy(children, firstNode.length - 1);
  const users = rowOfEach(firstChild);
  for (let slot = 0; slot < parents.length; slot++) parents[slot] = users[parents[slot]];
  return { owners: rowOfEach(firstNode), firstParent, parents };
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

export function rowOfEach(first: Int32Array): Int32Array {
  const rows = new Int32Array(first[first.length - 1]);
  for (let row = 0; row + 1 < first.length; row++) {
    for (let slot = first[row]; slot < first[row + 1]; slot++) rows[slot] = row;
  }
  return rows;
}

/** Writes a graph class by class: the children of a node, then the node, then the class. */
export class NetworkBuilder {
  private readonly firstNode = [0];
  private readonly firstChild = [0];
  private readonly children: number[] = [];
  private readonly costs: number[] = [];
  private readonly origins: number[] = [];

  addChild(child: number): void {
    this.children.push(child);
  }

  endNode(cost: number, origin: number): void {
    this.firstChild.push(this.children.length);
    this.costs.push(cost);
    this.origins.push(origin);
  }

  /** Returns the number of the class. */
  endClass(): number {
    return this.firstNode.push(this.costs.length) - 2;
  }

  /** `numbers`, if given, translates the children and roots into class numbers. */
  finish(roots: ArrayLike<number>, numbers?: Int32Array): Derived {
    const translate = (classes: ArrayLike<number>): Int32Array => {
      const result = new Int32Array(classes);
      if (numbers)
        for (let slot = 0; slot < result.length; slot++) result[slot] = numbers[result[slot]];
      return result;
    };
    const network = toNetwork({
      firstNode: new Int32Array(this.firstNode),
      firstChild: new Int32Array(this.firstChild),
      children: translate(this.children),
      costs: new Float64Array(this.costs),
      roots: translate(roots),
    });
    return { network, origins: new Int32Array(this.origins) };
  }
}

/** A graph made from another one. */
export interface Derived {
  readonly network: Network;
  /** For each node, the node of the other graph that it stands for. */
  readonly origins: Int32Array;
}

/** The part of a graph that the roots reach through the nodes that `keep` marks. */
export function restrict(source: Network, keep: Uint8Array): Derived {
  return withoutPause(restrictInSteps(source, keep));
}

export function* restrictInSteps(source: Network, keep: Uint8Array): Steps<Derived> {
  const { classCount, firstNode, firstChild, children, costs, roots } = source;
  const reached = new Uint8Array(classCount);
  const stack = Array.from(roots);
  for (let current = stack.pop(); current !== undefined; current = stack.pop()) {
    if (reached[current]) continue;
    reached[current] = 1;
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      if (!keep[node]) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        if (!reached[children[slot]]) stack.push(children[slot]);
      }
    }
  }
  const builder = new NetworkBuilder();
  const numbers = new Int32Array(classCount);
  for (let current = 0; current < classCount; current++) {
    if (current % 4096 === 4095) yield;
    if (!reached[current]) continue;
    for (let node = firstNode[current]; node < firstNode[current + 1]; node++) {
      if (!keep[node]) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        builder.addChild(children[slot]);
      }
      builder.endNode(costs[node], node);
    }
    numbers[current] = builder.endClass();
  }
  return builder.finish(roots, numbers);
}
