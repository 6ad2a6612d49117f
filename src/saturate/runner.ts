// One rule in one e-graph: its variants, how far it has searched, and what it has done.

import type { Store } from '../egraph/store.js';
import type { Rule } from '../rule.js';
import type { Budget } from './budget.js';
import { type Compiled, compileRule } from './compile.js';
import { Matcher } from './matcher.js';
import { hasLists, variantsOf } from './variants.js';

export interface RuleReport {
  readonly name: string;
  /** The iterations in which it looked for matches. */
  readonly searches: number;
  /** Those that it was given, whether or not they passed its condition or added anything. */
  readonly matches: number;
  /** The nodes that it added, some of which congruence may since have found equal to others. */
  readonly nodes: number;
  /** How often it joined two classes, which is 0 just if it never changed the e-graph. */
  readonly unions: number;
  readonly seconds: number;
}

/** The variants of a rule without lists are the same in every e-graph. */
const fixedVariants = new WeakMap<object, readonly Compiled[]>();

/** @internal */
export class Runner<Data> {
  /** The store's iteration when it last looked for matches. */
  searchedIn = -1;
  private readonly matchers: Matcher<Data>[] = [];
  /** If it has lists, the variants that have a matcher. */
  private variants: Set<string> | undefined;
  private readonly totals = { searches: 0, nodes: 0, unions: 0, seconds: 0 };
  /** The store's generation when the rule last got its variants, and last saw all its matches. */
  private prepared = -1;
  private finished = -1;

  constructor(
    private readonly store: Store<Data>,
    readonly rule: Rule<Data>,
  ) {}

  /** Whether it has seen every match in the snapshot. */
  get isCurrent(): boolean {
    return this.finished === this.store.generation;
  }

  get leftOut(): string[] {
    return this.matchers.flatMap((matcher) => [...matcher.leftOut]);
  }

  /** Gives the core the variants that the e-graph now calls for. */
  prepare(): void {
    const { store, rule, matchers } = this;
    if (this.prepared >= 0 && (this.prepared === store.generation || !this.variants)) return;
    this.prepared = store.generation;
    for (const compiled of fixedVariants.get(rule) ?? this.compileVariants())
      matchers.push(new Matcher(store, rule, compiled));
  }

  private compileVariants(): readonly Compiled[] {
    const { store, rule } = this;
    const known = (this.variants ??= hasLists(rule.left) ? new Set() : undefined);
    const aritiesOf = (name: string): readonly number[] => store.vocabulary.aritiesOf(name);
    const compiled = variantsOf(rule.left, aritiesOf, `rule "${rule.name}"`).flatMap((variant) => {
      const key = JSON.stringify([[...variant.choices], [...variant.lengths]]);
      if (known?.has(key)) return [];
      known?.add(key);
      return [compileRule(rule, variant)];
    });
    if (!known) fixedVariants.set(rule, compiled);
    return compiled;
  }

  /** False only if nothing that its left-hand side names has changed since it last searched. */
  mayMatch(): boolean {
    return this.matchers.some((matcher) => matcher.mayMatch);
  }

  /** Takes the rule as current without a search, which `mayMatch` must have shown to be needless. */
  sleep(): void {
    this.finished = this.store.generation;
  }

  /** Applies the rule, unless it has more than `most` matches. Returns whether it did. */
  *run(budget: Budget<Data>, incremental: boolean, most: number): Generator<void, boolean> {
    const { store, totals } = this;
    const { core } = store;
    const matchers = this.matchers.filter((matcher) => !incremental || matcher.mayMatch);
    if (matchers.length > 0) {
      totals.searches++;
      this.searchedIn = store.iterations;
    }
    const start = budget.working();
    const ids = core.idCount();
    const unions = core.unionCount();
    try {
      let left = most;
      for (const matcher of most === Infinity ? [] : matchers) {
        left -= yield* matcher.count(left, incremental);
        if (left < 0) return false;
      }
      store.credit(this.rule.name);
      for (const matcher of matchers) yield* matcher.run(budget, incremental);
      this.finished = store.generation;
      return true;
    } finally {
      totals.seconds += budget.working() - start;
      totals.nodes += core.idCount() - ids;
      totals.unions += core.unionCount() - unions;
    }
  }

  report(): RuleReport {
    const matches = this.matchers.reduce((sum, matcher) => sum + matcher.matches, 0);
    const { searches, nodes, unions, seconds } = this.totals;
    return { name: this.rule.name, searches, matches, nodes, unions, seconds };
  }
}
