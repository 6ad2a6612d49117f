// One specification as a part of a larger search: its terms under the names that `combine` gives
// them, and its own nodes picked out of the joint result.

import type { CombinedData } from './combine.js';
import type { Domain } from './domain.js';
import { InputError } from './errors.js';
import type { Implementation } from './result/implementation.js';
import { foldTerm, type Term } from './term.js';

export function qualified({ name }: Pick<Domain, 'name'>, root: Term): Term {
  return foldTerm<Term>(root, (node, children) => ({
    ...node,
    component: `${name}.${node.component}`,
    children,
  }));
}

/** The roots of one domain, as it would see them alone. Children from other domains are left out. */
export function ownRoots<Data>(
  { name = '' }: Pick<Domain, 'name'>,
  roots: readonly Implementation<CombinedData>[],
  count: number,
): Implementation<Data>[] {
  const prefix = `${name}.`;
  const known = new Map<Term, Implementation<Data>[]>();
  const translate = (node: Term, children: Implementation<Data>[][]): Implementation<Data>[] => {
    if (!node.component.startsWith(prefix)) return [];
    const joint = node as Implementation<CombinedData>;
    const component = node.component.slice(prefix.length);
    return [{ ...joint, component, children: children.flat(), data: joint.data?.[name] as Data }];
  };
  const own = roots.flatMap((root) => foldTerm(root, translate, known));
  if (own.length !== count) {
    throw new InputError(
      `the result has ${own.length} roots of the domain ${name}, but its part has ${count}. Give each of the part's terms to the search once, in order`,
    );
  }
  return own;
}
