// What terms mean: the part of a domain that lets its rules be tested on values.

import { structurallyEqual } from '../egraph/equal.js';
import type { Attribute, Term } from '../term.js';

export interface Evaluator<Value = unknown> {
  /**
   * The value of a node, from those of its operands. `random` gives a number in [0, 1) that is the
   * same for the same name throughout one trial, and each trial has its own function.
   *
   * `undefined` sets the trial aside. To hold the rules to a partial operation, return a value that
   * stands for the failure, such as `NaN`.
   */
  evaluate(
    node: {
      readonly component: string;
      readonly attribute: Attribute | undefined;
      readonly inputs: readonly Value[];
    },
    random: (name: string) => number,
  ): Value | undefined;
  /** Whether a rule may turn the one into the other. By default they must have the same structure. */
  agree?(left: Value, right: Value): boolean;
  format?(value: Value): string;
  /** A term for a rule's variable to stand for. `undefined` leaves the choice to the check. */
  sample?(
    variable: { readonly rule: string; readonly name: string },
    random: () => number,
  ): Term | string | undefined;
}

/** @internal */
export const agree = <Value>(by: Evaluator<Value> | undefined, one: Value, other: Value): boolean =>
  by?.agree?.(one, other) ?? structurallyEqual(one, other);

/** @internal An evaluator may have no way of its own. */
export function formatValue<Value>(evaluator: Evaluator<Value> | undefined, value: Value): string {
  if (evaluator?.format) return evaluator.format(value);
  if (typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  return JSON.stringify(value, (_, part: unknown) =>
    typeof part === 'bigint' || (typeof part === 'number' && !Number.isFinite(part))
      ? String(part)
      : part,
  );
}
