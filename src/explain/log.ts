// What an e-graph remembers in order to explain itself: the rewrites that united classes. While the
// search runs they are only integers. Terms and proofs are built when someone asks.

import { ARITY, ATTRIBUTE, COMPONENT, HEADER } from '../core/words.js';
import { ClassLeaf } from '../egraph/script.js';
import type { Attributes } from '../egraph/attributes.js';
import { InputError } from '../errors.js';
import { foldTerm, type Term } from '../term.js';
import { Closure, type Vertex } from './closure.js';
import { assumptionsBehind, type Grounds } from './grounds.js';
import { type ExplanationStep, stepsBetween } from './steps.js';

/** One application of a rule. */
export interface Equation {
  readonly rule: string;
  readonly before: Term;
  readonly after: Term;
  /** @internal Kept only where something is assumed. */
  readonly grounds?: Grounds | undefined;
}

const STEPS_BETWEEN_LOOKS = 1024;

interface Words {
  readonly names: readonly string[];
  readonly attributes: Attributes;
}

export class ProofLog {
  private readonly unread: Iterator<Equation>[] = [];
  private entriesRead = 0;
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
    this.unread.push([equation].values());
  }

  /** Takes a generator, which does its work only when it is read. */
  recordLater(equations: Iterator<Equation>): void {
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

  areEqual(one: Term, other: Term): boolean {
    this.catchUp();
    return this.closure.areEqual(this.vertex(one), this.vertex(other));
  }

  /** Those that these equalities rest on; or nothing, if it gets late before they are known. */
  assumptions(
    equalities: readonly (readonly [Term, Term])[],
    isLate?: () => boolean,
  ): Set<string> | undefined {
    if (!this.catchUp(isLate)) return undefined;
    return assumptionsBehind(equalities, (term) => this.vertex(term));
  }

  private catchUp(isLate?: () => boolean): boolean {
    for (let steps = 1; this.readNode() || this.readEquation(); steps++)
      if (steps % STEPS_BETWEEN_LOOKS === 0 && isLate?.()) return false;
    return true;
  }

  private readNode(): boolean {
    const { records, recordsRead: at, originals, vocabulary } = this;
    if (at >= records.length) return false;
    this.recordsRead += HEADER + records[at + ARITY];
    const operands = records.subarray(at + HEADER, this.recordsRead);
    const children = Array.from(operands, (id) => originals[id]);
    const attribute = vocabulary.attributes.values[records[at + ATTRIBUTE]];
    originals.push(
      this.closure.add(vocabulary.names[records[at + COMPONENT]], attribute, children),
    );
    return true;
  }

  private readEquation(): boolean {
    for (; this.entriesRead < this.unread.length; this.entriesRead++) {
      const next = this.unread[this.entriesRead].next();
      if (next.done) continue;
      const { rule, before, after, grounds } = next.value;
      const [left, right] = [this.vertex(before), this.vertex(after)];
      this.equations.push({ rule, before: left.term, after: right.term });
      this.closure.unite(left, right, rule, grounds);
      return true;
    }
    this.entriesRead = this.unread.length = 0;
    return false;
  }

  private vertex(root: Term): Vertex {
    return foldTerm<Vertex>(root, (node, children) =>
      node instanceof ClassLeaf
        ? this.originals[node.id]
        : this.closure.add(node.component, node.attribute, children),
    );
  }
}
