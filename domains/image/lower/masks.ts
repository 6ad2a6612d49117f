// A convolution that stays a loop over its mask.
import { comparisonsOf } from '../../../emit/loops/builder/values.js';
import {
  code,
  type Condition,
  type ElementType,
  type Place,
  type Value,
} from '../../../emit/loops/index.js';
import type { Node } from '../pipeline.js';
import { bind, constant } from './numbering.js';
import { coordinate, displaced, type Coordinate } from './points.js';

export type Convolution = Extract<Node, { readonly op: 'conv' }>;

type Steps = readonly (number | Coordinate)[];

interface Tap {
  readonly steps: Steps;
  readonly weight: Value;
  /** A weight of zero reads nothing, so that it spreads no NaN. */
  readonly when: Condition;
}

/** Loops over the mask, each pass of which has a run of up to `length` neighbours on the last axis. */
export function eachRun(
  { mask: { shape, weights }, name = 'conv' }: Convolution,
  precision: ElementType,
  length: number,
  fill: (taps: readonly Tap[]) => void,
): void {
  const hasZeros = weights.includes(0);
  const enter = (steps: Steps, place: Value): void => {
    const side = shape[steps.length];
    const isLast = steps.length === shape.length - 1;
    const run = isLast ? Math.min(length, side) : 1;
    const visit = (first: Coordinate, count: number): void => {
      const start = place.times(side).plus(first.base);
      const stepTo = (at: Coordinate): number | Coordinate => {
        const step = displaced(at, -(side >> 1));
        return step.base.known === undefined ? step : step.offset;
      };
      if (!isLast) return enter([...steps, stepTo(first)], start);
      const taps = Array.from({ length: count }, (_, n) => {
        const weight = bind(
          constant(`${name}_mask`, precision, weights).at(start.plus(first.offset + n)),
          'weight',
        );
        const when = !hasZeros || code.math('abs', weight).gt(0);
        return { steps: [...steps, stepTo(displaced(first, n))], weight, when };
      });
      fill(taps);
    };
    const whole = run === side ? 0 : side - (side % run);
    if (whole > 0)
      code.for('tap', { end: whole, step: run }, (tap) =>
        visit(coordinate(tap, 0, whole - run), run),
      );
    if (whole < side) visit(coordinate(code.value(whole), 0, 0), side - whole);
  };
  enter([], code.value(0));
}

/** Adds the terms of a run to `sum`. */
export function addRun(
  sum: Place,
  taps: readonly Tap[],
  read: (steps: Steps) => { when: Condition; value: () => Value },
): void {
  const total = taps.reduce<Value>((before, { steps, weight, when: isUsed }) => {
    const { when: isInside, value } = read(steps);
    if (!comparisonsOf(isInside)) return before;
    return code.math(
      'multiplyAdd',
      weight,
      bind(code.select([isUsed, isInside], value(), 0)),
      before,
    );
  }, sum);
  if (total !== sum) sum.set(total);
}
