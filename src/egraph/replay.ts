// Explanations slow a search down, so one without them is repeated with them if it meets a contradiction.

import type { Subsumption } from '../analysis/subsumption.js';
import { ContradictionError } from '../explain/contradiction.js';
import type { Equation } from '../explain/log.js';
import type { SaturateOptions, Settings } from '../options.js';
import { foldTerm, type Term } from '../term.js';
import { ClassLeaf } from './script.js';

/** Terms that were added together, a union, or a node that was subsumed. */
export type Change = Term[] | Equation | { readonly term: Term; readonly from: Subsumption };

/** An empty e-graph of the same domain, with explanations. */
interface Twin {
  leaf(id: number): Term;
  enter(terms: Term[]): unknown;
  union(one: Term, other: Term, reason: string): unknown;
  subsume(term: Term, from: Subsumption): unknown;
  saturate(options: SaturateOptions): Promise<unknown>;
  dispose(): void;
}

/** The contradiction with its proof, if the twin meets it in time. */
export async function replay(
  twin: Twin,
  changes: readonly Change[],
  settings: Settings,
): Promise<ContradictionError | undefined> {
  const { clock, start, nodeLimit, scheduler, schedule, signal } = settings;
  const timeLimit = Math.max(settings.timeLimit, 2 * (clock() - start));
  const searchMemory = 2 * settings.searchMemory;
  const adopt = (root: Term): Term =>
    foldTerm<Term>(root, (node, children) =>
      node instanceof ClassLeaf ? twin.leaf(node.id) : { ...node, children },
    );
  try {
    for (const change of changes) {
      if (Array.isArray(change)) twin.enter(change.map(adopt));
      else if ('from' in change) twin.subsume(adopt(change.term), change.from);
      else twin.union(adopt(change.before), adopt(change.after), change.rule);
    }
    await twin.saturate({ timeLimit, nodeLimit, searchMemory, scheduler, schedule, signal });
    return undefined;
  } catch (error) {
    return error instanceof ContradictionError ? error : undefined;
  } finally {
    twin.dispose();
  }
}
