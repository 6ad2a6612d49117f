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
  remainder,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { LANES } from '../variant.js';
import {
  array,
  call,
  clear,
  count,
  each,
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

/** Nine sums and six operands fit in sixteen registers. */
const SIDE = 3;
/** So many rows of nine vectors fit in the first cache. */
const CHUNK = 256;
/** The side of each part's Gram matrix, a multiple of `SIDE`. Its lower triangle is filled,
 * with a sum for each lane. */
export const GRAM_SIDE = 18;

export const vectors = array('vectors', 'f64', true);
export const dottedSlots = array('dottedSlots', 'i32');
export const grams = array('grams', 'f64', true);

const [start, end, chunk, chunkEnd, wholeEnd, row, lane, i, j] =
  'start end chunk chunkEnd wholeEnd row lane i j'.split(' ').map((name) => variable(name));

export const startOf = (slots: ArrayVariable, at: Index): Expression =>
  plus(times(loadIndex(slots, at), size.stride), MARGIN);

const gramStart = times(part, GRAM_SIDE ** 2 * LANES);

interface Operand {
  readonly from: Variable;
  readonly value: Variable;
  /** Its row and column in the Gram matrix. */
  readonly number: Expression;
}

const operandsFrom = (name: string, first: Index, side: number): Operand[] =>
  count(side).map((n) => ({
    from: variable(`${name}${n}Start`),
    value: real(`${name}${n}`),
    number: plus(first, n),
  }));

/** A tile that reaches past the last vector repeats it. */
const locate = ({ from, number }: Operand): Statement =>
  declare(from, startOf(dottedSlots, least(number, minus(size.dotted, 1))));

const read = (operands: readonly Operand[], at: Index): Statement[] =>
  operands.map(({ from, value }) => declare(value, element(vectors, plus(from, at))));

const cell = (u: Operand, v: Operand, inLane: Index): Element =>
  element(
    grams,
    plus(plus(gramStart, times(plus(times(u.number, GRAM_SIDE), v.number), LANES)), inLane),
  );

/** All that a plain step needs. */
function twoVectors(): Statement[] {
  const [u, v] = operandsFrom('u', 0, 2);
  const pairs = [
    [u, u],
    [v, u],
    [v, v],
  ].map(([a, b]) => ({ a, b, sum: real(a.value.name + b.value.name) }));
  return [
    ...[u, v].map(locate),
    ...pairs.map(({ sum }) => declare(sum, ZERO)),
    ...inLanes(row, start, end, [
      ...read([u, v], row),
      ...pairs.map(({ a, b, sum }) => assign(sum, '+=', product(a.value, b.value))),
    ]),
    ...pairs.map(({ a, b, sum }) => assign(cell(a, b, 0), '+=', sum)),
  ];
}

const sums = array('sums', 'f64', true);

/** Adds the products of the vectors from `down` on with those from `across` on, over one chunk. */
function tile(down: Variable, across: Variable): Statement[] {
  const left = operandsFrom('u', down, SIDE);
  const right = down === across ? left : operandsFrom('v', across, SIDE);
  const all = [...new Set([...left, ...right])];
  const pairs = left
    .flatMap((u, m) => right.filter((_, n) => left !== right || n <= m).map((v) => ({ u, v })))
    .map((pair, n) => ({ ...pair, sum: element(sums, plus(lane, n * LANES)) }));
  const terms = (at: Index, into: (pair: (typeof pairs)[number]) => Element): Statement[] => [
    ...read(all, at),
    ...pairs.map((pair) => assign(into(pair), '+=', product(pair.u.value, pair.v.value))),
  ];
  // The diagonal tiles see each vector once, and fetch its next chunk.
  const fetched = left === right ? left : left.slice(0, 1);
  const oneVector = [
    ...fetched.map(({ from }) => prefetch(vectors, plus(plus(from, row), CHUNK))),
    ...inLanes(
      lane,
      0,
      LANES,
      terms(plus(row, lane), ({ sum }) => sum),
    ),
  ];
  return [
    ...all.map(locate),
    ...clear(sums, 0, pairs.length * LANES),
    ...each(row, chunk, wholeEnd, oneVector, LANES),
    ...inLanes(
      lane,
      0,
      LANES,
      pairs.map(({ u, v, sum }) => assign(cell(u, v, lane), '+=', sum)),
    ),
    ...each(
      row,
      wholeEnd,
      chunkEnd,
      terms(row, ({ u, v }) => cell(u, v, 0)),
    ),
  ];
}

const oneChunk = [
  declare(chunkEnd, least(plus(chunk, CHUNK), end)),
  declare(wholeEnd, minus(chunkEnd, remainder(minus(chunkEnd, chunk), LANES))),
  ...each(i, 0, size.dotted, [...each(j, 0, i, tile(i, j), SIDE), ...tile(i, i)], SIDE),
];

export const gramKernel: Procedure = {
  name: 'addToGram',
  comment: ['Adds the rows from start to end to the Gram matrix of this part.'],
  parameters: [part, start, end, size.dotted, size.stride, dottedSlots, vectors, grams],
  body: branch([compare(size.dotted, '==', 2)], twoVectors(), [
    scratch(sums, SIDE * SIDE * LANES),
    ...each(chunk, start, end, oneChunk, CHUNK),
  ]),
};

export const clearGram = (): Statement[] =>
  clear(grams, gramStart, plus(gramStart, times(size.dotted, GRAM_SIDE * LANES)));

export const addToGram = (first: Index, last: Index): Statement =>
  call(
    gramKernel,
    new Map([
      [start, first],
      [end, last],
    ]),
  );
