// The core matches plain patterns. A rule with `?or` or `?rest...` becomes several *variants*: one
// for each choice of alternatives, and for each length of its lists that the e-graph's nodes allow.

import { InputError } from '../errors.js';
import type { Application, Pattern, PatternNode } from '../syntax/pattern.js';

export interface Variant {
  /** For each `or` that the roots reach, by position, the child that it takes. */
  readonly choices: ReadonlyMap<number, number>;
  readonly lengths: ReadonlyMap<string, number>;
}

/** Variants are made in one go, which no limit on the search could interrupt. */
const MOST_OPERANDS = 500_000;

/** The variable for one operand of a list. No user's variable has a space. */
export const element = (list: string, position: number): string => `${list} ${position}`;

export const hasLists = ({ nodes }: Pattern): boolean => nodes.some((node) => 'rest' in node);

export function variantsOf(
  pattern: Pattern,
  aritiesOf: (component: string) => readonly number[],
  context: string,
): Variant[] {
  let operands = 0;
  const spend = (arity: number): void => {
    if ((operands += arity) <= MOST_OPERANDS) return;
    throw new InputError(
      `${context}: its lists can divide a node of ${arity} operands in too many ways. All the ways together may have ${MOST_OPERANDS} operands`,
    );
  };
  const variants: Variant[] = [];
  const searches = [
    {
      pending: [...pattern.roots],
      choices: new Map<number, number>(),
      lengths: new Map<string, number>(),
    },
  ];
  for (let search = searches.pop(); search; search = searches.pop()) {
    const { pending, choices, lengths } = search;
    const position = pending.pop();
    if (position === undefined) {
      variants.push({ choices, lengths });
      continue;
    }
    const node = pattern.nodes[position];
    if ('connective' in node && node.connective === 'or') {
      for (const child of choices.has(position)
        ? [choices.get(position) ?? 0]
        : node.children.toReversed()) {
        searches.push({
          pending: [...pending, child],
          choices: new Map(choices).set(position, child),
          lengths,
        });
      }
      continue;
    }
    for (const child of 'children' in node ? node.children : []) pending.push(child);
    const ways = 'component' in node ? fill(pattern, node, lengths, aritiesOf, spend) : [lengths];
    for (const way of ways)
      searches.push({ pending: ways.length > 1 ? [...pending] : pending, choices, lengths: way });
  }
  return variants;
}

/** Each way to give lengths to a node's lists so that it has a number of operands that occurs. */
function fill(
  { nodes }: Pattern,
  { component, children }: Application,
  known: Map<string, number>,
  aritiesOf: (component: string) => readonly number[],
  spend: (arity: number) => void,
): Map<string, number>[] {
  const lists = children
    .map((child) => nodes[child])
    .flatMap((node) => ('rest' in node ? node.variable : []));
  if (lists.length === 0) return [known];
  return aritiesOf(component).flatMap((arity) => {
    const spread = (
      next: number,
      left: number,
      lengths: Map<string, number>,
    ): Map<string, number>[] => {
      if (left < 0 || next === lists.length) {
        if (left === 0) spend(arity);
        return left === 0 ? [lengths] : [];
      }
      const fixed = lengths.get(lists[next]) ?? (next === lists.length - 1 ? left : undefined);
      const options =
        fixed === undefined ? Array.from({ length: left + 1 }, (_, length) => length) : [fixed];
      return options.flatMap((length) =>
        spread(next + 1, left - length, new Map(lengths).set(lists[next], length)),
      );
    };
    return spread(0, arity - children.length + lists.length, known);
  });
}

/** The pattern with no `or` and no lists. Nodes that its roots no longer reach stay in it. */
export function specialize(pattern: Pattern, { choices, lengths }: Variant): Pattern {
  const nodes: PatternNode[] = [];
  const images: number[][] = [];
  pattern.nodes.forEach((node, position) => {
    if ('rest' in node) {
      const add = (_: unknown, at: number): number =>
        nodes.push({ variable: element(node.variable, at), offset: node.offset }) - 1;
      images.push(Array.from({ length: lengths.get(node.variable) ?? 0 }, add));
    } else if ('connective' in node && node.connective === 'or') {
      images.push(images[choices.get(position) ?? node.children[0]]);
    } else {
      const copy =
        'children' in node
          ? { ...node, children: node.children.flatMap((child) => images[child]) }
          : node;
      images.push([nodes.push(copy) - 1]);
    }
  });
  return { ...pattern, nodes, roots: pattern.roots.flatMap((root) => images[root]) };
}
