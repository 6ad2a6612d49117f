// The kernels that need no matrix: linear combinations, and the way in and out of a layout.
import {
  assign,
  declare,
  element,
  type Index,
  loadIndex,
  plus,
  quotient,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type { Expression, LoopProgram, Procedure, Statement } from '../../../emit/loops/program.js';
import { startOf, vectors } from './gram.js';
import {
  array,
  clear,
  each,
  entryFor,
  inLanes,
  MARGIN,
  part,
  prefetch,
  product,
  real,
  scratch,
  size,
  ZERO,
} from './phrases.js';

/** The rows that are combined at once, in registers. A length must be a multiple of it. */
export const STRIP = 32;
const AHEAD = 4 * STRIP;

const [outputSlots, termStarts, termSlots, positions] = 'outputSlots termStarts termSlots positions'
  .split(' ')
  .map((name) => array(name, 'i32'));
const weights = array('weights', 'f64');
/** One number from each part. */
const totals = array('totals', 'f64', true);
const [row, lane, output, term, from, to] = 'row lane output term from to'
  .split(' ')
  .map((name) => variable(name));
const [weight, total] = ['weight', 'total'].map(real);

/** The rows of this part, in whole units. */
function share(unit: number): [Expression, Expression] {
  const before = (one: Index): Expression =>
    times(quotient(times(quotient(size.length, unit), one), size.parts), unit);
  return [before(part), before(plus(part, 1))];
}

function combine(): Procedure {
  const [sums, squares] = ['sums', 'squares'].map((name) => array(name, 'f64', true));
  const sum = element(sums, lane);
  const addTerm = (at: Index, operator: '=' | '+='): Statement[] => {
    const [factor, start] = [real('weight'), variable('from')];
    return [
      declare(factor, element(weights, at)),
      declare(start, plus(startOf(termSlots, at), row)),
      prefetch(vectors, plus(start, AHEAD), STRIP),
      ...inLanes(lane, 0, STRIP, [
        assign(sum, operator, product(factor, element(vectors, plus(start, lane)))),
      ]),
    ];
  };
  const first = loadIndex(termStarts, output);
  const oneOutput = [
    ...addTerm(first, '='),
    ...each(term, plus(first, 1), loadIndex(termStarts, plus(output, 1)), addTerm(term, '+=')),
    declare(to, plus(startOf(outputSlots, output), row)),
    ...inLanes(lane, 0, STRIP, [assign(element(vectors, plus(to, lane)), '=', sum)]),
  ];
  const oneStrip = [
    ...each(output, 0, size.outputs, oneOutput),
    ...inLanes(lane, 0, STRIP, [assign(element(squares, lane), '+=', product(sum, sum))]),
  ];
  return {
    name: 'combinePart',
    comment: [
      'Each output has a term. It may be one of them itself, and later outputs see its new value.',
    ],
    parameters: [
      ...[part, size.parts, size.stride, size.length, size.outputs],
      ...[outputSlots, termStarts, termSlots, weights, vectors, totals],
    ],
    body: [
      ...[sums, squares].flatMap((one) => [scratch(one, STRIP), ...clear(one, 0, STRIP)]),
      ...each(row, ...share(STRIP), oneStrip, STRIP),
      declare(total, ZERO),
      ...each(lane, 0, STRIP, [assign(total, '+=', element(squares, lane))]),
      assign(element(totals, part), '=', total),
    ],
  };
}

function exchange(direction: 'load' | 'store'): Procedure {
  const outside = array('outside', 'f64', direction === 'store');
  const inside = element(vectors, plus(from, loadIndex(positions, row)));
  const [target, origin] =
    direction === 'load' ? [inside, element(outside, row)] : [element(outside, row), inside];
  const value = real('value');
  return {
    name: `${direction}Part`,
    comment: ['The total is 0 if all that was written is finite, and else NaN.'],
    parameters: [
      ...[part, size.parts, size.stride, size.length, size.slot],
      ...[positions, weights, outside, vectors, totals],
    ],
    body: [
      declare(from, plus(times(size.slot, size.stride), MARGIN)),
      declare(weight, element(weights, 0)),
      declare(total, ZERO),
      ...inLanes(row, ...share(1), [
        declare(value, product(weight, origin)),
        assign(target, '=', value),
        assign(total, '+=', product(value, ZERO)),
      ]),
      assign(element(totals, part), '=', total),
    ],
  };
}

export const VECTOR_ENTRIES = { combine: 0, load: 1, store: 2 } as const;

export function lowerVectors(): LoopProgram {
  const kernels = [combine(), exchange('load'), exchange('store')];
  return {
    comment: ['Vectors that are stored block by block.'],
    relaxed: true,
    sizes: [],
    kernels,
    entries: [
      entryFor('combine', ['Linear combinations, and the squared norm of the last.'], kernels[0]),
      entryFor('load', ["A multiple of a caller's vector, into a slot."], kernels[1]),
      entryFor('store', ["A multiple of a slot, into a caller's vector."], kernels[2]),
    ],
  };
}
