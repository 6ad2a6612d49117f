// Points as expressions, with what is known of their range. A step that cannot leave the image adds
// to a constant, so the interior has no test for the border and equal points are written alike.
import { match } from 'ts-pattern';
import { product } from '../../../emit/distributed/layout.js';
import { comparisonsOf } from '../../../emit/loops/builder/values.js';
import { code, type Condition, type Value } from '../../../emit/loops/index.js';
import type { Boundary, Box } from '../pipeline.js';
import { bind } from './numbering.js';

/** The index `base + offset`, which lies from `low` up to and with `high`. */
export interface Coordinate {
  readonly base: Value;
  readonly offset: number;
  readonly low: number;
  readonly high: number;
}

/** One that lies outside the image stands for the point that it wraps around to. */
export type Point = readonly Coordinate[];

export const coordinate = (base: Value, low: number, high: number): Coordinate =>
  base.known !== undefined
    ? { base: code.value(0), offset: base.known, low: base.known, high: base.known }
    : { base, offset: 0, low, high };

export const offsetBy = (base: Value, offset: number): Value =>
  offset < 0 ? base.minus(-offset) : base.plus(offset);

export const indexOf = ({ base, offset }: Coordinate): Value => offsetBy(base, offset);

export const displaced = ({ base, offset, low, high }: Coordinate, by: number): Coordinate => ({
  base,
  offset: offset + by,
  low: low + by,
  high: high + by,
});

/** Whether it lies from `start` up to below `end`. */
export function isBetween(at: Coordinate, start: number, end: number): Condition {
  if (start >= end || at.high < start || at.low >= end) return false;
  return [
    at.low >= start || at.base.ge(start - at.offset),
    at.high < end || at.base.lt(end - at.offset),
  ];
}

/** @param point Within the image. */
export const isInBox = (point: Point, shape: readonly number[], box: Box): Condition =>
  point.map((at, axis) => isBetween(at, box.before[axis], shape[axis] - box.after[axis]));

/** The coordinate within the image that is read in place of another. For `zero` it is the nearest. */
export function resolve(at: Coordinate, extent: number, boundary: Boundary): Coordinate {
  const last = extent - 1;
  const [isBelow, isAbove] = [at.low < 0, at.high > last];
  if (!isBelow && !isAbove) return at;
  if (extent === 1) return coordinate(code.value(0), 0, 0);
  const modulo = (period: number): Value =>
    indexOf(displaced(at, Math.max(0, Math.ceil(-at.low / period)) * period)).remainder(period);
  const given = indexOf(at);
  const resolved = match(boundary)
    .with('clamp', 'zero', () => {
      const raised = isBelow ? given.max(0) : given;
      return isAbove ? raised.min(last) : raised;
    })
    .with('wrap', () => {
      const isInside = isBetween(at, 0, extent);
      if (comparisonsOf(isInside)?.length !== 1 || at.low < -extent || at.high > last + extent)
        return modulo(extent);
      return code.select(isInside, given, indexOf(displaced(at, isBelow ? extent : -extent)));
    })
    .with('mirror', () => {
      const isFar = at.low < -last || at.high > 2 * last;
      const near = isBelow ? given.max(code.value(-at.offset).minus(at.base)) : given;
      const raised = bind(isFar ? modulo(2 * last) : near, 'at');
      return isFar || isAbove ? raised.min(code.value(2 * last).minus(raised)) : raised;
    })
    .exhaustive();
  return coordinate(bind(resolved, 'at'), 0, last);
}

/** The point within the image that a point stands for. */
export const settle = (point: Point, shape: readonly number[]): Point =>
  point.map((at, axis) => resolve(at, shape[axis], 'wrap'));

/** Where a stencil reads, and when what it reads there counts, which is always but for `zero`. */
export function move(
  from: Point,
  steps: readonly (number | Coordinate)[],
  shape: readonly number[],
  boundary: Boundary,
): { point: Point; when: Condition } {
  const when: Condition[] = [];
  const point = from.map((given, axis) => {
    const [step, extent] = [steps[axis], shape[axis]];
    if (step === 0) return given;
    const at = boundary === 'wrap' ? given : resolve(given, extent, 'wrap');
    const moved =
      typeof step === 'number'
        ? displaced(at, step)
        : {
            base: bind(at.base.plus(step.base), 'at'),
            offset: at.offset + step.offset,
            low: at.low + step.low,
            high: at.high + step.high,
          };
    if (boundary === 'zero') when.push(isBetween(moved, 0, extent));
    return boundary === 'wrap' ? moved : resolve(moved, extent, boundary);
  });
  return { point, when };
}

/** The place of a point in C order. The part that its row gives is computed once for the row. */
export function addressOf(point: Point, shape: readonly number[]): Value {
  let [row, offset] = [code.value(0), 0];
  point.forEach((at, axis) => {
    row = row.times(shape[axis]);
    if (axis < point.length - 1) row = row.plus(at.base);
    offset = offset * shape[axis] + at.offset;
  });
  return offsetBy(bind(row, 'row').plus(point[point.length - 1].base), offset);
}

/** The place along one axis of the point that has this number in C order. */
export function placeOf(number: Value, sides: readonly number[], axis: number): Value {
  if (sides[axis] === 1) return code.value(0);
  const run = number.over(product(sides.slice(axis + 1)));
  return product(sides.slice(0, axis)) > 1 ? run.remainder(sides[axis]) : run;
}

export const letterOf = (axis: number, rank: number): string => 'zyx'[3 - rank + axis];
