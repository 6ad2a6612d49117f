// A finished e-graph, copied out of the core into compressed rows for pricing and extraction.

import { FROM_EXTRACTION } from '../analysis/subsumption.js';
import { ARITY, ATTRIBUTE, CLASS, COMPONENT, HEADER } from '../core/words.js';
import type { Store } from '../egraph/store.js';
import type { Origin } from '../egraph/history.js';
import type { Vocabulary } from '../egraph/vocabulary.js';
import type { PricedGraph } from '../extract/graph.js';

/** Classes and nodes in compressed rows, as in a `PricedGraph`. */
export type Shape = Omit<PricedGraph, 'costs'>;

export interface Table<Data> extends Shape {
  readonly vocabulary: Vocabulary<Data>;
  /** For each node, its numbers in the vocabulary. */
  readonly components: Int32Array;
  readonly attributes: Int32Array;
  /** The nodes that are subsumed from extraction. */
  readonly subsumed: ReadonlySet<number>;
  /** For each node, the rule that added it, if the e-graph keeps explanations. */
  readonly origins: readonly (Origin | undefined)[] | undefined;
  /** For each class. */
  readonly data: readonly Data[];
}

/** The e-graph must be rebuilt. */
export function tabulate<Data>(store: Store<Data>, roots: readonly number[]): Table<Data> {
  const { core, vocabulary } = store;
  const records = core.records();
  const nodes = core.nodeCount();
  const firstNode = new Int32Array(core.classCount() + 1);
  const firstChild = new Int32Array(nodes + 1);
  const children = new Int32Array(records.length - HEADER * nodes);
  const components = new Int32Array(nodes);
  const attributes = new Int32Array(nodes);
  const numbers = new Int32Array(core.idCount()).fill(-1);
  const data: Data[] = [];

  for (let node = 0, at = 0, edge = 0; node < nodes; node++) {
    const id = records[at + CLASS];
    if (numbers[id] < 0) numbers[id] = data.push(store.data(id)) - 1;
    firstNode[data.length] = node + 1;
    components[node] = records[at + COMPONENT];
    attributes[node] = records[at + ATTRIBUTE];
    const end = at + HEADER + records[at + ARITY];
    for (at += HEADER; at < end; at++) children[edge++] = records[at];
    firstChild[node + 1] = edge;
  }
  for (let edge = 0; edge < children.length; edge++) children[edge] = numbers[children[edge]];
  const rootClasses = Int32Array.from(roots, (root) => numbers[core.find(root)]);
  const subsumed = new Set<number>();
  core.subsumptions().forEach((bits, node) => bits & FROM_EXTRACTION && subsumed.add(node));
  return {
    subsumed,
    vocabulary,
    firstNode,
    firstChild,
    children,
    roots: rootClasses,
    components,
    attributes,
    origins: store.proofs && store.origins(),
    data,
  };
}
