// Turns an extractor's choices into a graph of objects.

import type { Origin } from '../egraph/history.js';
import type { Attribute } from '../term.js';
import type { Pricing } from './price.js';
import type { Table } from './table.js';

/** A graph of primitives without cycles, and a `Term`. A shared node is one object. */
export interface Implementation<Data = unknown> {
  readonly component: string;
  readonly attribute: Attribute | undefined;
  readonly children: readonly Implementation<Data>[];
  /** The cost of this node alone. */
  readonly cost: number;
  /** The analysis data of its class. */
  readonly data: Data;
  /** With `explain`, the rule that added the node, unless it was given. */
  readonly origin?: Origin;
}

/** @internal One implementation for each root, and the node of the priced graph behind each object. */
export function assemble<Data>(
  { vocabulary, components, attributes, origins, data }: Table<Data>,
  { graph, classes, nodes }: Pricing,
  choices: Int32Array,
): { roots: Implementation<Data>[]; nodeOf: (part: object) => number } {
  const built = new Array<Implementation<Data>>(classes.length);
  const unlinked: { node: number; children: Implementation<Data>[] }[] = [];
  const implement = (id: number): Implementation<Data> => {
    if (id in built) return built[id];
    const node = choices[id];
    const children: Implementation<Data>[] = [];
    unlinked.push({ node, children });
    return (built[id] = {
      component: vocabulary.names[components[nodes[node]]],
      attribute: vocabulary.attributes.values[attributes[nodes[node]]],
      children,
      cost: graph.costs[node],
      data: data[classes[id]],
      ...(origins && { origin: origins[nodes[node]] }),
    });
  };
  const roots = Array.from(graph.roots, implement);
  for (let next = unlinked.pop(); next; next = unlinked.pop()) {
    for (let edge = graph.firstChild[next.node]; edge < graph.firstChild[next.node + 1]; edge++) {
      next.children.push(implement(graph.children[edge]));
    }
  }
  return { roots, nodeOf: (part) => choices[built.indexOf(part as Implementation<Data>)] ?? -1 };
}
