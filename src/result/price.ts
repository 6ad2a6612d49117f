// From an e-graph to what an extractor reads: only the primitives that can be part of an
// implementation of a root, each with its cost. No other node's cost is ever asked for.

import type { Component } from '../domain.js';
import { reach, subgraph, upwardIndexes } from '../extract/network.js';
import { InputError } from '../errors.js';
import type { PricedGraph } from '../extract/graph.js';
import type { Shape, Table } from './table.js';

export interface Pricing {
  readonly graph: PricedGraph;
  /** For each class and node of `graph`, its number in the table. */
  readonly classes: Int32Array;
  readonly nodes: Int32Array;
}

/** Some root has no implementation. */
export interface Barren {
  /** For each class of the table, 1 if it has one. */
  readonly implemented: Uint8Array;
}

/** What pricing finds out about each class and node of the table. */
export interface Survey extends Barren {
  /** For each node, 1 if it is a primitive of finite cost whose operands have implementations. */
  readonly usable: Uint8Array;
  /** NaN for a node that was not priced. */
  readonly costs: Float64Array;
  /** Those that the roots reach through usable nodes. Absent if some root has no implementation. */
  readonly classes?: Int32Array;
}

export function price<Data>(table: Table<Data>): Pricing | Barren {
  const { implemented, usable, costs, classes } = survey(table, table.vocabulary.components);
  if (!classes) return { implemented };
  const { graph, origins: nodes } = subgraph({ ...table, costs }, classes, usable);
  return { graph, classes, nodes };
}

/** @param prices The components, by their numbers in the table's vocabulary. */
export function survey<Data>(table: Table<Data>, prices: readonly Component<Data>[]): Survey {
  const { components } = table;
  const isPrimitive = prices.map((component) => (component.interface ? 0 : 1));
  const usable = new Uint8Array(components.length);
  for (let node = 0; node < usable.length; node++) usable[node] = isPrimitive[components[node]];
  const costs = new Float64Array(usable.length).fill(NaN);
  for (const node of table.subsumed) [usable[node], costs[node]] = [0, Infinity];

  // An infinite cost removes a node, which may strand others. A second round meets no new node.
  for (;;) {
    const implemented = keepImplementable(table, usable);
    if (!table.roots.every((root) => implemented[root])) return { implemented, usable, costs };
    const classes = reach(table, usable);
    if (fillCosts(table, prices, classes, usable, costs))
      return { implemented, usable, costs, classes };
  }
}

/** Finds the classes that have a finite term of usable nodes, and strikes nodes that need others. */
export function keepImplementable(table: Shape, usable: Uint8Array): Uint8Array {
  const { firstNode, firstChild } = table;
  const { owners, firstParent, parents } = upwardIndexes(table);
  const implemented = new Uint8Array(firstNode.length - 1);
  const missing = new Int32Array(usable.length);
  const found: number[] = [];
  const complete = (node: number): void => {
    if (!usable[node] || implemented[owners[node]]) return;
    implemented[owners[node]] = 1;
    found.push(owners[node]);
  };
  for (let node = 0; node < usable.length; node++) {
    missing[node] = firstChild[node + 1] - firstChild[node];
    if (missing[node] === 0) complete(node);
  }
  for (let id = found.pop(); id !== undefined; id = found.pop()) {
    for (let use = firstParent[id]; use < firstParent[id + 1]; use++) {
      if (--missing[parents[use]] === 0) complete(parents[use]);
    }
  }
  for (let node = 0; node < usable.length; node++) if (missing[node] > 0) usable[node] = 0;
  return implemented;
}

/** Prices what is not priced yet, and strikes infinite nodes. Returns whether there were none. */
function fillCosts<Data>(
  table: Table<Data>,
  prices: readonly Component<Data>[],
  classes: Int32Array,
  usable: Uint8Array,
  costs: Float64Array,
): boolean {
  const { firstNode, firstChild, children, components, attributes, vocabulary, data } = table;
  let allFinite = true;
  for (const id of classes) {
    for (let node = firstNode[id]; node < firstNode[id + 1]; node++) {
      const component = prices[components[node]];
      if (!usable[node] || component.interface || !Number.isNaN(costs[node])) continue;
      const inputs: Data[] = [];
      for (let edge = firstChild[node]; edge < firstChild[node + 1]; edge++) {
        inputs.push(data[children[edge]]);
      }
      const attribute = vocabulary.attributes.values[attributes[node]];
      const cost = component.cost({ attribute, inputs, output: data[id] });
      if (cost === Infinity) {
        usable[node] = 0;
        allFinite = false;
      } else if (!Number.isFinite(cost)) {
        const name = vocabulary.names[components[node]];
        throw new InputError(
          `component "${name}": its cost must be a number, but is ${String(cost)}`,
        );
      }
      costs[node] = cost;
    }
  }
  return allFinite;
}
