// Flattens a path in the proof forest into single rewrites. A flat proof can be exponentially longer
// than its forest, so steps are made one at a time, and a step builds its whole term only on demand.

import { term, type Term } from '../term.js';
import type { Edge, Vertex } from './closure.js';

export interface ExplanationStep {
  readonly rule: string;
  /** `forward` goes from the rule's left-hand side to its right. */
  readonly direction: 'forward' | 'backward';
  /** The subterm that is rewritten, and what it becomes. */
  readonly before: Term;
  readonly after: Term;
  /** The positions of the operands that lead down to that subterm. */
  readonly path: readonly number[];
  /** The whole term after this step. */
  readonly term: Term;
}

/** A hole in a node whose earlier operands are already those of `to`, and later ones still `from`'s. */
interface Context {
  readonly from: Vertex;
  readonly to: Vertex;
  readonly position: number;
  readonly outer: Context | undefined;
}

type Link = Edge & { readonly from: Vertex };

export function* stepsBetween(start: Vertex, end: Vertex): Generator<ExplanationStep> {
  const pending: { link: Link; context: Context | undefined }[] = [];
  const schedule = (from: Vertex, to: Vertex, context: Context | undefined): void => {
    for (const link of pathBetween(from, to).reverse()) pending.push({ link, context });
  };
  schedule(start, end, undefined);
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { link, context: outer } = next;
    const { from, to, rule, forward } = link;
    if (rule !== undefined) {
      yield stepAt(rule, forward, from.term, to.term, outer);
      continue;
    }
    for (let position = from.children.length - 1; position >= 0; position--) {
      schedule(from.children[position], to.children[position], { from, to, position, outer });
    }
  }
}

/** @internal */
export function pathBetween(start: Vertex, end: Vertex): Link[] {
  // Both ends climb in turn, so the work is in proportion to the path and not to the tree's height.
  const sides = [start, end].map((vertex) => ({
    top: vertex,
    links: [] as Link[],
    seen: new Map([[vertex, 0]]),
  }));
  for (let turn = 0; ; turn ^= 1) {
    const side = sides[turn];
    const met = sides[turn ^ 1].seen.get(side.top);
    if (met !== undefined) {
      sides[turn ^ 1].links.length = met;
      const down = sides[1].links.map((link) => ({
        ...link,
        from: link.to,
        to: link.from,
        forward: !link.forward,
      }));
      return sides[0].links.concat(down.reverse());
    }
    const { edge } = side.top;
    if (!edge) continue;
    side.seen.set(edge.to, side.links.push({ ...edge, from: side.top }));
    side.top = edge.to;
  }
}

function stepAt(
  rule: string,
  forward: boolean,
  before: Term,
  after: Term,
  context: Context | undefined,
): ExplanationStep {
  return {
    rule,
    direction: forward ? 'forward' : 'backward',
    before,
    after,
    get path() {
      const path: number[] = [];
      for (let level = context; level; level = level.outer) path.push(level.position);
      return path.reverse();
    },
    get term() {
      let whole = after;
      for (let level = context; level; level = level.outer) {
        const { from, to, position } = level;
        const children = [
          ...to.term.children.slice(0, position),
          whole,
          ...from.term.children.slice(position + 1),
        ];
        whole = term(from.term.component, children, from.term.attribute);
      }
      return whole;
    },
  };
}
