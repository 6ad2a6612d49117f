// From a list of edges to compressed rows. Entries are dealt into buckets of rows and then sorted within
// the cache, which is several times as fast as one wide scatter. Every pass is stable, so the result does
// not depend on the number of parts. Edges that come in order, as a mesh's do, need no buckets.
import {
  type ArrayView,
  type Cell,
  code,
  type LoopProgram,
  type Value,
} from '../../../emit/loops/index.js';
import { overParts, part, parts } from './parts.js';

export const DUPLICATES = ['first', 'min', 'sum'] as const;
export const [COUNT, FILL, EXPAND, SCATTER] = [0, 1, 2, 3];

/** The elements of `sizes`. `count` finds the last two, and `scatter` sets the last if it gives up. */
export const SIZES = [
  'vertices',
  'edges',
  'mirrors',
  'weighted',
  'duplicates',
  // A bucket has the rows that differ only in so many low bits.
  'rowBits',
  'columnBits',
  // Columns take an even number of digits, so that their passes end where they began.
  'digitBits',
  'buckets',
  'dealers',
  'sorters',
  'entries',
  'largest',
] as const;

const sizes = code.array('sizes', 'i32');
const size = sizes.scalars(SIZES);
const { vertices, edges, mirrors, weighted, rowBits, columnBits, digitBits, buckets } = size;
/** It follows the sizes. */
const nextBucket = sizes.at(SIZES.length);

const [sources, targets] = [code.input('sources', 'i32'), code.input('targets', 'i32')];
const given = code.input('given', 'f64');
/** For each part, where its next entry of each bucket goes. */
const cursors = code.array('cursors', 'i32');
const bounds = code.array('bounds', 'i32');
const starts = code.array('starts', 'i32');

/** Until a bucket is merged, a key has the low bits of the row above the column. */
interface Entries {
  readonly keys: ArrayView;
  readonly weights: ArrayView;
}

const entriesOf = (name: string, kind: 'input' | 'array' = 'array'): Entries => ({
  keys: code[kind](`${name}_keys`, 'i32'),
  weights: code[kind](`${name}_weights`, 'f64'),
});
const [all, spare] = [entriesOf('all'), entriesOf('spare')];
/** For each part, a number for each digit. */
const counters = code.array('counters', 'i32');

const below = (bits: Value): Value => code.value(1).operate('<<', bits);
const field = (key: Value, bit: Value, mask: Value): Value =>
  key.operate('>>', bit).operate('&', mask);

type EntryBody = (row: Value, column: Value, edge: Value) => void;

function eachEntry(span: Parameters<typeof code.for>[1], body: EntryBody): void {
  code.for('edge', span, (edge) => {
    const [source, target] = [
      code.let('source', sources.at(edge)),
      code.let('target', targets.at(edge)),
    ];
    body(source, target, edge);
    code.if([mirrors.eq(1), source.ne(target)], () => body(target, source, edge));
  });
}

/** Runs a body for each entry of the part's edges, with the cursor of its bucket. */
function overEntries(body: (cursor: Cell, ...entry: Parameters<EntryBody>) => void): void {
  const own = cursors.from(part.times(buckets)).held('own');
  const { start, end } = code.share(edges, part, parts);
  eachEntry({ start, end: code.let('end', end) }, (row, column, edge) =>
    body(own.at(row.operate('>>', rowBits)), row, column, edge),
  );
}

function joinRepeat(earlier: Cell, weight: Value): void {
  code.if(size.duplicates.eq(DUPLICATES.indexOf('sum')), () => earlier.add(weight));
  code.if(size.duplicates.eq(DUPLICATES.indexOf('min')), () =>
    earlier.set(code.math('min', earlier, weight)),
  );
}

function count(): void {
  code.describe('Finds where each bucket starts, and where each part writes into it.');
  code.let(parts, size.dealers);
  overParts(code.kernel('count_entries', [part], () => overEntries((cursor) => cursor.add(1))));
  code.for('bucket', buckets, (bucket) => {
    code.for('other', parts, (other) => {
      const cursor = cursors.rows(buckets).at(other, bucket);
      const own = code.let('own', cursor);
      cursor.set(size.entries);
      size.entries.add(own);
    });
    bounds.at(bucket.plus(1)).set(size.entries);
    size.largest.set(size.largest.max(size.entries.minus(bounds.at(bucket))));
  });
}

function deal(): void {
  code.describe('Writes the entries of some edges into their buckets.');
  const rowMask = code.let('row_mask', below(rowBits).minus(1));
  overEntries((cursor, row, column, edge) => {
    const at = code.let('at', cursor);
    cursor.set(at.plus(1));
    all.keys.at(at).set(row.operate('&', rowMask).operate('<<', columnBits).operate('|', column));
    // No processor follows so many streams by itself, so the next line of this one is asked for.
    all.keys.at(at.plus(16)).prefetch();
    code.if(weighted.eq(1), () => {
      all.weights.at(at).set(given.at(edge));
      all.weights.at(at.plus(8)).prefetch();
    });
  });
}

function digitKernel(): (from: Entries, to: Entries, ...rest: (Value | ArrayView)[]) => void {
  const [from, to] = [entriesOf('from', 'input'), entriesOf('to')];
  const places = code.array('places', 'i32');
  const [length, bit, bits] = ['length', 'bit', 'bits'].map((name) => code.variable(name));
  const parameters = [from.keys, from.weights, to.keys, to.weights, places, length, bit, bits];
  const kernel = code.kernel('sort_by_digit', parameters, () => {
    code.describe('One pass of a radix sort.');
    const mask = code.let('mask', below(bits).minus(1));
    code.for('digit', mask.plus(1), (digit) => places.at(digit).set(0));
    code.for('at', length, (at) => places.at(field(from.keys.at(at), bit, mask)).add(1));
    const total = code.let('total', 0);
    code.for('digit', mask.plus(1), (digit) => {
      const own = code.let('own', places.at(digit));
      places.at(digit).set(total);
      total.add(own);
    });
    code.for('at', length, (at) => {
      const key = code.let('key', from.keys.at(at));
      const digit = code.let('digit', field(key, bit, mask));
      const place = code.let('place', places.at(digit));
      places.at(digit).set(place.plus(1));
      to.keys.at(place).set(key);
      code.if(weighted.eq(1), () => to.weights.at(place).set(from.weights.at(at)));
    });
  });
  return (a, b, ...rest) => kernel(a.keys, a.weights, b.keys, b.weights, ...rest);
}

const entriesFrom = ({ keys, weights }: Entries, start: Value): Entries => ({
  keys: keys.from(start),
  weights: weights.from(start.times(weighted)),
});

function sortBuckets(): void {
  code.describe(
    'Sorts and merges buckets. A row that has entries notes its end within its bucket.',
  );
  const sortByDigit = digitKernel();
  const places = counters.from(part.operate('<<', rowBits.max(digitBits))).held('places');
  const sorted = entriesFrom(spare, code.let('spare_start', part.times(size.largest)));
  const rowMask = code.let('row_mask', below(rowBits).minus(1));
  const columnMask = code.let('column_mask', below(columnBits).minus(1));

  /** Files are often in order, and the entries of a transpose always are. */
  function columnsAscend({ keys }: Entries, length: Value): Value {
    code.for('row', rowMask.plus(1), (row) => places.at(row).set(0));
    const ascend = code.let('ascend', 1);
    code.for('at', length, (at) => {
      const last = places.at(code.let('row', field(keys.at(at), columnBits, rowMask)));
      const column = code.let('column', keys.at(at).operate('&', columnMask));
      code.if(column.lt(last), () => {
        ascend.set(0);
        code.break();
      });
      last.set(column);
    });
    return ascend;
  }

  function merge(own: Entries, length: Value, ends: ArrayView): void {
    const kept = code.let('kept', 0);
    code.for('at', length, (at) => {
      const key = code.let('key', sorted.keys.at(at));
      const weight = sorted.weights.at(at);
      const repeat = (): void => joinRepeat(own.weights.at(kept.minus(1)), weight);
      code.if([at.gt(0), key.eq(sorted.keys.at(at.minus(1)))], repeat, () => {
        own.keys.at(kept).set(key.operate('&', columnMask));
        code.if(weighted.eq(1), () => own.weights.at(kept).set(weight));
        kept.add(1);
        ends.at(field(key, columnBits, rowMask)).set(kept);
      });
    });
  }

  code.while(true, () => {
    const bucket = nextBucket.atomic('add', 1);
    code.if(bucket.ge(buckets), code.break);
    const start = code.let('start', bounds.at(bucket));
    const [own, length] = [
      entriesFrom(all, start),
      code.let('length', bounds.at(bucket.plus(1)).minus(start)),
    ];
    code.if(length.gt(0), () => {
      const bit = code.let('bit', columnsAscend(own, length).times(columnBits));
      code.while(bit.lt(columnBits), () => {
        sortByDigit(own, sorted, places, length, bit, digitBits);
        sortByDigit(sorted, own, places, length, bit.plus(digitBits), digitBits);
        bit.add(digitBits.times(2));
      });
      sortByDigit(own, sorted, places, length, columnBits, rowBits);
      merge(own, length, starts.from(bucket.operate('<<', rowBits).plus(1)).held('ends'));
    });
  });
}

function closeGaps(): void {
  code.describe('Moves each bucket up to the one before it, which merging may have shortened.');
  const end = code.let('end', 0);
  code.for('bucket', buckets, (bucket) => {
    const [from, to] = [code.let('from', bounds.at(bucket)), code.let('to', end)];
    const first = code.let('first', bucket.operate('<<', rowBits));
    code.for('row', { start: first, end: first.plus(below(rowBits)).min(vertices) }, (row) => {
      end.set(end.max(to.plus(starts.at(row.plus(1)))));
      starts.at(row.plus(1)).set(end);
    });
    const move = (array: ArrayView): void =>
      code.for('at', end.minus(to), (at) => array.at(to.plus(at)).set(array.at(from.plus(at))));
    code.if(to.lt(from), () => {
      move(all.keys);
      code.if(weighted.eq(1), () => move(all.weights));
    });
  });
}

function fill(): void {
  code.describe('Fills in the rows.');
  code.let(parts, size.dealers);
  overParts(code.kernel('deal', [part], deal));
  parts.set(size.sorters);
  overParts(code.kernel('sort_buckets', [part], sortBuckets));
  code.kernel('close_gaps', [], closeGaps)();
}

/** An entry that lies further from its place would make an insertion sort quadratic. */
const FURTHEST = 32;

function scatter(): void {
  code.describe('Writes each entry straight into its row, and sorts the rows by insertion.');
  const { keys, weights } = all;
  const withWeights = (body: () => void): void => code.if(weighted.eq(1), body);
  eachEntry(edges, (row) => starts.at(row.plus(2)).add(1));
  code.for('row', vertices, (row) => starts.at(row.plus(2)).add(starts.at(row.plus(1))));
  eachEntry(edges, (row, column, edge) => {
    const at = code.let('at', starts.at(row.plus(1)));
    starts.at(row.plus(1)).set(at.plus(1));
    keys.at(at).set(column);
    withWeights(() => weights.at(at).set(given.at(edge)));
  });

  const [kept, from] = [code.let('kept', 0), code.let('from', 0)];
  const stopIfFar = (): void => code.if(size.largest.gt(0), code.break);
  code.for('row', vertices, (row) => {
    const [first, end] = [code.let('first', kept), code.let('end', starts.at(row.plus(1)))];
    code.for('at', { start: from, end }, (at) => {
      const [key, place] = [code.let('key', keys.at(at)), code.let('place', kept)];
      const weight = code.let('weight', weights.at(at.times(weighted)));
      const before = place.minus(1);
      code.while([place.gt(first), keys.at(before).gt(key)], () => place.add(-1));
      code.if(kept.minus(place).gt(FURTHEST), () => size.largest.set(1));
      stopIfFar();
      const repeat = (): void => joinRepeat(weights.at(before), weight);
      code.if([place.gt(first), keys.at(before).eq(key)], repeat, () => {
        code.for('back', kept.minus(place), (back) => {
          const to = code.let('to', kept.minus(back));
          keys.at(to).set(keys.at(to.minus(1)));
          withWeights(() => weights.at(to).set(weights.at(to.minus(1))));
        });
        keys.at(place).set(key);
        withWeights(() => weights.at(place).set(weight));
        kept.add(1);
      });
    });
    stopIfFar();
    from.set(end);
    starts.at(row.plus(1)).set(kept);
  });
}

const [rowStarts, rows] = [code.input('starts', 'i32'), code.array('rows', 'i32')];

function expand(): void {
  code.describe('Finds the row of each entry.');
  code.let(parts, size.dealers);
  const kernel = code.kernel('expand_rows', [part], () =>
    code.for('row', code.share(vertices, part, parts), (row) =>
      code.for('at', rowStarts.span(row), (at) => rows.at(at).set(row)),
    ),
  );
  overParts(kernel);
}

export function lowerCompression(): LoopProgram {
  const dealt = [sizes, sources, targets, cursors, bounds];
  const filled = [given, starts, all.keys, all.weights, spare.keys, spare.weights, counters];
  const entries = [
    code.entry('count', dealt, count),
    code.entry('fill', [...dealt, ...filled], fill),
    code.entry('expand', [sizes, rowStarts, rows], expand),
    code.entry('scatter', [sizes, sources, targets, given, starts, all.keys, all.weights], scatter),
  ];
  return code.program(entries, { comment: ['Compressed rows from a list of edges.'] });
}
