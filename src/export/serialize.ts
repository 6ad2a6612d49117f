// E-graphs in the JSON format of egraph-serialize, which egg, egglog and extraction-gym read.

import type { Domain } from '../domain.js';
import type { EClass } from '../egraph/classes.js';
import { formatHead } from '../syntax/format.js';

export interface SerializedNode {
  readonly op: string;
  readonly eclass: string;
  /** Ids of nodes, each of which stands for its whole class. */
  readonly children?: readonly string[];
  /** The default is 1. */
  readonly cost?: number;
  /** Such a node is never extracted. */
  readonly subsumed?: boolean;
}

export interface SerializedEGraph {
  readonly nodes: Readonly<Record<string, SerializedNode>>;
  readonly root_eclasses?: readonly string[];
}

/** The format has no infinity, and some readers ignore `subsumed`, so such nodes also cost this. */
const PROHIBITIVE = 1e30;

export function serialize<Data>(
  domain: Domain<Data>,
  classes: readonly EClass<Data>[],
  roots: readonly number[],
): SerializedEGraph {
  const dataOf = new Map(classes.map(({ id, data }) => [id, data]));
  const nodes: Record<string, SerializedNode> = {};
  for (const { id, data, nodes: members } of classes) {
    members.forEach((node, position) => {
      const component = domain.language.component(node.component);
      const inputs = node.children.map((child) => dataOf.get(child) as Data);
      const cost =
        !component ||
        component.interface ||
        node.subsumed === true ||
        node.subsumed === 'extraction'
          ? Infinity
          : component.cost({ attribute: node.attribute, inputs, output: data });
      nodes[`${id}.${position}`] = {
        op: formatHead(node),
        children: node.children.map((child) => `${child}.0`),
        eclass: String(id),
        ...(Number.isFinite(cost) ? { cost } : { cost: PROHIBITIVE, subsumed: true }),
      };
    });
  }
  return { nodes, root_eclasses: roots.map(String) };
}
