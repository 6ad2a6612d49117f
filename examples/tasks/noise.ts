/** Seeded numbers from -1 to 1, so that every run solves the same problem. */
export function noise(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 31;
}
