// Runs one rule against the snapshot, in slices.

import { WordBuffer } from '../core/words.js';
import type { EGraph } from '../egraph/egraph.js';
import { ClassLeaf, ScriptWriter } from '../egraph/script.js';
import { EggwrightError, InputError } from '../errors.js';
import type { Match, Rule } from '../rule.js';
import type { Term } from '../term.js';
import type { Budget } from './budget.js';
import { compileRule } from './compile.js';

/**
 * The work in one slice, in rows tried: a millisecond or two. Slices end by work and never by the
 * clock, so that equal input gives an equal e-graph.
 */
const FUEL = 50_000;
/** Computed terms go to the core once they have this many nodes. */
const NODES_IN_A_SCRIPT = 4096;

interface Slot {
  readonly name: string;
  readonly register: number;
}

export class Matcher<Data> {
  /** Whether the rule has said that it left out candidates. */
  droppedCandidates = false;
  readonly classSlots: readonly Slot[];
  private readonly attributeSlots: readonly Slot[];
  private readonly number: number;
  /** The registers in one match. */
  private readonly width: number;

  constructor(
    readonly egraph: EGraph<Data>,
    readonly rule: Rule<Data>,
  ) {
    const { query, script, registers, classes, attributes } = compileRule(rule, egraph.vocabulary);
    const slots = [...registers].map(([name, register]) => ({ name, register }));
    this.classSlots = slots.filter(({ register }) => register < classes);
    this.attributeSlots = slots.filter(({ register }) => register >= classes);
    this.width = classes + attributes;
    this.number = egraph.core.addRule(query, script);
    if (rule.when || typeof rule.right === 'function') {
      egraph.core.offerMatches(this.number, classes, attributes);
    }
  }

  /** Applies the rule to the matches that it has not seen. Yields wherever the caller may stop. */
  *run(budget: Budget<Data>): Generator<void> {
    const { core } = this.egraph;
    const { right } = this.rule;
    core.startSearch(this.number);
    while (core.isSearching()) {
      const batch = core.search(FUEL, budget.room());
      this.egraph.catchUp();
      yield;
      if (batch.length === 0) continue;
      if (typeof right === 'function') yield* this.compute(batch, right, budget);
      else yield* this.filter(batch, budget);
      yield;
    }
  }

  /** A condition on a pattern: the core applies the matches that pass. */
  private *filter(batch: Uint32Array, budget: Budget<Data>): Generator<void> {
    const passed = new WordBuffer();
    try {
      for (let at = 0; at < batch.length; at += this.width) {
        try {
          if (this.rule.when?.(this.bind(batch, at), new BatchMatch(this, batch, at))) {
            for (let word = at; word < at + this.width; word++) passed.push(batch[word]);
          }
        } catch (error) {
          passed.take();
          throw this.blame(error);
        }
        if (budget.isDue()) yield;
      }
    } finally {
      // Also when the caller stops early: what has been found is kept.
      this.egraph.core.apply(this.number, passed.take());
      this.egraph.catchUp();
    }
  }

  private *compute(
    batch: Uint32Array,
    right: Extract<Rule<Data>['right'], (...parameters: never) => unknown>,
    budget: Budget<Data>,
  ): Generator<void> {
    const { egraph, rule } = this;
    const writer = new ScriptWriter(egraph.vocabulary, rule.produces);
    let room = Math.min(budget.room(), NODES_IN_A_SCRIPT);
    try {
      for (let at = 0; at < batch.length; at += this.width) {
        let candidates: readonly Term[];
        try {
          const bindings = this.bind(batch, at);
          const match = new BatchMatch(this, batch, at);
          candidates = !rule.when || rule.when(bindings, match) ? list(right(bindings, match)) : [];
        } catch (error) {
          writer.take();
          throw this.blame(error);
        }
        for (const candidate of candidates) {
          try {
            writer.unite(batch[at], candidate);
          } catch (error) {
            writer.take();
            throw this.blame(error);
          }
          if (writer.nodes < room) continue;
          egraph.run(writer.take());
          yield;
          room = Math.min(budget.room(), NODES_IN_A_SCRIPT);
        }
        if (budget.isDue()) yield;
      }
    } finally {
      egraph.run(writer.take());
    }
  }

  /** The type is the rule's own business, since only its pattern says what the names are. */
  private bind(batch: Uint32Array, at: number): never {
    const { egraph } = this;
    const bindings: Record<string, unknown> = {};
    for (const { name, register } of this.classSlots) {
      bindings[name] = egraph.data(batch[at + register]);
    }
    for (const { name, register } of this.attributeSlots) {
      bindings[name] = egraph.vocabulary.attributes.values[batch[at + register]];
    }
    return bindings as never;
  }

  /** Names the rule in an error that came out of it. */
  private blame(error: unknown): unknown {
    const context = `rule "${this.rule.name}"`;
    if (error instanceof InputError && !error.place) {
      return new InputError(`${context}: ${error.message}`);
    }
    if (error instanceof EggwrightError) return error;
    const cause = error instanceof Error ? error.message : String(error);
    return new EggwrightError(`${context} threw: ${cause}`, { cause: error });
  }
}

function list(candidates: Term | readonly Term[] | undefined): readonly Term[] {
  if (candidates === undefined) return [];
  return Array.isArray(candidates) ? candidates : [candidates as Term];
}

/** A view of one match in a batch. Most conditions never look at it, so it builds nothing ahead. */
class BatchMatch<Data> implements Match<Data> {
  private leaves: Record<string, Term> | undefined;

  constructor(
    private readonly matcher: Matcher<Data>,
    private readonly batch: Uint32Array,
    private readonly at: number,
  ) {}

  get classes(): Record<string, Term> {
    if (this.leaves) return this.leaves;
    const leaves: Record<string, Term> = {};
    for (const { name, register } of this.matcher.classSlots) leaves[name] = this.leaf(register);
    return (this.leaves = leaves);
  }

  get root(): Term {
    return this.leaf(0);
  }

  get data(): Data {
    return this.matcher.egraph.data(this.batch[this.at]);
  }

  /** A getter, so that it still works when taken out of the match by destructuring. */
  get dropped(): () => void {
    return () => {
      this.matcher.droppedCandidates = true;
    };
  }

  private leaf(register: number): Term {
    return new ClassLeaf(this.batch[this.at + register], this.matcher.egraph.vocabulary);
  }
}
