// What an e-graph remembers in order to explain itself: the rewrites that united classes. While the
// search runs they are only integers. Terms and proofs are built when someone asks.

import { ARITY, ATTRIBUTE, COMPONENT, HEADER } from '../core/words.js';
import { ClassLeaf } from '../egraph/script.js';
import type { Attributes } from '../egraph/attributes.js';
import { InputError } from '../errors.js';
import { foldTerm, type Term } from '../term.js';
import { Closure, type Vertex } from './closure.js';
import { type ExplanationStep, stepsBetween } from './steps.js';

/** One application of a rule. */
export interface Equation {
  readonly rule: string;
  readonly before: Term;
  readonly after: Term;
}

interface Words {
  readonly names: readonly string[];
  readonly attributes: Attributes;
}

export class ProofLog {
  private unread: (Equation | (() => Iterable<Equation>))[] = [];
  private readonly equations: Equation[] = [];
  private readonly closure: Closure;
  /** By id, the term that the class started as, which stands for it in explanations. */
  private readonly originals: Vertex[] = [];
  private records: Uint32Array = new Uint32Array();
  private recordsRead = 0;

  constructor(private readonly vocabulary: Words) {
    this.closure = new Closure(vocabulary.attributes);
  }

  record(equation: Equation): void {
    this.unread.push(equation);
  }

  recordLater(equations: () => Iterable<Equation>): void {
    this.unread.push(equations);
  }

  /** Takes the core's `originals`. The log then needs the core no more. */
  update(records: Uint32Array): this {
    this.records = records;
    return this;
  }

  /** With the term that each class started as in place of the class. */
  applications(): readonly Equation[] {
    this.catchUp();
    return this.equations;
  }

  explain(from: Term, to: Term): Iterable<ExplanationStep> {
    this.catchUp();
    const [start, end] = [this.vertex(from), this.vertex(to)];
    if (!this.closure.areEqual(start, end))
      throw new InputError('the two terms are not known to be equal');
    return { [Symbol.iterator]: () => stepsBetween(start, end) };
  }

  private catchUp(): void {
    const { records, originals, closure, vocabulary } = this;
    for (let at = this.recordsRead; at < records.length; at += HEADER + records[at + ARITY]) {
      const children = Array.from(
        records.subarray(at + HEADER, at + HEADER + records[at + ARITY]),
        (id) => originals[id],
      );
      const attribute = vocabulary.attributes.values[records[at + ATTRIBUTE]];
      originals.push(closure.add(vocabulary.names[records[at + COMPONENT]], attribute, children));
    }
    this.recordsRead = records.length;
    for (const entry of this.unread) {
      for (const { rule, before, after } of typeof entry === 'function' ? entry() : [entry]) {
        const [left, right] = [this.vertex(before), this.vertex(after)];
        this.equations.push({ rule, before: left.term, after: right.term });
        closure.unite(left, right, rule);
      }
    }
    this.unread = [];
  }

  private vertex(root: Term): Vertex {
    return foldTerm<Vertex>(root, (node, children) =>
      node instanceof ClassLeaf
        ? this.originals[node.id]
        : this.closure.add(node.component, node.attribute, children),
    );
  }
}
