// Numbers the rows breadth first, as Cuthill and McKee do, so that a row's columns lie near it.
import { code, type Value } from '../../../emit/loops/index.js';
import { fetchAhead, forColumns, givenColumn, rowStarts } from './rows.js';
import { indices, inParts, shareOf, size, totals } from './sizes.js';

const [rowAt, rowOf] = ['rowAt', 'rowOf'].map((name) => code.array(name, 'i32'));
/** For each row in the order, its number of entries, up to `LONGEST`. */
const lengths = code.array('lengths', 'u8');
/** A bit for each row. They stay in a cache for many more rows than `rowOf` would. */
const seen = code.array('seen', 'i32');

const LONGEST = 127;
/** Within so many rows, short ones come first, so that those of a tile are about equally long. */
const WINDOW = 384;

function search(): void {
  code.describe('Each step needs the last, so this has one thread. The queue has one spare place.');
  const [found, seed] = [code.let('found', 0), code.let('seed', 0)];
  const wordOf = (row: Value): ReturnType<typeof seen.at> => seen.at(row.operate('>>', 5));
  const bitOf = (row: Value): Value =>
    wordOf(row).operate('>>', row.operate('&', 31)).operate('&', 1);
  // No branch asks whether the row is new, since none could be foreseen.
  function visit(row: Value): void {
    rowAt.at(found).set(row);
    found.add(code.value(1).minus(bitOf(row)));
    wordOf(row).set(wordOf(row).operate('|', code.value(1).operate('<<', row.operate('&', 31))));
  }
  code.for('head', size.rows, (head) => {
    code.if(head.eq(found), () => {
      code.while(bitOf(seed).ne(0), () => seed.add(1));
      visit(seed);
    });
    fetchAhead((rows) => rowAt.at(head.plus(rows).min(found.minus(1))));
    const { start, end } = rowStarts.span(code.let('row', rowAt.at(head)));
    lengths.at(head).set(end.minus(start).min(LONGEST));
    code.for('at', { start, end }, (at) => visit(code.let('column', givenColumn(at))));
  });
}

function sortWindows(): void {
  code.describe('A stable counting sort, which keeps the rows of a dense tile together.');
  const starts = code.scratch('starts', 'i32', LONGEST + 2);
  const rows = code.scratch('rows', 'i32', WINDOW);
  code.for('window', shareOf(size.rows.plus(WINDOW - 1).over(WINDOW)), (window) => {
    const start = code.let('start', window.times(WINDOW));
    const span = { start, end: code.let('end', start.plus(WINDOW).min(size.rows)) };
    code.for('length', LONGEST + 2, (length) => starts.at(length).set(0));
    code.for('row', span, (row) => {
      rows.at(row.minus(start)).set(rowAt.at(row));
      starts.from(1).at(lengths.at(row)).add(1);
    });
    code.for('length', LONGEST, (length) => starts.from(1).at(length).add(starts.at(length)));
    code.for('row', span, (row) => {
      const next = starts.at(code.let('length', lengths.at(row)));
      const [given, place] = [rows.at(row.minus(start)), code.let('place', start.plus(next))];
      rowAt.at(place).set(given);
      rowOf.at(given).set(place);
      next.add(1);
    });
  });
}

export function order(): void {
  code.kernel('search', [], search)();
  inParts('sortWindows', sortWindows);
}

export const LINE = 8;

export function jumps(): void {
  code.describe(
    'Counts the cache lines of a vector that some runs of rows read, but for those that',
  );
  code.describe(
    'follow another. Each run marks its lines with a number of its own, and then the next.',
  );
  const [firstRows, marks] = [indices('firstRows'), code.array('marks', 'u8').from(1)];
  const count = code.let('count', 0);
  code.for('run', size.blocks, (run) => {
    const mark = code.let('mark', run.times(2).plus(1));
    const rows = {
      start: firstRows.at(run),
      end: firstRows.at(run).plus(size.blockSize).min(size.rows),
    };
    const forLines = (body: (line: Value) => void): void =>
      code.for('row', rows, (row) =>
        forColumns(row, (column) => body(code.let('line', column.over(LINE)))),
      );
    forLines((line) => marks.at(line).set(mark));
    forLines((line) =>
      code.if(marks.at(line).eq(mark), () => {
        marks.at(line).set(mark.plus(1));
        code.if(marks.at(line.minus(1)).lt(mark), () => count.add(1));
      }),
    );
  });
  totals.at(0, 0).set(count);
}
