// The kernels that look at a matrix or a stencil before anything else does.
import { code, type Condition, type Operand, type Value } from '../../../emit/loops/index.js';
import { columnIndices, entryValues, givenColumn, rowStarts } from './rows.js';
import { indices, inLanes, inParts, part, shareOf, size, totals } from './sizes.js';
import { centerOf, forPoints, forTaps } from './stencil.js';

/** The inverse of the diagonal. */
const scales = code.array('scales', 'f64');
/** The values again, each as two words. */
const words = indices('words').rows(2);

const report = (...findings: Operand[]): void =>
  findings.forEach((finding, number) => totals.at(part, number).set(finding));

/** The prints of all parts add up to a multiple of this, if the matrix is symmetric bit for bit. */
export const PRINT_MODULUS = 2 ** 48;
/** Odd, and so small that a sum of four products with words is exact. */
const FACTORS = [0x9e377, 0x85ebd, 0xc2b2b, 0x7feb3];
const LOW = 2 ** 21;

/** A hash of an entry, which its mirror image shares. Being a product, it also tells swaps apart. */
function printOf(row: Value, column: Value, at: Value): Value {
  const fields = [row.min(column), row.max(column), words.at(at, 0), words.at(at, 1)];
  const sum = fields.map((field, n) => field.times(FACTORS[n])).reduce((a, b) => a.plus(b));
  const word = code.let('word', sum.operate('<<', 0));
  return code.let('hash', word.operate('>>', 11).times(word.operate('&', LOW - 1).plus(LOW)));
}

/** Keeps the first row whose diagonal entry is not positive, or else -1, and that entry. */
function watchDiagonal(): { see(row: Value, diagonal: Value): void; findings: Value[] } {
  const [faulty, entry] = [code.let('faulty', -1), code.let('entry', 0, 'f64')];
  const see = (row: Value, diagonal: Value): void => {
    code.if([diagonal.le(0), faulty.lt(0)], () => {
      faulty.set(row);
      entry.set(diagonal);
    });
    code.if(size.wantsScales.ne(0), () => scales.at(row).set(code.value(1, 'f64').over(diagonal)));
  };
  return { see, findings: [faulty, entry] };
}

/** So many entries are looked at together, whatever rows they are in. Their prints add up exactly. */
const BATCH = 1024;
/** A row's number is written for so many of its entries at once. */
const SPAN = 16;

const oneIf = (condition: Condition): Value => code.select(condition, 1, 0);

/** Runs a body on the entries of this part a batch at a time, with the row of each. */
function forBatches(body: (start: Value, end: Value, rowOf: (at: Value) => Value) => void): void {
  const [owners, rows] = [code.scratch('owners', 'i32', 1 + BATCH + SPAN), shareOf(size.rows)];
  const [row, last] = [code.let('row', rows.start), code.let('last', rowStarts.at(rows.end))];
  owners.at(BATCH).set(-1);
  code.for('start', { start: rowStarts.at(rows.start), end: last, step: BATCH }, (start) => {
    const [end, next] = [code.let('end', start.plus(BATCH).min(last)), code.let('next', start)];
    const own = owners.from(code.value(1).minus(start)).held('own');
    // The last of the batch before comes first.
    owners.at(0).set(owners.at(BATCH));
    code.while(next.lt(end), () => {
      const rowEnd = code.let('rowEnd', rowStarts.at(row.plus(1)));
      const stop = code.let('stop', rowEnd.min(end));
      code.while(next.lt(stop), () => {
        code.vector('lane', { end: SPAN }, (lane) => own.at(next.plus(lane)).set(row));
        next.add(SPAN);
      });
      next.set(stop);
      row.add(oneIf(rowEnd.le(end)));
    });
    body(start, end, (at) => own.at(at));
  });
}

function survey(): void {
  code.describe(
    'Counts faults of the structure and positive entries of the diagonal. Adds up what f32 loses of',
    'the values, which is NaN if one is not finite, and their prints.',
  );
  const [faults, positives, print] = ['faults', 'positives', 'print'].map((it) => code.let(it, 0));
  const lost = code.let('lost', 0, 'f64');
  inLanes('row', shareOf(size.rows), (row) => {
    const { start, end } = rowStarts.span(row);
    faults.add(oneIf(start.min(end.minus(start)).min(size.entries.minus(end)).lt(0)));
  });
  code.if(faults.eq(0), () =>
    forBatches((start, end, rowOf) => {
      inLanes('at', { start: start.max(1), end }, (at) => {
        const isNext = oneIf(rowOf(at).eq(rowOf(at.minus(1))));
        faults.add(
          isNext.operate('&', oneIf(columnIndices.at(at).le(columnIndices.at(at.minus(1))))),
        );
      });
      inLanes('at', { start, end }, (at) => {
        const [row, column] = [
          code.let('row', rowOf(at)),
          code.let('column', columnIndices.at(at)),
        ];
        const [value, hash] = [code.let('value', entryValues.at(at)), printOf(row, column, at)];
        faults.add(oneIf(column.min(size.rows.minus(1).minus(column)).lt(0)));
        positives.add(oneIf([column.eq(row), value.gt(0)]));
        lost.add(code.math('abs', value.to('f32').to('f64').minus(value)));
        print.add(code.select(column.gt(row), hash, 0).minus(code.select(column.lt(row), hash, 0)));
      });
      print.set(print.remainder(PRINT_MODULUS));
    }),
  );
  report(faults, positives, lost, print);
}

function diagonal(): void {
  code.describe('Finds a row whose diagonal is not positive, and that entry.');
  const [diagonals, before] = [watchDiagonal(), code.let('before', 0)];
  code.for('row', shareOf(size.rows), (row) => {
    const span = rowStarts.span(row);
    const [start, end] = [code.let('start', span.start), code.let('end', span.end)];
    const isThere = [start.plus(before).lt(end), columnIndices.at(start.plus(before)).eq(row)];
    // It is often where that of the last row was.
    code.if(
      isThere,
      () => {},
      () => {
        before.set(0);
        code.while([start.plus(before).lt(end), columnIndices.at(start.plus(before)).lt(row)], () =>
          before.add(1),
        );
      },
    );
    diagonals.see(
      row,
      code.let('diagonal', code.select(isThere, entryValues.at(start.plus(before)), 0)),
    );
  });
  report(...diagonals.findings);
}

/** Assembly in another order leaves mirrored entries this far apart, relative to their diagonals. */
export const ASYMMETRY = 1e-12;

function mirrors(): void {
  code.describe(
    'Holds each entry on one side of the diagonal to its mirror image. Finds the row, or -1, and the',
    'column of one that differs, both values, and how many on the other side it has not met.',
  );
  const unmet = code.let('unmet', 0);
  report(-1);
  code.for('row', shareOf(size.rows), (row) => {
    code.for('at', rowStarts.span(row), (at) => {
      const column = code.let('column', givenColumn(at));
      const side = code.let('side', column.minus(row).times(size.side));
      code.if(side.lt(0), () => unmet.add(1));
      code.if(side.gt(0), () => {
        const { start, end } = rowStarts.span(column);
        // No row is empty, since each has its diagonal.
        const [place, left] = [code.let('place', start), code.let('left', end.minus(start))];
        code.while(left.gt(1), () => {
          const half = code.let('half', left.operate('>>', 1));
          const isReached = columnIndices
            .at(place.plus(half))
            .minus(row)
            .minus(1)
            .operate('>>', 31);
          place.add(half.operate('&', isReached));
          left.set(left.minus(half));
        });
        const mirror = code.let('mirror', 0, 'f64');
        code.if(columnIndices.at(place).eq(row), () => {
          mirror.set(entryValues.at(place));
          unmet.add(-1);
        });
        const gap = code.let('gap', entryValues.at(at).minus(mirror));
        const square = gap.times(scales.at(row)).times(gap.times(scales.at(column)));
        code.if([gap.ne(0), square.gt(ASYMMETRY ** 2), totals.at(part, 0).lt(0)], () =>
          report(row, column, entryValues.at(at), mirror),
        );
      });
    });
  });
  totals.at(part, 4).set(unmet);
}

function bound(): void {
  code.describe(
    "Gershgorin's bound on the eigenvalues of A over its diagonal: scaled from the left, or with",
    '`side` from both sides, which gives the same eigenvalues.',
  );
  const most = code.let('most', 1, 'f64');
  const pass =
    (factorOf: (row: Value) => Value, ownFactorOf = factorOf) =>
    () =>
      code.for('row', shareOf(size.rows), (row) => {
        const sum = code.let('sum', 0, 'f64');
        code.for('at', rowStarts.span(row), (at) =>
          sum.add(code.math('abs', entryValues.at(at)).times(factorOf(givenColumn(at)))),
        );
        most.set(most.max(sum.times(ownFactorOf(row))));
      });
  code.if(
    size.side.ne(0),
    pass((row) => code.math('sqrt', scales.at(row))),
    pass(
      () => code.value(1, 'f64'),
      (row) => scales.at(row),
    ),
  );
  report(most);
}

function surveyStencil(): void {
  code.describe("Finds a row whose diagonal is not positive, that entry, and Gershgorin's bound.");
  const [most, diagonals] = [code.let('most', 0, 'f64'), watchDiagonal()];
  const { center, others } = centerOf();
  forPoints(shareOf(size.rows), (row, isInner) => {
    const [diagonal, radius] = [code.let('diagonal', center), code.let('radius', others)];
    code.if(
      isInner,
      () => {},
      () => {
        for (const sum of [diagonal, radius]) sum.set(0);
        forTaps(row, (column, value) =>
          code.if(
            column.eq(row),
            () => diagonal.add(value),
            () => radius.add(code.math('abs', value)),
          ),
        );
      },
    );
    diagonals.see(row, diagonal);
    code.if(radius.gt(most.times(diagonal)), () => most.set(radius.over(diagonal)));
  });
  report(...diagonals.findings, most.plus(1));
}

function assemble(): void {
  code.describe('Compressed rows with an entry for each tap.');
  const [starts, columns] = ['rowStarts', 'columnIndices'].map((name) => code.array(name, 'i32'));
  const values = code.array('entryValues', 'f64');
  code.for('row', shareOf(size.rows), (row) => {
    starts.at(row.plus(1)).set(row.plus(1).times(size.taps));
    forTaps(row, (column, value, tap) => {
      columns.rows(size.taps).at(row, tap).set(column);
      values.rows(size.taps).at(row, tap).set(value);
    });
  });
}

const threaded = (name: string, body: () => void) => (): void => inParts(`${name}Part`, body);

export const MATRIX_SURVEY = {
  comment: 'The checks of a matrix.',
  entries: {
    survey: threaded('survey', survey),
    diagonal: threaded('diagonal', diagonal),
    mirrors: threaded('mirrors', mirrors),
    bound: threaded('bound', bound),
  },
};

export const STENCIL_SURVEY = {
  comment: 'The diagonal and the entries of a stencil.',
  entries: { survey: threaded('survey', surveyStencil), assemble: threaded('assemble', assemble) },
};
