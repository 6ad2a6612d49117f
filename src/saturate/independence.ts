// Type-based independence (DxTer, section 3.2), worked out on components before any rule runs.
//
// The e-graph is abstracted to three facts, and the rules are applied to those until nothing is new:
// which components are *derived*; which can meet in one class, as *groups*; and which can be an
// operand of which, which is local dataflow dependence. A rule whose left-hand side does not fit
// them can never match. A rule such as `(f ?x) => ?x` joins the group of f with those of its
// operands, which carries types across it. And since the facts are about components and not places,
// parts that hash-consing makes meet are one part from the start.

import type { Store } from '../egraph/store.js';
import type { Rule } from '../rule.js';
import { applicationsOf, componentsOf, NUMBER, type Pattern } from '../syntax/pattern.js';

/** Rules that no other rule shares a component with, numerals aside. */
export interface Partition<Data> {
  readonly components: readonly string[];
  readonly rules: readonly Rule<Data>[];
}

/** Stands for every component that no rule names. No component has a space in its name. */
const OTHER = ' ';
/** If the facts have not settled by then, only the derived components are used, which is as sound. */
const MOST_PASSES = 32;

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
    const [leader, ...others] = new Set([...members].map((member) => this.of(member)));
    for (const other of others) this.leaders.set(other, leader);
    return others.length > 0;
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
    const known = this.operands.get(component) ?? new Set();
    const before = this.operands.has(component) ? known.size : -1;
    for (const operand of operands) known.add(operand);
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
  apply<Data>({ left, right, produces }: Rule<Data>, roots: readonly string[][]): void {
    const variables = new Set(
      applicationsOf(left).flatMap(({ component }) => [...(this.operands.get(component) ?? [])]),
    );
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

function abstract<Data>(store: Store<Data>, rules: readonly Rule<Data>[]): Types {
  const kinds = [
    OTHER,
    ...new Set(rules.flatMap(({ left, produces }) => [...componentsOf(left), ...produces])),
  ];
  const numbers = new Map(kinds.map((name, number) => [name, number]));
  const { core, vocabulary } = store;
  const words = core.outline(
    Uint32Array.from(vocabulary.names, (name) => numbers.get(name) ?? 0),
    kinds.length,
  );
  let at = 0;
  const list = (length: number): string[] => Array.from({ length }, () => kinds[words[at++]]);
  const types = new Types();
  while (at < words.length) {
    const kind = kinds[words[at++]];
    types.join([kind, ...list(words[at++])]);
    types.add(kind, list(words[at++]));
  }
  return types;
}

/** The rules that can ever match in a rebuilt e-graph. */
export function liveRules<Data>(store: Store<Data>, rules: readonly Rule<Data>[]): Rule<Data>[] {
  const types = abstract(store, rules);
  const { analysis } = store.domain;
  const modified = analysis?.modify ? (analysis.produces ?? []) : [];
  const derivable = derivableRules(rules, [...types.derived, ...modified]);
  const live = new Set<Rule<Data>>();
  for (let pass = 0; pass === 0 || types.changed; pass++) {
    if (pass === MOST_PASSES) return rules.filter((rule) => derivable.has(rule));
    types.changed = false;
    if (analysis?.modify) {
      // It may put a term in any class, and so unite any two.
      for (const component of modified) types.add(component, [component]);
      types.join(types.derived);
    }
    for (const rule of derivable) {
      const roots = types.fit(rule.left);
      if (!roots) continue;
      live.add(rule);
      types.apply(rule, roots);
    }
  }
  return rules.filter((rule) => live.has(rule));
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
    const hasChoice = rule.left.nodes.some(
      (node) => 'connective' in node && node.connective === 'or',
    );
    const missing = hasChoice
      ? undefined
      : componentsOf(rule.left).find((name) => !derived.has(name));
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
export function partition<Data>(rules: readonly Rule<Data>[]): Partition<Data>[] {
  const groups = new Groups();
  const spans = rules.map(({ left, produces }) =>
    [...componentsOf(left), ...produces].filter((name) => name !== NUMBER),
  );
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
