// The loops of one stage over a few rows. The interior is a vector loop with no test for the border.
// Rows at the border resolve their indices before such a loop, which leaves only the ends of each row
// to be done point by point.
import { compare, index, least, minus, most, plus, select } from '../../../emit/loops/build.js';
import type { Expression } from '../../../emit/loops/program.js';
import type { Block } from './block.js';
import { vectorLoop, type Body } from './lanes.js';
import {
  allOf,
  coordinate,
  displaced,
  isBetween,
  offsetBy,
  type Coordinate,
  type Point,
} from './points.js';
import type { Reach } from './reach.js';
import { clipped, isEmpty, isInSpan, rangeOf, within, type Span } from './spans.js';
import { Translator } from './translate.js';

export interface Sweep extends Body {
  /** What it computes in this tile. */
  readonly spans: readonly Span[];
  readonly margin: Reach;
  readonly split: boolean;
  readonly jam: number;
}

function interiorOf(block: Block, { spans, margin, memory }: Sweep, axis: number): Span {
  const end = memory.pipeline.shape[axis] - margin.after[axis];
  return clipped(block, spans[axis], margin.before[axis], end);
}

function columns(block: Block, sweep: Sweep): { all: Span; inner: Span; hasBorder: boolean } {
  const axis = sweep.spans.length - 1;
  const [all, inner] = [sweep.spans[axis], interiorOf(block, sweep, axis)];
  return {
    all,
    inner,
    hasBorder: all.start.first < inner.start.first || inner.end.last < all.end.last,
  };
}

function pointByPoint(block: Block, sweep: Sweep, rows: readonly Point[], x: Coordinate): void {
  const points = rows.map((row) => [...row, x]);
  sweep.compute(new Translator(sweep.memory, block, sweep.override), points);
}

/** The interior columns of a split sweep, and else all. */
function middle(block: Block, sweep: Sweep, rows: readonly Point[]): void {
  const { all, inner, hasBorder } = columns(block, sweep);
  if (!hasBorder || (sweep.split && !isEmpty(inner))) return vectorLoop(block, sweep, rows, inner);
  block.loop('x', rangeOf(all), (body, x) => pointByPoint(body, sweep, rows, within(all, x)));
}

/** Both ends of a row in one loop, which halves their code. */
function ends(block: Block, sweep: Sweep, row: Point): void {
  const { all, inner } = columns(block, sweep);
  const left = clipped(block, all, -Infinity, inner.start.first);
  const right = clipped(block, all, inner.end.last, Infinity);
  const [leftCount, rightCount] = [left, right].map(({ start, end }) =>
    start.first >= end.last ? index(0) : block.bind(most(minus(end.value, start.value), 0), 'edge'),
  );
  block.loop('n', { end: plus(leftCount, rightCount) }, (body, n) => {
    const [onLeft, onRight] = [
      plus(left.start.value, n),
      plus(minus(right.start.value, leftCount), n),
    ];
    const x = body.bind(select([compare(n, '<', leftCount)], onLeft, onRight), 'x');
    pointByPoint(body, sweep, [row], within(all, x));
  });
}

const hasEnds = (block: Block, sweep: Sweep): boolean => {
  const { inner, hasBorder } = columns(block, sweep);
  return sweep.split && hasBorder && !isEmpty(inner);
};

export function sweepLine(block: Block, sweep: Sweep): void {
  middle(block, sweep, [[]]);
  if (hasEnds(block, sweep)) ends(block, sweep, []);
}

/**
 * Those of the `jam` rows from `first` on that are in the sweep's span.
 * @param plane The coordinate before that of the row, in three dimensions.
 * @param startsInside Whether the first is known to be.
 */
export function sweepRows(
  block: Block,
  sweep: Sweep,
  plane: Point,
  first: Coordinate,
  startsInside: boolean,
): void {
  const { spans, jam, split, margin, memory } = sweep;
  const axis = plane.length;
  const span = spans[axis];
  const known = startsInside ? span : undefined;
  const start: Expression = block.bind(offsetBy(first.base, first.offset), 'y');
  if (jam === 1 && !startsInside)
    return block.branch(isInSpan(first, span, 1), (body) =>
      sweepRows(body, sweep, plane, within(span, start), true),
    );

  const eachRow = (outer: Block, fill: (body: Block, row: Point) => void): void => {
    if (jam === 1) return fill(outer, [...plane, first]);
    const range = {
      start: startsInside ? start : most(start, span.start.value),
      end: least(plus(start, jam), span.end.value),
    };
    outer.loop('y', range, (body, y) => fill(body, [...plane, within(span, y)]));
  };
  const inner = split ? interiorOf(block, sweep, axis) : span;
  const [low, high] = split
    ? [margin.before[0], memory.pipeline.shape[0] - margin.after[0]]
    : [-Infinity, Infinity];
  const isPlain = allOf([
    isInSpan(first, inner, jam, known),
    ...plane.map((z) => isBetween(z, low, high)),
  ]);
  const narrowed = plane.map((z) => ({
    ...z,
    low: Math.max(z.low, low),
    high: Math.min(z.high, high - 1),
  }));
  const top = coordinate(start, inner.start.first, inner.end.last - jam);
  const jammed = Array.from({ length: jam }, (_, row) => [...narrowed, displaced(top, row)]);
  block.branch(
    isPlain,
    (body) => middle(body, sweep, jammed),
    (otherwise) => eachRow(otherwise, (body, row) => middle(body, sweep, [row])),
  );
  if (hasEnds(block, sweep)) eachRow(block, (body, row) => ends(body, sweep, row));
}
