// A node's label in two parts, since a domain may write a whole sentence.

import type { InspectedGraph } from '../../src/inspect/inspection.js';

/** The component and what follows it, if the label starts so. Otherwise all is in the first part. */
export function splitLabel({ nodes, texts }: InspectedGraph, node: number): [string, string] {
  const [component, label] = [texts[nodes.component[node]], texts[nodes.label[node]]];
  return label.startsWith(`${component} `)
    ? [component, label.slice(component.length + 1)]
    : [label, ''];
}
