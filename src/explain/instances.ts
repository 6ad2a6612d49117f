// The two sides of a rule at one match, as terms over the classes that its variables stand for.

import { clauseAbout, foldPattern, type Registers, registersAt, subjectOf } from '../instance.js';
import type { Witness } from '../knowledge/known.js';
import type { Rule } from '../rule.js';
import type { Query } from '../saturate/compile.js';
import type { MatchReader } from '../saturate/match.js';
import type { Pattern } from '../syntax/pattern.js';
import { term, type Term } from '../term.js';
import type { Grounds } from './grounds.js';
import type { Equation } from './log.js';

/** A class, and what a guard saw in it. */
export type Shown = readonly [id: number, witness: Witness];

export class Instances<Data> {
  /** By match. What is known later may follow from the match itself, so this cannot wait. */
  private readonly shown = new Map<string, readonly Shown[]>();

  constructor(
    private readonly rule: Rule<Data>,
    private readonly left: Pattern,
    private readonly right: Pattern | undefined,
    private readonly query: Query,
    private readonly reader: MatchReader<Data>,
  ) {}

  passedGuards(batch: Uint32Array, at: number, shown: readonly Shown[]): void {
    const key = this.keyOf(batch, at);
    if (!this.shown.has(key)) this.shown.set(key, shown);
  }

  /** What a pattern rule said at each match of a trace. */
  *applications(trace: Uint32Array): Generator<Equation> {
    const { right } = this;
    for (let at = 0; right && at < trace.length; at += this.reader.width) {
      const read = registersAt(this.query, trace, at);
      const terms = this.instantiate(right, read);
      for (const root of right.roots) {
        const node = right.nodes[root];
        const built = terms['connective' in node ? node.children[1] : root];
        yield this.computed(trace, at, subjectOf(right, root, read) ?? trace[at], built);
      }
    }
  }

  /** That a class of a match equals `after`. The other side is what the rule saw in that class. */
  computed(batch: Uint32Array, at: number, id: number, after: Term): Equation {
    const { left, rule } = this;
    const read = registersAt(this.query, batch, at);
    const terms = this.instantiate(left, read);
    const clause = clauseAbout(left, id, batch[at], read);
    const before = clause === undefined ? this.reader.store.leaf(id) : terms[clause];
    const grounds = this.reader.store.assumes ? this.grounds(batch, at, terms) : undefined;
    return rule.reverses === undefined
      ? { rule: rule.name, before, after, grounds }
      : { rule: rule.reverses, before: after, after: before, grounds };
  }

  /** @param terms The parts of the left-hand side at this match. */
  private grounds(batch: Uint32Array, at: number, terms: readonly Term[]): Grounds {
    const { left, right, rule, reader } = this;
    const shown = this.shown.get(this.keyOf(batch, at)) ?? [];
    const joined = left.nodes.flatMap((node, position) =>
      'connective' in node
        ? node.children.map((child) => [terms[child], terms[position]] as const)
        : [],
    );
    return {
      assumptions: shown.flatMap(([, witness]) => witness.assumptions),
      equalities: [
        ...joined,
        ...shown.map(([id, { term }]) => [reader.store.leaf(id), term] as const),
      ],
      read: rule.when || !right ? left.roots.map((root) => terms[root]) : [],
    };
  }

  private keyOf(batch: Uint32Array, at: number): string {
    return batch.subarray(at, at + this.reader.width).join();
  }

  private instantiate(pattern: Pattern, read: Registers): Term[] {
    const { reader } = this;
    return foldPattern(
      pattern,
      (variable) => reader.store.leaf(read(variable)),
      ({ component, attribute }, operands) =>
        attribute && 'variable' in attribute
          ? term(component, operands, reader.attribute(read(attribute.variable)))
          : term(component, operands, attribute?.value),
    );
  }
}
