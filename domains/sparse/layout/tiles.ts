// Packs slices of rows into register tiles. What a tile covers but the matrix lacks is *fill*: zeros.
import type { ArrayClass } from '../../../emit/arrays/storage.js';
import { InputError } from '../../../src/errors.js';
import type { Matrix } from '../matrix.js';
import { indicesPerTile, LANES, type Tile, valuesPerTile } from '../variant.js';

export type Values = Float64Array | Float32Array;

/** Gives zeros. Pages that are never written cost nothing, so it may be asked for too many. */
export type Allocate = <Data extends Values | Int32Array>(
  type: ArrayClass<Data>,
  length: number,
) => Data;

export const plainly: Allocate = (type, length) => new type(length);

const MOST_TILES = 2 ** 31 - 2;

export class Tiler {
  count = 0;
  columns: Int32Array = new Int32Array(0);
  values: Values = new Float64Array(0);
  private capacity = 0;
  /** For each first column, from -LANES on, one more than the last tile that began there. */
  private readonly latest: Int32Array;

  /** @param places How many places the columns may be given. */
  constructor(
    private readonly matrix: Matrix,
    private readonly tile: Tile,
    private readonly type: 'f64' | 'f32',
    places: number,
    private readonly allocate: Allocate = plainly,
  ) {
    this.latest = new Int32Array(tile.kind === 'gathered' ? 0 : places + LANES);
  }

  reserve(tiles: number): void {
    if (tiles <= this.capacity) return;
    if (tiles > MOST_TILES) throw new InputError('the matrix needs more than 2^31 tiles');
    const { allocate, tile, count } = this;
    this.capacity = Math.min(Math.max(Math.ceil(tiles), 2 * this.capacity), MOST_TILES);
    const columns = allocate(Int32Array, this.capacity * indicesPerTile(tile));
    const type = this.type === 'f32' ? Float32Array : Float64Array;
    const values = allocate<Values>(type, this.capacity * valuesPerTile(tile));
    columns.set(this.columns.subarray(0, count * indicesPerTile(tile)));
    values.set(this.values.subarray(0, count * valuesPerTile(tile)));
    [this.columns, this.values] = [columns, values];
  }

  /**
   * @param slice The row of the matrix for each row of a tile, or -1 for none.
   * @param placeOf Where each column's element lies in the vector, if not at its own number.
   */
  add(slice: Int32Array, placeOf?: Int32Array): void {
    const { rowStarts } = this.matrix;
    let longest = 0;
    let entries = 0;
    for (let lane = 0; lane < slice.length; lane++) {
      const length = slice[lane] < 0 ? 0 : rowStarts[slice[lane] + 1] - rowStarts[slice[lane]];
      longest = Math.max(longest, length);
      entries += length;
    }
    const gathers = this.tile.kind === 'gathered';
    this.reserve(this.count + (gathers ? longest : entries));
    if (!gathers) return this.addShaped(slice, placeOf);
    this.addGathered(slice, placeOf);
    this.count += longest;
  }

  /** Fill keeps the column 0. */
  private addGathered(slice: Int32Array, placeOf?: Int32Array): void {
    const { rowStarts, columnIndices, values: given } = this.matrix;
    const { columns, values } = this;
    const height = slice.length;
    for (let lane = 0; lane < height; lane++) {
      if (slice[lane] < 0) continue;
      const end = rowStarts[slice[lane] + 1];
      let to = this.count * height + lane;
      for (let at = rowStarts[slice[lane]]; at < end; at++, to += height) {
        columns[to] = placeOf ? placeOf[columnIndices[at]] : columnIndices[at];
        values[to] = given[at];
      }
    }
  }

  private addShaped(slice: Int32Array, placeOf?: Int32Array): void {
    const { rowStarts, columnIndices, values: given } = this.matrix;
    const { columns, values, latest, count: first } = this;
    const { kind, height, width } = this.tile;
    const isDense = kind === 'dense';
    let count = first;
    for (let lane = 0; lane < height; lane++) {
      if (slice[lane] < 0) continue;
      const end = rowStarts[slice[lane] + 1];
      for (let at = rowStarts[slice[lane]]; at < end; at++) {
        const place = placeOf ? placeOf[columnIndices[at]] : columnIndices[at];
        const across = isDense ? place % width : 0;
        const start = place - (isDense ? across : lane);
        if (latest[start + LANES] <= first) {
          columns[count++] = start;
          latest[start + LANES] = count;
        }
        values[((latest[start + LANES] - 1) * width + across) * height + lane] = given[at];
      }
    }
    this.count = count;
  }
}

/** Sets a slice to the rows from `first` on, as far as the matrix has them. */
export function fillSlice(slice: Int32Array, first: number, rows: number): Int32Array {
  for (let lane = 0; lane < slice.length; lane++)
    slice[lane] = first + lane < rows ? first + lane : -1;
  return slice;
}
