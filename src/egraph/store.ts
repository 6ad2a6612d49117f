// What an e-graph is made of: the structure in the core, and beside it names, data and history.

import type { Justified } from '../analysis/analysis.js';
import type { Core } from '../core/load.js';
import type { Domain } from '../domain.js';
import { ProofLog } from '../explain/log.js';
import type { Computed, SearchRecord } from '../inspect/record.js';
import type { Term } from '../term.js';
import { Facts } from './facts.js';
import { History, type Origin } from './history.js';
import { ClassLeaf, ScriptWriter } from './script.js';
import { Vocabulary } from './vocabulary.js';

/** What `modify` adds goes to the core once it has this many nodes. */
const NODES_IN_A_SCRIPT = 1024;

export class Store<Data> {
  readonly vocabulary: Vocabulary<Data>;
  readonly history = new History();
  readonly proofs: ProofLog | undefined;
  /** Counts the snapshots that had something new. */
  generation = 0;
  /** The iterations of all searches so far. */
  iterations = 0;
  private readonly facts: Facts<Data> | undefined;
  /** Classes that await `modify`. */
  private unmodified: number[] = [];

  constructor(
    readonly domain: Domain<Data>,
    readonly core: Core,
    explain: boolean,
    /** Present if the e-graph is to be inspected. */
    readonly record?: SearchRecord,
  ) {
    this.vocabulary = new Vocabulary(domain);
    this.facts = domain.analysis && new Facts(domain.analysis, this.vocabulary);
    this.proofs = explain ? new ProofLog(this.vocabulary) : undefined;
  }

  /** Whether the analysis threw before it had given data to every class. */
  get isBehind(): boolean {
    return this.facts?.isReplaying ?? false;
  }

  /** Adds terms, which may share nodes, and returns their classes. */
  add(terms: readonly Term[]): number[] {
    const writer = new ScriptWriter(this.vocabulary);
    const operands = terms.map((term) => writer.add(term));
    this.credit(undefined);
    const results = this.run(writer.take());
    return operands.map((operand) => (operand & 1 ? operand >>> 1 : results[operand >>> 1]));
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
    this.catchUp();
    return results;
  }

  rebuild(): void {
    this.core.rebuild();
    this.catchUp();
  }

  /** Gives data to what the core has added or united. Call it after each change. */
  catchUp(): void {
    this.facts?.replay(this.core.takeJournal());
  }

  /** Restores congruence and brings the analysis to its fixed point, which may not exist. */
  *settle(): Generator<void> {
    for (;;) {
      this.rebuild();
      while (this.propagate()) yield;
      this.unmodified = this.unmodified.concat(this.facts?.takeUnmodified() ?? []);
      if (this.unmodified.length === 0) return;
      while (this.unmodified.length > 0) {
        this.modify();
        yield;
      }
    }
  }

  /** Freezes the rebuilt e-graph for matching. */
  takeSnapshot(): void {
    this.facts?.showToRules();
    if (this.core.takeSnapshot()) this.generation++;
  }

  /** Exact after a rebuild, and upper bounds until then. */
  size(): { classes: number; nodes: number } {
    return { classes: this.core.classCount(), nodes: this.core.nodeCount() };
  }

  data(id: number): Data {
    // A domain without an analysis has `undefined` as its data.
    return this.facts?.data[id] as Data;
  }

  /** Carries changes of data one level up, and says whether there were any. */
  private propagate(): boolean {
    const changed = this.facts?.takeChanged();
    if (!changed?.length) return false;
    this.facts?.remake(this.core.markChanged(Uint32Array.from(changed)));
    return true;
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
      for (const after of [analysis?.modify?.(this.data(id), this.leaf(id)) ?? []].flat()) {
        writer.unite(id, after);
        const { because } = after as Partial<Justified>;
        const { rule = 'modify', before = this.leaf(id) } = because ?? {};
        this.proofs?.record({ rule, before, after });
        if (this.record) computed.push({ id, after, because });
      }
    }
    this.run(writer.take());
    const run = { rule: 'modify', iteration: this.iterations, firstId, computed };
    this.record?.ran(run, this.core.idCount());
  }
}
