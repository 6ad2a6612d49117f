// Packs slices of rows into register tiles: one pass counts them, and the next fills them. What a
// tile covers but the matrix lacks is *fill*: zeros, which in a gathered tile have the column 0.
import { code, type Place, type Value } from '../../../emit/loops/index.js';
import {
  columnAt,
  columnIndices,
  entriesOf,
  entryValues,
  fetchAhead,
  forColumns,
  rowAt,
  rowOf,
} from './rows.js';
import { indices, inParts, part, shareOf, size, totals } from './sizes.js';

export const KINDS = ['gathered', 'diagonal', 'dense'] as const;

/** If rows are listed, the row for each lane of each slice, or -1 for none. */
const sliceRows = indices('sliceRows');
/** With ghosts: the first slice of each block, and its granules in the order of their places. */
const [shellStarts, sourceStarts, locals] = ['shellStarts', 'sourceStarts', 'locals'].map(indices);
/** For each part, the place of each row in the block at hand. */
const placesOfRows = code.array('placesOfRows', 'i32');
const [sliceStarts, columns, places] = ['sliceStarts', 'columns', 'places'].map((name) =>
  code.array(name, 'i32'),
);
const [wide, narrow] = [code.array('values', 'f64'), code.array('narrowValues', 'f32')];

const hasGhosts = size.shells.gt(0);
const isKind = (kind: (typeof KINDS)[number]): ReturnType<Value['eq']> =>
  size.kind.eq(KINDS.indexOf(kind));

/** The slots of a table that finds a slice's tile by its first column. */
const TABLE_BITS = 10;
const TABLE = 2 ** TABLE_BITS;
const FULLEST = (3 * TABLE) / 4;

/** A row up to this long can lend the places of its entries to the next. */
const LENT = 256;

interface Slice {
  /** Its first tile, and the end of its tiles. Both are known only when they are filled. */
  readonly first: Value;
  readonly end: Value;
  /** The tiles so far. */
  readonly made: Place;
  forRows(body: (row: Value, lane: Value) => void): void;
  placeOf(column: Value): Value;
}

type Packer = (slice: Slice) => void;

export function store(to: Value, value: Value, how: 'set' | 'add'): void {
  code.if(
    size.isNarrow.ne(0),
    () => narrow.at(to)[how](value.to('f32')),
    () => wide.at(to)[how](value),
  );
}

const gatherer =
  (isFilling: boolean): Packer =>
  ({ first, made, forRows, placeOf }) =>
    forRows((row, lane) => {
      if (!isFilling) {
        const { start, end } = entriesOf(row);
        return made.set(made.max(end.minus(start)));
      }
      const to = code.let('to', first.times(size.height).plus(lane));
      forColumns(row, (column, at) => {
        columns.at(to).set(placeOf(column));
        store(to, entryValues.at(at), 'set');
        to.add(size.height);
      });
    });

/** For diagonal and dense tiles. It adds, since an assembled stencil may have a column twice. */
function shaper(isFilling: boolean): Packer {
  // A slot holds a first column, and the number of its tile among all that this part has begun.
  const [keys, numbers] = ['keys', 'numbers'].map((name) => code.scratch(name, 'i32', TABLE));
  code.for('slot', TABLE, (slot) => numbers.at(slot).set(-1));
  const [begun, isDense] = [code.let('begun', 0), isKind('dense')];
  /** Where the last row's entries went, from the slice's first value and in the first lane. */
  const cells = code.scratch('cells', 'i32', LENT);
  const shift = code.let('shift', code.select(isDense, 0, 1));
  // Neighbours along a diagonal of the caller's matrix need not be such in another numbering.
  const moved = code.select([shift.eq(1), size.isOrdered.plus(size.shells).gt(0)], 0, LENT);
  const longest = code.let('longest', moved);

  return ({ first, end, made, forRows, placeOf }) => {
    // Numbers below this are those of other slices, or were forgotten to keep the table sparse.
    const oldest = code.let('oldest', begun);
    const [lastStart, lastLength, lastLane] = ['lastStart', 'lastLength', 'lastLane'].map((name) =>
      code.let(name, -2),
    );
    const area = code.let('area', size.width.times(size.height));

    function cellOf(column: Value, lane: Value): Value {
      const place = placeOf(column);
      const across = code.let('across', code.select(isDense, place.remainder(size.width), 0));
      const key = code.let('key', place.minus(code.select(isDense, across, lane)));
      const mixed = key
        .times(0x278ddf)
        .operate('<<', 10)
        .operate('>>', 32 - TABLE_BITS);
      const slot = code.let('slot', mixed.operate('&', TABLE - 1));
      code.while([numbers.at(slot).ge(oldest), keys.at(slot).ne(key)], () =>
        slot.set(slot.plus(1).operate('&', TABLE - 1)),
      );
      // The pass that counted may have seen other columns.
      const tile = numbers.at(slot).minus(begun).min(end.minus(first).minus(1));
      code.if(numbers.at(slot).lt(oldest), () => {
        const number = code.let('number', begun.plus(made));
        code.if(number.minus(oldest).ge(FULLEST), () => oldest.set(number));
        keys.at(slot).set(key);
        numbers.at(slot).set(number);
        made.add(1);
        if (!isFilling) return;
        columns.at(first.plus(tile)).set(key);
        // A fresh page that is read first would fault twice.
        store(first.plus(tile).plus(1).times(area).minus(1), code.value(0, 'f64'), 'set');
      });
      return code.let('cell', tile.times(area).plus(across.times(size.height)));
    }

    forRows((row, lane) => {
      const { start, end: stop } = entriesOf(row);
      const [length, alike] = [code.let('length', stop.minus(start)), code.let('alike', 0)];
      // Most rows have the pattern of the one before, and then need no look-up.
      code.if([length.eq(lastLength), length.le(longest), lane.eq(lastLane.plus(1))], () => {
        const [own, last] = [start, lastStart].map((it) => columnIndices.from(it).at(alike));
        code.while([alike.lt(length), own.eq(last.plus(shift))], () => alike.add(1));
      });
      const to = code.let('to', first.times(area).plus(lane));
      if (isFilling)
        code.for('n', alike, (n) =>
          store(to.plus(cells.at(n)), entryValues.at(start.plus(n)), 'add'),
        );
      code.for('n', { start: alike, end: length }, (n) => {
        const at = code.let('at', start.plus(n));
        const cell = cellOf(columnAt(at), lane);
        if (!isFilling) return;
        cells.at(n.min(LENT - 1)).set(cell);
        store(to.plus(cell), entryValues.at(at), 'add');
      });
      lastStart.set(start);
      lastLength.set(length);
      lastLane.set(lane);
    });
    begun.add(made);
  };
}

function pack(isFilling: boolean, packer: (isFilling: boolean) => Packer): void {
  const placeOf = placesOfRows.from(part.times(size.granules).times(size.granule)).held('own');
  const packRows = packer(isFilling);

  function packSlice(slice: Value): void {
    const span = sliceStarts.span(slice);
    const [first, end] = isFilling
      ? [code.let('first', span.start), code.let('last', span.end)]
      : [code.value(0), code.value(0)];
    const made = code.let('made', 0);
    packRows({
      ...{ first, end, made },
      placeOf: (column) => code.let('place', code.select(hasGhosts, placeOf.at(column), column)),
      forRows: (body) =>
        code.for('lane', size.height, (lane) => {
          const at = code.let('at', slice.times(size.height).plus(lane));
          const row = code.let('row', code.select(size.isListed.ne(0), sliceRows.at(at), at));
          code.if([row.ge(0), row.lt(size.rows)], () => {
            const ahead = (rows: number): Value => rowAt.at(row.plus(rows).min(size.rows.minus(1)));
            if (isFilling)
              code.if([size.isOrdered.ne(0), size.isListed.eq(0)], () => fetchAhead(ahead, rowOf));
            body(row, lane);
          });
        }),
    });
    if (!isFilling) sliceStarts.at(slice.plus(1)).set(made);
    else code.if(hasGhosts, () => places.at(slice).set(placeOf.at(places.at(slice))));
  }

  code.for('block', shareOf(code.select(hasGhosts, size.blocks, size.parts)), (block) => {
    const even = shareOf(size.slices);
    const [start, end] = [code.let('start', even.start), code.let('end', even.end)];
    code.if(hasGhosts, () => {
      start.set(shellStarts.at(block.times(size.shells)));
      end.set(shellStarts.at(block.plus(1).times(size.shells)));
      const span = sourceStarts.span(block);
      code.for('local', span, (local) =>
        // A granule of -1 only takes up room.
        code.if(locals.at(local).ge(0), () =>
          code.for('n', size.granule, (n) => {
            const place = local.minus(span.start).times(size.granule).plus(n);
            placeOf.rows(size.granule).at(locals.at(local), n).set(place);
          }),
        ),
      );
    });
    code.for('slice', { start, end }, packSlice);
  });
}

const packAll = (name: string, isFilling: boolean): void =>
  code.if(
    isKind('gathered'),
    () => inParts(`${name}Gathered`, () => pack(isFilling, gatherer)),
    () => inParts(`${name}Shaped`, () => pack(isFilling, shaper)),
  );

export function countTiles(): void {
  code.describe('Finds the first tile of each slice, and how many there are in all.');
  packAll('count', false);
  const total = code.let('total', 0);
  code.for('slice', { start: 1, end: size.slices.plus(1) }, (slice) => {
    total.add(sliceStarts.at(slice));
    sliceStarts.at(slice).set(total.min(2 ** 31 - 1));
  });
  totals.at(0, 0).set(total);
}

export function fillTiles(): void {
  code.describe("With ghosts, it also replaces each slice's first row in `places` by its place.");
  packAll('fill', true);
}
