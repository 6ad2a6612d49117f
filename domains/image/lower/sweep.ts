// The loops of one stage over a few rows. The interior is a vector loop with no test for the border.
// Rows at the border resolve their indices before such a loop, which leaves only the ends of each row
// to be done point by point.
import { code } from '../../../emit/loops/index.js';
import { vectorLoop } from './lanes.js';
import { bind } from './numbering.js';
import {
  coordinate,
  displaced,
  indexOf,
  isBetween,
  type Coordinate,
  type Point,
} from './points.js';
import { clipped, isEmpty, isInSpan, rangeOf, within, type Span } from './spans.js';
import type { Sweep } from './stage.js';
import { Translator } from './translate.js';

function interiorOf({ spans, margin, memory }: Sweep, axis: number): Span {
  const end = memory.pipeline.shape[axis] - margin.after[axis];
  return clipped(spans[axis], margin.before[axis], end);
}

/** `hasEnds` says that the columns beside the interior have a loop of their own. */
function columns(sweep: Sweep): { all: Span; inner: Span; hasBorder: boolean; hasEnds: boolean } {
  const axis = sweep.spans.length - 1;
  const [all, inner] = [sweep.spans[axis], interiorOf(sweep, axis)];
  const hasBorder = all.start.first < inner.start.first || inner.end.last < all.end.last;
  return { all, inner, hasBorder, hasEnds: hasBorder && sweep.pass.split && !isEmpty(inner) };
}

function pointByPoint(sweep: Sweep, rows: readonly Point[], x: Coordinate): void {
  const points = rows.map((row) => [...row, x]);
  new Translator(sweep.memory, sweep.override).write(sweep.stores, points);
}

/** The interior columns of a split sweep, and else all. */
function middle(sweep: Sweep, rows: readonly Point[]): void {
  const { all, inner, hasBorder, hasEnds } = columns(sweep);
  if (!hasBorder || hasEnds) return vectorLoop(sweep, rows, inner);
  code.for('x', rangeOf(all), (x) => pointByPoint(sweep, rows, within(all, x)));
}

/** Both ends of a row in one loop, which halves their code. */
function ends(sweep: Sweep, row: Point): void {
  const { all, inner } = columns(sweep);
  const left = clipped(all, -Infinity, inner.start.first);
  const right = clipped(all, inner.end.last, Infinity);
  const [leftCount, rightCount] = [left, right].map(({ start, end }) =>
    start.first >= end.last ? code.value(0) : bind(end.value.minus(start.value).max(0), 'edge'),
  );
  code.for('n', leftCount.plus(rightCount), (n) => {
    const [onLeft, onRight] = [left.start.value, right.start.value.minus(leftCount)];
    const x = bind(code.select(n.lt(leftCount), onLeft.plus(n), onRight.plus(n)), 'x');
    pointByPoint(sweep, [row], within(all, x));
  });
}

export function sweepLine(sweep: Sweep): void {
  middle(sweep, [[]]);
  if (columns(sweep).hasEnds) ends(sweep, []);
}

/**
 * Those of the `jam` rows from `first` on that are in the sweep's span.
 * @param plane The coordinate before that of the row, in three dimensions.
 * @param startsInside Whether the first is known to be.
 */
export function sweepRows(
  sweep: Sweep,
  plane: Point,
  first: Coordinate,
  startsInside: boolean,
): void {
  const { spans, pass, margin, memory } = sweep;
  const { jam, split } = pass;
  const axis = plane.length;
  const span = spans[axis];
  const known = startsInside ? span : undefined;
  const start = bind(indexOf(first), 'y');
  if (jam === 1 && !startsInside)
    return code.if(isInSpan(first, span, 1), () =>
      sweepRows(sweep, plane, within(span, start), true),
    );

  const eachRow = (body: (row: Point) => void): void => {
    if (jam === 1) return body([...plane, first]);
    const from = startsInside ? start : start.max(span.start.value);
    const end = start.plus(jam).min(span.end.value);
    code.for('y', { start: from, end }, (y) => body([...plane, within(span, y)]));
  };
  const inner = split ? interiorOf(sweep, axis) : span;
  const [low, high] = split
    ? [margin.before[0], memory.pipeline.shape[0] - margin.after[0]]
    : [-Infinity, Infinity];
  const isPlain = [isInSpan(first, inner, jam, known), plane.map((z) => isBetween(z, low, high))];
  const narrowed = plane.map((z) => ({
    ...z,
    low: Math.max(z.low, low),
    high: Math.min(z.high, high - 1),
  }));
  const top = coordinate(start, inner.start.first, inner.end.last - jam);
  const jammed = Array.from({ length: jam }, (_, row) => [...narrowed, displaced(top, row)]);
  code.if(
    isPlain,
    () => middle(sweep, jammed),
    () => eachRow((row) => middle(sweep, [row])),
  );
  if (columns(sweep).hasEnds) eachRow((row) => ends(sweep, row));
}
