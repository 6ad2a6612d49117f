// An e-graph's classes and nodes as plain objects.

import { type Subsumption, subsumptionOf } from '../analysis/subsumption.js';
import { ARITY, ATTRIBUTE, CLASS, COMPONENT, HEADER } from '../core/words.js';
import type { Attribute } from '../term.js';
import type { Origin } from './history.js';
import type { Store } from './store.js';

export interface ENode {
  readonly component: string;
  readonly attribute: Attribute | undefined;
  /** The ids of classes. */
  readonly children: readonly number[];
  /** The rule that added it, unless it was given. */
  readonly origin: Origin | undefined;
  /** What it has been retired from, if anything. */
  readonly subsumed?: Subsumption;
}

export interface EClass<Data = unknown> {
  readonly id: number;
  readonly data: Data;
  readonly nodes: readonly ENode[];
}

/** @internal The e-graph must be rebuilt. In order of id. */
export function readClasses<Data>(store: Store<Data>): EClass<Data>[] {
  const { names, attributes } = store.vocabulary;
  const records = store.core.records();
  const origins = store.origins();
  const subsumptions = store.core.subsumptions();
  const classes: (EClass<Data> & { nodes: ENode[] })[] = [];
  for (let at = 0, node = 0; at < records.length; at += HEADER + records[at + ARITY], node++) {
    const id = records[at + CLASS];
    if (classes.at(-1)?.id !== id) classes.push({ id, data: store.data(id), nodes: [] });
    classes[classes.length - 1].nodes.push({
      component: names[records[at + COMPONENT]],
      attribute: attributes.values[records[at + ATTRIBUTE]],
      children: Array.from(records.subarray(at + HEADER, at + HEADER + records[at + ARITY])),
      origin: origins[node],
      ...(subsumptions[node] > 0 && { subsumed: subsumptionOf(subsumptions[node]) }),
    });
  }
  return classes.sort((a, b) => a.id - b.id);
}
