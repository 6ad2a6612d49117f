// EM as a textbook has it, sharing no code with the product, and seeded events to run it on.
import type { Events, Mixture } from 'eggwright/gmm';

export const range = (count: number): number[] => Array.from({ length: count }, (_, n) => n);
const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export function normals(seed: number): () => number {
  let state = seed;
  const uniform = (): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

export interface Sample {
  readonly events: number;
  readonly dimensions: number;
  readonly components: number;
  readonly covariance: Mixture['covariance'];
  readonly type?: 'f64' | 'f32';
  /** How far the clusters lie from each other, and from the origin. */
  readonly apart?: number;
  readonly offset?: number;
  /** The spread of a cluster. */
  readonly width?: number;
}

/** Event e is from cluster e mod K, whose dimensions are correlated. The start is near the clusters. */
export function sample(size: Sample, seed = 1): { events: Events; start: Mixture } {
  const { events, dimensions, components, covariance, apart = 1, offset = 0, width = 1 } = size;
  const normal = normals(seed);
  const centres = range(components * dimensions).map(() => offset + apart * normal());
  const values = range(events).flatMap((event) => {
    const common = normal();
    const own = (event % components) * dimensions;
    return range(dimensions).map((j) => centres[own + j] + width * (normal() + common / (1 + j)));
  });
  const variance = (i: number, j: number): number => width ** 2 * (i === j ? 2 + i / 8 : 0.25);
  const one = range(dimensions).flatMap((i) =>
    covariance === 'full' ? range(dimensions).map((j) => variance(i, j)) : variance(i, i),
  );
  const shares = range(components).map((k) => 2 + k);
  return {
    events: {
      shape: [events, dimensions],
      data: size.type === 'f32' ? new Float32Array(values) : new Float64Array(values),
    },
    start: {
      covariance,
      weights: Float64Array.from(shares, (share) => share / sum(shares)),
      means: Float64Array.from(centres, (centre) => centre + 0.3 * width * normal()),
      covariances: Float64Array.from(range(components).flatMap(() => one)),
    },
  };
}

const rowsOf = (data: ArrayLike<number>, width: number): number[][] =>
  range(data.length / width).map((row) => range(width).map((j) => data[row * width + j]));

function logDensity(matrix: number[][], mean: number[]): (x: number[]) => number {
  const lower = matrix.map((row) => row.map(() => 0));
  matrix.forEach((row, i) => {
    for (const j of range(i + 1)) {
      const rest = row[j] - sum(range(j).map((m) => lower[i][m] * lower[j][m]));
      lower[i][j] = i === j ? Math.sqrt(rest) : rest / lower[j][j];
    }
  });
  return (x) => {
    const z: number[] = [];
    lower.forEach((row, i) =>
      z.push((x[i] - mean[i] - sum(z.map((it, m) => it * row[m]))) / row[i]),
    );
    return -sum(z.map((it, i) => (it * it + Math.log(2 * Math.PI)) / 2 + Math.log(lower[i][i])));
  };
}

export function expectation(
  { covariance, weights, means, covariances }: Mixture,
  { shape: [, dimensions], data }: Events,
): { scores: number[]; shares: number[][]; logLikelihood: number } {
  const rows = rowsOf(covariances, dimensions);
  const densities = rowsOf(means, dimensions).map((mean, k) =>
    logDensity(
      covariance === 'full'
        ? rows.slice(k * dimensions, (k + 1) * dimensions)
        : rows[k].map((variance, i) => range(dimensions).map((j) => (i === j ? variance : 0))),
      mean,
    ),
  );
  const logs = rowsOf(data, dimensions).map((x) =>
    densities.map((density, k) => Math.log(weights[k]) + density(x)),
  );
  const scores = logs.map((row) => {
    const top = Math.max(...row);
    return top + Math.log(sum(row.map((it) => Math.exp(it - top))));
  });
  const shares = logs.map((row, event) => row.map((it) => Math.exp(it - scores[event])));
  return { scores, shares, logLikelihood: sum(scores) };
}

/** The means first, and then the covariances about them. */
export function plainIteration(old: Mixture, events: Events, regularization = 1e-6): Mixture {
  const { shares } = expectation(old, events);
  const rows = rowsOf(events.data, events.shape[1]);
  const axes = range(events.shape[1]);
  const components = range(old.weights.length).map((k) => {
    const count = sum(shares.map((row) => row[k]));
    const average = (of: (x: number[]) => number): number =>
      sum(rows.map((x, event) => shares[event][k] * of(x))) / count;
    const rough = axes.map((j) => average((x) => x[j]));
    const mean = rough.map((it, j) => it + average((x) => x[j] - it));
    const cell = (i: number, j: number): number =>
      average((x) => (x[i] - mean[i]) * (x[j] - mean[j])) + (i === j ? regularization : 0);
    const cells = axes.flatMap((i) =>
      old.covariance === 'full' ? axes.map((j) => cell(i, j)) : cell(i, i),
    );
    return { weight: count / rows.length, mean, cells };
  });
  return {
    covariance: old.covariance,
    weights: Float64Array.from(components, ({ weight }) => weight),
    means: Float64Array.from(components.flatMap(({ mean }) => mean)),
    covariances: Float64Array.from(components.flatMap(({ cells }) => cells)),
  };
}

/** The largest difference. It is NaN, which passes no comparison, if any is or the lengths differ. */
export const distance = (a: ArrayLike<number>, b: ArrayLike<number>): number =>
  a.length === b.length
    ? range(a.length).reduce((d, n) => Math.max(d, Math.abs(a[n] - b[n])), 0)
    : NaN;

export const mixtureDistance = (
  a: Omit<Mixture<ArrayLike<number>>, 'covariance'>,
  b: Mixture,
): number =>
  Math.max(
    distance(a.weights, b.weights),
    distance(a.means, b.means),
    distance(a.covariances, b.covariances),
  );
