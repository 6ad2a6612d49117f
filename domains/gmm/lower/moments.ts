// The moments of a block about the centres of some components. With the square root h of each
// responsibility, they are the Gram matrix of the rows h (x - centre) and h. A block is summed in the
// events' own type, and the blocks in f64.
import { match } from 'ts-pattern';
import type { ArrayView, LoopKernel, Operand, Value } from '../../../emit/loops/index.js';
import { code } from '../../../emit/loops/index.js';
import { momentLayout } from '../layout.js';
import { type Moments, roundUp } from '../variant.js';
import { type Context, eachEvent, inLanes, range, square } from './context.js';

type Tiles = Extract<Moments, { kind: 'tiles' }>;

/** What a task works on. */
interface Task extends Context {
  readonly components: Record<'start' | 'end', Value>;
  readonly roots: ArrayView;
  readonly sums: ArrayView;
  /** Runs a body if a numbered piece of the cells is this task's. */
  ifOwn(piece: Value, body: () => void): void;
  /** h (x - centre) */
  weighted(k: Value, row: Operand, event: Value, root?: Value): Value;
}

export function addMoments(context: Context): LoopKernel {
  const { type, dimensions, covariance, stride, block, moments, fused } = context;
  const [start, end, part, parts] = ['first', 'end', 'part', 'parts'].map((it) =>
    code.variable(it),
  );
  const x = code.input('x', type).rows(stride);
  const roots = code.input('roots', type).rows(block);
  const centres = code.input('centres', type).rows(dimensions);
  const sums = code.array('sums', 'f64').rows(momentLayout(context, moments).length);
  const task: Task = {
    ...context,
    components: { start, end },
    roots,
    sums,
    ifOwn: (piece, body) => code.if(fused || piece.remainder(parts).eq(part), body),
    weighted: (k, row, event, root = roots.at(k, event)) =>
      root.times(x.at(row, event).minus(centres.at(k, row))),
  };
  const isFull = covariance === 'full';
  return code.kernel('add_moments', [start, end, part, parts, x, roots, centres, sums], () => {
    code.describe(
      'Adds r y y^T over the block, for each component from `first` to below `end`, where r is the',
      'responsibility and y is x - centre with a 1 appended.',
    );
    match(moments)
      .with({ kind: 'cells' }, () => (isFull ? triangleByCells : diagonalByCells)(task))
      .with({ kind: 'tiles' }, (it) => (isFull ? triangleByTiles : diagonalByTiles)(task, it))
      .with({ kind: 'gemm' }, ({ rows }) => byProducts(task, rows))
      .exhaustive();
  });
}

/** For each component, fills a matrix with the rows whose Gram matrix is wanted, and then zeros. */
function withRows(task: Task, height: number, body: (k: Value, y: ArrayView) => void): void {
  const { type, dimensions, stride } = task;
  const y = code.scratch('y', type, height * stride).rows(stride);
  for (let row = dimensions + 1; row < height; row++)
    eachEvent(task, (event) => y.at(row, event).set(0));
  code.for('k', task.components, (k) => {
    inLanes(task, 'j', dimensions, (j) =>
      eachEvent(task, (event) => y.at(j, event).set(task.weighted(k, j, event))),
    );
    eachEvent(task, (event) => y.at(dimensions, event).set(task.roots.at(k, event)));
    body(k, y);
  });
}

/** Neighbouring cells go to one task, so that few of a GPU's warps diverge. */
const CELL_RUN = 32;

/** The cells of a triangle above a row. */
const cellsAbove = (row: Value): Value => row.times(row.plus(1)).over(2);

const triangleByCells = (task: Task): void =>
  withRows(task, task.dimensions + 1, (k, y) =>
    inLanes(task, 'cell', momentLayout(task, task.moments).length, (cell) =>
      task.ifOwn(cell.over(CELL_RUN), () => {
        const root = code.math('sqrt', cell.times(8).plus(1).to('f64'));
        const row = code.let('row', root.minus(1).over(2), 'index');
        const column = code.let('column', cell.minus(cellsAbove(row)));
        const sum = code.let('sum', 0, task.type);
        code.for('event', task.block, (n) => sum.add(y.at(row, n).times(y.at(column, n))));
        task.sums.at(k, cell).add(sum);
      }),
    ),
  );

/** A diagonal has too few cells to fill a GPU's block, so the lanes take components as well. */
function diagonalByCells(task: Task): void {
  const { type, dimensions, block, components, sums } = task;
  inLanes(task, 'n', components.end.minus(components.start), (n) =>
    inLanes(task, 'j', dimensions + 1, (j) =>
      task.ifOwn(j.over(CELL_RUN), () => {
        const k = components.start.plus(n);
        const [linear, quadratic] = [code.let('linear', 0, type), code.let('quadratic', 0, type)];
        code.for('event', block, (event) => {
          const root = task.roots.at(k, event);
          const y = code.let('y', code.select(j.lt(dimensions), task.weighted(k, j, event), root));
          linear.add(y.times(root));
          quadratic.add(square(y));
        });
        sums.at(k, j.times(2)).add(linear);
        sums.at(k, j.times(2).plus(1)).add(quadratic);
      }),
    ),
  );
}

interface TileSums {
  /** @param termsOf What an event adds to each of the cells. */
  sum(cells: readonly number[], termsOf: (event: Value) => Value[]): void;
  fold(k: Value, number: Value): void;
}

/**
 * Each lane keeps its own sums in registers through the whole block. A reduction would add up the
 * lanes one cell at a time. Here they are stored, and `fold` adds them for a vector of cells at once.
 */
function tileSums(task: Task, { lanes }: Tiles): TileSums {
  const { type, block, moments, sums } = task;
  const { tile } = momentLayout(task, moments);
  const own = { ...task, lanes: lanes > 1 ? lanes : undefined };
  const partial = code.scratch('partial', type, tile * lanes).rows(lanes);
  inLanes(own, 'n', tile * lanes, (n) => partial.at(n).set(0));
  const inPairs = (cell: Value, first: number, count: number): Value =>
    count === 1
      ? partial.at(cell, first)
      : inPairs(cell, first, count / 2).plus(inPairs(cell, first + count / 2, count / 2));
  return {
    sum: (cells, termsOf) =>
      inLanes(own, 'lane', lanes, (lane) => {
        const held = cells.map((cell) => code.let(`s${cell}`, 0, type));
        code.for('run', block / lanes, (run) => {
          const event = code.let('event', run.times(lanes).plus(lane));
          termsOf(event).forEach((term, n) => held[n].add(term));
        });
        cells.forEach((cell, n) => partial.at(cell, lane).set(held[n]));
      }),
    fold: (k, number) =>
      inLanes(own, 'cell', tile, (cell) =>
        sums.at(k, number.times(tile).plus(cell)).add(inPairs(cell, 0, lanes)),
      ),
  };
}

function triangleByTiles(task: Task, tiles: Tiles): void {
  const { dimensions, stride } = task;
  const { side } = tiles;
  const height = roundUp(dimensions + 1, side);
  const { sum, fold } = tileSums(task, tiles);
  withRows(task, height, (k, y) => {
    const panels = y.rows(side * stride);
    const load = (name: string, panel: Value, event: Value): Value[] =>
      range(side).map((n) => code.let(`${name}${n}`, panels.at(panel, event.plus(n * stride))));
    // Cells above the diagonal get what an earlier tile left, and nothing reads them.
    const tile = (i: Value, j: Value) => (): void => {
      const cells = range(side * side).filter((cell) => i !== j || cell % side <= cell / side);
      sum(cells, (event) => {
        const a = load('a', i, event);
        const b = i === j ? a : load('b', j, event);
        return cells.map((cell) => a[Math.floor(cell / side)].times(b[cell % side]));
      });
    };
    code.for('i', height / side, (i) =>
      code.for('j', i.plus(1), (j) => {
        const number = code.let('tile', cellsAbove(i).plus(j));
        task.ifOwn(number, () => {
          code.if(j.lt(i), tile(i, j), tile(i, i));
          fold(k, number);
        });
      }),
    );
  });
}

function diagonalByTiles(task: Task, tiles: Tiles): void {
  const { dimensions } = task;
  const { side } = tiles;
  const { sum, fold } = tileSums(task, tiles);
  const whole = Math.floor(dimensions / side);
  const tile = (k: Value, number: Value, count: number): void =>
    task.ifOwn(number, () => {
      // The last tile ends with the row h, of which only the square is wanted.
      const isLast = count < side;
      sum([...range(2 * count), ...(isLast ? [2 * count + 1] : [])], (event) => {
        const root = code.let('root', task.roots.at(k, event));
        const terms = range(count).flatMap((n) => {
          const y = code.let(`y${n}`, task.weighted(k, number.times(side).plus(n), event, root));
          return [y.times(root), square(y)];
        });
        return isLast ? [...terms, square(root)] : terms;
      });
      fold(k, number);
    });
  code.for('k', task.components, (k) => {
    if (whole > 0) code.for('tile', whole, (number) => tile(k, number, side));
    tile(k, code.value(whole), dimensions % side);
  });
}

function byProducts(task: Task, rows: number): void {
  const side = task.dimensions + 1;
  const c = code.scratch('product', task.type, rows * side).rows(side);
  withRows(task, side, (k, y) =>
    code.for('top', { end: side, step: rows }, (top) =>
      task.ifOwn(top.over(rows), () => {
        const height = code.let('height', code.value(side).minus(top).min(rows));
        const width = code.let('width', top.plus(height));
        const [a, b] = [y, y.from(top, 0)];
        code.gemm({ rows: width, columns: height, depth: task.block, a, b, c, transposeA: true });
        inLanes(task, 'i', height, (i) =>
          inLanes(task, 'j', width, (j) =>
            task.sums.at(k, top.plus(i).times(side).plus(j)).add(c.at(i, j)),
          ),
        );
      }),
    ),
  );
}
