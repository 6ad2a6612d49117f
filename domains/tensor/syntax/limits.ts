/** Far above real use, and low enough that a runaway file is refused at once. */
export const LIMITS = {
  characters: 1_000_000,
  assignments: 2_000,
  /** Round brackets within round brackets. */
  nesting: 32,
  /** Modes of one tensor. */
  order: 32,
  factorsInProduct: 1_000,
  addendsInSum: 1_000,
  /** MPI, BLAS and ROTE all count in 32 bits. */
  extent: 2 ** 31 - 1,
} as const;

export const SPLIT = 'Give part of it a name of its own.';

/** Text is refused as it is read, and what is built in TypeScript once it is whole. */
export const TOO_MANY = {
  assignments: `there are more than ${LIMITS.assignments} equations. Split them into several specifications.`,
  addends: `a sum has more than ${LIMITS.addendsInSum} addends. ${SPLIT}`,
  factors: `a product has more than ${LIMITS.factorsInProduct} factors. ${SPLIT}`,
};

export function isExtent(value: number): boolean {
  return Number.isInteger(value) && value >= 1 && value <= LIMITS.extent;
}

export const EXTENT_RULE = `a whole number from 1 to ${LIMITS.extent}`;
