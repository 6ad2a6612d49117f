// Turns pairs of terms into rules, with the most promising first.

import { NUMBER } from '../syntax/pattern.js';
import { term, type Term } from '../term.js';
import type { Pair } from '../theories/statement.js';

export interface Candidate {
  /** With symbols for variables. */
  readonly sides: Pair;
  /** As a `.rules` file has it. */
  readonly text: string;
  readonly variables: number;
  readonly constants: number;
  readonly nodes: number;
}

function nodesIn(root: Term, nodes: Term[] = []): Term[] {
  nodes.push(root);
  for (const child of root.children) nodesIn(child, nodes);
  return nodes;
}

/** Pairs that differ only in the names of their variables give one candidate. */
export function candidatesOf(
  pairs: readonly Pair[],
  names: readonly string[],
  isOver: () => boolean,
): Candidate[] {
  const found = new Map<string, Candidate>();
  for (const [one, other] of pairs) {
    if (isOver()) return [];
    const candidate = orient([one, other], names) ?? orient([other, one], names);
    if (candidate) found.set(candidate.text, candidate);
  }
  // A rule with more variables says more, and one with fewer nodes applies more often.
  return [...found.values()].sort(
    (a, b) => b.variables - a.variables || a.nodes - b.nodes || a.constants - b.constants,
  );
}

function orient(pair: Pair, names: readonly string[]): Candidate | undefined {
  const [left, right] = pair.map((side) => [
    ...new Set(
      nodesIn(side)
        .map(({ component }) => component)
        .filter((it) => names.includes(it)),
    ),
  ]);
  if (pair[0].children.length === 0 || right.some((name) => !left.includes(name))) return undefined;
  const rename = ({ component, children, attribute }: Term): Term =>
    term(names[left.indexOf(component)] ?? component, children.map(rename), attribute);
  const spell = ({ component, children, attribute }: Term): string => {
    if (children.length > 0) return `(${component} ${children.map(spell).join(' ')})`;
    if (component === NUMBER) return String(attribute);
    return names.includes(component) ? `?${component}` : component;
  };
  const sides = [rename(pair[0]), rename(pair[1])] as const;
  const swapped = (node: Term): string =>
    spell(node).replace(
      /\?\w+/g,
      (name) => `?${names[right.indexOf(left[names.indexOf(name.slice(1))])]}`,
    );
  const isReversible = left.length === right.length && pair[1].children.length > 0;
  // A law such as commutativity is its own reverse.
  const isTwoWay =
    isReversible &&
    (swapped(sides[1]) !== spell(sides[0]) || swapped(sides[0]) !== spell(sides[1]));
  const nodes = nodesIn(sides[1], nodesIn(sides[0]));
  return {
    sides,
    text: sides.map(spell).join(isTwoWay ? ' <=> ' : ' => '),
    variables: left.length,
    constants: nodes.filter((it) => it.children.length === 0 && !names.includes(it.component))
      .length,
    nodes: nodes.length,
  };
}
