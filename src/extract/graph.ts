// What every extractor reads and returns, wherever the e-graph came from.

import type { Inspection } from '../inspect/inspection.js';

/**
 * An e-graph with a cost on each node and no interfaces left, in compressed rows. Classes and
 * nodes are numbered from 0, and the nodes of a class are consecutive. A class may have no nodes.
 */
export interface PricedGraph {
  /** The nodes of class c are `firstNode[c]` up to, not including, `firstNode[c + 1]`. */
  readonly firstNode: Int32Array;
  /** The children of node n are `children[firstChild[n]]` up to `children[firstChild[n + 1]]`. */
  readonly firstChild: Int32Array;
  /** Class numbers. */
  readonly children: Int32Array;
  /** One finite number for each node. */
  readonly costs: Float64Array;
  /** Class numbers, which may repeat. */
  readonly roots: Int32Array;
}

/** A validated, acyclic choice of one node for each class that the roots reach. */
export interface Extraction {
  /** The node chosen for each class, or -1 for a class that is not used. */
  readonly choices: Int32Array;
  /** The sum over the chosen nodes, each counted once. */
  readonly cost: number;
  /** No extraction from this graph costs less. */
  readonly lowerBound: number;
  readonly optimal: boolean;
  /** With the option `inspect`. */
  readonly inspection?: Inspection;
}
