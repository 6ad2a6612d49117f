// What a search leaves behind for a person to look into. It is plain JSON: columns of numbers, and
// one table of texts for each e-graph, so that a million nodes are a few arrays and no objects.
// `read.ts` gives single nodes and rewrites as objects, and `alternatives.ts` prices alternatives.

import type { StopReason } from '../saturate/budget.js';
import type { RuleReport } from '../saturate/runner.js';
import type { IterationReport, PartitionReport } from '../saturate/saturate.js';

export interface Inspection {
  /** The result was chosen from the last. A run on a graph has one for each kind of step. */
  readonly graphs: readonly InspectedGraph[];
  /** For each of a plan's `steps`, in order, the class of the last e-graph that it implements. */
  readonly stepClasses?: readonly number[];
}

/**
 * One e-graph, interfaces included. Classes and nodes are numbered from 0, and the nodes of a class
 * are consecutive. Wherever a number may be missing, it is -1.
 */
export interface InspectedGraph {
  /** Such as `algebra`, `layout`, or the name of the domain. */
  readonly name: string;
  /** What costs count, such as `seconds`, if the domain says. */
  readonly unit?: string;
  /** Sentences for the reader: what was left out of this data, and what its costs do not show. */
  readonly notes: readonly string[];
  /** Every label, each once. They are the user's text, and may hold anything. */
  readonly texts: readonly string[];
  readonly classes: InspectedClasses;
  readonly nodes: InspectedNodes;
  readonly rewrites: InspectedRewrites;
  /** The classes of the specification's terms. */
  readonly roots: readonly number[];
  /** Absent if nothing was extracted. */
  readonly choice?: InspectedChoice;
  /** Absent if the e-graph was not saturated here, as when it comes from a file. */
  readonly search?: InspectedSearch;
}

/** One entry for each class. */
export interface InspectedClasses {
  /** The nodes of class c are `firstNode[c]` up to, not including, `firstNode[c + 1]`. */
  readonly firstNode: readonly number[];
  /** In `texts`: the value that the class stands for. */
  readonly label: readonly number[];
  /** The node that the implementation has for it, or -1 if it is not used. */
  readonly chosen: readonly number[];
}

/** By their numbers in `InspectedNodes.state`. */
export const NODE_STATES = [
  /** A primitive that the extractor could choose. Only these have a cost. */
  'usable',
  'interface',
  /** A primitive with an operand that has no implementation. */
  'unimplementable',
  /** A primitive whose cost is infinite. */
  'ruled-out',
  /** A primitive that no implementation of the roots can reach, so that it was never priced. */
  'unreachable',
] as const;

export type NodeState = (typeof NODE_STATES)[number];

/** One entry for each node. */
export interface InspectedNodes {
  /** The operands of node n are `children[firstChild[n]]` up to `children[firstChild[n + 1]]`. */
  readonly firstChild: readonly number[];
  /** Classes. */
  readonly children: readonly number[];
  /** In `texts`: the name of its component. */
  readonly component: readonly number[];
  /** In `texts`: what it does, without its operands, such as `tile[8]`. */
  readonly label: readonly number[];
  /** In `NODE_STATES`. */
  readonly state: readonly number[];
  /** Of the node alone. It is 0, and means nothing, unless the node is `usable`. */
  readonly cost: readonly number[];
  /** In `texts`: the name of the rule that added it, or -1 if it was given. */
  readonly rule: readonly number[];
  /** The iteration that added it, from 1. It is 0 for what was there before the first. */
  readonly iteration: readonly number[];
  /** The rewrite that added it, or -1 if it was given or `notes` says that it was left out. */
  readonly rewrite: readonly number[];
}

/**
 * One entry for each application of a rule that added a node, oldest first. The nodes of `before`
 * are older than those that the rewrite added, so following them ends at the specification.
 */
export interface InspectedRewrites {
  /** In `texts`. */
  readonly rule: readonly number[];
  readonly iteration: readonly number[];
  /** The words of rewrite r are `words[firstWord[r]]` up to `words[firstWord[r + 1]]`. */
  readonly firstWord: readonly number[];
  /** The bindings and the two sides, packed. `readRewrite` unpacks them. */
  readonly words: readonly number[];
}

export interface InspectedChoice {
  /** The sum over the chosen nodes, and `surcharge`. */
  readonly cost: number;
  /** What a plan costs beyond its nodes, if anything. The cost of each alternative includes it. */
  readonly surcharge?: number;
  readonly lowerBound: number;
  readonly optimal: boolean;
}

/** Over all calls of `saturate` on the e-graph. */
export interface InspectedSearch {
  readonly stopReason: StopReason;
  readonly droppedCandidates: boolean;
  /** The size before the first iteration. */
  readonly start: { readonly classes: number; readonly nodes: number };
  /** Iteration i is entry i - 1. */
  readonly iterations: readonly InspectedIteration[];
  /** Every rule of the domain, with its totals. */
  readonly rules: readonly InspectedRule[];
  readonly prunedRules: readonly string[];
  readonly partitions: readonly PartitionReport[];
}

export interface InspectedIteration extends IterationReport {
  /** What each rule that searched did in this iteration. The rest of `seconds` went to rebuilding. */
  readonly rules: readonly Omit<RuleReport, 'searches'>[];
}

export interface InspectedRule extends RuleReport {
  /** Its patterns, as they were written. A computed right-hand side has none. */
  readonly left: string;
  readonly right?: string;
  /** Whether it has a condition. */
  readonly conditional: boolean;
}

/** One side of a rewrite: a node with its operands, or with no `node`, a whole class. */
export interface RewriteSide {
  readonly class: number;
  readonly node?: number;
  readonly operands: readonly RewriteSide[];
}

/** What `readRewrite(graph, number)` gives. */
export interface InspectedRewrite {
  readonly rule: string;
  readonly iteration: number;
  /** A variable, without its `?`, stands for a class, for the classes of a list, or for an attribute. */
  readonly bindings: readonly (
    | { readonly variable: string; readonly classes: readonly number[] }
    | { readonly variable: string; readonly attribute: string }
  )[];
  /** What the rule matched, and what it said that this equals. */
  readonly before: RewriteSide;
  readonly after: RewriteSide;
}

/** What `priceAlternatives(graph, class)` gives for each node of the class. */
export interface Alternative {
  readonly node: number;
  /** `cycle`: it needs its own class, or one that the implementation computes from this one. */
  readonly verdict: 'chosen' | 'possible' | 'cycle' | Exclude<NodeState, 'usable'>;
  /**
   * For `chosen` and `possible`: the cost of a whole implementation with this node in place of the
   * chosen one, a shared node counted once. What the node needs is completed cheaply, and the rest
   * stays, so this is an upper bound on the best implementation with the node. For a class that is
   * not used, it is the cost of the implementation and of this class as well.
   */
  readonly cost?: number;
  /** The nodes that this implementation has and the chosen one lacks, and the reverse. */
  readonly added: readonly number[];
  readonly removed: readonly number[];
}
