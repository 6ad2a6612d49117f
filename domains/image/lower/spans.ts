// Ranges of indices along one axis, which may differ from tile to tile. What holds for every tile is
// known beforehand, so that no bound is computed or tested without need.
import { code, type Condition, type Value } from '../../../emit/loops/index.js';
import { bind } from './numbering.js';
import { coordinate, offsetBy, type Coordinate } from './points.js';

/** An index that rises from the first tile to the last. */
interface Bound {
  readonly value: Value;
  readonly first: number;
  readonly last: number;
}

/** From `start` up to below `end`. */
export interface Span {
  readonly start: Bound;
  readonly end: Bound;
}

export const bound = (value: Value, first: number, last: number): Bound => ({
  value: first === last ? code.value(first) : value,
  first,
  last,
});

export const grown = ({ start, end }: Span, before: number, after: number): Span => ({
  start: bound(offsetBy(start.value, -before), start.first - before, start.last - before),
  end: bound(offsetBy(end.value, after), end.first + after, end.last + after),
});

/** The part from `low` up to below `high`. In some tiles it may end before it starts. */
export function clipped({ start, end }: Span, low: number, high: number): Span {
  const from = start.first < low ? start.value.max(low) : start.value;
  const to = end.last > high ? end.value.min(high) : end.value;
  return {
    start: bound(bind(from, 'start'), Math.max(start.first, low), Math.max(start.last, low)),
    end: bound(bind(to, 'end'), Math.min(end.first, high), Math.min(end.last, high)),
  };
}

export const isEmpty = ({ start, end }: Span): boolean => start.first >= end.last;

/** Only the first and last tiles are cut short. */
export const shortest = ({ start, end }: Span): number =>
  Math.min(end.first - start.first, end.last - start.last);

export const rangeOf = ({ start, end }: Span): { start: Value; end: Value } => ({
  start: start.value,
  end: end.value,
});

/** @param count How many indices from this one on lie in the span. */
export const within = ({ start, end }: Span, at: Value, count = 1): Coordinate =>
  coordinate(at, start.first, end.last - count);

/**
 * Whether `count` indices from `at` on lie in a span.
 * @param known A span that `at` lies in, of which this one is a part.
 */
export function isInSpan(at: Coordinate, span: Span, count: number, known?: Span): Condition {
  const { start, end } = span;
  if (end.last - start.first < count) return false;
  const isAbove = at.low >= start.last || known?.start.first === start.first;
  const isBelow = at.high + count <= end.first || (count === 1 && known?.end.last === end.last);
  return [
    isAbove || offsetBy(at.base, at.offset).ge(start.value),
    isBelow || offsetBy(at.base, at.offset + count).le(end.value),
  ];
}
