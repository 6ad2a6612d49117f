// Type-based independence (DxTer, section 3.2), worked out on components before any rule runs.
//
// The e-graph is abstracted to three facts, and the rules are applied to those until nothing is new:
// which components are *derived*; which can meet in one class, as *groups*; and which can be an
// operand of which, which is local dataflow dependence. A rule whose left-hand side does not fit
// them can never match. A rule such as `(f ?x) => ?x` joins the group of f with those of its
// operands, which carries types across it. And since the facts are about components and not places,
// parts that hash-consing makes meet are one part from the start.

import type { Domain } from '../domain.js';
import type { Store } from '../egraph/store.js';
import type { Rule } from '../rule.js';
import { componentsOf, NUMBER, type Pattern } from '../syntax/pattern.js';

/** Rules that no other rule shares a component with, numerals aside. */
export interface Partition<Data> {
  readonly components: readonly string[];
  readonly rules: readonly Rule<Data>[];
}

/** Stands for every component that no rule names. No component has a space in its name. */
const OTHER = ' ';
/** If the facts have not settled by then, only the derived components are used, which is as sound. */
const MOST_PASSES = 32;

/** The components that a rule names. */
interface Span {
  readonly left: readonly string[];
  /** With those that it produces, and without numerals. */
  readonly all: readonly string[];
  readonly hasChoice: boolean;
}

const knownSpans = new WeakMap<object, Span>();

function spanOf<Data>(rule: Rule<Data>): Span {
  let span = knownSpans.get(rule);
  if (span) return span;
  const left = componentsOf(rule.left);
  span = {
    left,
    all: [...new Set([...left, ...rule.produces])].filter((name) => name !== NUMBER),
    hasChoice: rule.left.nodes.some((node) => 'connective' in node && node.connective === 'or'),
  };
  knownSpans.set(rule, span);
  return span;
}

class Groups {
  private readonly leaders = new Map<string, string>();

  of(member: string): string {
    let leader = member;
    for (let next = this.leaders.get(leader); next !== undefined; next = this.leaders.get(leader))
      leader = next;
    if (leader !== member) this.leaders.set(member, leader);
    return leader;
  }

  /** Returns whether any were apart. */
  join(members: Iterable<string>): boolean {
    let first: string | undefined;
    let wereApart = false;
    for (const member of members) {
      const leader = this.of(member);
      first ??= leader;
      if (leader === first) continue;
      this.leaders.set(leader, first);
      wereApart = true;
    }
    return wereApart;
  }
}

class Types {
  changed = false;
  /** The keys are the derived components. An operand is known by any member of its group. */
  private readonly operands = new Map<string, Set<string>>();
  private readonly groups = new Groups();

  get derived(): string[] {
    return [...this.operands.keys()];
  }

  add(component: string, operands: Iterable<string>): void {
    const { groups } = this;
    this.changed ||= !this.operands.has(component);
    const known = new Set<string>();
    for (const operand of this.operands.get(component) ?? []) known.add(groups.of(operand));
    const before = known.size;
    for (const operand of operands) known.add(groups.of(operand));
    this.operands.set(component, known);
    this.changed ||= known.size !== before;
  }

  join(components: Iterable<string>): void {
    this.changed = this.groups.join(components) || this.changed;
  }

  /** For each root, the groups that it can match, or nothing if the pattern cannot match at all. */
  fit({ nodes, roots }: Pattern): string[][] | undefined {
    const { groups } = this;
    /** Nothing for a pattern that can match any group. */
    const heads: (string[] | undefined)[] = [];
    for (const node of nodes) {
      if ('variable' in node) {
        heads.push(undefined);
      } else if ('connective' in node) {
        const parts = node.children
          .map((child) => heads[child])
          .filter((part) => part !== undefined);
        const isOpen =
          node.connective === 'or' ? parts.length < node.children.length : parts.length === 0;
        const holds = (group: string): boolean =>
          node.connective === 'or' || parts.every((part) => part.includes(group));
        heads.push(isOpen ? undefined : parts.flat().filter(holds));
      } else {
        const operands = this.operands.get(node.component);
        const isBelow = (group: string): boolean =>
          [...(operands ?? [])].some((operand) => groups.of(operand) === group);
        const fits = (child: number): boolean => heads[child]?.some(isBelow) ?? true;
        heads.push(operands && node.children.every(fits) ? [groups.of(node.component)] : []);
      }
    }
    const matched = roots.map((root) => heads[root] ?? this.derived);
    return matched.every((found) => found.length > 0) ? matched : undefined;
  }

  /** Adds all that a rule can bring about, given the groups that its roots can match. */
  apply<Data>(rule: Rule<Data>, roots: readonly string[][]): void {
    const { left, right, produces } = rule;
    const variables = new Set<string>();
    for (const component of spanOf(rule).left)
      for (const operand of this.operands.get(component) ?? []) variables.add(operand);
    const namesRoots = left.roots.some((root) => !('component' in left.nodes[root]));
    if (namesRoots) for (const group of roots.flat()) variables.add(group);
    if (typeof right === 'function') {
      // It may build anything from what it produces and the classes that it is given.
      for (const component of produces) this.add(component, [roots[0][0]]);
      return this.join([...roots[0], ...produces, ...variables]);
    }
    const headsAt = (position: number): string[] => {
      const node = right.nodes[position];
      return 'component' in node ? [node.component] : [...variables];
    };
    for (const node of right.nodes) {
      if ('component' in node) this.add(node.component, node.children.flatMap(headsAt));
      if ('connective' in node) this.join(node.children.flatMap(headsAt));
    }
    if (!right.clauses) this.join([...roots[0], ...headsAt(right.roots[0])]);
  }
}

function abstract(outline: Uint32Array, kinds: readonly string[]): Types {
  let at = 0;
  const list = (length: number): string[] => Array.from({ length }, () => kinds[outline[at++]]);
  const types = new Types();
  while (at < outline.length) {
    const kind = kinds[outline[at++]];
    types.join([kind, ...list(outline[at++])]);
    types.add(kind, list(outline[at++]));
  }
  return types;
}

export interface Independence<Data> {
  /** The rules that can ever match. */
  readonly live: readonly Rule<Data>[];
  readonly partitions: readonly Partition<Data>[];
}

interface Study {
  /** The components that the rules name, with their numbers. */
  readonly kinds: ReadonlyMap<string, number>;
  /** A domain's specifications tend to have one outline, and this is much of a small search. */
  last?: { readonly outline: string; readonly found: unknown };
}

const studies = new WeakMap<object, Study>();

export function independenceOf<Data>({
  core,
  domain,
  vocabulary,
}: Store<Data>): Independence<Data> {
  let study = studies.get(domain);
  if (!study) {
    const names = new Set([OTHER, NUMBER, ...domain.rules.flatMap((rule) => spanOf(rule).all)]);
    studies.set(domain, (study = { kinds: new Map([...names].map((name, at) => [name, at])) }));
  }
  const { kinds } = study;
  const numbers = new Uint32Array(vocabulary.names.map((name) => kinds.get(name) ?? 0));
  const words = core.outline(numbers, kinds.size);
  const outline = words.join();
  if (study.last?.outline !== outline) {
    const live = liveRules(abstract(words, [...kinds.keys()]), domain);
    study.last = { outline, found: { live, partitions: partition(live) } };
  }
  return study.last.found as Independence<Data>;
}

function liveRules<Data>(types: Types, { rules, analysis }: Domain<Data>): Rule<Data>[] {
  const modified = analysis?.modify ? (analysis.produces ?? []) : [];
  const derivable = derivableRules(rules, [...types.derived, ...modified]);
  const inOrder = (chosen: ReadonlySet<Rule<Data>>): Rule<Data>[] =>
    rules.filter((rule) => chosen.has(rule));
  // It may put a term in any class, and so unite any two.
  if (analysis?.modify) return inOrder(derivable);
  const live = new Set<Rule<Data>>();
  for (let pass = 0; pass <= MOST_PASSES; pass++) {
    for (const rule of derivable) if (!live.has(rule) && types.fit(rule.left)) live.add(rule);
    // The facts only grow, so once every rule fits them the rest of them does not matter.
    if (live.size === derivable.size) break;
    types.changed = false;
    for (const rule of derivable) {
      const roots = types.fit(rule.left);
      if (!roots) continue;
      live.add(rule);
      types.apply(rule, roots);
    }
    if (!types.changed) return inOrder(live);
  }
  return inOrder(derivable);
}

/** By derived components alone, in the order in which they become possible, which saves passes. */
function derivableRules<Data>(
  rules: readonly Rule<Data>[],
  given: readonly string[],
): Set<Rule<Data>> {
  const derived = new Set(given);
  const found = new Set<Rule<Data>>();
  const waiting = new Map<string, Rule<Data>[]>();
  const consider = (rule: Rule<Data>): void => {
    const { left, hasChoice } = spanOf(rule);
    const missing = hasChoice ? undefined : left.find((name) => !derived.has(name));
    if (missing === undefined) {
      found.add(rule);
      for (const component of rule.produces) derived.add(component);
    } else if (!waiting.get(missing)?.push(rule)) waiting.set(missing, [rule]);
  };
  rules.forEach(consider);
  // A set visits the members that are added while it is iterated.
  for (const component of derived) waiting.get(component)?.forEach(consider);
  return found;
}

/** Components merge into one partition when a rule spans them. */
function partition<Data>(rules: readonly Rule<Data>[]): Partition<Data>[] {
  const groups = new Groups();
  const spans = rules.map((rule) => spanOf(rule).all);
  for (const span of spans) groups.join(span);
  const partitions = new Map<string, { components: Set<string>; rules: Rule<Data>[] }>();
  rules.forEach((rule, position) => {
    const key = groups.of(spans[position][0] ?? NUMBER);
    const found = partitions.get(key) ?? { components: new Set(), rules: [] };
    partitions.set(key, found);
    found.rules.push(rule);
    for (const component of spans[position]) found.components.add(component);
  });
  return [...partitions.values()].map(({ components, rules }) => ({
    components: [...components].sort(),
    rules,
  }));
}
