// The states and costs of an inspection's nodes, and the inspection of an e-graph that has no more
// than those, as when it comes from a file.

import type { Extraction, PricedGraph } from '../extract/graph.js';
import { keepImplementable, reach, upwardIndexes } from '../extract/network.js';
import type { NamedGraph } from '../extract/serialized.js';
import type { Survey } from '../result/price.js';
import type { Shape } from '../result/table.js';
import {
  type InspectedChoice,
  type InspectedNodes,
  type Inspection,
  NODE_STATES,
  type NodeState,
} from './inspection.js';
import { Texts } from './labels.js';

export const choiceOf = ({ cost, lowerBound, optimal }: InspectedChoice): InspectedChoice => ({
  cost,
  lowerBound,
  optimal,
});

export function pricedColumns(
  { firstNode }: Shape,
  { usable, costs, classes = new Int32Array() }: Omit<Survey, 'implemented'>,
  isInterface: (node: number) => boolean,
): Pick<InspectedNodes, 'state' | 'cost'> {
  const isReached = new Uint8Array(usable.length);
  for (const id of classes) isReached.fill(1, firstNode[id], firstNode[id + 1]);
  const stateOf = (node: number): NodeState => {
    if (isInterface(node)) return 'interface';
    if (costs[node] === Infinity) return 'ruled-out';
    if (!usable[node]) return 'unimplementable';
    return isReached[node] ? 'usable' : 'unreachable';
  };
  return {
    state: Array.from(usable, (_, node) => NODE_STATES.indexOf(stateOf(node))),
    // Adding 0 turns -0, which JSON lacks, into 0.
    cost: Array.from(costs, (cost, node) => (usable[node] && isReached[node] ? cost + 0 : 0)),
  };
}

/** @param allowed For each node, 0 if the caller excluded it. */
export function inspectExtraction(
  graph: PricedGraph & Partial<NamedGraph>,
  extraction: Extraction,
  allowed: Uint8Array = new Uint8Array(graph.costs.length).fill(1),
): Inspection {
  const { firstNode, classIds, ops } = graph;
  const usable = allowed.slice();
  keepImplementable(graph, upwardIndexes(graph), usable);
  const costs = graph.costs.map((cost, node) => (allowed[node] ? cost : Infinity));
  const texts = new Texts();
  const label = Array.from(costs, (_, node) => texts.label(ops?.[node] ?? `node ${node}`));
  const none = label.map(() => -1);
  const { choices } = extraction;
  const inspected = {
    name: 'e-graph',
    notes: ['This e-graph was searched elsewhere, so nothing is known of its rewrites.'],
    texts: texts.all,
    classes: {
      firstNode: Array.from(firstNode),
      label: Array.from(choices, (_, id) => texts.label(`class ${classIds?.[id] ?? id}`)),
      chosen: Array.from(choices),
    },
    nodes: {
      firstChild: Array.from(graph.firstChild),
      children: Array.from(graph.children),
      component: label,
      label,
      rule: none,
      rewrite: none,
      iteration: label.map(() => 0),
      ...pricedColumns(graph, { usable, costs, classes: reach(graph, usable) }, () => false),
    },
    rewrites: { rule: [], iteration: [], firstWord: [0], words: [] },
    roots: Array.from(graph.roots),
    choice: choiceOf(extraction),
  };
  return { graphs: [inspected] };
}
