/** Far above real use, and low enough that a runaway file is refused at once. */
export const LIMITS = {
  characters: 1_000_000,
  /** Names, numbers and operations as written, whether or not they are distinct. */
  written: 200_000,
  /** Distinct operations on whole images. */
  operations: 5_000,
  /** Brackets, calls and powers within each other. */
  nesting: 32,
  dimensions: 3,
  weightsInMask: 10_000,
  /** Counted at each use of a mask. */
  weightsInAll: 1_000_000,
  /** Along one axis, for a shift or a border. */
  offset: 10_000,
  steps: 1_000_000,
  /** Points of an image or entries of a table. Generated code indexes them in 32 bits. */
  points: 2 ** 31 - 1,
} as const;

export const TOO_MANY_WEIGHTS = `a mask may have at most ${LIMITS.weightsInMask} weights. Convolve with a column and then with a row.`;

export function isExtent(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= LIMITS.points;
}

export const EXTENT_RULE = `a whole number from 1 to ${LIMITS.points}`;
