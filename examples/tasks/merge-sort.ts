// Merge sort, as a recursion whose results travel only through events.
//
// `sort` owes a sorted block, and makes none: it creates the tasks that will, and hands its debt on to
// the last of them. A run is freed once it is merged, so all runs together stay within a few times the
// input. The search chooses the tile, and with it where the recursion ends.
import type { DenseArray } from 'eggwright/emit';
import { type Block, defineTasks, reads, writes } from 'eggwright/tasks';
import { noise } from './noise.js';

/** Merges `a[i..iEnd)` and `b[j..jEnd)` into `to`, from `first` on. */
function mergeInto(
  to: Block<1>,
  first: number,
  [a, i, iEnd]: [Block<1>, number, number],
  [b, j, jEnd]: [Block<1>, number, number],
): void {
  const end = first + (iEnd - i) + (jEnd - j);
  for (let k = first; k < end; k++) {
    if (j === jEnd || (i < iEnd && a[i] <= b[j])) to[k] = a[i++];
    else to[k] = b[j++];
  }
}

export const mergeSort = defineTasks({
  name: 'mergeSort',
  constants: { mergeInto },
  ranges: { n: {} },
  arrays: {
    x: { axes: ['n'], role: 'input' },
    sorted: { axes: ['n'], role: 'output' },
  },
  tasks: {
    sort: {
      takes: { first: 'integer', end: 'integer' },
      returns: true,
      run({ first, end }, { arrays: { x }, create }) {
        if (end - first === 1) return create.sortTile({ x: x.tile(first) });
        const middle = (first + end) >> 1;
        const left = create.sort({ first, end: middle });
        const right = create.sort({ first: middle, end });
        return create.merge({ left, right });
      },
    },
    merge: {
      takes: { left: reads(1), right: reads(1) },
      returns: true,
      run({ left, right }, { constants: { mergeInto }, block }) {
        const run = block([left.length + right.length]);
        mergeInto(run, 0, [left, 0, left.length], [right, 0, right.length]);
        return run;
      },
    },
    // Each pass merges neighbouring runs from one block into the other.
    sortTile: {
      takes: { x: reads(1) },
      returns: true,
      run({ x }, { constants: { mergeInto }, block }) {
        const n = x.length;
        const run = block([n]);
        const spare = block([n]);
        const mergeAll = (from: Block<1>, to: Block<1>, width: number): void => {
          for (let first = 0; first < n; first += 2 * width) {
            const [middle, end] = [Math.min(first + width, n), Math.min(first + 2 * width, n)];
            mergeInto(to, first, [from, first, middle], [from, middle, end]);
          }
        };
        for (let i = 0; i < n; i++) run[i] = x[i];
        let passes = 0;
        while (2 ** passes < n) passes++;
        for (let pass = 0; pass < passes; pass++) {
          // A step that is plainly positive makes a counted loop, with integers.
          const width = Math.max(1, 1 << pass);
          if (pass % 2 === 0) mergeAll(run, spare, width);
          else mergeAll(spare, run, width);
        }
        return passes % 2 === 0 ? run : spare;
      },
    },
    keep: {
      takes: { all: reads(1), sorted: writes(1) },
      run({ all, sorted }) {
        for (let i = 0; i < sorted.length; i++) sorted[i] = all[sorted.start[0] + i];
      },
    },
  },
  main({ ranges: { n }, arrays: { sorted }, create }) {
    const all = create.sort({ first: 0, end: n.tiles });
    for (let t = 0; t < n.tiles; t++) create.keep({ all, sorted: sorted.tile(t) });
  },
});

export function sortProblem(n: number): { ranges: { n: number }; inputs: { x: DenseArray } } {
  const next = noise(3);
  return { ranges: { n }, inputs: { x: { shape: [n], data: new Float64Array(n).map(next) } } };
}
