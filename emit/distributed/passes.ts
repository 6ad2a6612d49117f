// The loops of a program: how they nest, and how often each runs.
import type { Loop } from './program.js';

/** A loop and those around it, outermost first. */
export const nestOf = (loop: Loop | undefined): Loop[] =>
  loop ? [...nestOf(loop.parent), loop] : [];

/** Whether `inner` is `outer` or lies in it. Everything lies in no loop. */
export const isWithin = (inner: Loop | undefined, outer: Loop | undefined): boolean =>
  inner === outer || (inner !== undefined && isWithin(inner.parent, outer));

/** The innermost of some loops of one nest. */
export const innermost = (loops: readonly (Loop | undefined)[]): Loop | undefined =>
  loops.reduce((a, b) => (isWithin(a, b) ? a : b), undefined);

/** What an ordered loop adds to the pass of its parent, to give the number of its own passes. */
export const reachOf = ({ order }: Loop): number => Number(order === '<=');

/** How often the body of a loop runs in one call. */
export function passesOf(loop: Loop | undefined): number {
  let [passes, length, slack] = [1, 0, 0];
  for (const each of nestOf(loop)) {
    // The descending sequences of some length below n are the subsets of that size of n + slack.
    [length, slack] = each.order ? [length + 1, slack + reachOf(each)] : [1, 0];
    const rises = each.order === '<' ? each.count + slack - length + 1 : each.count + slack;
    passes = (passes * Math.max(0, rises)) / length;
  }
  return Math.round(passes);
}

/** What lies in a loop, or in none. */
export type Nested<Item> = { readonly item: Item } | Body<Item>;

export interface Body<Item> {
  readonly loop: Loop;
  readonly parts: Nested<Item>[];
}

/** Puts consecutive items that share a loop into one body. */
export function nested<Item>(
  items: readonly Item[],
  loopOf: (item: Item) => Loop | undefined,
): Nested<Item>[] {
  const top: Nested<Item>[] = [];
  for (const item of items) {
    let parts = top;
    for (const loop of nestOf(loopOf(item))) {
      const last = parts.at(-1);
      const body = last && 'loop' in last && last.loop === loop ? last : { loop, parts: [] };
      if (body !== last) parts.push(body);
      parts = body.parts;
    }
    parts.push({ item });
  }
  return top;
}

export function lastOf<Item>(part: Nested<Item>): Item {
  return 'item' in part ? part.item : lastOf(part.parts[part.parts.length - 1]);
}
