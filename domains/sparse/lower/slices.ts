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
import { array, clear, count, each, inLanes, product, real, scratch, ZERO } from './phrases.js';

export const sliceStarts = array('sliceStarts', 'i32');
export const columns = array('columns', 'i32');

export interface SliceCode {
  /** Stands once before all slices. */
  readonly declarations: readonly Statement[];
  /** Leaves the sums of a slice's rows in registers. */
  multiply(slice: Expression, x: (column: Index) => Expression): Statement[];
  /** Runs `body` for each row of the slice, with its sum. */
  forRows(body: (row: Index, sum: Expression) => Statement[]): Statement[];
}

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

  if (hasLanes && height === LANES) {
    const sums = array('sums', 'f64', true);
    return {
      declarations: [scratch(sums, LANES)],
      multiply: (slice, x) => [
        ...clear(sums, 0, LANES),
        ...forTiles(slice, [
          ...first,
          ...inLanes(lane, 0, LANES, [
            assign(element(sums, lane), '+=', product(value(lane), x(columnOf(lane)))),
          ]),
        ]),
      ],
      forRows: (body) => inLanes(lane, 0, LANES, body(lane, element(sums, lane))),
    };
  }

  const sums = count(height).map((row) => real(`sum${row}`));
  const terms = (x: (column: Index) => Expression): Statement[] =>
    kind === 'dense'
      ? count(width).flatMap((across) => {
          const shared = real(`x${across}`);
          return [
            declare(shared, x(plus(column, across))),
            ...sums.map((sum, row) => assign(sum, '+=', product(value(across * height + row), shared))),
          ];
        })
      : sums.map((sum, row) => assign(sum, '+=', product(value(row), x(columnOf(row)))));
  return {
    declarations: [],
    multiply: (slice, x) => [
      ...sums.map((sum) => declare(sum, ZERO)),
      ...forTiles(slice, [...first, ...terms(x)]),
    ],
    forRows: (body) => sums.flatMap((sum, row) => body(row, sum)),
  };
}
