// Plain term rewriting, with no e-graph: the check on explanations, and the paper's BasicSearch.
import type { ExplanationStep, Term } from 'eggwright';
import { expect } from 'vitest';
import { print, type ReferenceRule, type Tree } from './reference.js';

type Node = Exclude<Tree, string>;
type Bindings = Map<string, Tree | number | undefined>;

export const toTree = ({ component, attribute, children }: Term): Tree => ({
  component,
  attribute: attribute as number | undefined,
  children: children.map(toTree),
});

function matches(pattern: Tree, tree: Tree, bindings: Bindings): boolean {
  const bind = (name: string, value: Tree | number | undefined) => {
    if (!bindings.has(name)) bindings.set(name, value);
    const spell = (each: typeof value) => (typeof each === 'object' ? print(each) : each);
    return spell(bindings.get(name)) === spell(value);
  };
  if (typeof pattern === 'string') return bind(pattern, tree);
  const { component, attribute, children } = tree as Node;
  if (component !== pattern.component || children.length !== pattern.children.length) return false;
  if (typeof pattern.attribute !== 'string' && pattern.attribute !== attribute) return false;
  if (typeof pattern.attribute === 'string' && !bind(pattern.attribute, attribute as number))
    return false;
  return pattern.children.every((child, at) => matches(child, children[at], bindings));
}

function substitute(pattern: Tree, bindings: Bindings): Tree {
  if (typeof pattern === 'string') return bindings.get(pattern) as Tree;
  const { component, attribute, children } = pattern;
  return {
    component,
    attribute: typeof attribute === 'string' ? (bindings.get(attribute) as number) : attribute,
    children: children.map((child) => substitute(child, bindings)),
  };
}

/** The rule's result at the root of a tree, if it applies there. */
export function applyAtRoot({ left, right }: ReferenceRule, tree: Tree): Tree | undefined {
  const bindings: Bindings = new Map();
  return matches(left, tree, bindings) ? substitute(right, bindings) : undefined;
}

/** The result of each single application anywhere in a tree. */
function applyAnywhere(rule: ReferenceRule, tree: Tree): Tree[] {
  const node = tree as Node;
  const below = node.children.flatMap((child, at) =>
    applyAnywhere(rule, child).map((changed) => ({
      ...node,
      children: node.children.with(at, changed),
    })),
  );
  return [applyAtRoot(rule, tree) ?? [], below].flat();
}

/** Expand, from Figure 3 of the DxTer paper. Returns nothing if there are more than `most` graphs. */
export function expand(start: Tree, rules: ReferenceRule[], most: number): Tree[] | undefined {
  const found = new Map([[print(start), start]]);
  for (const tree of found.values()) {
    for (const next of rules.flatMap((rule) => applyAnywhere(rule, tree)))
      found.set(print(next), next);
    if (found.size > most || print(tree).length > 400) return undefined;
  }
  return [...found.values()];
}

/** Checks that each step is one application of its rule, and that they lead from `from` to `to`. */
export function expectChain(
  from: Tree,
  to: Tree,
  steps: Iterable<ExplanationStep>,
  ruleOf: (name: string) => ReferenceRule,
) {
  let current = from;
  let count = 0;
  for (const step of steps) {
    const next = toTree(step.term);
    const [source, target] = step.direction === 'forward' ? [current, next] : [next, current];
    expect(applyAnywhere(ruleOf(step.rule), source).map(print), step.rule).toContain(print(target));
    const at = (tree: Tree) =>
      print(step.path.reduce((node, position) => (node as Node).children[position], tree));
    expect([at(current), at(next)]).toEqual([
      print(toTree(step.before)),
      print(toTree(step.after)),
    ]);
    current = next;
    count++;
  }
  expect(print(current)).toBe(print(to));
  return count;
}
