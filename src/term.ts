// Terms: what specifications and computed right-hand sides are made of.

import { InputError } from './errors.js';

/**
 * A node's fixed parameter, such as a literal, a layout or a tile size: a primitive value, or
 * plain objects and arrays of them. Attributes are compared by structure, and must not be changed.
 */
export type Attribute = string | number | bigint | boolean | null | object;

/** A graph without cycles. An object that is reached twice is one node, and is visited once. */
export interface Term {
  readonly component: string;
  readonly attribute?: Attribute | undefined;
  readonly children: readonly Term[];
}

export function term(
  component: string,
  children: readonly Term[] = [],
  attribute?: Attribute,
): Term {
  return { component, attribute, children };
}

/**
 * Computes a result for each node from those of its children, once for each object and without
 * recursion. `known` may carry results from one call to the next.
 */
export function foldTerm<Result>(
  root: Term,
  combine: (node: Term, children: Result[]) => Result,
  known = new Map<Term, Result>(),
): Result {
  const open = new Set<Term>();
  const pending = [root];
  for (let node = pending.at(-1); node; node = pending.at(-1)) {
    if (known.has(node)) {
      pending.pop();
    } else if (open.delete(node)) {
      const results = node.children.map((child) => known.get(child) as Result);
      known.set(node, combine(node, results));
    } else {
      open.add(node);
      for (const child of node.children.toReversed()) {
        if (open.has(child)) throw new InputError(`a "${child.component}" term contains itself`);
        pending.push(child);
      }
    }
  }
  return known.get(root) as Result;
}
