// The three kernels of the SEJITS paper, and the heat equation. They are plain functions: call
// them as they are, or through `specialize`.
import type { Grid } from 'eggwright/image';

/** The 7-point Laplacian in three dimensions, for `alpha = -6` and `beta = 1`. */
export function laplacian(input: Grid, out: Grid, alpha: number, beta: number): void {
  for (const x of out.interiorPoints()) {
    let sum = 0;
    for (const y of input.neighbors(x, 1)) sum += input.data[y];
    out.data[x] = alpha * input.data[x] + beta * sum;
  }
}

/** The divergence of the field (u, v, w) by central differences, for `scale = 1 / (2 * spacing)`. */
export function divergence(u: Grid, v: Grid, w: Grid, out: Grid, scale: number): void {
  for (const x of out.interiorPoints()) {
    const du = u.data[u.neighbor(x, 1, 0, 0)] - u.data[u.neighbor(x, -1, 0, 0)];
    const dv = v.data[v.neighbor(x, 0, 1, 0)] - v.data[v.neighbor(x, 0, -1, 0)];
    const dw = w.data[w.neighbor(x, 0, 0, 1)] - w.data[w.neighbor(x, 0, 0, -1)];
    out.data[x] = scale * (du + dv + dw);
  }
}

/**
 * Smooths and keeps edges. A neighbour's weight is a Gaussian of its distance, times the entry of
 * `similarity` for its difference in intensity. The ghost depth must be at least `radius`.
 */
export function bilateral(
  input: Grid,
  out: Grid,
  radius: number,
  sigma: number,
  similarity: Float32Array | Float64Array,
): void {
  for (const x of out.interiorPoints()) {
    let sum = 0;
    let total = 0;
    for (const y of input.window(x, radius)) {
      const nearness = Math.exp(-input.squaredDistance(x, y) / (2 * sigma * sigma));
      const weight = nearness * similarity[Math.trunc(Math.abs(input.data[y] - input.data[x]))];
      sum += weight * input.data[y];
      total += weight;
    }
    out.data[x] = sum / total;
  }
}

/** A `similarity` for intensities from 0 to 255. */
export const gaussianTable = (sigma: number): Float32Array =>
  Float32Array.from({ length: 256 }, (_, step) => Math.exp(-(step * step) / (2 * sigma * sigma)));

/** Explicit time steps of the heat equation. Returns the grid that holds the last one. */
export function heat(now: Grid, next: Grid, rate: number, steps: number): Grid {
  for (let step = 0; step < steps; step++) {
    for (const x of next.interiorPoints()) {
      let sum = 0;
      for (const y of now.neighbors(x, 1)) sum += now.data[y];
      next.data[x] = (1 - 2 * now.shape.length * rate) * now.data[x] + rate * sum;
    }
    [now, next] = [next, now];
  }
  return now;
}
