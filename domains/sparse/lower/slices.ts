// The product of one slice with a vector, for each shape of register tile.
import { type ArrayView, code, type Operand, type Value } from '../../../emit/loops/index.js';
import { LANES, type Tile, valuesPerTile } from '../variant.js';
import { count, indices, inLanes, size } from './sizes.js';

/** The arrays of a matrix in tiles. */
export type Tiles = Readonly<Record<'sliceStarts' | 'columns' | 'values', ArrayView>>;

export const tilesNamed = (prefix: string, type: 'f64' | 'f32'): Tiles => ({
  sliceStarts: indices(`${prefix}sliceStarts`),
  columns: indices(`${prefix}columns`),
  values: code.input(`${prefix}values`, type),
});

/** Sums each row of a slice in a register, starting from `initial`, and hands it to `finish`. */
export type SliceProduct = (
  slice: Value,
  x: ArrayView,
  initial: (row: Operand) => Value,
  finish: (row: Operand, sum: Value) => void,
) => void;

/** How many values ahead the tiles are fetched. */
const AHEAD = 640;
/**
 * Stands once before all slices.
 * @param hasLanes Whether the target has vector registers.
 * @param mayBeLent Whether the arrays may be a caller's.
 */
export function sliceProduct(
  tile: Tile,
  arrays: Tiles,
  hasLanes: boolean,
  mayBeLent = false,
): SliceProduct {
  const { kind, height, width } = tile;
  const { sliceStarts, columns, values } = arrays;
  const tiles = values.rows(valuesPerTile(tile));
  function forTiles(slice: Value, body: (at: Value, column: Value) => void): void {
    const span = sliceStarts.span(slice);
    // Short rows keep the processor from looking far enough ahead by itself.
    if (height === 1)
      for (const array of [values, columns]) array.at(span.start.plus(AHEAD)).prefetch(2 * LANES);
    code.for('tile', span, (at) => {
      if (height > 1) tiles.at(at, AHEAD).prefetch(valuesPerTile(tile));
      if (height > 1 && kind === 'gathered') columns.rows(height).at(at, AHEAD).prefetch();
      body(at, code.let('column', columns.at(at)));
    });
  }
  const term = (at: Value, offset: Operand, x: Value): Value =>
    tiles.at(at, offset).to('f64').times(x);

  // Gathered tiles keep scalar sums: on many processors a gather is slower than its loads one by one.
  if (hasLanes && kind === 'diagonal') {
    const sums = code.scratch('sums', 'f64', LANES);
    const forLanes = (body: (lane: Value) => void): void => inLanes('lane', { end: LANES }, body);
    return (slice, x, initial, finish) => {
      forLanes((lane) => sums.at(lane).set(initial(lane)));
      forTiles(slice, (at, column) =>
        forLanes((lane) => sums.at(lane).add(term(at, lane, x.at(column.plus(lane))))),
      );
      forLanes((lane) => finish(lane, sums.at(lane)));
    };
  }

  // Whatever a caller's compressed rows come to hold, a mask keeps reads within the slots.
  const guarded = (column: Value): Value =>
    mayBeLent && height === 1 ? column.operate('&', size.mask) : column;
  return (slice, x, initial, finish) => {
    const sums = count(height).map((row) => code.let(`sum${row}`, initial(row)));
    forTiles(slice, (at, column) => {
      const columnOf = (row: number): Value =>
        kind === 'gathered' ? guarded(columns.rows(height).at(at, row)) : column.plus(row);
      for (const across of count(width)) {
        const shared =
          kind === 'dense' ? code.let(`x${across}`, x.at(columnOf(across))) : undefined;
        for (const [row, sum] of sums.entries())
          sum.add(term(at, across * height + row, shared ?? x.at(columnOf(row))));
      }
    });
    sums.forEach((sum, row) => finish(row, sum));
  };
}
