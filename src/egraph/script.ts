// Flattens terms into a script for the core (see `wasm/src/script.rs`), without recursion.

import { inner, outer, SUBSUME, UNION, WordBuffer } from '../core/words.js';
import { InputError } from '../errors.js';
import type { Term } from '../term.js';
import type { Vocabulary } from './vocabulary.js';

const NO_CHILDREN: readonly Term[] = Object.freeze([]);

/** A leaf that stands for a class. Its `owner` is the vocabulary of the e-graph that has it. */
export class ClassLeaf implements Term {
  readonly component = '?';
  readonly children = NO_CHILDREN;

  constructor(
    readonly id: number,
    readonly owner: object,
  ) {}
}

/** Marks a term whose children are being written, so that meeting it again reveals a cycle. */
const OPEN = -1;
/** A cycle makes the stack grow without end, so marking only every so many levels finds it. */
const LEVELS_BETWEEN_MARKS = 64;

/** Up to this many nodes, writing a term as a tree is cheaper than looking for what it shares. */
const SMALL_TERM = 24;

export class ScriptWriter<Data> {
  /** The number of nodes written since the last `take`. */
  nodes = 0;
  private readonly words = new WordBuffer();
  private readonly written = new Map<Term, number>();
  private readonly allowed: boolean[] | undefined;
  /** What is left of the nodes that `addSmall` may visit. */
  private allowance = 0;
  /** The stack of `addSmall`, which spares it an array for each node. */
  private readonly operands: number[] = [];
  /** The component and arity that were last checked. A rule mostly writes the same ones. */
  private lastName: string | undefined;
  private lastArity = 0;
  private lastComponent = 0;

  /** If `produces` is given, terms may use no other component. */
  constructor(
    private readonly vocabulary: Vocabulary<Data>,
    produces?: readonly string[],
  ) {
    if (!produces) return;
    this.allowed = [];
    for (const name of produces) this.allowed[vocabulary.number(name)] = true;
  }

  /** Writes a term, and returns the operand for its class. */
  add(root: Term): number {
    const { nodes, words } = this;
    const { length } = words;
    this.allowance = SMALL_TERM;
    const operand = this.addSmall(root, 0);
    if (operand !== undefined) return operand;
    this.nodes = nodes;
    words.length = length;
    return this.addLarge(root);
  }

  /** `operands` is free from `start` on. */
  private addSmall(term: Term, start: number): number | undefined {
    if (term instanceof ClassLeaf) return this.classOperand(term);
    if (--this.allowance < 0) return undefined;
    checkShape(term);
    const { children } = term;
    const { operands } = this;
    for (let position = 0; position < children.length; position++) {
      const operand = this.addSmall(children[position], start + position);
      if (operand === undefined) return undefined;
      operands[start + position] = operand;
    }
    return this.write(term, operands, start);
  }

  private addLarge(root: Term): number {
    const known = this.operand(root);
    if (known !== undefined) return known;
    // Each frame is a term and where its children's operands start.
    const terms = [root];
    const starts = [0];
    const operands: number[] = [];
    while (terms.length > 0) {
      const term = terms[terms.length - 1];
      const start = starts[starts.length - 1];
      const done = operands.length - start;
      if (done === term.children.length) {
        const result = this.write(term, operands, start);
        this.written.set(term, result);
        for (let count = 0; count < done; count++) operands.pop();
        operands.push(result);
        terms.pop();
        starts.pop();
        continue;
      }
      const child = term.children[done];
      const operand = this.operand(child);
      if (operand !== undefined) {
        operands.push(operand);
        continue;
      }
      if (terms.length % LEVELS_BETWEEN_MARKS === 0) this.written.set(term, OPEN);
      terms.push(child);
      starts.push(operands.length);
    }
    return operands[0];
  }

  /** Writes the union of a class with a term. */
  unite(id: number, term: Term): void {
    const operand = this.add(term);
    this.words.push(UNION);
    this.words.push(outer(id));
    this.words.push(operand);
  }

  subsume(term: Term, bits: number): void {
    if (term instanceof ClassLeaf) throw new InputError('only a node can be subsumed, not a class');
    for (const word of [SUBSUME, this.add(term), bits]) this.words.push(word);
  }

  /** The script so far, which is good until the next write. */
  take(): Uint32Array {
    this.nodes = 0;
    if (this.written.size > 0) this.written.clear();
    return this.words.take();
  }

  private operand(term: Term): number | undefined {
    if (term instanceof ClassLeaf) return this.classOperand(term);
    const operand = this.written.get(term);
    if (operand === OPEN) throw new InputError(`a "${term.component}" term contains itself`);
    if (operand === undefined) checkShape(term);
    return operand;
  }

  private classOperand({ id, owner }: ClassLeaf): number {
    if (owner === this.vocabulary) return outer(id);
    throw new InputError('a term holds a class of another e-graph');
  }

  private write(term: Term, operands: readonly number[], start: number): number {
    const { words, vocabulary } = this;
    const arity = term.children.length;
    const component = this.component(term.component, arity);
    const attribute = vocabulary.attributes.intern(term.attribute);
    words.push(component);
    words.push(inner(attribute));
    words.push(arity);
    for (let at = start; at < start + arity; at++) words.push(operands[at]);
    return inner(this.nodes++);
  }

  private component(name: string, arity: number): number {
    if (name === this.lastName && arity === this.lastArity) return this.lastComponent;
    const component = this.vocabulary.component(name, arity);
    if (this.allowed && !this.allowed[component]) {
      throw new InputError(`it made a "${name}", which its "produces" does not list`);
    }
    this.lastName = name;
    this.lastArity = arity;
    return (this.lastComponent = component);
  }
}

function checkShape(term: Partial<Term> | null | undefined): void {
  if (typeof term?.component === 'string' && Array.isArray(term.children)) return;
  const found = typeof term === 'object' && term ? 'an object of another shape' : String(term);
  throw new InputError(`expected a term with a component and children, but found ${found}`);
}
