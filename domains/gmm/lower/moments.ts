// The moments of a block about the centres of some components. With the square root h of each
// responsibility, they are the Gram matrix of the rows h (x - centre) and h. A block is summed in the
// events' own type, and the blocks in f64.
import { match } from 'ts-pattern';
import {
  assign,
  binary,
  branch,
  compare,
  convert,
  declare,
  element,
  index,
  type Index,
  least,
  literal,
  math,
  minus,
  plus,
  quotient,
  remainder,
  select,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Comparison,
  Element,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { momentLayout } from '../layout.js';
import { type Moments, roundUp } from '../variant.js';
import {
  add,
  at,
  type Context,
  each,
  eachEvent,
  inLanes,
  multiply,
  range,
  readable,
  real,
  scratch,
  square,
  subtract,
  writable,
} from './context.js';

type Tiles = Extract<Moments, { kind: 'tiles' }>;

/** What a task works on. */
interface Task {
  readonly first: Variable;
  readonly end: Variable;
  /** Whether a numbered piece of the cells is this task's. */
  owns(piece: Index): Comparison[];
  root(k: Index, event: Index): Element;
  /** h (x - centre) */
  weighted(k: Index, row: Index, event: Index, root?: Expression): Expression;
  addTo(k: Index, cell: Index, value: Expression): Statement;
}

export function addMoments(context: Context): Procedure {
  const { type, dimensions, covariance, stride, block, moments, fused } = context;
  const [first, end, part, parts] = ['first', 'end', 'part', 'parts'].map((it) => variable(it));
  const [x, roots, centres] = ['x', 'roots', 'centres'].map((name) => readable(name, type));
  const sums = writable('sums', 'f64');
  const { length } = momentLayout(context, moments);
  const task: Task = {
    first,
    end,
    owns: (piece) => (fused ? [] : [compare(remainder(piece, parts), '==', part)]),
    root: (k, event) => at(roots, k, block, event),
    weighted: (k, row, event, root = task.root(k, event)) =>
      multiply(root, subtract(at(x, row, stride, event), at(centres, k, dimensions, row))),
    addTo: (k, cell, value) => assign(at(sums, k, length, cell), '+=', convert('f64', value)),
  };
  const isFull = covariance === 'full';
  return {
    name: 'add_moments',
    comment: [
      'Adds r y y^T over the block, for each component from `first` to below `end`, where r is the',
      'responsibility and y is x - centre with a 1 appended.',
    ],
    parameters: [first, end, ...(fused ? [] : [part, parts]), x, roots, centres, sums],
    body: match(moments)
      .with({ kind: 'cells' }, () => (isFull ? triangleByCells : diagonalByCells)(context, task))
      .with({ kind: 'tiles' }, (it) =>
        (isFull ? triangleByTiles : diagonalByTiles)(context, task, it),
      )
      .with({ kind: 'gemm' }, ({ rows }) => byProducts(context, task, rows))
      .exhaustive(),
  };
}

/** For each component, fills a matrix with the rows whose Gram matrix is wanted, and then zeros. */
function withRows(
  context: Context,
  task: Task,
  height: number,
  body: (k: Variable, y: ArrayVariable) => Statement[],
): Statement[] {
  const { type, dimensions, stride } = context;
  const y = writable('y', type);
  return [
    scratch(y, height * stride),
    ...range(height)
      .slice(dimensions + 1)
      .flatMap((row) =>
        eachEvent(context, (event) => [assign(at(y, row, stride, event), '=', real(context, 0))]),
      ),
    ...each('k', task.first, task.end, (k) => [
      ...inLanes(context, 'j', dimensions, (j) =>
        eachEvent(context, (event) => [
          assign(at(y, j, stride, event), '=', task.weighted(k, j, event)),
        ]),
      ),
      ...eachEvent(context, (event) => [
        assign(at(y, dimensions, stride, event), '=', task.root(k, event)),
      ]),
      ...body(k, y),
    ]),
  ];
}

/** Neighbouring cells go to one task, so that few of a GPU's warps diverge. */
const CELL_RUN = 32;

function triangleByCells(context: Context, task: Task): Statement[] {
  const { type, dimensions, stride, block, moments } = context;
  const [row, column, sum] = [variable('row'), variable('column'), variable('sum', type)];
  return withRows(context, task, dimensions + 1, (k, y) =>
    inLanes(context, 'cell', momentLayout(context, moments).length, (cell) => {
      // Row i starts at cell i (i + 1) / 2.
      const root = math('sqrt', convert('f64', plus(times(cell, 8), 1)));
      return branch(task.owns(quotient(cell, CELL_RUN)), [
        declare(row, convert('index', binary('/', subtract(root, ONE), TWO))),
        declare(column, minus(cell, quotient(times(row, plus(row, 1)), 2))),
        declare(sum, real(context, 0)),
        ...each('event', 0, block, (event) => [
          assign(sum, '+=', multiply(at(y, row, stride, event), at(y, column, stride, event))),
        ]),
        task.addTo(k, cell, sum),
      ]);
    }),
  );
}

const [ONE, TWO] = [literal('f64', 1), literal('f64', 2)];

/** A diagonal has too few cells to fill a GPU's block, so the lanes take components as well. */
function diagonalByCells(context: Context, task: Task): Statement[] {
  const { type, dimensions, block } = context;
  const [linear, quadratic, y] = ['linear', 'quadratic', 'y'].map((name) => variable(name, type));
  return inLanes(context, 'n', minus(task.end, task.first), (n) =>
    inLanes(context, 'j', dimensions + 1, (j) => {
      const k = plus(task.first, n);
      return branch(task.owns(quotient(j, CELL_RUN)), [
        declare(linear, real(context, 0)),
        declare(quadratic, real(context, 0)),
        ...each('event', 0, block, (event) => {
          const root = task.root(k, event);
          return [
            declare(y, select([compare(j, '<', dimensions)], task.weighted(k, j, event), root)),
            assign(linear, '+=', multiply(y, root)),
            assign(quadratic, '+=', square(y)),
          ];
        }),
        task.addTo(k, times(j, 2), linear),
        task.addTo(k, plus(times(j, 2), 1), quadratic),
      ]);
    }),
  );
}

/** The statements for one event, and what it adds to each cell of a tile that is not left at 0. */
type Terms = (event: Variable) => { lets: Statement[]; terms: (Expression | undefined)[] };

/**
 * Each lane keeps its own sums in registers through the whole block. A reduction would add up the
 * lanes one cell at a time. Here they are stored, and `fold` adds them for a vector of cells at once.
 */
function tileSums(
  context: Context,
  { lanes }: Tiles,
): {
  start: Statement[];
  sum(termsOf: Terms): Statement[];
  fold(task: Task, k: Index, number: Index): Statement[];
} {
  const { type, block, moments } = context;
  const { tile } = momentLayout(context, moments);
  const [partial, event] = [writable('partial', type), variable('event')];
  const inPairs = (values: Expression[]): Expression =>
    values.length === 1
      ? values[0]
      : add(inPairs(values.slice(0, values.length / 2)), inPairs(values.slice(values.length / 2)));
  const own = { ...context, lanes: lanes > 1 ? lanes : undefined };
  return {
    start: [
      scratch(partial, tile * lanes),
      ...inLanes(own, 'n', tile * lanes, (n) => [
        assign(element(partial, n), '=', real(context, 0)),
      ]),
    ],
    sum(termsOf) {
      const { lets, terms } = termsOf(event);
      const cells = terms.flatMap((term, cell) =>
        term ? { cell, term, sum: variable(`s${cell}`, type) } : [],
      );
      return inLanes(own, 'lane', lanes, (lane) => [
        ...cells.map(({ sum }) => declare(sum, real(context, 0))),
        ...each('run', 0, block / lanes, (run) => [
          declare(event, plus(times(run, lanes), lane)),
          ...lets,
          ...cells.map(({ sum, term }) => assign(sum, '+=', term)),
        ]),
        ...cells.map(({ sum, cell }) => assign(at(partial, cell, lanes, lane), '=', sum)),
      ]);
    },
    fold: (task, k, number) =>
      inLanes(own, 'cell', tile, (cell) => [
        task.addTo(
          k,
          plus(times(number, tile), cell),
          inPairs(range(lanes).map((lane) => at(partial, cell, lanes, lane))),
        ),
      ]),
  };
}

function triangleByTiles(context: Context, task: Task, tiles: Tiles): Statement[] {
  const { type, dimensions, stride } = context;
  const { side } = tiles;
  const height = roundUp(dimensions + 1, side);
  const { start, sum, fold } = tileSums(context, tiles);
  const number = variable('tile');
  const [a, b] = ['a', 'b'].map((name) => range(side).map((n) => variable(`${name}${n}`, type)));
  const body = (k: Variable, y: ArrayVariable): Statement[] => {
    const load = (values: Variable[], panel: Variable, event: Variable): Statement[] =>
      values.map((value, n) =>
        declare(value, at(y, panel, side * stride, plus(event, n * stride))),
      );
    return each('i', 0, height / side, (i) =>
      each('j', 0, plus(i, 1), (j) => [
        declare(number, plus(quotient(times(i, plus(i, 1)), 2), j)),
        ...branch(task.owns(number), [
          ...branch(
            [compare(j, '<', i)],
            sum((event) => ({
              lets: [...load(a, i, event), ...load(b, j, event)],
              terms: a.flatMap((left) => b.map((right) => multiply(left, right))),
            })),
            // Cells above the diagonal get what an earlier tile left, and nothing reads them.
            sum((event) => ({
              lets: load(a, i, event),
              terms: a.flatMap((left, row) =>
                a.map((right, column) => (column <= row ? multiply(left, right) : undefined)),
              ),
            })),
          ),
          ...fold(task, k, number),
        ]),
      ]),
    );
  };
  return [...start, ...withRows(context, task, height, body)];
}

function diagonalByTiles(context: Context, task: Task, tiles: Tiles): Statement[] {
  const { type, dimensions } = context;
  const { side } = tiles;
  const { start, sum, fold } = tileSums(context, tiles);
  const whole = Math.floor(dimensions / side);
  const root = variable('root', type);
  const tile = (k: Variable, number: Index, count: number): Statement[] => {
    const y = range(count).map((n) => variable(`y${n}`, type));
    const termsOf: Terms = (event) => ({
      lets: [
        declare(root, task.root(k, event)),
        ...y.map((it, n) =>
          declare(it, task.weighted(k, plus(times(number, side), n), event, root)),
        ),
      ],
      terms: [
        ...y.flatMap((it) => [multiply(it, root), square(it)]),
        ...(count < side ? [undefined, square(root)] : []),
      ],
    });
    return branch(task.owns(number), [...sum(termsOf), ...fold(task, k, number)]);
  };
  return [
    ...start,
    ...each('k', task.first, task.end, (k) => [
      ...(whole > 0 ? each('tile', 0, whole, (number) => tile(k, number, side)) : []),
      ...tile(k, whole, dimensions % side),
    ]),
  ];
}

function byProducts(context: Context, task: Task, rows: number): Statement[] {
  const { type, dimensions, stride, block } = context;
  const side = dimensions + 1;
  const [product, height, width] = [
    writable('product', type),
    variable('height'),
    variable('width'),
  ];
  const panel = (k: Variable, y: ArrayVariable, top: Variable): Statement[] => [
    declare(height, least(rows, minus(side, top))),
    declare(width, plus(top, height)),
    {
      kind: 'gemm',
      ...{ rows: width, columns: height, depth: index(block) },
      ...{ alpha: 1, transposeA: true, transposeB: false, accumulate: index(0) },
      a: { start: element(y, 0), stride },
      b: { start: at(y, top, stride, 0), stride },
      c: { start: element(product, 0), stride: side },
    },
    ...inLanes(context, 'i', height, (i) =>
      inLanes(context, 'j', width, (j) => [
        task.addTo(k, plus(times(plus(top, i), side), j), at(product, i, side, j)),
      ]),
    ),
  ];
  return [
    scratch(product, rows * side),
    ...withRows(context, task, side, (k, y) =>
      each('top', 0, side, (top) => branch(task.owns(quotient(top, rows)), panel(k, y, top)), rows),
    ),
  ];
}
