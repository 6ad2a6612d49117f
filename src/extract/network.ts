// A priced graph with the indexes that every pass needs.

import type { Steps } from './deadline.js';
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

/** The sum of the negative costs, and `offset`. No extraction costs less. */
export function floorOf({ costs }: PricedGraph, offset = 0): number {
  let floor = offset;
  for (let node = 0; node < costs.length; node++) if (costs[node] < 0) floor += costs[node];
  return floor;
}

/** Whether a part of a term never costs more than the whole. */
export const isMonotone = (graph: PricedGraph): boolean => floorOf(graph) === 0;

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
export function* restrict(source: Network, keep: Uint8Array): Steps<Derived> {
  const classes = reach(source, keep);
  yield;
  const { graph, origins } = subgraph(source, classes, keep);
  yield;
  return { network: toNetwork(graph), origins };
}

/** The classes that the roots reach through the nodes that `keep` marks, in ascending order. */
export function reach(graph: Omit<PricedGraph, 'costs'>, keep: Uint8Array): Int32Array {
  const { firstNode, firstChild, children, roots } = graph;
  const seen = new Uint8Array(firstNode.length - 1);
  const classes = new Int32Array(seen.length);
  let count = 0;
  const visit = (current: number): void => {
    if (!seen[current]) classes[count++] = current;
    seen[current] = 1;
  };
  roots.forEach(visit);
  for (let next = 0; next < count; next++) {
    for (let node = firstNode[classes[next]]; node < firstNode[classes[next] + 1]; node++) {
      if (!keep[node]) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) visit(children[slot]);
    }
  }
  return classes.slice(0, count).sort();
}

/**
 * Some classes, among them the roots, with those of their nodes that `keep` marks.
 * @param numbers Receives the new number of each. Many small parts of one graph can share it.
 */
export function subgraph(
  source: PricedGraph,
  classes: Int32Array,
  keep: Uint8Array,
  numbers = new Int32Array(source.firstNode.length - 1),
): { graph: PricedGraph; origins: Int32Array } {
  const firstNode = new Int32Array(classes.length + 1);
  let [count, slots] = [0, 0];
  classes.forEach((current, number) => {
    numbers[current] = number;
    for (let node = source.firstNode[current]; node < source.firstNode[current + 1]; node++) {
      count += keep[node];
      slots += keep[node] * (source.firstChild[node + 1] - source.firstChild[node]);
    }
    firstNode[number + 1] = count;
  });
  const origins = new Int32Array(count);
  const costs = new Float64Array(count);
  const firstChild = new Int32Array(count + 1);
  const children = new Int32Array(slots);
  [count, slots] = [0, 0];
  for (const current of classes) {
    for (let node = source.firstNode[current]; node < source.firstNode[current + 1]; node++) {
      if (!keep[node]) continue;
      for (let slot = source.firstChild[node]; slot < source.firstChild[node + 1]; slot++)
        children[slots++] = numbers[source.children[slot]];
      origins[count] = node;
      costs[count] = source.costs[node];
      firstChild[++count] = slots;
    }
  }
  const roots = source.roots.map((root) => numbers[root]);
  return { graph: { firstNode, firstChild, children, costs, roots }, origins };
}
