// E-graphs in Graphviz's DOT language: a cluster for each class, and an arrow for each operand.

import type { EClass } from '../egraph/classes.js';
import { formatHead } from '../syntax/format.js';

/** Graphviz refuses a string of 16 kB, and could not lay out a node that wide. */
const LONGEST_LABEL = 240;

/** It reads escapes after a backslash, and entities after an ampersand. SVG forbids some characters. */
function quote(text: string): string {
  const shown = text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1)}…` : text;
  return `"${shown
    .replace(/["\\]/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replace(/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu, ' ')}"`;
}

export function toGraphviz<Data>(classes: readonly EClass<Data>[]): string {
  const clusters = classes.flatMap(({ id, nodes }) => [
    `  subgraph cluster_${id} {`,
    `    label="${id}"; style=dotted;`,
    ...nodes.map((node, position) => `    "${id}.${position}" [label=${quote(formatHead(node))}];`),
    '  }',
  ]);
  const arrows = classes.flatMap(({ id, nodes }) =>
    nodes.flatMap(({ children }, position) =>
      children.map((child, operand) => {
        // An arrow cannot end at the cluster that it starts in.
        const settings = [
          ...(child === id ? [] : [`lhead=cluster_${child}`]),
          ...(children.length > 1 ? [`taillabel=${operand}`] : []),
        ];
        return `  "${id}.${position}" -> "${child}.0" [${settings.join(', ')}];`;
      }),
    ),
  );
  return ['digraph egraph {', '  compound=true;', '  node [shape=box, style=rounded];']
    .concat(clusters, arrows, '}', '')
    .join('\n');
}
