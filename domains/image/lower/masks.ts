// A convolution that stays a loop over its mask.
import {
  assign,
  compare,
  element,
  literal,
  math,
  plus,
  select,
  times,
} from '../../../emit/loops/build.js';
import { typeOf } from '../../../emit/loops/inspect.js';
import type { Assignment, ElementType, Expression } from '../../../emit/loops/program.js';
import type { Node } from '../pipeline.js';
import type { Block } from './block.js';
import { allOf, coordinate, displaced, type Condition, type Coordinate } from './points.js';

export type Convolution = Extract<Node, { readonly op: 'conv' }>;

type Steps = readonly (number | Coordinate)[];

interface Tap {
  readonly steps: Steps;
  readonly weight: Expression;
  /** A weight of zero reads nothing, so that it spreads no NaN. */
  readonly when: Condition;
}

/** Loops over the mask, each pass of which has a run of up to `length` neighbours on the last axis. */
export function eachRun(
  outermost: Block,
  { mask: { shape, weights }, name = 'conv' }: Convolution,
  precision: ElementType,
  length: number,
  fill: (body: Block, taps: readonly Tap[]) => void,
): void {
  const table = (): ReturnType<Block['constant']> =>
    outermost.constant(`${name}_mask`, precision, weights);
  const hasZeros = weights.includes(0);
  const enter = (block: Block, steps: Steps, place: Expression): void => {
    const side = shape[steps.length];
    const isLast = steps.length === shape.length - 1;
    const run = isLast ? Math.min(length, side) : 1;
    const visit = (body: Block, first: Coordinate, count: number): void => {
      const start = plus(times(place, side), first.base);
      const stepTo = (at: Coordinate): number | Coordinate => {
        const step = displaced(at, -(side >> 1));
        return step.base.kind === 'literal' ? step.offset : step;
      };
      if (!isLast) return enter(body, [...steps, stepTo(first)], start);
      const taps = Array.from({ length: count }, (_, n) => {
        const weight = body.bind(element(table(), plus(start, first.offset + n)), 'weight');
        const isUsed = compare(literal(precision, 0), '<', math('abs', weight));
        return {
          steps: [...steps, stepTo(displaced(first, n))],
          weight,
          when: hasZeros ? [isUsed] : [],
        };
      });
      fill(body, taps);
    };
    const whole = run === side ? 0 : side - (side % run);
    if (whole > 0)
      block.loop('tap', { end: whole, step: run }, (body, tap) =>
        visit(body, coordinate(tap, 0, whole - run), run),
      );
    if (whole < side) visit(block, coordinate(literal('index', whole), 0, 0), side - whole);
  };
  enter(outermost, [], literal('index', 0));
}

/** Adds the terms of a run to `sum`. */
export function addRun(
  block: Block,
  sum: Assignment['target'],
  taps: readonly Tap[],
  read: (steps: Steps) => { when: Condition; value: () => Expression },
): void {
  const total = taps.reduce<Expression>((before, { steps, weight, when: isUsed }) => {
    const { when: isInside, value } = read(steps);
    const when = allOf([isUsed, isInside]);
    if (!when) return before;
    const tap = block.bind(select(when, value(), literal(typeOf(weight), 0)));
    return math('multiplyAdd', weight, tap, before);
  }, sum);
  if (total !== sum) block.push(assign(sum, '=', total));
}
