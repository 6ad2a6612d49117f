// The product of one slice with a vector, for each shape of register tile.
import {
  assign,
  convert,
  declare,
  element,
  type Index,
  loadIndex,
  plus,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type { ArrayVariable, Expression, Statement } from '../../../emit/loops/program.js';
import { LANES, type Tile, valuesPerTile } from '../variant.js';
import { array, count, each, inLanes, prefetch, product, real, scratch } from './phrases.js';

export const sliceStarts = array('sliceStarts', 'i32');
export const columns = array('columns', 'i32');

export interface SliceCode {
  /** Stands once before all slices. */
  readonly declarations: readonly Statement[];
  /** Leaves the sums of a slice's rows in registers. Each starts from `initial`. */
  multiply(
    slice: Expression,
    initial: (row: Index) => Expression,
    x: (column: Index) => Expression,
  ): Statement[];
  /** Runs `body` for each row of the slice, with its sum. */
  forRows(body: (row: Index, sum: Expression) => Statement[]): Statement[];
}

/** How many values ahead the tiles are fetched. */
const AHEAD = 256;

const [at, lane, column] = ['tile', 'lane', 'column'].map((name) => variable(name));

const forTiles = (slice: Expression, body: readonly Statement[]): Statement[] =>
  each(at, loadIndex(sliceStarts, slice), loadIndex(sliceStarts, plus(slice, 1)), body);

/** @param hasLanes Whether the target has vector registers. */
export function sliceCode(tile: Tile, values: ArrayVariable, hasLanes: boolean): SliceCode {
  const { kind, height, width } = tile;
  const value = (offset: Index): Expression =>
    convert('f64', element(values, plus(times(at, valuesPerTile(tile)), offset)));
  const first = kind === 'gathered' ? [] : [declare(column, loadIndex(columns, at))];
  const columnOf = (row: Index): Expression =>
    kind === 'gathered' ? loadIndex(columns, plus(times(at, height), row)) : plus(column, row);

  const ahead = prefetch(values, plus(times(at, valuesPerTile(tile)), AHEAD), valuesPerTile(tile));

  // Gathered tiles keep scalar sums: on many processors a gather is slower than its loads one by one.
  if (hasLanes && kind === 'diagonal') {
    const sums = array('sums', 'f64', true);
    const forLanes = (body: readonly Statement[]): Statement[] => inLanes(lane, 0, LANES, body);
    return {
      declarations: [scratch(sums, LANES)],
      multiply: (slice, initial, x) => [
        ...forLanes([assign(element(sums, lane), '=', initial(lane))]),
        ...forTiles(slice, [
          ahead,
          ...first,
          ...forLanes([assign(element(sums, lane), '+=', product(value(lane), x(columnOf(lane))))]),
        ]),
      ],
      forRows: (body) => forLanes(body(lane, element(sums, lane))),
    };
  }

  const sums = count(height).map((row) => real(`sum${row}`));
  const terms = (x: (column: Index) => Expression): Statement[] =>
    kind === 'dense'
      ? count(width).flatMap((across) => {
          const shared = real(`x${across}`);
          return [
            declare(shared, x(plus(column, across))),
            ...sums.map((sum, row) =>
              assign(sum, '+=', product(value(across * height + row), shared)),
            ),
          ];
        })
      : sums.map((sum, row) => assign(sum, '+=', product(value(row), x(columnOf(row)))));
  return {
    declarations: [],
    multiply: (slice, initial, x) => [
      ...sums.map((sum, row) => declare(sum, initial(row))),
      ...forTiles(slice, [...(height > 1 ? [ahead] : []), ...first, ...terms(x)]),
    ],
    forRows: (body) => sums.flatMap((sum, row) => body(row, sum)),
  };
}
