// Cache blocks and their ghosts, from the graph of the matrix alone. A block is made of *granules*:
// runs of so many consecutive rows, of which the last may reach past the matrix.
import { type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import { forColumns, orderedRow, rowsOf } from './rows.js';
import { indices, inParts, part, shareOf, size } from './sizes.js';

const lists = (...names: string[]): ArrayView[] => names.map((name) => code.array(name, 'i32'));

/** The granules of all blocks. Each block but the last has `blockSize`. */
const [members] = lists('members');
/** For each granule one more than its block, or 0; and after `rank`, its place among the members. */
const [ranks] = lists('ranks');

const membersOf = (block: Value): { start: Value; end: Value } => ({
  start: code.let('start', block.times(size.blockSize)),
  end: code.let('end', block.plus(1).times(size.blockSize).min(size.members)),
});

export function grow(): void {
  code.describe('Grows each block breadth first, which keeps it round and so its ghosts few.');
  const [seeds, firstFree] = [indices('seeds'), code.let('firstFree', 0)];
  code.for('block', size.blocks, (block) => {
    const { start, end } = membersOf(block);
    const count = code.let('count', start);
    const take = (granule: Value): void =>
      code.if([count.lt(end), ranks.at(granule).eq(0)], () => {
        ranks.at(granule).set(block.plus(1));
        members.at(count).set(granule);
        count.add(1);
      });
    take(seeds.at(block));
    code.for('head', { start, end }, (head) => {
      code.if(count.eq(end), code.break);
      // A pocket between earlier blocks has run out, and the block goes on elsewhere.
      code.if(head.eq(count), () => {
        code.while(ranks.at(firstFree).ne(0), () => firstFree.add(1));
        take(firstFree);
      });
      code.for('row', rowsOf(code.let('member', members.at(head))), (row) =>
        forColumns(row, (column) => take(code.let('neighbour', column.over(size.granule)))),
      );
    });
  });
}

export function rank(): void {
  code.describe(
    "Sorts the members of each block, and finds the position of each of the caller's rows.",
  );
  const [counts, positions] = lists('counts', 'positions');
  code.for('granule', size.granules, (granule) => {
    const block = code.let('block', ranks.at(granule).minus(1));
    ranks.at(granule).set(block.times(size.blockSize).plus(counts.at(block)));
    members.at(ranks.at(granule)).set(granule);
    counts.at(block).add(1);
  });
  inParts('positionsPart', () =>
    code.for('given', shareOf(size.rows), (given) => {
      const row = code.let('row', orderedRow(given));
      const first = ranks.at(row.over(size.granule)).times(size.granule);
      positions.at(given).set(first.plus(row.remainder(size.granule)));
    }),
  );
}

/** Shell's sort. */
function sort(list: ArrayView, length: Value): void {
  const gap = code.let('gap', length);
  code.while(gap.gt(1), () => {
    gap.set(gap.over(3).plus(1).min(gap.minus(1)));
    code.for('next', { start: gap, end: length }, (next) => {
      const [item, at] = [code.let('item', list.at(next)), code.let('at', next)];
      code.while([at.ge(gap), list.at(at.minus(gap)).gt(item)], () => {
        list.at(at).set(list.at(at.minus(gap)));
        at.set(at.minus(gap));
      });
      list.at(at).set(item);
    });
  });
}

function reachOfPart(): void {
  const [shellSizes, locals, sources] = lists('shellSizes', 'locals', 'sources');
  const [sliceRows, places, queues] = lists('sliceRows', 'places', 'queues');
  const [sourceStarts, shellStarts] = ['sourceStarts', 'shellStarts'].map(indices);
  const own = (array: ArrayView, name: string): ArrayView =>
    array.from(part.times(size.rows)).held(name);
  const queue = own(queues, 'queue');
  /** For each row, one more than its distance from the block, or 0 if it is out of reach. */
  const marks = own(code.array('marks', 'u8'), 'marks');
  const listed = own(code.array('listed', 'u8'), 'listed');
  const [isWritten, unit] = [
    size.isWritten.ne(0),
    code.let('unit', size.height.over(size.granule)),
  ];

  code.for('block', shareOf(size.blocks), (block) => {
    const [found, head, count] = ['found', 'head', 'count'].map((name) => code.let(name, 0));
    const local = locals.from(code.select(isWritten, sourceStarts.at(block), 0)).held('local');
    const list = (granule: Value | number): void => {
      code.if(isWritten, () => local.at(count).set(granule));
      count.add(1);
    };
    function visit(row: Value, distance: Value): void {
      marks.at(row).set(distance.plus(1));
      queue.at(found).set(row);
      found.add(1);
      const granule = code.let('granule', row.over(size.granule));
      code.if(listed.at(granule).eq(0), () => {
        listed.at(granule).set(1);
        list(granule);
      });
    }
    code.for('distance', size.shells.plus(1), (distance) => {
      const [before, last] = [code.let('before', count), code.let('last', found)];
      code.if(distance.eq(0), () =>
        code.for('member', membersOf(block), (member) =>
          code.for('row', rowsOf(members.at(member)), (row) => visit(row, distance)),
        ),
      );
      code.for('next', { start: head, end: last }, (next) =>
        forColumns(code.let('row', queue.at(next)), (column) =>
          code.if(marks.at(column).eq(0), () => visit(column, distance)),
        ),
      );
      head.set(last);
      // A shell makes whole slices.
      code.while(count.remainder(unit).ne(0), () => list(-1));
      shellSizes.rows(size.shells.plus(1)).at(block, distance).set(count.minus(before));
    });

    code.if(isWritten, () => {
      // The farthest ghosts are only read, and have no slices.
      const [start, end] = [block, block.plus(1)].map((it) =>
        shellStarts.at(it.times(size.shells)),
      );
      code.for('slice', { start, end }, (slice) => {
        const granules = local.from(slice.minus(start).times(unit)).held('granules');
        places.at(slice).set(granules.at(0).times(size.granule));
        code.for('lane', size.height, (lane) => {
          const first = granules.at(lane.over(size.granule)).times(size.granule);
          const row = code.let('row', first.plus(lane.remainder(size.granule)));
          const mark = marks.at(row);
          const isNeeded = [row.ge(0), row.lt(size.rows), mark.gt(0), mark.le(size.shells)];
          sliceRows
            .rows(size.height)
            .at(slice, lane)
            .set(code.select(isNeeded, row, -1));
        });
      });
      // A tile may straddle two granules, so those that are neighbours in the matrix must stay so.
      code.if(size.granule.gt(1), () => sort(local, count));
      code.for('n', count, (n) => {
        const position = ranks.at(local.at(n)).times(size.granule);
        // The position after the last holds a zero.
        const source = code.select(local.at(n).lt(0), size.length, position);
        sources.at(sourceStarts.at(block).plus(n)).set(source);
      });
    });
    code.for('n', found, (n) => {
      marks.at(queue.at(n)).set(0);
      listed.at(queue.at(n).over(size.granule)).set(0);
    });
  });
}

export function reach(): void {
  code.describe(
    'Counts the granules at each distance from each block. With `isWritten` it also lists them, with',
    'their positions and the rows of their slices. A row at distance d is in all but the last d products.',
  );
  inParts('reachOfPart', reachOfPart);
}
