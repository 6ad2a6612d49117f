// The Gram matrix of some vectors over one block's rows, taken while those are in the cache.
import {
  assign,
  branch,
  compare,
  declare,
  element,
  type Index,
  loadIndex,
  least,
  minus,
  plus,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import {
  array,
  call,
  clear,
  count,
  each,
  inLanes,
  MARGIN,
  part,
  product,
  real,
  size,
  ZERO,
} from './phrases.js';

/** Nine sums and six operands fit in sixteen registers. */
const SIDE = 3;
/** So many rows of nine vectors fit in the first cache. */
const CHUNK = 384;
/** The side of each part's Gram matrix, a multiple of `SIDE`. Its lower triangle is filled. */
export const GRAM_SIDE = 18;

export const vectors = array('vectors', 'f64', true);
export const dottedSlots = array('dottedSlots', 'i32');
export const grams = array('grams', 'f64', true);

const [start, end, chunk, chunkEnd, row, i, j] = 'start end chunk chunkEnd row i j'
  .split(' ')
  .map((name) => variable(name));

export const startOf = (slots: ArrayVariable, at: Index): Expression =>
  plus(times(loadIndex(slots, at), size.stride), MARGIN);

const gramStart = times(part, GRAM_SIDE ** 2);

interface Operand {
  readonly from: Variable;
  readonly value: Variable;
  /** Its row and column in the Gram matrix. */
  readonly number: Expression;
}

/** Adds the products of the vectors from `down` on with those from `across` on. */
function dots(side: number, down: Index, across: Index): Statement[] {
  const operands = (name: string, first: Index): Operand[] =>
    count(side).map((n) => ({
      from: variable(`${name}${n}Start`),
      value: real(`${name}${n}`),
      number: plus(first, n),
    }));
  const left = operands('u', down);
  const right = down === across ? left : operands('v', across);
  const all = [...new Set([...left, ...right])];
  const pairs = left.flatMap((u, m) =>
    right
      .filter((_, n) => left !== right || n <= m)
      .map((v) => ({ u, v, sum: real(u.value.name + v.value.name) })),
  );
  return [
    // A tile that reaches past the last vector repeats it.
    ...all.map(({ from, number }) =>
      declare(from, startOf(dottedSlots, least(number, minus(size.dotted, 1)))),
    ),
    ...pairs.map(({ sum }) => declare(sum, ZERO)),
    ...inLanes(row, chunk, chunkEnd, [
      ...all.map(({ from, value }) => declare(value, element(vectors, plus(from, row)))),
      ...pairs.map(({ u, v, sum }) => assign(sum, '+=', product(u.value, v.value))),
    ]),
    ...pairs.map(({ u, v, sum }) =>
      assign(
        element(grams, plus(plus(gramStart, times(u.number, GRAM_SIDE)), v.number)),
        '+=',
        sum,
      ),
    ),
  ];
}

export const gramKernel: Procedure = {
  name: 'addToGram',
  comment: ['Adds the rows from start to end to the Gram matrix of this part.'],
  parameters: [part, start, end, size.dotted, size.stride, dottedSlots, vectors, grams],
  body: each(
    chunk,
    start,
    end,
    [
      declare(chunkEnd, least(plus(chunk, CHUNK), end)),
      ...branch(
        [compare(size.dotted, '==', 2)],
        dots(2, 0, 0),
        each(
          i,
          0,
          size.dotted,
          [...each(j, 0, i, dots(SIDE, i, j), SIDE), ...dots(SIDE, i, i)],
          SIDE,
        ),
      ),
    ],
    CHUNK,
  ),
};

export const clearGram = (): Statement[] =>
  clear(grams, gramStart, plus(gramStart, times(size.dotted, GRAM_SIDE)));

export const addToGram = (first: Index, last: Index): Statement =>
  call(
    gramKernel,
    new Map([
      [start, first],
      [end, last],
    ]),
  );
