// An e-graph: the structure in the core, and beside it the names and analysis data.

import { type Core, type Lease, leaseCore } from '../core/load.js';
import { ARITY, COMPONENT, HEADER } from '../core/words.js';
import type { Domain } from '../domain.js';
import { EggwrightError } from '../errors.js';
import type { Term } from '../term.js';
import { Facts } from './facts.js';
import { ScriptWriter } from './script.js';
import { Vocabulary } from './vocabulary.js';

export class EGraph<Data> {
  readonly core: Core;
  readonly vocabulary: Vocabulary<Data>;
  private readonly facts: Facts<Data> | undefined;

  private constructor(domain: Domain<Data>, lease: Lease) {
    this.core = lease.core;
    this.vocabulary = new Vocabulary(domain);
    this.facts = domain.analysis && new Facts(domain.analysis, this.vocabulary);
  }

  /** Lends `work` an empty e-graph, and frees it afterwards. */
  static async with<Data, Result>(
    domain: Domain<Data>,
    work: (egraph: EGraph<Data>) => Result | Promise<Result>,
  ): Promise<Result> {
    const lease = await leaseCore(domain.analysis !== undefined);
    let trapped = false;
    try {
      return await work(new EGraph(domain, lease));
    } catch (error) {
      trapped = error instanceof WebAssembly.RuntimeError;
      if (!trapped) throw error;
      throw new EggwrightError(
        'the e-graph core stopped. If it ran out of its 4 GB, lower the node or memory limit',
        { cause: error },
      );
    } finally {
      lease.release(trapped);
    }
  }

  /** Adds terms, which may share nodes, and returns their classes. */
  add(terms: readonly Term[]): number[] {
    const writer = new ScriptWriter(this.vocabulary);
    const operands = terms.map((term) => writer.add(term));
    const results = this.run(writer.take());
    return operands.map((operand) => (operand & 1 ? operand >>> 1 : results[operand >>> 1]));
  }

  /** A test of whether a class holds a term, which adds nothing. It needs a rebuilt e-graph. */
  holds(id: number, term: Term): () => boolean {
    const writer = new ScriptWriter(this.vocabulary);
    writer.add(term);
    const script = writer.take();
    return () => this.core.lookUp(script) === this.core.find(id);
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

  /** Carries changes of data one level up, and says whether there were any. */
  propagate(): boolean {
    const changed = this.facts?.takeChanged();
    if (!changed?.length) return false;
    this.facts?.remake(this.core.markChanged(Uint32Array.from(changed)));
    return true;
  }

  /** Freezes the rebuilt e-graph for matching, and says whether rules can find anything new. */
  takeSnapshot(): boolean {
    this.facts?.showToRules();
    return this.core.takeSnapshot();
  }

  /** Exact after a rebuild, and upper bounds until then. */
  size(): { classes: number; nodes: number } {
    return { classes: this.core.classCount(), nodes: this.core.nodeCount() };
  }

  /** The names of the components that occur. */
  components(): Set<string> {
    const records = this.core.records();
    const names = new Set<string>();
    for (let at = 0; at < records.length; at += HEADER + records[at + ARITY]) {
      names.add(this.vocabulary.names[records[at + COMPONENT]]);
    }
    return names;
  }

  data(id: number): Data {
    // A domain without an analysis has `undefined` as its data.
    return this.facts?.data[id] as Data;
  }
}
