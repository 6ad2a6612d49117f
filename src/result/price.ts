// From an e-graph to what an extractor reads: only the primitives that can be part of an
// implementation of a root, each with its cost. No other node's cost is ever asked for.

import type { Component } from '../domain.js';
import { keepImplementable, reach, subgraph, upwardIndexes } from '../extract/network.js';
import { InputError } from '../errors.js';
import type { PricedGraph } from '../extract/graph.js';
import type { Table } from './table.js';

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
  const { firstNode, firstChild, children, roots } = table;
  const whole = { firstNode, firstChild, children, costs, roots };
  const { graph, origins: nodes } = subgraph(whole, classes, usable);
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

  const indexes = upwardIndexes(table);

  // An infinite cost removes a node, which may strand others. A second round meets no new node.
  for (;;) {
    const implemented = keepImplementable(table, indexes, usable);
    if (!table.roots.every((root) => implemented[root])) return { implemented, usable, costs };
    const classes = reach(table, usable);
    if (fillCosts(table, prices, classes, usable, costs))
      return { implemented, usable, costs, classes };
  }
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
