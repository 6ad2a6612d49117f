// Points as expressions, with what is known of their range. A step that cannot leave the image adds
// to a constant, so the interior has no test for the border and equal points are written alike.
import { match } from 'ts-pattern';
import {
  compare,
  index,
  least,
  minus,
  most,
  plus,
  remainder,
  select,
  times,
} from '../../../emit/loops/build.js';
import type { Comparison, Expression } from '../../../emit/loops/program.js';
import type { Boundary, Box } from '../pipeline.js';
import type { Block } from './block.js';

/** The index `base + offset`, which lies from `low` up to and with `high`. */
export interface Coordinate {
  readonly base: Expression;
  readonly offset: number;
  readonly low: number;
  readonly high: number;
}

/** One that lies outside the image stands for the point that it wraps around to. */
export type Point = readonly Coordinate[];

/** Comparisons that must all hold, or nothing if they never do. */
export type Condition = readonly Comparison[] | undefined;

export const coordinate = (base: Expression, low: number, high: number): Coordinate =>
  base.kind === 'literal'
    ? { base: index(0), offset: base.value, low: base.value, high: base.value }
    : { base, offset: 0, low, high };

export const offsetBy = (base: Expression, offset: number): Expression =>
  offset < 0 ? minus(base, -offset) : plus(base, offset);

export const indexOf = ({ base, offset }: Coordinate): Expression => offsetBy(base, offset);

export const displaced = ({ base, offset, low, high }: Coordinate, by: number): Coordinate => ({
  base,
  offset: offset + by,
  low: low + by,
  high: high + by,
});

export const allOf = (conditions: readonly Condition[]): Condition =>
  conditions.includes(undefined) ? undefined : conditions.flatMap((condition) => condition ?? []);

/** Whether it lies from `start` up to below `end`. */
export function isBetween(at: Coordinate, start: number, end: number): Condition {
  if (start >= end || at.high < start || at.low >= end) return undefined;
  return [
    ...(at.low < start ? [compare(start - at.offset, '<=', at.base)] : []),
    ...(at.high >= end ? [compare(at.base, '<', end - at.offset)] : []),
  ];
}

/** @param point Within the image. */
export const isInBox = (point: Point, shape: readonly number[], box: Box): Condition =>
  allOf(point.map((at, axis) => isBetween(at, box.before[axis], shape[axis] - box.after[axis])));

/** The coordinate within the image that is read in place of another. For `zero` it is the nearest. */
export function resolve(
  block: Block,
  at: Coordinate,
  extent: number,
  boundary: Boundary,
): Coordinate {
  const last = extent - 1;
  const [isBelow, isAbove] = [at.low < 0, at.high > last];
  if (!isBelow && !isAbove) return at;
  if (extent === 1) return coordinate(index(0), 0, 0);
  const modulo = (period: number): Expression =>
    remainder(indexOf(displaced(at, Math.max(0, Math.ceil(-at.low / period)) * period)), period);
  const given = indexOf(at);
  const resolved = match(boundary)
    .with('clamp', 'zero', () => {
      const raised = isBelow ? most(given, 0) : given;
      return isAbove ? least(raised, last) : raised;
    })
    .with('wrap', () => {
      const isInside = isBetween(at, 0, extent);
      if (isInside?.length !== 1 || at.low < -extent || at.high > last + extent)
        return modulo(extent);
      return select(isInside, given, indexOf(displaced(at, isBelow ? extent : -extent)));
    })
    .with('mirror', () => {
      const isFar = at.low < -last || at.high > 2 * last;
      const near = isFar
        ? modulo(2 * last)
        : isBelow
          ? most(given, minus(-at.offset, at.base))
          : given;
      const raised = block.bind(near, 'at');
      return isFar || isAbove ? least(raised, minus(2 * last, raised)) : raised;
    })
    .exhaustive();
  return coordinate(block.bind(resolved, 'at'), 0, last);
}

/** The point within the image that a point stands for. */
export const settle = (block: Block, point: Point, shape: readonly number[]): Point =>
  point.map((at, axis) => resolve(block, at, shape[axis], 'wrap'));

/** Where a stencil reads, and when what it reads there counts, which is always but for `zero`. */
export function move(
  block: Block,
  from: Point,
  steps: readonly (number | Coordinate)[],
  shape: readonly number[],
  boundary: Boundary,
): { point: Point; when: Condition } {
  const conditions: Condition[] = [];
  const point = from.map((given, axis) => {
    const [step, extent] = [steps[axis], shape[axis]];
    if (step === 0) return given;
    const at = boundary === 'wrap' ? given : resolve(block, given, extent, 'wrap');
    const moved =
      typeof step === 'number'
        ? displaced(at, step)
        : {
            base: block.bind(plus(at.base, step.base), 'at'),
            offset: at.offset + step.offset,
            low: at.low + step.low,
            high: at.high + step.high,
          };
    if (boundary === 'zero') conditions.push(isBetween(moved, 0, extent));
    return boundary === 'wrap' ? moved : resolve(block, moved, extent, boundary);
  });
  return { point, when: allOf(conditions) };
}

/** The place of a point in C order. The part that its row gives is computed once for the row. */
export function addressOf(
  block: Block,
  point: Point,
  shape: readonly number[],
  origin: Expression = index(0),
): Expression {
  let [row, offset] = [index(0), 0];
  point.forEach((at, axis) => {
    row = times(row, shape[axis]);
    if (axis < point.length - 1) row = plus(row, at.base);
    offset = offset * shape[axis] + at.offset;
  });
  const start = block.bind(plus(row, origin), 'row');
  return offsetBy(plus(start, point[point.length - 1].base), offset);
}
