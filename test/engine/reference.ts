// A naive e-graph that shares no code with the engine. Each iteration matches everything by
// recursion, and recomputes congruence and the analysis from nothing.
import type { Term } from 'eggwright';

/** A string is a variable. An attribute is a variable, a constant, or left out. */
export type Tree = string | { component: string; attribute?: string | number; children: Tree[] };

export interface ReferenceRule {
  left: Tree;
  right: Tree;
  /** Applies only if the smallest term of the variable's class has at most this many nodes. */
  guard?: { variable: string; size: number };
  /** More clauses of the left-hand side. Clause k matches the class `?ck`, and `left` matches `?c0`. */
  others?: Tree[];
  /** A built-in guard and its variables. */
  known?: string[];
  subsume?: boolean | 'matching' | 'extraction';
}

interface Node {
  component: string;
  attribute: number | undefined;
  children: number[];
  id: number;
  /** What it is subsumed from. */
  matching?: boolean;
  extraction?: boolean;
}

type Substitution = Record<string, number | undefined>;

export function print(tree: Tree): string {
  if (typeof tree === 'string') return `?${tree}`;
  const { component, attribute, children } = tree;
  const prefix = typeof attribute === 'string' ? '?' : '';
  const head = attribute === undefined ? component : `${component}[${prefix}${attribute}]`;
  return children.length === 0 ? head : `(${head} ${children.map(print).join(' ')})`;
}

export class Reference {
  nodes: Node[] = [];
  private readonly parents: number[] = [];

  find(id: number): number {
    return this.parents[id] === id ? id : this.find(this.parents[id]);
  }

  add(tree: Tree, substitution: Substitution = {}): number {
    if (typeof tree === 'string') return substitution[tree]!;
    const children = tree.children.map((child) => this.add(child, substitution));
    const attribute =
      typeof tree.attribute === 'string' ? substitution[tree.attribute] : tree.attribute;
    const id = this.parents.push(this.parents.length) - 1;
    this.nodes.push({ component: tree.component, attribute, children, id });
    return id;
  }

  rebuild(): void {
    for (let merged = true; merged;) {
      merged = false;
      const distinct = new Map<string, Node>();
      for (const node of this.nodes) {
        node.id = this.find(node.id);
        node.children = node.children.map((child) => this.find(child));
        const key = JSON.stringify([node.component, node.attribute, node.children]);
        const twin = distinct.get(key);
        if (!twin) distinct.set(key, node);
        else {
          twin.matching ||= node.matching;
          twin.extraction ||= node.extraction;
          if (this.union(twin.id, node.id)) merged = true;
        }
      }
      this.nodes = [...distinct.values()];
    }
  }

  /** One iteration. Returns whether it changed anything, or nothing if it has too many matches. */
  step(rules: ReferenceRule[], mostMatches: number): boolean | undefined {
    const before = JSON.stringify(this.nodes);
    const sizes = this.cheapest(() => 1);
    const classes = [...sizes.keys()];
    const matches = [];
    for (const rule of rules) {
      const { left, others = [], guard, known } = rule;
      let found: Substitution[] = [{}];
      for (const [number, clause] of [left, ...others].entries()) {
        const name = `c${number}`;
        found = found.flatMap((one) =>
          (name in one ? [one[name]!] : classes).flatMap((id) =>
            this.match(clause, id, { ...one, [name]: id }),
          ),
        );
        if (found.length > 10 * mostMatches) return undefined;
      }
      for (const one of found) {
        if (guard && sizes.get(one[guard.variable]!)!.cost > guard.size) continue;
        if (!known || this.holds(known, one)) matches.push({ ...rule, one });
      }
    }
    if (matches.length > mostMatches) return undefined;
    for (const { left, right, subsume, one } of matches) {
      this.union(one.c0!, this.add(right, one));
      if (!subsume) continue;
      this.add(left, one);
      const copy = this.nodes.at(-1)!;
      if (subsume !== 'extraction') copy.matching = true;
      if (subsume !== 'matching') copy.extraction = true;
    }
    this.rebuild();
    return JSON.stringify(this.nodes) !== before;
  }

  private holds([test, ...variables]: string[], found: Substitution): boolean {
    const [first, second] = variables.map((variable) =>
      this.nodes.filter(({ id, children }) => id === found[variable] && children.length === 0),
    );
    if (test === 'symbol') return first.length > 0;
    return first.some((one) => second.some((other) => one.component !== other.component));
  }

  /** For each class, its term of least tree cost, if that is finite. */
  cheapest(costOf: (component: string) => number): Map<number, { cost: number; term: Term }> {
    const best = new Map<number, { cost: number; term: Term }>();
    for (let improved = true; improved;) {
      improved = false;
      for (const { component, attribute, children, id } of this.nodes) {
        const below = children.map((child) => best.get(child));
        const cost = below.reduce((sum, one) => sum + (one?.cost ?? Infinity), costOf(component));
        if (cost >= (best.get(id)?.cost ?? Infinity)) continue;
        const term = { component, attribute, children: below.map((one) => one!.term) };
        best.set(id, { cost, term });
        improved = true;
      }
    }
    return best;
  }

  private union(a: number, b: number): boolean {
    const [first, second] = [this.find(a), this.find(b)];
    this.parents[Math.max(first, second)] = Math.min(first, second);
    return first !== second;
  }

  private match(tree: Tree, id: number, given: Substitution): Substitution[] {
    const bind = (name: string, value: number | undefined): Substitution[] =>
      name in given && given[name] !== value ? [] : [{ ...given, [name]: value }];
    if (typeof tree === 'string') return bind(tree, id);
    return this.nodes.flatMap((node) => {
      if (node.matching || node.id !== id || node.component !== tree.component) return [];
      if (node.children.length !== tree.children.length) return [];
      if (typeof tree.attribute !== 'string' && tree.attribute !== node.attribute) return [];
      return tree.children.reduce<Substitution[]>(
        (partial, child, at) => partial.flatMap((one) => this.match(child, node.children[at], one)),
        typeof tree.attribute === 'string' ? bind(tree.attribute, node.attribute) : [given],
      );
    });
  }
}
