// The kernels that need no matrix: linear combinations, and the way in and out of a layout.
import type { ArrayView, Entry, LoopProgram, Value } from '../../../emit/loops/index.js';
import { code } from '../../../emit/loops/index.js';
import { clear, forEachPart, inLanes, part, size, sizes, startOf, vectors } from './sizes.js';

/** The rows that are combined at once, in registers. A length must be a multiple of it. */
export const STRIP = 32;
const AHEAD = 4 * STRIP;

const indices = (name: string): ArrayView => code.input(name, 'i32');
const [outputSlots, termStarts] = ['outputSlots', 'termStarts'].map(indices);
const [termSlots, positions] = ['termSlots', 'positions'].map(indices);
const weights = code.input('weights', 'f64');
/** One number from each part. */
const totals = code.array('totals', 'f64');

const inStrip = (body: (lane: Value) => void): void => inLanes('lane', { end: STRIP }, body);

function combine(): void {
  code.describe(
    'Each output has a term. It may be one of them itself, and later outputs see its new value.',
  );
  const [sums, squares] = ['sums', 'squares'].map((name) => code.scratch(name, 'f64', STRIP));
  for (const array of [sums, squares]) clear(array, STRIP);
  const { start, end } = code.share(size.length.over(STRIP), part, size.parts);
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
  totals.at(part).set(total);
}

function exchange(outside: ArrayView, isLoad: boolean): void {
  code.describe('The total is 0 if all that was written is finite, and else NaN.');
  const inside = vectors.from(startOf(size.slot)).held('from');
  const [weight, total] = [code.let('weight', weights.at(0)), code.let('total', 0, 'f64')];
  inLanes('row', code.share(size.length, part, size.parts), (row) => {
    const ends = [inside.at(positions.at(row)), outside.at(row)];
    const [target, origin] = isLoad ? ends : ends.reverse();
    const value = code.let('value', weight.times(origin));
    target.set(value);
    total.add(value.times(0));
  });
  totals.at(part).set(total);
}

export const VECTOR_ENTRIES = { combine: 0, load: 1, store: 2 } as const;

function entry(name: string, comment: string, arrays: ArrayView[], body: () => void): Entry {
  return code.entry(name, [sizes, ...arrays, vectors, totals], () => {
    code.describe(comment);
    forEachPart(code.kernel(`${name}Part`, [part], body));
  });
}

export function lowerVectors(): LoopProgram {
  const [given, wanted] = [code.input('outside', 'f64'), code.array('outside', 'f64')];
  const terms = [outputSlots, termStarts, termSlots, weights];
  const entries = [
    entry('combine', 'Linear combinations, and the squared norm of the last.', terms, combine),
    entry(
      'load',
      "A multiple of a caller's vector, into a slot.",
      [positions, weights, given],
      () => exchange(given, true),
    ),
    entry(
      'store',
      "A multiple of a slot, into a caller's vector.",
      [positions, weights, wanted],
      () => exchange(wanted, false),
    ),
  ];
  const comment = ['Vectors that are stored block by block.'];
  return code.program(entries, { comment, relaxed: true });
}
