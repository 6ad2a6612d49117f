// Replays the record of a search against the finished e-graph, and credits each node to the first
// application of a rule that made it.
//
// The words of a rewrite are its number of bindings, the bindings, and its two sides. A binding is
// the text of its variable, and then a count and so many classes, or -1 and the text of an
// attribute. A side is in prefix order: a node, which its operands follow, or ~class.

import { clauseAbout, registersAt, subjectOf } from '../instance.js';
import type { Compiled } from '../saturate/compile.js';
import { element } from '../saturate/variants.js';
import { applicationsOf } from '../syntax/pattern.js';
import { type Finder, wholeClass } from './finder.js';
import type { InspectedRewrites, RewriteSide } from './inspection.js';
import type { Texts } from './labels.js';
import type { Run } from './record.js';

/** A variable with its registers. That of an attribute has the component that carries it. */
interface Slot {
  readonly name: string;
  readonly registers: readonly number[];
  readonly component?: string;
}

interface Match {
  readonly compiled: Compiled;
  readonly words: Uint32Array;
  readonly at: number;
}

export class Rewrites<Data> {
  readonly columns = {
    rule: [] as number[],
    iteration: [] as number[],
    firstWord: [0],
    words: [] as number[],
  } satisfies InspectedRewrites;
  /** For each node, the rewrite that added it, or -1. */
  readonly ofNode: number[];
  private readonly slots = new Map<Compiled, Slot[]>();

  /** @param attributeText The number in `texts` of an attribute, by its own number. */
  constructor(
    private readonly finder: Finder<Data>,
    private readonly texts: Texts,
    private readonly attributeText: (attribute: number, component: string) => number,
  ) {
    this.ofNode = new Array<number>(finder.ages.length).fill(-1);
  }

  /** Returns whether all had room. The oldest come first, so that no walk back meets a gap. */
  replay(runs: readonly Run[], most: number): boolean {
    for (const run of runs) {
      for (const { after, describe } of this.applications(run)) {
        const added = this.unclaimed(after, run.firstId);
        if (added.length === 0) continue;
        if (this.columns.rule.length === most) return false;
        for (const node of added) this.ofNode[node] = this.columns.rule.length;
        describe();
      }
    }
    return true;
  }

  private *applications(run: Run): Generator<{ after: RewriteSide; describe: () => void }> {
    const { finder } = this;
    const { compiled, computed, trace = new Uint32Array() } = run;
    for (const { id, after: term, match: place, because } of computed) {
      const after = finder.term(term);
      if (!after) continue;
      const describe = (): void => {
        const match = compiled && place && { compiled, words: place.batch, at: place.at };
        const before = match ? this.matched(match, id) : because && finder.term(because.before);
        this.add({ ...run, rule: because?.rule ?? run.rule }, match, before, after);
      };
      yield { after, describe };
    }
    if (!compiled?.right) return;
    const { right, query } = compiled;
    for (let at = 0; at < trace.length; at += query.classes + query.attributes) {
      const match = { compiled, words: trace, at };
      const registers = registersAt(query, trace, at);
      const parts = finder.parts(right, registers);
      for (const root of right.roots) {
        const after = parts[root];
        if (!after) continue;
        const id = subjectOf(right, root, registers) ?? trace[at];
        yield {
          after,
          describe: () => this.add(run, match, this.matched(match, id), after),
        };
      }
    }
  }

  private matched({ compiled, words, at }: Match, id: number): RewriteSide | undefined {
    const { left, query } = compiled;
    const registers = registersAt(query, words, at);
    const position = clauseAbout(left, id, words[at], registers);
    return position === undefined ? undefined : this.finder.parts(left, registers)[position];
  }

  /** The nodes of a side that are new in its run, and that no earlier rewrite made. */
  private unclaimed(side: RewriteSide, firstId: number): number[] {
    const added: number[] = [];
    // A set visits what is added while it is iterated, and a shared subterm only once.
    const parts = new Set([side]);
    for (const { node, operands } of parts) {
      if (node === undefined) continue;
      if (this.ofNode[node] < 0 && this.finder.ages[node] >= firstId) added.push(node);
      for (const operand of operands) if (operand.node !== undefined) parts.add(operand);
    }
    return added;
  }

  private add(
    { rule, iteration, firstId }: Run,
    match: Match | undefined,
    before: RewriteSide | undefined,
    after: RewriteSide,
  ): void {
    const { columns, texts } = this;
    columns.rule.push(texts.number(rule));
    columns.iteration.push(iteration);
    if (match) this.packBindings(match);
    else columns.words.push(0);
    this.pack(before ?? wholeClass(after.class), firstId);
    this.pack(after, Infinity);
    columns.firstWord.push(columns.words.length);
  }

  private packBindings({ compiled, words: batch, at }: Match): void {
    const { words } = this.columns;
    const slots = this.slots.get(compiled) ?? slotsOf(compiled);
    this.slots.set(compiled, slots);
    words.push(slots.length);
    for (const { name, registers, component } of slots) {
      words.push(this.texts.number(name), component === undefined ? registers.length : -1);
      for (const register of registers) {
        const value = batch[at + register];
        words.push(
          component === undefined
            ? this.finder.classOfId[value]
            : this.attributeText(value, component),
        );
      }
    }
  }

  /** A shared subterm is a whole class from its second use on, and so is a node of `limit` or later. */
  private pack(side: RewriteSide, limit: number): void {
    const { words } = this.columns;
    const seen = new Set<RewriteSide>();
    const pending = [side];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { node, operands } = next;
      if (node === undefined || seen.has(next) || this.finder.ages[node] >= limit) {
        words.push(~next.class);
        continue;
      }
      if (operands.length > 0) seen.add(next);
      words.push(node);
      for (let at = operands.length - 1; at >= 0; at--) pending.push(operands[at]);
    }
  }
}

function slotsOf({ left, query: { registers, classes }, lengths }: Compiled): Slot[] {
  const carrierOf = (name: string): string =>
    applicationsOf(left).find(
      ({ attribute }) => attribute && 'variable' in attribute && attribute.variable === name,
    )?.component ?? '';
  const singles = [...registers]
    .filter(([name]) => !name.includes(' '))
    .map(([name, register]) => ({
      name,
      registers: [register],
      component: register < classes ? undefined : carrierOf(name),
    }));
  const lists = [...lengths].map(([name, length]) => ({
    name,
    registers: Array.from({ length }, (_, at) => registers.get(element(name, at)) ?? 0),
  }));
  return [...singles, ...lists].sort((a, b) => (a.name < b.name ? -1 : 1));
}
