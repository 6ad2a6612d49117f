// The benchmark's arrays, and how two results are compared.
import type { DenseArray } from 'eggwright/emit';

export type Grid = DenseArray<Float32Array | Float64Array>;

export const typeOf = ({ data }: Grid): 'f32' | 'f64' =>
  data instanceof Float32Array ? 'f32' : 'f64';

const sizeOf = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

/** Written once, so that every page of it exists. */
export function zeros(type: 'f32' | 'f64', shape: readonly number[]): Grid {
  const data = new (type === 'f32' ? Float32Array : Float64Array)(sizeOf(shape));
  return { shape, data: data.fill(0) };
}

/** Seeded grey levels from 0 to 255. */
export function noise(type: 'f32' | 'f64', shape: readonly number[], seed = 1): Grid {
  const grid = zeros(type, shape);
  for (let n = 0, state = seed; n < grid.data.length; n++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    grid.data[n] = ((state >>> 8) / 2 ** 24) * 255;
  }
  return grid;
}

/** The largest difference, as a share of the largest expected value. A NaN anywhere gives NaN. */
export function maxError({ data: actual }: Grid, { data: expected }: Grid): number {
  let [difference, scale] = [0, 0];
  for (let n = 0; n < expected.length; n++) {
    difference = Math.max(difference, Math.abs(actual[n] - expected[n]));
    scale = Math.max(scale, Math.abs(expected[n]));
  }
  return difference / scale;
}
