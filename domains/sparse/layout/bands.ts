// Finds the bands of a symmetric matrix, and stores them.
import { MOST_BANDS } from '../lower/bands.js';
import { MARGIN, strideFor } from '../lower/sizes.js';
import type { Rows, Tiled, Zeros } from './rows.js';

/** The distance of each band from the main diagonal, which comes first. Nothing, if they are too many. */
export function bandsOf(rows: Rows): Int32Array | undefined {
  const bandOf = rows.kernels.zeros(Uint8Array, rows.matrix.rows);
  rows.runSync('findBands', {}, { bandOf });
  const distances = [0];
  for (let at = bandOf.indexOf(1, 1); at > 0; at = bandOf.indexOf(1, at + 1))
    if (distances.push(at) > MOST_BANDS) return undefined;
  return Int32Array.from(distances);
}

export async function storeBands(
  rows: Rows,
  distances: Int32Array,
  isNarrow: boolean,
  zeros: Zeros,
): Promise<Tiled> {
  const bandOf = rows.kernels.zeros(Uint8Array, rows.matrix.rows);
  distances.forEach((distance, band) => (bandOf[distance] = band));
  const stride = strideFor(rows.matrix.rows);
  const length = MARGIN + distances.length * stride;
  const values = isNarrow ? zeros(Float32Array, length) : zeros(Float64Array, length);
  const sizes = { stride, isNarrow: +isNarrow };
  await rows.run('fillBands', sizes, { bandOf, [isNarrow ? 'narrowValues' : 'values']: values });
  return { sliceStarts: Int32Array.of(distances.length), columns: distances, values };
}
