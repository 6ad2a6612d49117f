// Shares out a sum whose target is too small to be shared out: each thread adds into a copy of its
// own, and the copies are then added in a fixed order.
import { type ArrayView, code, type Operand, type Value } from '../../loops/index.js';
import type { Extreme } from '../formula.js';
import { fold, identityOf } from './folds.js';

/** Storage and threads that one kernel may use as it likes. */
export interface Spare {
  /** Whether the other threads have work of their own. */
  readonly isAlone?: boolean;
  readonly array: ArrayView;
  readonly length: number;
  /** The kernel says here how much it takes. */
  taken: number;
  /** The same at run time. */
  used?: Value;
}

const MOST_COPIES = 64;
/** Elements between copies, which keep threads off each other's cache lines. */
const PADDING = 16;
const BLOCK = 2048;
const PARALLEL_LENGTH = 2 ** 15;

/**
 * A parallel loop that deals the units from 0 to `units` evenly to at most `mostParts` threads. It
 * gives their number.
 * @param share The work on the units from `first` up to below `last`.
 */
export function dealOut(
  units: Value,
  mostParts: Operand,
  share: (first: Value, last: Value, part: Value) => void,
): Value {
  const parts = code.let(
    'parts',
    code.threads.min(mostParts === units ? units : units.min(mostParts)),
  );
  code.parallel('part', parts, (part) => {
    const { start, end } = code.share(units, part, parts);
    share(code.let('first', start), code.let('last', end), part);
  });
  return parts;
}

export interface SharedSum {
  readonly target: ArrayView;
  readonly length: number;
  readonly accumulate: boolean;
  readonly extreme?: Extreme;
  readonly units: number;
  /** The length and the units at run time, which differ where extents are variable. */
  readonly actual: { readonly length: Value; readonly units: Value };
  /** Adds the units from `first` up to below `last` to a copy of the target. */
  add(first: Value, last: Value, copy: ArrayView): void;
}

/** Whether there is room for two copies. If not, it does nothing. */
export function withPrivateSums(sum: SharedSum, spare: Spare): boolean {
  const { target, length, accumulate, extreme, units, actual } = sum;
  const stride = length + PADDING;
  const count = Math.min(MOST_COPIES, units, Math.floor(spare.length / stride));
  if (count < 2) return false;
  spare.taken = count * stride;
  spare.used = actual.length.plus(PADDING).times(count);

  const copies = spare.array.rows(actual.length.plus(PADDING));
  const parts = dealOut(actual.units, count, (first, last, part) => {
    code.vector('i', actual.length, (i) => copies.at(part, i).set(identityOf(extreme)));
    sum.add(first, last, copies.from(part, 0));
  });
  const overBlocks = length < PARALLEL_LENGTH ? code.for : code.parallel;
  overBlocks('block', { end: actual.length, step: BLOCK }, (start) => {
    const block = { start, end: start.plus(BLOCK).min(actual.length) };
    if (!accumulate) code.vector('i', block, (i) => target.at(i).set(identityOf(extreme)));
    code.for('copy', parts, (copy) =>
      code.vector('i', block, (i) => fold(target.at(i), copies.at(copy, i), extreme)),
    );
  });
  return true;
}
