// The Gram matrix of some vectors over one block's rows, taken while those are in the cache.
import { type ArrayView, code, type LoopKernel, type Value } from '../../../emit/loops/index.js';
import { LANES } from '../variant.js';
import { clear, count, inLanes, part, size, startOf, vectors } from './sizes.js';

/** Nine sums and six operands fit in sixteen registers. */
const SIDE = 3;
/** So many rows of nine vectors fit in the first cache. */
const CHUNK = 256;
/** The side of each part's Gram matrix, a multiple of `SIDE`. Its lower triangle is filled,
 * with a sum for each lane. */
export const GRAM_SIDE = 18;

export const dottedSlots = code.input('dottedSlots', 'i32');
const grams = code.array('grams', 'f64');

const gram = grams.from(part.times(GRAM_SIDE ** 2 * LANES));

export const clearGram = (): void => clear(gram, size.dotted.times(GRAM_SIDE * LANES));

interface Vector {
  readonly name: string;
  readonly elements: ArrayView;
  /** Its row and column in the Gram matrix. */
  readonly number: Value;
}

/** A tile that reaches past the last vector repeats it. */
const locate = (letter: string, first: Value, side: number): Vector[] =>
  count(side).map((n) => {
    const [name, number] = [`${letter}${n}`, first.plus(n)];
    const start = startOf(dottedSlots.at(number.min(size.dotted.minus(1))));
    return { name, number, elements: vectors.from(start).held(`${name}Start`) };
  });

/** The sums of one cell, one for each lane. */
const cellOf = ([u, v]: readonly Vector[]): ArrayView =>
  gram.from(u.number.times(GRAM_SIDE).plus(v.number).times(LANES));

/** The pairs of a tile. That of some vectors with themselves is a lower triangle. */
const pairsOf = (left: Vector[], right: Vector[]): Vector[][] =>
  left.flatMap((u, m) => right.filter((_, n) => left !== right || n <= m).map((v) => [u, v]));

/** The product of each pair in one row. Each vector is read once. */
function products(all: Vector[], pairs: Vector[][], row: Value): Value[] {
  const values = all.map(({ name, elements }) => code.let(name, elements.at(row)));
  return pairs.map(([u, v]) => values[all.indexOf(u)].times(values[all.indexOf(v)]));
}

/** All that a plain step needs. */
function twoVectors(start: Value, end: Value): void {
  const both = locate('u', code.value(0), 2);
  const pairs = pairsOf(both, both);
  const sums = pairs.map(([u, v]) => code.let(u.name + v.name, 0, 'f64'));
  inLanes('row', { start, end }, (row) =>
    products(both, pairs, row).forEach((product, n) => sums[n].add(product)),
  );
  pairs.forEach((pair, n) => cellOf(pair).at(0).add(sums[n]));
}

function manyVectors(first: Value, last: Value): void {
  const sums = code.scratch('sums', 'f64', SIDE * SIDE * LANES).rows(LANES);
  code.for('chunk', { start: first, end: last, step: CHUNK }, (start) => {
    const end = code.let('chunkEnd', start.plus(CHUNK).min(last));
    const whole = code.let('wholeEnd', end.minus(end.minus(start).remainder(LANES)));
    /** Adds the products of the vectors from `down` on with those from `across` on. */
    function tile(down: Value, across: Value): void {
      const left = locate('u', down, SIDE);
      const right = down === across ? left : locate('v', across, SIDE);
      const [all, pairs] = [[...new Set([...left, ...right])], pairsOf(left, right)];
      clear(sums, pairs.length * LANES);
      code.for('row', { start, end: whole, step: LANES }, (row) => {
        // The diagonal tiles see each vector once, and fetch its next chunk. A prefetch also keeps GCC
        // from jamming two passes into one, which it would do with gathers and with the sums in memory.
        for (const { elements } of left === right ? left : left.slice(0, 1))
          elements.from(row).at(CHUNK).prefetch();
        inLanes('lane', { end: LANES }, (lane) =>
          products(all, pairs, row.plus(lane)).forEach((term, n) => sums.at(n, lane).add(term)),
        );
      });
      inLanes('lane', { end: LANES }, (lane) =>
        pairs.forEach((pair, n) => cellOf(pair).at(lane).add(sums.at(n, lane))),
      );
      code.for('row', { start: whole, end }, (row) =>
        products(all, pairs, row).forEach((term, n) => cellOf(pairs[n]).at(0).add(term)),
      );
    }
    code.for('i', { end: size.dotted, step: SIDE }, (i) => {
      code.for('j', { end: i, step: SIDE }, (j) => tile(i, j));
      tile(i, i);
    });
  });
}

export function gramKernel(): LoopKernel {
  const [start, end] = [code.variable('start'), code.variable('end')];
  return code.kernel('addToGram', [start, end], () => {
    code.describe('Adds the rows from start to end to the Gram matrix of this part.');
    code.if(
      size.dotted.eq(2),
      () => twoVectors(start, end),
      () => manyVectors(start, end),
    );
  });
}
