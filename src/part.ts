// One specification as a part of a larger search: its terms under the names that `combine` gives
// them, and its own nodes picked out of the joint result.

import { InputError } from './errors.js';
import type { Implementation } from './result/implementation.js';
import { foldTerm, type Term } from './term.js';

interface Named {
  readonly name: string | undefined;
}

/** The name that each domain goes by in one combination. */
export type MemberNames = WeakMap<Named, string>;

const OWNER = Symbol('owner');
type Owned = Term & { readonly [OWNER]?: Named };

/** The domains that know one specification each, so that several of one name make sense. */
const parts = new WeakSet<Named>();
const origins = new WeakMap<Term, Implementation<unknown>>();

/** A term of a part. Its nodes remember whose they are, since that may get another name. */
export function qualified(part: Named, root: Term): Term {
  parts.add(part);
  return foldTerm<Owned>(root, (node, children) => ({
    ...node,
    component: `${part.name}.${node.component}`,
    children,
    [OWNER]: part,
  }));
}

/** A part whose name an earlier domain has gets a number: `tensor`, `tensor2`, `tensor3`. */
export function memberNames(domains: readonly Named[]): MemberNames {
  const given = new Set(domains.map(({ name }) => name));
  const [names, taken] = [new WeakMap<Named, string>(), new Set<string>()];
  for (const domain of domains) {
    const { name: stem = '' } = domain;
    if (names.has(domain) || (taken.has(stem) && !parts.has(domain)))
      throw new InputError('combine needs domains with different names, and each part once');
    let name = stem;
    for (let n = 2; taken.has(name) || (name !== stem && given.has(name)); n++) name = stem + n;
    taken.add(name);
    names.set(domain, name);
  }
  return names;
}

/** The term with the nodes of each part under the name that it has here. */
export const renamed = (root: Term, names: MemberNames): Term =>
  foldTerm<Term>(root, (node: Owned, children) => {
    const { component, attribute, [OWNER]: owner } = node;
    const name = owner && names.get(owner);
    if (!name || name === owner.name)
      return children.every((child, at) => child === node.children[at])
        ? node
        : { ...node, children };
    return { component: name + component.slice(component.indexOf('.')), attribute, children };
  });

/** What a search of several domains has chosen. */
export interface Joint {
  readonly roots: readonly Implementation<Readonly<Record<string, unknown>>>[];
  readonly members?: MemberNames;
}

/** The roots of one part, as it would see them alone. Children from other parts are left out. */
export function ownRoots<Data>(
  part: Named,
  { roots, members }: Joint,
  count: number,
): Implementation<Data>[] {
  const name = members?.get(part) ?? '';
  const prefix = `${name}.`;
  const known = new Map<Term, Implementation<Data>[]>();
  const translate = (node: Term, children: Implementation<Data>[][]): Implementation<Data>[] => {
    if (!name || !node.component.startsWith(prefix)) return [];
    const joint = node as Joint['roots'][number];
    const component = node.component.slice(prefix.length);
    const data = joint.data?.[name] as Data;
    const own = { ...joint, component, children: children.flat(), data };
    origins.set(own, joint);
    return [own];
  };
  const own = roots.flatMap((root) => foldTerm(root, translate, known));
  if (own.length !== count) {
    throw new InputError(
      `the result has ${own.length} roots of the domain ${name || part.name}, but its part has ${count}. Give each of the part's terms to the search once, in order`,
    );
  }
  return own;
}

/** The node of the joint result that one from `ownRoots` stands for. */
export const jointNode = (own: Term): Joint['roots'][number] =>
  origins.get(own) as Joint['roots'][number];
