// A symmetric matrix by its *bands*: whole diagonals on and above the main one, each of which also
// serves as its mirror image. That halves the bytes of a product, and needs no column indices.
// A band's values lie by row, between zeros, as the elements of a slot do.
import { type ArrayView, code, type Operand, type Value } from '../../../emit/loops/index.js';
import { entryValues, givenColumn, rowStarts } from './rows.js';
import { inParts, inStrip, shareOf, size, startOf, STRIP } from './sizes.js';
import type { Tiles } from './slices.js';
import { store } from './tiler.js';

/** For each distance from the main diagonal: not 0 if it has an entry, and later its band's number. */
const bandOf = code.array('bandOf', 'u8');

export const MOST_BANDS = 256;

/** From the last down to that on the diagonal. */
function forUpperEntries(body: (row: Value, distance: Value, at: Value) => void): void {
  code.for('row', shareOf(size.rows), (row) => {
    const { start, end } = rowStarts.span(row);
    const [first, at] = [code.let('first', start), code.let('at', end.minus(1))];
    code.while(at.ge(first), () => {
      const distance = code.let('distance', givenColumn(at).minus(row));
      code.if(distance.lt(0), code.break);
      body(row, distance, at);
      at.add(-1);
    });
  });
}

// A mark that is there already is not written again, which would take its line from the other threads.
export const findBands = (): void =>
  inParts('findBandsPart', () =>
    forUpperEntries((_, distance) =>
      code.if(bandOf.at(distance).eq(0), () => void bandOf.at(distance).atomic('or', 1)),
    ),
  );

export const fillBands = (): void =>
  inParts('fillBandsPart', () =>
    forUpperEntries((row, distance, at) =>
      store(startOf(bandOf.at(distance)).plus(row), entryValues.at(at), 'set'),
    ),
  );

const AHEAD = 8 * STRIP;

/**
 * Its result sets `sums` to a chunk of A x, in whole strips. In place of tiles it has the number of
 * bands, and their distances.
 */
export function bandProduct(
  { sliceStarts, columns: distances, values }: Tiles,
  x: ArrayView,
): (start: Value, end: Value, sums: ArrayView) => void {
  const [bands, strip] = [
    code.let('bands', sliceStarts.at(0)),
    code.scratch('strip', 'f64', STRIP),
  ];
  function take(band: Operand, row: Value, column: Value, how: 'set' | 'add'): void {
    const own = values.from(startOf(band).plus(row)).held('own');
    const read = x.from(column).held('read');
    own.at(AHEAD).prefetch(STRIP);
    inStrip((lane) => strip.at(lane)[how](own.at(lane).to('f64').times(read.at(lane))));
  }
  return (start, end, sums) =>
    code.for('row', { start, end, step: STRIP }, (row) => {
      take(0, row, row, 'set');
      code.for('band', { start: 1, end: bands }, (band) => {
        const distance = code.let('distance', distances.at(band));
        const [after, before] = [row.plus(distance), row.minus(distance)];
        code.if(after.lt(size.rows), () => take(band, row, after, 'add'));
        // These values were read a little earlier, and are still in a cache.
        code.if(before.gt(-STRIP), () => take(band, before, before, 'add'));
      });
      inStrip((lane) => sums.at(row.plus(lane)).set(strip.at(lane)));
    });
}
