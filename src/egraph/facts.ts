// Keeps each class's analysis data, by replaying the core's journal of additions and unions.

import { ARITY, ATTRIBUTE, CLASS, COMPONENT, HEADER, UNION } from '../core/words.js';
import type { Analysis } from '../analysis/analysis.js';
import { structurallyEqual } from './equal.js';
import type { Vocabulary } from './vocabulary.js';

export class Facts<Data> {
  /** By class id. The entry of an absorbed class stays as it was, since the snapshot names it. */
  readonly data: Data[] = [];
  /** Whether a parent or a rule may have read a class's data. If none has, a change is no news. */
  private readonly read: boolean[] = [];
  isReplaying = false;
  private shownToRules = 0;
  private readonly changed: number[] = [];
  /** The classes that `modify` has not seen with their present data. */
  private readonly unmodified: number[] = [];
  /** What a class was last told of itself. If that threw, its data does not say so. */
  told: { id: number; data: Data } | undefined;

  constructor(
    private readonly analysis: Analysis<Data>,
    private readonly vocabulary: Pick<Vocabulary<unknown>, 'names' | 'attributes'>,
    /** Hears what `merge` throws, which then leaves the data as it was. */
    private readonly tolerate?: (error: unknown) => void,
  ) {}

  replay(journal: Uint32Array): void {
    this.isReplaying = true;
    for (let at = 0; at < journal.length;) {
      if (journal[at] === UNION) {
        this.unite(journal[at + 1], journal[at + 2]);
        at += 3;
      } else {
        // Ids are issued in order, so the new class is the next entry.
        const id = this.data.push(this.make(journal, at)) - 1;
        if (this.analysis.modify) this.unmodified.push(id);
        this.read.push(false);
        at += HEADER + journal[at + ARITY];
      }
    }
    this.isReplaying = false;
  }

  /** Notes that rules can now see every class. */
  showToRules(): void {
    this.read.fill(true, this.shownToRules);
    this.shownToRules = this.read.length;
  }

  /** The classes whose data has changed under a reader since the last call. */
  takeChanged(): number[] {
    return this.changed.splice(0);
  }

  takeUnmodified(): number[] {
    return this.unmodified.splice(0);
  }

  /** Joins into their classes what these nodes now say. */
  remake(records: Uint32Array): void {
    if (!this.analysis.merge) return;
    for (let at = 0; at < records.length; at += HEADER + records[at + ARITY])
      this.learn(records[at + CLASS], this.make(records, at));
  }

  /** Adds to what is known of a class. */
  learn(id: number, news: Data): void {
    const { analysis, data } = this;
    this.told = { id, data: news };
    const merged = this.merge(data[id], news);
    if (structurallyEqual(merged, data[id])) return;
    data[id] = merged;
    this.changed.push(id);
    if (analysis.modify) this.unmodified.push(id);
  }

  private merge(one: Data, other: Data): Data {
    try {
      return this.analysis.merge?.(one, other) as Data;
    } catch (error) {
      if (!this.tolerate) throw error;
      this.tolerate(error);
      return one;
    }
  }

  private unite(survivor: number, absorbed: number): void {
    const { analysis, data, read } = this;
    if (!analysis.merge) {
      data[survivor] = data[Math.min(survivor, absorbed)];
      return;
    }
    const merged = this.merge(data[survivor], data[absorbed]);
    const surprises = (id: number): boolean => read[id] && !structurallyEqual(merged, data[id]);
    if (surprises(survivor) || surprises(absorbed)) this.changed.push(survivor);
    const isNew = (id: number): boolean => !structurallyEqual(merged, data[id]);
    if (analysis.modify && isNew(survivor) && isNew(absorbed)) this.unmodified.push(survivor);
    data[survivor] = merged;
    read[survivor] ||= read[absorbed];
  }

  private make(records: Uint32Array, at: number): Data {
    const inputs = new Array<Data>(records[at + ARITY]);
    for (let operand = 0; operand < inputs.length; operand++) {
      const child = records[at + HEADER + operand];
      inputs[operand] = this.data[child];
      this.read[child] = true;
    }
    return this.analysis.make({
      component: this.vocabulary.names[records[at + COMPONENT]],
      attribute: this.vocabulary.attributes.values[records[at + ATTRIBUTE]],
      inputs,
    });
  }
}
