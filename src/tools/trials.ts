// Runs the two sides of an equation on random values.

import { EggwrightError, messageOf } from '../errors.js';
import type { Equation } from '../explain/log.js';
import { formatHead, formatTerm } from '../syntax/format.js';
import { NUMBER } from '../syntax/pattern.js';
import { foldTerm, type Term } from '../term.js';
import { agree, type Evaluator, formatValue } from './evaluator.js';
import { randomByName } from './random.js';

export interface Counterexample<Value = unknown> {
  readonly left: Term;
  readonly right: Term;
  /** The leaves of both sides, but for numerals. */
  readonly leaves: readonly { readonly term: Term; readonly value: Value }[];
  readonly results: readonly [left: Value, right: Value];
  /** All of this, printed. */
  readonly text: string;
}

interface Trial<Value> {
  readonly random: (name: string) => number;
  /** The equations of one e-graph share most of their subterms. */
  readonly values: Map<Term, Value | undefined>;
}

export class Trials<Value> {
  private readonly trials: Trial<Value>[];

  constructor(
    private readonly evaluator: Evaluator<Value>,
    key: string,
    count: number,
  ) {
    this.trials = Array.from({ length: count }, (_, trial) => ({
      random: randomByName(`${key} ${trial}`),
      values: new Map(),
    }));
  }

  /** A counterexample, or else the number of trials in which both sides had a value. */
  compare({ rule, before, after }: Equation): Counterexample<Value> | number {
    let compared = 0;
    for (const trial of this.trials) {
      const [left, right] = [before, after].map((side) => this.value(rule, side, trial));
      if (left === undefined || right === undefined) continue;
      if (!agree(this.evaluator, left, right))
        return this.counterexample(before, after, [left, right], trial);
      compared++;
    }
    return compared;
  }

  private value(rule: string, root: Term, { random, values }: Trial<Value>): Value | undefined {
    return foldTerm<Value | undefined>(
      root,
      (node, inputs) => {
        if (!inputs.every((input) => input !== undefined)) return undefined;
        const { component, attribute } = node;
        try {
          return this.evaluator.evaluate({ component, attribute, inputs }, random);
        } catch (error) {
          throw new EggwrightError(
            `rule "${rule}": the evaluator threw at ${formatTerm(node)}: ${messageOf(error)}`,
            { cause: error },
          );
        }
      },
      values,
    );
  }

  private counterexample(
    left: Term,
    right: Term,
    results: readonly [Value, Value],
    { values }: Trial<Value>,
  ): Counterexample<Value> {
    const byName = new Map<string, { term: Term; value: Value }>();
    for (const side of [left, right]) {
      foldTerm(side, (term) => {
        if (term.children.length === 0 && term.component !== NUMBER)
          byName.set(formatHead(term), { term, value: values.get(term) as Value });
      });
    }
    const show = (value: Value): string => formatValue(this.evaluator, value);
    const text = [
      `left   ${formatTerm(left)}`,
      `     = ${show(results[0])}`,
      `right  ${formatTerm(right)}`,
      `     = ${show(results[1])}`,
      ...[...byName].map(
        ([name, { value }], at) => `${at === 0 ? 'where' : '     '}  ${name} = ${show(value)}`,
      ),
    ].join('\n');
    return { left, right, leaves: [...byName.values()], results, text };
  }
}
