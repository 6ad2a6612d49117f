// The kernels that need no matrix: linear combinations, and the way in and out of a layout.
import { type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import {
  clear,
  indices,
  inLanes,
  inParts,
  inStrip,
  part,
  shareOf,
  size,
  startOf,
  STRIP,
  totals,
  vectors,
} from './sizes.js';

const AHEAD = 4 * STRIP;

const [outputSlots, termStarts] = ['outputSlots', 'termStarts'].map(indices);
const [termSlots, positions] = ['termSlots', 'positions'].map(indices);
const weights = code.input('weights', 'f64');

function combine(): void {
  code.describe(
    'Each output has a term. It may be one of them itself, and later outputs see its new value.',
  );
  const [sums, squares] = ['sums', 'squares'].map((name) => code.scratch(name, 'f64', STRIP));
  for (const array of [sums, squares]) clear(array, STRIP);
  const { start, end } = shareOf(size.length.plus(STRIP - 1).over(STRIP));
  code.for('row', { start: start.times(STRIP), end: end.times(STRIP), step: STRIP }, (row) => {
    function take(term: Value, how: 'set' | 'add'): void {
      const weight = code.let('weight', weights.at(term));
      const from = vectors.from(startOf(termSlots.at(term)).plus(row)).held('from');
      from.at(AHEAD).prefetch(STRIP);
      inStrip((lane) => sums.at(lane)[how](weight.times(from.at(lane))));
    }
    code.for('output', size.outputs, (output) => {
      const terms = termStarts.span(output);
      take(terms.start, 'set');
      code.for('term', { ...terms, start: terms.start.plus(1) }, (term) => take(term, 'add'));
      const to = vectors.from(startOf(outputSlots.at(output)).plus(row)).held('to');
      inStrip((lane) => to.at(lane).set(sums.at(lane)));
    });
    inStrip((lane) => squares.at(lane).add(sums.at(lane).times(sums.at(lane))));
  });
  const total = code.let('total', 0, 'f64');
  code.for('lane', STRIP, (lane) => total.add(squares.at(lane)));
  totals.at(part, 0).set(total);
}

function exchange(outside: ArrayView, isLoad: boolean): void {
  code.describe('The total is 0 if all that was written is finite, and else NaN.');
  const inside = vectors.from(startOf(size.slot)).held('from');
  const [weight, total] = [code.let('weight', weights.at(0)), code.let('total', 0, 'f64')];
  const pass = (positionOf: (row: Value) => Value) => () =>
    inLanes('row', shareOf(size.rows), (row) => {
      const ends = [inside.at(positionOf(row)), outside.at(row)];
      const [target, origin] = isLoad ? ends : ends.reverse();
      const value = code.let('value', weight.times(origin));
      target.set(value);
      total.add(value.times(0));
    });
  code.if(
    size.isPermuted.ne(0),
    pass((row) => positions.at(row)),
    pass((row) => row),
  );
  totals.at(part, 0).set(total);
}

export const VECTOR_ENTRIES = {
  combine(): void {
    code.describe('Linear combinations, and the squared norm of the last.');
    inParts('combinePart', combine);
  },
  load(): void {
    code.describe("A multiple of a caller's vector, into a slot.");
    inParts('loadPart', () => exchange(code.input('outside', 'f64'), true));
  },
  store(): void {
    code.describe("A multiple of a slot, into a caller's vector.");
    inParts('storePart', () => exchange(code.array('outside', 'f64'), false));
  },
};
