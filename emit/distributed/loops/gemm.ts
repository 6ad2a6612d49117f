// A contraction as calls of a single-threaded GEMM, which our own threads share out. One pool of
// threads then serves the whole program, and many small products run in parallel as well as one large.
import {
  type ArrayView,
  code,
  type MatrixProduct,
  type Operand,
  type Value,
} from '../../loops/index.js';
import { product } from '../layout.js';
import type { Scope } from './kernels.js';
import { dealOut, withPrivateSums } from './private-sums.js';
import { type Product, stridesOf } from './tasks.js';

/** Fewer multiplications than this take less time than waking the threads. */
const PARALLEL_MULTIPLICATIONS = 2 ** 19;
/** With this many products, threads get about equal shares without cutting any. */
const ENOUGH_PRODUCTS = 256;
/** The columns of a triangle are dealt out in this many parts of equal area. */
const TRIANGLE_PARTS = 240;
/** The columns that are mirrored together, whose cache lines then serve several rows. */
const MIRROR_TILE = 32;
/** Fewer elements than this are mirrored by one thread. */
const PARALLEL_MIRRORING = 2 ** 16;

type Side = 'rows' | 'columns' | 'summed';

/** A piece of one side of the product. */
interface Cut {
  readonly side: Side;
  readonly start: Value;
  readonly length: Value;
}

type Pieces = (first: Value, last: Value, work: (product: Value, cut: Cut) => void) => void;

export function gemmLoops(task: Product, scope: Scope): void {
  productLoops(task, scope);
  if (task.symmetric) mirrorLoops(task, scope);
}

/** The indices that have a product for each of their values. */
export function loopedOf({ extents, runs, target }: Product): Record<'kept' | 'summed', number[]> {
  const looped = runs.loops.filter((n) => extents[n] > 1);
  const kept = looped.filter((n) => target.indices.includes(n));
  return { kept, summed: looped.filter((n) => !kept.includes(n)) };
}

/** The product at these values of some indices, for an array that is laid out as the target. */
export function productAt(
  task: Product,
  { arrayOf, sizes }: Scope,
  into: ArrayView,
  places: readonly (readonly [index: number, Value])[],
): MatrixProduct {
  const { extents, runs, coefficient: alpha } = task;
  const three = [runs.rows, runs.columns, runs.summed];
  const [a, b, c] = [task.a, task.b, task.target].map((view, n) => {
    const strides = stridesOf(view, extents);
    const origin = n === 2 ? into : arrayOf(view.buffer);
    const start = places.reduce(
      (at, [index, by]) => at.from(by.times(sizes.stride(view, index))),
      origin,
    );
    // One of a matrix's two sides has the stride 1, and it lacks the third.
    const along = three.map(([index]) => index);
    return start.rows(sizes.stride(view, along.sort((x, y) => strides[y] - strides[x])[0]));
  });
  const [rows, columns, depth] = three.map((run) => sizes.product(run.map((n) => extents[n])));
  const { transposeA, transposeB } = runs;
  return { rows, columns, depth, alpha, a, transposeA, b, transposeB, c };
}

function productLoops(task: Product, scope: Scope): void {
  const { arrayOf, spare, sizes } = scope;
  const { extents, runs, target, accumulate, symmetric } = task;
  const size = (indices: readonly number[]): number => product(indices.map((n) => extents[n]));
  /** The same at run time. */
  const count = (indices: readonly number[]): Value =>
    sizes.product(indices.map((n) => extents[n]));
  const sides = { rows: size(runs.rows), columns: size(runs.columns), summed: size(runs.summed) };
  const { kept, summed } = loopedOf(task);
  const result = arrayOf(target.buffer);

  /** Each index of a list, the first fastest, with its value at a count through them all. */
  const placesOf = (counter: Value, indices: readonly number[]): [number, Value][] =>
    indices.map((n, position) => {
      const passed = counter.over(count(indices.slice(0, position)));
      return [n, position + 1 < indices.length ? passed.remainder(count([n])) : passed];
    });

  /** One product. `block` counts through the indices that are kept, and `pass` through the others. */
  function gemm(into: ArrayView, adds: Operand, block: Value, pass: Value, cut?: Cut): void {
    const places = [...placesOf(block, kept), ...placesOf(pass, summed)];
    if (cut) places.push([runs[cut.side][0], cut.start]);
    const whole = productAt(task, scope, into, places);
    const length = (side: Side): Operand => (cut?.side === side ? cut.length : count(runs[side]));
    const [rows, columns, depth] = [length('rows'), length('columns'), length('summed')];
    const all = { ...whole, rows, columns, depth, accumulate: adds };
    const { a, c } = all;
    if (!symmetric) return code.gemm(all);
    if (cut?.side !== 'columns') return code.gemm({ ...all, lower: true });
    // Some columns of a triangle are a smaller triangle, and a rectangle below it.
    const from = (row: Value): Pick<typeof all, 'a' | 'c'> => ({
      a: a.from(row.times(sizes.stride(task.a, runs.rows[0]))),
      c: c.from(row),
    });
    const end = cut.start.plus(cut.length);
    code.gemm({ ...all, ...from(cut.start), rows: columns, lower: true });
    code.if(end.lt(rows), () =>
      code.gemm({ ...all, ...from(end), rows: code.value(rows).minus(end) }),
    );
  }
  const over = (name: string, indices: readonly number[], body: (counter: Value) => void): void =>
    indices.length > 0 ? code.for(name, count(indices), body) : body(code.value(0));
  const allPasses = (block: Value, cut?: Cut): void =>
    over('pass', summed, (pass) => gemm(result, accumulate ? 1 : pass, block, pass, cut));

  if (spare.isAlone || product(extents) < PARALLEL_MULTIPLICATIONS)
    return over('block', kept, allPasses);
  if (size(kept) >= ENOUGH_PRODUCTS) return code.parallel('block', count(kept), allPasses);

  // Threads that cut the rows or the columns each pack the whole other factor. Those that cut the
  // sum each write a whole result.
  const longer = sides.rows > sides.columns ? 'rows' : 'columns';
  if (sides.summed * size(summed) > 8 * sides[longer] * size(kept) ** 2) {
    const [units, pieces] = cutting('summed', sides.summed, count(runs.summed), count(summed));
    const add = (first: Value, last: Value, copy: ArrayView): void =>
      pieces(first, last, (pass, cut) =>
        over('block', kept, (block) => gemm(copy, 1, block, pass, cut)),
      );
    const { length, shape } = target.buffer;
    const typical = Math.ceil(sides.summed / unitFor(sides.summed)) * size(summed);
    const actual = { length: sizes.product(shape), units };
    if (withPrivateSums({ target: result, length, accumulate, units: typical, actual, add }, spare))
      return;
  }
  if (symmetric) {
    const [parts, side] = [code.value(TRIANGLE_PARTS), count(runs.columns)];
    return void dealOut(parts, parts, (first, last) => {
      const start = code.let('start', triangleColumn(side, first));
      const length = code.let('length', triangleColumn(side, last).minus(start));
      code.if(length.gt(0), () =>
        over('block', kept, (block) => allPasses(block, { side: 'columns', start, length })),
      );
    });
  }
  const [units, pieces] = cutting(longer, sides[longer], count(runs[longer]), count(kept));
  dealOut(units, units, (first, last) => pieces(first, last, allPasses));
}

/** The column of a lower triangle before which so many of its parts lie. */
function triangleColumn(side: Value, parts: Value): Value {
  const left = code.value(TRIANGLE_PARTS).minus(parts).to('f64').over(TRIANGLE_PARTS);
  return side.minus(code.math('sqrt', left).times(side.to('f64')).to('index'));
}

/** Copies the lower triangle of each product to its upper one. */
function mirrorLoops(task: Product, { arrayOf, sizes, spare }: Scope): void {
  const { extents, runs, target } = task;
  const side = sizes.product(runs.rows.map((n) => extents[n]));
  const isShared = !spare.isAlone && target.buffer.length >= PARALLEL_MIRRORING;
  const loop = isShared ? code.parallel : code.for;
  const tiles = { end: side, step: MIRROR_TILE, ...(isShared && { balance: 'dynamic' as const }) };
  const mirror = (matrix: ArrayView, [index, ...others]: readonly number[]): void => {
    if (index !== undefined) {
      const stride = sizes.stride(target, index);
      return loop('block', sizes.product([extents[index]]), (block) =>
        mirror(matrix.from(block.times(stride)), others),
      );
    }
    loop('tile', tiles, (start) =>
      code.for('row', { start, end: side }, (row) =>
        code.vector('column', { start, end: start.plus(MIRROR_TILE).min(row) }, (column) =>
          matrix.at(row, column).set(matrix.at(column, row)),
        ),
      ),
    );
  };
  const { kept } = loopedOf(task);
  mirror(arrayOf(target.buffer).rows(sizes.stride(target, runs.columns[0])), kept);
}

const unitFor = (extent: number): number => (extent >= 768 ? 24 : extent >= 64 ? 8 : 2);

/**
 * Lays one side of `count` products end to end, in units that suit the BLAS's kernels. A thread's
 * share of the units is then whole products, but for its two ends.
 */
function cutting(side: Side, typical: number, extent: Value, count: Value): [units: Value, Pieces] {
  const unit = unitFor(typical);
  const each = extent.plus(unit - 1).over(unit);
  const isSingle = count.known === 1;
  const pieces: Pieces = (first, last, work) => {
    const piece = (counter: Value): void => {
      const passed = counter.times(each);
      const start = code.let('start', (isSingle ? first : first.minus(passed).max(0)).times(unit));
      const length = code.let('length', last.minus(passed).times(unit).min(extent).minus(start));
      work(counter, { side, start, length });
    };
    if (isSingle) return piece(code.value(0));
    const products = { start: first.over(each), end: last.plus(each.minus(1)).over(each) };
    code.for(side === 'summed' ? 'pass' : 'block', products, piece);
  };
  return [each.times(count), pieces];
}
