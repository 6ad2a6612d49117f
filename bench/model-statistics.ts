// How well two lists of times agree.

export function median(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Spearman's: the correlation of the ranks, where equal numbers share the mean of theirs. */
export function rankCorrelation(one: readonly number[], other: readonly number[]): number {
  const [a, b] = [one, other].map((numbers) =>
    // The numbers below less those above is twice the rank's distance from the middle.
    numbers.map((x) => numbers.reduce((sum, y) => sum + Math.sign(x - y), 0)),
  );
  const dot = (u: number[], v: number[]): number => u.reduce((sum, x, n) => sum + x * v[n], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}
