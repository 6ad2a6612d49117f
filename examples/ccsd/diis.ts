// Pulay's direct inversion in the iterative subspace (DIIS), which speeds up a fixed-point iteration.

const MOST_VECTORS = 8;

const dot = (a: Float64Array, b: Float64Array): number =>
  a.reduce((sum, element, at) => sum + element * b[at], 0);

export class Diis {
  private history: { vector: Float64Array; error: Float64Array }[] = [];

  /** The mixture of the latest results whose steps cancel best. Its weights add up to 1. */
  next(before: Float64Array, after: Float64Array): Float64Array {
    const error = after.map((element, at) => element - before[at]);
    this.history = [...this.history.slice(1 - MOST_VECTORS), { vector: after, error }];
    for (; this.history.length > 1; this.history.shift()) {
      const { history } = this;
      const weights = solveForOnes(history.map((a) => history.map((b) => dot(a.error, b.error))));
      if (!weights) continue;
      const total = weights.reduce((sum, weight) => sum + weight);
      return after.map((_, at) =>
        history.reduce((sum, { vector }, n) => sum + (weights[n] / total) * vector[at], 0),
      );
    }
    return after;
  }
}

/** Solves G x = 1 for a Gram matrix, or gives nothing if its vectors are nearly dependent. */
function solveForOnes(gram: readonly number[][]): number[] | undefined {
  const rows = gram.map((row) => [...row, 1]);
  for (const [n, pivot] of rows.entries()) {
    if (!(pivot[n] > 1e-10 * gram[n][n])) return undefined;
    for (const row of rows.filter((other) => other !== pivot)) {
      const ratio = row[n] / pivot[n];
      pivot.forEach((element, at) => (row[at] -= ratio * element));
    }
  }
  return rows.map((row, n) => row[rows.length] / row[n]);
}
