// What every variant does to a block of events: load it, and normalize its densities.
import {
  assign,
  binary,
  compare,
  declare,
  element,
  least,
  math,
  minus,
  select,
  variable,
} from '../../../emit/loops/build.js';
import type { Procedure } from '../../../emit/loops/program.js';
import {
  add,
  at,
  type Context,
  eachEvent,
  inLanes,
  multiply,
  readable,
  real,
  scratch,
  square,
  subtract,
  sweep,
  writable,
} from './context.js';

/**
 * The log of the least root that is not taken as 0. Such a responsibility is far below rounding, and
 * products of smaller ones would be subnormal, which is many times slower.
 */
const LEAST_ROOT = { f64: -115, f32: -25 };

export function loadBlock(context: Context): Procedure {
  const { type, dimensions, stride, block } = context;
  const [count, events, x] = [variable('count'), readable('events', type), writable('x', type)];
  const plain = { ...context, lanes: undefined };
  return {
    name: 'load_block',
    comment: ['Gives each dimension a row. The last event fills up a short block.'],
    parameters: [count, events, x],
    body: inLanes(plain, 'event', block, (event) =>
      inLanes(plain, 'j', dimensions, (j) => [
        assign(
          at(x, j, stride, event),
          '=',
          at(events, least(event, minus(count, 1)), dimensions, j),
        ),
      ]),
    ),
  };
}

export function normalize(context: Context): Procedure {
  const { type, block } = context;
  const [count, components] = [variable('count'), variable('components')];
  const [roots, scores, sums] = ['roots', 'scores', 'sums'].map((name) => writable(name, type));
  const [half, root, sum] = ['half', 'root', 'sum'].map((name) => variable(name, type));
  const [zero, floor] = [real(context, 0), real(context, LEAST_ROOT[type])];
  return {
    name: 'normalize',
    comment: [
      'Turns log-densities into the square roots of responsibilities, which are 0 beyond `count`.',
      "An event's score is their log-sum-exp, taken relative to the largest.",
    ],
    parameters: [count, components, roots, scores],
    body: [
      scratch(sums, block),
      ...eachEvent(context, (event) => [
        assign(element(scores, event), '=', element(roots, event)),
        assign(element(sums, event), '=', zero),
      ]),
      ...sweep(context, 'k', components, (k, event) => {
        const largest = element(scores, event);
        return [assign(largest, '=', binary('max', at(roots, k, block, event), largest))];
      }),
      ...sweep(context, 'k', components, (k, event) => {
        const own = at(roots, k, block, event);
        return [
          declare(half, multiply(real(context, 0.5), subtract(own, element(scores, event)))),
          declare(root, math('exp', binary('max', floor, half))),
          assign(root, '=', select([compare(half, '<', floor)], zero, root)),
          assign(own, '=', root),
          assign(element(sums, event), '+=', square(root)),
        ];
      }),
      ...eachEvent(context, (event) => {
        const scale = binary('/', real(context, 1), math('sqrt', sum));
        return [
          declare(sum, element(sums, event)),
          assign(element(scores, event), '=', add(element(scores, event), math('log', sum))),
          assign(element(sums, event), '=', select([compare(event, '<', count)], scale, zero)),
        ];
      }),
      ...sweep(context, 'k', components, (k, event) => {
        const own = at(roots, k, block, event);
        return [assign(own, '=', multiply(own, element(sums, event)))];
      }),
    ],
  };
}
