// A contraction as calls of a single-threaded GEMM, which our own threads share out. One pool of
// threads then serves the whole program, and many small products run in parallel as well as one large.
import {
  declare,
  element,
  type Index,
  index,
  least,
  loops,
  minus,
  most,
  plus,
  quotient,
  remainder,
  times,
  variable,
} from '../../loops/build.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  Gemm,
  Statement,
  Variable,
} from '../../loops/program.js';
import { product } from '../layout.js';
import { dealOut, type Spare, withPrivateSums } from './private-sums.js';
import { type Buffer, type Product, stridesOf } from './tasks.js';

/** Fewer multiplications than this take less time than waking the threads. */
const PARALLEL_MULTIPLICATIONS = 2 ** 19;
/** With this many products, threads get about equal shares without cutting any. */
const ENOUGH_PRODUCTS = 256;

type Side = 'rows' | 'columns' | 'summed';

/** A piece of one side of the product. */
interface Cut {
  readonly side: Side;
  readonly start: Expression;
  readonly length: Expression;
}

export function gemmLoops(
  task: Product,
  arrayOf: (buffer: Buffer) => ArrayVariable,
  spare: Spare,
): Statement[] {
  const { extents, runs, target, accumulate } = task;
  const size = (indices: readonly number[]): number => product(indices.map((n) => extents[n]));
  const sides = { rows: size(runs.rows), columns: size(runs.columns), summed: size(runs.summed) };
  const looped = runs.loops.filter((n) => extents[n] > 1);
  const kept = looped.filter((n) => target.indices.includes(n));
  const summed = looped.filter((n) => !kept.includes(n));
  const [block, pass] = [variable('block'), variable('pass')];
  const result = element(arrayOf(target.buffer), 0);

  /** The product for the values of `block` and `pass`, which count through the looped indices. */
  function gemm(c: Element, adds: Index, cut?: Cut): Gemm {
    const [a, b, into] = [task.a, task.b, target].map((view, n) => {
      const strides = stridesOf(view, extents);
      const along = (side: Side): number => strides[runs[side][0]];
      const origin = n === 2 ? c : element(arrayOf(view.buffer), 0);
      const offsets = [
        ...offsetsOf(block, kept, extents, strides),
        ...offsetsOf(pass, summed, extents, strides),
        cut ? times(along(cut.side), cut.start) : 0,
      ];
      // One of a matrix's two sides has the stride 1, and it lacks the third.
      const stride = Math.max(along('rows'), along('columns'), along('summed'));
      return { start: element(origin.array, offsets.reduce(plus, origin.index)), stride };
    });
    const length = (side: Side): Expression =>
      cut?.side === side ? cut.length : index(sides[side]);
    return {
      kind: 'gemm',
      rows: length('rows'),
      columns: length('columns'),
      depth: length('summed'),
      alpha: task.coefficient,
      a,
      transposeA: runs.transposeA,
      b,
      transposeB: runs.transposeB,
      c: into,
      accumulate: index(adds),
    };
  }
  const over = (counter: Variable, indices: readonly number[], body: Statement[]): Statement[] =>
    indices.length > 0 ? loops([{ counter, end: size(indices) }], body) : body;
  const allPasses = (cut?: Cut): Statement[] =>
    over(pass, summed, [gemm(result, accumulate ? 1 : summed.length > 0 ? pass : 0, cut)]);

  if (product(extents) < PARALLEL_MULTIPLICATIONS) return over(block, kept, allPasses());
  if (size(kept) >= ENOUGH_PRODUCTS)
    return loops([{ counter: block, end: size(kept), schedule: 'parallel' }], allPasses());

  // Threads that cut the rows or the columns each pack the whole other factor. Those that cut the
  // sum each write a whole result.
  const longer = sides.rows > sides.columns ? 'rows' : 'columns';
  if (sides.summed * size(summed) > 8 * sides[longer] * size(kept) ** 2) {
    const { units, pieces } = cutting('summed', sides.summed, pass, size(summed));
    const add = (first: Expression, last: Expression, copy: Element): Statement[] =>
      pieces(first, last, (cut) => over(block, kept, [gemm(copy, 1, cut)]));
    const sum = { target: result.array, length: target.buffer.length, accumulate, units, add };
    const shared = withPrivateSums(sum, spare);
    if (shared) return shared;
  }
  const { units, pieces } = cutting(longer, sides[longer], block, size(kept));
  return dealOut(units, units, (first, last) => pieces(first, last, allPasses)).statements;
}

/** Where a counter through some indices, the first fastest, puts an array with these strides. */
function offsetsOf(
  counter: Expression,
  indices: readonly number[],
  extents: readonly number[],
  strides: readonly number[],
): Expression[] {
  return indices.map((n, position) => {
    const passed = quotient(counter, product(indices.slice(0, position).map((m) => extents[m])));
    return times(
      strides[n],
      position + 1 < indices.length ? remainder(passed, extents[n]) : passed,
    );
  });
}

/**
 * Lays one side of `count` products end to end, in units that suit the BLAS's kernels. A thread's
 * share of the units is then whole products, but for its two ends.
 */
function cutting(
  side: Side,
  extent: number,
  counter: Variable,
  count: number,
): {
  units: number;
  pieces(first: Expression, last: Expression, work: (cut: Cut) => Statement[]): Statement[];
} {
  const unit = extent >= 768 ? 24 : extent >= 64 ? 8 : 2;
  const each = Math.ceil(extent / unit);
  return {
    units: each * count,
    pieces(first, last, work) {
      const [start, length] = [variable('start'), variable('length')];
      const passed = count > 1 ? times(counter, each) : 0;
      const from = count > 1 ? most(minus(first, passed), 0) : first;
      const body = [
        declare(start, times(from, unit)),
        declare(length, minus(least(times(minus(last, passed), unit), extent), start)),
        ...work({ side, start, length }),
      ];
      if (count === 1) return body;
      const end = quotient(plus(last, each - 1), each);
      return loops([{ counter, start: quotient(first, each), end }], body);
    },
  };
}
