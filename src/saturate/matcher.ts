// Runs one variant of a rule against the snapshot, in slices.

import { WordBuffer } from '../core/words.js';
import { ClassLeaf, ScriptWriter } from '../egraph/script.js';
import type { Store } from '../egraph/store.js';
import { EggwrightError, InputError } from '../errors.js';
import { Instances, type Shown } from '../explain/instances.js';
import type { Computed } from '../inspect/record.js';
import type { Guard } from '../knowledge/guards.js';
import type { Callback, Candidates, Equality, Rule } from '../rule.js';
import type { Term } from '../term.js';
import type { Budget } from './budget.js';
import type { Compiled } from './compile.js';
import { BatchMatch, MatchReader } from './match.js';

/**
 * The work in one slice, in rows tried: a millisecond or two. Slices end by work and never by the
 * clock, so that equal input gives an equal e-graph.
 */
export const FUEL = 50_000;
/** Computed terms go to the core once they have this many nodes. */
const NODES_IN_A_SCRIPT = 4096;

export class Matcher<Data> {
  /** What the rule has said that it left out. */
  readonly leftOut = new Set<string>();
  private readonly number: number;
  private madeReader: MatchReader<Data> | undefined;
  private readonly instances: Instances<Data> | undefined;
  /** Those that the core does not test. */
  private readonly guards: readonly (readonly [Guard, registers: readonly number[]])[];
  /** The terms of the present run, if the e-graph keeps a record. */
  private computed: Computed[] | undefined;
  private readonly dropped = (what = `candidates of the rule "${this.rule.name}"`): void =>
    void this.leftOut.add(what);

  constructor(
    private readonly store: Store<Data>,
    private readonly rule: Rule<Data>,
    private readonly compiled: Compiled,
  ) {
    const { core, vocabulary, proofs } = store;
    const { left, right, query, script } = compiled;
    const registerOf = (name: string): number => query.registers.get(name) ?? 0;
    const guards = (rule.guards ?? []).map(
      (guard) => [guard, guard.variables.map(registerOf)] as const,
    );
    // A condition sees a match before the guards do, and assumptions are traced through witnesses.
    const needsHost = !!rule.when || (store.assumes && guards.length > 0);
    this.guards = needsHost ? guards : [];
    const tests = (needsHost ? [] : guards).flatMap(([{ show }, [one, other = one]]) => [
      store.knowledge?.numberOf(show) ?? 0,
      one,
      other,
    ]);
    this.number = core.addRule(
      query.message.link(vocabulary),
      Uint32Array.from(tests),
      script.link(vocabulary),
      query.classes,
      query.attributes,
      !right || needsHost,
    );
    this.instances = proofs && new Instances(rule, left, right, query, this.reader);
    if (proofs || store.record) core.takeTrace(this.number);
  }

  private get reader(): MatchReader<Data> {
    return (this.madeReader ??= new MatchReader(this.store, this.compiled.query, this.compiled));
  }

  get matches(): number {
    return this.store.core.matchCount(this.number);
  }

  get mayMatch(): boolean {
    return this.store.core.mayMatch(this.number);
  }

  /** Counts the matches that `run` would find, and stops soon after `most`. */
  *count(most: number, incremental: boolean): Generator<void, number> {
    const { core } = this.store;
    let count = 0;
    core.startSearch(this.number, incremental);
    while (core.isSearching() && count <= most) {
      count += core.count(FUEL);
      yield;
    }
    return count;
  }

  /** Applies the rule to its matches. Yields wherever the caller may stop. */
  *run(budget: Budget<Data>, incremental: boolean): Generator<void> {
    const { core, proofs, record, iterations: iteration } = this.store;
    const { name: rule, right } = this.rule;
    const firstId = core.idCount();
    this.computed = record && [];
    core.startSearch(this.number, incremental);
    try {
      while (core.isSearching()) {
        const batch = core.search(FUEL, budget.room());
        this.store.check();
        yield;
        if (!batch) continue;
        if (typeof right === 'function') yield* this.compute(batch, right, budget);
        else yield* this.filter(batch, budget);
        yield;
      }
    } finally {
      const { instances, compiled, computed = [] } = this;
      const trace = (instances ?? record) && core.takeTrace(this.number);
      record?.ran({ rule, iteration, firstId, compiled, computed, trace }, core.idCount());
      if (trace?.length && instances) proofs?.recordLater(instances.applications(trace));
    }
  }

  /** A condition on a pattern: the core applies the matches that pass. */
  private *filter(batch: Uint32Array, budget: Budget<Data>): Generator<void> {
    const { reader, rule, dropped } = this;
    const { when } = rule;
    const passed = new WordBuffer();
    try {
      for (let at = 0; at < batch.length; at += reader.width) {
        const isWanted =
          !when || when(reader.bindings(batch, at), new BatchMatch(reader, batch, at, dropped));
        if (isWanted && this.passesGuards(batch, at)) {
          for (let word = at; word < at + reader.width; word++) passed.push(batch[word]);
        }
        if (budget.isDueAfterCallback()) yield;
      }
    } catch (error) {
      throw this.blame(error);
    } finally {
      // Also when the caller stops early: what has been found is kept.
      this.apply(passed);
    }
  }

  private apply(matches: WordBuffer): void {
    this.store.core.apply(this.number, matches.take());
    this.store.rebuild();
  }

  private passesGuards(batch: Uint32Array, at: number): boolean {
    const { store, guards } = this;
    const shown: Shown[] | undefined = store.assumes && guards.length > 0 ? [] : undefined;
    for (const [{ show }, registers] of guards) {
      const [one, other] = [batch[at + registers[0]], batch[at + registers[registers.length - 1]]];
      const witnesses = show(store.known(one), store.known(other));
      if (!witnesses) return false;
      shown?.push(...witnesses.map((witness, side): Shown => [side === 0 ? one : other, witness]));
    }
    if (shown) this.instances?.passedGuards(batch, at, shown);
    return true;
  }

  private *compute(
    batch: Uint32Array,
    right: Callback<Data, never, Candidates>,
    budget: Budget<Data>,
  ): Generator<void> {
    const { store, rule, reader, dropped } = this;
    const writer = new ScriptWriter(store.vocabulary, rule.produces);
    const replaced = new WordBuffer();
    let room = Math.min(budget.room(), NODES_IN_A_SCRIPT);
    try {
      for (let at = 0; at < batch.length; at += reader.width) {
        const bindings = reader.bindings(batch, at);
        const match = new BatchMatch(reader, batch, at, dropped);
        const passes = (!rule.when || rule.when(bindings, match)) && this.passesGuards(batch, at);
        const candidates = passes ? right(bindings, match) : undefined;
        if (Array.isArray(candidates)) {
          for (const candidate of candidates as readonly (Term | Equality)[]) {
            this.write(writer, batch, at, candidate);
            if (writer.nodes >= room) room = yield* this.flush(writer, budget);
          }
        } else if (candidates !== undefined) {
          this.write(writer, batch, at, candidates as Term | Equality);
          if (writer.nodes >= room) room = yield* this.flush(writer, budget);
        }
        if (rule.subsumes && [candidates ?? []].flat().length > 0)
          for (let word = at; word < at + reader.width; word++) replaced.push(batch[word]);
        if (budget.isDueAfterCallback()) yield;
      }
    } catch (error) {
      throw this.blame(error);
    } finally {
      store.run(writer.take());
      this.apply(replaced);
    }
  }

  private write(
    writer: ScriptWriter<Data>,
    batch: Uint32Array,
    at: number,
    candidate: Term | Equality,
  ): void {
    let id = batch[at];
    let after = candidate as Term;
    if ((candidate as Partial<Equality> | null)?.of) {
      const { of, is } = candidate as Equality;
      if (!(of instanceof ClassLeaf) || of.owner !== this.store.vocabulary) {
        throw new InputError('"of" must be one of the classes of the match');
      }
      [id, after] = [of.id, is];
    }
    writer.unite(id, after);
    this.computed?.push({ id, after, match: { batch, at } });
    if (this.instances) this.store.proofs?.record(this.instances.computed(batch, at, id, after));
  }

  /** Returns the room for the next script. */
  private *flush(writer: ScriptWriter<Data>, budget: Budget<Data>): Generator<void, number> {
    this.store.run(writer.take());
    yield;
    return Math.min(budget.room(), NODES_IN_A_SCRIPT);
  }

  /** Names the rule in an error that came out of it. */
  private blame(error: unknown): unknown {
    const context = `rule "${this.rule.name}"`;
    if (error instanceof InputError && !error.place) {
      return new InputError(`${context}: ${error.message}`);
    }
    if (error instanceof EggwrightError || error instanceof WebAssembly.RuntimeError) return error;
    const cause = error instanceof Error ? error.message : String(error);
    return new EggwrightError(`${context} threw: ${cause}`, { cause: error });
  }
}
