// A matrix product as loops, for the sizes and strides at hand. A block of A is packed into panels
// that stay in the cache, and a tile of C is summed in eight registers.
import { index } from '../../loops/build.js';
import { code } from '../../loops/builder/code.js';
import { recordProcedure } from '../../loops/builder/recording.js';
import { ArrayView, type Cell, type Operand, Value } from '../../loops/builder/values.js';
import {
  BYTES,
  type ElementType,
  type Gemm,
  type Matrix,
  type Statement,
} from '../../loops/program.js';
import { upTo } from './lanes.js';

/** A tile has two registers in each of four columns. */
const TILE = { bytes: 32, columns: 4 };
/** The packed block fits a second-level cache, and four columns of B the first. */
const BLOCK = { bytes: 2 ** 18, depth: 256, rows: 1024 };
/** The columns of A that a thin product adds in one pass. */
const UNROLLED = 4;
/** Packing takes this many columns of A at a time, so that it reads and writes whole cache lines. */
const PACKED_TOGETHER = 8;
/** With at most this many columns, packing costs more than it saves. */
const THIN = 2;

interface Strided {
  readonly start: ArrayView;
  readonly down: Value;
  readonly across: Value;
}

interface Product {
  readonly type: ElementType;
  readonly rows: Value;
  readonly columns: Value;
  readonly depth: Value;
  readonly a: Strided;
  readonly b: Strided;
  readonly c: Strided;
  readonly alpha: number;
  readonly adds: Value;
  readonly lower?: boolean;
}

const transposed = (it: Strided): Strided => ({ ...it, down: it.across, across: it.down });

const from = ({ start, down, across }: Strided, row: Operand, column: Operand): ArrayView =>
  start.from(down.times(row).plus(across.times(column)));

const at = (matrix: Strided, row: Operand, column: Operand): Cell =>
  from(matrix, row, column).at(0);

const once = (name: string, value: Value): Value =>
  value.known === undefined ? code.let(name, value) : value;

/** The call of a kernel that does the product. */
export function productCall(gemm: Gemm): Statement[] {
  const kernel = code.kernel('product', [], () => {
    const strided = ({ start, stride }: Matrix, isTransposed = false): Strided => {
      const own = {
        start: new ArrayView(start.array, start.index).held('start'),
        down: code.value(1),
        across: once('stride', new Value(index(stride))),
      };
      return isTransposed ? transposed(own) : own;
    };
    const [rows, columns, depth, adds] = [gemm.rows, gemm.columns, gemm.depth, gemm.accumulate].map(
      (size) => once('size', new Value(size)),
    );
    const [a, b] = [strided(gemm.a, gemm.transposeA), strided(gemm.b, gemm.transposeB)];
    const [c, type] = [strided(gemm.c), gemm.c.start.array.type as ElementType];
    const given = { type, rows, columns, depth, a, b, c, adds, alpha: gemm.alpha };
    const few = rows.known ?? Infinity;
    const turns =
      few < TILE.bytes / BYTES[type] && few < (columns.known ?? Infinity) && !gemm.lower;
    const it = turns ? turned(given) : { ...given, lower: gemm.lower };
    return (it.columns.known ?? Infinity) <= THIN ? thin(it) : blocked(it);
  });
  return recordProcedure(() => kernel()).statements;
}

/** The transpose of C, so that the lanes run along its longer side. */
const turned = (it: Product): Product => ({
  ...{ ...it, rows: it.columns, columns: it.rows },
  ...{ a: transposed(it.b), b: transposed(it.a), c: transposed(it.c) },
});

const scaled = (sum: Value, alpha: number): Value => (alpha === 1 ? sum : sum.times(alpha));

/** Passes over some terms of a sum at a time, and then over the rest. */
function inGroups(count: Value, add: (terms: Value[]) => void): void {
  const whole = count.minus(count.remainder(UNROLLED));
  code.for('term', { end: whole, step: UNROLLED }, (p) =>
    add(upTo(UNROLLED).map((n) => p.plus(n))),
  );
  code.for('term', { start: whole, end: count }, (p) => add([p]));
}

/** Streams through A for each column: as sums of its columns, or as dot products with its rows. */
function thin({ type, rows, columns, depth, a, b, c, alpha, adds }: Product): void {
  code.for('column', columns, (j) => {
    code.if(adds.eq(0), () => code.vector('row', rows, (i) => at(c, i, j).set(0)));
    if (a.down.known === 1)
      return inGroups(depth, (terms) => {
        const weights = terms.map((p) => code.let('weight', scaled(at(b, p, j), alpha)));
        code.vector('row', rows, (i) => {
          const products = terms.map((p, n) => at(a, i, p).times(weights[n]));
          at(c, i, j).add(products.reduce((x, y) => x.plus(y)));
        });
      });
    code.for('row', rows, (i) => {
      const sum = code.let('sum', 0, type);
      code.vector('term', depth, (p) => {
        sum.set(code.math('multiplyAdd', at(a, i, p), at(b, p, j), sum));
      });
      at(c, i, j).add(scaled(sum, alpha));
    });
  });
}

/** The side of equal blocks that are at most so long. */
function blockSide({ known }: Value, most: number, unit: number): number {
  const side = known === undefined ? most : known / Math.ceil(known / most);
  return unit * Math.ceil(side / unit);
}

/** Each block of a side, with its start and its length. */
function blocks(side: Value, step: number, body: (start: Value, length: Value) => void): void {
  if ((side.known ?? Infinity) <= step) return body(code.value(0), side);
  const isEven = (side.known ?? NaN) % step === 0;
  code.for('block', { end: side, step }, (start) =>
    body(start, isEven ? code.value(step) : code.let('length', side.minus(start).min(step))),
  );
}

function blocked(it: Product): void {
  const { type, rows, columns, depth, a, b, c, adds, lower } = it;
  const height = TILE.bytes / BYTES[type];
  const deep = blockSide(depth, BLOCK.depth, 1);
  const high = blockSide(rows, Math.min(BLOCK.rows, BLOCK.bytes / BYTES[type] / deep), height);
  const panels = code.scratch('panels', type, high * deep);
  blocks(depth, deep, (p0, terms) =>
    blocks(rows, high, (i0, some) => {
      const block = { ...a, start: from(a, i0, p0).held('a') };
      code.kernel('pack', [], () => pack(block, some, terms, panels, height))();
      const isFirst = code.let('first', adds.times(adds).plus(p0));
      blocks(lower ? columns.min(i0.plus(some)) : columns, TILE.columns, (j0, wide) => {
        const part: Product = {
          ...{ ...it, rows: some, columns: wide, depth: terms, adds: isFirst },
          b: { ...b, start: from(b, p0, j0).held('b') },
          c: { ...c, start: from(c, i0, j0).held('c') },
        };
        const first = lower ? j0.minus(i0).max(0).over(height).times(height) : 0;
        code.kernel('tiles', [], () => tiles(part, panels, first, deep))();
      });
    }),
  );
}

/** Each panel holds `height` rows, column by column. The last one repeats its last row. */
function pack(a: Strided, rows: Value, depth: Value, panels: ArrayView, height: number): void {
  const whole = rows.minus(rows.remainder(height));
  const copy = (i: Value, p: Value, row: (lane: Value) => Value): void =>
    code.vector('lane', height, (lane) =>
      panels
        .from(i.times(depth))
        .rows(height)
        .at(p, lane)
        .set(at(a, row(lane), p)),
    );
  blocks(depth, a.down.known === 1 ? PACKED_TOGETHER : BLOCK.depth, (start, count) =>
    code.for('panel', { end: whole, step: height }, (i) =>
      code.for('term', { start, end: start.plus(count) }, (p) => copy(i, p, (n) => i.plus(n))),
    ),
  );
  code.if(whole.lt(rows), () =>
    code.for('term', depth, (p) => copy(whole, p, (n) => whole.plus(n).min(rows.minus(1)))),
  );
}

/** The tiles of a few columns, from the row `first` on. At an edge, the last column is repeated. */
function tiles(it: Product, panels: ArrayView, first: Operand, mostDepth: number): void {
  const { type, rows, columns, depth, b, c, alpha, adds } = it;
  const height = TILE.bytes / BYTES[type];
  const starts = upTo(TILE.columns).map((j) => from(b, 0, columns.minus(1).min(j)).held('column'));
  let factor = (p: Value, j: number): Cell => starts[j].at(p.times(b.down));
  if (b.down.known !== 1) {
    const sliver = code.scratch('sliver', type, TILE.columns * mostDepth).rows(TILE.columns);
    code.for('term', depth, (p) => starts.forEach((_, j) => sliver.at(p, j).set(factor(p, j))));
    factor = (p, j) => sliver.at(p, j);
  }
  const edge = code.scratch('edge', type, TILE.columns * height).rows(height);
  code.for('panel', { start: first, end: rows, step: height }, (i) => {
    const panel = panels.from(i.times(depth)).held('panel').rows(height);
    const isWhole = [i.plus(height).le(rows), columns.eq(TILE.columns)];
    const store = (cell: Cell, sum: Value): void =>
      code.if(
        adds.eq(0),
        () => cell.set(scaled(sum, alpha)),
        () => cell.add(scaled(sum, alpha)),
      );
    code.vector('lane', height, (lane) => {
      const sums = starts.map(() => code.let('sum', 0, type));
      // It is not unrolled: V8 would do the loads of all its terms first, and run out of registers.
      code.for('term', depth, (p) => {
        const x = code.let('x', panel.at(p, lane));
        sums.forEach((sum, j) => sum.set(code.math('multiplyAdd', x, factor(p, j), sum)));
      });
      code.if(
        isWhole,
        () => sums.forEach((sum, j) => store(at(c, i.plus(lane), j), sum)),
        () => sums.forEach((sum, j) => edge.at(j, lane).set(sum)),
      );
    });
    const storeEdge = (): void =>
      code.for('column', columns, (j) =>
        code.for('row', rows.minus(i).min(height), (n) =>
          store(at(c, i.plus(n), j), edge.at(j, n)),
        ),
      );
    code.if(isWhole, () => undefined, storeEdge);
  });
}
