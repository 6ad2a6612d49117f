// E-graphs in Graphviz's DOT language: a cluster for each class, and an arrow for each operand.

import type { EClass } from '../egraph/classes.js';
import { formatHead } from '../syntax/format.js';

/** Graphviz reads escapes after a backslash, and entities after an ampersand. */
const quote = (text: string): string =>
  `"${text
    .replace(/["\\]/g, '\\$&')
    .replaceAll('&', '&amp;')
    .replace(/\p{Cc}/gu, ' ')}"`;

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
