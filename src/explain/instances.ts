// The two sides of a rule at one match, as terms over the classes that its variables stand for.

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
      const terms = this.instantiate(right, trace, at);
      for (const root of right.roots) {
        const node = right.nodes[root];
        const [name, built] = 'connective' in node ? node.children : [undefined, root];
        const id = name === undefined ? trace[at] : this.value(right, name, trace, at);
        yield this.computed(trace, at, id ?? trace[at], terms[built]);
      }
    }
  }

  /** That a class of a match equals `after`. The other side is what the rule saw in that class. */
  computed(batch: Uint32Array, at: number, id: number, after: Term): Equation {
    const { left, rule } = this;
    const terms = this.instantiate(left, batch, at);
    const clause = left.roots.find((root, position) => {
      const node = left.nodes[root];
      return (
        id ===
        (position === 0
          ? batch[at]
          : 'connective' in node && this.value(left, node.children[0], batch, at))
      );
    });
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

  private value(
    { nodes }: Pattern,
    position: number,
    batch: Uint32Array,
    at: number,
  ): number | undefined {
    const node = nodes[position];
    return 'variable' in node ? this.read(node.variable, batch, at) : undefined;
  }

  private read(variable: string, batch: Uint32Array, at: number): number {
    return batch[at + (this.query.registers.get(variable) ?? 0)];
  }

  private instantiate({ nodes }: Pattern, batch: Uint32Array, at: number): Term[] {
    const terms: Term[] = [];
    for (const node of nodes) {
      if ('variable' in node) {
        terms.push(this.reader.store.leaf(this.read(node.variable, batch, at)));
      } else if ('connective' in node) {
        terms.push(
          terms[node.children.find((child) => !('variable' in nodes[child])) ?? node.children[0]],
        );
      } else {
        const { attribute } = node;
        const value =
          attribute &&
          ('variable' in attribute
            ? this.reader.attribute(this.read(attribute.variable, batch, at))
            : attribute.value);
        terms.push(
          term(
            node.component,
            node.children.map((child) => terms[child]),
            value,
          ),
        );
      }
    }
    return terms;
  }
}
