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
  return varied({ firstNode, firstChild, children, ...upwardIndexes(graph) }, costs, roots);
}

/**
 * A network with other costs or roots. All are made here, since a copy by spreading has another
 * hidden class, and each pass that meets one is compiled again.
 */
export function varied(
  edges: Omit<Network, 'costs' | 'roots' | 'classCount' | 'nodeCount'>,
  costs: Float64Array,
  roots: Int32Array,
): Network {
  const { firstNode, firstChild, children, owners, firstParent, parents } = edges;
  const classCount = firstNode.length - 1;
  const nodeCount = costs.length;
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
  translate(parents, rowOfEach(firstChild));
  return { owners: rowOfEach(firstNode), firstParent, parents };
}

/** Replaces each number by its entry in a table. */
export function translate(numbers: Int32Array, table: Int32Array): Int32Array {
  for (let at = 0; at < numbers.length; at++) numbers[at] = table[numbers[at]];
  return numbers;
}

/** 0, 1, ..., length - 1. */
export function identity(length: number): Int32Array {
  const numbers = new Int32Array(length);
  for (let at = 0; at < length; at++) numbers[at] = at;
  return numbers;
}

/** Finds the classes that have a finite term of usable nodes, and strikes nodes that need others. */
export function keepImplementable(
  { firstNode, firstChild }: Omit<PricedGraph, 'costs'>,
  { owners, firstParent, parents }: ReturnType<typeof upwardIndexes>,
  usable: Uint8Array,
): Uint8Array {
  const implemented = new Uint8Array(firstNode.length - 1);
  const missing = new Int32Array(usable.length);
  const ready = new Int32Array(usable.length);
  let count = findLeaves(firstChild, usable, missing, ready);
  usable.fill(0);
  while (count > 0) {
    const node = ready[--count];
    const owner = owners[node];
    usable[node] = 1;
    if (implemented[owner]) continue;
    implemented[owner] = 1;
    for (let use = firstParent[owner]; use < firstParent[owner + 1]; use++)
      if (--missing[parents[use]] === 0) ready[count++] = parents[use];
  }
  return implemented;
}

/** Counts the children of the usable nodes, lists those that have none, and returns their number. */
function findLeaves(
  firstChild: Int32Array,
  usable: Uint8Array,
  arities: Int32Array,
  leaves: Int32Array,
): number {
  let count = 0;
  for (let node = 0; node < usable.length; node++) {
    arities[node] = usable[node] ? firstChild[node + 1] - firstChild[node] : -1;
    if (arities[node] === 0) leaves[count++] = node;
  }
  return count;
}

/** Compressed rows: row r is `members[first[r]]` up to `members[first[r + 1]]`. */
export interface Rows {
  readonly first: Int32Array;
  readonly members: Int32Array;
}

/** For each key, the positions that hold it, in ascending order. */
export function groupBy(keys: Int32Array, keyCount: number): Rows {
  const first = runningSums(tally(keys, keyCount));
  const next = first.slice();
  const members = new Int32Array(keys.length);
  const rows = { first, members };
  for (let position = 0; position < keys.length; position++) {
    members[next[keys[position]]++] = position;
  }
  return rows;
}

/** Entry k + 1 counts key k. */
function tally(keys: Int32Array, keyCount: number): Int32Array {
  const counts = new Int32Array(keyCount + 1);
  for (let position = 0; position < keys.length; position++) counts[keys[position] + 1]++;
  return counts;
}

function runningSums(counts: Int32Array): Int32Array {
  for (let at = 1; at < counts.length; at++) counts[at] += counts[at - 1];
  return counts;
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

  /** `numbers` translates the children and roots into class numbers. */
  finish(roots: ArrayLike<number>, numbers: Int32Array): Subgraph {
    const graph = {
      firstNode: new Int32Array(this.firstNode),
      firstChild: new Int32Array(this.firstChild),
      children: translate(new Int32Array(this.children), numbers),
      costs: new Float64Array(this.costs),
      roots: translate(new Int32Array(roots), numbers),
    };
    return { graph, origins: new Int32Array(this.origins) };
  }
}

/** A graph made from another one. */
export interface Derived {
  readonly network: Network;
  /** For each node, the node of the other graph that it stands for. */
  readonly origins: Int32Array;
}

/** The same without the indexes. */
export interface Subgraph {
  readonly graph: PricedGraph;
  readonly origins: Int32Array;
}

/** The part of a graph that the roots reach through the nodes that `keep` marks. */
export function* restrict(source: PricedGraph, keep: Uint8Array): Steps<Derived> {
  const classes = reach(source, keep);
  yield;
  const { graph, origins } = subgraph(source, classes, keep);
  yield;
  return { network: toNetwork(graph), origins };
}

/** The classes that the roots reach through the nodes that `keep` marks, in ascending order. */
export function reach(graph: Omit<PricedGraph, 'costs'>, keep: Uint8Array): Int32Array {
  return new Int32Array(walkDown(graph, keep)).sort();
}

function walkDown(graph: Omit<PricedGraph, 'costs'>, keep: Uint8Array): number[] {
  const { firstNode, firstChild, children } = graph;
  const seen = new Uint8Array(firstNode.length - 1);
  const classes = [...new Set(graph.roots)];
  classes.forEach((root) => (seen[root] = 1));
  for (let next = 0; next < classes.length; next++) {
    for (let node = firstNode[classes[next]]; node < firstNode[classes[next] + 1]; node++) {
      if (!keep[node]) continue;
      for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++) {
        if (!seen[children[slot]]) classes.push(children[slot]);
        seen[children[slot]] = 1;
      }
    }
  }
  return classes;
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
): Subgraph {
  const firstNode = new Int32Array(classes.length + 1);
  const origins = keptNodes(source.firstNode, classes, keep, firstNode);
  const costs = new Float64Array(origins.length);
  const firstChild = new Int32Array(origins.length + 1);
  const children = copyNodes(source, origins, costs, firstChild);
  classes.forEach((current, number) => (numbers[current] = number));
  const roots = translate(source.roots.slice(), numbers);
  translate(children, numbers);
  return { graph: { firstNode, firstChild, children, costs, roots }, origins };
}

/** Fills `first` with the row of each class. */
function keptNodes(
  firstNode: Int32Array,
  classes: Int32Array,
  keep: Uint8Array,
  first: Int32Array,
): Int32Array {
  const nodes: number[] = [];
  for (let at = 0; at < classes.length; at++) {
    for (let node = firstNode[classes[at]]; node < firstNode[classes[at] + 1]; node++)
      if (keep[node]) nodes.push(node);
    first[at + 1] = nodes.length;
  }
  return new Int32Array(nodes);
}

/** Fills `costs` and `first`, and returns the children. */
function copyNodes(
  source: PricedGraph,
  nodes: Int32Array,
  costs: Float64Array,
  first: Int32Array,
): Int32Array {
  const { firstChild, children } = source;
  const copies: number[] = [];
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at];
    for (let slot = firstChild[node]; slot < firstChild[node + 1]; slot++)
      copies.push(children[slot]);
    costs[at] = source.costs[node];
    first[at + 1] = copies.length;
  }
  return new Int32Array(copies);
}
