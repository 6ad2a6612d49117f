// One analysis of one e-graph. The core keeps a number, a *value*, for each class, and carries changes
// upwards. It asks here what it does not know yet (see `wasm/src/oracle.rs`).

import type { Analysis } from '../analysis/analysis.js';
import { arithmeticOf } from '../analysis/fold.js';
import type { Rational } from '../analysis/rational.js';
import { subsumptionBits } from '../analysis/subsumption.js';
import type { Core } from '../core/load.js';
import { structurallyEqual } from './equal.js';
import type { Vocabulary } from './vocabulary.js';

/** The calls from the core to the analyses of one e-graph. */
export interface Calls {
  /** Whether one is under way, during which the core cannot be used. */
  isInside: boolean;
  /** The first thing that one threw. It cannot pass through the core, so it waits here. */
  thrown?: { readonly error: unknown };
}

export interface FactsOptions<Data> {
  readonly calls: Calls;
  /** The same for data that can stand for each other, and nothing for data that is not to be shared. */
  readonly keyOf: (data: Data) => unknown;
  /** The signs whose nodes have data that depends on their operands, if no other has. */
  readonly signs: readonly string[] | undefined;
  /** Whether the data are those of `foldNumbers`, of which the core may compute the small ones. */
  readonly folds: boolean;
  /** Hears what `merge` throws, which then leaves the data as it was. */
  readonly tolerate: ((error: unknown) => void) | undefined;
}

/** The value of every node that is made after a failure. */
const FAILED = 1;
/** As an operation: its data does not depend on its operands. */
const BLIND = 1;

export class Facts<Data> {
  /** What an id was last told of itself. If that threw, its data does not say so. */
  told: { id: number; data: Data } | undefined;
  /** By half of a value. */
  private readonly data: Data[] = [undefined as Data];
  private readonly shared = new Map<unknown, number>();
  private readonly tests: ((one: Data, other: Data) => unknown)[] = [];
  private readonly number: number;

  constructor(
    private readonly core: Core,
    private readonly analysis: Analysis<Data>,
    private readonly vocabulary: Pick<Vocabulary<unknown>, 'names' | 'attributes'>,
    private readonly options: FactsOptions<Data>,
  ) {
    this.number = core.addAnalysis(this, !!analysis.merge, !!analysis.modify, !!analysis.subsume);
    core.markInert(this.number, FAILED);
  }

  of(id: number): Data {
    return this.data[this.core.value(this.number, id) >>> 1];
  }

  /** Adds to what is known of a class. */
  learn(id: number, news: Data): void {
    this.core.learn(this.number, id, this.valueOf(news));
  }

  /** The classes that `modify` has not seen with their present data. */
  takeUnmodified(): number[] {
    return Array.from(this.core.takeUnmodified(this.number) ?? []);
  }

  /** Notes that `modify` had nothing for a class, and so for any that shares its data. */
  leftAlone(id: number): void {
    const value = this.core.value(this.number, id);
    if (value & 1) this.core.markInert(this.number, value);
  }

  /** The number by which a guard in the core names a test. */
  numberOf(test: (one: Data, other: Data) => unknown): number {
    const known = this.tests.indexOf(test);
    return known < 0 ? this.tests.push(test) - 1 : known;
  }

  // The core calls the next six.

  make(component: number, attribute: number, values: Uint32Array): number {
    return this.answer(FAILED, () => {
      const { analysis, data, vocabulary } = this;
      const inputs = new Array<Data>(values.length);
      for (let at = 0; at < values.length; at++) inputs[at] = data[values[at] >>> 1];
      return this.valueOf(
        analysis.make({
          component: vocabulary.names[component],
          attribute: vocabulary.attributes.values[attribute],
          inputs,
        }),
      );
    });
  }

  /** The joint value, and below it a bit for each of the two to which it is news. */
  merge(one: number, other: number, id: number): number {
    return this.answer(4 * one, () => {
      const [first, second] = [this.data[one >>> 1], this.data[other >>> 1]];
      this.told = { id, data: second };
      const merged = this.merged(first, second);
      const shared = one & other & 1 ? this.valueOf(merged) : 0;
      if (shared & 1) return 4 * shared + (shared === one ? 0 : 1) + (shared === other ? 0 : 2);
      const isNewsToOther = !structurallyEqual(merged, second);
      if (structurallyEqual(merged, first)) return 4 * one + (isNewsToOther ? 2 : 0);
      return isNewsToOther ? 4 * this.valueOf(merged) + 3 : 4 * other + 1;
    });
  }

  holds(test: number, one: number, other: number): boolean {
    const { data, tests } = this;
    return this.answer(false, () => !!tests[test](data[one >>> 1], data[other >>> 1]));
  }

  subsumes(value: number, component: number, attribute: number, arity: number): number {
    const { names, attributes } = this.vocabulary;
    const node = { component: names[component], attribute: attributes.values[attribute], arity };
    return this.answer(0, () =>
      subsumptionBits(this.analysis.subsume?.(this.data[value >>> 1], node), 'the analysis'),
    );
  }

  operation(component: number): number {
    const { signs, folds } = this.options;
    const sign = arithmeticOf(this.vocabulary.names[component]);
    if (signs && !signs.includes(sign)) return BLIND;
    return folds ? sign.charCodeAt(0) : 0;
  }

  part(value: number, which: number): number {
    const fraction = this.data[value >>> 1] as Rational | undefined;
    return Number(which === 0 ? fraction?.numerator : fraction?.denominator);
  }

  private valueOf(data: Data): number {
    const key = this.options.keyOf(data);
    if (key === undefined) return 2 * this.data.push(data) - 2;
    let value = this.shared.get(key);
    if (value === undefined) this.shared.set(key, (value = 2 * this.data.push(data) - 1));
    return value;
  }

  private merged(one: Data, other: Data): Data {
    try {
      return this.analysis.merge?.(one, other) as Data;
    } catch (error) {
      if (!this.options.tolerate) throw error;
      this.options.tolerate(error);
      return one;
    }
  }

  /** From a failure on, the core gets `harmless` answers until it has returned. */
  private answer<Answer>(harmless: Answer, work: () => Answer): Answer {
    const { calls } = this.options;
    if (calls.thrown) return harmless;
    calls.isInside = true;
    try {
      return work();
    } catch (error) {
      calls.thrown = { error };
      return harmless;
    } finally {
      calls.isInside = false;
    }
  }
}
