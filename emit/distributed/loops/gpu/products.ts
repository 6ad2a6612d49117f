// A contraction as whole products in a parallel nest, which a GPU's BLAS takes as one batch.
import { type ArrayView, code, type Value } from '../../../loops/index.js';
import { product } from '../../layout.js';
import { loopedOf, productAt } from '../gemm.js';
import type { Scope } from '../kernels.js';
import type { Product } from '../tasks.js';
import { evenly } from './blocking.js';
import { nestOnGrid } from './grid.js';

/** A batch with this many elements in its results fills a GPU. */
const FULL_BATCH = 2 ** 22;
/** A smaller triangle has too few tiles for a GPU, and SYRK does not cut the sum as GEMM does. */
const LEAST_TRIANGLE = 512;
const MIRROR_TILE = 32;

type Places = readonly (readonly [index: number, Value])[];

export function productsOnGrid(task: Product, scope: Scope): void {
  const { extents, runs, target, accumulate } = task;
  const { kept, summed } = loopedOf(task);
  const [result, { length }] = [scope.arrayOf(target.buffer), target.buffer];
  const side = product(runs.rows.map((n) => extents[n]));
  if (task.symmetric && kept.length + summed.length === 0 && side >= LEAST_TRIANGLE) {
    const whole = productAt(task, scope, result, []);
    code.gemm({ ...whole, lower: true });
    return mirror(whole.c, side);
  }

  // Products that add to one result cannot be in one batch. So each gets a copy of its own, as far as
  // the batch is too small without them.
  let copies = 1;
  const widths = summed.map((n) => {
    const width = evenly(extents[n], FULL_BATCH / length / copies);
    copies *= width;
    return width;
  });
  const into = copies > 1 ? code.scratch('partial', result.type, copies * length) : result;

  function batch(depth: number, starts: readonly Value[], places: Places, copy: ArrayView): void {
    if (depth === starts.length + kept.length) {
      const isLater = starts.reduce((sum, start) => sum.plus(start), code.value(0));
      const adds = accumulate && copies === 1 ? 1 : isLater;
      return code.gemm({ ...productAt(task, scope, copy, places), accumulate: adds });
    }
    const index = [...summed, ...kept][depth];
    const next = (place: Value, own = copy): void =>
      batch(depth + 1, starts, [...places, [index, place]], own);
    if (depth >= starts.length) return code.parallel('block', extents[index], next);
    const [start, width] = [starts[depth], widths[depth]];
    if (width === 1) return next(start);
    const left =
      extents[index] % width ? code.value(extents[index]).minus(start).min(width) : width;
    const stride = length * product(widths.slice(0, depth));
    code.parallel('copy', left, (n) => next(start.plus(n), copy.from(n.times(stride))));
  }
  function passes(starts: readonly Value[]): void {
    if (starts.length === summed.length) return batch(0, starts, [], into);
    const [end, step] = [extents[summed[starts.length]], widths[starts.length]];
    if (step === end) passes([...starts, code.value(0)]);
    else code.for('pass', { end, step }, (start) => passes([...starts, start]));
  }
  passes([]);
  if (copies === 1) return;
  const dimensions = [
    { extent: length, strides: [1, 1] },
    { extent: copies, strides: [0, length] },
  ];
  nestOnGrid({ dimensions, target: result, operands: [into], accumulate, value: ([it]) => it });
}

/** Copies the lower triangle to the upper one, through tiles whose rows start on different banks. */
function mirror(matrix: ArrayView, side: number): void {
  const tiles = { end: side, step: MIRROR_TILE };
  const overTile = (body: (slow: Value, fast: Value) => void): void =>
    code.vector('i', MIRROR_TILE, (i) => code.vector('j', MIRROR_TILE, (j) => body(i, j)));
  code.parallel('left', tiles, (left) =>
    code.parallel('top', tiles, (top) =>
      code.if(left.le(top), () => {
        const width = MIRROR_TILE + 1;
        const tile = code.scratch('tile', matrix.type, MIRROR_TILE * width).rows(width);
        const below = (i: Value, j: Value, move: (column: Value, row: Value) => void): void => {
          const [column, row] = [left.plus(i), top.plus(j)];
          code.if([column.lt(row), row.lt(side)], () => move(column, row));
        };
        overTile((i, j) => below(i, j, (column, row) => tile.at(i, j).set(matrix.at(column, row))));
        overTile((j, i) => below(i, j, (column, row) => matrix.at(row, column).set(tile.at(i, j))));
      }),
    ),
  );
}
