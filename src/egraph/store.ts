// What an e-graph is made of: the structure in the core, and beside it names, data and history.

import type { Justified } from '../analysis/analysis.js';
import type { Core } from '../core/load.js';
import type { Domain } from '../domain.js';
import { type Equation, ProofLog } from '../explain/log.js';
import type { Computed, SearchRecord } from '../inspect/record.js';
import type { Assumption } from '../knowledge/assumptions.js';
import { type Known, NOTHING } from '../knowledge/known.js';
import type { Term } from '../term.js';
import { factsOf, knowledgeOf, needsKnowledge } from './analyses.js';
import type { Calls, Facts } from './facts.js';
import { History, type Origin } from './history.js';
import { ClassLeaf, ScriptWriter } from './script.js';
import { Vocabulary } from './vocabulary.js';

/** What `modify` adds goes to the core once it has this many nodes. */
const NODES_IN_A_SCRIPT = 1024;

export interface StoreOptions {
  readonly explain: boolean;
  readonly assumptions: readonly Assumption[];
  readonly record: SearchRecord | undefined;
  readonly tolerate: ((error: unknown) => void) | undefined;
}

export class Store<Data> {
  readonly vocabulary: Vocabulary<Data>;
  readonly history = new History();
  readonly proofs: ProofLog | undefined;
  /** Counts the snapshots that had something new. */
  generation = 0;
  /** The iterations of all searches so far. */
  iterations = 0;
  /** Present if the e-graph is to be inspected. */
  readonly record: SearchRecord | undefined;
  /** Whether anything is assumed. Each equation then keeps its grounds. */
  readonly assumes: boolean;
  readonly calls: Calls = { isInside: false };
  readonly knowledge: Facts<Known> | undefined;
  private readonly facts: Facts<Data> | undefined;
  /** Classes that await `modify`. */
  private unmodified: number[] = [];

  constructor(
    readonly domain: Domain<Data>,
    readonly core: Core,
    { explain, assumptions, record, tolerate }: StoreOptions,
  ) {
    const { analysis } = domain;
    this.record = record;
    this.assumes = assumptions.length > 0;
    this.vocabulary = new Vocabulary(domain);
    this.proofs = explain || this.assumes ? new ProofLog(this.vocabulary) : undefined;
    const options = { calls: this.calls, tolerate };
    this.facts =
      analysis && factsOf(this, analysis, { ...options, isExplained: !!(this.proofs ?? record) });
    this.knowledge = needsKnowledge(domain, assumptions)
      ? knowledgeOf(this, assumptions, options)
      : undefined;
  }

  get isAnalysed(): boolean {
    return !!(this.facts ?? this.knowledge);
  }

  /** Adds terms, which may share nodes, and returns their classes. */
  add(terms: readonly Term[]): number[] {
    const writer = new ScriptWriter(this.vocabulary);
    const operands = terms.map((term) => writer.add(term));
    this.credit(undefined);
    const results = this.run(writer.take());
    return operands.map((operand) => (operand & 1 ? operand >>> 1 : results[operand >>> 1]));
  }

  /** Unites the classes of two terms, and says whether they were two. */
  unite(equation: Equation): boolean {
    const [left, right] = this.add([equation.before, equation.after]);
    if (this.core.find(left) === this.core.find(right)) return false;
    const writer = new ScriptWriter(this.vocabulary);
    writer.unite(left, this.leaf(right));
    this.proofs?.record(equation);
    this.run(writer.take());
    return true;
  }

  assume({ text, claim, terms }: Assumption): void {
    const assumptions = [text];
    if (claim === 'equal') {
      this.unite({ rule: 'assume', before: terms[0], after: terms[1], grounds: { assumptions } });
      return;
    }
    this.add(terms).forEach((id, position) => {
      const witness = { term: terms[position], assumptions };
      const news =
        claim === 'nonzero' ? { nonzero: witness } : { apart: [{ ...witness, position }] };
      this.knowledge?.learn(id, { ...NOTHING, ...news });
    });
    this.check();
  }

  /** Retires the node at the top of a term, and adds the term first if need be. */
  subsume(term: Term, bits: number): void {
    const writer = new ScriptWriter(this.vocabulary);
    writer.subsume(term, bits);
    this.credit(undefined);
    this.run(writer.take());
  }

  /** A look-up of a term's class, which adds nothing and can be repeated. It needs a rebuilt e-graph. */
  finder(term: Term): () => number | undefined {
    const writer = new ScriptWriter(this.vocabulary);
    const operand = writer.add(term);
    const script = writer.take();
    return () => (operand & 1 ? this.core.find(operand >>> 1) : this.core.lookUp(script));
  }

  leaf(id: number): Term {
    return new ClassLeaf(id, this.vocabulary);
  }

  /** Puts the nodes that are added from now on down to a rule, or to the caller. */
  credit(rule: string | undefined): void {
    this.history.mark(
      this.core.idCount(),
      rule === undefined ? undefined : { rule, iteration: this.iterations },
    );
  }

  /** For each of the core's records, where the node came from. */
  origins(): (Origin | undefined)[] {
    return Array.from(this.core.firstIds(), (id) => this.history.of(id));
  }

  run(script: Uint32Array): Uint32Array {
    const results = this.core.run(script);
    this.check();
    return results;
  }

  rebuild(): void {
    this.core.rebuild();
    this.check();
  }

  /** Throws what an analysis threw. Call it after each change. */
  check(): void {
    if (this.calls.thrown) throw this.calls.thrown.error;
  }

  /** Restores congruence and brings the analysis to its fixed point, which may not exist. */
  *settle(): Generator<void> {
    for (;;) {
      while (this.propagate()) yield;
      this.unmodified = this.unmodified.concat(this.facts?.takeUnmodified() ?? []);
      if (this.unmodified.length === 0) break;
      while (this.unmodified.length > 0) {
        this.modify();
        yield;
      }
    }
    this.core.review();
    this.check();
  }

  /** Freezes the rebuilt e-graph for matching. */
  takeSnapshot(): void {
    if (this.core.takeSnapshot()) this.generation++;
  }

  /** Exact after a rebuild, and upper bounds until then. */
  size(): { classes: number; nodes: number } {
    return { classes: this.core.classCount(), nodes: this.core.nodeCount() };
  }

  data(id: number): Data {
    // A domain without an analysis has `undefined` as its data.
    return this.facts?.of(id) as Data;
  }

  known(id: number): Known {
    return this.knowledge?.of(id) ?? NOTHING;
  }

  /** After the analysis has thrown: the proofs, with what it knew but had not yet added. */
  lastProofs(): ProofLog | undefined {
    const { facts, proofs } = this;
    if (!proofs) return undefined;
    const waiting = this.unmodified.concat(facts?.takeUnmodified() ?? []);
    const known = waiting.map((id) => ({ id, data: this.data(id) }));
    for (const { id, data } of known.concat(facts?.told ?? []))
      for (const after of this.modifications(id, data)) proofs.record(this.justify(id, after));
    return proofs.update(this.core.originals());
  }

  private modifications(id: number, data: Data): Term[] {
    return [this.domain.analysis?.modify?.(data, this.leaf(id)) ?? []].flat();
  }

  private justify(id: number, after: Term): Equation {
    const [{ because }, before] = [after as Partial<Justified>, this.leaf(id)];
    if (because) return { ...because, after };
    return { rule: 'modify', before, after, grounds: { read: [before] } };
  }

  /** Carries changes of data one level up, and says whether there were any. */
  private propagate(): boolean {
    const changed = this.core.propagate();
    this.check();
    return changed;
  }

  private modify(): void {
    const { analysis } = this.domain;
    const writer = new ScriptWriter(this.vocabulary, analysis?.produces);
    this.credit('modify');
    const firstId = this.core.idCount();
    const computed: Computed[] = [];
    for (let count = 0; count < NODES_IN_A_SCRIPT && writer.nodes < NODES_IN_A_SCRIPT; count++) {
      const id = this.unmodified.pop();
      if (id === undefined) break;
      // An absorbed class keeps the data that it had, which is still true of it.
      const terms = this.modifications(id, this.data(id));
      if (terms.length === 0) this.facts?.leftAlone(id);
      for (const after of terms) {
        writer.unite(id, after);
        this.proofs?.record(this.justify(id, after));
        if (this.record) computed.push({ id, after, because: (after as Justified).because });
      }
    }
    this.run(writer.take());
    const run = { rule: 'modify', iteration: this.iterations, firstId, computed };
    this.record?.ran(run, this.core.idCount());
  }
}
